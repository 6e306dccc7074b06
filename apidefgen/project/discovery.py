"""Finds a library's registrations and Python package in a folder that has no config."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from apidefgen.config import checks
from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import Files, files_under
from apidefgen.load.inputs import TranslationUnit
from apidefgen.load.registrations.units import read_units
from apidefgen.load.source_files import is_op_source, project_files, source_files
from apidefgen.project.loading import Project

_FOREIGN = re.compile(r"(?:^|/)(?:third_?party|3rdparty|vendor|external|site-packages)/")
_SIDE_FOLDER = re.compile(r"(?:^|/)(?:tests?|examples?|docs?|benchmarks?)/")
#: Folders that hold packages, and are not part of their names.
_IMPORT_ROOTS = ("src", "python", "lib")
_LOADS_OPS = re.compile(rb"\bload_(?:op_)?library\b")
_IMPORTS_FROM_PYTHON = re.compile(rb"^\s*from\s+[\w.]*\.python\b", re.MULTILINE)
#: An HTTP or SSH address. Its user and password are in neither group, so they are never written.
_HOSTED_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?(?P<host>github\.com|gitlab\.com)(?::\d+/|[:/])"
    r"(?P<project>[\w.-]+(?:/[\w.-]+?)+?)(?:\.git)?/?",
    re.ASCII,
)
_DELETED_NAME = re.compile(rb"^\s*del (\w+)", re.MULTILINE)


class Package(NamedTuple):
    """A Python package in the repository."""

    #: The name by which it is imported.
    name: str
    folder: Path
    #: Whether it loads an op library, or has the C++ of one inside.
    has_ops: bool
    #: Globs for `python.private`: the subpackages that do not look like API.
    private: tuple[str, ...]


def find_repo_url(folder: Path) -> str:
    """Return a value for `docs.repo_url` if the folder is in a clone from GitHub or GitLab."""
    try:
        remote = _HOSTED_REMOTE.fullmatch(Repository(folder).origin())
    except RunError:  # There is no repository, or no git.
        return ""
    if remote is None:
        return ""
    files = "blob" if remote["host"] == "github.com" else "-/blob"
    return f"https://{remote['host']}/{remote['project']}/{files}/HEAD"


def find_op_sources(folder: Path, files: Files) -> tuple[Path, ...]:
    """Return entries for `op_sources` that cover the registrations below a folder.

    Other projects' code is left out, and so are examples unless there is nothing else.
    """
    found = list(_registering_files(folder, files))
    own = [name for name in found if not _FOREIGN.search(name)]
    own = sorted([name for name in own if not _SIDE_FOLDER.search(name)] or own)
    unwanted = [PurePosixPath(name) for name in found if name not in own]
    entries: list[PurePosixPath] = []
    for _, group in groupby(map(PurePosixPath, own), key=lambda path: path.parts[0]):
        members = list(group)
        # A folder also covers the files that will be added to it.
        shared = PurePosixPath(os.path.commonpath([path.parent for path in members]))
        is_clean = shared.parts and not any(path.is_relative_to(shared) for path in unwanted)
        entries += [shared] if is_clean else members
    return tuple(folder / entry for entry in entries)


def _registering_files(
    folder: Path, files: Files, known: Sequence[TranslationUnit] = ()
) -> dict[str, TranslationUnit]:
    """Return the C++ files below a folder that register ops, by their paths relative to it."""
    names = filter(is_op_source, project_files(folder, files) or ())
    paths = {os.path.normpath(folder / name): name for name in names}
    units = read_units(list(paths), folder, "", files, known)
    return {paths[unit.path]: unit for unit in units if unit.registrations}


def with_former_layout(settings: Settings, folder: Path, files: Files, today: Project) -> Settings:
    """Return today's settings, adapted to a version of the project from before it had a config.

    `folder` is that version's top. It may have had its C++ and its Python package elsewhere.
    """
    package = settings.python.source
    if package and files_under(package, files) is None:
        namesakes = (each for each in find_packages(folder, files) if each.name == settings.package)
        package = next((each.folder for each in namesakes), package)
    settings = replace(settings, python=replace(settings.python, source=package))
    if not settings.op_sources:
        return settings
    existing = {
        entry: found for entry in settings.op_sources if (found := source_files(entry, files))
    }
    covered, registry = set(chain(*existing.values())), today.inputs.registry
    unlisted = registry.registered.keys() - registry.listed_ops.keys()
    has_all = len(existing) == len(settings.op_sources)
    if settings.ops and has_all and all(registry.registered[name].conditions for name in unlisted):
        return settings  # The OpList has the ops that were elsewhere, and searching is slow.
    others = {
        name: unit
        for name, unit in _registering_files(folder, files, registry.units).items()
        if unit.path not in covered and not (_FOREIGN.search(name) or _SIDE_FOLDER.search(name))
    }
    # A file that is still there, and has none of today's ops, was left out on purpose.
    contents = today.files.read([str(today.settings.folder / name) for name in others])
    elsewhere = [
        Path(unit.path)
        for unit, content in zip(others.values(), contents, strict=True)
        if content is None or any(each.name in registry.registered for each in unit.registrations)
    ]
    return replace(settings, op_sources=(*existing, *elsewhere)) if elsewhere else settings


def find_packages(folder: Path, files: Files, op_sources: Sequence[Path] = ()) -> list[Package]:
    """Return the top-level packages below a folder, the likeliest to be the library's first."""
    modules = [name for name in project_files(folder, files) or () if name.endswith(".py")]
    marked = {
        PurePosixPath(name).parent
        for name in modules
        if name.endswith("/__init__.py")
        and not (_FOREIGN.search(name) or _SIDE_FOLDER.search(name))
    }
    # Bazel projects put an `__init__.py` in folders such as `src` too.
    marked -= set(map(PurePosixPath, _IMPORT_ROOTS))
    ranked = []
    for top in sorted(each for each in marked if marked.isdisjoint(each.parents)):
        name = ".".join(top.parts[1:]) if top.parts[0] in _IMPORT_ROOTS else top.name
        if checks.package_name(name):
            continue
        inside = [PurePosixPath(each) for each in modules if each.startswith(f"{top}/")]
        contents = files.read([str(folder / each) for each in inside])
        code = {
            path.relative_to(top): text or b"" for path, text in zip(inside, contents, strict=True)
        }
        has_ops = any(map(_LOADS_OPS.search, code.values())) or any(
            entry.is_relative_to(folder / top) for entry in op_sources
        )
        private = tuple(".".join([name, *each.parts, "*"]) for each in _internal_folders(code))
        ranked.append((not has_ops, -len(inside), Package(name, folder / top, has_ops, private)))
    return [package for _, _, package in sorted(ranked)]


def _internal_folders(code: Mapping[PurePosixPath, bytes]) -> list[PurePosixPath]:
    """Return the outermost folders of a package that are not meant for users, given its files."""

    def is_internal(folder: PurePosixPath) -> bool:
        init = code.get(folder.parent / "__init__.py", b"")
        if folder.name == "python" and _IMPORTS_FROM_PYTHON.search(init):
            return True  # TensorFlow's layout: the code is there, and the parent exports the API.
        is_deleted = folder.name.encode() in _DELETED_NAME.findall(init)
        return is_deleted or folder.name in ("test", "benchmark", "benchmarks")

    folders = {parent for path in code for parent in path.parents if parent.parts}
    internal = set(filter(is_internal, folders))
    return sorted(each for each in internal if internal.isdisjoint(each.parents))
