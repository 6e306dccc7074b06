"""Loads the two sides of a review: git revisions and the work tree, or two folders."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from apidefgen.config.settings import ReviewSettings, Settings, find_config
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.load.files import Disk, Files
from apidefgen.load.loader import Loader
from apidefgen.project.loading import Project, load_project, read_settings, require_ops
from apidefgen.project.revision import Revision


@dataclass(frozen=True)
class Request:
    #: The config that the command line names, if it does.
    config_file: Path | None
    #: Applies the command line's flags to either side's config.
    with_flags: Callable[[Settings], Settings]

    @property
    def needs_config(self) -> bool:
        return not self.with_flags(Settings()).ops


@dataclass
class Sides:
    base: Project
    head: Project
    #: What a reader should know about how the sides were read.
    remarks: list[str] = field(default_factory=list)
    #: Why the base does not count as an API to keep, if it does not.
    excuse: str = ""


def from_git(request: Request, base: str, head: str | None) -> Sides:
    """The merge base, against `head` or the work tree. Raises InputError for the head's config."""
    repository = Repository(request.config_file.parent if request.config_file else Path())
    base_files = Revision(repository, repository.merge_base(base, head or "HEAD"))
    head_files = Revision(repository, repository.commit(head)) if head else Disk()
    head_config = request.config_file or find_config(has_file=head_files.has_file)
    if head_config and not head_config.resolve().is_relative_to(repository.root):
        base_config: Path | None = head_config
    elif request.config_file:
        base_config = head_config if base_files.has_file(request.config_file) else None
    else:
        base_config = find_config(has_file=base_files.has_file)
    head_settings = request.with_flags(read_settings(head_config, head_files))
    base_settings, excuse = _base_settings(request, base_config, base_files, head_settings)
    sides = _load(base_settings, base_files, head_settings, head_files)
    sides.excuse = excuse
    inputs = {*map(str, head_settings.ops), *map(str, head_settings.layers)}
    if inputs <= base_files.borrowed:
        raise RunError(
            f"git keeps no history of the inputs in {repository.root}",
            "run it in their own repository, or compare two folders with --base-dir",
        )
    unversioned = [
        *sorted(base_files.borrowed),
        *(() if head_settings.ops else head_settings.libraries),
    ]
    sides.remarks += [
        f"Git keeps no history of {path}: both sides use today's." for path in unversioned
    ]
    return sides


def from_folder(request: Request, folder: Path) -> Sides:
    """`folder` is another copy of the project, which is compared with this one."""
    if not folder.is_dir():
        raise RunError(f"no such folder: {folder}")
    head_settings = request.with_flags(read_settings(request.config_file or find_config()))
    require_ops(head_settings)
    config = head_settings.config_file and folder / head_settings.config_file.name
    if config and config.is_file() and request.needs_config:
        base_settings, excuse = _base_settings(request, config, Disk(), head_settings)
        # Flags name the head's paths, and settings that stand in are the head's.
        if excuse or request.with_flags(Settings()).layers:
            base_settings = _moved(head_settings, folder)
    else:
        base_settings, excuse = _moved(head_settings, folder), ""
    sides = _load(base_settings, Disk(), head_settings, Disk())
    sides.excuse = excuse
    return sides


def _base_settings(
    request: Request, config: Path | None, files: Files, head: Settings
) -> tuple[Settings, str]:
    """The base's own settings. Where it has none, the head's stand in, with an excuse."""
    stand_in = replace(head, review=ReviewSettings())
    if config is None:
        return stand_in, "the base has no config" if request.needs_config else ""
    try:
        return request.with_flags(read_settings(config, files)), ""
    except InputError:
        return stand_in, "the base's config has errors" if request.needs_config else ""


def _moved(head: Settings, folder: Path) -> Settings:
    """The head's inputs as they lie in the other folder."""
    inputs = [Path(os.path.abspath(path)) for path in (*head.ops, *head.layers)]
    common = Path(os.path.commonpath([path.parent for path in inputs] or [Path.cwd()]))
    for root in (Path(os.path.abspath(head.folder)), common, *common.parents):
        moved = [
            folder / path.relative_to(root) if path.is_relative_to(root) else path
            for path in inputs
        ]
        if any(
            new.exists() and not new.samefile(old) for new, old in zip(moved, inputs, strict=True)
        ) or folder.samefile(root):
            ops, layers = tuple(moved[: len(head.ops)]), tuple(moved[len(head.ops) :])
            return replace(head, ops=ops, layers=layers, review=ReviewSettings())
    raise RunError(
        f"{folder} holds none of the inputs",
        "name a folder that is laid out like the one that holds them here",
    )


def _load(base: Settings, base_files: Files, head: Settings, head_files: Files) -> Sides:
    require_ops(head)
    loader = Loader()
    sides = Sides(
        load_project(base, base_files, loader=loader, missing_ok=True),
        load_project(head, head_files, loader=loader, missing_ok=True),
    )
    absent = sides.base.inputs.missing
    for path in sides.head.inputs.missing:
        # Git drops a folder with its last file, so a layer that was there is now empty.
        if not (Path(path) in head.layers and Path(path) in base.layers and path not in absent):
            raise RunError(f"no such file or folder: {path}")
    sides.remarks += [f"The base has no {path}, which counts as empty." for path in absent]
    return sides
