"""The options that commands share, and how they combine with the config."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from apidefgen.cli.console import print_diagnostics
from apidefgen.config.settings import Settings, find_config, namespace_problem, package_name_problem

if TYPE_CHECKING:
    from apidefgen.project.loading import Project

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Section = TypeVar("_Section", bound=Any)

ANY_PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)


def together(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def add_all(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_all


def format_option(*formats: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--format",
        type=click.Choice(formats),
        default=formats[0],
        help=f"By default, {formats[0]}.",
    )


def _check_package(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is not None and (problem := package_name_problem(name)):
        raise click.BadParameter(problem)
    return name


def _parse_prefixes(_: click.Context, __: click.Parameter, pairs: list[str]) -> dict[str, str]:
    prefixes = {}
    for pair in pairs:
        prefix, equals, namespace = pair.partition("=")
        if problem := namespace_problem(namespace) if equals else "write IO=io, or IO= to strip it":
            raise click.BadParameter(problem)
        prefixes[prefix.removesuffix(">")] = namespace
    return prefixes


config_option = click.option(
    "--config", type=FILE, help="The config file. By default, the nearest apidefgen.yaml."
)
ops_option = click.option(
    "--ops", type=FILE, multiple=True, help="An OpList. Repeats, and replaces the config's inputs."
)
layer_option = click.option(
    "--layer",
    "layers",
    type=ANY_PATH,
    multiple=True,
    help="An ApiDef file or folder. Repeats, and replaces the config's layers.",
)
package_option = click.option(
    "--package", metavar="NAME", callback=_check_package, help="The package's name."
)
library_option = click.option(
    "--library", "libraries", type=FILE, multiple=True, help="A compiled op library. Repeats."
)
python_option = click.option(
    "--python", metavar="PATH", help="The Python whose TensorFlow to use. By default, this one."
)
input_options = together(config_option, ops_option, layer_option)
selection_options = together(
    click.option(
        "--only", metavar="GLOB", multiple=True, help="Only the ops with such an op or Python name."
    ),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Leave such ops out."),
)
naming_options = together(
    package_option,
    click.option(
        "--api-version",
        metavar="N",
        type=click.IntRange(min=1),
        help="Leave out whatever has a deprecation_version from 1 to N.",
    ),
    click.option(
        "--prefix",
        "prefixes",
        metavar="PREFIX=NAMESPACE",
        multiple=True,
        callback=_parse_prefixes,
        help="Put ops such as IO>Read in a namespace (IO=io), or strip the prefix (IO=).",
    ),
)
templates_option = click.option(
    "--templates", type=FOLDER, help="A folder of templates that override ours."
)


def override(section: _Section, flags: dict[str, Any]) -> _Section:
    """The settings, with those of their fields replaced that the flags give."""
    given = {
        field.name: flags[field.name]
        for field in fields(section)
        if flags.get(field.name) not in (None, (), {})
    }
    return replace(section, **given)


def apply_flags(settings: Settings, flags: dict[str, Any]) -> Settings:
    if flags.get("ops"):
        # The config's layers and libraries were written for the config's ops.
        settings = replace(settings, layers=(), libraries=())
    return override(settings, flags)


def settings_from(flags: dict[str, Any]) -> Settings:
    from apidefgen.project.loading import read_settings

    return apply_flags(read_settings(flags["config"] or find_config()), flags)


def load_valid_project(settings: Settings, *, check_python_names: bool = True) -> Project:
    """Prints warnings, and raises on errors."""
    from apidefgen.project.loading import load_project

    project = load_project(settings, check_python_names=check_python_names)
    project.diagnostics.raise_errors()
    print_diagnostics(project.diagnostics)
    return project
