"""Sorts functions and hand-written modules into the package's namespaces."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from apidefgen.source import Location
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.naming import FunctionName


class WrapperModule(NamedTuple):
    """A hand-written module whose `__all__` is added to the namespace of its folder."""

    path: tuple[str, ...]
    exports: Mapping[str, Location]


@dataclass
class Namespace:
    """One generated module."""

    path: tuple[str, ...]
    functions: list[tuple[Symbol, FunctionName]] = field(default_factory=list)
    #: The generated namespaces directly inside it.
    submodules: list[str] = field(default_factory=list)
    wrappers: list[WrapperModule] = field(default_factory=list)
    #: Whether it is a folder, as it must be to hold other files.
    is_package: bool = False

    @property
    def file_name(self) -> str:
        return "/".join([*self.path, "__init__"] if self.is_package else self.path) + ".py"

    @property
    def root(self) -> str:
        """Return the dots that lead from this module to the package in a relative import."""
        return "." * (len(self.path) + self.is_package)

    @property
    def defined_names(self) -> set[str]:
        names = {name.function for _, name in self.functions} | set(self.submodules)
        return names.union(*([*module.exports, module.path[-1]] for module in self.wrappers))


def namespaces_of(
    api: Api, wrappers: Iterable[WrapperModule], copied_files: Iterable[str]
) -> list[Namespace]:
    """Return the namespaces that hold a function or a wrapper, and their parents."""
    found: dict[tuple[str, ...], Namespace] = {(): Namespace((), is_package=True)}

    def namespace(path: tuple[str, ...]) -> Namespace:
        if path not in found:
            parent = namespace(path[:-1])
            parent.submodules = sorted([*parent.submodules, path[-1]])
            parent.is_package = True
            found[path] = Namespace(path)
        return found[path]

    functions = [(op, name) for op in api.ops.values() for name in op.names]
    functions += [(op, op.raw_name) for op in api.ops.values() if op.raw_name]
    for op, name in sorted(functions, key=lambda function: function[1].path):
        namespace(name.module).functions.append((op, name))
    for module in wrappers:
        namespace(module.path[:-1]).wrappers.append(module)
    for file_name in copied_files:
        for folder in PurePosixPath(file_name).parents:
            if folder.parts in found:
                found[folder.parts].is_package = True
    return list(found.values())
