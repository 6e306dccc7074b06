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
            unread = self._star_sources(module)
            self._namespaces |= {each: self._own_names(each) for each in unread}
            sizes: list[int] = []
            # In a cycle of imports, names need another round to reach every module.
            while sizes != (sizes := [len(self._namespaces[each]) for each in unread]):
                for each in unread:
                    if each.star_imports:
                        self._namespaces[each] = self._with_star_imports(each)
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

    def _star_sources(self, start: Module) -> list[Module]:
        """Return a module after those from which it gets `*`, without the ones already read."""
        found: list[Module] = []
        seen, stack = {start}, [(start, iter(start.star_imports))]
        while stack:
            star = next(stack[-1][1], None)
            other = star and self._modules.get(star.target[0])
            if star is None:
                found.append(stack.pop()[0])
            elif other and other not in seen and other not in self._namespaces:
                seen.add(other)
                stack.append((other, iter(other.star_imports)))
        return found

    def _own_names(self, module: Module) -> dict[str, Member]:
        names = dict(self._provided.get(module.name, {}))
        for name, member in module.members.items():
            if not (name in names and getattr(member, "target", ()) == (module.name, name)):
                names[name] = member
        return names

    def _with_star_imports(self, module: Module) -> dict[str, Member]:
        """Add the names from `import *`. Of two bindings of a name, the later one wins."""
        names = self._own_names(module)
        for star in module.star_imports:
            if (other := self._modules.get(star.target[0])) is None:
                continue
            theirs, listed, line = (
                self._namespaces[other],
                self.listed_names(other),
                star.location.line,
            )
            offered = [*self._provided.get(other.name, ())]
            if listed is None or other.computed_exports:
                offered += theirs
            for name in [*(each for each in offered if each[0] != "_"), *(listed or ())]:
                member = theirs.get(name)
                # Going straight to where a name is bound keeps a long chain of stars cheap.
                target: Reference = (other.name, name)
                if isinstance(member, Alias) and member is not other.members.get(name):
                    target = member.target
                statements = module.bindings.get(name)
                is_rebound = statements and statements[-1].lineno >= line
                if not is_rebound and target != (module.name, name):
                    names[name] = Alias(target, star.location, is_import=True)
        return names
