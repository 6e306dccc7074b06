"""The command line: thin commands, with all the printing and the exit codes.

Commands import what they need when they run, so that `--help` and completion answer at once.
"""

import click

from apidefgen.cli import (
    doctest,
    extract,
    fmt,
    generate,
    hooks,
    init,
    inspection,
    lint,
    lsp,
    migrate,
    new,
    review,
    serve,
    usage,
)
from apidefgen.cli.console import MainGroup


@click.group(cls=MainGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="apidefgen", message="apidefgen %(version)s")
def main() -> None:
    """Turn TensorFlow op definitions and ApiDef overrides into a Python package and a site.

    Exit 0: fine. Exit 1: the input has errors, a change is breaking, or --check found a
    difference. Exit 2: could not run.
    """


for command in (
    generate.generate,
    serve.serve,
    inspection.resolve,
    inspection.explain,
    inspection.schema,
    review.review,
    review.changelog,
    migrate.migrate,
    usage.usage,
    lint.lint,
    lsp.lsp,
    doctest.doctest,
    fmt.fmt,
    new.new,
    extract.extract,
    init.init,
    hooks.hook,
):
    main.add_command(command)
