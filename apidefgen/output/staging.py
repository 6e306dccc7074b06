"""Replaces several files at once: all are written aside first, and only then moved into place."""

import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from apidefgen.errors import RunError

#: Where new files wait. The name is fixed, so the next run clears what a killed run left.
_STAGING_FOLDER = ".apidefgen.tmp"


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Writes the files, and replaces none until all are on disk. They may be in any folders."""
    by_folder: dict[Path, dict[Path, bytes]] = {}
    for path, content in contents.items():
        by_folder.setdefault(path.parent.resolve(), {})[path] = content
    with ExitStack() as stack:
        staged: dict[Path, Path] = {}
        for folder in sorted(by_folder):  # In one order, so that two runs cannot deadlock.
            stack.enter_context(exclusive_use(folder))
            staged |= stage(folder, by_folder[folder])
        move_into_place(staged)


@contextmanager
def exclusive_use(folder: Path) -> Iterator[None]:
    """Makes the folder, waits until no other run writes in it, and clears up staged files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _lock(folder)
    except OSError as error:
        raise RunError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        shutil.rmtree(folder / _STAGING_FOLDER, ignore_errors=True)
        yield
    finally:
        shutil.rmtree(folder / _STAGING_FOLDER, ignore_errors=True)
        os.close(lock)


def stage(folder: Path, contents: Mapping[Path, bytes]) -> dict[Path, Path]:
    """Writes the files aside, and returns where each one waits. Call it under `exclusive_use`."""
    staged: dict[Path, Path] = {}
    staging_folder = folder / _STAGING_FOLDER
    for path, content in contents.items():
        try:
            if not staged:
                staging_folder.mkdir(exist_ok=True)
            staged[path] = staging_folder / str(len(staged))
            with open(staged[path], "xb") as file:
                file.write(content)
            if path.is_file():
                shutil.copymode(path, staged[path])
        except OSError as error:
            raise RunError(f"cannot write {path}: {error.strerror}") from error
    return staged


def move_into_place(staged: Mapping[Path, Path]) -> None:
    """Moves the staged files in their order, and finishes even after Ctrl+C."""
    try:
        for path, waiting in staged.items():
            os.replace(waiting, path)
    except KeyboardInterrupt:
        # Half of each generation would be usable as neither.
        move_into_place({path: waiting for path, waiting in staged.items() if waiting.exists()})
        raise


def _lock(folder: Path) -> int:
    """A descriptor that holds the folder's lock until it is closed, or the process dies."""
    if sys.platform == "win32":
        flags = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
        while True:
            with suppress(FileExistsError):
                return os.open(folder / ".apidefgen.lock", flags)
            time.sleep(0.05)
    else:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor
