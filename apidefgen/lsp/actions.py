"""Converts findings to the protocol's diagnostics, and offers edits that fix or ignore them."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from apidefgen.diagnostics import Diagnostic, Edit
from apidefgen.lint.fixing import fixes_to_apply
from apidefgen.lint.policy import silencing_edit
from apidefgen.lsp.positions import Positions
from apidefgen.rules import RULES, Severity
from apidefgen.source import Location
from apidefgen.syntax.tree import Document

QUICK_FIX = types.CodeActionKind.QuickFix.value
FIX_ALL = "source.fixAll.apidefgen"

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}


def to_diagnostic(found: Diagnostic, positions: Positions) -> types.Diagnostic:
    related = None
    if found.other_location:
        other = positions.location(found.other_location)
        related = [types.DiagnosticRelatedInformation(other, "the other one is here")]
    return types.Diagnostic(
        positions.range(found.location),
        f"{found.message}\n{found.suggestion}" if found.suggestion else found.message,
        severity=_SEVERITIES[found.severity],
        code=found.rule,
        source="apidefgen",
        related_information=related,
    )


def code_actions(
    findings: Sequence[Diagnostic], selection: Location, document: Document, positions: Positions
) -> Iterator[types.CodeAction]:
    """Yield the actions for the findings on the selected lines, then one for all safe fixes."""

    def quick_fix(
        title: str, edits: Sequence[Edit], found: Diagnostic, is_preferred: bool
    ) -> types.CodeAction:
        return types.CodeAction(
            title,
            kind=QUICK_FIX,
            diagnostics=[to_diagnostic(found, positions)],
            is_preferred=is_preferred,
            edit=positions.workspace_edit(edits),
        )

    selected = [
        found
        for found in findings
        if found.location.line <= selection.end.line and selection.line <= found.location.end.line
    ]
    for found in selected:
        if found.fix:
            yield quick_fix(found.fix.title, found.fix.edits, found, found.fix.is_safe)
    for found in selected:
        # An ignored error still stops `generate`, so ignoring it would not help.
        can_be_ignored = RULES[found.rule].severity is not Severity.ERROR
        if can_be_ignored and (edit := silencing_edit(found, document)):
            yield quick_fix(f"Ignore {found.rule} here", [edit], found, False)
    if fixes := fixes_to_apply(findings, unsafe=False):
        every_edit = positions.workspace_edit(edit for fix in fixes for edit in fix.edits)
        yield types.CodeAction("Apply all safe fixes", kind=FIX_ALL, edit=every_edit)
