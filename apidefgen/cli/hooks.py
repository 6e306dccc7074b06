"""The commands `hook fmt` and `hook lint`, which `.pre-commit-hooks.yaml` runs.

pre-commit starts a hook at the top of the repository, wherever the projects are, and offers it
pbtxt files of every kind. These commands choose the projects and files, and run the usual ones.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from apidefgen.cli import fmt, lint, options
from apidefgen.cli.console import print_failure, say
from apidefgen.config.settings import CONFIG_NAME, find_config
from apidefgen.diagnostics import InputError
from apidefgen.errors import RunError

_PASS_ON_OTHER_FLAGS = {"ignore_unknown_options": True}
_FLAGS_THAT_NAME_A_PROJECT = {"--config", "--ops", "--op-source"}


@click.group(hidden=True)
def hook() -> None:
    """Run a pre-commit hook."""


@hook.command("fmt")
@click.argument("paths", nargs=-1, type=options.ANY_PATH)
@click.option("--config", type=options.FILE)
@click.option("--ops", multiple=True, expose_value=False)
@click.option("--op-source", multiple=True, expose_value=False)
@click.option("--layer", "layers", type=options.ANY_PATH, multiple=True)
@click.option("--check", is_flag=True)
@click.option("--diff", is_flag=True)
def fmt_hook(
    paths: Sequence[Path], config: Path | None, layers: Sequence[Path], check: bool, diff: bool
) -> None:
    """Format those of PATHS that are in a layer. A folder among them counts as a layer."""
    from apidefgen.authoring.formatting import all_layers
    from apidefgen.load.files import DISK, layer_files
    from apidefgen.project.loading import read_settings

    layers = [*layers, *(path for path in paths if path.is_dir())]
    if not layers:
        configs = [config] if config else _tracked_configs()
        layers = [layer for each in configs for layer in all_layers(read_settings(each))]
    in_layers = {Path(file).resolve() for layer in layers for file in layer_files(layer, DISK)}
    if files := [str(path) for path in paths if path.resolve() in in_layers]:
        flags = [flag for flag, is_set in {"--check": check, "--diff": diff}.items() if is_set]
        sys.exit(_exit_code(fmt.fmt, [*flags, "--", *files]))
    say("None of the files is in a layer.")


@hook.command("lint", context_settings=_PASS_ON_OTHER_FLAGS)
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def lint_hook(flags: Sequence[str]) -> None:
    """Lint every project of the repository, unless FLAGS name one."""
    from apidefgen.project.tracked_files import TrackedFiles

    if any(flag.partition("=")[0] in _FLAGS_THAT_NAME_A_PROJECT for flag in flags):
        runs = [list(flags)]
    else:
        runs = [[f"--config={config}", *flags] for config in _tracked_configs()]
    files = TrackedFiles()
    sys.exit(max(_exit_code(lint.lint, arguments, files) for arguments in runs))


def _tracked_configs() -> list[Path]:
    """Return the configs that git tracks or, if there are none, the nearest one."""
    from apidefgen.project.tracked_files import list_files

    listed = list_files("--", f":(glob)**/{CONFIG_NAME}")
    # A sparse checkout lists files that it does not have.
    if configs := [path for path in listed if path.is_file()]:
        return configs
    if nearest := find_config():
        return [nearest]
    raise RunError(
        f"git tracks no {CONFIG_NAME} here",
        "add the config with 'git add', or give the hook 'args: [--config, FILE]'",
    )


def _exit_code(command: click.Command, arguments: Sequence[str], files: object = None) -> int:
    """Run another command and return its exit code instead of exiting."""
    try:
        command.main(arguments, prog_name=f"apidefgen {command.name}", obj=files)
    except SystemExit as ending:
        return int(ending.code or 0)
    except (InputError, RunError) as error:
        return print_failure(error)
