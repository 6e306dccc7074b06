"""Finds overrides that have no effect, and names that cause trouble."""

import keyword
import os
from collections.abc import Iterable
from itertools import pairwise

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, Fix, InputError
from apidefgen.lint import windows_names
from apidefgen.load.api_defs import document_of
from apidefgen.model import Assignment, Field, Group, Visibility
from apidefgen.project.loading import Project
from apidefgen.resolve import ResolvedApi, ResolvedOp
from apidefgen.source import Location
from apidefgen.syntax.edits import remove_fields
from apidefgen.targets.api import Symbol
from apidefgen.targets.naming import FunctionName, snake_case
from apidefgen.targets.origins import show
from apidefgen.targets.target import Target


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
                # If two layers share a file, removing the override would remove both.
                found.report(
                    rules.REDUNDANT_OVERRIDE,
                    assignment.location,
                    f"{key} is {show(assignment.value)} already, from {api.origin(earlier.layer)}",
                    op=op.name,
                    subject=f"{api.origin(assignment.layer)}: {key}",
                    suggestion="remove it",
                    fix=None
                    if _is_same_text(earlier.location, assignment.location)
                    else _removal(assignment, api, is_safe=True),
                )


def _is_same_text(one: Location, other: Location) -> bool:
    """Return whether both are the same position in one file, even through symbolic links."""
    if one.offset != other.offset:
        return False
    return os.path.realpath(one.path) == os.path.realpath(other.path)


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
        return  # All languages share the first layer, and another one may use these endpoints.
    found.report(
        rules.UNUSED_ENDPOINT,
        endpoints.location,
        f"the endpoints of {op.name} are not generated: {api.origin(visibility.layer)} "
        f"makes it {show(visibility.value)}",
        op=op.name,
        subject=api.origin(endpoints.layer),
        suggestion="remove the endpoints, or make the op VISIBLE",
        other_location=visibility.location,
        fix=_removal(endpoints, api, is_safe=False),
    )


def without_used_endpoints(findings: Iterable[Diagnostic], project: Project) -> list[Diagnostic]:
    """Drop the `unused-endpoint` findings about endpoints that any of the targets generates."""
    return [
        found
        for found in findings
        if found.rule != rules.UNUSED_ENDPOINT.id or not _is_generated(found, project)
    ]


def _is_generated(unused: Diagnostic, project: Project) -> bool:
    """Return whether some target has a function at the endpoints that a finding calls unused."""

    def generates(target: Target) -> bool:
        op = target.resolved.ops.get(unused.op or "")
        if op is None or not _is_same_text(op.final(Field.ENDPOINT).location, unused.location):
            return False
        if op.visibility is Visibility.HIDDEN:
            return not target.api.ops[op.name].is_hidden  # It can keep its endpoints.
        return op.visibility is Visibility.VISIBLE

    try:
        return any(map(generates, project.targets))
    except InputError:  # The manifest's error is reported. Until it is fixed, delete nothing.
        return True


def _check_names_work_on_windows(op: ResolvedOp, found: Diagnostics) -> None:
    """Report names that become a page's folder or a module's file, but are devices on Windows."""
    if op.visibility is Visibility.SKIP:
        return
    names = {snake_case(op.name): op.op_def.location}
    for endpoint in op.endpoints:  # A target can keep the endpoints of a hidden op.
        for part in endpoint.name.split("."):
            names.setdefault(snake_case(part), endpoint.location)
    windows_names.report_reserved(names, op.name, found)


def check_python_spelling(symbol: Symbol, found: Diagnostics) -> None:
    """Report endpoints and members whose names have to change to be valid in Python."""
    if not symbol.names:
        return
    op = symbol.op
    for name in symbol.names:
        respelt = [part for part in name.path if part[-1] == "_" and keyword.iskeyword(part[:-1])]
        if respelt and not symbol.is_hidden and not _is_written_so(op, name):
            found.report(
                rules.RESPELT_NAME,
                name.location,
                f"'{respelt[0][:-1]}' is a Python keyword, so {op.name} is at {name}",
                op=op.name,
                subject=str(name),
                suggestion="give it another endpoint, or write the underscore yourself",
            )
    for member, each in symbol.op_members.items():
        written_name = op.name_of(member)
        is_shown = member.group is not Group.OUTPUT or len(symbol.outputs) > 1
        if written_name != each.name and is_shown:
            found.report(
                rules.RESPELT_NAME,
                op.final(Field.RENAME_TO, member).location,
                f"{member} of {op.name} is '{each.name}' in Python, not '{written_name}'",
                op=op.name,
                subject=str(member),
                suggestion="give it a rename_to",
            )


def _is_written_so(op: ResolvedOp, name: FunctionName) -> bool:
    """Return whether the endpoint of a Python name is written with a trailing underscore."""
    written = (each.name for each in op.endpoints if each.location == name.location)
    return any(part.endswith("_") for endpoint in written for part in endpoint.split("."))
