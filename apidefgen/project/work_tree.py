"""The inputs as a git work tree has them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from apidefgen.git import Repository
from apidefgen.load.files import DISK


class WorkTree:
    """The disk, and the files that a sparse checkout leaves out. Those have not been deleted."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        #: The object of each file that is left out, by its folder and its name.
        self._left_out: dict[str, dict[str, str]] = defaultdict(dict)
        for path, object_id in repository.files_not_checked_out().items():
            self._left_out[str(path.parent)][path.name] = object_id

    def _left_out_of(self, folder: str | Path) -> dict[str, str]:
        return self._left_out.get(os.path.realpath(folder), {}) if self._left_out else {}

    def has_file(self, path: Path) -> bool:
        return path.is_file() or path.name in self._left_out_of(path.parent)

    def names_in(self, folder: Path) -> list[str] | None:
        on_disk, left_out = DISK.names_in(folder), self._left_out_of(folder)
        return list({*(on_disk or ()), *left_out}) if left_out else on_disk

    def names_under(self, folder: Path) -> list[str] | None:
        """The relative paths of a folder's files at any depth. None if the disk has them all."""
        real = folder.resolve()
        left_out = [
            Path(parent, name)
            for parent, names in self._left_out.items()
            if Path(parent).is_relative_to(real)
            for name in names
        ]
        if not left_out:
            return None
        on_disk = filter(Path.is_file, real.rglob("*"))
        return [path.relative_to(real).as_posix() for path in (*left_out, *on_disk)]

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        contents = DISK.read(paths)
        absent = (path for path, content in zip(paths, contents, strict=True) if content is None)
        objects = {
            path: object_id
            for path in absent
            if (object_id := self._left_out_of(os.path.dirname(path)).get(os.path.basename(path)))
        }
        stored = self._repository.read_files(objects)
        return [stored.get(path, content) for path, content in zip(paths, contents, strict=True)]
