"""Reads input files from the disk, and defines the interface for other sources such as git."""

import os
import stat
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Protocol, runtime_checkable

from apidefgen.errors import RunError
from apidefgen.syntax.text_files import MAX_FILE_BYTES, NOT_A_REGULAR_FILE

#: How shells name the pipes of `--ops /dev/stdin` and `--ops <(command)`, which do end.
_SHELL_PIPES = "/dev/stdin", "/dev/fd/", "/proc/self/fd/"


class Files(Protocol):
    """A source of input files, such as the disk, a git revision or an editor."""

    def names_in(self, folder: Path) -> list[str] | None:
        """Return the names of the files in a folder, or None if the path is not a folder."""

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        """Return the content of each file, with None for a missing one."""


class Disk:
    """The input files as they are saved on disk."""

    def has_file(self, path: Path) -> bool:
        return path.is_file()

    def names_in(self, folder: Path) -> list[str] | None:
        if not folder.is_dir():
            return None
        with os.scandir(folder) as entries:
            return [entry.name for entry in entries if not entry.is_dir()]

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        return [self._read(path) for path in paths]

    @staticmethod
    def _read(path: str) -> bytes | None:
        """Return a file's content, cut just past the size limit, or None if it is missing."""
        try:
            status = os.stat(path)
            kind = stat.S_IFMT(status.st_mode)
            if kind not in (stat.S_IFREG, stat.S_IFDIR) and not path.startswith(_SHELL_PIPES):
                return NOT_A_REGULAR_FILE
            if kind == stat.S_IFREG and status.st_size <= MAX_FILE_BYTES:
                with open(path, "rb", buffering=0) as whole:  # A layer has thousands of files.
                    return whole.readall()
            with open(path, "rb") as file:
                return file.read(MAX_FILE_BYTES + 1)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise RunError(f"cannot read {path}: {error.strerror}") from None


DISK = Disk()


def layer_files(layer: Path, files: Files) -> list[str]:
    """Return the paths of a layer's files: a folder's pbtxt files by name, or the file itself."""
    names = files.names_in(layer)
    if names is None:
        return [str(layer)]
    # Names with a leading dot are editors' locks and macOS's resource forks.
    wanted = (name for name in names if name.endswith(".pbtxt") and not name.startswith("."))
    return [os.path.join(layer, name) for name in sorted(wanted)]


@runtime_checkable
class _HasOwnFolders(Protocol):
    """A source of files that can list its own folders, such as a git commit."""

    def names_under(self, folder: Path) -> list[str] | None: ...


def files_under(
    folder: Path, files: Files, skip_folder: Callable[[Path], bool] = lambda _: False
) -> list[str] | None:
    """Return the relative paths of a folder's files at any depth, or None if it does not exist.

    Hidden files and Python's caches are left out. `skip_folder` names more folders on the disk
    that are not to be entered.
    """
    names = files.names_under(folder) if isinstance(files, _HasOwnFolders) else None
    if names is None and folder.is_dir():
        names = []
        for parent, folders, _ in os.walk(folder, followlinks=True):
            visible = (Path(parent, name) for name in folders if not _is_hidden(name))
            folders[:] = [each.name for each in visible if not (skip_folder(each) or _loops(each))]
            inner = Path(parent).relative_to(folder)
            # This includes an editor's new files, which are not saved yet.
            names += [(inner / name).as_posix() for name in files.names_in(Path(parent)) or ()]
    elif not names:
        return None
    return sorted(name for name in names if not any(map(_is_hidden, name.split("/"))))


def _loops(folder: Path) -> bool:
    """Return whether the folder is a link to one that contains it."""
    return folder.is_symlink() and any(map(folder.samefile, folder.absolute().parents))


def ignored_by_git(folder: Path, files: Files) -> Callable[[str], bool]:
    """Return a test of whether git ignores a path, which is relative to the folder.

    Nothing in a commit counts as ignored. Raises RunError if git cannot tell.
    """
    from apidefgen.git import ignored_entries  # It imports subprocess.

    is_from_git = isinstance(files, _HasOwnFolders) and files.names_under(folder) is not None
    ignored = set() if is_from_git or not folder.is_dir() else ignored_entries(folder)
    return lambda name: not ignored.isdisjoint(accumulate(name.split("/"), "{}/{}".format))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def api_def_file_name(op_name: str) -> str:
    """Return the conventional name of the file for an op's ApiDef."""
    # Windows allows no `>` in a file name.
    return f"api_def_{op_name.replace('>', '_')}.pbtxt"
