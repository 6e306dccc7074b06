"""Finds the files to migrate."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from apidefgen.diagnostics import counted
from apidefgen.errors import RunError
from apidefgen.git import Repository, repository_root
from apidefgen.output import read_record
from apidefgen.pysource.public import is_test

_SUFFIXES = (".py", ".ipynb", ".pbtxt")
#: Folders of installed packages, caches and backup copies, which are skipped even without git.
_SKIPPED_FOLDERS = {".git", ".ipynb_checkpoints", "__pycache__", "node_modules", "site-packages"}


def find_files(paths: Iterable[Path], package: str, warn: Callable[[str], None]) -> list[str]:
    """Return the named files, and the files to migrate in the named folders.

    The modules of the package itself are written for its new API, so of a folder's files only its
    tests are migrated.
    """
    found, own_modules = [], 0
    for path in paths:
        if path.is_dir():
            files = sorted(_files_in(path, warn))
            callers = [file for file in files if not _is_module_of(package, file)]
            found += callers
            own_modules += len(files) - len(callers)
        elif path.is_file():
            found.append(str(path))
        else:
            raise RunError(f"no such file or folder: {path}")
    if own_modules:
        skipped = counted(own_modules, "module")
        warn(f"Note: skipped {skipped} of {package} itself. To migrate one, name its file.")
    return found


def _is_module_of(package: str, file: str) -> bool:
    """Return whether a file is a part of a package's source, other than a test."""
    inside = f"{os.sep}{package.replace('.', os.sep)}{os.sep}"
    path = os.path.abspath(file)
    if inside not in path or not path.endswith(".py"):
        return False
    # A checkout often has the name of its package, but no `__init__.py`.
    starts = (found.end() for found in re.finditer(f"(?={re.escape(inside)})", path))
    folders = (path[: start + len(inside)] for start in starts)
    folder = next((each for each in folders if os.path.isfile(f"{each}__init__.py")), None)
    return folder is not None and not is_test(path.removeprefix(folder).replace(os.sep, "/"))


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
