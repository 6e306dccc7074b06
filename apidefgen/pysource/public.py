"""Decides which names of a package are its API."""

import ast
import fnmatch
import heapq
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.memo import once_per_object
from apidefgen.pysource.definitions import Alias, External, Module
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import Package, Target
from apidefgen.pysource.scanning import code_of
from apidefgen.source import Location

_TEST_FILE = re.compile(r"(^|/)(tests/|(conftest|test_[^/]*|[^/]*_test)\.py$)")
_UNUSED_IMPORT = re.compile(r"#.*\b(F401|unused-import)\b")
_OPERATORS = "add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"
#: The special methods that users call through Python's syntax, other than those of every object.
_PUBLIC_SPECIAL_METHODS = {
    f"__{name}__"
    for name in (
        *("call", "enter", "exit", "iter", "next", "len", "abs", "neg", "invert"),
        *("aenter", "aexit", "aiter", "anext", "await"),
        *("contains", "getitem", "setitem", "delitem", "lt", "le", "gt", "ge"),
        *_OPERATORS,
        *(f"r{operator}" for operator in _OPERATORS),
    )
}


class Name(NamedTuple):
    """One path at which users can find something."""

    #: Inside the package.
    path: tuple[str, ...]
    target: Target
    #: The entry of `__all__`, the import or the definition that puts it there.
    location: Location


class Privacy:
    """The globs of the full dotted names that are not API, together with all that is below them."""

    def __init__(self, package: str, globs: Sequence[str]) -> None:
        self._package = package
        # `acme.python.*` also covers `acme.python`, which would have nothing in it.
        patterns = [each for glob in globs for each in (glob.removesuffix(".*"), f"{glob}.*", glob)]
        self._pattern = re.compile("|".join(map(fnmatch.translate, patterns))) if globs else None

    def hides(self, path: tuple[str, ...]) -> bool:
        """Return whether a glob covers a path inside the package."""
        return bool(self._pattern and self._pattern.match(".".join([self._package, *path])))


def is_test(file: str) -> bool:
    """Return whether a file is a test, given its path inside the package with `/` separators."""
    return _TEST_FILE.search(file) is not None


def is_public_member(name: str) -> bool:
    """Return whether a member of a class is API."""
    return not name.startswith("_") or name in _PUBLIC_SPECIAL_METHODS


def public_names(package: Package, privacy: Privacy) -> list[Name]:
    """Return the public modules and the names that they offer, with the shortest paths first.

    A module's names are listed at its own path, and at the first path that leads to it. Other paths
    to it are listed without them, since modules that import each other have endless paths.
    """
    pending: list[tuple[int, tuple[str, ...], str]] = []
    found: dict[tuple[str, ...], Name] = {}
    for module in package.modules.values():
        path = module_path(module)
        is_private = privacy.hides(path) or any(part.startswith("_") for part in path)
        if not (path and (is_private or _only_registers_gradients(package, module))):
            heapq.heappush(pending, (len(path), path, module.name))
    listed: set[Module] = set()
    while pending:
        _, home, name = heapq.heappop(pending)
        module = package.modules[name]
        is_own_path = home == module_path(module)
        if module in listed and not is_own_path:
            continue
        listed.add(module)
        if is_own_path and home and module.source.text is not None:
            found.setdefault(home, Name(home, module, module.location))
        for inner, location in offered_names(package, module).items():
            path, target = (*home, inner), package.exported(module, inner)
            if privacy.hides(path):
                continue
            if isinstance(target, Module) and module_path(target) == path and inner[0] != "_":
                continue  # It is in the queue already.
            found[path] = Name(path, target, location)
            if isinstance(target, Module):
                heapq.heappush(pending, (len(path), path, target.name))
    return sorted(found.values(), key=lambda name: (len(name.path), name.path))


def importable_names(package: Package) -> Iterator[Name]:
    """Yield every path at which Python finds something of the package, public or not."""
    for module in package.modules.values():
        if module.path and module.source.text is not None:
            yield Name(module_path(module), module, module.location)
    for module in package.modules.values():
        names = {**_bound_names(package, module), **(package.names.listed_names(module) or {})}
        for name, location in names.items():
            target = package.exported(module, name)
            if _is_own(package, target) and not isinstance(target, Missing):
                yield Name((*module_path(module), name), target, location)


def offered_names(package: Package, module: Module) -> dict[str, Location]:
    """Return the names in `__all__`, or else those that the module defines without a `_`.

    It also offers what it imports from the package in order to pass it on.
    """
    names = {
        name: alias.location
        for name, alias in package.provided.get(module.name, {}).items()
        if isinstance(alias, Alias) and len(alias.target) > 1
    }
    listed = package.names.listed_names(module)
    if listed is not None and not module.computed_exports:
        return {**listed, **names}
    namespace = package.names.namespace(module)
    for name, location in _bound_names(package, module).items():
        member = namespace[name]
        if name.startswith("_"):
            continue
        is_import = isinstance(member, Alias) and member.is_import
        if not is_import or _passes_on(package, module, name):
            names.setdefault(name, location)
    return {**names, **(listed or {})}


def _passes_on(package: Package, module: Module, name: str) -> bool:
    """Return whether a module imports a name for its users, and not for itself.

    An `__init__.py` does. So does a module that never uses the name, if it has no functions or
    classes, or tells linters that the import is meant to be unused.
    """
    if module.is_package:
        return _is_own(package, package.follow((module.name, name)))
    is_facade = not module.definitions
    if not (is_facade or _is_marked_as_unused(module, name)) or name in _used_names(module):
        return False
    target = package.follow((module.name, name))
    # Elsewhere, an unused module is imported for its effects, such as registering gradients.
    return _is_own(package, target) and (is_facade or not isinstance(target, Module))


def _is_marked_as_unused(module: Module, name: str) -> bool:
    text, starts = module.source.text or "", module.source.line_starts
    for statement in module.bindings.get(name, []):
        if isinstance(statement, ast.ImportFrom):
            end = text.find("\n", starts[(statement.end_lineno or 1) - 1])
            if _UNUSED_IMPORT.search(text[starts[statement.lineno - 1] : end if end > 0 else None]):
                return True
    return False


@once_per_object
def _used_names(module: Module) -> set[str]:
    nodes = ast.walk(module.tree) if module.tree else ()
    return {each.id for each in nodes if isinstance(each, ast.Name)}


def module_path(module: Module) -> tuple[str, ...]:
    """Return the parts of a module's name inside its package."""
    return tuple(module.path.split(".")) if module.path else ()


def _bound_names(package: Package, module: Module) -> dict[str, Location]:
    """Return the names that a module's own code binds, including those from `import *`."""
    provided = package.provided.get(module.name, {})
    return {
        name: member.location
        for name, member in package.names.namespace(module).items()
        if not isinstance(member, External)
        and (member is not provided.get(name) or len(getattr(member, "target", ())) > 1)
    }


def _is_own(package: Package, target: Target) -> bool:
    if isinstance(target, External):
        return target.name.startswith(f"{package.name}.")
    return target is not package.modules[package.name]


def _only_registers_gradients(package: Package, module: Module) -> bool:
    """Return whether a module exists only for the effect of importing it."""
    is_for_gradients = module.name.endswith(".gradients") or bool(code_of(module).gradients)
    return is_for_gradients and not module.is_package and not offered_names(package, module)
