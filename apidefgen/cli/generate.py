"""`generate`."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import counted
from apidefgen.output import OutputPlan

_api_options = options.together(
    options.input_options,
    options.kernels_option,
    options.naming_options,
    options.selection_options,
    options.templates_option,
)


@click.group(invoke_without_command=True)
@_api_options
@options.check_option
@click.pass_context
def generate(ctx: click.Context, /, check: bool, **flags: Unpack[options.ProjectFlags]) -> None:
    """Make the package and the site, or what the config names of them and its targets."""
    if ctx.invoked_subcommand is None:
        _generate(options.settings_from(flags), check)
    elif check or any(flags.values()):
        raise click.UsageError(f"put the options after '{ctx.invoked_subcommand}'")


@generate.command()
@_api_options
@click.option("--out", type=options.FOLDER, help="The folder in which to write the package.")
@options.library_option
@click.option(
    "--copy-libraries/--no-copy-libraries",
    default=None,
    help="Copy the libraries into the package (the default), or find them by relative path.",
)
@click.option("--raw-ops/--no-raw-ops", default=None, help="Add a typed stand-in for tf.raw_ops.")
@click.option(
    "--distribution",
    metavar="VERSION",
    help="Make the output folder a project from which 'pip wheel' builds this version.",
)
@options.check_option
def stubs(
    out: Path | None,
    copy_libraries: bool | None,
    raw_ops: bool | None,
    distribution: str | None,
    check: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write the typed Python package."""
    settings = options.settings_from(flags)
    section = options.with_given(
        settings.stubs,
        out=out,
        copy_libraries=copy_libraries,
        raw_ops=raw_ops,
        distribution=options.with_given(settings.stubs.distribution, version=distribution),
    )
    _generate(replace(settings, stubs=section, products=("stubs",), targets={}), check)


@generate.command()
@_api_options
@click.option("--out", type=options.FOLDER, help="The folder in which to build the site.")
@click.option("--title", help="The site's name.")
@click.option("--hidden/--no-hidden", default=None, help="Whether hidden ops get pages.")
@options.check_option
def docs(
    out: Path | None,
    title: str | None,
    hidden: bool | None,
    check: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Build the reference site."""
    settings = options.settings_from(flags)
    section = options.with_given(settings.docs, out=out, title=title, hidden=hidden)
    _generate(replace(settings, docs=section, products=("docs",), targets={}), check)


def _generate(settings: Settings, check: bool) -> None:
    from apidefgen.generate.folders import check_folders_differ
    from apidefgen.generate.plans import plan_site, plan_stubs

    # All are rendered before any is written, so that a failure in one leaves them all whole.
    if settings.targets:
        from apidefgen.cli.targets import plan_targets

        project, plans = plan_targets(settings)
    else:
        project, plans = options.load_python_project(settings), []
    if settings.ops and settings.libraries:
        from apidefgen.project.staleness import check_op_lists

        staleness = check_op_lists(project)
        print_diagnostics(staleness.warnings)
        if check and staleness.is_certain:
            sys.exit(FOUND_PROBLEMS)
    if "stubs" in settings.products:
        plans += plan_stubs(project, warn=say)
    if "docs" in settings.products:
        with _collecting_new_garbage(), _progress() as on_page:
            plans.append(plan_site(project, on_page))
    check_folders_differ((plan.product, plan.folder) for plan in plans)
    carry_out(plans, check=check)


def carry_out(plans: Sequence[OutputPlan], *, check: bool) -> None:
    """Writes the outputs. With `check`, only lists what is stale, and exits 1 if anything is."""
    if check:
        for plan in plans:
            _print_staleness(plan)
        if any(plan.is_stale for plan in plans):
            sys.exit(FOUND_PROBLEMS)
        return
    for plan in plans:
        plan.check_nothing_is_in_the_way()
    for plan in plans:
        _print_changes(plan.apply())


def _print_changes(plan: OutputPlan) -> None:
    unchanged = len(plan.files) - len(plan.to_write)
    removed = f", {len(plan.to_remove):,} removed" if plan.to_remove else ""
    written = counted(len(plan.to_write), "file")
    say(f"{plan.folder}: {written} written, {unchanged:,} unchanged{removed}.")


def _print_staleness(plan: OutputPlan) -> None:
    stale = [*plan.to_write, *plan.to_remove]
    for name in stale:
        say(f"stale: {plan.folder / name}")
    say(f"{plan.folder} is {'stale: run again without --check' if stale else 'up to date'}.")


@contextmanager
def _collecting_new_garbage() -> Iterator[None]:
    """Runs the collector for a while: unlike the model, pages leave cycles behind."""
    gc.freeze()  # Or each collection would go through the whole model, in every process.
    gc.enable()
    try:
        yield
    finally:
        gc.disable()
        gc.unfreeze()


@contextmanager
def _progress() -> Iterator[Callable[[int], None]]:
    """A bar for long builds, on a terminal only."""
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(length=1, label="Pages", file=sys.stderr, hidden=is_hidden) as bar:

        def on_page(total: int) -> None:
            bar.length = total
            bar.update(1)

        yield on_page
