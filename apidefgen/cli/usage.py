"""The `usage` command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.config.settings import CONFIG_NAME, Settings, find_config
from apidefgen.diagnostics import first_few
from apidefgen.errors import RunError
from apidefgen.report import terminal

if TYPE_CHECKING:
    from apidefgen.usage.context import Context
    from apidefgen.usage.options import UsageOptions

#: A smaller file is read within a few seconds, so it needs no progress bar.
_LARGE_FILE = 10_000_000
_NAME_A_RUNTIME = "pass --runtime with the TensorFlow release that you deploy"


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, type=options.ANY_PATH)
@click.option(
    "--runtime",
    metavar="RELEASE",
    help="The TensorFlow release to check against, such as 2.8. It need not be installed.",
)
@click.option(
    "--device",
    type=click.Choice(["cpu", "gpu"], case_sensitive=False),
    default="cpu",
    help="The device that the model will run on. By default, cpu.",
)
@click.option(
    "--tags",
    metavar="TAG,...",
    default="serve",
    help="The tags of the graph to check in a SavedModel. By default, serve.",
)
@click.option(
    "--loader",
    type=click.Choice(["python", "cpp"], case_sensitive=False),
    help="Check a SavedModel only for Python's loader, or only for the C++ loader of TensorFlow "
    "Serving and the C, Java and Go APIs. By default, it must work with both.",
)
@click.option(
    "--strip-default-attrs",
    "stripped_copy",
    metavar="OUT",
    type=options.ANY_PATH,
    help="Write a copy without the attrs that the runtime lacks and that have their default "
    "value, and check that copy.",
)
@options.input_options
@options.kernels_option
@options.naming_options
@options.format_option("text", "markdown", "json")
@click.option(
    "--as",
    "read_as",
    metavar="KIND",
    help="The format of the files: SavedModel, MetaGraphDef, GraphDef, RunMetadata, CostGraphDef, "
    "XSpace, Events, CppShapeInferenceResult, HandleData or FlatGraph. By default, it is detected.",
)
@click.option("--shapes", is_flag=True, help="Also show output shapes, variables and handles.")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too, such as an unknown attr.")
@click.option(
    "--graph-version",
    metavar="N",
    type=click.IntRange(min=0),
    help="The runtime's tf.version.GRAPH_DEF_VERSION, for an OpList that does not record it.",
)
def usage(
    paths: tuple[Path, ...],
    runtime: str | None,
    device: str,
    tags: str,
    loader: str | None,
    stripped_copy: Path | None,
    format: str,
    read_as: str | None,
    shapes: bool,
    strict: bool,
    graph_version: int | None,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """List the ops of models, and check that they load and run.

    A MODEL is a file, or a folder to search. By default, the config's models are read.
    """
    from apidefgen.usage import formats
    from apidefgen.usage.graphs.formats import Format
    from apidefgen.usage.options import UsageOptions, chosen_loaders, split_tags
    from apidefgen.usage.report import build_report

    chosen = UsageOptions(
        format=None if read_as is None else Format.named(read_as),
        with_shapes=shapes,
        strict=strict,
        release=runtime,
        graph_version=graph_version,
        device=device.upper(),
        tags=split_tags(tags),
        loaders=chosen_loaders(loader),
    )
    # The code that loads a project is slow to import, and many runs do not need it.
    has_project = any(flags.values()) or find_config()
    settings = options.settings_from(flags) if has_project else Settings()
    if not (paths := paths or settings.models):
        raise RunError("no model is given", f"name one, or list 'models' in {CONFIG_NAME}")
    context = _context(settings, flags, chosen)
    if context.runtime is None and (strict or graph_version is not None or stripped_copy):
        raise RunError("no ops are given to check against", f"{_NAME_A_RUNTIME}, or --ops FILE")
    if stripped_copy:
        _write_stripped_copy(paths, stripped_copy, context, chosen)
        paths = (stripped_copy,)
    report = build_report(paths, context, chosen, _progress)
    remark = terminal.tally(report.findings)
    if context.runtime is None and any(it.ops and not it.flat_graph for it in report.models):
        unchecked = f"Nothing was checked: {_NAME_A_RUNTIME}."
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


def _context(settings: Settings, flags: options.ProjectFlags, chosen: UsageOptions) -> Context:
    """Load the project if there is one, and choose the runtime."""
    from apidefgen.usage.context import build_context

    has_ops = settings.ops or settings.op_sources or settings.libraries
    needs_project = has_ops or flags.get("layers") or flags.get("kernels")
    project = options.load_valid_project(settings) if needs_project else None
    context = build_context(project, chosen)
    # A whole TensorFlow in `--ops` replaces the config's runtime.
    is_replaced = flags.get("ops") and context.runtime and context.runtime.is_complete
    if chosen.release is None and settings.runtime and not is_replaced:
        return build_context(project, replace(chosen, release=settings.runtime))
    return context


def _write_stripped_copy(
    paths: Sequence[Path], out: Path, context: Context, chosen: UsageOptions
) -> None:
    from apidefgen.usage.stripping import strip_default_attrs

    if len(paths) > 1:
        raise click.UsageError("--strip-default-attrs takes one model")
    assert context.runtime
    if removed := strip_default_attrs(paths[0], out, context.runtime, chosen):
        say(f"Wrote {out}, without {first_few(removed)}.")
    else:
        say(f"Wrote {out}. No attr had to be removed.")


@contextmanager
def _progress(what: str, length: int) -> Iterator[Callable[[int], object]]:
    """Show the progress of reading a large file: a bar in a terminal, and one line elsewhere."""
    label = terminal.printable(f"Reading {length / 1e6:,.0f} MB of {what}")
    is_hidden = length < _LARGE_FILE
    with click.progressbar(length=length, label=label, file=sys.stderr, hidden=is_hidden) as bar:
        yield bar.update
