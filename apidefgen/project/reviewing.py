"""Reviews the change between two projects."""

from collections.abc import Collection
from dataclasses import replace

from apidefgen.diagnostics import Diagnostic
from apidefgen.errors import RunError
from apidefgen.project.comparison import Comparison
from apidefgen.project.linting import lint_project
from apidefgen.project.loading import Project
from apidefgen.review.finding import Finding
from apidefgen.review.findings import api_findings
from apidefgen.review.gate import Gate, UnreadableBaseError, waived
from apidefgen.review.input_errors import sort_errors, stops_reading
from apidefgen.review.kernels import kernel_findings, kernel_remarks
from apidefgen.review.lint_findings import with_lint_findings
from apidefgen.review.outcome import Review, review_of_errors
from apidefgen.review.verdict import decide


def review_change(comparison: Comparison, *, allow_unreadable_base: bool = False) -> Review:
    """Raises UnreadableBaseError unless both sides could be read, or that is allowed."""
    base, head = comparison.base, comparison.head
    errors = sort_errors(base, _errors(base), head, _errors(head))
    if any(map(stops_reading, errors.new)):
        return review_of_errors(errors.new, ["Nothing is compared until every file can be read."])
    unread = (f"{each.place}: {each.message}" for each in errors.mended if stops_reading(each))
    if (cause := comparison.base_problem or next(unread, "")) and not allow_unreadable_base:
        raise UnreadableBaseError(cause)
    gate = Gate.between(base.settings.review, head.settings.review)
    findings, remarks = _findings(base, head, gate), list(comparison.remarks)
    remarks += kernel_remarks(base, head)
    if comparison.base_problem:
        remarks.append(f"No break counts, because the base cannot be read: {cause}.")
        findings = [waived(finding, "the base cannot be read") for finding in findings]
    return _with_models(decide(findings, base, head, errors, gate, remarks), base, head)


def _with_models(review: Review, base: Project, head: Project) -> Review:
    """Models may be large, so they are only read when some finding could hit them."""
    for path in head.settings.models:
        if not path.exists():
            raise RunError(f"no such model: {path}")
    if not (head.settings.models and any(finding.graph_change for finding in review.findings)):
        return review
    from apidefgen.review.models import with_model_hits

    return with_model_hits(review, base, head)


def _errors(project: Project) -> list[Diagnostic]:
    """All that would stop `generate`."""
    return project.python_diagnostics.errors()


def _findings(base: Project, head: Project, gate: Gate) -> list[Finding]:
    findings = api_findings(base, head, hidden_is_public=gate.hidden_is_public)
    findings += kernel_findings(base, head)
    if touched := {finding.op for finding in findings if finding.op}:
        return with_lint_findings(findings, _lint(base, touched), _lint(head, touched), base.python)
    return findings


def _lint(project: Project, op_names: Collection[str]) -> list[Diagnostic]:
    """What lint adds to the project's errors, for its files and for some of its ops."""
    errors = {(error.rule, error.place) for error in _errors(project)}
    narrowed = replace(project, settings=replace(project.settings, only=tuple(op_names)))
    return [each for each in lint_project(narrowed, ()) if (each.rule, each.place) not in errors]
