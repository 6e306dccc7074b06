"""The `generate` command and its subcommands."""

from __future__ import annotations

import sys
from collections import defaultdict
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
from apidefgen.diagnostics import Diagnostic, InputError, counted, first_few, unmatched
from apidefgen.errors import RunError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from apidefgen.generate.plans import EarlierRun
    from apidefgen.output import OutputPlan
    from apidefgen.project.loading import Project
    from apidefgen.targets.templated.target import TemplatedTarget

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
    """Write the typed Python package."""

    def read_settings() -> Settings:
        settings = options.settings_from(flags)
        section = options.with_given(
            settings.stubs,
            out=out,
            copy_libraries=copy_libraries,
            raw_ops=raw_ops,
            distribution=options.with_given(settings.stubs.distribution, version=distribution),
        )
        return replace(settings, stubs=section, products=("stubs",), targets={})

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


def _run(
    read_settings: Callable[[], Settings], check: bool, watch: bool, *, site_only: bool = False
) -> None:
    from apidefgen.project.loading import load_what_exists

    if check and watch:
        raise click.UsageError("give --check or --watch, not both")
    if watch:
        _watch(read_settings, site_only)
    elif check:
        _report_stale_files(_plan(load_what_exists(read_settings()), site_only, check=True))
    else:
        _write(_plan(load_what_exists(read_settings()), site_only))


def _watch(read_settings: Callable[[], Settings], site_only: bool) -> None:
    """Generate now and after each edit. After an error, the last good output stays."""
    from apidefgen.generate.plans import EarlierRun
    from apidefgen.project.following import FollowedProject

    followed = FollowedProject(read_settings)
    earlier: EarlierRun | None = None
    known_warnings: Sequence[Diagnostic] = ()
    for run_number in count():
        try:
            if run_number:
                followed.wait_for_change()
            # Only a reload replaces the settings, and it may have read new templates too.
            if earlier and earlier.project.settings is not followed.project.settings:
                earlier = None
            plans = _plan(followed.project, site_only, earlier, known_warnings=known_warnings)
            _write(plans)
            earlier = EarlierRun(followed.project, plans)
            known_warnings = followed.project.diagnostics
        except (InputError, RunError, OSError) as error:
            print_failure(error)
            say("The output stays as it was.")
        if not run_number:
            garbage.keep_collecting()
            say("Watching for changes. Press Ctrl+C to stop.")


def _plan(
    project: Project,
    site_only: bool,
    earlier: EarlierRun | None = None,
    *,
    check: bool = False,
    known_warnings: Sequence[Diagnostic] = (),
) -> list[OutputPlan]:
    """Render every output before any is written, so that a failure changes none of them."""
    from apidefgen.generate import folders, plans

    settings = project.settings
    products = ("docs",) if site_only else settings.products
    project.require_inputs()
    if "stubs" in products:
        folders.check_modules_folder(settings)
    project.diagnostics.raise_errors()
    print_diagnostics(
        unmatched(project.diagnostics, known_warnings, key=lambda each: (each.rule, each.message))
    )
    if settings.ops and settings.libraries:
        _warn_of_stale_op_lists(project, check)
    planned = []
    for each in () if site_only else project.templated_targets:
        planned.append(plans.plan_target(each))
        _print_left_out_ops(each)
    if "stubs" in products:
        planned += plans.plan_stubs(project, warn=say)
    if "docs" in products:
        with garbage.collecting(), _progress_bar() as on_page:
            planned.append(plans.plan_site(project, on_page, earlier))
    folders.check_folders_differ((plan.product, plan.folder) for plan in planned)
    return planned


def _warn_of_stale_op_lists(project: Project, check: bool) -> None:
    """Warn if the OpLists differ from the libraries. With `check`, exit 1 if that is certain."""
    from apidefgen.changes.staleness import check_op_lists

    staleness = check_op_lists(project)
    print_diagnostics(staleness.warnings)
    if check and staleness.is_certain:
        sys.exit(FOUND_PROBLEMS)


def _print_left_out_ops(target: TemplatedTarget) -> None:
    names_by_reason = defaultdict(list)
    for name, symbol in target.api.ops.items():
        if symbol.left_out:
            names_by_reason[symbol.left_out].append(name)
    for reason, names in names_by_reason.items():
        say(f"{target.name} leaves out {first_few(names, 3)}: {reason}.")


def _write(plans: Sequence[OutputPlan]) -> None:
    for plan in plans:
        plan.check_nothing_is_in_the_way()
    for plan in plans:
        done = plan.apply()
        unchanged = len(done.files) - len(done.to_write)
        removed = f", {len(done.to_remove):,} removed" if done.to_remove else ""
        written = counted(len(done.to_write), "file")
        say(f"{done.folder}: {written} written, {unchanged:,} unchanged{removed}.")


def _report_stale_files(plans: Sequence[OutputPlan]) -> None:
    """List the files that generating would change, and exit 1 if there are any."""
    for plan in plans:
        stale = [*plan.to_write, *plan.to_remove]
        for name in stale:
            say(f"stale: {plan.folder / name}")
        say(f"{plan.folder} is {'stale: run again without --check' if stale else 'up to date'}.")
    if any(plan.is_stale for plan in plans):
        sys.exit(FOUND_PROBLEMS)


@contextmanager
def _progress_bar() -> Iterator[Callable[[int], None]]:
    """Show a progress bar on a terminal, and yield the function to call after each page."""
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(length=1, label="Pages", file=sys.stderr, hidden=is_hidden) as bar:

        def on_page(total: int) -> None:
            bar.length = total
            bar.update(1)

        yield on_page
