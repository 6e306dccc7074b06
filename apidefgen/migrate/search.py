"""Finds the files to migrate."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.git import Repository, repository_root
from apidefgen.output import read_record

_SUFFIXES = (".py", ".ipynb", ".pbtxt")
#: Folders of installed packages, caches and backup copies, which are skipped even without git.
_SKIPPED_FOLDERS = {".git", ".ipynb_checkpoints", "__pycache__", "node_modules", "site-packages"}


def find_files(paths: Iterable[Path], warn: Callable[[str], None]) -> list[str]:
    """Return the named files, and the files to migrate in the named folders."""
    found = []
    for path in paths:
        if path.is_dir():
            found += sorted(_files_in(path, warn))
        elif path.is_file():
            found.append(str(path))
        else:
            raise RunError(f"no such file or folder: {path}")
    return found


def _files_in(folder: Path, warn: Callable[[str], None]) -> Iterator[str]:
    try:
        ignored = _ignored_by_git(folder)
    except RunError:  # Applying a plan must work without git.
        warn(f"Note: git cannot read {folder}, so the files that it ignores are not skipped.")
        ignored = set()
    prefix = "" if folder == Path() else str(folder)
    pending = [prefix]
    while pending:
        parent = pending.pop()
        with os.scandir(parent or ".") as scan:
            entries = list(scan)
        names = {entry.name for entry in entries}
        if parent != prefix and ".git" in names:  # A submodule has its own ignore rules.
            yield from _files_in(Path(parent), warn)
            continue
        if parent != prefix and not names.isdisjoint({"pyvenv.cfg", "conda-meta"}):
            continue
        for entry in entries:
            path = os.path.join(parent, entry.name)
            if path in ignored or entry.name.startswith((".#", "._")):
                continue
            if entry.is_dir(follow_symlinks=False) and entry.name not in _SKIPPED_FOLDERS:
                pending.append(path)
            elif entry.name.lower().endswith(_SUFFIXES) and os.path.isfile(path):
                yield path


def _ignored_by_git(folder: Path) -> set[str]:
    """Return the files and folders in a folder that git ignores."""
    if not (repository_root(folder) / ".git").exists():
        return set()
    return {str(folder / name) for name in Repository(folder).ignored_in(folder)}


def is_generated(path: Path) -> bool:
    """Return whether `generate` wrote a file, so that it would overwrite any change."""
    path = path.resolve()
    return any(path.relative_to(folder).as_posix() in _recorded(folder) for folder in path.parents)


def _recorded(folder: Path) -> frozenset[str]:
    record = read_record(folder)
    return record.files if record else frozenset()
