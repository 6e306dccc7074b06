"""The checks of names that all languages share."""

from collections.abc import Callable, Iterable

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.op_checks import PLAIN_NAME
from apidefgen.model import Field, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location

ANOTHER_ENDPOINT = "give one of them another endpoint, or visibility: SKIP"


def report_collision(
    op: ResolvedOp,
    location: Location,
    other_location: Location | None,
    message: str,
    found: Diagnostics,
    *,
    subject: str,
    suggestion: str = ANOTHER_ENDPOINT,
) -> None:
    """Report that a function's name is already used by the definition at `other_location`."""
    if other_location and location == op.op_def.location:
        # Report at the override, which is easier to change than the OpDef.
        location, other_location = other_location, location
    found.report(
        rules.ENDPOINT_COLLISION,
        location,
        message,
        op=op.name,
        subject=subject,
        suggestion=suggestion,
        other_location=other_location,
    )


def check_member_names(
    op: ResolvedOp,
    names: Iterable[tuple[str, Member]],
    noun: str,
    found: Diagnostics,
    target: str | None = None,
    *,
    unescape: Callable[[str], str] = str,
) -> None:
    """Report invalid and duplicate names among an op's parameters, or among its results.

    `target` is None for Python. `unescape` removes the escape of a reserved name, such as `r#`.
    """
    where, prefix = ("", "") if target is None else (f" in {target}", f"{target}: ")
    seen: dict[str, Member] = {}
    for name, member in names:
        if not PLAIN_NAME.fullmatch(unescape(name)):
            found.report(
                rules.INVALID_NAME,
                op.members[member].location,
                f"the {member.group.noun} {quoted(member.name)} of {op.name} "
                f"cannot have that name{where or ' in Python'}",
                op=op.name,
                subject=f"{prefix}{member}",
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
            subject=f"{prefix}{name}",
            suggestion="give one of them another rename_to",
            other_location=earlier.location,
        )
