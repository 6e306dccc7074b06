"""The `fmt` command."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, say
from apidefgen.config.settings import Settings, find_config
from apidefgen.diagnostics import Diagnostics, counted
from apidefgen.errors import RunError
from apidefgen.output import EditedFile, EditResult, edit_in_place
from apidefgen.report.terminal import format_diff_line


@click.command()
@click.argument("paths", nargs=-1, type=options.ANY_PATH)
@options.input_options
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show the changes.")
def fmt(
    paths: tuple[Path, ...], check: bool, diff: bool, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Format ApiDef files.

    PATHS are files or folders. By default, all layers of the project and its targets are formatted.
    """
    from apidefgen.authoring.formatting import all_layers, format_layers

    layers = [file for path in paths for file in _files_of(path, flags["config"])]
    layers = [*layers, *flags["layers"]] or all_layers(options.settings_from(flags))
    if not layers:
        raise RunError("there is nothing to format", "name files or folders, or configure 'layers'")
    diagnostics = Diagnostics()
    files = format_layers(layers, diagnostics)
    changed = [file for file in files if file.before != file.after]
    print_diagnostics(diagnostics)
    is_dry_run = check or diff
    result = write_or_show(changed, check, diff, "would reformat" if check else "reformatted")
    broken = len({found.location.path for found in diagnostics.errors()})
    say(
        f"{counted(len(result.edited), 'file')} {'would be ' if is_dry_run else ''}reformatted, "
        f"{len(files) - len(changed):,} unchanged"
        + (f", {broken:,} with errors left alone." if broken else ".")
    )
    result.raise_if_any_skipped()
    if broken or (is_dry_run and changed):
        sys.exit(FOUND_PROBLEMS)


def write_or_show(changed: Sequence[EditedFile], check: bool, diff: bool, label: str) -> EditResult:
    """Write the files, unless this is a dry run. Print each one's diff, or its labelled path."""
    result = EditResult(list(changed), []) if check or diff else edit_in_place(changed)
    for file in result.edited:
        if diff:
            click.echo("\n".join(map(format_diff_line, file.diff())))
        else:
            say(f"{label}: {file.path}")
    return result


def _files_of(path: Path, config: Path | None) -> list[Path]:
    """Return the ApiDef files that a path on the command line names. Raise RunError for none."""
    from apidefgen.authoring.formatting import api_def_files_under
    from apidefgen.project.loading import read_settings

    if not path.is_dir():
        return [path]
    # A folder without subfolders can be formatted even while the config has errors.
    may_hold_layers = any(entry.is_dir() for entry in path.iterdir())
    settings = read_settings(config or find_config(path)) if may_hold_layers else Settings()
    if files := api_def_files_under(path, settings):
        return files
    raise RunError(
        f"{path} has no ApiDef files, and none of the project's layers",
        "name a layer's folder, or the project's config with --config",
    )
