"""The `doctest` command."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.cli.lint import print_findings
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError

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

    This covers ops and your own Python. No other command runs their examples.
    """
    from apidefgen.doctest.check import check_examples
    from apidefgen.processes import temporary_folder

    python = python or sys.executable
    try:
        settings = options.settings_from(flags)
        with temporary_folder() as folder:
            stubs = replace(settings.stubs, out=folder)
            project = _load(replace(settings, stubs=stubs, targets={}), python)
            findings, summary, unfinished = check_examples(
                project, chosen, skipped, python, timeout
            )
        say(summary)
    except InputError as error:
        findings, unfinished = list(error.diagnostics), None
    if findings or not unfinished:
        print_findings(findings, format)
    if unfinished:
        raise unfinished
    if findings:
        sys.exit(FOUND_PROBLEMS)


def _load(settings: Settings, python: str) -> Project:
    """Load the project. Without an OpList, extract the ops with the given Python's TensorFlow."""
    from apidefgen.extract import extract_op_list
    from apidefgen.project.loading import load_what_exists

    extracted = None
    if settings.libraries and not (settings.ops or settings.op_sources):
        extracted = {"<extracted ops>": extract_op_list(settings.libraries, python=python)}
    project = load_what_exists(settings, extracted=extracted)
    project.require_inputs()
    options.stop_at_errors(project.diagnostics)
    return project
