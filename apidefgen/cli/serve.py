"""`serve`."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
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

_MAX_FINDINGS_ON_PAGE = 20


@click.command()
@options.input_options
@options.naming_options
@options.selection_options
@options.templates_option
@click.option("--title", help="The site's name.")
@click.option("--hidden/--no-hidden", default=None, help="Whether hidden ops get pages.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="By default, 8000.")
def serve(
    title: str | None, hidden: bool | None, port: int, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Preview the site on this machine, and reload it when a file is saved."""
    from apidefgen.docsite.live import LiveSite

    def read_settings() -> Settings:
        settings = options.settings_from(flags)
        return replace(settings, docs=options.with_given(settings.docs, title=title, hidden=hidden))

    _run(LiveSite(read_settings), port)


def _run(live: LiveSite, port: int) -> NoReturn:
    from apidefgen.docsite.server import Preview, serving

    preview = Preview(live.site(), _report)

    def show_history() -> None:
        if live.update_history():
            preview.show(live.site())

    show_history()
    print_diagnostics(warned := live.warnings)
    garbage.keep_collecting()
    with serving(preview, port) as url:
        say(f"Serving on {url} (Ctrl+C stops it)")
        while True:
            try:
                live.wait_for_change()
                preview.show(live.site())
                show_history()
            except (InputError, RunError) as error:
                preview.show(None, f"{_report(error)}\n\nThis is the last good build.")
                say("Still serving the last good build.")
            else:
                print_diagnostics(_new_among(live.warnings, warned))
                warned = live.warnings
                say("Rebuilt.")


def _new_among(findings: list[Diagnostic], earlier: list[Diagnostic]) -> list[Diagnostic]:
    known = {(found.rule, found.message) for found in earlier}
    return [found for found in findings if (found.rule, found.message) not in known]


def _report(error: InputError | RunError) -> str:
    """Prints a failure, and gives its text for the page."""
    print_failure(error)
    if isinstance(error, InputError):
        errors = (found for found in error.diagnostics if found.severity is Severity.ERROR)
        shown = map(format_diagnostic, islice(errors, _MAX_FINDINGS_ON_PAGE))
        return click.unstyle("\n".join(shown))
    return f"error: {printable(error)}"
