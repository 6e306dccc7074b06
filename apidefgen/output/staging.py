"""Replaces several files at once: all are written to a staging folder first, and then moved."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from apidefgen.diagnostics import first_few
from apidefgen.errors import RunError
from apidefgen.source import relative_path

#: The name is fixed, so that the next run can clear what a killed run left.
_STAGING_FOLDER = ".apidefgen.tmp"


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write the files, in any folders, and replace none until all are on disk.

    An existing file keeps its mode, owner and hard links. Raise RunError if one is read-only.
    """
    if read_only := [str(relative_path(path)) for path in contents if _is_read_only(path)]:
        raise RunError(
            f"nothing was written, because of read-only files: {first_few(read_only)}",
            "make them writable, and run the command again",
        )
    by_folder: dict[Path, dict[Path, bytes]] = {}
    for path, content in contents.items():
        by_folder.setdefault(path.parent.resolve(), {})[path] = content
    with ExitStack() as stack:
        staged: dict[Path, Path] = {}
        for folder in sorted(by_folder):  # In one order, so that two runs cannot deadlock.
            stack.enter_context(exclusive_use(folder))
            staged |= stage(folder, by_folder[folder])
        move_into_place(staged, _move_keeping_links_and_owner)


def _is_read_only(path: Path) -> bool:
    # The mode is checked too, because root may write any file.
    return path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def _move_keeping_links_and_owner(staged: Path, path: Path) -> None:
    """Move a staged file to the path, or copy its content if a move would lose links or owner."""
    new = staged.stat()
    old = path.stat() if path.is_file() else new
    if old.st_nlink <= 1 and (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid):
        os.replace(staged, path)
        return
    old_content = path.read_bytes()
    try:
        _overwrite(path, staged.read_bytes())
    except OSError:
        _overwrite(path, old_content)  # This needs no new space, so it works on a full disk.
        raise
    staged.unlink()


def _overwrite(path: Path, content: bytes) -> None:
    """Replace a file's content in place, without emptying the file first."""
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()


@contextmanager
def exclusive_use(folder: Path) -> Iterator[None]:
    """Create and lock the folder for the block, and remove its staged files afterwards."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = _lock(folder)
    except OSError as error:
        raise RunError(f"cannot write in {folder}: {error.strerror}") from error
    try:
        yield
    finally:
        shutil.rmtree(folder / _STAGING_FOLDER, ignore_errors=True)
        os.close(lock)


def stage(folder: Path, contents: Mapping[Path, bytes]) -> dict[Path, Path]:
    """Write the contents to temporary files, and return each one's path by its destination.

    Call it inside `exclusive_use(folder)`.
    """
    staged: dict[Path, Path] = {}
    staging_folder = folder / _STAGING_FOLDER
    for path, content in contents.items():
        try:
            if not staged:
                shutil.rmtree(staging_folder, ignore_errors=True)  # A failed run may have left it.
                staging_folder.mkdir()
            staged[path] = staging_folder / str(len(staged))
            with open(staged[path], "xb") as file:
                file.write(content)
            if path.is_file():
                shutil.copymode(path, staged[path])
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
