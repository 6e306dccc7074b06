"""The script that runs examples. It imports nothing from apidefgen, which its Python may lack.

Its argument is a folder with a `request` file. After each step it appends a line of JSON to
`events` in that folder, so the step after the last line is the one that crashed or hung.
"""

import faulthandler
import io
import json
import linecache
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from typing import Any

_example_numbers = count(1)
# How the loaders of Linux, macOS and Windows say that a library is not there.
_MISSING_LIBRARY = re.compile(
    r"([^\s'\"(]+\.(?:so|dylib|dll))\b.*(?:No such file|no such file|not found)", re.DOTALL
)


class PackageFinder:
    """Finds the packages under test in their own folders, even where other copies are installed."""

    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self._folders:
            return None
        init = os.path.join(self._folders[name], "__init__.py")
        if os.path.exists(init):
            return spec_from_file_location(name, init)
        namespace = ModuleSpec(name, None, is_package=True)
        namespace.submodule_search_locations = [self._folders[name]]
        return namespace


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
        if names := _import_names(request, report):
            for group in request["groups"]:
                end_process_in(request["timeout"])
                _run_group(group, names, request, report)
                report(event="finished")
                if not names["tf"].executing_eagerly():
                    report(event="stopped")  # Eager mode cannot be turned on again.
                    break
    os._exit(0)  # An example may have left threads behind, which Python would wait for.


def _import_names(request: dict[str, Any], report: Callable[..., None]) -> dict[str, Any]:
    """Import the modules that examples can use, by name. On failure, report it and return {}."""
    del sys.path[0]  # This script's folder.
    sys.path += request["import_folders"]  # For the parents of a package such as `acme.text`.
    sys.meta_path.insert(0, PackageFinder(request["packages"]))
    if find_spec("tensorflow") is None:
        report(event="no tensorflow")
        return {}
    try:
        names = {"tf": import_module("tensorflow"), "np": import_module("numpy")}
        sys.dont_write_bytecode = True  # The user's own package is never changed.
        for package in request["packages"]:
            import_module(package)
            top_level = package.partition(".")[0]
            names[top_level] = sys.modules[top_level]
    except Exception as error:
        report(event="import failed", **_describe(error, request))
        return {}
    report(event="ready")
    return names


def _describe(error: BaseException, request: dict[str, Any]) -> dict[str, str]:
    """Return an error's text and, if the package is not built, the part that it lacks."""
    return {"error": f"{type(error).__name__}: {error}", "unbuilt": _unbuilt(error, request)}


def _unbuilt(error: BaseException, request: dict[str, Any]) -> str:
    """Return the library or the module of the package whose absence caused an error, or ""."""
    for cause in filter(None, [error, error.__cause__ or error.__context__]):
        library = _MISSING_LIBRARY.search(str(cause)[:2000])
        if library and type(cause).__name__ in ("NotFoundError", "OSError"):
            return library[1]
    module = (error.name or "") if isinstance(error, ImportError) else ""
    if not module.startswith(tuple(f"{name}." for name in request["packages"])):
        return ""
    if isinstance(error, ModuleNotFoundError):
        return module
    # `from package.core import pybind_module` does not say that a module is missing.
    imported = re.match(r"cannot import name '(\w+)'", str(error))
    is_folder = hasattr(sys.modules.get(module), "__path__")
    return f"{module}.{imported[1]}" if imported and is_folder else ""


def _run_group(
    group: dict[str, Any],
    names: dict[str, Any],
    request: dict[str, Any],
    report: Callable[..., None],
) -> None:
    """Run examples that share variables, and report each."""
    variables, limit = {"__name__": "__main__", **names}, request["max_printed"]
    if group["module"]:
        try:
            variables |= vars(import_module(group["module"]))
        except (Exception, SystemExit) as failure:
            report(event="module failed", **_describe(failure, request))
            return
    if setup_error := _run_example(request["setup"], variables, "exec"):
        report(event="setup failed", **_describe(setup_error, request))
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
            # An example that imports a module by a wrong name is simply wrong.
            if not isinstance(error, ImportError) and (unbuilt := _unbuilt(error, request)):
                report(event="library missing", unbuilt=unbuilt)
                break
            report(event="ran", printed=printed, raised=type(error).__name__, message=message)
            if not should_raise:
                break  # The rest would fail for lack of the variables that this one sets.
    os.chdir(working_folder)


def _run_example(
    source: str, variables: dict[str, Any], mode: str = "single"
) -> BaseException | None:
    """Run code, by default as the interactive prompt does, and return any exception."""
    # AutoGraph needs the source of an example's `tf.function`, and looks for it here.
    file_name = f"<example {next(_example_numbers)}>"
    linecache.cache[file_name] = (len(source), None, source.splitlines(True), file_name)
    try:
        exec(compile(source, file_name, mode), variables)
    except (Exception, SystemExit) as error:
        return error
    return None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
