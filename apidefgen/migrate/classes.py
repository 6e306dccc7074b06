"""Rewrites the uses of a changed class's members: on an instance, on the class, in a subclass.

A use of a member that is not settled here is found by its name afterwards, in `leftovers`.
"""

from collections.abc import Iterator
from contextlib import suppress

import libcst as cst

from apidefgen.changes.plan.arguments import is_called_the_same
from apidefgen.changes.plan.model import Function, Method
from apidefgen.diagnostics import Edit, quoted
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.calls import edit_call
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.results import uses_of_result
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import children, last_word, members_of

#: The attributes of an object through which its constructor is called.
_CONSTRUCTING = "__class__", "__init__"


def check_member(code: ParsedCode, use: cst.CSTNode, method: Method) -> None:
    """Raise CannotRewriteError if no rewrite of arguments can make a use of a member work."""
    if method.removed:
        raise CannotRewriteError(rules.REMOVED_NAME, "it was removed")
    if method.other_change:
        raise rules.changed_behavior(method.other_change)
    if method.read_only and code.is_assigned(use):
        raise CannotRewriteError(rules.CHANGED_BEHAVIOR, "it can no longer be assigned")


def _edit_member(
    caller: Caller,
    use: cst.BaseExpression,
    name: str,
    cls: Function,
    next_run: Function | None,
    on_class: bool = False,
) -> list[Edit]:
    """Return the edits for a use of a member, which may be the constructor, and settle that use."""
    method, again = (each and _member(each, name) for each in (cls, next_run))
    edits = []
    if method:
        check_member(caller.code, use, method)
        call = caller.code.call_of(use)
        has_self = call and call.args and not (call.args[0].star or call.args[0].keyword)
        if call and (has_self or not on_class):
            edits = edit_call(
                caller, call, method.signatures, again.signatures if again else None, on_class
            )
        elif not is_called_the_same(method):
            raise rules.used_as_value()
    caller.settled.add(use)
    return edits


def _member(cls: Function, name: str) -> Method | None:
    return Method(name, signatures=cls.signatures) if name == "__init__" else cls.method(name)


def edit_attribute(
    caller: Caller, use: cst.Attribute, function: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for an attribute of a changed function or class, such as `Class.method`."""
    name = use.attr.value
    if name in ("__call__", "__new__", "__wrapped__") and not is_called_the_same(function):
        problem = f"it changed, and is called through {quoted(name)} here"
        raise CannotRewriteError(rules.INDIRECT_USE, problem)
    if name == "from_config" and not (is_called_the_same(function) or _is_round_trip(caller, use)):
        problem = "its constructor changed, and `from_config` calls it with a stored config"
        advice = "update the config, or call the class itself"
        raise CannotRewriteError(rules.UNKNOWN_ARGUMENTS, problem, advice)
    # A changed static method has its own entry in the plan, so any other method gets `self` here.
    return _edit_member(caller, use, name, function, next_run, on_class=True)


def _is_round_trip(caller: Caller, from_config: cst.Attribute) -> bool:
    """Return whether `from_config` is called with what `get_config` has just returned."""
    code, call = caller.code, caller.code.call_of(from_config)
    config: cst.BaseExpression | None = call.args[0].value if call and call.args else None
    if isinstance(config, cst.Name) and len(found := code.scopes.assignments_of(config)) == 1:
        config = code.value_assigned_to(found[0].node)
    return isinstance(config, cst.Call) and last_word(config.func) == "get_config"


def edit_instance(
    caller: Caller, call: cst.Call, cls: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for the certain uses of the object that a call of a class makes."""
    if not cls.methods:
        return []
    if constructor := cls.method("__new__"):
        check_member(caller.code, call, constructor)
    if abstract := next(filter(None, (each.subclass_change for each in cls.methods)), None):
        raise rules.changed_behavior(abstract)
    edits = []
    for use in uses_of_result(caller, call).certain:
        parent = caller.code.parent(use)
        with suppress(CannotRewriteError):  # `leftovers` then reports it, at its own line.
            if isinstance(parent, cst.Attribute) and parent.attr.value not in _CONSTRUCTING:
                edits += _edit_member(caller, parent, parent.attr.value, cls, next_run)
            elif caller.code.call_of(use) and cls.method("__call__"):
                edits += _edit_member(caller, use, "__call__", cls, next_run)
    return edits


def edit_subclass(
    caller: Caller, subclass: cst.ClassDef, base: cst.Arg, cls: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for the `super()` calls in a subclass of a changed class."""
    check_overrides(subclass, cls)
    for mixin in subclass.bases[: subclass.bases.index(base)]:
        _check_mixin(caller, mixin.value, cls)
    own = members_of(subclass)
    if "__init__" not in own and not is_called_the_same(cls):
        problem = f"its constructor changed, and {subclass.name.value} inherits it"
        advice = f"update the calls of {subclass.name.value}, or give it an __init__"
        raise CannotRewriteError(rules.INDIRECT_USE, problem, advice)
    caller.settled.add(subclass)
    edits = []
    if base is subclass.bases[0]:  # Otherwise `super()` may be another base.
        for use in _super_attributes(subclass):
            with suppress(CannotRewriteError):  # `leftovers` then reports it, at its own line.
                edits += _edit_member(caller, use, use.attr.value, cls, next_run)
    return edits


def check_overrides(subclass: cst.ClassDef, cls: Function) -> None:
    """Raise CannotRewriteError if a subclass no longer fits what its base class expects of it."""
    if cls.other_change:
        raise rules.changed_behavior(cls.other_change)
    own = members_of(subclass)
    for method in cls.methods:
        override, name = own.get(method.name), quoted(method.name)
        if override is None:
            if method.subclass_change:
                raise rules.changed_behavior(method.subclass_change)
            if method.name == "__dataclass_fields__" and subclass.decorators:
                raise rules.changed_behavior(method.other_change)
        elif method.removed or method.other_change or not _has_new_parameters(override, method):
            change = "was removed" if method.removed else "changed"
            problem = f"{name} {change}, and {subclass.name.value} overrides it"
            advice = method.other_change or method.subclass_change
            raise CannotRewriteError(rules.CHANGED_BEHAVIOR, problem, advice)


def _check_mixin(caller: Caller, mixin: cst.BaseExpression, cls: Function) -> None:
    """Raise CannotRewriteError if a base that comes before a class overrides a changed method."""
    names = caller.origins.of(mixin).own_members
    found = caller.code.scopes.assignments_of(mixin) if isinstance(mixin, cst.Name) else ()
    own = members_of(found[0].node) if found and isinstance(found[0].node, cst.ClassDef) else {}
    for method in cls.methods:
        if method.name in names and not _has_new_parameters(own.get(method.name, mixin), method):
            problem = f"{quoted(method.name)} changed, and {last_word(mixin)} overrides it"
            raise CannotRewriteError(rules.CHANGED_BEHAVIOR, problem)


def _has_new_parameters(override: cst.CSTNode, method: Method) -> bool:
    """Return whether an override takes the arguments that its base class may now pass to it."""
    if method.signatures is None:
        return True
    old = [each.name for each in method.signatures.old_parameters]
    new = [each.name for each in method.signatures.new_parameters]
    if not isinstance(override, cst.FunctionDef):
        return old == new
    own = [each.name.value for each in children(override.params) if isinstance(each, cst.Param)]
    return old == new or own[1 : len(new) + 1] == new


def _super_attributes(subclass: cst.ClassDef) -> Iterator[cst.Attribute]:
    """Yield each `super().name` that refers to a base of this class."""
    pending: list[cst.CSTNode] = [subclass.body]
    while pending:
        node = pending.pop()
        match node:
            case cst.ClassDef():
                continue
            case cst.Attribute(value=cst.Call(func=cst.Name(value="super"), args=arguments)):
                if not arguments or last_word(arguments[0].value) == subclass.name.value:
                    yield node
        pending += children(node)
