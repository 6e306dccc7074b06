"""Turns findings and the two sides' errors into a review with a verdict."""

from collections.abc import Sequence

from apidefgen.diagnostics import counted
from apidefgen.review.finding import Finding
from apidefgen.review.gate import Gate, accept, waived
from apidefgen.review.input_errors import Doubts, InputErrors
from apidefgen.review.outcome import SECTIONS, Review, review_of_errors, section_of
from apidefgen.review.side import Side


def decide(
    findings: Sequence[Finding],
    base: Side,
    head: Side,
    errors: InputErrors,
    gate: Gate,
    remarks: Sequence[str] = (),
) -> Review:
    """Drops, waives and accepts findings, and puts the rest in order."""
    remarks = [*remarks, *gate.remarks]
    if errors.new:
        # An override that is refused is left out, which would look like a further change.
        refused = Doubts(errors.new, head, base)
        findings = [finding for finding in findings if not refused.cover(finding)]
    if errors.shared:
        remarks.append(
            f"Both sides have {counted(len(errors.shared), 'error')} that this change is not to "
            f"blame for, first at {errors.shared[0].location}. 'apidefgen lint' lists them."
        )
    if errors.mended:
        remarks.append(
            f"The base has {counted(len(errors.mended), 'error')}, first at "
            f"{errors.mended[0].location}. No break counts that may come of mending them."
        )
        doubts = Doubts(errors.mended, base, head)
        reason = "the base has errors here"
        findings = [waived(each, reason) if doubts.cover(each) else each for each in findings]
    findings, on_entries = accept(
        findings, head.settings.review.accept, base.settings.review.accept
    )
    findings.sort(key=lambda finding: (SECTIONS.index(section_of(finding)), finding.op or ""))
    faults = review_of_errors(errors.new).findings
    return Review([*faults, *findings], [*remarks, *on_entries], gate.fail_on)
