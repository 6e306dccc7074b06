"""`usage`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.config.settings import CONFIG_NAME, Settings, find_config
from apidefgen.errors import RunError
from apidefgen.report import terminal

if TYPE_CHECKING:
    from apidefgen.usage.summary import KnownOps

#: A shorter text is read within a few seconds.
_LONG_TEXT = 10_000_000


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, type=options.ANY_PATH)
@options.input_options
@options.naming_options
@options.format_option("text", "markdown", "json")
@click.option(
    "--as",
    "read_as",
    metavar="KIND",
    help="What the files hold: SavedModel, MetaGraphDef, GraphDef, RunMetadata, CostGraphDef, "
    "Events, CppShapeInferenceResult, HandleData or FlatGraph. By default, their content decides.",
)
@click.option("--shapes", is_flag=True, help="Also show output shapes, and what is behind handles.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too, such as an unknown attr.")
@click.option(
    "--graph-version",
    metavar="N",
    type=click.IntRange(min=0),
    help="The runtime's tf.version.GRAPH_DEF_VERSION. By default, that of TensorFlow 2.21.",
)
def usage(
    paths: tuple[Path, ...],
    format: str,
    read_as: str | None,
    shapes: bool,
    strict: bool,
    graph_version: int | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """List the ops that models use, and check that they would load.

    A MODEL is a file or a folder to search. By default, they are the config's models.
    """
    from apidefgen.graphs.formats import Format
    from apidefgen.usage import formats
    from apidefgen.usage.report import UsageOptions, build_report

    kind = None if read_as is None else Format.named(read_as)
    # A plain listing does not pay for importing what loads a project.
    has_project = any(flags.values()) or find_config()
    settings = options.settings_from(flags) if has_project else Settings()
    if not (paths := paths or settings.models):
        raise RunError("no model is given", f"name one, or list 'models' in {CONFIG_NAME}")
    needs_ops = strict or graph_version is not None or flags.get("layers")
    known = _known_ops(settings) if settings.ops or settings.libraries or needs_ops else None
    chosen = options.with_given(UsageOptions(kind, shapes, strict), graph_version=graph_version)
    report = build_report(paths, known, chosen, _progress)
    remark = terminal.tally(report.findings)
    if known is None and any(model.ops and not model.flat_graph for model in report.models):
        unchecked = "Nothing was checked: pass --ops with the runtime's OpList."
        remark = f"{remark} {unchecked}" if report.findings else unchecked
    if format == "json":
        click.echo(formats.as_json(report), nl=False)
    elif format == "markdown":
        click.echo(formats.as_markdown(report, with_shapes=shapes, remark=remark), nl=False)
    else:
        click.echo(formats.as_text(report, with_shapes=shapes), nl=False)
    say(remark)
    if any(map(chosen.fails, report.findings)):
        sys.exit(FOUND_PROBLEMS)


def _known_ops(settings: Settings) -> KnownOps:
    from apidefgen.usage.summary import KnownOps

    project = options.load_valid_project(settings)
    return KnownOps.of(project.python.all_bindings, project.inputs.registry)


@contextmanager
def _progress(path: str, length: int) -> Iterator[Callable[[int], object]]:
    """A bar in a terminal, and one line elsewhere."""
    label = terminal.printable(f"Reading {length / 1e6:,.0f} MB of text in {path}")
    is_hidden = length < _LONG_TEXT
    with click.progressbar(length=length, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield bar.update
