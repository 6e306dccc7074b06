"""What both ways to find a base share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from apidefgen.config.settings import ReviewSettings, Settings
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.project.loading import Project, load_what_exists, read_settings, require_ops


@dataclass(frozen=True)
class Request:
    #: The config that the command line names, if it does.
    config_file: Path | None
    #: Applies the command line's flags to either side's config.
    with_flags: Callable[[Settings], Settings]

    @property
    def flags(self) -> Settings:
        return self.with_flags(Settings())

    def base_settings(self, config: Path | None, files: Files) -> Settings | None:
        """None where the base has no config, or one with errors."""
        try:
            return self.with_flags(read_settings(config, files)) if config else None
        except InputError:
            return None


@dataclass
class Sides:
    base: Project
    head: Project
    #: What a reader should know about how the sides were read.
    remarks: list[str]
    #: Why the base does not count as an API to keep, if it does not.
    excuse: str = ""


def stand_in(head: Settings) -> Settings:
    """The head's settings, for a base without any. That base has accepted nothing yet."""
    return replace(head, review=ReviewSettings())


def load_sides(base: Settings, base_files: Files, head: Settings, head_files: Files) -> Sides:
    require_ops(head)
    old = load_what_exists(base, base_files)
    new = load_what_exists(head, head_files, previous=old)
    new.require_matching_globs()
    for path in new.inputs.missing:
        # Git drops a folder with its last file, so a layer that was there is now empty.
        is_emptied = Path(path) in head.layers and Path(path) in base.layers
        if not is_emptied or path in old.inputs.missing:
            raise RunError(f"no such file or folder: {path}")
    remarks = [f"The base has no {path}, which counts as empty." for path in old.inputs.missing]
    remarks += [
        f"{path} is gone and counts as empty, but other commands need it."
        for path in new.inputs.missing
    ]
    return Sides(old, new, remarks)
