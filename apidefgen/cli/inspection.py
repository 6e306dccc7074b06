"""The commands `resolve`, `explain` and `schema`."""

import json
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.config.keys import json_schema
from apidefgen.config.settings import CONFIG_NAME, Settings

if TYPE_CHECKING:
    from apidefgen.resolve import ResolvedOp


@click.command()
@options.input_options
@options.selection_options
@options.format_option("pbtxt", "json", "binary", "model")
@click.option("--target", metavar="NAME", help="Use the layers of this target in the config.")
def resolve(format: str, target: str | None, **flags: Unpack[options.ProjectFlags]) -> None:
    """Print the ApiDefs with all layers applied. Skipped ops are included.

    With --format model, print the neutral model: the API as JSON, for your own generator.
    """
    ops = _resolved_ops(target, flags)
    if format == "model":
        from apidefgen.targets.neutral import build_model, to_json

        click.echo(to_json(build_model(ops)), nl=False)
    else:
        from apidefgen.resolve.export import serialize

        click.echo(serialize(ops, format), nl=False)


def _resolved_ops(target_name: str | None, flags: options.ProjectFlags) -> "list[ResolvedOp]":
    """Return the selected ops of the project or of one target, with their layers applied.

    Python names are not checked, because names that suit another language may collide in Python.
    """
    if target_name is None:
        project = options.load_valid_project(options.settings_from(flags))
        return list(project.python.selected_ops.values())
    from apidefgen.project.loading import load_project

    (target,) = load_project(options.settings_for_target(target_name, flags)).targets
    options.stop_at_errors(target.input_diagnostics)
    return list(target.selected_ops.values())


@click.command()
@click.argument("op")
@options.input_options
@options.naming_options
def explain(op: str, **flags: Unpack[options.ProjectFlags]) -> None:
    """Show an op's function, and which file set each field.

    OP is an op name or a Python name.
    """
    from apidefgen.report import explanation

    api = options.load_valid_project(options.settings_from(flags)).python.api
    click.echo(explanation.explain(api, api.find_op(op)))


@click.command()
@click.argument("subject", type=click.Choice(["config", "target", "model"]), default="config")
def schema(subject: str) -> None:
    """Print the JSON Schema of a file format.

    Choose config (apidefgen.yaml, the default), target (target.yaml) or model (the neutral model).
    """
    if subject == "model":
        from apidefgen.targets.neutral import SCHEMA_FILE

        click.echo(SCHEMA_FILE.read_bytes(), nl=False)
    elif subject == "target":
        from apidefgen.config.manifest import MANIFEST_NAME, Manifest

        click.echo(json.dumps(json_schema(Manifest, MANIFEST_NAME), indent=2))
    else:
        click.echo(json.dumps(json_schema(Settings, CONFIG_NAME), indent=2))
