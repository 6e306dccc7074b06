"""Rules that keep a deprecation useful to the caller who meets it."""

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.model import Field
from apidefgen.targets.python import PythonOp


def check(op: PythonOp, found: Diagnostics) -> None:
    _check_versions(op, found)
    if op.is_hidden or not op.names or op.deprecation:
        return
    canonical = op.names[0]
    if replacement := op.replacement(canonical):
        found.report(
            rules.DEPRECATED_CANONICAL,
            canonical.place,
            f"the canonical name {canonical} is deprecated, but {replacement} is not",
            op=op.name,
            subject=str(canonical),
            suggestion="put the live endpoint first",
        )
    elif canonical.is_deprecated:
        found.report(
            rules.DEPRECATED_WITHOUT_MESSAGE,
            canonical.place,
            f"every endpoint of {op.name} is deprecated, and nothing says what to use instead",
            op=op.name,
            suggestion="add a deprecation_message",
        )


def _check_versions(op: PythonOp, found: Diagnostics) -> None:
    version, op_place = (
        op.resolved.deprecation_version,
        op.resolved.final(Field.DEPRECATION_VERSION).place,
    )
    versions = [("", version, op_place)]
    versions += [
        (each.name, each.deprecation_version, each.place) for each in op.resolved.endpoints
    ]
    for subject, number, place in versions:
        if number < 0:
            found.report(
                rules.NEGATIVE_VERSION,
                place,
                f"deprecation_version is {number}",
                op=op.name,
                subject=subject,
                suggestion="give the first API version that leaves it out, from 1 up",
            )
    if version > 0 and not op.resolved.deprecation_message:
        found.report(
            rules.VERSION_WITHOUT_MESSAGE,
            op_place,
            f"{op.name} has a deprecation_version, but no deprecation_message",
            op=op.name,
            suggestion="add a message that says what to use instead",
        )
