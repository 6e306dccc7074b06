"""`generate` and `serve`."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, print_failure, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError, counted
from apidefgen.errors import RunError
from apidefgen.output import OutputPlan

_api_options = options.together(
    options.input_options,
    options.naming_options,
    options.selection_options,
    options.templates_option,
)
_site_options = options.together(
    click.option("--title", help="The site's name."),
    click.option("--hidden/--no-hidden", default=None, help="Whether hidden ops get pages."),
)
_check_option = click.option(
    "--check", is_flag=True, help="Write nothing, and exit 1 if the output is stale."
)


@click.group(invoke_without_command=True)
@_api_options
@_check_option
@click.pass_context
def generate(ctx: click.Context, /, check: bool, **flags: Unpack[options.ProjectFlags]) -> None:
    """Make the package and the site, or what the config names of them."""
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
@_check_option
def stubs(
    out: Path | None,
    copy_libraries: bool | None,
    raw_ops: bool | None,
    check: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write the typed Python package."""
    settings = options.settings_from(flags)
    section = options.with_given(
        settings.stubs, out=out, copy_libraries=copy_libraries, raw_ops=raw_ops
    )
    _generate(replace(settings, stubs=section, products=("stubs",)), check)


@generate.command()
@_api_options
@click.option("--out", type=options.FOLDER, help="The folder in which to build the site.")
@_site_options
@_check_option
def docs(
    out: Path | None,
    title: str | None,
    hidden: bool | None,
    check: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Build the reference site."""
    _generate(_site_settings(flags, out=out, title=title, hidden=hidden), check)


@click.command()
@_api_options
@_site_options
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="By default, 8000.")
def serve(
    title: str | None, hidden: bool | None, port: int, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Preview the site on this machine, and reload it when a file is saved."""
    from apidefgen.docsite.preview import preview
    from apidefgen.docsite.standalone import render_site

    def render() -> dict[str, bytes]:
        project = options.load_python_project(_site_settings(flags, title=title, hidden=hidden))
        with _progress() as on_page:
            return render_site(project.python, project.settings, on_page)

    def render_again() -> dict[str, bytes] | None:
        try:
            files = render()
        except (InputError, RunError) as error:
            print_failure(error)
            say("Still serving the last good build.")
            return None
        say("Rebuilt.")
        return files

    preview(
        render(),
        render_again,
        watched=_site_settings(flags).watched_paths,
        port=port,
        on_ready=lambda url: say(f"Serving on {url} (Ctrl+C stops it)"),
    )


def _site_settings(flags: options.ProjectFlags, **docs: object) -> Settings:
    settings = options.settings_from(flags)
    return replace(settings, docs=options.with_given(settings.docs, **docs), products=("docs",))


def _generate(settings: Settings, check: bool) -> None:
    from apidefgen.project.products import plan_package, plan_site

    project = options.load_python_project(settings)
    # Both are rendered before either is written, so that a failure in one leaves both whole.
    plans = []
    if "stubs" in settings.products:
        plans.append(plan_package(project))
    if "docs" in settings.products:
        with _progress() as on_page:
            plans.append(plan_site(project, on_page))
    if len({plan.folder.resolve() for plan in plans}) < len(plans):
        raise RunError(f"the package and the site are both in {plans[0].folder}", "move one 'out'")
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
def _progress() -> Iterator[Callable[[int], None]]:
    """A bar for long builds, on a terminal only."""
    gc.enable()  # Unlike the model, pages leave cycles behind.
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(length=1, label="Pages", file=sys.stderr, hidden=is_hidden) as bar:

        def on_page(total: int) -> None:
            bar.length = total
            bar.update(1)

        yield on_page
