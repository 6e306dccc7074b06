"""`resolve`, `explain` and `schema`."""

import json

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.config.keys import json_schema
from apidefgen.config.settings import CONFIG_NAME, Settings


@click.command()
@options.input_options
@options.selection_options
@options.format_option("pbtxt", "json", "binary")
def resolve(format: str, **flags: Unpack[options.ProjectFlags]) -> None:
    """Print the merged ApiDefs, skipped ops included."""
    from apidefgen.resolve.export import serialize

    # Layers for other languages may well use names that collide in Python.
    project = options.load_valid_project(options.settings_from(flags))
    ops = (op.resolved for op in project.python.ops.values())
    click.echo(serialize(ops, format), nl=False)


@click.command()
@click.argument("op")
@options.input_options
@options.naming_options
def explain(op: str, **flags: Unpack[options.ProjectFlags]) -> None:
    """Show who set each field of OP, an op name or a Python name."""
    from apidefgen.report import explanation

    api = options.load_valid_project(options.settings_from(flags)).python
    click.echo(explanation.explain(api, api.find(op)))


@click.command()
def schema() -> None:
    """Print the JSON Schema of apidefgen.yaml."""
    click.echo(json.dumps(json_schema(Settings, CONFIG_NAME), indent=2))
