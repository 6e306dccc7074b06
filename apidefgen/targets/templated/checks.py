"""Finds the names that a target's language cannot use, or cannot tell apart."""

from collections.abc import Sequence

from apidefgen.diagnostics import Diagnostics
from apidefgen.targets.name_checks import check_member_names, report_collision
from apidefgen.targets.naming import find_clashes
from apidefgen.targets.neutral import ModelArg, ModelAttr
from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.views import Function, Op, location_of, member_of


def check_names(api: TargetApi) -> Diagnostics:
    """Report the invalid and colliding names of functions, parameters and results."""
    found = Diagnostics()
    target = api.options.name
    for op in api.ops.values():
        _check_members(api, op, op.parameters, "parameters", found)
        if len(op.outputs) > 1:
            _check_members(api, op, op.outputs, "results", found)
    clashes = find_clashes((each.path, each) for op in api.ops.values() for each in op.functions)
    for function, first in clashes.same_path:
        message = f"{function.op.name} and {first.op.name} are both at {function} in {target}"
        _report_collision(api, function, first, message, found)
    for function, inner in clashes.with_namespace:
        message = (
            f"in {target}, {function} is a function for {function.op.name}, "
            f"and a namespace for {inner.op.name} at {inner}"
        )
        _report_collision(api, function, inner, message, found)
    return found


def _report_collision(
    api: TargetApi, function: Function, other: Function, message: str, found: Diagnostics
) -> None:
    op, subject = api.resolved[function.op.name], f"{api.options.name}: {function}"
    report_collision(op, location_of(function), location_of(other), message, found, subject=subject)


def _check_members(
    api: TargetApi, op: Op, members: Sequence[ModelArg | ModelAttr], noun: str, found: Diagnostics
) -> None:
    names = [(each.name, member_of(each)) for each in members]
    resolved, unescape = api.resolved[op.name], api.folder.manifest.reserved.unescape
    check_member_names(resolved, names, noun, found, api.options.name, unescape=unescape)
