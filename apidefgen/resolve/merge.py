"""Applies ApiDefs to one op, and keeps the assignments that are valid for it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.api_defs import document_of
from apidefgen.load.inputs import Layer
from apidefgen.load.op_checks import (
    MAX_DEPRECATION_LENGTH,
    MAX_ENDPOINTS,
    MAX_NAME_LENGTH,
    NAME_ADVICE,
    OP_NAME,
    PLAIN_NAME,
    is_valid_name,
)
from apidefgen.load.values import value_problem
from apidefgen.model import ApiDef, Assignment, AttrValue, Endpoint, Field, OpDef
from apidefgen.resolve.advice import advise_on_member, fix_arg_order
from apidefgen.resolve.resolved import ResolvedOp
from apidefgen.source import Location


class _Problem(NamedTuple):
    rule: rules.Rule
    location: Location
    message: str
    suggestion: str = ""


def merge(op_def: OpDef, api_defs: tuple[ApiDef, ...], layers: Sequence[Layer]) -> ResolvedOp:
    """Apply ApiDefs to an op in order. An invalid override is reported and skipped."""
    diagnostics = Diagnostics()
    accepted: list[Assignment] = []
    members = op_def.members()
    for api_def in api_defs:
        for member, location in api_def.members:
            if member not in members:
                document = document_of(api_def, layers)
                suggestion, fix = advise_on_member(member, location, document, op_def, accepted)
                diagnostics.report(
                    rules.UNKNOWN_ARG,
                    location,
                    f"{op_def.name} has no {member.group.noun} {quoted(member.name)}",
                    op=op_def.name,
                    subject=str(member),
                    suggestion=suggestion,
                    fix=fix,
                )
        for assignment in api_def.assignments:
            field, member_or_none = assignment.key
            if member_or_none and member_or_none not in members:
                continue
            problems = list(_CHECKS[field](assignment, op_def)) if field in _CHECKS else ()
            for rule, location, message, suggestion in problems:
                subject, fix = str(assignment.key), None
                if field is Field.ARG_ORDER:
                    fix = fix_arg_order(location, document_of(api_def, layers), op_def, accepted)
                diagnostics.report(
                    rule,
                    location,
                    message,
                    op=op_def.name,
                    subject=subject,
                    suggestion=suggestion,
                    fix=fix,
                )
            if not problems:
                accepted.append(assignment)
    return ResolvedOp(op_def, members, api_defs, tuple(accepted), tuple(diagnostics))


def _check_rename(rename: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    if not is_valid_name(rename.text, PLAIN_NAME):
        message = f"{quoted(rename.text)} is not a valid name"
        yield _Problem(rules.INVALID_NAME, rename.location, message, NAME_ADVICE)


def _check_default(default: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    assert default.key.member
    attr = op_def.attrs[default.key.member.name]
    if problem := value_problem(cast(AttrValue, default.value), attr):
        message = f"the default of {quoted(attr.name)} {problem.predicate}"
        yield _Problem(rules.INVALID_DEFAULT, default.location, message, problem.suggestion)


def _check_arg_order(order: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    inputs = [arg.name for arg in op_def.inputs]
    if sorted(cast(tuple[str, ...], order.value)) != sorted(inputs):
        message = f"arg_order must list each input of {op_def.name} once"
        suggestion = f"use the OpDef's names: {', '.join(inputs) or 'none'}"
        yield _Problem(rules.INVALID_ARG_ORDER, order.location, message, suggestion)


def _check_endpoints(assignment: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    endpoints = cast(tuple[Endpoint, ...], assignment.value)
    if len(endpoints) > MAX_ENDPOINTS:
        message = f"an op can have at most {MAX_ENDPOINTS} endpoints"
        yield _Problem(rules.INVALID_VALUE, assignment.location, message)
        return
    for endpoint in endpoints:
        parts = endpoint.name.split(".")
        if len(endpoint.name) > MAX_NAME_LENGTH or not all(map(OP_NAME.fullmatch, parts)):
            message = f"{quoted(endpoint.name)} is not a valid endpoint name"
            suggestion = f"between dots, {NAME_ADVICE}"
            yield _Problem(rules.INVALID_NAME, endpoint.location, message, suggestion)


def _check_deprecation_message(assignment: Assignment, op_def: OpDef) -> Iterator[_Problem]:
    if len(assignment.text) > MAX_DEPRECATION_LENGTH:
        message = f"a deprecation_message can have at most {MAX_DEPRECATION_LENGTH:,} characters"
        yield _Problem(rules.INVALID_VALUE, assignment.location, message)


_CHECKS: dict[Field, Callable[[Assignment, OpDef], Iterator[_Problem]]] = {
    Field.RENAME_TO: _check_rename,
    Field.DEFAULT_VALUE: _check_default,
    Field.ARG_ORDER: _check_arg_order,
    Field.ENDPOINT: _check_endpoints,
    Field.DEPRECATION_MESSAGE: _check_deprecation_message,
}
