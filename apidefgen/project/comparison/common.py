"""What both ways to find a base share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.project.loading import Project, load_what_exists, read_config_file, require_ops


@dataclass(frozen=True)
class Request:
    """What the command line says about both sides."""

    #: The config that it names, if it does.
    config_file: Path | None
    #: Applies its flags to either side's config.
    with_flags: Callable[[Settings], Settings]

    @property
    def flags(self) -> Settings:
        return self.with_flags(Settings())


@dataclass
class Comparison:
    base: Project
    head: Project
    #: What a reader should know about how the two were read.
    remarks: list[str] = field(default_factory=list)
    #: Why `base` is not the whole of the true base, if it is not. Faults of its files are not here.
    base_problem: str = ""


@dataclass(frozen=True)
class BaseSettings:
    settings: Settings
    #: Whether they are from the base's own config. Otherwise they are the head's.
    are_own: bool
    problem: str = ""


def read_base_settings(
    request: Request, config: Path | None, files: Files, head: Settings
) -> BaseSettings:
    """The base's settings or, where it has no usable config, the head's."""
    # Such a base has accepted nothing, so all the head's entries are new.
    like_head = replace(head, review=replace(head.review, accept=()))
    if config is None:
        return BaseSettings(like_head, are_own=False)
    try:
        return BaseSettings(request.with_flags(read_config_file(config, files)), are_own=True)
    except InputError as error:
        first = error.diagnostics[0]
        return BaseSettings(like_head, False, f"{first.location}: {first.message}")


def load_both(base: Settings, base_files: Files, head: Settings, head_files: Files) -> Comparison:
    """Loads the two projects. They share the files and ops that are the same in both."""
    require_ops(head)
    new = load_what_exists(head, head_files)
    new.require_matching_globs()
    problem = ""
    try:
        old = load_what_exists(base, base_files, previous=new)
    except RunError as error:  # Its libraries do not load, or git cannot give a file.
        nothing = replace(base, ops=(), layers=(), libraries=(), kernels=None, targets={})
        old, problem = load_what_exists(nothing, base_files), error.message
    for path in new.missing_paths:
        # Git drops a folder with its last file, so a layer that was there is now empty.
        is_emptied = all(Path(path) in chain(*each.layer_lists) for each in (head, base))
        if not is_emptied or path in old.missing_paths:
            raise RunError(f"no such file or folder: {path}")
    remarks = [f"The base has no {path}, which counts as empty." for path in old.missing_paths]
    remarks += [
        f"{path} is gone and counts as empty, but other commands need it."
        for path in new.missing_paths
    ]
    return Comparison(old, new, remarks, problem)
