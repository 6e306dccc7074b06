"""The options that commands share, and how they combine with the config."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import click

from apidefgen.cli.console import print_diagnostics
from apidefgen.config import checks
from apidefgen.config.settings import Settings, find_config
from apidefgen.diagnostics import Diagnostics

if TYPE_CHECKING:
    from apidefgen.project.loading import Project

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Section = TypeVar("_Section", bound=Any)

ANY_PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)


class ProjectFlags(TypedDict, total=False):
    """The options below, which replace the config's top-level keys of the same names.

    A command names its own options, and takes these as `**flags: Unpack[ProjectFlags]`.
    """

    config: Path | None
    ops: tuple[Path, ...]
    layers: tuple[Path, ...]
    libraries: tuple[Path, ...]
    kernels: Path | None
    models: tuple[Path, ...]
    package: str | None
    api_version: int | None
    prefixes: dict[str, str]
    only: tuple[str, ...]
    exclude: tuple[str, ...]
    templates: Path | None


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
    if name is not None and (rejection := checks.package_name(name)):
        raise click.BadParameter(rejection.suggestion)
    return name


def _parse_prefixes(_: click.Context, __: click.Parameter, pairs: list[str]) -> dict[str, str]:
    prefixes = {}
    for pair in pairs:
        prefix, equals, namespace = pair.partition("=")
        if not equals:
            raise click.BadParameter("write IO=io, or IO= to strip it")
        if rejection := checks.namespace(namespace):
            raise click.BadParameter(rejection.suggestion)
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
    "--library",
    "libraries",
    type=ANY_PATH,
    multiple=True,
    help="A compiled op library, or a folder or glob of them. Repeats.",
)
python_option = click.option(
    "--python", metavar="PATH", help="The Python whose TensorFlow to use. By default, this one."
)
check_option = click.option(
    "--check", is_flag=True, help="Write nothing, and exit 1 if the output is stale."
)
kernels_option = click.option(
    "--kernels", type=FILE, help="The ops' kernels, as 'extract --kernels' records them."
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


def with_given(section: _Section, /, **values: object) -> _Section:
    """The settings with those of the options' values that the command line gave."""
    given = {name: value for name, value in values.items() if value not in (None, (), {})}
    return replace(section, **given)


def apply_flags(settings: Settings, flags: ProjectFlags) -> Settings:
    if flags.get("ops"):
        # These were written for the config's ops.
        stubs = replace(settings.stubs, keyword_aliases={})
        settings = replace(
            settings, layers=(), libraries=(), kernels=None, releases=(), targets={}, stubs=stubs
        )
        settings = replace(settings, products=settings.products or Settings.products)
    return with_given(
        settings, **{name: value for name, value in flags.items() if name != "config"}
    )


def settings_from(flags: ProjectFlags) -> Settings:
    """The config's settings, with the flags applied."""
    from apidefgen.project.loading import read_settings, with_library_files

    settings = apply_flags(read_settings(flags.get("config") or find_config()), flags)
    return with_library_files(settings) if flags.get("libraries") else settings


def load_valid_project(settings: Settings) -> Project:
    """A project whose inputs have no errors, for any language. It prints their warnings."""
    from apidefgen.project.loading import load_project

    project = load_project(settings)
    stop_at_errors(project.diagnostics)
    return project


def load_python_project(settings: Settings) -> Project:
    """A project that can also be a Python package."""
    from apidefgen.project.loading import load_project

    project = load_project(settings)
    stop_at_errors(project.python_diagnostics)
    return project


def stop_at_errors(diagnostics: Diagnostics) -> None:
    """Raises InputError for the errors. If there are none, it prints the warnings."""
    diagnostics.raise_errors()
    print_diagnostics(diagnostics)
