"""Finds the name collisions that would break a Python package. Every command runs these checks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.memo import once_per_object
from apidefgen.targets.name_checks import ANOTHER_ENDPOINT, check_member_names, report_collision
from apidefgen.targets.naming import find_clashes
from apidefgen.targets.python.functions import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import HIDDEN_MODULE, RAW_MODULE, graph_identifier
from apidefgen.targets.python.signature import Output, Parameter

_PACKAGE_OWN_NAMES = {HIDDEN_MODULE, "_results", "_runtime", "_libraries"}


class _Claim(NamedTuple):
    """An op's use of a Python name."""

    op: PythonOp
    name: PythonName


def check_python_api(api: PythonApi) -> Diagnostics:
    """Report the names that collide with each other, or with the package's own names."""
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
    """Return the name of the op's function in `raw_ops`."""
    return PythonName((RAW_MODULE, graph_identifier(op.name)), op.resolved.op_def.location)


def _check_raw_names(api: PythonApi, found: Diagnostics) -> None:
    claims = (_Claim(op, raw_name(op)) for op in api.ops.values() if not op.is_skipped)
    for claim, first in find_clashes((each.name.path, each) for each in claims).same_path:
        message = f"{claim.op.name} and {first.op.name} are both at the Python name {claim.name}"
        _report_collision(claim, first, message, found, "give one of them visibility: SKIP")


def _report_collision(
    claim: _Claim,
    other: _Claim | None,
    message: str,
    found: Diagnostics,
    suggestion: str = ANOTHER_ENDPOINT,
) -> None:
    locations = claim.name.location, other.name.location if other else None
    subject = str(claim.name)
    report_collision(
        claim.op.resolved, *locations, message, found, subject=subject, suggestion=suggestion
    )


@once_per_object
def _check_op(op: PythonOp) -> Sequence[Diagnostic]:
    """Return the errors of one op that do not depend on other ops."""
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
    check_member_names(op.resolved, [(each.name, each.member) for each in members], noun, found)
