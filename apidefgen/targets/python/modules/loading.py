"""Reads the folder of hand-written modules that `stubs.modules` names."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files, files_under
from apidefgen.targets.python import PythonApi
from apidefgen.targets.python.modules.parsed import ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.modules.scanning import DottedName
from apidefgen.targets.python.package.namespaces import check_hand_written


def read_modules(
    folder: Path | None, files: Files, api: PythonApi, diagnostics: Diagnostics
) -> HandWritten:
    """Read a folder of modules without running them, and report their errors.

    Raises RunError if the folder does not exist.
    """
    if folder is None:
        return HandWritten()
    # These import griffe, which a project without modules does not need.
    from apidefgen.targets.python.modules.lookup import Lookup
    from apidefgen.targets.python.modules.public import build_modules_api

    hand_written = _read_files(folder, files, api.package)
    diagnostics.extend(filter(None, (module.syntax_error for module in hand_written.modules)))
    for module in hand_written.outer_modules:
        for location in module.computed_exports:
            message = "__all__ must be a list of names in quotes"
            diagnostics.report(rules.INVALID_MODULE, location, message)
    check_hand_written(api, hand_written, diagnostics)
    lookup = Lookup(api, hand_written)
    return replace(hand_written, api=build_modules_api(api, hand_written, lookup))


def _read_files(folder: Path, files: Files, package: str) -> HandWritten:
    names = files_under(folder, files)
    if names is None:
        raise RunError(f"no such folder of modules: {folder}")
    python_files = [name for name in names if name.endswith(".py")]
    contents = files.read([str(folder / name) for name in python_files])
    modules = []
    for name, content in zip(python_files, contents, strict=True):
        parts = tuple(name.removesuffix(".py").split("/"))
        if parts[-1] == "__init__" and not (content or b"").strip():
            names.remove(name)  # It only marks a package, and generated namespaces have their own.
        elif all(part.isidentifier() for part in parts):
            modules.append(_parse(str(folder / name), package, parts, content or b""))
    return HandWritten(tuple(names), tuple(modules))


# Both sides of a review, and each reload of a watcher, share the modules that are the same.
@lru_cache(maxsize=2048)
def _parse(file: str, package: str, name: DottedName, content: bytes) -> ParsedModule:
    from apidefgen.targets.python.modules.parsing import parse_module

    return parse_module(file, package, name, content)
