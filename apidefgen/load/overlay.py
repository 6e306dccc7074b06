"""A source of input files in which unsaved text replaces what is on disk."""

import os
from collections.abc import Sequence
from pathlib import Path

from apidefgen.load.files import DISK, Files


def full_path(path: str | Path) -> Path:
    """Return the absolute path with the links among its folders resolved, but not the last part."""
    folder, name = os.path.split(path)
    return Path(os.path.realpath(folder), name)


class Overlay:
    """A source of files in which unsaved or fixed text replaces the saved text."""

    def __init__(self, saved: Files = DISK) -> None:
        self._saved = saved
        #: Contents by `full_path`. These files need not be on disk. The methods work on a copy of
        #: this dict, because one thread may edit while another reads.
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
        candidates = (path for path in paths if os.path.basename(path) in names)
        contents = {path: unsaved.get(full_path(path)) for path in candidates}
        # The saved version of an unsaved file is not read, because that may fail.
        others = [path for path in paths if contents.get(path) is None]
        contents.update(zip(others, self._saved.read(others), strict=True))
        return [contents[path] for path in paths]
