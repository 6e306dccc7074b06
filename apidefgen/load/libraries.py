"""Finds the op libraries that `--library` and `libraries` name with folders and globs."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from apidefgen.output import RECORD

LIBRARY_NAME = re.compile(r"[^.].*\.(?:so(?:\.\d+)*|dylib|dll)")


def expand_libraries(entries: Iterable[Path]) -> tuple[Path, ...]:
    """Expand files, folders and globs into library files, each once and in a stable order.

    An entry that matches nothing is kept as it is. Only some commands need the libraries to be
    built, and those report it as missing.
    """
    found = (library for entry in entries for library in _libraries_of(entry) or [entry])
    return tuple(dict.fromkeys(found))


def _libraries_of(entry: Path) -> list[Path]:
    """Return the library files that one file, folder or glob matches."""
    if entry.is_dir():
        return list(_libraries_under(entry))
    if entry.exists() or not entry.parents:
        return [entry]
    # The folders that exist are not patterns, even if their names have brackets.
    root = next(parent for parent in entry.parents if parent.is_dir() or parent == parent.parent)
    pattern = entry.relative_to(root).as_posix()
    matches = (root / name for name in sorted(glob.glob(pattern, root_dir=root, recursive=True)))
    found: list[Path] = []
    for match in matches:
        if _is_generated(match, root):
            continue
        found += _libraries_under(match) if match.is_dir() else [match]
    return [path for path in found if LIBRARY_NAME.fullmatch(path.name)]


def _is_generated(path: Path, root: Path) -> bool:
    """Return whether the path is inside one of apidefgen's output folders below `root`."""
    below_root = (each for each in (path, *path.parents) if root in each.parents)
    return any((each / RECORD).exists() for each in below_root)


def _libraries_under(folder: Path) -> Iterator[Path]:
    """Yield the libraries in a folder at any depth, skipping hidden and generated folders."""
    for parent, folders, names in os.walk(folder):
        visible = (name for name in folders if not name.startswith("."))
        folders[:] = sorted(name for name in visible if not Path(parent, name, RECORD).exists())
        yield from (Path(parent, name) for name in sorted(names) if LIBRARY_NAME.fullmatch(name))
