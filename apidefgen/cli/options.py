"""The options that commands share, and how they combine with the config."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

import click

from apidefgen.cli.console import print_diagnostics
from apidefgen.config import checks
from apidefgen.config.settings import BUILT_IN_TARGETS, Settings, TargetSettings, find_config
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.errors import RunError

if TYPE_CHECKING:
    from apidefgen.project.comparison import Comparison
    from apidefgen.project.loading import Project

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Section = TypeVar("_Section", bound=Any)

ANY_PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)


class ProjectFlags(TypedDict, total=False):
    """The command-line options that replace the config's top-level keys of the same names.

    A command names its own options, and takes these as `**flags: Unpack[ProjectFlags]`.
    """

    config: Path | None
    ops: tuple[Path, ...]
    op_sources: tuple[Path, ...]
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
    """Combine several click options into one decorator."""

    def add_all(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_all


def format_option(*formats: str) -> Callable[[_Command], _Command]:
    """Return a `--format` option with these choices. The first one is the default."""
    return click.option(
        "--format",
        type=click.Choice(formats),
        default=formats[0],
        help=f"The output format. By default, {formats[0]}.",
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
    "--ops",
    type=FILE,
    multiple=True,
    help="An OpList. Can be repeated. Replaces the config's inputs.",
)
op_source_option = click.option(
    "--op-source",
    "op_sources",
    type=ANY_PATH,
    multiple=True,
    help="A C++ file that registers ops, or a folder or glob of them. Can be repeated.",
)
layer_option = click.option(
    "--layer",
    "layers",
    type=ANY_PATH,
    multiple=True,
    help="An ApiDef file or folder. Can be repeated. Replaces the config's layers.",
)
package_option = click.option(
    "--package", metavar="NAME", callback=_check_package, help="The package's name."
)
library_option = click.option(
    "--library",
    "libraries",
    type=ANY_PATH,
    multiple=True,
    help="A compiled op library, or a folder or glob of them. Can be repeated.",
)
python_option = click.option(
    "--python",
    metavar="PATH",
    help="The Python interpreter that has TensorFlow. By default, the current one.",
)
kernels_option = click.option(
    "--kernels", type=FILE, help="The ops' kernels, as 'extract --kernels' records them."
)
input_options = together(config_option, ops_option, op_source_option, layer_option)
selection_options = together(
    click.option(
        "--only",
        metavar="GLOB",
        multiple=True,
        help="Keep only the ops whose graph name or function name matches.",
    ),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out the ops that match."),
)
naming_options = together(
    package_option,
    click.option(
        "--api-version",
        metavar="N",
        type=click.IntRange(min=1),
        help="Leave out the names with a deprecation_version from 1 to N.",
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
base_options = together(
    click.option("--base", metavar="REF", help="Compare with the merge base of this git revision."),
    click.option("--head", metavar="REF", help="Use this revision instead of the work tree."),
    click.option("--base-dir", type=FOLDER, help="Compare with another copy of the project."),
)
templates_option = click.option(
    "--templates", type=FOLDER, help="A folder of templates that replace the built-in ones."
)


def with_given(section: _Section, /, **values: object) -> _Section:
    """Return a copy of the settings with these values, skipping options that were not given."""
    given = {name: value for name, value in values.items() if value not in (None, (), {})}
    return replace(section, **given)


def apply_flags(settings: Settings, flags: ProjectFlags) -> Settings:
    """Return the settings with the flags applied. Flags that give ops drop the other inputs."""
    if flags.get("ops") or flags.get("op_sources"):
        # These were written for the config's ops.
        stubs = replace(settings.stubs, keyword_aliases={})
        settings = replace(
            settings, layers=(), libraries=(), kernels=None, releases=(), targets={}, stubs=stubs
        )
        products = settings.products or Settings.products
        settings = replace(settings, ops=(), op_sources=(), products=products)
    return with_given(
        settings, **{name: value for name, value in flags.items() if name != "config"}
    )


def settings_from(flags: ProjectFlags) -> Settings:
    """Read the config, and return its settings with the flags applied."""
    from apidefgen.project.loading import read_settings, with_library_files

    settings = apply_flags(read_settings(flags.get("config") or find_config()), flags)
    return with_library_files(settings) if flags.get("libraries") else settings


def settings_for_target(name: str, flags: ProjectFlags, out: Path | None = None) -> Settings:
    """Return settings in which this target is the only output. Flags replace its own keys."""
    from apidefgen.project.loading import read_settings

    config = read_settings(flags.get("config") or find_config())
    known = dict.fromkeys([*config.targets, *BUILT_IN_TARGETS])
    if name not in known and not flags.get("templates"):
        raise RunError(f"no target {quoted(name)} is in the config", did_you_mean(name, known))
    own = config.targets.get(name, TargetSettings())
    if flags.get("ops") or flags.get("op_sources") or flags.get("layers"):
        own = replace(own, layers=())  # It then takes those of the flags.
    own = with_given(own, out=out, package=flags.get("package"), templates=flags.get("templates"))
    return replace(apply_flags(config, flags), templates=None, products=(), targets={name: own})


def load_valid_project(settings: Settings) -> Project:
    """Load the OpLists and the top-level layers, print their warnings, and raise their errors."""
    from apidefgen.project.loading import load_project

    project = load_project(replace(settings, targets={}))
    stop_at_errors(project.python.input_diagnostics)
    return project


def compare_projects(
    base: str | None,
    head: str | None,
    base_dir: Path | None,
    config: Path | None,
    with_flags: Callable[[Settings], Settings],
) -> Comparison:
    """Load the two versions of the project that `base_options` name."""
    from apidefgen.project.comparison import Request, from_folder, from_git

    if head and not base:
        raise click.UsageError("--head needs --base")
    if base and not base_dir:
        return from_git(Request(config, with_flags), base, head)
    if base_dir and not base:
        return from_folder(Request(config, with_flags), base_dir)
    raise click.UsageError("give either --base REF or --base-dir DIR")


def stop_at_errors(diagnostics: Diagnostics) -> None:
    """Raise InputError if there are errors. Otherwise print the warnings."""
    diagnostics.raise_errors()
    print_diagnostics(diagnostics)
