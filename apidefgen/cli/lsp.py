"""The `lsp` command."""

import sys

import click
from typing_extensions import Unpack

from apidefgen.cli import garbage, options


@click.command()
@options.input_options
@options.kernels_option
@options.naming_options
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Changes nothing. Some editors pass it."
)
def lsp(**flags: Unpack[options.ProjectFlags]) -> None:
    """Run the language server for editors, on standard input and output."""
    from apidefgen.lsp.handlers import serve
    from apidefgen.lsp.session import Session

    garbage.keep_collecting()
    session = Session(flags["config"], lambda settings: options.apply_flags(settings, flags))
    sys.exit(serve(session))
