"""The lint warnings that a change brings, so that such a change is not called safe."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, unmatched
from apidefgen.review import kinds
from apidefgen.review.finding import Finding, Where, Wording
from apidefgen.rules import Severity
from apidefgen.targets.python import PythonApi


def with_lint_findings(
    findings: Sequence[Finding],
    of_base: Iterable[Diagnostic],
    of_head: Iterable[Diagnostic],
    base: PythonApi,
) -> list[Finding]:
    """The findings, and a notice for each warning that only the head has."""
    new = unmatched(of_head, of_base, key=lambda each: (each.rule, each.op, each.subject))
    brought = [each for each in new if each.severity is not Severity.NOTE and _is_news(each, base)]
    faulty_texts = {(warning.op, warning.subject or "summary") for warning in brought}
    regraded = [
        replace(finding, severity=Severity.WARNING)
        if finding.rule == kinds.DOCS_EDITED.id and (finding.op, finding.subject) in faulty_texts
        else finding
        for finding in findings
    ]
    return [*regraded, *map(_notice, brought)]


def _is_news(warning: Diagnostic, base: PythonApi) -> bool:
    """Whether the change is to blame for it, and review has no finding of its own that says so."""
    if warning.rule == rules.MISSING_SUMMARY.id:
        # Otherwise every new op of an OpList without docs, such as TensorFlow's, would have one.
        return warning.op in base.ops and bool(base.ops[warning.op or ""].resolved.summary)
    return warning.rule not in (rules.UNKNOWN_OP.id, rules.EMPTY_INPUT.id)


def _notice(warning: Diagnostic) -> Finding:
    return Wording(
        kinds.LINT_FINDING,
        Where(warning.location),
        f"lint now reports {warning.rule}: {warning.message}",
        warning.rule,
        suggestion=warning.suggestion,
        other_location=warning.other_location,
    ).finding(warning.op)
