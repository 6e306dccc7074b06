"""`lint`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError, counted
from apidefgen.errors import RunError
from apidefgen.report import terminal
from apidefgen.rules import RULES, Severity


@click.command()
@options.input_options
@options.kernels_option
@options.naming_options
@options.format_option("text", "json", "github", "sarif")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option(
    "--complete-layer",
    "complete_layers",
    type=options.ANY_PATH,
    multiple=True,
    help="A layer that must have an ApiDef for every op. Repeats.",
)
@click.option("--baseline", type=options.FILE, help="A file of known findings to leave out.")
@click.option("--write-baseline", is_flag=True, help="Record today's findings in the baseline.")
@click.option("--rules", "list_rules", is_flag=True, help="List the rules, and check nothing.")
def lint(
    format: str,
    strict: bool,
    complete_layers: tuple[Path, ...],
    baseline: Path | None,
    write_baseline: bool,
    list_rules: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Report what is wrong with the ApiDefs."""
    if list_rules:
        return _print_rules(format)
    try:
        findings = _findings(_settings(flags, complete_layers, baseline), write_baseline)
    except InputError as error:  # In the config.
        findings = list(error.diagnostics)
    print_findings(findings, format)
    failing = {Severity.ERROR, Severity.WARNING} if strict else {Severity.ERROR}
    if any(found.severity in failing for found in findings):
        sys.exit(FOUND_PROBLEMS)
    return None


def _settings(
    flags: options.ProjectFlags, complete_layers: tuple[Path, ...], baseline: Path | None
) -> Settings:
    settings = options.settings_from(flags)
    for layer in complete_layers:
        if layer.resolve() not in [each.resolve() for each in settings.layers]:
            raise click.UsageError(f"--complete-layer {layer} is not one of the layers")
    section = options.with_given(settings.lint, complete_layers=complete_layers, baseline=baseline)
    return replace(settings, lint=section)


def _findings(settings: Settings, write_baseline: bool) -> list[Diagnostic]:
    from apidefgen.lint import baseline
    from apidefgen.load.files import DISK
    from apidefgen.project.linting import lint_project
    from apidefgen.project.loading import load_project

    path = settings.lint.baseline
    if write_baseline and not path:
        raise RunError("no baseline is named", "pass --baseline FILE, or set 'lint.baseline'")
    # The pre-commit hook gives its own view of the disk, without the untracked files.
    project = load_project(settings, click.get_current_context().obj or DISK)
    findings = lint_project(project)
    if not path:
        return findings
    if write_baseline:
        baseline.write(findings, path)
    new, known, mended = baseline.compare(findings, path)
    say(f"{path} {'now holds' if write_baseline else 'covers'} {counted(known, 'finding')}.")
    if mended:
        say(f"It lists {mended:,} more, now mended: --write-baseline drops those.")
    return new


def print_findings(findings: Sequence[Diagnostic], format: str) -> None:
    from apidefgen.git import repository_root
    from apidefgen.report import machine

    root = repository_root(Path())
    if format == "json":
        click.echo(machine.to_json({"findings": list(map(machine.finding_fields, findings))}))
    elif format == "sarif":
        click.echo(machine.to_json(machine.sarif(findings, RULES.values(), root)))
    elif format == "github":
        for line in machine.github_annotations(findings, root):
            click.echo(line)
    elif findings:
        click.echo("\n".join(map(terminal.format_diagnostic, findings)))
    say(terminal.tally(findings))


def _print_rules(format: str) -> None:
    from apidefgen.report.machine import to_json

    rules = [
        {"id": rule.id, "severity": rule.severity.value, "reason": rule.reason}
        for rule in RULES.values()
    ]
    if format == "json":
        click.echo(to_json({"rules": rules}))
    else:
        click.echo("\n".join("{id:<27} {severity:<8} {reason}".format(**rule) for rule in rules))
