"""The base as a git revision."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from apidefgen.config.settings import Settings, find_config
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import Disk
from apidefgen.project.loading import read_settings
from apidefgen.project.sides.common import Request, Sides, load_sides, stand_in
from apidefgen.project.sides.revision import Revision

#: Gives the old path of each file that was moved, by its new one.
_Moves = Callable[[], Mapping[Path, Path]]


def from_git(request: Request, base: str, head: str | None) -> Sides:
    """The merge base, against `head` or the work tree. Raises InputError for the head's config."""
    folders = request.config_file.parents if request.config_file else ()
    repository = Repository(next((each for each in folders if each.is_dir()), Path()))
    base_commit = repository.merge_base(base, head or "HEAD")
    head_commit = repository.commit(head) if head else None
    moves = cache(lambda: repository.moves(base_commit, head_commit))
    base_files = Revision(repository, base_commit)
    head_files = Revision(repository, head_commit) if head_commit else Disk()
    head_config = request.config_file or find_config(has_file=head_files.has_file)
    new = request.with_flags(read_settings(head_config, head_files))
    if head_config and not head_config.resolve().is_relative_to(repository.root):
        base_config: Path | None = head_config
    else:
        base_config = _base_config(request, head_config, base_files, moves)
    old = request.base_settings(base_config, base_files)
    sides = load_sides(
        _before_moves(old or stand_in(new), base_files, moves), base_files, new, head_files
    )
    if not (old or request.flags.ops):
        sides.excuse = "the base's config has errors" if base_config else "the base has no config"
    if {*map(str, new.ops), *map(str, new.layers)} <= base_files.borrowed:
        raise RunError(
            f"git keeps no history of the inputs in {repository.root}",
            "run it in their own repository, or compare two folders with --base-dir",
        )
    for path in (*sorted(base_files.borrowed), *(() if new.ops else new.libraries)):
        sides.remarks.append(f"Git keeps no history of {path}: both sides use today's.")
    return sides


def _base_config(
    request: Request, head_config: Path | None, base: Revision, moves: _Moves
) -> Path | None:
    if head_config and base.has_file(head_config):
        return head_config
    if head_config and (old := moves().get(head_config.resolve())):
        return Path(os.path.relpath(old))
    return None if request.config_file else find_config(has_file=base.has_file)


def _before_moves(settings: Settings, base: Revision, moves: _Moves) -> Settings:
    """Flags name the head's paths, and the change may have moved an input there."""

    def earlier(path: Path) -> Path:
        if base.has_file(path) or base.names_in(path) is not None:
            return path
        real = path.resolve()
        olds = {old.parent for new, old in moves().items() if new.parent == real}
        olds |= {old for new, old in moves().items() if new == real}
        # Files that came from another input are an edit of that input, and not a move.
        olds -= {each.resolve() for each in settings.layers}
        return Path(os.path.relpath(olds.pop())) if len(olds) == 1 else path

    ops, layers = (tuple(map(earlier, paths)) for paths in (settings.ops, settings.layers))
    return replace(settings, ops=ops, layers=layers)
