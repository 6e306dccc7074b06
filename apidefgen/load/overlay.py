"""Files with unsaved text in place of what is on disk."""

import os
from collections.abc import Sequence
from pathlib import Path

from apidefgen.load.files import DISK, Files


def full_path(path: str | Path) -> Path:
    """One spelling of a file's path: absolute, and with no link among its folders."""
    folder, name = os.path.split(path)
    return Path(os.path.realpath(folder), name)


class Overlay:
    """The disk, under an editor's open files or the results of fixes."""

    def __init__(self, saved: Files = DISK) -> None:
        self._saved = saved
        #: By `full_path`. A file that is here need not be on disk. It is read from copies,
        #: since one thread may edit while another reads.
        self.unsaved: dict[Path, bytes] = {}

    def has_file(self, path: Path) -> bool:
        return full_path(path) in self.unsaved or path.is_file()

    def names_in(self, folder: Path) -> list[str] | None:
        saved, real_folder = self._saved.names_in(folder), folder.resolve()
        unsaved = [path.name for path in self.unsaved.copy() if path.parent == real_folder]
        return list({*(saved or ()), *unsaved}) if unsaved else saved

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        unsaved = self.unsaved.copy()
        names = {path.name for path in unsaved}  # Following links is slow, so only for these.
        return [
            unsaved.get(full_path(path), saved) if os.path.basename(path) in names else saved
            for path, saved in zip(paths, self._saved.read(paths), strict=True)
        ]
