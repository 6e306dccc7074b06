"""`resolve`, `explain` and `schema`."""

from typing import Any

import click

from apidefgen.cli import options
from apidefgen.config.settings import SCHEMA_FILE


@click.command()
@options.input_options
@options.selection_options
@options.format_option("pbtxt", "json", "binary")
def resolve(**flags: Any) -> None:
    """Print the merged ApiDefs, skipped ops included."""
    from apidefgen.resolve.export import serialize

    # Layers for other languages may well use names that collide in Python.
    project = options.load_valid_project(options.settings_from(flags), check_python_names=False)
    ops = (op.resolved for op in project.api.ops.values())
    click.echo(serialize(ops, flags["format"]), nl=False)


@click.command()
@click.argument("op")
@options.input_options
@options.naming_options
def explain(op: str, **flags: Any) -> None:
    """Show who set each field of OP, an op name or a Python name."""
    from apidefgen.report import explanation

    api = options.load_valid_project(options.settings_from(flags), check_python_names=False).api
    click.echo(explanation.explain(api, api.find(op)))


@click.command()
def schema() -> None:
    """Print the JSON Schema of apidefgen.yaml."""
    click.echo(SCHEMA_FILE.read_bytes(), nl=False)
