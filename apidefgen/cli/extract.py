"""The `extract` command."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import FOUND_PROBLEMS, say
from apidefgen.cli.review import report
from apidefgen.config.settings import ReviewSettings, Settings
from apidefgen.diagnostics import Diagnostics, first_few
from apidefgen.errors import RunError
from apidefgen.output import replace_files


@click.command()
@options.library_option
@click.option(
    "--installed",
    is_flag=True,
    help="Extract TensorFlow's own ops and release, instead of a library's ops.",
)
@options.python_option
@options.config_option
@click.option(
    "--out",
    type=options.FILE,
    help="The OpList file to write. A '.pb' file is binary. By default, it is printed.",
)
@click.option(
    "--kernels", "kernels_out", type=options.FILE, help="Also record the ops' kernels in this file."
)
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing, and exit 1 if --out and --kernels, or else the config's files, are stale.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(min=0, max=86_400, min_open=True),
    default=300,
    help="How long loading TensorFlow and the libraries may take. By default, 300.",
)
@options.format_option("text", "markdown", "json")
def extract(
    installed: bool,
    python: str | None,
    out: Path | None,
    kernels_out: Path | None,
    check: bool,
    timeout: float,
    format: str,
    **flags: Unpack[options.ProjectFlags],
) -> None:
    """Write the OpList of compiled op libraries. By default, the config's libraries are used."""
    from apidefgen.load.libraries import expand_libraries

    if installed and flags["libraries"]:
        raise click.UsageError("give --library or --installed, not both")
    named = () if installed else flags["libraries"] or options.settings_from(flags).libraries
    libraries = expand_libraries(named)
    if not (libraries or installed):
        raise click.UsageError("give --library FILE.so, or --installed")
    outputs = [path.resolve() for path in (out, kernels_out) if path]
    if any(library.resolve() in outputs for library in libraries):
        raise click.UsageError("--out or --kernels names the library itself")
    if len(set(outputs)) < len(outputs):
        raise click.UsageError("--out and --kernels name the same file")
    if check:
        settings = _files_to_check(options.settings_from(flags), out, kernels_out)
        _check(settings, libraries, python, timeout, format)
    elif format != "text":
        raise click.UsageError("--format can only be used with --check")
    else:
        _write(libraries, python, timeout, out, kernels_out)


def _write(
    libraries: Sequence[Path],
    python: str | None,
    timeout: float,
    out: Path | None,
    kernels_out: Path | None,
) -> None:
    """Extract the ops and kernels, and write them to their files or print the ops."""
    from apidefgen.extract import run_extraction
    from apidefgen.extract.kernel_file import encode_kernel_list

    binary = bool(out and out.suffix == ".pb")
    extraction = run_extraction(libraries, python=python, binary=binary, timeout=timeout)
    files = {out: extraction.op_list} if out else {}
    if kernels_out:
        files[kernels_out] = encode_kernel_list(extraction, binary=kernels_out.suffix == ".pb")
    replace_files({path.resolve(): content for path, content in files.items()})
    # A user who asks only for the kernels does not want the ops to fill the terminal.
    if not out and not (kernels_out and sys.stdout.isatty()):
        click.echo(extraction.op_list, nl=False)
    for path in files:
        say(f"Wrote {path}.")


def _files_to_check(settings: Settings, out: Path | None, kernels: Path | None) -> Settings:
    """Return the settings of a project that has the given files, and selects all their ops."""
    if out and out.resolve() not in [path.resolve() for path in settings.ops]:
        settings = Settings(ops=(out,))
    elif out and not kernels:
        settings = replace(settings, kernels=None)
    if not settings.ops:
        raise RunError(
            "there is no OpList to check", "name it with --out, or in the config's 'ops'"
        )
    every_change = ReviewSettings(fail_on="note")
    kernels = kernels or settings.kernels
    return replace(settings, kernels=kernels, only=(), exclude=(), models=(), review=every_change)


def _check(
    settings: Settings, libraries: Sequence[Path], python: str | None, timeout: float, format: str
) -> None:
    """Compare the stored files with a new extraction, and exit 1 if they are stale."""
    from apidefgen.changes.staleness import find_drift
    from apidefgen.extract import run_extraction
    from apidefgen.project.comparison import Comparison
    from apidefgen.project.loading import load_project
    from apidefgen.review.run import review_change

    stored = load_project(settings)
    # Lint reports errors in the layers. An error in the stored files could hide a difference.
    in_kernels = stored.inputs.kernel_file.diagnostics if stored.inputs.kernel_file else ()
    problems = [*stored.inputs.registry.diagnostics, *in_kernels]
    Diagnostics(found for found in problems if not found.op).raise_errors()
    drift = find_drift(stored, run_extraction(libraries, python=python, timeout=timeout))
    is_stale = bool(drift.stale_ops or drift.stale_kernels)
    if is_stale or format != "text":
        outcome = review_change(Comparison(stored, drift.fresh), allow_unreadable_base=True)
        click.echo(report(outcome, format, settings.folder).rstrip("\n"))
    op_lists = ", ".join(map(str, drift.op_lists))
    verdicts = [(op_lists, "--out", drift.stale_ops)]
    if settings.kernels:
        verdicts.append((str(settings.kernels), "--kernels", drift.stale_kernels))
    for files, flag, stale in verdicts:
        if stale:
            say(f"{files} is stale in {first_few(stale)}: extract it again with {flag}.")
        else:
            say(f"{files} is up to date.")
    if is_stale:
        sys.exit(FOUND_PROBLEMS)
