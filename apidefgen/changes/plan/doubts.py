"""Finds the hand-written functions for which two signatures are not enough to rewrite a call."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes.pairs import SymbolPair
from apidefgen.pysource.bodies import body_of
from apidefgen.pysource.declarations import Declaration
from apidefgen.pysource.decorators import why_unreadable
from apidefgen.pysource.definitions import Class, Decorator, Function, FunctionNode, last_name
from apidefgen.pysource.package import Package

_MUTATORS = {"append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}


def why_calls_are_uncertain(pair: SymbolPair) -> str:
    """Return why arguments may reach other parameters than the signatures say, or ""."""
    old, new = pair.declarations
    reasons = (each for side in (old, new) if side for each in _opaque_decorators(side))
    if reason := next(reasons, ""):
        return f"its parameters changed, and {reason}"
    if old and new and old.function and new.function:
        before, after = body_of(old.function), body_of(new.function)
        kept = {each.name for each in pair.new.parameters}
        roles = zip(before.parameters, after.parameters, strict=False)
        if before.text == after.text and any(one != other and one in kept for one, other in roles):
            return "its parameters changed, and some of them have swapped their meanings"
    return ""


def depends_on_identity(declaration: Declaration, parameter: str) -> bool:
    """Return whether a function changes an argument in place, or tests which object it is."""
    if declaration.function is None:
        return False
    for node in ast.walk(declaration.function.node):
        match node:
            case ast.Attribute(ast.Name(name), method) if name == parameter and method in _MUTATORS:
                return True
            case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()) if name == parameter:
                return True
            case ast.AugAssign(ast.Name(name)) if name == parameter:
                return True
            case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot()], [other]):
                if name == parameter and not isinstance(other, ast.Constant):
                    return True
    return False


def _opaque_decorators(declaration: Declaration) -> Iterator[str]:
    """Yield a reason for each definition whose decorators may add, read or move arguments."""
    package = declaration.package
    for definition in dict.fromkeys([declaration.target, declaration.function]):
        if not isinstance(definition, Function | Class):
            continue
        reason = why_unreadable(package, definition)
        if reason and not all(
            _is_transparent(package, definition, each) for each in definition.decorators
        ):
            yield reason


def _is_transparent(package: Package, definition: Function | Class, decorator: Decorator) -> bool:
    """Return whether a decorator is known to pass on the arguments of a call as they are."""
    target = package.resolve(definition.parent, decorator.function)
    if not why_unreadable(package, replace(definition, decorators=(decorator,))):
        return True
    if not isinstance(target, Function):
        return False
    node = target.node
    if isinstance(decorator.node, ast.Call):
        inner = [each for each in node.body if isinstance(each, FunctionNode)]
        if len(inner) != 1:
            return False
        node = inner[0]
    if not node.args.args:
        return False
    decorated = node.args.args[0].arg
    harmless = set(_harmless_uses(node, decorated))
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return all(each in harmless for each in names if each.id == decorated)


def _harmless_uses(decorator: FunctionNode, decorated: str) -> Iterator[ast.expr]:
    """Yield the expressions in a decorator that do not decide how their value is called."""
    for node in ast.walk(decorator):
        match node:
            case ast.Return(ast.expr() as value) | ast.Attribute(value):
                yield value
            case ast.Assign([ast.Subscript()], value):  # It is put in a registry.
                yield value
            case ast.Call(function, values) if last_name(function) in ("wraps", "update_wrapper"):
                yield from values
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                yield from _forwarding_callees(node, decorated)


def _forwarding_callees(wrapper: FunctionNode | ast.Lambda, decorated: str) -> list[ast.expr]:
    """Return the `f` of each `f(*args, **kwargs)`, if a wrapper does nothing else with those."""
    match wrapper.args:
        case ast.arguments([], [], ast.arg(positions), [], _, ast.arg(keywords)):
            forwarding = f"{decorated}(*{positions}, **{keywords})"
        case _:
            return []
    nodes = list(ast.walk(wrapper))
    calls = (each for each in nodes if isinstance(each, ast.Call))
    callees = [each.func for each in calls if ast.unparse(each) == forwarding]
    uses = [each for each in nodes if getattr(each, "id", "") in (positions, keywords)]
    return callees if len(uses) == 2 * len(callees) else []
