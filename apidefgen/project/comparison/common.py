"""The loading steps that are the same whether the base is a git revision or a folder."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.project.comparison.registrations import LinkedEdits, Units, reconcile
from apidefgen.project.loading import Project, load_what_exists, read_config_file, require_ops


@dataclass(frozen=True)
class Request:
    """The command-line options that apply to both sides of a comparison."""

    #: The value of `--config`.
    config_file: Path | None
    #: Applies the other flags to either side's config.
    with_flags: Callable[[Settings], Settings]

    @property
    def flags(self) -> Settings:
        """Return the settings that the flags give without a config."""
        return self.with_flags(Settings())


@dataclass
class Comparison:
    """A project before a change (the base) and after it (the head)."""

    base: Project
    head: Project
    #: What a reader should know about how the two were read.
    remarks: list[str] = field(default_factory=list)
    #: Why the base could not be loaded completely, or "". Errors in its files are diagnostics.
    base_problem: str = ""

    def reconciled(
        self, other_old: Units = (), other_new: Units = (), linked_edits: LinkedEdits | None = None
    ) -> "Comparison":
        """Return the comparison after `reconcile`, which every one that may have C++ needs."""
        base, head, remarks = reconcile(
            self.base, self.head, other_old, other_new, linked_edits or {}
        )
        return Comparison(base, head, [*self.remarks, *remarks], self.base_problem)


@dataclass(frozen=True)
class BaseSettings:
    """The settings with which to load the base."""

    settings: Settings
    #: Whether they are from the base's own config. Otherwise they are the head's.
    are_own: bool
    #: Why the base's own config cannot be used, or "".
    problem: str = ""


def read_base_settings(
    request: Request, config: Path | None, files: Files, head: Settings
) -> BaseSettings:
    """Read the base's config. If it is absent or has errors, use the head's settings."""
    # Such a base has accepted nothing, so all the head's entries are new.
    like_head = replace(head, review=replace(head.review, accept=()))
    if config is None:
        return BaseSettings(like_head, are_own=False)
    try:
        return BaseSettings(request.with_flags(read_config_file(config, files)), are_own=True)
    except InputError as error:
        first = error.diagnostics[0]
        return BaseSettings(like_head, False, f"{first.location}: {first.message}")


def earlier_settings(
    settings: Settings, files: Files, today: Project, search: Path | None
) -> Settings:
    """Return the settings with which to load an earlier version, in order to compare it.

    If it has no config, `search` is the folder in which to find its C++ and its package.
    """
    if settings.op_sources:  # Otherwise `numbertype` could differ, and look like a change.
        settings = replace(settings, runtime=today.settings.runtime)
    if search is None or not (settings.op_sources or settings.python.source):
        return settings
    from apidefgen.project.discovery import with_former_layout  # It imports the reader of C++.

    return with_former_layout(settings, search, files, today)


def load_both(
    base: Settings, base_files: Files, head: Settings, head_files: Files, search: Path | None
) -> Comparison:
    """Load both projects. Files and ops that are the same in both are only parsed once.

    If the base has no config, `search` is the folder in which to find its C++ and its package.
    """
    require_ops(head)
    new = load_what_exists(head, head_files)
    new.require_matching_globs()
    problem = ""
    try:
        base = earlier_settings(base, base_files, new, search)
        old = load_what_exists(base, base_files, previous=new)
    except RunError as error:  # Its libraries do not load, or git cannot give a file.
        nothing = replace(
            base, ops=(), op_sources=(), layers=(), libraries=(), kernels=None, targets={}
        )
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
