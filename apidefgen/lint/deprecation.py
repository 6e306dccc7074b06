"""Checks that deprecations tell callers what to use, and take effect."""

from collections.abc import Sequence

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, Edit, Fix
from apidefgen.load.api_defs import document_of
from apidefgen.model import Field
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.targets.naming import FunctionName


def check_names(
    op: ResolvedOp, names: Sequence[FunctionName], api: ResolvedApi, found: Diagnostics
) -> None:
    """Report a deprecated canonical name that has no message. `names` are for one language."""
    canonical, in_op_def = names[0], op.op_def.deprecation
    has_advice = op.deprecation_message or (in_op_def and in_op_def.explanation)
    if has_advice or not canonical.is_deprecated:
        return
    if replacement := next((name for name in names if not name.is_deprecated), None):
        found.report(
            rules.DEPRECATED_CANONICAL,
            canonical.location,
            f"the canonical name {canonical} is deprecated, but {replacement} is not",
            op=op.name,
            subject=str(canonical),
            suggestion="put an endpoint that is not deprecated first",
            fix=_swap(canonical, replacement, op, api),
        )
    else:
        found.report(
            rules.DEPRECATED_WITHOUT_MESSAGE,
            canonical.location,
            f"every endpoint of {op.name} is deprecated, and nothing says what to use instead",
            op=op.name,
            suggestion="add a deprecation_message",
        )


def _swap(first: FunctionName, live: FunctionName, op: ResolvedOp, api: ResolvedApi) -> Fix:
    """Return an unsafe fix that swaps the endpoints of the two names."""
    document = document_of(op.final(Field.ENDPOINT), api.layers)
    source, text = document.source, document.source.text or ""
    one, other = (document.field_at(name.location)[0] for name in (first, live))
    edits = (
        Edit(one.value_location(source), text[other.value_start : other.end]),
        Edit(other.value_location(source), text[one.value_start : one.end]),
    )
    return Fix(f"Put {live} first", edits, is_safe=False)


def check_versions(op: ResolvedOp, found: Diagnostics) -> None:
    """Report a `deprecation_version` that is negative or has no message."""
    version, op_location = op.deprecation_version, op.final(Field.DEPRECATION_VERSION).location
    versions = [("", version, op_location)]
    versions += [(each.name, each.deprecation_version, each.location) for each in op.endpoints]
    for subject, number, location in versions:
        if number < 0:
            found.report(
                rules.NEGATIVE_VERSION,
                location,
                f"deprecation_version is {number}",
                op=op.name,
                subject=subject,
                suggestion="use 1 or more: the first API version that no longer has it",
            )
    if version > 0 and not op.deprecation_message:
        found.report(
            rules.VERSION_WITHOUT_MESSAGE,
            op_location,
            f"{op.name} has a deprecation_version, but no deprecation_message",
            op=op.name,
            suggestion="add a message that says what to use instead",
        )
