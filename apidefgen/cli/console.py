"""Prints messages and errors, and chooses the exit code for each kind of failure."""

import io
import signal
import sys
from collections.abc import Iterable
from typing import Any

import click

from apidefgen.cli import garbage
from apidefgen.diagnostics import Diagnostic, InputError, counted, in_file_order
from apidefgen.errors import RunError
from apidefgen.report.terminal import format_diagnostic, printable
from apidefgen.rules import Severity

FOUND_PROBLEMS, COULD_NOT_RUN, INTERRUPTED = 1, 2, 130


class MainGroup(click.Group):
    """The top-level command group. It turns expected errors into messages and exit codes."""

    def invoke(self, ctx: click.Context) -> Any:
        if sys.platform != "win32" and signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Otherwise every child seems to exit 0.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            with garbage.paused():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly.
        except (InputError, RunError, OSError) as error:
            ctx.exit(print_failure(error))
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def say(message: str) -> None:
    """Print a message about the run to standard error. Results go to standard output."""
    click.echo(printable(message), err=True)


def print_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for found in in_file_order(diagnostics):
        click.echo(format_diagnostic(found), err=True)


def print_failure(error: InputError | RunError | OSError) -> int:
    """Print an error, and return the exit code that it calls for."""
    if isinstance(error, OSError):
        path = f"{error.filename}: " if error.filename else ""
        error = RunError(f"{path}{error.strerror or error}")
    if isinstance(error, InputError):
        print_diagnostics(error.diagnostics)
        errors = sum(found.severity is Severity.ERROR for found in error.diagnostics)
        say(f"Stopped: {counted(errors, 'error')}.")
        return FOUND_PROBLEMS
    label = click.style("error:", fg="red", bold=True)
    click.echo(f"apidefgen: {label} {printable(error.message)}", err=True)
    if error.suggestion:
        click.echo(f"  {click.style('help:', bold=True)} {printable(error.suggestion)}", err=True)
    return COULD_NOT_RUN
