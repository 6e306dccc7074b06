"""Reads the inputs from a git work tree, as they would be committed."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from apidefgen.load.files import DISK
from apidefgen.project.revision import Revision


class WorkTree:
    """The disk, plus the files that a sparse checkout leaves out, minus those that git ignores.

    A folder that git ignores as a whole, and that the base does not have, is read as it is on the
    disk. A build makes such a folder, and the base uses it too.
    """

    def __init__(self, base: Revision) -> None:
        self._base, self._repository = base, base.repository
        #: The object of each file that is left out, by its folder and its name.
        self._left_out: dict[str, dict[str, str]] = defaultdict(dict)
        for path, object_id in self._repository.files_not_checked_out().items():
            self._left_out[str(path.parent)][path.name] = object_id
        self._ignored: dict[Path, set[Path]] = {}

    @property
    def skipped_files(self) -> set[Path]:
        """Return the ignored files that were left out of the folders listed so far."""
        return set().union(*self._ignored.values())

    def has_file(self, path: Path) -> bool:
        return path.is_file() or path.name in self._left_out_of(path.parent)

    def names_in(self, folder: Path) -> list[str] | None:
        on_disk, left_out = DISK.names_in(folder), self._left_out_of(folder)
        real = folder.resolve()
        if on_disk and (ignored := self._ignored_under(real)):
            on_disk = [name for name in on_disk if real / name not in ignored]
        return list({*(on_disk or ()), *left_out}) if left_out else on_disk

    def names_under(self, folder: Path) -> list[str] | None:
        """Return the relative paths of all files below a folder.

        Return None if a sparse checkout leaves none of them out, so that the disk can be listed.
        """
        real = folder.resolve()
        left_out = [
            Path(parent, name)
            for parent, names in self._left_out.items()
            if Path(parent).is_relative_to(real)
            for name in names
        ]
        if not left_out:
            return None
        on_disk = set(filter(Path.is_file, real.rglob("*"))) - self._ignored_under(real)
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

    def _left_out_of(self, folder: str | Path) -> dict[str, str]:
        return self._left_out.get(os.path.realpath(folder), {}) if self._left_out else {}

    def _ignored_under(self, folder: Path) -> set[Path]:
        """Return the files below a folder that no commit would include."""
        for known in (folder, *folder.parents):
            if known in self._ignored:
                return self._ignored[known]
        if not folder.is_relative_to(self._repository.root):
            return set()
        ignored = set(self._repository.ignored_files(folder))
        if ignored and self._base.names_under(folder) is None:
            return set()
        return self._ignored.setdefault(folder, ignored)
