"""Finds where the base had a file that a change has moved."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME
from apidefgen.errors import RunError
from apidefgen.load.libraries import LIBRARY_NAME
from apidefgen.project.revision import Revision
from apidefgen.project.work_tree import WorkTree

# The first op of a text OpList, or of a binary one. An ApiDef has `graph_op_name` instead.
_OP_LIST_START = re.compile(rb"(?:^|\s)op\s*:?\s*\{\s*name\s*:|\A\n.{1,3}\n.[A-Z_]", re.DOTALL)


class Moves:
    """Git's record of renames, and the names of deleted files for the moves that it misses."""

    def __init__(self, base: Revision, head: Revision | WorkTree) -> None:
        self._base, self._head = base, head

    @cached_property
    def _renames(self) -> dict[Path, Path]:
        head_commit = self._head.commit if isinstance(self._head, Revision) else None
        return self._base.repository.moves(self._base.commit, head_commit)

    @cached_property
    def _deleted(self) -> list[Path]:
        """The files of the base that the head lacks, moved ones included."""
        head_commit = self._head.commit if isinstance(self._head, Revision) else None
        paths = self._base.repository.deletions(self._base.commit, head_commit)
        return [path for path in paths if not self._head.has_file(path)]

    def former_config(self, config: Path) -> Path | None:
        """Where the config was. Raises RunError if it could have been any of several."""
        real = config.resolve()
        if real in self._renames:
            return _shown(self._renames[real])
        went_elsewhere = set(self._renames.values())
        found = {
            path
            for path in self._deleted
            if path.name in (config.name, CONFIG_NAME) and path not in went_elsewhere
        }
        # The other files of its folder say where that came from.
        origins = [old for new, old in self._renames.items() if new.is_relative_to(real.parent)]
        likely = {path for path in found if any(old.is_relative_to(path.parent) for old in origins)}
        candidates = sorted(map(_shown, likely or found))
        if len(candidates) > 1:
            raise RunError(
                f"cannot tell which config {config} was: {', '.join(map(str, candidates))}",
                "move one project at a time, or compare two checkouts with --base-dir",
            )
        return candidates[0] if candidates else None

    def former_path(self, path: Path) -> Path | None:
        """Where a file or folder was. None if it has not moved, or there is no telling."""
        if self._base.has_file(path) or self._base.names_in(path) is not None:
            return None
        real = path.resolve()
        found = {old for new, old in self._renames.items() if new == real}
        found |= {old.parent for new, old in self._renames.items() if new.parent == real}
        if not found:
            locations = (location for old in self._deleted for location in (old, old.parent))
            found = {each for each in locations if each.name == real.name and self._is_gone(each)}
        return _shown(found.pop()) if len(found) == 1 else None

    def _is_gone(self, path: Path) -> bool:
        return not self._head.has_file(path) and not self._head.names_in(path)

    def deleted_source_of_ops(self, unless_among: Sequence[Path]) -> Path | None:
        """An OpList or op library that the change deletes, if there is one."""
        known = {path.resolve() for path in unless_among}
        for path in (path for path in self._deleted if path not in known):
            if LIBRARY_NAME.fullmatch(path.name):
                return _shown(path)
            if path.suffix in (".pbtxt", ".pb"):
                (content,) = self._base.read([str(path)])
                if content and _OP_LIST_START.search(content[: 2**16]):
                    return _shown(path)
        return None


def _shown(path: Path) -> Path:
    return Path(os.path.relpath(path))
