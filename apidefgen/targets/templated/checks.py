"""Finds the names that a target's language cannot use, or cannot tell apart."""

from collections.abc import Sequence

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.op_checks import PLAIN_NAME
from apidefgen.model import Field
from apidefgen.targets.naming import find_clashes
from apidefgen.targets.neutral import ModelArg, ModelAttr
from apidefgen.targets.templated.build import TargetApi
from apidefgen.targets.templated.views import Function, Op, member_of, place_of


def check_names(api: TargetApi) -> Diagnostics:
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
    place, other_place = place_of(function), place_of(other)
    if place == api.resolved[function.op.name].op_def.place:
        place, other_place = other_place, place  # The override is what its author can change.
    found.report(
        rules.ENDPOINT_COLLISION,
        place,
        message,
        op=function.op.name,
        subject=f"{api.options.name}: {function}",
        suggestion="give one of them another endpoint, or visibility: SKIP",
        other_place=other_place,
    )


def _check_members(
    api: TargetApi, op: Op, members: Sequence[ModelArg | ModelAttr], noun: str, found: Diagnostics
) -> None:
    target, resolved = api.options.name, api.resolved[op.name]
    seen: dict[str, ModelArg | ModelAttr] = {}
    for each in members:
        member = member_of(each)
        if not PLAIN_NAME.fullmatch(each.name):
            found.report(
                rules.INVALID_NAME,
                resolved.members[member].place,
                f"the {member.group.noun} {quoted(member.name)} of {op.name} "
                f"cannot have that name in {target}",
                op=op.name,
                subject=f"{target}: {member}",
                suggestion="give it a rename_to in an ApiDef",
            )
        if (first := seen.setdefault(each.name, each)) is each:
            continue
        namings = (resolved.final(Field.RENAME_TO, named) for named in (member_of(first), member))
        earlier, later = sorted(
            namings, key=lambda naming: -1 if naming.layer is None else naming.layer
        )
        found.report(
            rules.PARAMETER_COLLISION,
            later.place,
            f"two {noun} of {op.name} are called '{each.name}' in {target}: "
            f"{member_of(first)} and {member}",
            op=op.name,
            subject=f"{target}: {each.name}",
            suggestion="give one of them another rename_to",
            other_place=earlier.place,
        )
