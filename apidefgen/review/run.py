"""Reviews the change between two projects: checks the inputs, compares, and applies the policy."""

from collections.abc import Iterator, Sequence

from apidefgen import rules
from apidefgen.changes import kinds
from apidefgen.changes.compare import Changes
from apidefgen.changes.finding import Finding, accept
from apidefgen.diagnostics import Diagnostic, InputError, counted
from apidefgen.errors import RunError
from apidefgen.generate.checks import generate_problems
from apidefgen.project.comparison import Comparison
from apidefgen.project.loading import Project
from apidefgen.review.input_errors import ErrorEffects, InputErrors, sort_errors
from apidefgen.review.lint_findings import with_lint_findings
from apidefgen.review.no_effect import ineffective_edits
from apidefgen.review.policy import Policy
from apidefgen.review.report import SECTIONS, Review, review_of_errors, section_of
from apidefgen.review.undecided import (
    api_defs_without_ops,
    unclassified_ops,
    unreviewed_registrations,
)
from apidefgen.rules import Severity

_NOTHING_COMPARED = "Nothing is compared until every file can be read."


def review_change(comparison: Comparison, *, allow_unreadable_base: bool = False) -> Review:
    """Review a change. Raises RunError if the base cannot be read, unless that is allowed."""
    base, head = comparison.base, comparison.head
    changes, policy = Changes(base, head), Policy.between(base.settings, head.settings)
    try:
        for target in head.targets:
            _ = target.api
    except InputError as error:  # In a manifest.
        return review_of_errors(error.diagnostics, [_NOTHING_COMPARED])
    problems = generate_problems(head)
    errors = _input_errors(changes, problems.errors())
    if any(error.rule in rules.STOP_READING for error in errors.new):
        return review_of_errors(errors.new, [_NOTHING_COMPARED])
    unread = (f"{e.location}: {e.message}" for e in errors.fixed if e.rule in rules.STOP_READING)
    cause = comparison.base_problem or changes.base_problem or next(unread, "")
    if cause and not allow_unreadable_base:
        advice = "if this change fixes that, pass --allow-unreadable-base"
        raise RunError(f"cannot read the base: {cause}", advice)

    findings = _without_errors_effects(_findings(changes, policy), errors, changes)
    remarks = [*comparison.remarks, *_uncompared_kernels(changes)]
    remarks += [f"{p.location}: {p.message}." for p in problems if p.severity is not Severity.ERROR]
    if changes.base_problem:
        remarks.append(f"A target of the base is not compared: {changes.base_problem}.")
    if comparison.base_problem:
        remarks.append(f"No break counts, because the base cannot be read: {cause}.")
        findings = [finding.waived("the base cannot be read") for finding in findings]
    findings, on_entries = accept(
        findings, head.settings.review.accept, base.settings.review.accept
    )
    findings.sort(key=lambda finding: (SECTIONS.index(section_of(finding)), finding.op or ""))
    remarks += [*policy.remarks, *_remarks_on_errors(errors), *on_entries]
    review = Review([*review_of_errors(errors.new).findings, *findings], remarks, policy.fail_on)
    return _with_models(review, base, head)


def _input_errors(changes: Changes, problems: Sequence[Diagnostic]) -> InputErrors:
    """Group the errors that would stop `generate` by which version has them.

    `problems` are the head's rendering errors.
    """
    base, head = changes.base, changes.head
    base_errors = [error for each in changes.base_targets for error in each.diagnostics.errors()]
    if problems and not changes.base_problem:  # Only to tell whether the base has them too.
        base_errors += generate_problems(base).errors()
    head_errors = [*head.errors, *problems]
    return sort_errors(
        base, list(dict.fromkeys(base_errors)), head, list(dict.fromkeys(head_errors))
    )


def _findings(changes: Changes, policy: Policy) -> list[Finding]:
    """Return the changes of the API, and the notes about the edit that only a reviewer needs."""
    findings, docs_edits = [], set()
    for finding in changes.findings:
        if finding.rule == kinds.DOCS_EDITED.id:  # Targets that share the text show it once.
            if (finding.op, finding.own_subject, finding.location) in docs_edits:
                continue
            docs_edits.add((finding.op, finding.own_subject, finding.location))
        findings.append(finding)
    findings += [*unclassified_ops(changes), *api_defs_without_ops(changes)]
    findings += [*ineffective_edits(changes, findings), *unreviewed_registrations(changes)]
    return with_lint_findings(findings, changes, policy.lint)


def _without_errors_effects(
    findings: list[Finding], errors: InputErrors, changes: Changes
) -> list[Finding]:
    """Drop the findings that new errors may cause, and waive those that fixed errors may cause."""
    if errors.new:  # An override with an error is ignored, which would look like another change.
        effects = ErrorEffects(errors.new, changes, in_base=False)
        findings = [finding for finding in findings if not effects.may_explain(finding)]
    if errors.fixed:
        effects, reason = (
            ErrorEffects(errors.fixed, changes, in_base=True),
            "the base has errors here",
        )
        findings = [each.waived(reason) if effects.may_explain(each) else each for each in findings]
    return findings


def _remarks_on_errors(errors: InputErrors) -> Iterator[str]:
    if errors.shared:
        yield (
            f"Both sides have {counted(len(errors.shared), 'error')} that this change does not "
            f"cause, first at {errors.shared[0].location}. 'apidefgen lint' lists them."
        )
    if errors.fixed:
        yield (
            f"The base has {counted(len(errors.fixed), 'error')}, first at "
            f"{errors.fixed[0].location}. Breaks that may result from fixing them do not count."
        )


def _uncompared_kernels(changes: Changes) -> Iterator[str]:
    """Yield a remark about each part of the base's kernel list that cannot be compared."""
    old_list, new_list = changes.base.inputs.kernel_list, changes.head.inputs.kernel_list
    if old_list is None or old_list is new_list:
        return
    if new_list is None:
        yield "Kernels are not compared, because only the base has a kernel list."
        return
    build = new_list.build
    if devices := [device for device in old_list.build.devices if not build.covers(device)]:
        yield (
            f"{' and '.join(devices)} kernels are not compared: "
            f"the head's list is from {build.description}."
        )
    old, new = changes.base.resolved.ops, changes.head.resolved.ops
    names = sorted(changes.selected_in_base & new.keys())
    if unknown := [name for name in names if old[name].kernels and not new[name].kernels]:
        yield (
            f"The kernels of {counted(len(unknown), 'op')}, such as {unknown[0]}, are not "
            "compared: the head's kernel list is from a build without them."
        )


def _with_models(review: Review, base: Project, head: Project) -> Review:
    """Name the models that each finding breaks. They may be large, so read them only if needed."""
    for path in head.settings.models:
        if not path.exists():
            raise RunError(f"no such model: {path}")
    if not (head.settings.models and any(finding.breaks_graphs for finding in review.findings)):
        return review
    from apidefgen.review.models import with_model_hits  # It imports the readers of models.

    return with_model_hits(review, base, head)
