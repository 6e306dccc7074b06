"""Follows inheritance inside the package, to find a class's members and its constructor."""

from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import griffe

from apidefgen.targets.python.modules.lookup import Lookup, Outside
from apidefgen.targets.python.modules.model import (
    ANY_ARGUMENTS,
    Base,
    Function,
    FunctionKind,
    Parameter,
    Property,
    Value,
)
from apidefgen.targets.python.modules.parsed import ParsedBase, ParsedClass

#: A class of the package, or the full name of any other class.
Ancestor: TypeAlias = ParsedClass | str

_NAMED_TUPLES = {"typing.NamedTuple", "typing_extensions.NamedTuple"}
#: Bases that add no constructor, and no members that the package could change.
_PLAIN_BASES = {"object", "abc.ABC", "typing.Generic", "typing.Protocol", *_NAMED_TUPLES}


class Hierarchy:
    """The inheritance between the package's classes."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._orders: dict[ParsedClass, list[Ancestor]] = {}

    def bases(self, class_: ParsedClass) -> tuple[Base, ...]:
        """Return the direct bases, except `object`."""
        return tuple(
            Base(base, False) if isinstance(base, str) else Base(base.path, True)
            for base in map(self._base, class_.bases)
            if base != "object"
        )

    def order(self, class_: ParsedClass) -> list[Ancestor]:
        """Return the class and its ancestors, in Python's method resolution order."""
        if class_ not in self._orders:
            self._orders[class_] = [class_]  # This ends a cycle, as in `class A(A)`.
            bases: list[Ancestor] = [
                base for base in map(self._base, class_.bases) if base is not class_
            ]
            orders: list[list[Ancestor]] = [
                [base] if isinstance(base, str) else self.order(base) for base in bases
            ]
            with suppress(ValueError):  # There is no such order, and Python rejects the class.
                self._orders[class_] = [class_, *griffe.c3linear_merge(*orders, bases)]
        return self._orders[class_]

    def members(self, class_: ParsedClass) -> dict[str, Function | Property | Value]:
        """Return a class's own and inherited members, by name."""
        members: dict[str, Function | Property | Value] = {}
        for ancestor in self.order(class_):
            if isinstance(ancestor, str):
                continue
            for name, member in ancestor.members.items():
                own = members.setdefault(name, member)
                # As in `inspect.getdoc`, a method without a docstring has that of its base.
                if isinstance(own, Function) and isinstance(member, Function) and not own.docstring:
                    members[name] = replace(own, docstring=member.docstring)
        return members

    def why_unreadable(self, class_: ParsedClass) -> str:
        """Return why the class may have other members than we found, or ""."""
        for ancestor in self.order(class_):
            if isinstance(ancestor, ParsedClass) and ancestor.unreadable:
                prefix = "" if ancestor is class_ else f"it inherits from {ancestor.path}, and "
                return prefix + ancestor.unreadable
            if isinstance(ancestor, str) and not (ancestor in _PLAIN_BASES or _is_enum(ancestor)):
                return f"its base class {ancestor} is outside the package"
        return ""

    def constructor(self, class_: ParsedClass) -> Function | None:
        """Return the class's constructor, or None for an enum."""
        order = self.order(class_)
        if any(isinstance(ancestor, str) and _is_enum(ancestor) for ancestor in order):
            return None
        default = Function(f"{class_.path}.__init__", class_.location, FunctionKind.METHOD, ())
        found = default
        for ancestor in order:
            if isinstance(ancestor, ParsedClass):
                if own := self._own_constructor(ancestor):
                    found = own
                    break
            elif ancestor not in _PLAIN_BASES:
                reason = f"it inherits the constructor of {ancestor}, which is outside the package"
                found = replace(default, parameters=ANY_ARGUMENTS, unreadable=reason)
                break
        return replace(found, unreadable=class_.unreadable or found.unreadable)

    def _own_constructor(self, class_: ParsedClass) -> Function | None:
        for name in ("__init__", "__new__"):
            if isinstance(method := class_.members.get(name), Function):
                return method
        if class_.has_generated_init:
            fields: dict[str, Parameter | None] = {}
            for ancestor in reversed(self.order(class_)):
                if isinstance(ancestor, ParsedClass) and ancestor.is_dataclass:
                    fields.update(ancestor.fields)
        elif _NAMED_TUPLES.intersection(map(self._base, class_.bases)):
            fields = dict(class_.fields)
        else:
            return None
        parameters = tuple(sorted(filter(None, fields.values()), key=lambda each: each.kind))
        return Function(f"{class_.path}.__init__", class_.location, FunctionKind.METHOD, parameters)

    def _base(self, base: ParsedBase) -> Ancestor:
        target = self._lookup.find(base.target) if base.target else None
        if isinstance(target, ParsedClass):
            return target
        return target.full_name if isinstance(target, Outside) else base.source


def _is_enum(full_name: str) -> bool:
    return full_name.startswith("enum.")
