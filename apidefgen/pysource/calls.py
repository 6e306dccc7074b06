"""Finds the ops that a function or class calls, directly or through the package's other code."""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeAlias

from apidefgen.pysource.definitions import Class, External, Function, Value
from apidefgen.pysource.package import Instance, LibraryFunction, Method, Object, Package
from apidefgen.pysource.scanning import code_of

Caller: TypeAlias = Function | Method

_CONSTRUCTORS = "__new__", "__init__"
#: What runs when an object is called. A Keras layer inherits a `__call__` that runs the others.
_CALL_METHODS = "__call__", "build", "call"


class CallGraph:
    """Which functions, methods and ops each function and method of a package uses."""

    def __init__(
        self, package: Package, ops_run_by: Callable[[External | LibraryFunction], Iterable[str]]
    ) -> None:
        """`ops_run_by` returns the graph names of the ops that an op's function may run."""
        self._package, self._ops_run_by = package, ops_run_by
        self._edges: dict[Caller, tuple[set[str], set[Caller]]] = {}
        self._reach_no_op: set[Caller] = set()

    def ops_of(self, start: Caller | Class, barriers: Collection[object] = ()) -> tuple[str, ...]:
        """Return the graph names of the ops that some code calls, at any depth.

        The search does not enter the functions and classes in `barriers`, other than its own.
        """
        pending = list(self._methods(start, None)) if isinstance(start, Class) else [start]
        visited, own = set(pending), _owner(start)
        ops: set[str] = set()
        while pending:
            direct, callees = self._direct_uses(pending.pop())
            ops |= direct
            for each in callees - visited - self._reach_no_op:
                if _owner(each) is own or _owner(each) not in barriers:
                    visited.add(each)
                    pending.append(each)
        if not (ops or barriers):  # Most code calls no op, so this keeps the total work linear.
            self._reach_no_op |= visited
        return tuple(sorted(ops))

    def _direct_uses(self, caller: Caller) -> tuple[set[str], set[Caller]]:
        if caller in self._edges:
            return self._edges[caller]
        ops, callees = self._edges[caller] = set(), set()
        inside = caller if isinstance(caller, Method) else None
        function = caller.function if isinstance(caller, Method) else caller
        uses = code_of(function).uses
        used = {(use.reference, bool(use.call)) for use in uses if isinstance(use.node, ast.expr)}
        for reference, is_called in used:
            objects = self._package.objects(reference, inside)
            for each in {*objects, *self._package.evaluate(objects)}:
                if not isinstance(each, External | LibraryFunction):
                    callees.update(self._callees(each, is_called=is_called))
                else:
                    ops.update(self._ops_run_by(each))
        return ops, callees

    def _callees(self, used: Object, *, is_called: bool) -> Iterator[Caller]:
        """Yield the code that may run. A function that is only passed on is likely to be called."""
        match used:
            case Function() | Method():
                yield used
            case Class() if is_called:
                yield from self._methods(used, _CONSTRUCTORS)
            case Instance(class_) if is_called:
                yield from self._methods(class_, _CALL_METHODS)
            case Value(expression=ast.Call(args=[first, *_])):  # As in `f = tf.function(_f)`.
                if isinstance(wrapped := self._package.resolve(used.parent, first), Function):
                    yield wrapped

    def _methods(self, class_: Class, names: Collection[str] | None) -> Iterator[Caller]:
        for name, member in self._package.members(class_).items():
            if isinstance(member, Function) and (names is None or name in names):
                yield Method(member, class_)


def _owner(code: Caller | Class) -> Function | Class:
    return code.receiver if isinstance(code, Method) else code
