"""The `serve` command."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

import click
from typing_extensions import Unpack

from apidefgen.cli import garbage, options
from apidefgen.cli.console import print_diagnostics, print_failure, say
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError
from apidefgen.errors import RunError
from apidefgen.report.terminal import format_diagnostic, printable
from apidefgen.rules import Severity

if TYPE_CHECKING:
    from apidefgen.docsite.live import LiveSite
    from apidefgen.project.loading import Project

_MAX_FINDINGS_ON_PAGE = 20


@click.command()
@options.input_options
@options.naming_options
@options.selection_options
@options.templates_option
@click.option("--title", help="The site's name.")
@click.option("--hidden/--no-hidden", default=None, help="Whether hidden ops get pages.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    help="The port to listen on: 8000 by default, or 0 for any free one.",
)
def serve(
    title: str | None, hidden: bool | None, port: int, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Preview the site locally. Open pages reload when you save a file."""
    from apidefgen.docsite.live import LiveSite

    def read_settings() -> Settings:
        settings = options.settings_from(flags)
        return replace(settings, docs=options.with_given(settings.docs, title=title, hidden=hidden))

    _run(LiveSite(read_settings), port)


def _run(live: LiveSite, port: int) -> NoReturn:
    from apidefgen.docsite.live_findings import LiveFindings
    from apidefgen.docsite.server import Preview, serving

    findings = LiveFindings(print_diagnostics)
    preview = Preview(_report, lambda site, name: _as_text(findings.for_page(site, name)))

    def build() -> None:
        is_first = not preview.has_site
        # The page comes first, because lint and the history take longer.
        preview.show(live.site())
        if findings.update(_lint(live.project)):
            preview.reload()
        if is_first:
            findings.print_once(live.project.diagnostics)
        if live.update_history():
            preview.show(live.site())

    def show_failure(error: InputError | RunError | OSError) -> None:
        if preview.has_site:
            preview.reload(f"{_report(error)}\n\nThis is the last good build.")
            say("Still serving the last good build.")
        else:
            preview.reload(f"{_report(error)}\n\nThe site appears when you save a fix.")
            say("Waiting for a fix.")

    try:
        build()
    except (InputError, RunError) as error:
        if not (isinstance(error, InputError) or live.has_config):
            raise  # No edit of a file can fix a flag.
        show_failure(error)
    garbage.keep_collecting()
    with serving(preview, port) as url:
        say(f"Serving on {url} (Ctrl+C stops it)")
        while True:
            try:
                live.wait_for_change()
                build()
            except (InputError, RunError, OSError) as error:
                show_failure(error)
            else:
                say("Rebuilt.")


def _lint(project: Project) -> list[Diagnostic]:
    """Return the findings that the baseline does not list, except those that need rendering."""
    from apidefgen.lint.run import lint_layers, lint_project, not_in_baseline

    of_targets = (found for target in project.templated_targets for found in lint_layers(target))
    findings = lint_project(project, slow_findings=of_targets)
    with suppress(RunError):  # An unreadable baseline hides nothing, and must not stop the preview.
        return not_in_baseline(findings, project.settings)
    return findings


def _report(error: InputError | RunError | OSError) -> str:
    """Print an error, and return its text for the page."""
    print_failure(error)
    if isinstance(error, InputError):
        return _as_text([found for found in error.diagnostics if found.severity is Severity.ERROR])
    return f"error: {printable(error)}"


def _as_text(findings: Sequence[Diagnostic]) -> str:
    """Format findings for a page."""
    lines = [format_diagnostic(found) for found in findings[:_MAX_FINDINGS_ON_PAGE]]
    if len(findings) > len(lines):
        lines.append(f"The terminal shows {len(findings) - len(lines):,} more.")
    return click.unstyle("\n".join(lines))
