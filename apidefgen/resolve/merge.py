"""Applies ApiDefs to one op, and keeps the assignments that are valid for it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, cast

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.load.op_checks import (
    MAX_ENDPOINTS,
    MAX_NAME_LENGTH,
    NAME_ADVICE,
    OP_NAME,
    PLAIN_NAME,
    is_valid_name,
)
from apidefgen.load.values import value_problem
from apidefgen.model import ApiDef, Assignment, AttrValue, Endpoint, Field, Group, Member, OpDef
from apidefgen.resolve.resolved import ResolvedOp
from apidefgen.source import Place


class _Problem(NamedTuple):
    rule: rules.Rule
    place: Place
    message: str
    suggestion: str = ""


def merge(op_def: OpDef, api_defs: tuple[ApiDef, ...]) -> ResolvedOp:
    """The op with its overrides. One that is reported is left out, and the rest still apply."""
    diagnostics = Diagnostics()
    accepted: list[Assignment] = []
    members = op_def.members()
    for api_def in api_defs:
        for member, place in api_def.members:
            if member not in members:
                diagnostics.report(
                    rules.UNKNOWN_ARG,
                    place,
                    f"{op_def.name} has no {member.group.noun} {quoted(member.name)}",
                    op=op_def.name,
                    subject=str(member),
                    suggestion=_suggest_member(member, op_def, accepted),
                )
        for assignment in api_def.assignments:
            field, member_or_none = assignment.key
            if member_or_none and member_or_none not in members:
                continue
            problems = list(_CHECKS[field](assignment, op_def)) if field in _CHECKS else ()
            for rule, place, message, suggestion in problems:
                subject = str(assignment.key)
                diagnostics.report(
                    rule, place, message, op=op_def.name, subject=subject, suggestion=suggestion
                )
            if not problems:
                accepted.append(assignment)
    return ResolvedOp(op_def, members, api_defs, tuple(accepted), tuple(diagnostics))


def _suggest_member(unknown: Member, op_def: OpDef, earlier: list[Assignment]) -> str:
    for (field, member), value, _, _ in earlier:
        if field is Field.RENAME_TO and member and value == unknown.name:
            return f"that is a rename; use the OpDef's name, '{member.name}'"
    members = op_def.members()
    for group in Group:
        if Member(group, unknown.name) in members:
            return f"it is an {group.noun}: write {group} instead of {unknown.group}"
    return did_you_mean(
        unknown.name, [each.name for each in members if each.group is unknown.group]
    )


def _check_rename(rename: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    if not is_valid_name(rename.text, PLAIN_NAME):
        message = f"{quoted(rename.text)} is not a valid name"
        yield _Problem(rules.INVALID_NAME, rename.place, message, NAME_ADVICE)


def _check_default(default: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    assert default.key.member
    attr = op_def.attrs[default.key.member.name]
    if problem := value_problem(cast(AttrValue, default.value), attr):
        message = f"the default of {quoted(attr.name)} {problem.predicate}"
        yield _Problem(rules.INVALID_DEFAULT, default.place, message, problem.suggestion)


def _check_arg_order(order: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    inputs = [arg.name for arg in op_def.inputs]
    if sorted(cast(tuple[str, ...], order.value)) != sorted(inputs):
        message = f"arg_order must list each input of {op_def.name} once"
        suggestion = f"use the OpDef's names: {', '.join(inputs) or 'none'}"
        yield _Problem(rules.INVALID_ARG_ORDER, order.place, message, suggestion)


def _check_endpoints(assignment: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    endpoints = cast(tuple[Endpoint, ...], assignment.value)
    if len(endpoints) > MAX_ENDPOINTS:
        message = f"an op can have at most {MAX_ENDPOINTS} endpoints"
        yield _Problem(rules.INVALID_VALUE, assignment.place, message)
        return
    for endpoint in endpoints:
        parts = endpoint.name.split(".")
        if len(endpoint.name) > MAX_NAME_LENGTH or not all(map(OP_NAME.fullmatch, parts)):
            message = f"{quoted(endpoint.name)} is not a valid endpoint name"
            suggestion = f"between dots, {NAME_ADVICE}"
            yield _Problem(rules.INVALID_NAME, endpoint.place, message, suggestion)


_CHECKS: dict[Field, Callable[[Assignment, OpDef], Iterator[_Problem]]] = {
    Field.RENAME_TO: _check_rename,
    Field.DEFAULT_VALUE: _check_default,
    Field.ARG_ORDER: _check_arg_order,
    Field.ENDPOINT: _check_endpoints,
}
