"""The command line: thin commands, with all the printing and the exit codes.

Commands import what they need when they run, so that `--help` and completion answer at once.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module

import click

from apidefgen.cli.console import MainGroup

#: The module of each command. Only the module of the command that runs is imported.
_MODULES = {
    "changelog": "review",
    "doctest": "doctest",
    "explain": "inspection",
    "extract": "extract",
    "fmt": "fmt",
    "generate": "generate",
    "hook": "hooks",
    "init": "init",
    "lint": "lint",
    "lsp": "lsp",
    "migrate": "migrate",
    "new": "new",
    "resolve": "inspection",
    "review": "review",
    "schema": "inspection",
    "serve": "serve",
    "usage": "usage",
}


class _Commands(Mapping[str, click.Command]):
    """The commands by name, each imported when it is first looked up."""

    def __getitem__(self, name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


@click.group(
    cls=MainGroup, commands=_Commands(), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="apidefgen", message="apidefgen %(version)s")
def main() -> None:
    """Turn TensorFlow op definitions and ApiDef overrides into bindings, a site and reviews.

    The exit code is 0 on success. It is 1 if the input has errors, a change is breaking, or
    --check found a difference. It is 2 if the command could not run.
    """
