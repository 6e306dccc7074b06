"""Finds the imports that fail because a name is not defined yet, or is not defined any more."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from apidefgen.pysource.definitions import Alias, Definition, External, Module
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import Package
from apidefgen.pysource.scanning import Use, code_of
from apidefgen.source import Location

#: A line and a column.
_Position: TypeAlias = tuple[int, int]
#: How many ways into cycles of imports are tried. A limit keeps the work linear.
_MAX_RERUNS = 50


class EarlyUse(NamedTuple):
    """A use of a name, at a time when the module that defines it has started and not got there."""

    location: Location
    module: Module
    name: str
    #: The module that a user imports to get the error.
    entry: Module


def early_uses(package: Package, entries: Iterable[Module]) -> list[EarlyUse]:
    """Return what fails if a user imports the package, and then one of these modules."""
    importer = _Importer(package)
    importer.run(package.modules[package.name])
    reruns = 0
    for entry in entries:
        in_cycles = importer.run(entry)
        if in_cycles and reruns < _MAX_RERUNS:
            importer.finished -= in_cycles  # Another entry goes through a cycle in another order.
            reruns += 1
    return list(importer.found.values())


def lost_imports(old: Package, new: Package) -> Iterator[tuple[str, Location]]:
    """Yield each full name that `new` still imports, and that only `old` has the source of.

    One version alone cannot tell such a name from a module that its build makes.
    """
    for body in new.bodies:
        for use in code_of(body).uses:
            if use.is_guarded or not isinstance(use.node, ast.alias):
                continue
            name, gone = ".".join(use.reference), new.names.follow(use.reference).target
            if not (isinstance(gone, Missing) and gone.name in name.split(".")):
                continue
            is_unexplained = isinstance(new.follow(use.reference), External)
            if is_unexplained and isinstance(old.follow(use.reference), Definition | Module):
                yield name, body.module.locate(use.node)


def order_of_providers(package: Package) -> list[str]:
    """Return the modules that provide names to others, each after those whose names it uses."""
    importer = _Importer(package, takes_names_early=True)
    for name in package.provided:
        importer.run(package.modules[name])
    return [provider for _, provider in importer.taken]


class _Importer:
    """Goes through the statements that always run, in the order in which Python imports them."""

    def __init__(self, package: Package, *, takes_names_early: bool = False) -> None:
        """With `takes_names_early`, a provided name is imported as soon as it is needed."""
        self._package, self._takes_names_early = package, takes_names_early
        #: Each module with a provider whose names it has by now, in the order in which it got them.
        self.taken: dict[tuple[Module, str], None] = {}
        self.finished: set[Module] = set()
        self.found: dict[Location, EarlyUse] = {}
        #: The modules that are running, with how far each has got.
        self._running: dict[Module, _Position] = {}

    def run(self, entry: Module) -> set[Module]:
        """Import a module, and return the modules that ran while they were a part of a cycle."""
        self._entry = entry
        in_cycles: set[Module] = set()
        stack = [self._with_parents(entry.name)]
        while stack:  # Not recursion, since a chain of imports can be long.
            module = next(stack[-1], None)
            if module is None:
                stack.pop()
            elif module in self._running or module in in_cycles:
                importer = next(reversed(self._running), module)
                if not f"{importer.name}.".startswith(f"{module.name}."):  # A parent always runs.
                    in_cycles.update(self._running)
            elif module not in self.finished:
                stack.append(self._execute(module))
        return in_cycles

    def _with_parents(self, name: str) -> Iterator[Module]:
        parts = name.split(".")
        names = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return (self._package.modules[each] for each in names if each in self._package.modules)

    def _execute(self, module: Module) -> Iterator[Module]:
        """Yield each module that a module imports, at the point at which it does."""
        self._running[module] = 0, 0
        for member in self._package.provided.get(module.name, {}).values():
            if isinstance(member, Alias):
                yield from self._take(module, member)
        uses = [use for use in code_of(module).uses if not (use.is_guarded or use.is_conditional)]
        for use in sorted(uses, key=_start):
            self._running[module] = _start(use)
            if isinstance(use.node, ast.alias):
                yield from self._with_parents(use.reference[0])
            yield from self._check(module, use)
            if isinstance(use.node, ast.alias):  # `from a import b` also imports a submodule.
                yield from self._with_parents(".".join(use.reference))
        del self._running[module]
        self.finished.add(module)

    def _take(self, module: Module, provided: Alias) -> Iterator[Module]:
        yield from self._with_parents(provided.target[0])
        self.taken.setdefault((module, provided.target[0]))

    def _check(self, user: Module, use: Use) -> Iterator[Module]:
        for module, name in self._package.names.follow(use.reference).steps:
            if module is user or module not in self._running or not self._comes_later(module, name):
                continue
            provided = self._package.provided.get(module.name, {}).get(name)
            if self._takes_names_early and isinstance(provided, Alias):
                yield from self._take(module, provided)
            else:
                location = user.locate(use.node)
                self.found.setdefault(location, EarlyUse(location, module, name, self._entry))
            return

    def _comes_later(self, module: Module, name: str) -> bool:
        """Return whether a running module is still to bind a name."""
        if provided := self._package.provided.get(module.name, {}).get(name):
            target = provided.target if isinstance(provided, Alias) else ()
            return len(target) > 1 and (module, target[0]) not in self.taken
        member = self._package.names.namespace(module).get(name)
        if member is None or f"{module.name}.{name}" in self._package.modules:
            return False
        # Any star import may be the first to bind it.
        stars = [(each.location.line + 1, 0) for each in module.star_imports]
        ends = [_end(each) for each in module.bindings.get(name, [])]
        return min([*stars, *ends], default=(0, 0)) > self._running[module]


def _start(use: Use) -> _Position:
    return use.node.lineno, use.node.col_offset


def _end(statement: ast.stmt) -> _Position:
    return statement.end_lineno or 0, statement.end_col_offset or 0
