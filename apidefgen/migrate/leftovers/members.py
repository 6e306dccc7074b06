"""Checks the attributes, calls and subclasses that may use a changed member or constructor."""

from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from apidefgen.changes.plan.arguments import Argument, fits, is_called_the_same
from apidefgen.changes.plan.model import Function, Method, Signatures
from apidefgen.diagnostics import quoted
from apidefgen.migrate import classes, rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.calls import migrated_arguments, read_arguments
from apidefgen.migrate.leftovers.finding import Leftover, possible
from apidefgen.migrate.origins import ANY_CLASS, Kind
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import children, last_word

#: Functions that pass their keywords to the constructor of an object's class.
_COPYING = {"_replace", "evolve", "replace"}
_LONGEST_SHOWN_ARGUMENT = 30


def check_attribute(caller: Caller, node: cst.Attribute) -> Iterator[Leftover]:
    """Check an attribute that has the name of a changed member."""
    plan, word = caller.plan, node.attr.value
    if word not in caller.breaks.members:
        return
    owner = caller.origins.of(node.value)
    name = f"{owner.name}.{word}"
    has_own_entry = plan.function_at(name) is not plan.function_at(owner.name)
    if has_own_entry or plan.knows_members_of(owner.name) or name in plan.namesakes:
        return  # It is a dotted name, which the plan knows.
    if word in owner.own_members:
        return
    for cls in caller.breaks.classes_of(owner.classes):
        if method := cls.method(word):
            is_certain = owner.classes == {cls.name}
            yield from check_use(caller, node, cls, method, is_certain)
            if owner.is_class:
                yield from check_use(caller, node, cls, method, is_certain, passes_self=True)


def check_output(caller: Caller, node: cst.Attribute) -> Iterator[Leftover]:
    """Check a field of what a function of the package returns, which may be an op's result."""
    function = caller.plan.changed_outputs.get(node.attr.value)
    if function and not caller.code.call_of(node):
        owner = caller.origins.of(node.value)
        if owner.kind is Kind.OBJECT and owner.classes == {ANY_CLASS}:
            problem = f"its output {quoted(node.attr.value)} was renamed or removed"
            error = CannotRewriteError(rules.CHANGED_RESULT, problem)
            yield Leftover(possible(error), function.name, node)


def check_pattern(caller: Caller, pattern: cst.MatchKeywordElement) -> Iterator[Leftover]:
    """Check the `size` of `case Box(size=1)`."""
    for cls, method in caller.breaks.members.get(pattern.key.value, ()):
        yield from check_use(caller, pattern.key, cls, method, is_certain=False)


def check_use(
    caller: Caller,
    use: cst.BaseExpression,
    cls: Function,
    method: Method,
    is_certain: bool,
    passes_self: bool = False,
) -> Iterator[Leftover]:
    """Yield a finding if a member's change would affect an expression that used it."""
    try:
        classes.check_member(caller.code, use, method)
        if method.signatures and not is_called_the_same(method):
            _check_call(caller, use, method.name, method.signatures, passes_self)
    except CannotRewriteError as error:
        yield Leftover(error if is_certain else possible(error), f"{cls.name}.{method.name}", use)


def _check_call(
    caller: Caller, callee: cst.BaseExpression, name: str, signatures: Signatures, passes_self: bool
) -> None:
    call = caller.code.call_of(callee)
    if call is None:
        if caller.code.is_only_inspected(callee):
            return
        raise rules.used_as_value()
    before = read_arguments(caller, call, signatures)[passes_self:]
    if name == "call":  # Keras accepts these keywords even if `call` does not.
        extra = {"training", "mask"} - {each.name for each in signatures.old_parameters}
        before = [each for each in before if each.keyword not in extra]
    if not fits(before, signatures.old_parameters):
        return
    if (after := migrated_arguments(before, signatures)) != before:
        advice = f"the arguments would now be ({', '.join(map(_shown, after))})"
        raise CannotRewriteError(rules.CHANGED_RESULT, "its parameters changed", advice)


def _shown(argument: Argument) -> str:
    value = " ".join(argument.value.split())
    value = value if len(value) <= _LONGEST_SHOWN_ARGUMENT else "..."
    return f"{argument.keyword}={value}" if argument.keyword else argument.star + value


def check_construction(caller: Caller, call: cst.Call) -> Iterator[Leftover]:
    """Check a call that may make an object without naming its class, as `type(x)(size=1)` does."""
    callee, word = caller.origins.of(call.func), last_word(call.func)
    if callee.kind is Kind.PACKAGE and callee.name:
        return
    is_unknown, passes_self = isinstance(call.func, cst.Name) and callee.kind >= Kind.RESULT, False
    if word == "__init__" and isinstance(call.func, cst.Attribute):
        owner = caller.origins.of(call.func.value)
        callee, passes_self = owner._replace(is_class=True), owner.is_class
    if callee.is_class:
        if "__init__" not in callee.own_members:
            for cls in caller.breaks.constructors_of(callee.classes):
                method = Method("__init__", signatures=cls.signatures)
                yield from check_use(caller, call.func, cls, method, False, passes_self)
    elif word in _COPYING or (is_unknown and "__call__" not in callee.own_members):
        for keyword in (argument.keyword.value for argument in call.args if argument.keyword):
            if name := caller.breaks.lost_keywords.get(keyword):
                problem = f"it no longer has the parameter {quoted(keyword)}"
                error = CannotRewriteError(rules.UNSUPPORTED_ARGUMENT, problem)
                yield Leftover(possible(error), name, call.func)


def check_subclass(caller: Caller, subclass: cst.ClassDef) -> Iterator[Leftover]:
    """Check a class whose base is the user's own subclass of a changed class."""
    for base in subclass.bases:
        origin = caller.origins.of(base.value)
        for cls in caller.breaks.classes_of(origin.classes - {ANY_CLASS}):
            inherited = tuple(each for each in cls.methods if each.name not in origin.own_members)
            try:
                classes.check_overrides(subclass, replace(cls, methods=inherited))
            except CannotRewriteError as error:
                yield Leftover(error, cls.name, base.value)


def check_base(caller: Caller, node: cst.Name | cst.Attribute) -> Iterator[Leftover]:
    """Check a class that an object is tested for, as by `except`, `isinstance` or `raises`."""
    code = caller.code
    origin, bases = caller.origins.of(node), caller.breaks.lost_bases
    subclass = bases.get(origin.name)
    if origin.kind >= Kind.RESULT and not (origin.name or origin.is_class):
        subclass = next(
            (bases[name] for name in bases if name.endswith(f".{last_word(node)}")), None
        )
    if subclass is None:
        return
    user = code.parent(node)
    if isinstance(user, cst.Element):
        user = code.parent(code.parent(user))
    if isinstance(user, cst.ExceptHandler):
        is_tested = _may_call_package(caller, user)
    else:
        is_argument = isinstance(user, cst.Arg) and isinstance(code.parent(user), cst.Call)
        is_tested = is_argument or isinstance(user, cst.MatchClass)
    beside = children(code.parent(code.parent(node))) if code.parent(node) is not user else []
    if is_tested and all(caller.origins.of(children(each)[0]).name != subclass for each in beside):
        problem = f"it no longer inherits from {quoted(last_word(node))}, so this test misses it"
        error = CannotRewriteError(rules.CHANGED_BEHAVIOR, problem, "test for both classes")
        yield Leftover(error, subclass, node)


def _may_call_package(caller: Caller, handler: cst.ExceptHandler) -> bool:
    """Return whether the `try` block of a handler calls anything but other libraries."""
    statement = caller.code.parent(handler)
    pending: list[cst.CSTNode] = [statement.body] if isinstance(statement, cst.Try) else []
    while pending:
        node = pending.pop()
        if isinstance(node, cst.Call) and caller.origins.of(node.func).kind is not Kind.FOREIGN:
            return True
        pending += children(node)
    return False
