"""Collects what all the code of a package assigns to its variables and attributes."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from apidefgen.pysource.classes import Hierarchy
from apidefgen.pysource.definitions import SELF, SUPER, Body, Class, Module, Reference, Scope, Value
from apidefgen.pysource.names import Names
from apidefgen.pysource.scanning import code_of


class Assignments:
    """Every assignment to a name of a module or class, wherever in the package it is."""

    def __init__(self, bodies: Sequence[Body], names: Names, hierarchy: Hierarchy) -> None:
        self._bodies, self._names, self._hierarchy = bodies, names, hierarchy

    def to(self, scope: Scope, name: str) -> list[tuple[tuple[Reference, ...], Body]]:
        """Return each assignment to a name: what it may assign, and the code that has it."""
        return self._stores.get((scope.name, name), [])

    def is_certain(self, value: Value) -> bool:
        """Return whether a value is assigned once and always, and no code changes it."""
        stores = self.to(value.parent, value.short_name)
        is_assigned_once = len(value.statements) <= 1 and len(stores) == 1
        is_always = value.is_unconditional and value.expression is not None
        return is_always and is_assigned_once and value not in self._changed

    @cached_property
    def extended_modules(self) -> dict[Module, Body]:
        """Map each module that `setattr` may give computed names to the code that does so.

        That code has the module itself as a value, and calls `setattr` or a function that does.
        """
        setters = {each for each in self._bodies if code_of(each).sets_attributes}
        names = {each.name.rpartition(".")[2] for each in setters}
        found: dict[Module, Body] = {}
        for body in self._bodies:
            uses = code_of(body).uses
            calls = (each for each in uses if each.call and each.reference[-1] in names)
            if body in setters:
                values = [each for each in uses if isinstance(each.node, ast.expr)]
            else:
                passed = {
                    node
                    for each in calls
                    if each.call and self._static_target(each.reference, body) in setters
                    for node in ast.walk(each.call)
                }
                values = [each for each in uses if each.node in passed]
            for each in values:
                if isinstance(target := self._static_target(each.reference, body), Module):
                    found.setdefault(target, body)
        return found

    @cached_property
    def _stores(self) -> dict[tuple[str, str], list[tuple[tuple[Reference, ...], Body]]]:
        stores = defaultdict(list)
        for writer in self._bodies:
            for target, values in code_of(writer).stores:
                if isinstance(scope := self._static_target(target[:-1], writer), Module | Class):
                    stores[scope.name, target[-1]].append((values, writer))
        return stores

    @cached_property
    def _changed(self) -> set[object]:
        """Return the values that are changed in place, or assigned through a subclass."""
        changed: set[object] = set()
        for writer in self._bodies:
            code = code_of(writer)
            for target in [*code.mutated, *(each.target for each in code.stores)]:
                scope = self._static_target(target[:-1], writer)
                if isinstance(scope, Class):
                    member = self._hierarchy.members(scope).get(target[-1])
                    if member and member.parent is not scope:
                        changed.add(member)
            changed.update(self._static_target(each, writer) for each in code.mutated)
        return changed

    def _static_target(self, reference: Reference, writer: Body) -> object:
        """Follow a reference through names alone, with `self` standing for its class."""
        found: object
        if not reference or reference[0] == SUPER:
            return None
        if reference[0] == SELF:
            found, rest = getattr(writer, "parent", None), reference[1:]
        else:
            found, rest, _ = self._names.follow(reference)
        for name in rest:
            found = self._hierarchy.members(found).get(name) if isinstance(found, Class) else None
        return found
