"""Follows a name through the imports of a package's modules."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from apidefgen.pysource.definitions import (
    CALL,
    Alias,
    Class,
    External,
    Function,
    Member,
    Module,
    Reference,
    Value,
)
from apidefgen.source import Location


@dataclass(frozen=True)
class Missing:
    """A name for which a module of the package has no definition."""

    module: Module
    name: str


Named: TypeAlias = Module | Function | Class | Value | External | Missing


class Route(NamedTuple):
    """Where a reference leads, as far as imports and nested classes can take it."""

    target: Named
    #: The attributes and calls that are left.
    rest: tuple[str, ...]
    #: Each module on the way, with the name that was taken from it.
    steps: list[tuple[Module, str]]


class Names:
    """The names of all the modules of a package."""

    def __init__(
        self, modules: Mapping[str, Module], provided: Mapping[str, Mapping[str, Member]]
    ) -> None:
        self._modules, self._provided = modules, provided
        self._namespaces: dict[Module, dict[str, Member]] = {}
        self._listed: dict[Module, dict[str, Location] | None] = {}

    def namespace(self, module: Module) -> dict[str, Member]:
        """Return the names that a module has once it has run, including those from `import *`."""
        if module not in self._namespaces:
            own = {**self._provided.get(module.name, {})}
            for name, member in module.members.items():
                if not (name in own and getattr(member, "target", ()) == (module.name, name)):
                    own[name] = member
            self._namespaces[module] = own  # A cycle of imports sees only these.
            if module.star_imports:
                self._namespaces[module] = self._with_star_imports(module, own)
        return self._namespaces[module]

    def listed_names(self, module: Module) -> dict[str, Location] | None:
        """Return the names in a module's `__all__`, or None if it has none."""
        if not module.listed_modules:
            return module.listed_names
        if module not in self._listed:
            names = self._listed[module] = dict(module.listed_names or {})
            for reference in module.listed_modules:
                if isinstance(other := self.follow(reference).target, Module):
                    names.update(self.listed_names(other) or {})
        return self._listed[module]

    def follow(self, reference: Reference) -> Route:
        """Follow a reference until it reaches a definition, a call, or a name that is missing."""
        current = self._import(reference[0])
        pending = list(reversed(reference[1:]))
        steps: list[tuple[Module, str]] = []
        # The aliases that are being followed, each with the number of parts that come after it.
        active: dict[tuple[Module, str], int] = {}
        while pending and pending[-1] != CALL:
            while active and next(reversed(active.values())) >= len(pending):
                active.popitem()
            name = pending[-1]
            if isinstance(current, External):
                longer = f"{current.name}.{name}"  # `import acme.text` binds only `acme`.
                current = self._modules.get(longer) or External(longer)
            elif isinstance(current, Module):
                steps.append((current, name))
                member = self.namespace(current).get(name)
                if isinstance(member, Alias) and (current, name) not in active:
                    active[current, name] = len(pending) - 1
                    current = self._import(member.target[0])
                    pending[-1:] = reversed(member.target[1:])
                    continue
                if isinstance(member, Alias):  # A cycle, as in `from . import a` in `__init__.py`.
                    member = self._earlier_member(current, name)
                if member is None or isinstance(member, Alias):
                    submodule = self._modules.get(f"{current.name}.{name}")
                    current = submodule or Missing(current, name)
                else:
                    current = member
            elif isinstance(current, Class) and isinstance(
                inner := current.members.get(name), Class
            ):
                current = inner
            else:
                break
            pending.pop()
        return Route(current, tuple(reversed(pending)), steps)

    def _earlier_member(self, module: Module, name: str) -> Member | None:
        """Return what a name was before an import bound it to itself."""
        own = module.members.get(name)
        if own and not isinstance(own, Alias):
            return own
        return self._provided.get(module.name, {}).get(name)

    def _import(self, name: str) -> Named:
        if name in self._modules:
            return self._modules[name]
        parent = name
        while "." in parent:
            parent, _, child = parent.rpartition(".")
            if parent in self._modules:
                return Missing(self._modules[parent], child)
        return External(name)

    def _with_star_imports(self, module: Module, own: dict[str, Member]) -> dict[str, Member]:
        """Add the names from `import *`. Of two bindings of a name, the later one wins."""
        imported: dict[str, Alias] = {}
        visited = {module}
        for star in reversed(module.star_imports):
            pending = [star]
            while pending:
                other = self._modules.get(pending.pop().target[0])
                if other is None or other in visited:
                    continue
                visited.add(other)
                for name in self._star_names(other):
                    imported.setdefault(name, Alias((other.name, name), star.location, True))
                if other.listed_names is None or other.computed_exports:
                    pending += other.star_imports
        names = dict(own)
        for name, alias in imported.items():
            statements = module.bindings.get(name)
            if not statements or statements[-1].lineno < alias.location.line:
                names[name] = alias
        return names

    def _star_names(self, module: Module) -> list[str]:
        """Return what `import *` takes from a module, apart from its own star imports."""
        listed = self.listed_names(module)
        names = [name for name in self._provided.get(module.name, {}) if not name.startswith("_")]
        if listed is None or module.computed_exports:
            names += [name for name in module.members if not name.startswith("_")]
        return [*names, *(listed or {})]
