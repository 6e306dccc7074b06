"""Finds what was generated before `package` was renamed, so that it can be removed.

Several projects may share `stubs.out`, and one project may generate several packages there with
`--package`. So a package is removed only if its record names the config that now has another name.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.generate.folders import package_folder, wheel_product
from apidefgen.output import PACKAGE, OutputPlan, config_in_record, plan_output, read_record
from apidefgen.project.loading import Project, read_config_file


def config_of_package(project: Project) -> Path | None:
    """Return the config that gives the package its name, or None if a flag overrides it."""
    config = project.settings.config_file
    is_configured = read_config_file(config, project.files).package == project.settings.package
    return config if is_configured else None


def plan_removals(
    settings: Settings, config: Path | None, inputs: Collection[Path]
) -> list[OutputPlan]:
    """Plan to remove the packages with earlier names, and a wheel project that is not wanted.

    `config` is the result of `config_of_package`. Apply these plans before the package's own.
    """
    out, current = settings.stubs.out, package_folder(settings)
    plans = []
    # A wheel project that is still wanted replaces the old one through its own plan.
    if not settings.stubs.distribution.version and (record := read_record(out)):
        is_renamed = record.product != PACKAGE and _is_from(config, out)
        if is_renamed or record.product == wheel_product(settings):
            plans.append(plan_output(out, {}, product=record.product, inputs=inputs))
    # `out` may be a whole repository, so it is searched only in the first run with a new name.
    if config and not _is_from(config, current):
        for folder in _importable_folders(out):
            if _is_from(config, folder) and not (current.exists() and folder.samefile(current)):
                plan = plan_output(folder, {}, product=PACKAGE, inputs=inputs, config=config)
                plans.append(replace(plan, remove_up_to=out))
    return plans


def _is_from(config: Path | None, folder: Path) -> bool:
    """Return whether the folder's record names the config."""
    with suppress(RunError, OSError):  # An unreadable record may belong to another project.
        record = read_record(folder)
        return bool(config and record and record.config == config_in_record(config, folder))
    return False


def _importable_folders(out: Path) -> Iterator[Path]:
    """Yield the folders below `out` that could be packages."""
    for parent, folders, _ in os.walk(out):
        folders[:] = sorted(filter(str.isidentifier, folders))
        yield from (Path(parent, name) for name in folders)
