"""`extract` and `init`."""

from dataclasses import replace
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import options
from apidefgen.cli.console import print_diagnostics, say
from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostics, counted
from apidefgen.output import replace_files


@click.command()
@options.library_option
@click.option("--installed", is_flag=True, help="TensorFlow's own ops, instead of a library's.")
@options.python_option
@options.config_option
@click.option("--out", type=options.FILE, help="The OpList; '.pb' is binary. By default, printed.")
def extract(
    installed: bool, python: str | None, out: Path | None, **flags: Unpack[options.ProjectFlags]
) -> None:
    """Write the OpList of op libraries: by default, of those in the config."""
    from apidefgen.extract import extract_op_list

    if installed and flags["libraries"]:
        raise click.UsageError("give --library or --installed, not both")
    libraries = () if installed else flags["libraries"] or options.settings_from(flags).libraries
    if not (libraries or installed):
        raise click.UsageError("give --library FILE.so, or --installed")
    if out and out.resolve() in [library.resolve() for library in libraries]:
        raise click.UsageError("--out names the library itself")
    op_list = extract_op_list(libraries, python=python, binary=bool(out and out.suffix == ".pb"))
    if out:
        replace_files({out.resolve(): op_list})
        say(f"Wrote {out}.")
    else:
        click.echo(op_list, nl=False)


@click.command()
@options.library_option
@click.option("--ops", type=options.FILE, multiple=True, help="An OpList. Repeats.")
@click.option("--tensorflow", "checkout", type=options.FOLDER, help="A TensorFlow checkout.")
@click.option(
    "--layer",
    "layers",
    type=options.ANY_PATH,
    multiple=True,
    help="A layer that you have already. Repeats. By default, two new ones.",
)
@options.python_option
@options.naming_options
def init(checkout: Path | None, python: str | None, **flags: Unpack[options.ProjectFlags]) -> None:
    """Start a project in this folder, from libraries, OpLists or a TensorFlow checkout."""
    from apidefgen.authoring import scaffold
    from apidefgen.extract import extract_op_list
    from apidefgen.load.files import DISK
    from apidefgen.load.loader import load_inputs
    from apidefgen.project.loading import require_files

    settings = options.apply_flags(Settings(), flags)
    if checkout:
        settings = scaffold.with_checkout(settings, checkout)
    if not (settings.ops or settings.libraries):
        raise click.UsageError("give --library FILE.so, --ops FILE or --tensorflow CHECKOUT")
    scaffold.check_is_free([Path(CONFIG_NAME), *([] if settings.ops else [scaffold.EXTRACTED_OPS])])
    extracted = {}
    if not settings.ops:
        extracted[str(scaffold.EXTRACTED_OPS)] = extract_op_list(settings.libraries, python=python)
    inputs = load_inputs(settings.ops, settings.layers, DISK, extracted=extracted)
    require_files(inputs)
    ops, diagnostics = inputs.ops, Diagnostics(inputs.diagnostics)
    diagnostics.raise_errors()
    print_diagnostics(diagnostics)
    settings = replace(settings, ops=settings.ops or (scaffold.EXTRACTED_OPS,))
    files = scaffold.project_files(settings, ops) | {Path(k): v for k, v in extracted.items()}
    scaffold.check_is_free(files)
    replace_files(files)
    for path in files:
        say(f"Wrote {path}.")
    click.echo(
        f"The project has {counted(len(ops), 'op')}. Next:\n"
        f"  apidefgen generate    writes {settings.stubs.out / settings.package} "
        f"and {settings.docs.out}\n"
        "  apidefgen new OP      starts an override\n"
        "  apidefgen serve       previews the site as you edit"
    )
