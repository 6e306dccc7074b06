"""Rewrites one use of a changed function or class, whose meaning is certain."""

import libcst as cst

from apidefgen.changes.plan.arguments import behaves_the_same
from apidefgen.changes.plan.model import Function
from apidefgen.diagnostics import Edit
from apidefgen.migrate import classes, rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.calls import edit_call
from apidefgen.migrate.references import Reference
from apidefgen.migrate.results import edit_result
from apidefgen.migrate.rules import CannotRewriteError


def edit_use(
    caller: Caller, node: cst.BaseExpression, function: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for one use of a changed function, except the edits of its name.

    `next_run` is the plan's entry that running `migrate` again would apply to the rewritten code.
    Raise CannotRewriteError if no rewrite is certain.
    """
    code, parent = caller.code, caller.code.parent(node)
    if function.other_change and not code.is_in_annotation(node):
        raise rules.changed_behavior(function.other_change)
    if call := code.call_of(node):
        again = next_run.signatures if next_run else None
        edits = edit_call(caller, call, function.signatures, again)
        edits += edit_result(caller, call, function, again)
        return edits + classes.edit_instance(caller, call, function, next_run)
    if isinstance(parent, cst.Attribute):
        return classes.edit_attribute(caller, parent, function, next_run)
    subclass = code.parent(parent)
    if isinstance(parent, cst.Arg) and isinstance(subclass, cst.ClassDef) and not parent.keyword:
        return classes.edit_subclass(caller, subclass, parent, function, next_run)
    if code.is_only_inspected(node) or behaves_the_same(function):
        return []
    raise rules.used_as_value()


def check_module_use(caller: Caller, reference: Reference) -> None:
    """Raise CannotRewriteError if a module that has changes is used as a value."""
    code, node, name = caller.code, reference.prefixes[-1], reference.name
    if code.call_of(node):
        return
    if name.endswith((".__dict__", ".__getattribute__")):
        name = name.rpartition(".")[0]
    match code.receiver_of(node):
        case cst.Call(
            func=cst.Name(value="getattr" | "hasattr"),
            args=[first, cst.Arg(value=cst.SimpleString() as attribute), *_],
        ) if first.value is node:
            name = f"{name}.{attribute.raw_value}"
    if not code.is_only_inspected(node) and name in caller.breaks.broken:
        problem = "names in it changed, and it is used as a value here, so their uses are not known"
        raise CannotRewriteError(rules.INDIRECT_USE, problem)
