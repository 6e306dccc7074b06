"""Follows inheritance inside a package."""

from collections import Counter
from typing import TypeAlias

from apidefgen.pysource.definitions import Class, External, Function, Value, source_text
from apidefgen.pysource.names import Missing, Names

Ancestor: TypeAlias = Class | External
ClassMember: TypeAlias = Function | Class | Value

#: Each class has all that it inherits, so without a limit a chain would take quadratic time.
MAX_ANCESTORS = 50


class Hierarchy:
    """The inheritance between a package's classes."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._orders: dict[Class, list[Ancestor]] = {}
        #: The classes with too many ancestors. Their bases count as being outside the package.
        self.too_deep: set[Class] = set()
        self._members: dict[Class, dict[str, ClassMember]] = {}

    def bases(self, class_: Class) -> list[Ancestor]:
        """Return the direct bases, except `object`. A computed base is named by its source."""
        bases: list[Ancestor] = []
        for reference, node in zip(class_.bases, class_.node.bases, strict=True):
            route = self._names.follow(reference) if reference else None
            base = route.target if route and not route.rest else None
            if isinstance(base, Missing) and base.module.name == class_.module.name:
                base = External(base.name)  # A builtin, or a name from another library's `*`.
            if not isinstance(base, Class | External) or base is class_:
                base = External(source_text(class_.module, node))
            if base != External("object"):
                bases.append(base)
        return bases

    def ancestors(self, class_: Class) -> list[Ancestor]:
        """Return the class and then its ancestors, in Python's method resolution order."""
        pending, started = [class_], set()
        while pending:  # Not recursion, since a chain of classes can be long.
            current = pending[-1]
            if current in self._orders:
                pending.pop()
            elif current not in started:
                started.add(current)
                bases = self.bases(current)
                pending += [
                    each for each in bases if isinstance(each, Class) and each not in started
                ]
            else:
                order = self._linearize(current)
                if len(order) > MAX_ANCESTORS + 1:
                    self.too_deep.add(current)
                    order = [current, *(External(base.name) for base in self.bases(current))]
                self._orders[current] = order
        return self._orders[class_]

    def members(self, class_: Class) -> dict[str, ClassMember]:
        """Return a class's own and inherited members, by name."""
        if class_ not in self._members:
            members = self._members[class_] = {}
            for ancestor in self.ancestors(class_):
                if isinstance(ancestor, External):
                    continue
                for name, member in ancestor.members.items():
                    if not isinstance(member, ClassMember):
                        continue
                    nearer = members.setdefault(name, member)
                    # `self.size = 1` calls the setter if a base has a property of that name.
                    is_assigned = isinstance(nearer, Value) and nearer.is_instance_attribute
                    if is_assigned and isinstance(member, Function) and member.is_property:
                        members[name] = member
        return self._members[class_]

    def _linearize(self, class_: Class) -> list[Ancestor]:
        """Apply the C3 algorithm. Python rejects a class that has no such order, or a cycle."""
        bases = self.bases(class_)
        orders = [
            self._orders.get(base, [base]) if isinstance(base, Class) else [base] for base in bases
        ]
        if len(orders) == 1:
            return [class_, *orders[0]]
        stacks = [order[::-1] for order in [*orders, bases] if order]
        waiting = Counter(each for stack in stacks for each in stack[:-1])
        merged: list[Ancestor] = [class_]
        while stacks:
            head = next((stack[-1] for stack in stacks if not waiting[stack[-1]]), stacks[0][-1])
            merged.append(head)
            for stack in stacks:
                if stack[-1] == head:
                    stack.pop()
                    waiting.subtract(stack[-1:])
            stacks = [stack for stack in stacks if stack]
        return merged
