"""Runs examples in the environment that has TensorFlow, so it imports nothing of ours.

Its argument is a folder that holds `request`. It appends a line of JSON to `events` there after
each step, so whatever follows the last line is what crashed or hung.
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

_SECONDS_TO_IMPORT = 600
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


def main(folder: Path) -> None:
    request = json.loads((folder / "request").read_bytes())
    with open(folder / "events", "a", 1, "utf-8") as events, open(folder / "hang", "w") as hang:

        def report(**event: object) -> None:
            events.write(json.dumps(event) + "\n")

        def end_process_in(seconds: float) -> None:
            # This watchdog is a C thread, so it also ends a kernel that never returns to Python.
            faulthandler.dump_traceback_later(seconds, exit=True, file=hang)

        end_process_in(_SECONDS_TO_IMPORT)
        if names := _import_names(request["package"], request["package_folder"], report):
            for examples in request["ops"]:
                end_process_in(request["timeout"])
                _run_op(examples, names, report)
                report(event="finished")
                if not names["tf"].executing_eagerly():
                    report(event="stopped")  # That is for good, so the rest need a new process.
                    break
    os._exit(0)  # An example may have left threads behind, which Python would wait for.


def _import_names(package: str, folder: str, report: Callable[..., None]) -> dict[str, Any]:
    """What every example has at hand. Empty, after a report, if that cannot be imported."""
    sys.path[0] = folder  # In place of this script's folder.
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


def _run_op(
    examples: list[dict[str, Any]], names: dict[str, Any], report: Callable[..., None]
) -> None:
    variables = {"__name__": "__main__", **names}
    working_folder = os.getcwd()
    with names["np"].printoptions():  # Restores them.
        for example in examples:
            printed, error = _run_example(example["source"], variables)
            if error is None:
                report(event="ran", printed=printed)
                continue
            message = error.msg if isinstance(error, SyntaxError) else str(error)
            report(event="ran", printed=printed, raised=type(error).__name__, message=message)
            if not example["should_raise"]:
                break  # The rest would only miss the names that this one was to set.
    os.chdir(working_folder)


def _run_example(source: str, variables: dict[str, Any]) -> tuple[str, BaseException | None]:
    # AutoGraph needs the source of an example's `tf.function`, and looks for it here.
    file_name = f"<example {next(_example_numbers)}>"
    linecache.cache[file_name] = (len(source), None, source.splitlines(True), file_name)
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            exec(compile(source, file_name, "single"), variables)
    except (Exception, SystemExit) as error:
        return printed.getvalue(), error
    return printed.getvalue(), None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
