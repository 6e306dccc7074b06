"""The `migrate` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from typing_extensions import Unpack

from apidefgen.cli import garbage, options
from apidefgen.cli.console import FOUND_PROBLEMS, print_diagnostics, say
from apidefgen.cli.fmt import write_or_show
from apidefgen.cli.lint import print_findings
from apidefgen.diagnostics import counted, in_file_order
from apidefgen.errors import RunError
from apidefgen.rules import Severity

if TYPE_CHECKING:
    from apidefgen.changes.plan.model import Plan
    from apidefgen.migrate.run import MigratedFile


@click.command()
@click.argument("paths", nargs=-1, type=options.ANY_PATH)
@options.base_options
@click.option(
    "--plan", "plan_file", type=options.FILE, help="Apply this plan. It needs no project."
)
@click.option("--save-plan", type=options.FILE, help="Write the changes to this file, as a plan.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show the changes.")
@click.option("--once", is_flag=True, help="Also make rewrites that a second run would undo.")
@options.format_option("text", "json", "github", "sarif")
@options.input_options
@options.naming_options
def migrate(
    paths: tuple[Path, ...],
    base: str | None,
    head: str | None,
    base_dir: Path | None,
    plan_file: Path | None,
    save_plan: Path | None,
    check: bool,
    diff: bool,
    once: bool,
    format: str,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Update the Python code in PATHS after an API change.

    It replaces deprecated names and keywords in Python files, notebooks and ApiDef examples. With
    --base, --base-dir or --plan, it also rewrites code that was written for the older API.
    Exit 1 means that some code has to be changed by hand.
    """
    if not (paths or save_plan):
        raise click.UsageError("name the files or folders to migrate, or give --save-plan")
    if plan_file and (base or head or base_dir or save_plan or any(flags.values())):
        raise click.UsageError("--plan cannot be used with --save-plan, or with project options")
    if save_plan and (check or diff):
        raise click.UsageError("--save-plan cannot be used with --check or --diff")
    if diff and format != "text":
        raise click.UsageError("--diff cannot be used with --format")
    from apidefgen.migrate.plan_file import read_plan, write_plan

    if plan_file:
        plan, modules = read_plan(plan_file), None
    else:
        plan, modules = _plan_from_project(base, head, base_dir, flags)
    if save_plan:
        write_plan(plan, save_plan)
        say(
            f"{save_plan}: a plan for {counted(len(plan.functions), 'changed or deprecated name')}."
        )
    if not paths:
        return
    from apidefgen.migrate.run import migrate_files
    from apidefgen.migrate.search import find_files

    files = find_files(paths, plan.new_package, warn=say)
    if not files:
        raise RunError(f"no Python files, notebooks or ApiDefs in {', '.join(map(str, paths))}")
    with garbage.collecting():  # The scopes have cycles, which would keep every file's tree.
        migrated = migrate_files(files, plan, once, modules)
    if once and not (check or diff):
        say("Note: do not migrate these files with this change again. That could undo this run.")
    _finish(migrated, len(files), check, diff, format)


def _plan_from_project(
    base: str | None, head: str | None, base_dir: Path | None, flags: options.ProjectFlags
) -> tuple[Plan, Path | None]:
    """Compute the migration plan, and return it with the folder of the hand-written modules."""
    from apidefgen.changes.compare import compare
    from apidefgen.migrate.derive import plan_changes, plan_deprecations
    from apidefgen.project.loading import load_project

    if not (base or head or base_dir):
        project = load_project(options.settings_from(flags))
        return plan_deprecations(project), project.settings.stubs.modules
    comparison = options.compare_projects(
        base, head, base_dir, flags["config"], lambda settings: options.apply_flags(settings, flags)
    )
    for remark in comparison.remarks:
        say(f"Note: {remark}")
    return plan_changes(compare(comparison)), comparison.head.settings.stubs.modules


def _finish(
    migrated: Sequence[MigratedFile], total: int, check: bool, diff: bool, format: str
) -> None:
    """Write or show the changes, print the findings, and exit 1 if anything is left to do."""
    from apidefgen.migrate.rules import RULES

    changed = [file.content for file in migrated if file.content.before != file.content.after]
    is_dry_run = check or diff
    written = write_or_show(changed, check, diff, "would migrate" if check else "migrated")
    skipped = {file.path for file in written.skipped}
    findings = in_file_order(
        found
        for file in migrated
        if file.content.path not in skipped
        for found in (file.findings if is_dry_run else file.findings_after)
    )
    if diff:
        print_diagnostics(findings)
    elif findings or format != "text":
        print_findings(findings, format, RULES)
    say(
        f"{counted(len(written.edited), 'file')} {'would be ' if is_dry_run else ''}migrated, "
        f"{total - len(changed):,} unchanged."
    )
    written.raise_if_any_skipped()
    if (is_dry_run and changed) or any(found.severity is Severity.ERROR for found in findings):
        sys.exit(FOUND_PROBLEMS)
