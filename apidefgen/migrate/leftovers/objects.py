"""Checks the uses of the package's objects that name no member: operators, calls, passing on."""

from collections.abc import Iterator

import libcst as cst

from apidefgen.changes.plan.model import Function
from apidefgen.diagnostics import listed, quoted
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.leftovers import members
from apidefgen.migrate.leftovers.finding import Leftover
from apidefgen.migrate.leftovers.strings import REFLECTING
from apidefgen.migrate.origins import ANY_CLASS, Kind, Origin
from apidefgen.migrate.results import code_around
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import last_word

_ARITHMETIC = (
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
_COMPARISONS = "eq", "ne", "lt", "le", "gt", "ge", "contains", "iter"
_ITERATION = "iter", "next", "aiter", "anext", "getitem", "len"
_TEXT = "format", "repr", "str"
_REFLECTING_BUILTINS = "getattr", "setattr", "vars"
_PASSIVE_BUILTINS = "hasattr", "id", "isinstance", "super", "type"
_TRUTH = "bool", "len"
#: The special methods that each piece of syntax can call, without their underscores.
_OPERATORS: dict[type, tuple[str, ...]] = {
    cst.BinaryOperation: (*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC)),
    cst.AugAssign: (*_ARITHMETIC, *(f"i{name}" for name in _ARITHMETIC)),
    cst.UnaryOperation: ("neg", "pos", "invert", *_TRUTH),
    cst.Subscript: ("getitem", "setitem", "delitem"),
    cst.WithItem: ("enter", "exit", "aenter", "aexit"),
    cst.Await: ("await",),
    cst.FormattedStringExpression: _TEXT,
    **dict.fromkeys([cst.If, cst.While, cst.Assert, cst.BooleanOperation, cst.IfExp], _TRUTH),
    **dict.fromkeys([cst.For, cst.CompFor, cst.StarredElement, cst.From], _ITERATION),
    **dict.fromkeys([cst.Comparison, cst.ComparisonTarget], _COMPARISONS),
}


def check_object(caller: Caller, node: cst.BaseExpression) -> Iterator[Leftover]:
    """Check an expression whose value may be an instance of a class whose members changed."""
    code, origin = caller.code, caller.origins.of(node)
    is_constant = origin.kind is Kind.PACKAGE and last_word(node).isupper()
    is_constant = is_constant and not caller.plan.knows_members_of(origin.name)
    if not (origin.kind is Kind.OBJECT or is_constant) or origin.is_class:
        return
    known, is_called = origin.classes - {ANY_CLASS}, code.call_of(node) is not None
    is_method = isinstance(node, cst.Attribute) and not (known or is_constant)
    if is_called and (is_method or node in caller.settled):
        return
    implied = _implied_members(caller, node) - origin.own_members
    for cls in caller.breaks.classes_of(origin.classes):
        for method in caller.breaks.members_of(cls):
            if method.name in implied and is_called:
                yield from members.check_use(
                    caller, node, cls, method, origin.classes == {cls.name}
                )
            elif method.name in implied:
                problem = f"it changed, which may affect {code_around(code, node)}"
                error = CannotRewriteError(rules.CHANGED_RESULT, problem, method.other_change)
                yield Leftover(error, f"{cls.name}.{method.name}", node)
        if cls.name in known or code.builtin_receiver_of(node) in _REFLECTING_BUILTINS:
            yield from _check_escape(caller, node, origin, cls)


def _implied_members(caller: Caller, node: cst.BaseExpression) -> set[str]:
    """Return the methods that the code around a value can call without naming them."""
    code, parent = caller.code, caller.code.parent(node)
    if code.call_of(node):
        return {"__call__", "call"}  # A Keras layer passes its arguments on to `call`.
    names = _OPERATORS.get(type(parent), ())
    is_unpacked = isinstance(parent, cst.Assign) and not last_word(parent.targets[0].target)
    builtin = code.builtin_receiver_of(node)
    if builtin in (*_PASSIVE_BUILTINS, *_REFLECTING_BUILTINS) or getattr(parent, "keyword", None):
        return set()
    if builtin:
        names = _TEXT if builtin in (*_TEXT, "print") else (builtin, *_ITERATION, "lt")
    elif is_unpacked or (isinstance(parent, cst.Arg) and parent.star):
        names = _ITERATION
    return {f"__{name}__" for name in names}


def _check_escape(
    caller: Caller, node: cst.BaseExpression, origin: Origin, cls: Function
) -> Iterator[Leftover]:
    """Check an instance that goes where the uses of its members cannot be found by their name."""
    code = caller.code
    if _is_followed(caller, node) or code.is_only_inspected(node):
        return
    holder: cst.CSTNode = node
    while isinstance(code.parent(holder), cst.Element):
        holder = code.parent(code.parent(holder))
    receiver, builtin = code.receiver_of(holder), code.builtin_receiver_of(holder)
    if builtin in _PASSIVE_BUILTINS:
        return
    has_name = receiver and any(isinstance(each.value, cst.SimpleString) for each in receiver.args)
    if receiver and has_name and last_word(receiver.func) in REFLECTING:
        return  # That string is checked.
    # Another library can call any member, and its code is not searched. What TensorFlow calls is
    # a matter between it and the package.
    taker = receiver.func if receiver else _storing_owner(code.parent(holder))
    callee = caller.origins.of(taker) if taker else Origin(Kind.OTHER)
    is_library = callee.name.partition(".")[0] not in ("builtins", "keras", "tensorflow")
    is_given_away = callee.kind is Kind.FOREIGN and (is_library or builtin in _REFLECTING_BUILTINS)
    changed = [
        quoted(method.name)
        for method in caller.breaks.members_of(cls)
        if method.name not in origin.own_members
        if is_given_away or method.name.startswith("__") or method.name == "call"
    ]
    if changed:
        around = code_around(code, code.parent(holder) if receiver else holder)
        problem = f"{listed(changed, 'and')} changed, and the object cannot be followed in {around}"
        advice = "check what that code does with the object"
        yield Leftover(CannotRewriteError(rules.CHANGED_RESULT, problem, advice), cls.name, node)


def _storing_owner(statement: cst.CSTNode) -> cst.BaseExpression | None:
    """Return the `owner` of `owner.name = value`."""
    match statement:
        case cst.Assign(targets=[cst.AssignTarget(cst.Attribute(value=owner))]):
            return owner
    return None


def _is_followed(caller: Caller, node: cst.CSTNode) -> bool:
    """Return whether an expression's value stays where `Origins` can see what is done with it."""
    code = caller.code
    match code.parent(node):
        case cst.Attribute() | cst.Expr() | cst.Call() | cst.AssignTarget():
            return True
        case cst.Arg() as base:
            return isinstance(code.parent(base), cst.ClassDef)
        case cst.Assign(targets=[cst.AssignTarget(target)]) | cst.AnnAssign(target=target):
            if isinstance(target, cst.Attribute) and last_word(target.value) == "self":
                return not caller.is_imported_elsewhere(target.attr.value, code.scopes.module)
            return isinstance(target, cst.Name)
    return False


def hands_out_objects(caller: Caller) -> bool:
    """Return whether a module may give an object whose members changed to the user's other code."""
    code = caller.code
    for node in code.values:
        origin = caller.origins.of(node)
        if origin.kind < Kind.OBJECT or not caller.breaks.classes_of(origin.classes):
            continue
        receiver = code.receiver_of(node)
        goes_back = receiver and caller.plan.covers(caller.origins.of(receiver.func).name)
        if not (goes_back or _is_followed(caller, node) or code.is_only_inspected(node)):
            return True
    return False
