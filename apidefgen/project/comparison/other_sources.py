"""Reads the C++ files that a change may affect, and that are not in `op_sources`."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from pathlib import Path

from apidefgen.load.inputs import TranslationUnit
from apidefgen.load.source_files import (
    CPP_SUFFIXES,
    HEADER_SUFFIXES,
    is_op_source,
    project_files,
    registering_files,
)
from apidefgen.project.comparison.linked_code import CppFiles, linked_edits
from apidefgen.project.comparison.registrations import LinkedEdits, Units, may_register
from apidefgen.project.loading import Project
from apidefgen.project.revision import Revision
from apidefgen.source import relative_path

#: The name of a function or global that other files could use in a spec. Kernels define few.
_SHARED_NAME = re.compile(
    rb"""^(?!static\b)
    (?: [\w:<> ]* (?:string|string_view|char)\b [\s*&>]* (?:const\s+)?  # It gives text,
      | (?:extern[\w:<> ]* | int\w*) \s                                 # or a number.
    ) (?:\w+::)* (\w+) \s* [(\[={]""",
    re.MULTILINE | re.VERBOSE,
)


def edited_in_git(
    base: Project, head: Project, revision: Revision
) -> tuple[Units, Units, LinkedEdits]:
    """Return each side's registering files, or none if the change cannot affect any."""
    repository = revision.repository
    head_commit = head.files.commit if isinstance(head.files, Revision) else None

    def sources(names: Iterable[str]) -> list[str]:
        return [str(relative_path(repository.root / each)) for each in names if is_op_source(each)]

    def search(commit: str | None, words: Collection[str]) -> list[str]:
        return sources(repository.files_with(words, commit, CPP_SUFFIXES))

    edited = sources(repository.changed_files(revision.commit, head_commit, CPP_SUFFIXES))
    if not edited:
        return (), (), {}
    old_files = CppFiles(base, edited, partial(search, revision.commit))
    new_files = CppFiles(head, edited, partial(search, head_commit))
    old, new = _read_both(base, edited, head, edited)
    if base.inputs.registry.files or head.inputs.registry.files:
        old, new = _read_affected(old_files, new_files, old, new)
    return old, new, _linked_edits(old_files, new_files, new)


def _read_affected(
    old_files: CppFiles, new_files: CppFiles, old: Units, new: Units
) -> tuple[Units, Units]:
    """Return all registering files if the change may affect one, given those that it edits."""
    base, head, edited = old_files.project, new_files.project, set(new_files.edited)
    shared = _shared_names(old_files) | _shared_names(new_files)
    has_headers = any(path.endswith(HEADER_SUFFIXES) for path in edited)
    if not (shared or has_headers or _differ(old, new) or _is_one_gone(base, head)):
        return (), ()
    paths = list(
        dict.fromkeys([*new_files.edited, *registering_files(new_files.search, head.files)])
    )
    uses_shared = re.compile(rb"\b(?:%b)\b" % b"|".join(shared))

    def is_affected(contents: Mapping[str, bytes]) -> bool:
        if not edited.isdisjoint(contents):
            return True
        return any(
            any(name in content for name in shared) and uses_shared.search(content)
            for content in contents.values()
        )

    old, new = _read_both(base, paths, head, paths, new, is_affected)
    is_edited = _differ(old, new) or _is_one_gone(base, head)
    if not (is_edited or _linked_edits(old_files, new_files, new)):
        return (), ()
    # Other files may register the same op, or show whose op a new one is.
    return _read_both(base, paths, head, paths, new)


def _shared_names(side: CppFiles) -> set[bytes]:
    contents = filter(None, side.project.files.read(side.edited))
    return {name for content in contents for name in _SHARED_NAME.findall(content)}


def _differ(old: Units, new: Units) -> bool:
    before, after = (
        [
            (each.name, each.meaning, each.conditions)
            for unit in units
            for each in unit.registrations
        ]
        for units in (old, new)
    )
    return before != after


def _is_one_gone(base: Project, head: Project) -> bool:
    """Return whether `op_sources` has lost an op, which another file may still register."""
    return not base.inputs.registry.registered.keys() <= head.inputs.registry.registered.keys()


def in_folders(base: Project, head: Project) -> tuple[Units, Units, LinkedEdits]:
    """Return the registering files in two copies of a project."""

    def sources(folder: Path) -> list[str]:
        names = filter(is_op_source, project_files(folder, head.files) or ())
        return [os.path.normpath(folder / name) for name in names]

    old_folder, new_folder = base.settings.folder, head.settings.folder
    old_paths, new_paths = sources(old_folder), sources(new_folder)
    if old_folder.resolve().is_relative_to(new_folder.resolve()):  # The copy is inside the project.
        copy = old_folder.resolve()
        new_paths = [each for each in new_paths if not Path(each).resolve().is_relative_to(copy)]
    old, new = _read_both(base, old_paths, head, new_paths)
    # Any file may be edited, so there are no others to search.
    sides = CppFiles(base, old_paths, lambda _: []), CppFiles(head, new_paths, lambda _: [])
    return old, new, _linked_edits(*sides, new)


def _linked_edits(old_files: CppFiles, new_files: CppFiles, new: Units) -> LinkedEdits:
    registry = new_files.project.inputs.registry
    listed = registry.listed_ops.keys() - registry.registered.keys()
    others = (
        each
        for unit in new
        for each in unit.registrations
        if (each.name in listed if each.name else may_register(each, listed))
    )
    return linked_edits([*registry.registrations, *others], old_files, new_files)


def _read_both(
    base: Project,
    old_paths: list[str],
    head: Project,
    new_paths: list[str],
    known: Units = (),
    is_wanted: Callable[[Mapping[str, bytes]], bool] = lambda _: True,
) -> tuple[Units, Units]:
    def read(side: Project, paths: list[str], known: Units) -> tuple[TranslationUnit, ...]:
        covered = set(map(os.path.abspath, side.inputs.registry.source_paths))
        if not (others := [path for path in paths if os.path.abspath(path) not in covered]):
            return ()
        from apidefgen.load.registrations.units import read_units  # Most changes edit no C++.

        folder, runtime = side.settings.folder, head.settings.runtime
        return read_units(others, folder, runtime, side.files, known, is_wanted)

    new = read(head, new_paths, known)
    return read(base, old_paths, new), new
