"""The `lint` command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, say
from apidefgen.config.settings import Settings, find_config
from apidefgen.diagnostics import Diagnostic, InputError, counted
from apidefgen.errors import RunError
from apidefgen.report import terminal
from apidefgen.rules import RULES, Rule, Severity

if TYPE_CHECKING:
    from apidefgen.lint.fixing import Fixed
    from apidefgen.lint.request import Scope
    from apidefgen.project.loading import Project


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, exists=True))
@options.input_options
@options.kernels_option
@options.naming_options
@click.option(
    "--only",
    "op_globs",
    metavar="GLOB",
    multiple=True,
    help="Report only on ops whose op name or Python name matches. Can be repeated.",
)
@click.option("--base", metavar="REF", help="Report only what is new since this git revision.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes, which do not change the API.")
@click.option("--diff", is_flag=True, help="Show what --fix would change. Exit 1 if it would.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff, include unsafe fixes.")
@options.format_option("text", "json", "github", "sarif")
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
@click.option(
    "--complete-layer",
    "complete_layers",
    type=options.ANY_PATH,
    multiple=True,
    help="A layer that must have an ApiDef for every op. Can be repeated.",
)
@click.option("--baseline", type=options.FILE, help="A file of known findings to ignore.")
@click.option("--write-baseline", is_flag=True, help="Save all findings in the baseline.")
@click.option("--rules", "list_rules", is_flag=True, help="List the rules, and check nothing.")
def lint(
    paths: tuple[Path, ...],
    op_globs: tuple[str, ...],
    base: str | None,
    fix: bool,
    diff: bool,
    unsafe_fixes: bool,
    format: str,
    strict: bool,
    complete_layers: tuple[Path, ...],
    baseline: Path | None,
    write_baseline: bool,
    list_rules: bool,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Check the ApiDefs for problems. With PATHS, report only on those files and folders."""
    if list_rules:
        return _print_rules(format)
    from apidefgen.lint.fixing import fix_project
    from apidefgen.lint.request import Scope
    from apidefgen.lint.run import lint_project

    if write_baseline and (paths or op_globs or base is not None or fix or diff):
        raise click.UsageError(
            "--write-baseline cannot be used with PATHS, --only, --base, --fix or --diff"
        )
    if unsafe_fixes and not (fix or diff):
        raise click.UsageError("--unsafe-fixes needs --fix or --diff")
    if diff and format != "text":
        raise click.UsageError("--diff cannot be used with --format")
    if paths and not (flags["config"] or flags["ops"]):
        flags["config"] = find_config() or find_config(paths[0])

    def with_flags(settings: Settings) -> Settings:
        section = options.with_given(
            settings.lint, complete_layers=complete_layers, baseline=baseline
        )
        only = settings.only and (*settings.only, *op_globs)
        return replace(options.apply_flags(settings, flags), lint=section, only=only)

    try:
        base_project, project = _load(flags["config"], with_flags, base)
    except InputError as error:  # In the config.
        return _finish(error.diagnostics, format, strict)
    _require_layers(complete_layers, project.settings)
    scope = Scope(paths, op_globs, lint_project(base_project) if base_project else ())
    scope.require_matches(project)
    if not (fix or diff):
        return _finish(_findings(project, scope, write_baseline), format, strict)
    fixed = fix_project(project, scope.findings_of, unsafe=unsafe_fixes)
    if diff:
        return _show_diff(fixed)
    _write(fixed)
    return _finish(fixed.remaining, format, strict)


def _load(
    config: Path | None, with_flags: Callable[[Settings], Settings], base: str | None
) -> tuple[Project | None, Project]:
    """Load the project at the merge base with `base`, if given, and the current project."""
    from apidefgen.load.files import DISK
    from apidefgen.project.loading import load_project, read_settings

    if base is None:
        # The pre-commit hook gives its own view of the disk, without the untracked files.
        files = click.get_current_context().obj or DISK
        return None, load_project(with_flags(read_settings(config or find_config())), files)
    from apidefgen.project.comparison import Request, from_git

    comparison = from_git(Request(config, with_flags), base, None)
    if comparison.base_problem:
        raise RunError(f"cannot read the base: {comparison.base_problem}", "lint without --base")
    comparison.head.require_inputs()
    for remark in comparison.remarks:
        say(remark)
    return comparison.base, comparison.head


def _require_layers(complete_layers: Sequence[Path], settings: Settings) -> None:
    """Raise a usage error if a `--complete-layer` is not one of the project's layers."""
    for layer in complete_layers:
        if layer.resolve() not in [each.resolve() for each in settings.layers]:
            raise click.UsageError(f"--complete-layer {layer} is not one of the layers")


def _findings(project: Project, scope: Scope, write_baseline: bool) -> list[Diagnostic]:
    """Return the findings in scope and not in the baseline, and print how many are left out.

    With `write_baseline`, write the baseline first.
    """
    from apidefgen.lint import baseline
    from apidefgen.lint.run import lint_project

    path = project.settings.lint.baseline
    if write_baseline and not path:
        raise RunError("no baseline is named", "pass --baseline FILE, or set 'lint.baseline'")
    findings = lint_project(project)
    if path:
        if write_baseline:
            baseline.write(findings, path)
        findings, known, fixed = baseline.compare(findings, path)
        say(f"{path} {'now holds' if write_baseline else 'covers'} {counted(known, 'finding')}.")
        if fixed:
            say(f"It lists {fixed:,} more, now fixed. Run --write-baseline to remove them.")
    in_scope = scope.narrow(findings, project)
    if left_out := len(findings) - len(in_scope):
        say(f"Left out {counted(left_out, 'other finding')}.")
    return in_scope


def _write(fixed: Fixed) -> None:
    """Write the fixed files, and print how much was fixed."""
    from apidefgen.output import edit_in_place

    edit_in_place(fixed.files).raise_if_any_skipped()
    say(f"Fixed {_extent(fixed)}.")


def _show_diff(fixed: Fixed) -> None:
    """Print the fixes as a diff. Exit 1 if there are any, or if a file could not be read."""
    for file in fixed.files:
        click.echo("\n".join(map(terminal.format_diff_line, file.diff())))
    unread = [found for found in fixed.remaining if not RULES[found.rule].adjustable]
    print_diagnostics(unread)
    say(f"Would fix {_extent(fixed)}.")
    if fixed.files or unread:
        sys.exit(FOUND_PROBLEMS)


def _extent(fixed: Fixed) -> str:
    """Return how much was fixed, as in "3 findings in 2 files"."""
    if not fixed.files:
        return "nothing"
    return f"{counted(fixed.fix_count, 'finding')} in {counted(len(fixed.files), 'file')}"


def _finish(findings: Sequence[Diagnostic], format: str, strict: bool) -> None:
    """Print the findings. Exit 1 if any is an error or, with `strict`, a warning."""
    print_findings(findings, format)
    if offer := terminal.offer_of_fixes(findings):
        say(offer)
    failing = {Severity.ERROR, Severity.WARNING} if strict else {Severity.ERROR}
    if any(found.severity in failing for found in findings):
        sys.exit(FOUND_PROBLEMS)


def print_findings(
    findings: Sequence[Diagnostic], format: str, rules: Mapping[str, Rule] = RULES
) -> None:
    """Print the findings in the format to standard output, and their count to standard error."""
    from apidefgen.git import repository_root
    from apidefgen.report import machine

    root = repository_root(Path())
    if format == "json":
        click.echo(machine.to_json({"findings": list(map(machine.finding_fields, findings))}))
    elif format == "sarif":
        click.echo(machine.to_json(machine.sarif(findings, rules.values(), root)))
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
