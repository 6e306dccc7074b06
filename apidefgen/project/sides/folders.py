"""The base as another copy of the project."""

import os
from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import Settings, find_config
from apidefgen.errors import RunError
from apidefgen.load.files import Disk
from apidefgen.project.loading import read_settings, require_ops
from apidefgen.project.sides.common import Request, Sides, load_sides, stand_in


def from_folder(request: Request, folder: Path) -> Sides:
    """Raises InputError for the head's config."""
    if not folder.is_dir():
        raise RunError(f"no such folder: {folder}")
    new = request.with_flags(read_settings(request.config_file or find_config()))
    require_ops(new)
    config = new.config_file and folder / new.config_file.name
    config = config if config and config.is_file() else None
    own = request.base_settings(config, Disk())
    old = own or stand_in(new)
    # Flags name the head's paths, and so do settings that stand in.
    if not own or request.flags.ops or request.flags.layers:
        moved = _moved(new, folder)
        keeps_its_ops = own and not request.flags.ops
        old = replace(old, ops=old.ops if keeps_its_ops else moved.ops, layers=moved.layers)
    if _inputs(old) == _inputs(new) and not _is_this_project(folder, new):
        raise RunError(
            f"{folder} holds none of the inputs",
            "name a folder that is laid out like this one, with relative paths in its config",
        )
    for path in old.ops:
        if not path.exists():
            raise RunError(f"no such file: {path}")
    sides = load_sides(old, Disk(), new, Disk())
    if config and not (own or request.flags.ops):
        sides.excuse = "the base's config has errors"
    return sides


def _inputs(settings: Settings) -> list[Path]:
    return [Path(os.path.abspath(path)) for path in (*settings.ops, *settings.layers)]


def _roots(head: Settings) -> list[Path]:
    """The folders of which the base could be a copy, the likeliest first."""
    common = Path(os.path.commonpath([path.parent for path in _inputs(head)] or [Path.cwd()]))
    return [Path(os.path.abspath(head.folder)), common, *common.parents]


def _is_this_project(folder: Path, head: Settings) -> bool:
    return any(root.exists() and folder.samefile(root) for root in _roots(head)[:2])


def _moved(head: Settings, folder: Path) -> Settings:
    """The head's inputs as they lie in the other folder. Unchanged if none lies there."""
    inputs = _inputs(head)
    for root in _roots(head):
        moved = [folder / p.relative_to(root) if p.is_relative_to(root) else p for p in inputs]
        pairs = zip(moved, inputs, strict=True)
        if any(there.exists() and there.resolve() != here.resolve() for there, here in pairs):
            count = len(head.ops)
            return replace(head, ops=tuple(moved[:count]), layers=tuple(moved[count:]))
    return head
