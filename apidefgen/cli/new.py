"""The `new` command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import say
from apidefgen.config import checks
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import counted, did_you_mean, quoted
from apidefgen.errors import RunError
from apidefgen.report.terminal import printable

if TYPE_CHECKING:
    from apidefgen.resolve import ResolvedOp
    from apidefgen.targets.target import Target


@click.command()
@click.argument("op_names", nargs=-1, metavar="[OP]...")
@options.input_options
@click.option("--missing", is_flag=True, help="Select every op that has no ApiDef in the layer.")
@click.option("--since", metavar="REF", help="Select the ops that are new since this git revision.")
@click.option(
    "--visibility",
    type=click.Choice(["visible", "hidden", "skip"], case_sensitive=False),
    help="Give the ops this visibility.",
)
@click.option("--namespace", metavar="NAME", help="Put the ops in this namespace, such as linalg.")
@click.option("--into", metavar="LAYER", help="The layer to write into. By default, the last one.")
def new(
    op_names: tuple[str, ...],
    missing: bool,
    since: str | None,
    visibility: str | None,
    namespace: str | None,
    into: str | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Create a starter ApiDef file for each OP.

    OP is an op name, a Python name or a glob. No file is overwritten.
    """
    from apidefgen.authoring.starters import classification, starter_to_edit
    from apidefgen.load.files import api_def_file_name
    from apidefgen.model import Visibility
    from apidefgen.output import create_files
    from apidefgen.project.loading import load_project

    if not (op_names or missing or since):
        raise click.UsageError("name some ops, or pass --missing or --since")
    if namespace is not None and visibility in ("hidden", "skip"):
        raise click.UsageError("--namespace needs a visible op, not a hidden or skipped one")
    if rejection := checks.namespace(namespace or ""):
        raise click.UsageError(f"{rejection.message}: {rejection.suggestion}")
    settings = options.settings_from(flags)
    layers = _layers_with(settings, into)
    folder = _chosen_layer(layers, into)
    existing = tuple(layer for layer in layers if layer != folder or layer.exists())
    project = load_project(replace(settings, layers=existing, targets={}))
    project.python.input_diagnostics.raise_errors()  # An unreadable file may hold any op.
    taken = {
        api_def.op_name: api_def.location.path
        for layer in project.inputs.layers
        if layer.path == str(folder)
        for api_def in layer.api_defs
    }
    older = _ops_at(since, flags) if since else set()
    starters: dict[Path, bytes] = {}
    for op in _named_ops(project.python, op_names):
        path = folder / api_def_file_name(op.name)
        if op.name in older or (
            op.name in taken and op.name not in op_names and (missing or since)
        ):
            continue
        if op.name in taken or path in starters or os.path.lexists(path):
            say(f"Skipped {op.name}: {taken.get(op.name, path)} already exists.")
        elif visibility or namespace is not None:
            chosen = Visibility(visibility.upper()) if visibility else None
            starters[path] = classification(op, chosen, namespace).encode()
        else:
            starters[path] = starter_to_edit(op, copy_docs=folder == layers[0]).encode()
    created = create_files(starters)
    for path in starters:
        if path in created:
            click.echo(printable(path))
        else:
            say(f"Skipped {path}, which was created during the run.")
    say(f"{counted(len(created), 'ApiDef')} written.")


def _named_ops(python: Target, names: Sequence[str]) -> list[ResolvedOp]:
    """Return the ops that the names and globs match, each once. No names means all ops."""
    from apidefgen.targets.selection import Selection, is_pattern, require_matches

    require_matches(list(filter(is_pattern, names)), python.all_glob_names)
    ops = python.selected_ops
    found: list[ResolvedOp] = []
    for name in names or ["*"]:
        if is_pattern(name):
            found += (ops[op] for op in python.select(Selection([name])) if op in ops)
        else:
            found.append(python.api.find_op(name).op)
    return list(dict.fromkeys(found))


def _ops_at(revision: str, flags: options.ProjectFlags) -> set[str]:
    """Return the names of the project's ops at its merge base with a git revision."""
    from apidefgen.project.comparison import Request, from_git

    def without_layers(settings: Settings) -> Settings:
        return replace(
            options.apply_flags(settings, flags), layers=(), targets={}, only=(), exclude=()
        )

    comparison = from_git(Request(flags["config"], without_layers), revision, None)
    registry = comparison.base.inputs.registry
    if comparison.base_problem or not registry.is_complete:
        cause = comparison.base_problem or comparison.base.python.input_diagnostics.errors()[0]
        raise RunError(f"cannot read the ops of {quoted(revision)}: {cause}")
    return registry.ops.keys() | registry.invalid_ops.keys()


def _layers_with(settings: Settings, into: str | None) -> Sequence[Path]:
    """Return the list of layers that has the layer `into`: the project's, or else a target's."""
    stacks = [settings.layers, *(target.layers for target in settings.targets.values())]
    return next((stack for stack in stacks if _called(stack, into)), settings.layers)


def _called(layers: Sequence[Path], into: str | None) -> list[Path]:
    """Return the layers whose name or path is `into`, or all of them if it is None."""
    return [
        layer
        for layer in layers
        if into is None or into == layer.name or Path(into).resolve() == layer.resolve()
    ]


def _chosen_layer(layers: Sequence[Path], into: str | None) -> Path:
    """Return the layer folder that `into` names, by default the last. Raise RunError if none."""
    if not layers:
        raise RunError("there is no layer to write into", "pass --layer FOLDER")
    if not (chosen := _called(layers, into)):
        suggestion = did_you_mean(into or "", [layer.name for layer in layers])
        raise RunError(f"{quoted(into or '')} is not one of the layers", suggestion)
    if chosen[-1].is_file():
        raise RunError(f"the layer {chosen[-1]} is one file", "choose a folder with --into")
    return chosen[-1]
