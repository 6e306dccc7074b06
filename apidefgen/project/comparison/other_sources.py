"""Reads the C++ files that a change may affect, and that are not in `op_sources`."""

import os
from collections.abc import Iterable
from pathlib import Path

from apidefgen.load.inputs import TranslationUnit
from apidefgen.load.source_files import (
    CPP_SUFFIXES,
    HEADER_SUFFIXES,
    REGISTERING_WORDS,
    is_op_source,
    mentions_registration,
    project_files,
)
from apidefgen.project.comparison.registrations import Units
from apidefgen.project.loading import Project
from apidefgen.project.revision import Revision
from apidefgen.source import relative_path


def edited_in_git(base: Project, head: Project, revision: Revision) -> tuple[Units, Units]:
    """Return each side's registering files, or none if the change cannot affect any."""
    repository = revision.repository
    head_commit = head.files.commit if isinstance(head.files, Revision) else None

    def sources(names: Iterable[str]) -> list[str]:
        return [str(relative_path(repository.root / each)) for each in names if is_op_source(each)]

    edited = sources(repository.changed_files(revision.commit, head_commit, CPP_SUFFIXES))
    old, new = _read_both(base, edited, head, edited)
    headers = [path for path in edited if path.endswith(HEADER_SUFFIXES)]
    has_op_lists = base.inputs.registry.files or head.inputs.registry.files
    if not (has_op_lists and (old or new or headers)):
        return old, new
    # Other files may use an edited header, register the same op, or show whose op a new one is.
    with_macros = (
        os.path.basename(path)
        for path, content in zip(headers, head.files.read(headers), strict=True)
        if mentions_registration(content or b"")
    )
    found = repository.files_with([*REGISTERING_WORDS, *with_macros], head_commit, CPP_SUFFIXES)
    paths = list(dict.fromkeys([*edited, *sources(found)]))
    return _read_both(base, paths, head, paths, new)


def in_folders(base: Project, head: Project) -> tuple[Units, Units]:
    """Return the registering files in two copies of a project."""

    def sources(folder: Path) -> list[str]:
        names = filter(is_op_source, project_files(folder, head.files) or ())
        return [os.path.normpath(folder / name) for name in names]

    old_folder, new_folder = base.settings.folder, head.settings.folder
    old, new = sources(old_folder), sources(new_folder)
    if old_folder.resolve().is_relative_to(new_folder.resolve()):  # The copy is inside the project.
        new = [
            each for each in new if not Path(each).resolve().is_relative_to(old_folder.resolve())
        ]
    return _read_both(base, old, head, new)


def _read_both(
    base: Project, old_paths: list[str], head: Project, new_paths: list[str], known: Units = ()
) -> tuple[Units, Units]:
    new = _read(head, new_paths, head, known)
    return _read(base, old_paths, head, new), new


def _read(side: Project, paths: list[str], head: Project, known: Units) -> list[TranslationUnit]:
    covered = set(map(os.path.abspath, side.inputs.registry.source_paths))
    if not (others := [path for path in paths if os.path.abspath(path) not in covered]):
        return []
    from apidefgen.load.registrations.units import read_units  # Most changes edit no C++.

    return list(read_units(others, side.settings.folder, head.settings.runtime, side.files, known))
