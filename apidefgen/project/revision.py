"""The inputs as a git commit has them."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from apidefgen.git import Repository
from apidefgen.load.files import Disk


class Revision:
    """Takes the work tree's paths, so that places read the same on both sides of a review."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._commit = commit
        self._tree = repository.tree(commit)
        self._submodules = tuple(f"{path}/" for path, e in self._tree.items() if e.is_submodule)
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in self._tree:
            folder, _, name = path.rpartition("/")
            self._names[folder].append(name)
        self._within = cache(self._folder_within)
        #: The inputs of which git keeps no history. They are read from the disk instead.
        self.borrowed: set[str] = set()
        self._borrowed_folders: set[str] = set()

    def has_file(self, path: Path) -> bool:
        return self._name(str(path)) in self._tree

    def names_in(self, folder: Path) -> list[str] | None:
        within = self._within(str(folder))
        if within in self._names:
            return self._names[within]
        if folder.is_dir() and self._is_untracked(within):
            self.borrowed.add(str(folder))
            self._borrowed_folders.add(str(folder))
            return Disk().names_in(folder)
        return None

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        objects = {}
        for path in paths:
            name = self._name(path)
            if entry := self._tree.get(name or ""):
                objects[path] = f"{self._commit}:{name}" if entry.is_symlink else entry.object_id
        stored = dict(zip(objects, self._repository.read(list(objects.values())), strict=True))
        return [
            self._borrow(path, is_link=path in stored) if stored.get(path) is None else stored[path]
            for path in paths
        ]

    def _borrow(self, path: str, *, is_link: bool) -> bytes | None:
        if os.path.dirname(path) not in self._borrowed_folders:
            if not (os.path.isfile(path) and (is_link or self._is_untracked(self._name(path)))):
                return None
            self.borrowed.add(path)
        return Disk().read([path])[0]

    def _is_untracked(self, name: str | None) -> bool:
        """Whether git could not have it. Anything else that a commit lacks did not exist yet."""
        if name is None or f"{name}/".startswith(self._submodules):
            return True
        return self._repository.ignores(name)

    def _name(self, path: str) -> str | None:
        folder = self._within(os.path.dirname(path))
        return None if folder is None else posixpath.join(folder, os.path.basename(path))

    def _folder_within(self, folder: str) -> str | None:
        """The folder's path from the root. None if it is outside the repository."""
        real = Path(folder).resolve()
        if not real.is_relative_to(self._repository.root):
            return None
        return "/".join(real.relative_to(self._repository.root).parts)
