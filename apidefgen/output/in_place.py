"""Replaces files among the user's own, in any number of folders."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import first_few
from apidefgen.errors import RunError
from apidefgen.output.staging import clear_staged, locked, move_into_place, stage
from apidefgen.source import relative_path


class EditedFile(NamedTuple):
    """A file's content as it was read, and after formatting, fixing or migrating it in memory."""

    path: str
    before: bytes
    after: bytes

    def diff(self) -> Iterator[str]:
        """Yield the lines of a unified diff from the old content to the new."""
        before, after = (
            io.StringIO(content.decode(errors="surrogateescape"), newline="\n").readlines()
            for content in (self.before, self.after)
        )
        for line in unified_diff(before, after, self.path, self.path):
            yield line.removesuffix("\n")
            if not line.endswith("\n"):
                yield "\\ No newline at end of file"


class EditResult(NamedTuple):
    """The files that `edit_in_place` wrote, and those that it left alone."""

    edited: list[EditedFile]
    #: Someone else changed or removed these after they were read.
    skipped: list[EditedFile]

    def raise_if_any_skipped(self) -> None:
        """Raise a RunError that names every skipped file. Call it after printing the results."""
        if self.skipped:
            paths = ", ".join(file.path for file in self.skipped)
            raise RunError(
                f"changed during the run, and so left alone: {paths}",
                "run the command again on those files",
            )


def edit_in_place(files: Sequence[EditedFile]) -> EditResult:
    """Write each file's new content, if at that moment the file still has its old content.

    A symbolic link is kept, and the file that it points to changes. Otherwise this works like
    `replace_files`.
    """
    real_paths = [Path(os.path.realpath(file.path)) for file in files]
    by_path = dict(zip(real_paths, files, strict=True))

    def may_replace(path: Path) -> bool:
        # It has the new content already if it is a hard link to a file that was just written.
        file = by_path[path]
        return path.is_file() and path.read_bytes() in (file.before, file.after)

    contents = {path: file.after for path, file in by_path.items() if path.is_file()}
    replaced = _replace(contents, may_replace)
    result = EditResult([], [])
    for path, file in zip(real_paths, files, strict=True):
        (result.edited if path in replaced else result.skipped).append(file)
    return result


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write the files, and replace none until all are on disk.

    An existing file keeps its mode, owner and hard links. Raise RunError if one is read-only.
    """
    _replace(contents, lambda _: True)


def create_files(contents: Mapping[Path, bytes]) -> set[Path]:
    """Write each file if at that moment nothing has its path, and return the paths written."""
    return _replace(contents, lambda path: not os.path.lexists(path))


def _replace(contents: Mapping[Path, bytes], may_replace: Callable[[Path], bool]) -> set[Path]:
    """Write the files that `may_replace` accepts just before each write, and return their paths.

    Only one folder is locked at a time, because each lock is an open file.
    """
    _check_none_is_read_only(contents)
    by_folder: dict[Path, dict[Path, bytes]] = defaultdict(dict)
    for path, content in contents.items():
        by_folder[path.parent][path] = content
    staged: dict[Path, Path] = {}
    replaced: set[Path] = set()
    used_folders: list[Path] = []

    def move(temporary: Path, path: Path) -> None:
        with locked(path.parent):
            if not temporary.exists():  # Another run has used the folder in the meantime.
                temporary = stage(path.parent, {path: contents[path]})[path]
            if may_replace(path):
                _move_keeping_links_and_owner(temporary, path)
                replaced.add(path)

    try:
        for folder, of_folder in by_folder.items():
            with locked(folder):
                used_folders.append(folder)
                staged |= stage(folder, of_folder)
        move_into_place(staged, move)
    finally:
        for folder in used_folders:
            with suppress(RunError), locked(folder):
                clear_staged(folder)
    return replaced


def _check_none_is_read_only(contents: Mapping[Path, bytes]) -> None:
    # The mode is checked too, because root may write any file.
    read_only = [
        str(relative_path(path))
        for path in contents
        if path.is_file() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
    ]
    if read_only:
        raise RunError(
            f"nothing was written, because of read-only files: {first_few(read_only)}",
            "make them writable, and run the command again",
        )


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
    except (OSError, KeyboardInterrupt):
        _overwrite(path, old_content)  # This needs no new space, so it works on a full disk.
        raise
    staged.unlink()


def _overwrite(path: Path, content: bytes) -> None:
    """Replace a file's content in place, without emptying the file first."""
    with open(path, "r+b") as file:
        file.write(content)
        file.truncate()
