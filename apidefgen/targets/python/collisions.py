"""Finds names that Python could not tell apart."""

from collections.abc import Sequence

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.targets.python.functions import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.names import HIDDEN_MODULE
from apidefgen.targets.python.signature import Output, Parameter

_PACKAGE_OWN_NAMES = {HIDDEN_MODULE, "_results", "_runtime", "_libraries"}


def check_collisions(api: PythonApi, diagnostics: Diagnostics) -> None:
    functions: dict[tuple[str, ...], tuple[PythonOp, PythonName]] = {}
    modules: dict[tuple[str, ...], tuple[PythonOp, PythonName]] = {}
    for op in api.ops.values():
        if op.is_skipped:
            continue
        _check_members(op, op.signature.parameters, "parameters", diagnostics)
        _check_members(op, op.signature.outputs, "results", diagnostics)
        for name in op.names:
            other_op, other = functions.setdefault(name.path, (op, name))
            if other_op is not op:
                message = f"{op.name} and {other_op.name} are both at the Python name {name}"
                _report(op, name, message, other, diagnostics)
            if not op.is_hidden and any(map(_is_reserved, name.path)):
                _report(op, name, f"{name} uses a name that the package needs", None, diagnostics)
            for depth in range(1, len(name.path)):
                modules.setdefault(name.path[:depth], (op, name))
    for path in sorted(functions.keys() & modules.keys()):
        (op, name), (other_op, other) = functions[path], modules[path]
        message = f"{name} is a function for {op.name}, and a module for {other_op.name} at {other}"
        _report(op, name, message, other, diagnostics)


def _is_reserved(part: str) -> bool:
    return part in _PACKAGE_OWN_NAMES or (part.startswith("_") and part.endswith("_"))


def _report(
    op: PythonOp, name: PythonName, message: str, other: PythonName | None, diagnostics: Diagnostics
) -> None:
    place, other_place = name.place, other.place if other else None
    if other_place and place == op.resolved.op_def.place:
        place, other_place = other_place, place  # The override is what its author can change.
    diagnostics.report(
        rules.ENDPOINT_COLLISION,
        place,
        message,
        op=op.name,
        subject=str(name),
        suggestion="give one of them another endpoint, or visibility: SKIP",
        other_place=other_place,
    )


def _check_members(
    op: PythonOp, members: Sequence[Parameter | Output], noun: str, diagnostics: Diagnostics
) -> None:
    seen: dict[str, Parameter | Output] = {}
    for each in members:
        first = seen.setdefault(each.name, each)
        if first is each:
            continue
        namings = (op.resolved.final("rename_to", named.member) for named in (first, each))
        earlier, later = sorted(
            namings, key=lambda naming: -1 if naming.layer is None else naming.layer
        )
        diagnostics.report(
            rules.PARAMETER_COLLISION,
            later.place,
            f"two {noun} of {op.name} are called '{each.name}': {first.member} and {each.member}",
            op=op.name,
            subject=each.name,
            suggestion="give one of them another rename_to",
            other_place=earlier.place,
        )
