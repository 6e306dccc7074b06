"""Recognizes a file under any spelling of its path."""

import os
from collections.abc import Collection, Hashable, Iterable
from pathlib import Path


def file_identity(path: Path) -> Hashable | None:
    """Return a value that all spellings of a path share, or None if nothing is at the path.

    A symbolic or hard link has its own identity, because removing it leaves the other name.
    """
    try:
        folder, file = os.stat(path.parent), os.lstat(path)
    except OSError:
        return None
    return folder.st_dev, folder.st_ino, file.st_ino, path.name.casefold()


def inputs_among(names: Collection[str], folder: Path, inputs: Iterable[Path]) -> set[str]:
    """Return the names in the output folder that are input files, or are in an input folder."""
    output = file_identity(folder.resolve())
    # Both a link and the file that it leads to are needed.
    paths = [each for path in inputs for each in (path.resolve(), _with_real_folders(path))]
    inside = {file_identity(path) for path in paths if output in map(file_identity, path.parents)}
    inside.discard(None)
    if not inside:
        return set()

    def is_input(name: str) -> bool:
        path = _with_real_folders(folder / name)
        return any(file_identity(each) in inside for each in (path, *path.parents))

    return set(filter(is_input, names))


def _with_real_folders(path: Path) -> Path:
    """Return the absolute path with the links among its folders resolved, but not the last part."""
    return path.parent.resolve() / path.name
