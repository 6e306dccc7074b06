"""Reads the inputs from a git commit."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, takewhile
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import DISK
from apidefgen.load.libraries import LIBRARY_NAME, expand_libraries
from apidefgen.source import relative_path

_MAX_LINKS = 40
_GLOB_MARK = re.compile(r"[*?\[]")


class Revision:
    """The files of one commit, addressed by work tree paths so that both sides' locations match."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.repository = repository
        self.commit = commit
        #: The inputs of which git keeps no history: they are ignored, or outside the repository.
        self.read_from_disk: set[str] = set()
        #: The entries of `libraries` for which `with_libraries` found no file.
        self.missing_libraries: list[str] = []
        self._prefix = os.path.join(repository.root, "")
        self._tree = repository.tree(commit)
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in self._tree:
            folder, _, name = path.rpartition("/")
            self._names[folder].append(name)
        self._real_paths: dict[str, str] = {}
        self._submodules: dict[str, Revision | None] = {
            path: None for path, entry in self._tree.items() if entry.is_submodule
        }

    def has_file(self, path: Path) -> bool:
        if submodule := self._submodule_of(str(path)):
            return submodule.has_file(Path(self._real(str(path))))
        return self._name(str(path)) in self._tree

    def could_have(self, path: Path) -> bool:
        """Return whether the path is in the repository, and git does not ignore it."""
        return not self._has_no_history(self._name(str(path)))

    def names_in(self, folder: Path) -> list[str] | None:
        name, real = self._name(str(folder)), Path(self._real(str(folder)))
        if submodule := self._submodule_of(str(folder)):
            return submodule.names_in(real)
        if name in self._names:
            return self._names[name]
        if real.is_dir() and self._has_no_history(name):
            self.read_from_disk.add(str(folder))
            return DISK.names_in(real)
        return None

    def names_under(self, folder: Path) -> list[str] | None:
        """Return the relative paths of all files below a folder. None if git does not track it."""
        if submodule := self._submodule_of(str(folder)):
            return submodule.names_under(Path(self._real(str(folder))))
        name = self._name(str(folder))
        prefix = f"{name}/".lstrip("/")
        found = [path.removeprefix(prefix) for path in self._tree if path.startswith(prefix)]
        return None if not found and self._has_no_history(name) else found

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        by_submodule: dict[Revision | None, list[str]] = defaultdict(list)
        for path in paths:
            by_submodule[self._submodule_of(path)].append(path)
        contents = self._read_own(by_submodule.pop(None, []))
        for submodule, inside in by_submodule.items():
            assert submodule
            contents.update(zip(inside, submodule.read(list(map(self._real, inside))), strict=True))
        return [contents[path] for path in paths]

    def _read_own(self, paths: list[str]) -> dict[str, bytes | None]:
        names = {path: name for path in paths if (name := self._name(path) or "") in self._tree}
        object_ids = {path: self._tree[name].object_id for path, name in names.items()}
        stored = self.repository.read_files(object_ids)
        filtered = self.repository.with_filters(names.values())
        for path, name in names.items():
            if name in filtered:
                stored[path] = self.repository.read_through_filter(name, object_ids[path])
        return {path: stored[path] if path in stored else self._from_disk(path) for path in paths}

    def _from_disk(self, path: str) -> bytes | None:
        if os.path.dirname(path) not in self.read_from_disk:
            if not (os.path.isfile(self._real(path)) and self._has_no_history(self._name(path))):
                return None
            self.read_from_disk.add(path)
        return DISK.read([self._real(path)])[0]

    def _has_no_history(self, name: str | None) -> bool:
        """Return whether a path is ignored or outside the repository, so no commit can have it."""
        return name is None or self.repository.ignores(name)

    # Libraries

    def with_libraries(self, settings: Settings) -> Settings:
        """Return the settings with `libraries` set to loadable copies of the commit's libraries.

        If the settings have other ops, no library is loaded, and they are returned unchanged.
        """
        if settings.ops or settings.op_sources:
            return settings
        found = {entry: self._libraries(entry) for entry in settings.libraries}
        self.missing_libraries = [str(entry) for entry, files in found.items() if not files]
        libraries = chain.from_iterable(found.values())
        return replace(settings, libraries=tuple(dict.fromkeys(libraries)))

    def _libraries(self, entry: Path) -> Sequence[Path]:
        """Return the commit's libraries that a file, folder or glob names."""
        literal = Path(*takewhile(lambda part: not _GLOB_MARK.search(part), entry.parts))
        literal = entry if self.has_file(entry) else literal
        real = Path(self._real(str(literal)))
        if submodule := self._submodule_of(str(literal)):
            return submodule._libraries(real / entry.relative_to(literal))
        name = self._name(str(literal))
        stored = [] if name is None else self._stored_libraries(name)
        if not stored:
            on_disk = expand_libraries([entry])
            ignored = [path for path in on_disk if not self.could_have(path)]
            self.read_from_disk.update([str(entry)] if ignored else [])
            return ignored
        root = Path(self._copies.name)
        paths = [self._prefix + path for path in stored]
        for path, content in zip(stored, self.read(paths), strict=True):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content or b"")
        copies = expand_libraries([root / (name or "") / entry.relative_to(literal)])
        return [self._original_of(copy) for copy in copies if copy.exists()]

    def _stored_libraries(self, name: str) -> list[str]:
        """Return the file of that name, or the libraries below the folder of that name."""
        if name in self._tree:
            return [name]
        inside = (path for path in self._tree if path.startswith(f"{name}/".lstrip("/")))
        return [path for path in inside if LIBRARY_NAME.fullmatch(os.path.basename(path))]

    def _original_of(self, copy: Path) -> Path:
        """Return the work tree's library if it equals the copy, so that it is loaded only once."""
        original = self.repository.root / copy.relative_to(self._copies.name)
        is_same = original.is_file() and original.read_bytes() == copy.read_bytes()
        return relative_path(original) if is_same else copy

    @cached_property
    def _copies(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="apidefgen-")

    # Submodules

    def _submodule_of(self, path: str) -> "Revision | None":
        """Return the submodule that contains the path, at the commit recorded for it, or None."""
        name = self._name(path) if self._submodules else None
        folder = next(
            (each for each in self._submodules if f"{name}/".startswith(f"{each}/")), None
        )
        if name is None or folder is None:
            return None
        if self._submodules[folder] is None:
            commit = self._tree[folder].object_id
            submodule = self._submodules[folder] = Revision(
                self.repository.submodule(folder, commit), commit
            )
            submodule.read_from_disk = self.read_from_disk
        return self._submodules[folder]

    # Paths

    def _name(self, path: str) -> str | None:
        """Return the path relative to the repository's root, or None if it is outside."""
        return self._name_of_real(self._real(path))

    def _name_of_real(self, real: str) -> str | None:
        if not os.path.join(real, "").startswith(self._prefix):
            return None
        return real[len(self._prefix) :].replace(os.sep, "/")

    def _real(self, path: str, links: int = 0) -> str:
        """Return the absolute path, following symbolic links as they were in the commit."""
        if links > _MAX_LINKS:
            raise RunError(f"the symbolic links at {path} form a loop")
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
        is_lasting_link = os.path.islink(path) and self._has_no_history(name)
        return os.readlink(path) if is_lasting_link else None

    @cached_property
    def _stored_links(self) -> dict[str, str]:
        links = {name: entry.object_id for name, entry in self._tree.items() if entry.is_symlink}
        return {name: os.fsdecode(to) for name, to in self.repository.read_files(links).items()}
