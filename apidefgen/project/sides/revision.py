"""The inputs as a git commit has them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import Disk

_MAX_LINKS = 40


class Revision:
    """Takes the work tree's paths, so that places read the same on both sides of a review."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self._repository = repository
        self._prefix = os.path.join(repository.root, "")
        self._tree = repository.tree(commit)
        self._submodules = tuple(f"{path}/" for path, e in self._tree.items() if e.is_submodule)
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in self._tree:
            folder, _, name = path.rpartition("/")
            self._names[folder].append(name)
        self._real_paths: dict[str, str] = {}
        #: The inputs of which git keeps no history. They are read from the disk instead.
        self.borrowed: set[str] = set()

    def has_file(self, path: Path) -> bool:
        return self._name(str(path)) in self._tree

    def names_in(self, folder: Path) -> list[str] | None:
        name, real = self._name(str(folder)), Path(self._real(str(folder)))
        if name in self._names:
            return self._names[name]
        if real.is_dir() and self._is_untracked(name):
            self.borrowed.add(str(folder))
            return Disk().names_in(real)
        return None

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        entries = {path: self._tree.get(self._name(path) or "") for path in paths}
        ids = {path: e.object_id for path, e in entries.items() if e and not e.is_submodule}
        stored = dict(zip(ids, self._repository.read(list(ids.values())), strict=True))
        return [stored[path] if path in stored else self._borrow(path) for path in paths]

    def _borrow(self, path: str) -> bytes | None:
        if os.path.dirname(path) not in self.borrowed:
            if not (os.path.isfile(self._real(path)) and self._is_untracked(self._name(path))):
                return None
            self.borrowed.add(path)
        return Disk().read([self._real(path)])[0]

    def _is_untracked(self, name: str | None) -> bool:
        """Whether git could not have it. Anything else that a commit lacks did not exist yet."""
        if name is None or f"{name}/".startswith(self._submodules):
            return True
        return self._repository.ignores(name)

    def _name(self, path: str) -> str | None:
        """The path from the repository's root. None if it leads outside."""
        return self._name_of_real(self._real(path))

    def _name_of_real(self, real: str) -> str | None:
        if not os.path.join(real, "").startswith(self._prefix):
            return None
        return real[len(self._prefix) :].replace(os.sep, "/")

    def _real(self, path: str, links: int = 0) -> str:
        """Like `realpath`, but a link that the commit has leads where it did then."""
        if links > _MAX_LINKS:
            raise RunError(f"the symbolic links at {path} go round in a circle")
        if path not in self._real_paths:
            folder, part = os.path.split(path)
            if folder == path:
                return os.path.realpath(path)
            real = os.path.normpath(os.path.join(self._real(folder, links), part))
            if target := self._link_target(real):
                real = self._real(os.path.join(os.path.dirname(real), target), links + 1)
            self._real_paths[path] = real
        return self._real_paths[path]

    def _link_target(self, path: str) -> str | None:
        name = self._name_of_real(path)
        if name in self._tree:
            return self._stored_links[name] if self._tree[name].is_symlink else None
        # Git has no history of a link that is outside the repository, or ignored.
        is_lasting_link = os.path.islink(path) and self._is_untracked(name)
        return os.readlink(path) if is_lasting_link else None

    @cached_property
    def _stored_links(self) -> dict[str, str]:
        ids = {name: entry.object_id for name, entry in self._tree.items() if entry.is_symlink}
        targets = map(os.fsdecode, self._repository.read(list(ids.values())))
        return dict(zip(ids, targets, strict=True))
