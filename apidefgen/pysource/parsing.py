"""Parses Python files, each only once."""

import ast
import os
import warnings
from collections.abc import Sequence
from importlib.util import decode_source
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.parallel import run_together
from apidefgen.pysource.binding import bind_names
from apidefgen.pysource.definitions import (
    Module,
)
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import check_is_usable

_INVALID_SOURCE = SyntaxError, ValueError, RecursionError, MemoryError
#: Compiling this much takes about as long as starting a process for it.
_BYTES_WORTH_A_PROCESS = 100_000


class File(NamedTuple):
    """A module that is still to be parsed."""

    path: str
    #: The full names of its package and of the module.
    package: str
    name: str
    content: bytes


#: The last two versions of each module. Both sides of a review share the modules that are the same,
#: and so do the reloads of a watcher.
_cache: dict[tuple[str, ...], dict[bytes, Module]] = {}


def parse_modules(files: Sequence[File]) -> list[Module]:
    """Return the module of each file. A syntax error is kept in the module, and is not raised."""
    new = [file for file in files if file.content not in _cache.get(file[:3], {})]

    def parse() -> list[Module]:
        return list(map(_parse_module, new))

    def check() -> list[bool]:
        return list(map(_compiles, new))

    is_large = sum(len(file.content) for file in new) > _BYTES_WORTH_A_PROCESS
    parsed, compiles = run_together(parse, check) if is_large else (parse(), check())
    for file, module, is_valid in zip(new, parsed, compiles, strict=True):
        versions = _cache.setdefault(file[:3], {})
        versions[file.content] = module if is_valid else _parse_module(file, compiles=True)
    modules = []
    for file in files:
        versions = _cache[file[:3]]
        modules.append(versions.pop(file.content))
        _cache[file[:3]] = dict([*versions.items(), (file.content, modules[-1])][-2:])
    return modules


def _compiles(file: File) -> bool:
    """Return whether Python accepts a file. Only its compiler finds a `return` outside a `def`."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python warns about such things as "\d".
            compile(file.content, file.path, "exec", dont_inherit=True)
    except _INVALID_SOURCE:
        return False
    return True


def _parse_module(file: File, *, compiles: bool = False) -> Module:
    """Read one file. With `compiles`, it also gets the error that only the compiler finds."""
    path, package, name, content = file
    module = Module(name, package, Source(path), is_package=os.path.basename(path) == "__init__.py")
    found = Diagnostics()
    if not check_is_usable(path, content, found):
        module.syntax_error = found[0]
        return module
    try:
        text = decode_source(content)
        module.source = Source(path, text, content)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if compiles:
                compile(text, path, "exec", dont_inherit=True)
            module.tree = ast.parse(text)
    except _INVALID_SOURCE as error:
        if isinstance(error, RecursionError | MemoryError):
            message = "this is nested too deeply for Python to parse"
        else:
            message = f"this is not valid Python: {getattr(error, 'msg', error)}"
        found.report(rules.INVALID_MODULE, _error_location(error, module.source, content), message)
        module.syntax_error = found[0]
        return module
    bind_names(module, module.tree.body)
    return module


def _error_location(error: Exception, source: Source, content: bytes) -> Location:
    if source.text is None:
        source = Source(source.path, content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    if isinstance(error, UnicodeDecodeError):
        return source.start_of_line(error.object.count(b"\n", 0, error.start) + 1)
    return source.start_of_line(getattr(error, "lineno", None) or 1)
