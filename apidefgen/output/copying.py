"""Copies a file or folder to a new path, with some of its content replaced."""

import os
import shutil
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from apidefgen.errors import RunError


def create_copy(
    source: Path, out: Path, replaced: Mapping[str, bytes], left_out: Collection[str] = ()
) -> None:
    """Copy a file or folder to `out`, with its modes. Raise RunError if anything is at `out`.

    `replaced` has the new content of some files, and `left_out` names files to skip. Both use
    paths relative to `source`, which is "" for `source` itself. Symbolic links are followed.
    Nothing is at `out` until the whole copy is on disk.
    """
    import tempfile  # It is slow to import, and most commands do not need it.

    real_out = Path(os.path.realpath(out.parent), out.name)
    try:
        if os.path.lexists(real_out):  # Saves the work. The check that counts is the last step.
            raise _exists_error(out)
        if real_out.is_relative_to(os.path.realpath(source)):
            raise RunError(f"{out} is inside {source}", "give another path")
        names = _names_to_copy(source, real_out, left_out)
        real_out.parent.mkdir(parents=True, exist_ok=True)
        # Only the owner can enter this folder, so the copy is private until it has its modes.
        with tempfile.TemporaryDirectory(dir=real_out.parent, prefix=".apidefgen-") as staging:
            copy = Path(staging, "copy")
            _copy(source, names, copy, replaced)
            try:
                _move_to_new_path(copy, real_out)
            except FileExistsError:
                raise _exists_error(out) from None
            shutil.copymode(source, real_out)
    except OSError as error:
        path = f"{error.filename}: " if error.filename else ""
        raise RunError(f"cannot write {out}: {path}{error.strerror or error}") from None


def _exists_error(out: Path) -> RunError:
    return RunError(f"{out} already exists", "give a new path")


def _names_to_copy(source: Path, real_out: Path, left_out: Collection[str]) -> list[str]:
    """Return the relative paths in `source`, each folder before its content.

    Raise RunError for anything whose copy would never end.
    """
    names = []
    # Each name comes with the real paths that its folder must not contain.
    pending = [("", [real_out])]
    while pending:
        name, outer = pending.pop()
        names.append(name)
        path = source / name
        if path.is_file():
            continue
        if not path.is_dir():
            problem = "a broken link" if path.is_symlink() else "not a regular file"
            raise RunError(f"cannot copy {path}, which is {problem}", "remove it")
        real_path = path.resolve()
        if any(each.is_relative_to(real_path) for each in outer):
            raise RunError(
                f"cannot copy {path}: it links to a folder that contains the link or the copy",
                "remove the link",
            )
        inner = (Path(name, entry).as_posix() for entry in os.listdir(path))
        pending += [(each, [*outer, real_path]) for each in inner if each not in left_out]
    return names


def _copy(source: Path, names: list[str], copy: Path, replaced: Mapping[str, bytes]) -> None:
    """Copy the named files and folders. A folder at the top stays private and writable."""
    for name in names:
        if name in replaced:
            (copy / name).write_bytes(replaced[name])
        elif (source / name).is_dir():
            (copy / name).mkdir(mode=0o700)
        else:
            shutil.copyfile(source / name, copy / name)
    # Modes come last, because a read-only folder can be neither filled nor moved.
    for name in reversed(names):
        if name or copy.is_file():
            shutil.copymode(source / name, copy / name)


def _move_to_new_path(copy: Path, out: Path) -> None:
    """Rename a file or folder. Raise FileExistsError if anything is at the new path."""
    if sys.platform == "win32":
        os.rename(copy, out)
        return
    # Here, renaming replaces what is at the path. So claim the path first, in a step that can fail.
    is_folder = copy.is_dir()
    if is_folder:
        out.mkdir(mode=0o700)
    else:
        out.touch(mode=0o600, exist_ok=False)
    try:
        os.rename(copy, out)
    except OSError:
        (out.rmdir if is_folder else out.unlink)()
        raise
