"""The `init` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import say
from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostics, counted
from apidefgen.errors import RunError
from apidefgen.output import replace_files


@click.command()
@options.library_option
@click.option("--ops", type=options.FILE, multiple=True, help="An OpList file. Can be repeated.")
@click.option("--tensorflow", "checkout", type=options.FOLDER, help="A TensorFlow checkout.")
@click.option(
    "--layer",
    "layers",
    type=options.ANY_PATH,
    multiple=True,
    help="An existing layer. Can be repeated. By default, two new layers are created.",
)
@options.python_option
@options.naming_options
def init(checkout: Path | None, python: str | None, **flags: Unpack[options.ProjectFlags]) -> None:
    """Start a project in this folder. Give it libraries, OpLists or a TensorFlow checkout."""
    from apidefgen.authoring import scaffold
    from apidefgen.extract import extract_op_list
    from apidefgen.generate.folders import package_folder
    from apidefgen.load.files import DISK
    from apidefgen.load.libraries import expand_libraries
    from apidefgen.load.loader import load_inputs
    from apidefgen.project.loading import require_files

    settings = options.apply_flags(Settings(), flags)
    if checkout:
        settings = scaffold.with_checkout(settings, checkout)
    if not (settings.ops or settings.libraries):
        raise click.UsageError("give --library FILE.so, --ops FILE or --tensorflow CHECKOUT")
    scaffold.check_is_free([Path(CONFIG_NAME), *([] if settings.ops else [scaffold.EXTRACTED_OPS])])
    settings = replace(settings, libraries=_without_python_extensions(settings.libraries))
    extracted = {}
    if not settings.ops:
        libraries = expand_libraries(settings.libraries)
        extracted[str(scaffold.EXTRACTED_OPS)] = extract_op_list(libraries, python=python)
    inputs = load_inputs(settings.ops, settings.layers, DISK, extracted=extracted)
    require_files(inputs.missing)
    ops, diagnostics = inputs.ops, Diagnostics(inputs.diagnostics)
    options.stop_at_errors(diagnostics)
    settings = replace(settings, ops=settings.ops or (scaffold.EXTRACTED_OPS,))
    files = scaffold.project_files(settings, ops) | {Path(k): v for k, v in extracted.items()}
    scaffold.check_is_free(files)
    replace_files(files)
    for path in files:
        say(f"Wrote {path}.")
    click.echo(
        f"The project has {counted(len(ops), 'op')}. Next:\n"
        f"  apidefgen generate    writes {package_folder(settings)} "
        f"and {settings.docs.out}\n"
        "  apidefgen new OP      starts an override\n"
        "  apidefgen serve       previews the site as you edit"
    )
    if checkout:
        click.echo(
            f"Most of TensorFlow's ops are hidden, and so only in {settings.package}._internal. "
            f"Set stubs.raw_ops\nin {CONFIG_NAME} to have every op in {settings.package}.raw_ops, "
            "as in tf.raw_ops."
        )


def _without_python_extensions(entries: Sequence[Path]) -> tuple[Path, ...]:
    """Replace each folder or glob that has Python extension modules with its other libraries."""
    from apidefgen.generate.binaries import is_python_extension
    from apidefgen.load.libraries import expand_libraries

    kept: list[Path] = []
    for entry in entries:
        files = () if entry.is_file() else expand_libraries([entry])
        skipped = list(filter(is_python_extension, files))
        for file in skipped:
            say(f"Skipped {file}, which is a Python extension module.")
        if files and len(skipped) == len(files):
            raise RunError(f"{entry} has only Python extension modules", "name an op library")
        kept += [file for file in files if file not in skipped] if skipped else [entry]
    return tuple(kept)
