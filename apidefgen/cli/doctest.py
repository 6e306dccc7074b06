"""`doctest`."""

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
from apidefgen.diagnostics import Diagnostic, InputError, counted

if TYPE_CHECKING:
    from apidefgen.project.loading import Project


@click.command()
@options.input_options
@options.library_option
@options.naming_options
@click.option(
    "--only", "chosen", metavar="GLOB", multiple=True, help="Run only the examples of such ops."
)
@click.option(
    "--exclude", "spared", metavar="GLOB", multiple=True, help="Run no examples of such ops."
)
@options.python_option
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, max=86_400, min_open=True),
    default=60,
    help="How long one op's examples may take. By default, 60.",
)
@options.format_option("text", "json", "github", "sarif")
def doctest(
    chosen: tuple[str, ...],
    spared: tuple[str, ...],
    python: str | None,
    timeout: float,
    format: str,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Run the >>> examples in the ops' docs. No other command runs their code."""
    try:
        settings = options.settings_from(flags)
        findings = _run(settings, chosen, spared, python or sys.executable, timeout)
    except InputError as error:
        findings = list(error.diagnostics)
    print_findings(findings, format)
    if findings:
        sys.exit(FOUND_PROBLEMS)


def _run(
    settings: Settings, only: Sequence[str], exclude: Sequence[str], python: str, timeout: float
) -> list[Diagnostic]:
    from apidefgen.doctest import Environment, check_examples
    from apidefgen.generate.plans import plan_package
    from apidefgen.processes import temporary_folder
    from apidefgen.targets.selection import Selection, require_matches

    with temporary_folder() as folder:
        stubs = replace(settings.stubs, out=folder)
        project = _load(replace(settings, stubs=stubs, targets={}), python)
        require_matches(only, project.python.all_glob_names)
        # The package keeps all its ops, since one op's example may call another.
        plan_package(project).apply()
        chosen = project.python.select(Selection(only, exclude))
        selected = [op for name, op in project.python.bindings.ops.items() if name in chosen]
        outcome = check_examples(
            [op.resolved for op in selected if op.names],
            project.inputs,
            Environment(python, settings.package, folder, timeout),
        )
    examples, ops = (
        counted(outcome.examples_run, "example"),
        counted(outcome.ops_with_examples, "op"),
    )
    say(f"Ran {examples} of {ops}.")
    return outcome.findings


def _load(settings: Settings, python: str) -> Project:
    """Loads the project. Without an OpList, the ops come from the TensorFlow that will run them."""
    from apidefgen.extract import extract_op_list
    from apidefgen.project.loading import load_what_exists

    extracted = None
    if settings.libraries and not settings.ops:
        extracted = {"<extracted ops>": extract_op_list(settings.libraries, python=python)}
    project = load_what_exists(settings, extracted=extracted)
    project.require_inputs()
    options.stop_at_errors(project.diagnostics)
    return project
