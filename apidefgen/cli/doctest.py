"""The `doctest` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.cli.lint import print_findings
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError, counted, in_file_order

if TYPE_CHECKING:
    from apidefgen.project.loading import Project


@click.command()
@options.input_options
@options.library_option
@options.naming_options
@click.option(
    "--only",
    "chosen",
    metavar="GLOB",
    multiple=True,
    help="Run only the examples of matching ops and hand-written names. Can be repeated.",
)
@click.option(
    "--exclude",
    "skipped",
    metavar="GLOB",
    multiple=True,
    help="Skip the examples of matching ops and hand-written names. Can be repeated.",
)
@options.python_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, max=86_400, min_open=True),
    default=60,
    help="The time limit for the examples of one op or docstring. By default, 60.",
)
@options.format_option("text", "json", "github", "sarif")
def doctest(
    chosen: tuple[str, ...],
    skipped: tuple[str, ...],
    python: str | None,
    timeout: float,
    format: str,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Run the >>> examples in the docs, and check their output.

    This covers ops and hand-written modules. No other command runs their examples.
    """
    try:
        settings = options.settings_from(flags)
        findings = _run(settings, chosen, skipped, python or sys.executable, timeout)
    except InputError as error:
        findings = list(error.diagnostics)
    print_findings(findings, format)
    if findings:
        sys.exit(FOUND_PROBLEMS)


def _run(
    settings: Settings, only: Sequence[str], exclude: Sequence[str], python: str, timeout: float
) -> list[Diagnostic]:
    """Generate the package in a temporary folder, run the examples, and return the failures."""
    from apidefgen.doctest import Environment, check_examples, find_examples
    from apidefgen.generate.package import plan_package
    from apidefgen.processes import temporary_folder

    found = Diagnostics()
    with temporary_folder() as folder:
        stubs = replace(settings.stubs, out=folder)
        project = _load(replace(settings, stubs=stubs, targets={}), python)
        groups = find_examples(project.python, only, exclude, found)
        # The package keeps all its ops, since one op's example may call another.
        plan_package(project).apply()
        environment = Environment(python, settings.package, folder, timeout)
        count = check_examples(groups, environment, found)
    ops = sum(group.module is None for group in groups)
    docstrings = f" and {counted(len(groups) - ops, 'docstring')}" if settings.stubs.modules else ""
    say(f"Ran {counted(count, 'example')} of {counted(ops, 'op')}{docstrings}.")
    return in_file_order(found)


def _load(settings: Settings, python: str) -> Project:
    """Load the project. Without an OpList, extract the ops with the given Python's TensorFlow."""
    from apidefgen.extract import extract_op_list
    from apidefgen.project.loading import load_what_exists

    extracted = None
    if settings.libraries and not settings.ops:
        extracted = {"<extracted ops>": extract_op_list(settings.libraries, python=python)}
    project = load_what_exists(settings, extracted=extracted)
    project.require_inputs()
    options.stop_at_errors(project.diagnostics)
    return project
