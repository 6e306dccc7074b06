"""The `lsp` command."""

import sys
from pathlib import Path

import click
from typing_extensions import Unpack

from apidefgen.cli import garbage, options


@click.command()
@options.input_options
@options.kernels_option
@options.naming_options
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Has no effect. Some editors pass it."
)
def lsp(**flags: Unpack[options.ProjectFlags]) -> None:
    """Run the language server for editors. It uses standard input and output."""
    from apidefgen.lsp.handlers import serve
    from apidefgen.lsp.session import Session

    garbage.keep_collecting()
    # The working folder may be removed while the server runs.
    flags["ops"] = tuple(map(Path.absolute, flags["ops"]))
    flags["layers"] = tuple(map(Path.absolute, flags["layers"]))
    if kernels := flags.get("kernels"):
        flags["kernels"] = kernels.absolute()
    session = Session(flags["config"], lambda settings: options.apply_flags(settings, flags))
    sys.exit(serve(session))
