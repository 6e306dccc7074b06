"""Finds overrides that have no effect, and names that cause trouble."""

import keyword
import os
import re
from itertools import pairwise

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, Fix
from apidefgen.load.api_defs import document_of
from apidefgen.model import Assignment, Field, Group, Visibility
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.syntax.edits import remove_fields
from apidefgen.targets.naming import snake_case
from apidefgen.targets.python import PythonName, PythonOp
from apidefgen.targets.python.origins import show

_WINDOWS_DEVICE = re.compile(r"aux|con|nul|prn|com[1-9]|lpt[1-9]")


def check(op: ResolvedOp, api: ResolvedApi, found: Diagnostics) -> None:
    """Report an op's overrides that have no effect, and names that Windows reserves."""
    _check_redundancy(op, api, found)
    _check_defaults_are_used(op, api, found)
    _check_endpoints_are_used(op, api, found)
    _check_names_work_on_windows(op, found)


def _check_redundancy(op: ResolvedOp, api: ResolvedApi, found: Diagnostics) -> None:
    """Report each override that repeats the value that its field already has."""
    for key in dict.fromkeys(assignment.key for assignment in op.assignments):
        for earlier, assignment in pairwise(op.history(key)):
            if assignment.value == earlier.value and not _may_repeat(op, earlier):
                found.report(
                    rules.REDUNDANT_OVERRIDE,
                    assignment.location,
                    f"{key} is {show(assignment.value)} already, from {api.origin(earlier.layer)}",
                    op=op.name,
                    subject=f"{api.origin(assignment.layer)}: {key}",
                    suggestion="remove it",
                    fix=None
                    if _is_read_twice(earlier, assignment)
                    else _removal(assignment, api, is_safe=True),
                )


def _is_read_twice(earlier: Assignment, later: Assignment) -> bool:
    """Whether both are the same text of a file that two layers share, so that both would go."""
    real_paths = {os.path.realpath(each.location.path) for each in (earlier, later)}
    return earlier.location.offset == later.location.offset and len(real_paths) == 1


def _removal(assignment: Assignment, api: ResolvedApi, *, is_safe: bool) -> Fix:
    """Return a fix that removes an override from its file."""
    document, name = document_of(assignment, api.layers), assignment.key.field.value
    parent, _ = document.field_at(assignment.location)
    return Fix(
        f"Remove {assignment.key}", remove_fields(document, parent.block.each(name)), is_safe
    )


def _may_repeat(op: ResolvedOp, earlier: Assignment) -> bool:
    """Return whether there is a good reason for a later layer to repeat this assignment."""
    field, member = earlier.key
    # It is the default, but written out it tells review that somebody has classified the op.
    if earlier.value is Visibility.VISIBLE:
        return True
    # Prefixes and suffixes add up, and repeating the description drops the earlier ones.
    if field.startswith("description") and not member and _has_additions(op):
        return True
    # Docs are copied out of an OpDef so that they can be edited without compiling.
    return field.is_docs and earlier.layer is None


def _has_additions(op: ResolvedOp) -> bool:
    """Return whether any layer gives the op a description prefix or suffix."""
    return any(assignment.key.field.is_additive for assignment in op.assignments)


def _check_defaults_are_used(op: ResolvedOp, api: ResolvedApi, found: Diagnostics) -> None:
    """Report defaults for attrs that the op's inputs determine."""
    for assignment in op.assignments:
        key, _, location, layer = assignment
        attr = key.member.name if key.member and key.field is Field.DEFAULT_VALUE else None
        if attr and attr in op.op_def.inferred_attrs:
            found.report(
                rules.REDUNDANT_OVERRIDE,
                location,
                f"this default is never used: the inputs of {op.name} determine '{attr}'",
                op=op.name,
                subject=f"{api.origin(layer)}: {key}",
                suggestion="remove it",
                fix=_removal(assignment, api, is_safe=False),  # `resolve` still prints it.
            )


def _check_endpoints_are_used(op: ResolvedOp, api: ResolvedApi, found: Diagnostics) -> None:
    """Report endpoints on an op that ends up hidden or skipped."""
    endpoints, visibility = op.final(Field.ENDPOINT), op.final(Field.VISIBILITY)
    if endpoints.layer is None or visibility.value is Visibility.VISIBLE:
        return
    if endpoints.layer == 0 and visibility.layer:
        return  # The first layer is common to all languages, and the others may use them.
    found.report(
        rules.UNUSED_ENDPOINT,
        endpoints.location,
        f"{op.name} is at none of its endpoints: {api.origin(visibility.layer)} "
        f"makes it {show(visibility.value)}",
        op=op.name,
        subject=api.origin(endpoints.layer),
        suggestion="remove the endpoints, or make the op VISIBLE",
        other_location=visibility.location,
        fix=_removal(endpoints, api, is_safe=False),
    )


def _check_names_work_on_windows(op: ResolvedOp, found: Diagnostics) -> None:
    """Report names that become a page's folder or a module's file, but are devices on Windows."""
    if op.visibility is Visibility.SKIP:
        return
    names = {snake_case(op.name): op.op_def.location}
    if op.visibility is Visibility.VISIBLE:
        for endpoint in op.endpoints:
            for part in endpoint.name.split("."):
                names.setdefault(snake_case(part), endpoint.location)
    for name in filter(_WINDOWS_DEVICE.fullmatch, names):
        found.report(
            rules.WINDOWS_RESERVED_NAME,
            names[name],
            f"Windows reserves the name '{name}', so it cannot check out the generated files",
            op=op.name,
            subject=name,
            suggestion="choose another name",
        )


def check_python_spelling(op: PythonOp, found: Diagnostics) -> None:
    """Report endpoints and members whose names have to change to be valid in Python."""
    if not op.names:
        return
    for name in op.names:
        respelt = [part for part in name.path if part[-1] == "_" and keyword.iskeyword(part[:-1])]
        if respelt and not op.is_hidden and not _is_written_so(op, name):
            found.report(
                rules.RESPELT_NAME,
                name.location,
                f"'{respelt[0][:-1]}' is a Python keyword, so {op.name} is at {name}",
                op=op.name,
                subject=str(name),
                suggestion="give it another endpoint, or write the underscore yourself",
            )
    for each in op.signature.members:
        written_name = op.resolved.name_of(each.member)
        is_shown = each.member.group is not Group.OUTPUT or len(op.signature.outputs) > 1
        if written_name != each.name and is_shown:
            found.report(
                rules.RESPELT_NAME,
                op.resolved.final(Field.RENAME_TO, each.member).location,
                f"{each.member} of {op.name} is '{each.name}' in Python, not '{written_name}'",
                op=op.name,
                subject=str(each.member),
                suggestion="give it a rename_to",
            )


def _is_written_so(op: PythonOp, name: PythonName) -> bool:
    """Return whether the endpoint of a Python name is written with a trailing underscore."""
    written = (each.name for each in op.resolved.endpoints if each.location == name.location)
    return any(part.endswith("_") for endpoint in written for part in endpoint.split("."))
