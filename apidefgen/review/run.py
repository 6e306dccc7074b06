"""Reviews the change between two projects."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from apidefgen.diagnostics import Diagnostic, InputError
from apidefgen.errors import RunError
from apidefgen.generate.problems import generate_problems
from apidefgen.lint.run import lint_project
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project
from apidefgen.project.module_review import module_findings
from apidefgen.project.target_review import review_targets
from apidefgen.review.finding import Finding
from apidefgen.review.findings import api_findings
from apidefgen.review.gate import Gate, UnreadableBaseError, waived
from apidefgen.review.input_errors import sort_errors, stops_reading
from apidefgen.review.kernels import kernel_findings, kernel_remarks
from apidefgen.review.lint_findings import with_lint_findings
from apidefgen.review.outcome import Review, review_of_errors
from apidefgen.review.verdict import decide
from apidefgen.review.with_targets import combined, findings_without_python

_NOTHING_COMPARED = "Nothing is compared until every file can be read."


def review_change(comparison: Comparison, *, allow_unreadable_base: bool = False) -> Review:
    """Raises UnreadableBaseError unless both sides could be read, or that is allowed."""
    base, head = comparison.base, comparison.head
    gate = Gate.between(base.settings.review, head.settings.review)
    try:
        targets = review_targets(base, head, hidden_is_public=gate.hidden_is_public)
    except InputError as error:
        return review_of_errors(error.diagnostics, [_NOTHING_COMPARED])
    refusals = generate_problems(head)
    head_errors = _errors(head, [*targets.head_errors, *refusals.errors()])
    # The base is rendered only to tell whether it has the head's errors too.
    base_refusals = generate_problems(base).errors() if refusals.errors() else []
    base_errors = _errors(base, [*targets.base_errors, *base_refusals])
    errors = sort_errors(base, base_errors, head, head_errors)
    if any(map(stops_reading, errors.new)):
        return review_of_errors(errors.new, [_NOTHING_COMPARED])
    unread = (f"{each.location}: {each.message}" for each in errors.mended if stops_reading(each))
    cause = comparison.base_problem or targets.base_problem or next(unread, "")
    if cause and not allow_unreadable_base:
        raise UnreadableBaseError(cause)
    findings = combined(_findings(base, head, gate), targets.findings)
    remarks = [*comparison.remarks, *kernel_remarks(base, head)]
    remarks += [f"{each.location}: {each.message}." for each in refusals if each not in head_errors]
    if targets.base_problem:
        remarks.append(f"A target of the base is not compared: {targets.base_problem}.")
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


def _errors(project: Project, of_outputs: Sequence[Diagnostic] = ()) -> list[Diagnostic]:
    """All that would stop `generate`."""
    own = project.python_diagnostics if project.settings.products else project.diagnostics
    errors = own.errors()
    # Languages share OpLists and layers, and so their errors.
    return [*errors, *(each for each in dict.fromkeys(of_outputs) if each not in errors)]


def findings_for_python(base: Project, head: Project, gate: Gate) -> list[Finding]:
    """All that the package's users could notice."""
    findings = api_findings(base, head, hidden_is_public=gate.hidden_is_public)
    return [*findings, *kernel_findings(base, head), *module_findings(base, head)]


def _findings(base: Project, head: Project, gate: Gate) -> list[Finding]:
    if not base.settings.products:  # It made only targets, so Python had no callers.
        return list(findings_without_python(base, head))
    findings = findings_for_python(base, head, gate)
    if touched := {finding.op for finding in findings if finding.op}:
        return with_lint_findings(findings, _lint(base, touched), _lint(head, touched), base.python)
    return findings


def _lint(project: Project, op_names: Collection[str]) -> list[Diagnostic]:
    """What lint adds to the project's errors, for its files and for some of its ops."""
    errors = {(error.rule, error.location) for error in _errors(project)}
    narrowed = replace(project, settings=replace(project.settings, only=tuple(op_names)))
    return [each for each in lint_project(narrowed, ()) if (each.rule, each.location) not in errors]
