"""Finds and reads the models under some paths."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.graphs.files import Progress, no_progress, read_model
from apidefgen.graphs.formats import Cause, Format, UnreadableError
from apidefgen.graphs.joining import join_runs_to_graphs
from apidefgen.graphs.model import Model
from apidefgen.rules import Severity
from apidefgen.source import Location, Source

#: In the order in which TensorFlow looks for them.
_SAVED_MODEL_FILES = (
    "saved_model.pb",
    "saved_model.pbtxt",
    "saved_model.pb.gz",
    "saved_model.pbtxt.gz",
)
_SAVED_MODEL_FOLDERS = ("variables", "assets", "assets.extra", "debug")
#: A file with such a name is meant to be a model, whatever is in it.
_MODEL_SUFFIXES = (".pb", ".pbtxt", ".meta", ".fb")


class _Candidate(NamedTuple):
    #: What reports call it: the file, or the folder of a SavedModel.
    path: Path
    file: Path
    #: False for a file that merely lies in a folder that was given.
    must_be_a_model: bool


def read_models(
    paths: Iterable[Path],
    diagnostics: Diagnostics,
    format: Format | None = None,
    progress: Progress = no_progress,
) -> list[Model]:
    """The models in the files and folders, with runs joined to their graphs.

    What cannot be read is reported, and the rest is still read. Raises RunError for a missing path.
    """
    given = list(paths)
    for path in given:
        if not path.exists():
            raise RunError(f"no such model: {path}")
    reader = _Reader(diagnostics, format, progress)
    for path in given:
        reader.read_all_under(path)
    return join_runs_to_graphs(list(reader.models.values()))


class _Reader:
    def __init__(self, diagnostics: Diagnostics, format: Format | None, progress: Progress) -> None:
        #: By real path, so that a file which is given twice counts once.
        self.models: dict[Path, Model] = {}
        self._diagnostics = diagnostics
        self._format = format
        self._progress = progress

    def read_all_under(self, path: Path) -> None:
        findings = Diagnostics()
        passed_over: list[str] = []
        has_model = False
        for candidate in _candidates(path):
            key = candidate.file.resolve()
            try:
                if key not in self.models:
                    model = read_model(candidate.file, findings, self._format, self._progress)
                    self.models[key] = replace(model, path=str(candidate.path))
                has_model = True
            except InputError as error:
                if candidate.must_be_a_model or _is_named_as_a_model(candidate.file):
                    findings += error.diagnostics
            except OSError as error:
                findings.append(_finding(candidate.file, f"cannot read this: {error.strerror}"))
            except UnreadableError as error:
                if severity := _severity(candidate, error.cause):
                    findings.append(
                        _finding(candidate.file, error.message, error.suggestion, severity)
                    )
                elif error.cause is Cause.UNRELATED:
                    passed_over.append(f" ({candidate.file.name}: {error.message})")
        if not (has_model or findings.errors()):
            findings.append(_finding(path, f"this folder holds no model{''.join(passed_over[:1])}"))
        self._diagnostics += findings


def _candidates(path: Path) -> Iterator[_Candidate]:
    if not path.is_dir():
        yield _Candidate(path, path, must_be_a_model=True)
        return

    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for name, subfolders, files in os.walk(path, onerror=fail, followlinks=True):
        folder = Path(name)
        subfolders[:] = sorted(each for each in subfolders if not each.startswith("."))
        if folder.resolve() in seen:  # A link may lead in a circle.
            subfolders.clear()
            continue
        seen.add(folder.resolve())
        if saved_model := next((each for each in _SAVED_MODEL_FILES if each in files), None):
            yield _Candidate(folder, folder / saved_model, must_be_a_model=True)
            if folder == path:
                return  # It was given as that one model.
            files = [each for each in files if each not in _SAVED_MODEL_FILES]
            subfolders[:] = [each for each in subfolders if each not in _SAVED_MODEL_FOLDERS]
        for file in (folder / each for each in sorted(files) if not each.startswith(".")):
            if file.is_file() or _is_named_as_a_model(file):
                yield _Candidate(file, file, must_be_a_model=False)


def _severity(candidate: _Candidate, cause: Cause) -> Severity | None:
    """How a file that cannot be read is reported. None if it is not worth a word."""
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
