"""The `generate` command and its subcommands."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apidefgen.cli import garbage, options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, print_failure, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError, counted
from apidefgen.errors import RunError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from apidefgen.output import OutputPlan

_api_options = options.together(
    options.input_options,
    options.kernels_option,
    options.naming_options,
    options.selection_options,
    options.templates_option,
)
_mode_options = options.together(
    click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the output is stale."),
    click.option("--watch", is_flag=True, help="Keep running, and generate again after each edit."),
)
_target_options = options.together(
    options.input_options,
    options.naming_options,
    options.selection_options,
    click.option("--out", type=options.FOLDER, help="The folder in which to write the bindings."),
    _mode_options,
)


@click.group(invoke_without_command=True)
@_api_options
@_mode_options
@click.pass_context
def generate(
    ctx: click.Context, /, check: bool, watch: bool, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Generate everything that the config names. By default, the package and the site."""
    if ctx.invoked_subcommand is None:
        _run(lambda: options.settings_from(flags), check, watch)
    elif check or watch or any(flags.values()):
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
@click.option("--raw-ops/--no-raw-ops", default=None, help="Add a typed version of tf.raw_ops.")
@click.option(
    "--distribution",
    metavar="VERSION",
    help="Make the output folder a project from which 'pip wheel' builds this version.",
)
@_mode_options
def stubs(
    out: Path | None,
    copy_libraries: bool | None,
    raw_ops: bool | None,
    distribution: str | None,
    check: bool,
    watch: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write the typed Python package, and the config's python.ops_stub."""

    def read_settings() -> Settings:
        settings = options.settings_from(flags)
        section = options.with_given(
            settings.stubs,
            out=out,
            copy_libraries=copy_libraries,
            raw_ops=raw_ops,
            distribution=options.with_given(settings.stubs.distribution, version=distribution),
        )
        return replace(settings, stubs=section, products=_python_products(settings), targets={})

    _run(read_settings, check, watch)


@generate.command()
@_api_options
@click.option("--out", type=options.FOLDER, help="The folder in which to build the site.")
@click.option("--title", help="The site's name.")
@click.option("--hidden/--no-hidden", default=None, help="Whether hidden ops get pages.")
@_mode_options
def docs(
    out: Path | None,
    title: str | None,
    hidden: bool | None,
    check: bool,
    watch: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Build the reference site."""

    def read_settings() -> Settings:
        settings = options.settings_from(flags)
        section = options.with_given(settings.docs, out=out, title=title, hidden=hidden)
        return replace(settings, docs=section)

    _run(read_settings, check, watch, site_only=True)


@generate.command()
@click.argument("name")
@_target_options
@click.option("--templates", type=options.FOLDER, help="The target's folder, with its target.yaml.")
def target(
    name: str, out: Path | None, check: bool, watch: bool, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Write the bindings of the target NAME."""
    _run(lambda: options.settings_for_target(name, flags, out), check, watch)


@generate.command()
@_target_options
def cpp(out: Path | None, check: bool, watch: bool, **flags: Unpack[options.ProjectFlags]) -> None:
    """Write header-only C++ bindings."""
    _run(lambda: options.settings_for_target("cpp", flags, out), check, watch)


def _python_products(settings: Settings) -> tuple[str, ...]:
    """Return what `generate stubs` makes. A library's own package gets only what it asks for."""
    products = ("ops_stub",) if settings.python.ops_stub else ()
    if "stubs" in settings.products or not settings.python.source:
        return "stubs", *products
    if not products:
        raise RunError(
            "'python.source' names your own package, so none is generated",
            "add 'python.ops_stub' to the config for types, or 'stubs' for a package inside yours",
        )
    return products


def _run(
    read_settings: Callable[[], Settings], check: bool, watch: bool, *, site_only: bool = False
) -> None:
    from apidefgen.project.loading import load_what_exists

    if check and watch:
        raise click.UsageError("give --check or --watch, not both")
    if watch:
        _watch(read_settings, site_only)
        return
    from apidefgen.generate.run import generate

    generated = generate(load_what_exists(read_settings()), _Console(), site_only=site_only)
    if not check:
        _write(generated.plans)
    elif generated.has_stale_op_lists or _report_stale_files(generated.plans):
        sys.exit(FOUND_PROBLEMS)


def _watch(read_settings: Callable[[], Settings], site_only: bool) -> None:
    """Generate now and after each edit. After an error, the last good output stays."""
    from apidefgen.generate.run import generate
    from apidefgen.project.following import FollowedProject

    followed, earlier = FollowedProject(read_settings), None
    for run_number in count():
        try:
            if run_number:
                followed.wait_for_change()
            generated = generate(followed.project, _Console(), site_only=site_only, earlier=earlier)
            _write(generated.plans)
            earlier = generated
        except (InputError, RunError, OSError) as error:
            print_failure(error)
            say("The output stays as it was.")
        if not run_number:
            garbage.keep_collecting()
            say("Watching for changes. Press Ctrl+C to stop.")


def _write(plans: Sequence[OutputPlan]) -> None:
    for plan in plans:
        plan.check_nothing_is_in_the_way()
    for plan in plans:
        done = plan.apply()
        unchanged = len(done.files) - len(done.to_write)
        removed = f", {len(done.to_remove):,} removed" if done.to_remove else ""
        written = counted(len(done.to_write), "file")
        say(f"{done.folder}: {written} written, {unchanged:,} unchanged{removed}.")


def _report_stale_files(plans: Sequence[OutputPlan]) -> bool:
    """List the files that generating would change, and return whether there are any."""
    for plan in plans:
        stale = [*plan.to_write, *plan.to_remove]
        for name in stale:
            say(f"stale: {plan.folder / name}")
        say(f"{plan.folder} is {'stale: run again without --check' if stale else 'up to date'}.")
    return any(plan.is_stale for plan in plans)


class _Console:
    """Shows a run on standard error, with a progress bar if that is a terminal."""

    def on_warnings(self, warnings: Sequence[Diagnostic]) -> None:
        print_diagnostics(warnings)

    def on_message(self, message: str) -> None:
        say(message)

    @contextmanager
    def rendering_pages(self) -> Iterator[Callable[[int], None]]:
        is_hidden = not sys.stderr.isatty()
        bar = click.progressbar(length=1, label="Pages", file=sys.stderr, hidden=is_hidden)

        def on_page(total: int) -> None:
            bar.length = total
            bar.update(1)

        with garbage.collecting(), bar:
            yield on_page
