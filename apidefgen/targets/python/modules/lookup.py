"""Follows a dotted name through imports and generated namespaces to what it names."""

import builtins
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple, TypeAlias

from apidefgen.source import Location
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.modules.model import Function, Value
from apidefgen.targets.python.modules.parsed import Alias, ParsedClass, ParsedModule
from apidefgen.targets.python.modules.reading import HandWritten
from apidefgen.targets.python.modules.scanning import DottedName
from apidefgen.targets.python.names import OWN_NAMES, RUNTIME_TYPES


class ModuleName(NamedTuple):
    """A hand-written module, a folder or a generated namespace."""

    path: DottedName


class Generated(NamedTuple):
    """A generated function."""

    op: Symbol
    name: FunctionName


class Outside(NamedTuple):
    """Something whose source we do not read, such as a part of another library."""

    full_name: str


class Missing(NamedTuple):
    """A name that a module of the package does not have."""

    module: DottedName
    name: str


Target: TypeAlias = Function | ParsedClass | Value | ModuleName | Generated | Outside | Missing


class Lookup:
    """The names of the whole package, generated and hand-written."""

    def __init__(self, api: Api, hand_written: HandWritten) -> None:
        self.package = api.package
        self._root = tuple(api.package.split("."))
        self.modules = {module.path: module for module in hand_written.modules}
        self.namespaces = {each.path: each for each in hand_written.namespaces(api)}
        self._functions = {
            name.path: Generated(op, name)
            for namespace in self.namespaces.values()
            for op, name in namespace.functions
        }
        self._module_paths = {*self.modules, *self.namespaces}
        #: Extension modules, whose names we cannot read.
        self._compiled: set[DottedName] = set()
        for file in map(PurePosixPath, hand_written.files):
            self._module_paths.update(folder.parts for folder in file.parents)
            if file.suffix in (".so", ".pyd"):
                self._compiled.add((*file.parent.parts, file.name.partition(".")[0]))
        self._found: dict[DottedName, Target] = {}
        self._being_followed: set[tuple[DottedName, str]] = set()

    def find(self, name: DottedName) -> Target:
        """Return what a full dotted name, such as `tfops.nn.relu`, refers to."""
        if name in self._found:
            return self._found[name]
        target = self._follow(name)
        if not self._being_followed:  # Inside a cycle of imports, the result may be partial.
            self._found[name] = target
        return target

    def find_in(self, module: DottedName, name: str) -> Target:
        """Return what a dotted name refers to in the code of a module."""
        return self.find((*self._root, *module, *name.split(".")))

    def names_in(self, path: DottedName) -> set[str]:
        """Return the names that a module or namespace defines, for suggestions."""
        names = {each[-1] for each in self._module_paths if each and each[:-1] == path}
        names.update(self.modules[path].members if path in self.modules else ())
        names.update(self.namespaces[path].defined_names if path in self.namespaces else ())
        return names

    def star_names(self, module: ParsedModule) -> Iterator[tuple[str, Location]]:
        """Yield the names that a module imports with `*` from the package's other modules."""
        visited = {module.path}
        for star in module.star_imports:
            names = self._names_for_star(self.find(star.target), visited)
            yield from ((name, star.location) for name in names)

    def _names_for_star(self, target: Target, visited: set[DottedName]) -> list[str]:
        if not isinstance(target, ModuleName) or target.path in visited:
            return []
        visited.add(target.path)
        names: list[str] = []
        if namespace := self.namespaces.get(target.path):
            names += sorted(namespace.defined_names)
        if module := self.modules.get(target.path):
            if module.listed_names is not None:
                return [*names, *module.listed_names]
            names += module.members
            for star in module.star_imports:
                names += self._names_for_star(self.find(star.target), visited)
        return [name for name in names if not name.startswith("_")]

    def _follow(self, name: DottedName) -> Target:
        if not self._is_inside(name):
            return Outside(".".join(name))
        path = name[len(self._root) :]
        # In `from .blend import blend`, the first `blend` is the module and not the function.
        depth = max(n for n in range(len(path) or 1) if path[:n] in self._module_paths)
        target: Target = ModuleName(path[:depth])
        for part in path[depth:]:
            if isinstance(target, ModuleName):
                target = self._member(target.path, part)
            elif isinstance(target, Outside):
                longer = f"{target.full_name}.{part}"  # `import acme.text` binds only `acme`.
                target = ModuleName(()) if longer == self.package else Outside(longer)
            elif isinstance(target, ParsedClass) and isinstance(
                method := target.members.get(part), Function
            ):
                target = method
            elif not isinstance(target, Missing):
                return Outside(".".join(name))
        return target

    def _is_inside(self, name: DottedName) -> bool:
        return name[: len(self._root)] == self._root

    def _member(self, path: DottedName, name: str) -> Target:
        if (path, name) not in self._being_followed:
            self._being_followed.add((path, name))
            try:
                if target := self._defined_member(path, name):
                    return target
            finally:
                self._being_followed.remove((path, name))
        if generated := self._functions.get((*path, name)):
            return generated
        if (*path, name) in self._module_paths:
            return ModuleName((*path, name))
        if self._may_have(path, name):
            return Outside(".".join([self.package, *path, name]))
        return Outside(name) if path in self.modules and name in _BUILTINS else Missing(path, name)

    def _defined_member(self, path: DottedName, name: str) -> Target | None:
        """Return what hand-written code binds to the name in a module or namespace."""
        if module := self.modules.get(path):
            if member := module.members.get(name):
                return self.find(member.target) if isinstance(member, Alias) else member
            for star in reversed(module.star_imports):
                if name in self._names_for_star(self.find(star.target), {path}):
                    return self.find((*star.target, name))
        for wrapper in self.namespaces[path].wrappers if path in self.namespaces else ():
            if name in wrapper.exports:
                return self._member(wrapper.path, name)
        return None

    def _may_have(self, path: DottedName, name: str) -> bool:
        """Return whether a module may have a name for which we have no definition."""
        if name.startswith("__") or (*path, name) in self._compiled:
            return True
        if namespace := self.namespaces.get(path):
            result_classes = (op.type_name for op, _ in namespace.functions)
            if name in result_classes or (not path and name in (*OWN_NAMES, *RUNTIME_TYPES)):
                return True
        return path in self.modules and name not in _BUILTINS and bool(self.why_unknown(path))

    def why_unknown(self, path: DottedName) -> str:
        """Return why a hand-written module may have more names than we found, or ""."""
        module = self.modules[path]
        for star in module.star_imports:
            if not self._is_inside(star.target):
                return module.unreadable or f"it imports * from {'.'.join(star.target)}"
        return module.unreadable


_BUILTINS = frozenset(vars(builtins))
