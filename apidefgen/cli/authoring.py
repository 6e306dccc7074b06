"""`fmt` and `new`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, say
from apidefgen.diagnostics import Diagnostics, counted, did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.output import replace_files
from apidefgen.report.terminal import format_diff_line, printable


@click.command()
@click.argument("paths", nargs=-1, type=options.ANY_PATH)
@options.input_options
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show the changes.")
def fmt(
    paths: tuple[Path, ...], check: bool, diff: bool, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Put ApiDef files in canonical form: the files and folders PATHS, or all the layers."""
    from apidefgen.authoring.formatting import format_layers

    layers = (*paths, *flags["layers"]) or options.settings_from(flags).layers
    if not layers:
        raise RunError("there is nothing to format", "name files or folders, or configure 'layers'")
    diagnostics = Diagnostics()
    files = format_layers(layers, diagnostics)
    changed = [file for file in files if file.before != file.after]
    print_diagnostics(diagnostics)
    is_dry_run = check or diff
    if not is_dry_run:
        # Through a symbolic link, rather than in its place.
        replace_files({Path(file.path).resolve(): file.after for file in changed})
    for file in changed:
        if diff:
            click.echo("\n".join(map(format_diff_line, file.diff())))
        else:
            say(f"{'would reformat' if check else 'reformatted'}: {file.path}")
    broken = len({found.place.path for found in diagnostics.errors()})
    say(
        f"{counted(len(changed), 'file')} {'would be ' if is_dry_run else ''}reformatted, "
        f"{len(files) - len(changed):,} unchanged"
        + (f", {broken:,} with errors left alone." if broken else ".")
    )
    if broken or (is_dry_run and changed):
        sys.exit(FOUND_PROBLEMS)


@click.command()
@click.argument("op_names", nargs=-1, metavar="[OP]...")
@options.input_options
@click.option("--missing", is_flag=True, help="Every op that has no ApiDef in the layer.")
@click.option("--into", metavar="LAYER", help="A layer's name or path. By default, the last layer.")
def new(
    op_names: tuple[str, ...],
    missing: bool,
    into: str | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write a starter ApiDef for each OP. Nothing is overwritten."""
    from apidefgen.authoring.starters import starter
    from apidefgen.load.files import api_def_file_name
    from apidefgen.project.loading import load_project

    if bool(op_names) == missing:
        raise click.UsageError("name some ops, or pass --missing")
    settings = options.settings_from(flags)
    folder = _chosen_layer(settings.layers, into)
    existing = tuple(layer for layer in settings.layers if layer != folder or layer.exists())
    project = load_project(replace(settings, layers=existing))
    project.diagnostics.raise_errors()  # A file that cannot be read may hold any op.
    taken = {
        api_def.op_name: api_def.place.path
        for layer in project.inputs.layers
        if layer.path == str(folder)
        for api_def in layer.api_defs
    }
    ops = [project.python.find(name) for name in op_names]
    ops = ops or [op for op in project.python.ops.values() if op.name not in taken]
    starters: dict[Path, bytes] = {}
    for op in {op.name: op for op in ops}.values():
        path = folder / api_def_file_name(op.name)
        if op.name in taken or path in starters or os.path.lexists(path):
            say(f"{op.name} is left out: {taken.get(op.name, path)} exists already.")
        else:
            starters[path] = starter(op.resolved, with_docs=True).encode()
    replace_files(starters)
    for path in starters:
        click.echo(printable(path))
    say(f"{counted(len(starters), 'ApiDef')} written.")


def _chosen_layer(layers: Sequence[Path], into: str | None) -> Path:
    if not layers:
        raise RunError("there is no layer to write into", "pass --layer FOLDER")
    chosen = [
        layer
        for layer in layers
        if into is None or into == layer.name or Path(into).resolve() == layer.resolve()
    ]
    if not chosen:
        suggestion = did_you_mean(into or "", [layer.name for layer in layers])
        raise RunError(f"{quoted(into or '')} is not one of the layers", suggestion)
    if chosen[-1].is_file():
        raise RunError(f"the layer {chosen[-1]} is one file", "choose a folder with --into")
    return chosen[-1]
