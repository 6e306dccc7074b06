"""Finds the names that a language cannot use, or cannot tell apart."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.op_checks import PLAIN_NAME
from apidefgen.model import Field, Member
from apidefgen.targets.api import Api, Output, Parameter, Path, Symbol
from apidefgen.targets.naming import FunctionName

_ANOTHER_ENDPOINT = "give one of them another endpoint, or visibility: SKIP"


class Claim(NamedTuple):
    """An op's use of a function name."""

    symbol: Symbol
    name: FunctionName


def check_function_names(
    api: Api, claims: Iterable[Claim], found: Diagnostics, suggestion: str = _ANOTHER_ENDPOINT
) -> None:
    """Report two functions at one name, and a function that has the name of a namespace."""
    target, by_path, by_namespace = api.target, dict[Path, Claim](), dict[Path, Claim]()
    for claim in claims:
        path = claim.name.path
        if (first := by_path.setdefault(path, claim)) is not claim:
            where = f"{claim.name} in {target}" if target else f"the Python name {claim.name}"
            message = f"{claim.symbol.op.name} and {first.symbol.op.name} are both at {where}"
            report_collision(claim, first, message, suggestion, found, target)
        for depth in range(1, len(path)):
            by_namespace.setdefault(path[:depth], claim)
    for path in sorted(by_path.keys() & by_namespace.keys()):
        function, inner = by_path[path], by_namespace[path]
        message = (
            f"{target and f'in {target}, '}{function.name} is a function for "
            f"{function.symbol.op.name}, and a {'module' if api.has_modules else 'namespace'} "
            f"for {inner.symbol.op.name} at {inner.name}"
        )
        report_collision(function, inner, message, suggestion, found, target)


def report_collision(
    claim: Claim,
    other: Claim | None,
    message: str,
    suggestion: str,
    found: Diagnostics,
    target: str = "",
) -> None:
    """Report that a function's name is already in use, by `other` or by the package itself."""
    location, other_location = claim.name.location, other.name.location if other else None
    if other_location and location == claim.symbol.location:
        # Report at the override, which is easier to change than the OpDef.
        location, other_location = other_location, location
    found.report(
        rules.ENDPOINT_COLLISION,
        location,
        message,
        op=claim.symbol.op.name,
        subject=_subject(target, claim.name),
        suggestion=suggestion,
        other_location=other_location,
    )


def check_member_names(
    symbol: Symbol, found: Diagnostics, target: str = "", unescape: Callable[[str], str] = str
) -> None:
    """Report invalid and duplicate names among an op's parameters, and among its results.

    `unescape` removes the escape of a reserved name, such as `r#`.
    """
    _check_members(symbol, symbol.parameters, "parameters", found, target, unescape)
    if len(symbol.outputs) > 1:
        _check_members(symbol, symbol.outputs, "results", found, target, unescape)


def _check_members(
    symbol: Symbol,
    members: Sequence[Parameter | Output],
    noun: str,
    found: Diagnostics,
    target: str,
    unescape: Callable[[str], str],
) -> None:
    op, where = symbol.op, target and f" in {target}"
    seen: dict[str, Member] = {}
    for each in members:
        name, member = each.name, each.member
        if member is None:
            continue
        if not PLAIN_NAME.fullmatch(unescape(name)):
            found.report(
                rules.INVALID_NAME,
                op.members[member].location,
                f"the {member.group.noun} {quoted(member.name)} of {op.name} "
                f"cannot have that name{where or ' in Python'}",
                op=op.name,
                subject=_subject(target, member),
                suggestion="give it a rename_to in an ApiDef",
            )
        if (first := seen.setdefault(name, member)) == member:
            continue
        namings = (op.final(Field.RENAME_TO, named) for named in (first, member))
        earlier, later = sorted(
            namings, key=lambda naming: -1 if naming.layer is None else naming.layer
        )
        found.report(
            rules.PARAMETER_COLLISION,
            later.location,
            f"two {noun} of {op.name} are called '{name}'{where}: {first} and {member}",
            op=op.name,
            subject=_subject(target, name),
            suggestion="give one of them another rename_to",
            other_location=earlier.location,
        )


def _subject(target: str, name: object) -> str:
    return f"{target}: {name}" if target else str(name)
