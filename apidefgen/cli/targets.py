"""`generate target` and `generate cpp`."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import say
from apidefgen.cli.generate import carry_out
from apidefgen.config.settings import Settings, TargetSettings, find_config
from apidefgen.diagnostics import Diagnostics, first_few
from apidefgen.output import OutputPlan

if TYPE_CHECKING:
    from apidefgen.project.loading import Project

_target_options = options.together(
    options.input_options,
    options.naming_options,
    options.selection_options,
    click.option("--out", type=options.FOLDER, help="The folder in which to write the bindings."),
    options.check_option,
)


@click.command()
@click.argument("name")
@_target_options
@click.option("--templates", type=options.FOLDER, help="The target's folder, with its target.yaml.")
def target(name: str, out: Path | None, check: bool, **flags: Unpack[options.ProjectFlags]) -> None:
    """Write the bindings of the target NAME."""
    _, plans = plan_targets(settings_for_target(name, flags, out))
    carry_out(plans, check=check)


@click.command()
@_target_options
def cpp(out: Path | None, check: bool, **flags: Unpack[options.ProjectFlags]) -> None:
    """Write header-only C++ bindings."""
    _, plans = plan_targets(settings_for_target("cpp", flags, out))
    carry_out(plans, check=check)


def settings_for_target(
    name: str, flags: options.ProjectFlags, out: Path | None = None
) -> Settings:
    """Settings that make this target alone. Flags replace its own keys."""
    from apidefgen.project.loading import read_settings
    from apidefgen.project.targets import settings_of

    config = read_settings(flags.get("config") or find_config())
    is_new = flags.get("templates") and name not in config.targets
    own = TargetSettings() if is_new else settings_of(config, name)
    if flags.get("ops") or flags.get("layers"):
        own = replace(own, layers=())  # It then takes those of the flags.
    own = options.with_given(
        own, out=out, package=flags.get("package"), templates=flags.get("templates")
    )
    settings = options.apply_flags(config, flags)
    return replace(settings, templates=None, products=(), targets={name: own})


def plan_targets(settings: Settings) -> "tuple[Project, list[OutputPlan]]":
    """Renders the targets. Prints the warnings of all that is to be made, and raises on errors."""
    from apidefgen.project.loading import load_project
    from apidefgen.project.targets import targets_of

    project = load_project(settings)
    targets = targets_of(project)
    groups = [project.python_diagnostics] if settings.products else []
    groups += [each.diagnostics for each in targets]
    # A layer that several languages use has its faults reported once.
    diagnostics = Diagnostics(dict.fromkeys(found for group in groups for found in group))
    options.stop_at_errors(diagnostics)
    for each in targets:
        names_by_reason = defaultdict(list)
        for op in each.api.left_out:
            names_by_reason[op.reason].append(op.name)
        for reason, names in names_by_reason.items():
            say(f"{each.name} leaves out {first_few(names, 3)}: {reason}.")
    return project, [each.plan() for each in targets]
