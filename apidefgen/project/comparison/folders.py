"""Loads the two sides of a change from two folders."""

import os
from dataclasses import replace
from itertools import chain
from pathlib import Path

from apidefgen.config.settings import Settings, find_config
from apidefgen.errors import RunError
from apidefgen.load.files import DISK
from apidefgen.load.source_files import source_root
from apidefgen.project.comparison.common import Comparison, Request, load_both, read_base_settings
from apidefgen.project.comparison.other_sources import in_folders
from apidefgen.project.loading import read_settings, require_ops, with_library_files
from apidefgen.source import relative_path


def from_folder(request: Request, folder: Path) -> Comparison:
    """Load this project and the copy in a folder. Raises InputError for errors in this config."""
    if not folder.is_dir():
        raise RunError(f"no such folder: {folder}")
    new = request.with_flags(read_settings(request.config_file or find_config()))
    require_ops(new)
    config = folder / new.config_file.name if new.config_file else None
    base = read_base_settings(request, config if config and config.is_file() else None, DISK, new)
    old = base.settings
    if not base.are_own:
        old = _in_folder(old, folder)
    elif request.flags.ops or request.flags.op_sources:  # Flags name the head's paths.
        moved = _in_folder(new, folder)
        old = replace(old, ops=moved.ops, op_sources=moved.op_sources, layers=moved.layers)
    elif request.flags.layers:
        old = replace(old, layers=_in_folder(new, folder).layers)
    if base.are_own and request.flags.kernels:
        old = replace(old, kernels=_in_folder(new, folder).kernels)
    old = with_library_files(old)
    _require_other_inputs(old, new, folder)
    for path in old.ops:
        if not path.exists():
            raise RunError(f"no such file: {path}")
    search = folder if config and not (base.are_own or request.flags.op_sources) else None
    loaded = load_both(old, DISK, new, DISK, search)
    # Without a config in each, nothing says that the folders around the inputs are the project's.
    comparison = loaded.reconciled(*in_folders(loaded.base, loaded.head) if base.are_own else ())
    comparison.base_problem = base.problem or comparison.base_problem
    for path in sorted(set(_inputs(old)) & set(_inputs(new))):
        comparison.remarks.append(f"Both sides use the same {relative_path(path)}.")
    return comparison


def _inputs(settings: Settings) -> list[Path]:
    ops = (*settings.ops, *map(source_root, settings.op_sources)) or settings.libraries
    paths = *ops, *chain(*settings.layer_lists), settings.kernels, settings.python.source
    return [Path(os.path.abspath(path)) for path in paths if path]


def _require_other_inputs(old: Settings, new: Settings, folder: Path) -> None:
    """Raise RunError if both sides would read the same files, so that no change could show."""
    if list(map(Path.resolve, _inputs(old))) != list(map(Path.resolve, _inputs(new))):
        return
    if any(root.exists() and folder.samefile(root) for root in _roots(new)[:2]):
        raise RunError(
            f"{folder} is the project itself, so there is nothing to compare it with",
            "give --base-dir a copy from before the change, or use --base REF",
        )
    raise RunError(
        f"{folder} holds none of the inputs",
        "name a folder that is laid out like this one, with relative paths in its config",
    )


def _roots(head: Settings) -> list[Path]:
    """Return the folders that the base folder could be a copy of, the most likely first."""
    project = Path(os.path.abspath(head.folder))
    # On Windows, paths on different drives have no common folder.
    folders = [path.parent for path in _inputs(head) if path.drive == project.drive]
    common = Path(os.path.commonpath(folders or [Path.cwd()]))
    return [project, common, *common.parents]


def _in_folder(head: Settings, folder: Path) -> Settings:
    """Return the head's settings with its input paths moved into another copy's folder."""
    for root in _roots(head):

        def there(path: Path, root: Path = root) -> Path:
            here = Path(os.path.abspath(path))
            return folder / here.relative_to(root) if here.is_relative_to(root) else path

        if any(there(p).exists() and there(p).resolve() != p.resolve() for p in _inputs(head)):
            return head.with_input_paths(there)
    return head
