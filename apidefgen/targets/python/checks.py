"""Finds what keeps an API from being a Python package. Every command runs these same checks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, quoted
from apidefgen.load.op_checks import PLAIN_NAME
from apidefgen.memo import once_per_object
from apidefgen.model import Field
from apidefgen.targets.naming import find_clashes
from apidefgen.targets.python.functions import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE, graph_identifier
from apidefgen.targets.python.signature import Output, Parameter

_PACKAGE_OWN_NAMES = {HIDDEN_MODULE, "_results", "_runtime", "_libraries"}
_ANOTHER_ENDPOINT = "give one of them another endpoint, or visibility: SKIP"


class _Claim(NamedTuple):
    """An op's use of a Python name."""

    op: PythonOp
    name: PythonName


def check_python_api(api: PythonApi) -> Diagnostics:
    """The names that Python cannot use, or cannot tell apart."""
    found = Diagnostics()
    for op in api.ops.values():
        found += _check_op(op)
    clashes = find_clashes(
        (name.path, _Claim(op, name)) for op in api.ops.values() for name in op.names
    )
    for claim, first in clashes.same_path:
        message = f"{claim.op.name} and {first.op.name} are both at the Python name {claim.name}"
        _report_collision(claim, first, message, found)
    for function, module in clashes.with_namespace:
        message = (
            f"{function.name} is a function for {function.op.name}, "
            f"and a module for {module.op.name} at {module.name}"
        )
        _report_collision(function, module, message, found)
    if api.options.raw_ops:
        _check_raw_names(api, found)
    return found


def raw_name(op: PythonOp) -> PythonName:
    """Where the op is in `raw_ops`."""
    return PythonName((RAW_MODULE, graph_identifier(op.name)), op.resolved.op_def.place)


def _check_raw_names(api: PythonApi, found: Diagnostics) -> None:
    claims: dict[str, _Claim] = {}
    for op in api.ops.values():
        if not op.is_skipped:
            claim = _Claim(op, raw_name(op))
            if (first := claims.setdefault(claim.name.function, claim)) is not claim:
                message = f"{op.name} and {first.op.name} are both at the Python name {claim.name}"
                _report_collision(claim, first, message, found, "give one of them visibility: SKIP")


def _report_collision(
    claim: _Claim,
    other: _Claim | None,
    message: str,
    found: Diagnostics,
    suggestion: str = _ANOTHER_ENDPOINT,
) -> None:
    place, other_place = claim.name.place, other.name.place if other else None
    if other_place and place == claim.op.resolved.op_def.place:
        place, other_place = other_place, place  # The override is what its author can change.
    found.report(
        rules.ENDPOINT_COLLISION,
        place,
        message,
        op=claim.op.name,
        subject=str(claim.name),
        suggestion=suggestion,
        other_place=other_place,
    )


@once_per_object
def _check_op(op: PythonOp) -> Sequence[Diagnostic]:
    """What is wrong with one op, whichever others there are."""
    found = Diagnostics()
    if op.is_skipped:
        return found
    signature = op.signature
    _check_members(op, signature.parameters, "parameters", found)
    if len(signature.outputs) > 1:
        _check_members(op, signature.outputs, "results", found)
    for name in () if op.is_hidden else op.names:
        for reserved in _reserved_parts(op, name):
            message = f"{name} uses the name {reserved}, which the package needs for itself"
            _report_collision(_Claim(op, name), None, message, found, "give it another endpoint")
    return found


def _reserved_parts(op: PythonOp, name: PythonName) -> Iterator[str]:
    needed_at_top = {RAW_MODULE: op.options.raw_ops, "load_libraries": op.options.has_libraries}
    if needed_at_top.get(name.path[0]):
        yield name.path[0]
    for part in name.path:
        if part in _PACKAGE_OWN_NAMES or (part.startswith("_") and part.endswith("_")):
            yield part


def _check_members(
    op: PythonOp, members: Sequence[Parameter | Output], noun: str, found: Diagnostics
) -> None:
    seen: dict[str, Parameter | Output] = {}
    for each in members:
        if not PLAIN_NAME.fullmatch(each.name):
            found.report(
                rules.INVALID_NAME,
                each.definition.place,
                f"the {each.member.group.noun} {quoted(each.member.name)} of {op.name} "
                "cannot have that name in Python",
                op=op.name,
                subject=str(each.member),
                suggestion="give it a rename_to in an ApiDef",
            )
        if (first := seen.setdefault(each.name, each)) is each:
            continue
        namings = (op.resolved.final(Field.RENAME_TO, named.member) for named in (first, each))
        earlier, later = sorted(
            namings, key=lambda naming: -1 if naming.layer is None else naming.layer
        )
        found.report(
            rules.PARAMETER_COLLISION,
            later.place,
            f"two {noun} of {op.name} are called '{each.name}': {first.member} and {each.member}",
            op=op.name,
            subject=each.name,
            suggestion="give one of them another rename_to",
            other_place=earlier.place,
        )
