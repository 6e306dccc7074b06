"""Renders a target's files to memory."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from types import MappingProxyType

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.output import RECORD
from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.manifest import FileRule

_NOT_IN_FILE_NAMES = set('\\:*?"<>|')
_MAX_NAME_BYTES = 230  # Of 255, leaving room for the marks of a temporary file.


def render(api: TargetApi) -> dict[str, bytes]:
    """The files by relative path. Raises InputError at the line of a template or the manifest."""
    folder = api.folder
    # As globals, so that imported macros see them too.
    folder.environment.globals.update(
        package=api.options.package,
        ops=tuple(api.ops.values()),
        namespaces=api.namespaces,
        left_out=api.left_out,
        types=MappingProxyType(folder.manifest.types),
    )
    files, paths = {}, _Paths()
    for rule in folder.manifest.files:
        with folder.locating_errors(rule.location):
            path_template = folder.environment.from_string(rule.path)
            template = folder.environment.get_template(rule.template)
        for subject, own in _subjects(api, rule):
            with folder.locating_errors(rule.location, f"in the path of {subject}"):
                path = path_template.render(own).strip()
            paths.claim(path, subject, rule)
            with folder.locating_errors(rule.location, f"while writing {path}"):
                files[path] = template.render(own).encode()
    return files


def _subjects(api: TargetApi, rule: FileRule) -> Iterator[tuple[str, dict[str, object]]]:
    """For each file of a rule: what messages call it, and the variable that it alone has."""
    if rule.each == "once":
        yield rule.template, {}
    elif rule.each == "op":
        for op in api.ops.values():
            yield f"the op {op.name}", {"op": op}
    else:
        for namespace in api.namespaces:
            name = f"the namespace {'.'.join(namespace.path)}"
            yield name if namespace.path else "the top level", {"namespace": namespace}


class _Paths:
    """Refuses a path that could leave the output folder, or that another file has."""

    def __init__(self) -> None:
        # Lower-case, because macOS and Windows do not tell such paths apart.
        self._files: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def claim(self, path: str, subject: str, rule: FileRule) -> None:
        key = path.lower()
        folders = [str(parent) for parent in PurePosixPath(key).parents]
        others = self._files.get(key), self._folders.get(key), *map(self._files.get, folders)
        problem = _problem_with(path)
        if not problem and (other := next(filter(None, others), None)):
            problem = f"collides with that of {other}"
        if problem:
            diagnostics = Diagnostics()
            message = f"the path of {subject}, {quoted(path)}, {problem}"
            diagnostics.report(rules.INVALID_TEMPLATE, rule.location, message)
            diagnostics.raise_errors()
        self._files[key] = subject
        self._folders.update(dict.fromkeys(folders, subject))


def _problem_with(path: str) -> str:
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
