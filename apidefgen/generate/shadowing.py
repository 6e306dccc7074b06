"""Finds files in the output folder that Python would confuse with a generated module."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath

from apidefgen.errors import RunError
from apidefgen.output import OutputPlan


def check_no_module_is_shadowed(plan: OutputPlan) -> None:
    """Raise RunError if a file that will stay has the import name of one that we write."""
    ours = {*plan.files, *plan.to_remove, *plan.removed_earlier}
    for name in plan.files:
        if not name.endswith(".py"):
            continue
        for other in _files_of_module(plan, PurePosixPath(name)):
            if other not in ours:
                raise RunError(
                    f"{plan.folder / other} has the same import name as the generated {name}",
                    "Python would load only one of them: move or rename it",
                )


def _files_of_module(plan: OutputPlan, file: PurePosixPath) -> Iterator[str]:
    """Yield the existing files from which Python could import the module that a file defines."""
    module = file.parent if file.name == "__init__.py" else file.with_suffix("")
    if not (module.name and (plan.folder / module.parent).is_dir()):
        return
    if (plan.folder / module / "__init__.py").exists():
        yield f"{module}/__init__.py"
    for name in os.listdir(plan.folder / module.parent):
        if name.partition(".")[0] == module.name and name.endswith((".py", ".so", ".pyd")):
            yield str(module.with_name(name))
