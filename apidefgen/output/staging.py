"""Writes files to a staging folder first and then moves them, so that a failure changes none."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from apidefgen.errors import RunError

#: The name is fixed, so that the next run can clear what a killed run left.
_STAGING_FOLDER = ".apidefgen.tmp"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create the folder if needed, and keep other runs out of it for the block."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _lock(folder)
    except OSError as error:
        raise RunError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        os.close(lock)


def clear_staged(folder: Path) -> None:
    """Remove the files that this run or an earlier one staged. Call it inside `locked(folder)`."""
    shutil.rmtree(folder / _STAGING_FOLDER, ignore_errors=True)


def stage(folder: Path, contents: Mapping[Path, bytes]) -> dict[Path, Path]:
    """Write the contents to temporary files, and return each one's path by its destination.

    Call it inside `locked(folder)`. It removes whatever was staged in the folder before.
    """
    staged: dict[Path, Path] = {}
    staging_folder = folder / _STAGING_FOLDER
    prefix = os.urandom(8).hex()  # A run must not take another run's files for its own.
    for path, content in contents.items():
        try:
            if not staged:
                clear_staged(folder)
                staging_folder.mkdir()
            staged[path] = staging_folder / f"{prefix}-{len(staged)}"
            with open(staged[path], "xb") as file:
                if path.is_file():
                    shutil.copymode(path, staged[path])
                file.write(content)
        except OSError as error:
            raise RunError(f"cannot write {path}: {error.strerror}") from error
    return staged


def move_into_place(
    staged: Mapping[Path, Path], move: Callable[[Path, Path], None] | None = None
) -> None:
    """Move each staged file to its destination in order, and finish even after Ctrl+C.

    `move` is used instead of `os.replace`. Raise RunError if a file cannot be moved.
    """
    try:
        for done, (path, temporary) in enumerate(staged.items()):
            try:
                (move or os.replace)(temporary, path)
            except OSError as error:
                state = "old and new files are now mixed" if done else "no file was replaced"
                raise RunError(
                    f"cannot replace {path}: {error.strerror}",
                    f"{state}: fix the cause, and run the command again",
                ) from error
    except KeyboardInterrupt:
        # A mix of old and new files would not work.
        move_into_place({path: each for path, each in staged.items() if each.exists()}, move)
        raise


def _lock(folder: Path) -> int:
    """Wait for the folder's lock, and return a descriptor that holds it until it is closed."""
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
