"""Finds and reads the models under some paths."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.usage.graphs.files import Progress, no_progress, read_model
from apidefgen.usage.graphs.formats import Cause, Format, UnreadableError
from apidefgen.usage.graphs.joining import join_runs_to_graphs
from apidefgen.usage.graphs.model import Model

#: In the order in which TensorFlow looks for them.
SAVED_MODEL_FILES = (
    "saved_model.pb",
    "saved_model.pbtxt",
    "saved_model.cpb",
    "saved_model.pb.gz",
    "saved_model.pbtxt.gz",
)
_SAVED_MODEL_FOLDERS = ("variables", "assets", "assets.extra", "debug")
#: A file with such a name is meant to be a model, whatever is in it.
_MODEL_SUFFIXES = (".pb", ".pbtxt", ".meta", ".fb")


class _Candidate(NamedTuple):
    """A file that may be a model."""

    #: What reports call it: the file, or the folder of a SavedModel.
    path: Path
    file: Path
    #: False for a file that was only found by searching a folder.
    must_be_a_model: bool


def read_models(
    paths: Iterable[Path],
    diagnostics: Diagnostics,
    format: Format | None = None,
    progress: Progress = no_progress,
) -> list[Model]:
    """Return the models in the files and folders, with runs joined to their graphs.

    Report the files that cannot be read, and read the rest. Raise RunError for a missing path.
    """
    given = list(paths)
    for path in given:
        if not os.path.lexists(path):
            raise RunError(f"no such model: {path}")
    reader = _Reader(diagnostics, format, progress)
    for path in given:
        reader.read_all_under(path)
    return join_runs_to_graphs(list(reader.models.values()))


class _Reader:
    def __init__(self, diagnostics: Diagnostics, format: Format | None, progress: Progress) -> None:
        #: By real path, so that a file which is given twice counts once.
        self.models: dict[str, Model] = {}
        self._diagnostics = diagnostics
        self._format = format
        self._progress = progress

    def read_all_under(self, path: Path) -> None:
        findings = Diagnostics()
        skipped: list[str] = []
        has_model = False
        for candidate in _candidates(path, findings):
            key = os.path.realpath(candidate.file)
            try:
                if key not in self.models:
                    model = read_model(candidate.file, findings, self._format, self._progress)
                    if candidate.path != candidate.file:
                        folder, name = str(candidate.path), candidate.file.name
                        model = replace(model, path=folder, file_in_folder=name)
                    self.models[key] = model
                has_model = True
            except InputError as error:
                if candidate.must_be_a_model or _is_named_as_a_model(candidate.file):
                    findings += error.diagnostics
            except OSError as error:
                findings.append(_os_error_finding(candidate, error))
            except UnreadableError as error:
                if severity := _severity(candidate, error.cause):
                    findings.append(
                        _finding(candidate.file, error.message, error.suggestion, severity)
                    )
                elif error.cause is Cause.UNRELATED:
                    skipped.append(f" ({candidate.file.name}: {error.message})")
        if not (has_model or findings.errors()):
            findings.append(_finding(path, f"this folder holds no model{''.join(skipped[:1])}"))
        self._diagnostics += findings


def _candidates(path: Path, findings: Diagnostics) -> Iterator[_Candidate]:
    """Yield the files under a path that may be models. Report folders that cannot be read."""
    if not os.path.isdir(path):
        yield _Candidate(path, path, must_be_a_model=True)
        return

    def report(error: OSError) -> None:
        findings.append(_finding(Path(error.filename), f"cannot read this: {error.strerror}"))

    seen = set()
    for name, subfolders, files in os.walk(path, onerror=report, followlinks=True):
        folder = Path(name)
        subfolders[:] = sorted(each for each in subfolders if not each.startswith("."))
        if os.path.realpath(folder) in seen:  # A link may point to a folder above it.
            subfolders.clear()
            continue
        seen.add(os.path.realpath(folder))
        if saved_model := next((each for each in SAVED_MODEL_FILES if each in files), None):
            yield _Candidate(folder, folder / saved_model, must_be_a_model=True)
            if folder == path:
                return  # The user gave this one model.
            files = [each for each in files if each not in SAVED_MODEL_FILES]
            subfolders[:] = [each for each in subfolders if each not in _SAVED_MODEL_FOLDERS]
        for file in (folder / each for each in sorted(files) if not each.startswith(".")):
            # A link that cannot be followed may be meant to be a model, so reading reports it.
            if os.path.isfile(file) or not os.path.exists(file) or _is_named_as_a_model(file):
                yield _Candidate(file, file, must_be_a_model=False)


def _os_error_finding(candidate: _Candidate, error: OSError) -> Diagnostic:
    """Return the finding for a file that cannot be opened. A stray broken link is a warning."""
    is_stray_link = isinstance(error, FileNotFoundError) and not _severity(
        candidate, Cause.UNRECOGNIZED
    )
    severity = Severity.WARNING if is_stray_link else Severity.ERROR
    return _finding(candidate.file, f"cannot read this: {error.strerror}", "", severity)


def _severity(candidate: _Candidate, cause: Cause) -> Severity | None:
    """Return the severity of the finding for an unreadable file, or None to skip the file."""
    if candidate.must_be_a_model or cause is Cause.DAMAGED:
        return Severity.ERROR
    if cause is Cause.UNSUPPORTED:
        return Severity.WARNING
    if cause is Cause.UNRECOGNIZED and _is_named_as_a_model(candidate.file):
        return Severity.ERROR
    return None


def _is_named_as_a_model(file: Path) -> bool:
    name = file.name.lower().removesuffix(".gz")
    return name.endswith(_MODEL_SUFFIXES) or "tfevents" in name


def _finding(
    path: Path, message: str, suggestion: str = "", severity: Severity = Severity.ERROR
) -> Diagnostic:
    location = Location(Source(str(path)))
    return Diagnostic(rules.UNREADABLE_FILE.id, severity, message, location, suggestion=suggestion)
