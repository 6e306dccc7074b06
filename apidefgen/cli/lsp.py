"""The `lsp` command."""

import gc
import sys

import click
from typing_extensions import Unpack

from apidefgen.cli import options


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

    # A long-running server must collect cycles, but each collection walks the whole model.
    gc.set_threshold(50_000)
    gc.enable()
    session = Session(flags["config"], lambda settings: options.apply_flags(settings, flags))
    sys.exit(serve(session))
