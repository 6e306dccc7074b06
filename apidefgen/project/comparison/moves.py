"""Finds where the base had a file that a change has moved."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME
from apidefgen.errors import RunError
from apidefgen.load.files import files_under
from apidefgen.load.libraries import LIBRARY_NAME
from apidefgen.project.revision import Revision
from apidefgen.project.work_tree import WorkTree
from apidefgen.source import relative_path

# The first op of a text OpList, or of a binary one. An ApiDef has `graph_op_name` instead.
_OP_LIST_START = re.compile(rb"(?:^|\s)op\s*:?\s*\{\s*name\s*:|\A\n.{1,3}\n.[A-Z_]", re.DOTALL)


class Moves:
    """Finds moved files, from git's rename detection and from the names of deleted files."""

    def __init__(self, base: Revision, head: Revision | WorkTree) -> None:
        self._base, self._head = base, head

    @cached_property
    def _renames(self) -> dict[Path, Path]:
        head_commit = self._head.commit if isinstance(self._head, Revision) else None
        return self._base.repository.moves(self._base.commit, head_commit)

    @cached_property
    def _deleted(self) -> list[Path]:
        """Return the files of the base that the head lacks, including moved ones."""
        head_commit = self._head.commit if isinstance(self._head, Revision) else None
        paths = self._base.repository.deletions(self._base.commit, head_commit)
        return [path for path in paths if not self._head.has_file(path)]

    def former_config(self, config: Path) -> Path | None:
        """Return the config's path in the base, or None. Raises RunError if several could be it."""
        real = config.resolve()
        if real in self._renames:
            return relative_path(self._renames[real])
        went_elsewhere = set(self._renames.values())
        found = {
            path
            for path in self._deleted
            if path.name in (config.name, CONFIG_NAME) and path not in went_elsewhere
        }
        # The other files of its folder say where that came from.
        origins = [old for new, old in self._renames.items() if new.is_relative_to(real.parent)]
        likely = {path for path in found if any(old.is_relative_to(path.parent) for old in origins)}
        candidates = sorted(map(relative_path, likely or found))
        if len(candidates) > 1:
            raise RunError(
                f"cannot tell which config {config} was: {', '.join(map(str, candidates))}",
                "move one project at a time, or compare two checkouts with --base-dir",
            )
        return candidates[0] if candidates else None

    def former_path(self, path: Path) -> Path | None:
        """Return a file's or folder's path in the base. None if it is the same, or unknown."""
        if self._base.has_file(path) or files_under(path, self._base) is not None:
            return None
        real = path.resolve()
        found = {old for new, old in self._renames.items() if new == real}
        found |= {old.parent for new, old in self._renames.items() if new.parent == real}
        if not found:
            locations = (location for old in self._deleted for location in (old, old.parent))
            found = {each for each in locations if each.name == real.name and self._is_gone(each)}
        return relative_path(found.pop()) if len(found) == 1 else None

    def _is_gone(self, path: Path) -> bool:
        return not self._head.has_file(path) and not files_under(path, self._head)

    def deleted_source_of_ops(self, unless_among: Sequence[Path]) -> Path | None:
        """Return an OpList or op library that the change deletes, or None."""
        known = {path.resolve() for path in unless_among}
        for path in (path for path in self._deleted if path not in known):
            if LIBRARY_NAME.fullmatch(path.name):
                return relative_path(path)
            if path.suffix in (".pbtxt", ".pb"):
                (content,) = self._base.read([str(path)])
                if content and _OP_LIST_START.search(content[: 2**16]):
                    return relative_path(path)
        return None
