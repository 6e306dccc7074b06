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
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.output import replace_files
from apidefgen.rules import Severity


@click.command()
@options.library_option
@options.op_source_option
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
    """Write the OpList of compiled libraries or of C++. By default, the config's are used."""
    from apidefgen.load.libraries import expand_libraries

    if installed and flags["libraries"]:
        raise click.UsageError("give --library or --installed, not both")
    if flags["op_sources"] and (installed or (flags["libraries"] and not check)):
        raise click.UsageError("--op-source needs --check to go with --library, and no --installed")
    is_named = installed or flags["libraries"]
    config = Settings() if is_named and not check else _config(flags)
    op_sources = () if installed else flags["op_sources"] or config.op_sources
    uses_config = not is_named and (check or not flags["op_sources"])
    libraries = expand_libraries(config.libraries if uses_config else flags["libraries"])
    is_compiled = bool(libraries or installed)
    if not (is_compiled or op_sources):
        raise click.UsageError("give --library FILE.so, --op-source PATH, or --installed")
    if kernels_out and not is_compiled:
        raise click.UsageError("--kernels needs compiled libraries")
    outputs = [path.resolve() for path in (out, kernels_out) if path]
    if any(library.resolve() in outputs for library in libraries):
        raise click.UsageError("--out or --kernels names the library itself")
    if len(set(outputs)) < len(outputs):
        raise click.UsageError("--out and --kernels name the same file")
    if check:
        settings = _files_to_check(replace(config, op_sources=op_sources), out, kernels_out)
        _check(settings, libraries if is_compiled else None, python, timeout, format)
    elif format != "text":
        raise click.UsageError("--format can only be used with --check")
    elif is_compiled:
        _write(libraries, python, timeout, out, kernels_out)
    else:
        _write_registered(replace(config, ops=(), op_sources=op_sources), out)


def _config(flags: options.ProjectFlags) -> Settings:
    """Return the config's settings. Here `--op-source` does not drop the files to check."""
    return options.settings_from({**flags, "op_sources": ()})


def _write_registered(settings: Settings, out: Path | None) -> None:
    """Write or print the OpList of the C++, unless an op would be missing from it."""
    from apidefgen.load.files import DISK
    from apidefgen.load.registrations.op_list import encode_op_list
    from apidefgen.load.registry import OpInputs, load_registry
    from apidefgen.project.loading import require_files

    inputs = OpInputs.find(settings, DISK)
    require_files(inputs.missing)
    if out and out.resolve() in map(Path.resolve, map(Path, inputs.source_files)):
        raise click.UsageError("--out names the C++ file itself")
    registry = load_registry(inputs, DISK, None)
    Diagnostics(replace(d, severity=Severity.ERROR) for d in registry.diagnostics).raise_errors()
    op_list = encode_op_list(registry.registrations, binary=bool(out and out.suffix == ".pb"))
    if out:
        replace_files({out.resolve(): op_list})
        say(f"Wrote {out}.")
    else:
        click.echo(op_list, nl=False)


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
        settings = Settings(ops=(out,), op_sources=settings.op_sources, runtime=settings.runtime)
    elif out and not kernels:
        settings = replace(settings, kernels=None)
    if not (settings.ops or settings.op_sources):
        raise RunError(
            "there is no OpList to check", "name it with --out, or in the config's 'ops'"
        )
    every_change = ReviewSettings(fail_on="note")
    kernels = kernels or settings.kernels
    return replace(settings, kernels=kernels, only=(), exclude=(), models=(), review=every_change)


def _check(
    settings: Settings,
    libraries: Sequence[Path] | None,
    python: str | None,
    timeout: float,
    format: str,
) -> None:
    """Compare the stored files, the libraries and the C++, and exit 1 if any two differ.

    `libraries` is None if there is only C++, and empty for TensorFlow itself.
    """
    from apidefgen.review.freshness import check_freshness
    from apidefgen.review.run import review_change

    checks = check_freshness(settings, libraries, python=python, timeout=timeout)
    stale = [each for each in checks if each.is_stale]
    if stale or format != "text":
        outcome = review_change((stale or checks)[0].comparison, allow_unreadable_base=True)
        click.echo(report(outcome, format, settings.folder).rstrip("\n"))
    for each in checks:
        say(each.verdict)
    if stale:
        sys.exit(FOUND_PROBLEMS)
