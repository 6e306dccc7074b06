"""The script that runs examples. It imports nothing from apidefgen, which its Python may lack.

Its argument is a folder with a `request` file. After each step it appends a line of JSON to
`events` in that folder, so the step after the last line is the one that crashed or hung.
"""

import faulthandler
import io
import json
import linecache
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

_example_numbers = count(1)


class FreshPackageFinder:
    """Finds the package that was generated for this run, even where an older one is installed."""

    def __init__(self, package: str, folder: str) -> None:
        self._package = package
        self._parent_folder = os.path.join(folder, *package.split(".")[:-1])

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._parent_folder]) if name == self._package else None


class LimitedOutput(io.StringIO):
    """Captures what an example prints, and ends the process if that passes a limit."""

    def __init__(self, limit: int, report: Callable[..., None]) -> None:
        super().__init__()
        self._limit = limit
        self._report = report

    def write(self, text: str) -> int:
        if self.tell() + len(text) > self._limit:
            self._report(event="printed too much")
            os._exit(1)  # The example could catch an exception and go on printing.
        return super().write(text)


def main(folder: Path) -> None:
    request = json.loads((folder / "request").read_bytes())
    with open(folder / "events", "a", 1, "utf-8") as events, open(folder / "hang", "w") as hang:

        def report(**event: object) -> None:
            events.write(json.dumps(event) + "\n")

        def end_process_in(seconds: float) -> None:
            # This watchdog is a C thread, so it also ends a kernel that never returns to Python.
            faulthandler.dump_traceback_later(seconds, exit=True, file=hang)

        end_process_in(request["import_timeout"])
        if names := _import_names(request["package"], request["package_folder"], report):
            for group in request["groups"]:
                end_process_in(request["timeout"])
                _run_group(group, names, request["max_printed"], report)
                report(event="finished")
                if not names["tf"].executing_eagerly():
                    report(event="stopped")  # Eager mode cannot be turned on again.
                    break
    os._exit(0)  # An example may have left threads behind, which Python would wait for.


def _import_names(package: str, folder: str, report: Callable[..., None]) -> dict[str, Any]:
    """Import the modules that examples can use, by name. On failure, report it and return {}."""
    sys.path[0] = folder  # Replaces this script's folder.
    sys.meta_path.insert(0, FreshPackageFinder(package, folder))
    if find_spec("tensorflow") is None:
        report(event="no tensorflow")
        return {}
    try:
        names = {"tf": import_module("tensorflow"), "np": import_module("numpy")}
        import_module(package)
    except Exception as error:
        report(event="import failed", error=f"{type(error).__name__}: {error}")
        return {}
    report(event="ready")
    top_level = package.partition(".")[0]
    return {**names, top_level: sys.modules[top_level]}


def _run_group(
    group: dict[str, Any], names: dict[str, Any], limit: int, report: Callable[..., None]
) -> None:
    """Run examples that share variables, and report each. Each may print `limit` characters."""
    variables = {"__name__": "__main__", **names}
    if group["module"]:
        try:
            variables |= vars(import_module(group["module"]))
        except (Exception, SystemExit) as failure:
            report(event="module failed", error=f"{type(failure).__name__}: {failure}")
            return
    working_folder = os.getcwd()
    with names["np"].printoptions():  # Restores NumPy's print options afterwards.
        for source, should_raise in group["examples"]:
            with redirect_stdout(LimitedOutput(limit, report)) as output:
                error = _run_example(source, variables)
            printed = output.getvalue()
            if error is None:
                report(event="ran", printed=printed)
                continue
            message = error.msg if isinstance(error, SyntaxError) else str(error)[:limit]
            report(event="ran", printed=printed, raised=type(error).__name__, message=message)
            if not should_raise:
                break  # The rest would fail for lack of the variables that this one sets.
    os.chdir(working_folder)


def _run_example(source: str, variables: dict[str, Any]) -> BaseException | None:
    """Run one statement as the interactive prompt does, and return what it raised, if anything."""
    # AutoGraph needs the source of an example's `tf.function`, and looks for it here.
    file_name = f"<example {next(_example_numbers)}>"
    linecache.cache[file_name] = (len(source), None, source.splitlines(True), file_name)
    try:
        exec(compile(source, file_name, "single"), variables)
    except (Exception, SystemExit) as error:
        return error
    return None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
