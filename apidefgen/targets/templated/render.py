"""Renders a target's files to memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.output import RECORD
from apidefgen.resources import TEMPLATES
from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.manifest import FileRule
from apidefgen.targets.templated.signatures import import_line, signature
from apidefgen.targets.templated.template import Subject

_NOT_IN_FILE_NAMES = set('\\:*?"<>|')
_MAX_NAME_BYTES = 230  # The limit is 255, and a temporary file's name is longer than the final one.


@dataclass(frozen=True)
class OutputFile:
    """One file that a target writes."""

    #: Relative to the output folder.
    path: str
    #: What the file is for, such as "the namespace math". For `each: once`, the template's name.
    subject: str
    rule: FileRule
    #: The function, op or namespace that its template sees. None for `each: once`.
    view: Subject | None


def render(api: TargetApi) -> dict[str, bytes]:
    """Return the content of each file by its relative path.

    Raises InputError at the line of a template or the manifest.
    """
    folder, contents = api.folder, {}
    for rule in folder.manifest.files:  # Even a template that no file uses must be valid.
        with folder.locating_errors(rule.location):
            folder.load(rule.template)
    for file in output_files(api):
        with folder.locating_errors(file.rule.location, f"while writing {file.path}"):
            contents[file.path] = folder.load(file.rule.template).render(file.view).encode()
    # No file holds these, but an error in a user's template for them must be reported.
    if not folder.path.is_relative_to(TEMPLATES):
        for function in api.functions.values():
            signature(api, function)
            import_line(api, function)
    return contents


def output_files(api: TargetApi) -> list[OutputFile]:
    """List the files without rendering their content. Raises InputError for an invalid path."""
    folder, files, paths = api.folder, [], _UsedPaths()
    for rule in folder.manifest.files:
        with folder.locating_errors(rule.location):
            path_template = folder.compile(rule.path)
        for subject, view in _subjects(api, rule):
            with folder.locating_errors(rule.location, f"in the path of {subject}"):
                path = path_template.render(view).strip()
            files.append(OutputFile(path, subject, rule, view))
            paths.add(files[-1])
    return files


def _subjects(api: TargetApi, rule: FileRule) -> Iterator[tuple[str, Subject | None]]:
    """Yield what each of a rule's files is for: in words, and as its template sees it."""
    match rule.each:
        case "once":
            yield rule.template, None
        case "op":
            for op in api.ops.values():
                yield f"the op {op.name}", op
        case "function":
            for function in api.functions.values():
                yield f"the function {function}", function
        case "namespace":
            for namespace in api.namespaces:
                name = f"the namespace {'.'.join(namespace.path)}"
                yield name if namespace.path else "the top level", namespace


class _UsedPaths:
    """The paths of the files so far, each with its subject."""

    def __init__(self) -> None:
        # The keys are lower-case, because macOS and Windows ignore the case of paths.
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def add(self, file: OutputFile) -> None:
        """Record a file's path. Raises InputError if it is unsafe or already in use."""
        key = file.path.lower()
        folders = [str(parent) for parent in PurePosixPath(key).parents]
        others = self._files.get(key), self._folders.get(key), *map(self._files.get, folders)
        problem = _problem_with(file.path)
        if not problem and (other := next(filter(None, others), None)):
            problem = f"collides with that of {other}"
        if problem:
            diagnostics = Diagnostics()
            message = f"the path of {file.subject}, {quoted(file.path)}, {problem}"
            diagnostics.report(rules.INVALID_TEMPLATE, file.rule.location, message)
            diagnostics.raise_errors()
        self._files[key] = file.subject
        self._folders.update(dict.fromkeys(folders, file.subject))


def _problem_with(path: str) -> str:
    """Say why a relative path cannot be written. Return "" if it can."""
    parts = path.lower().split("/")
    if path.startswith("/") or ".." in parts:
        return "leads outside the output folder"
    if "" in parts or "." in parts:
        return "has a part that is empty or only a dot"
    if not path.isprintable() or _NOT_IN_FILE_NAMES.intersection(path):
        return "has a character that file names cannot have"
    if any(len(part.encode()) > _MAX_NAME_BYTES for part in parts):
        return "is too long"
    if ".git" in parts or RECORD in parts:
        return "belongs to git or to apidefgen"
    return ""
