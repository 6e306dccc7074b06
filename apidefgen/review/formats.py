"""A review as text for a terminal, as JSON and as GitHub annotations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from click import style

from apidefgen.changes.finding import Finding
from apidefgen.changes.text_diff import Span
from apidefgen.diagnostics import first_few
from apidefgen.report import machine
from apidefgen.report.terminal import COLOURS, format_diagnostic, format_diff_line, printable
from apidefgen.review.report import INVALID, Review, section_of
from apidefgen.rules import Severity

_MIGRATE_HINT = "'apidefgen migrate' can update existing calls"


def as_text(review: Review) -> str:
    """Return the review as coloured text for a terminal."""
    paragraphs = []
    for section, findings in review.sections.items():
        paragraphs.append(style(f"{section.title} ({len(findings):,})", bold=True, underline=True))
        paragraphs += map(format_diagnostic if section is INVALID else _entry, findings)
    paragraphs += (printable(f"Note: {remark}") for remark in review.remarks)
    counts = f": {review.counts}" if review.findings else ""
    return "\n\n".join([*paragraphs, style(f"{review.verdict}{counts}.", bold=True)])


def _entry(finding: Finding) -> str:
    label = style(f"{finding.severity}:", fg=COLOURS[finding.severity], bold=True)
    message = printable(f"{finding.op}: {finding.message}" if finding.op else finding.message)
    rule = style(f"[{finding.rule}]", dim=True)
    lines = [f"{printable(finding.location)}: {label} {message} {rule}"]
    if finding.is_in_base:
        lines.append("  (that line is in the base)")
    before, after = finding.shown_signatures
    if before == after and before:
        lines.append(f"    {printable(before)}")
    else:
        lines += [style(f"  - {printable(before)}", fg="red")] if before else []
        lines += [style(f"  + {printable(after)}", fg="green")] if after else []
    if finding.text_diff and finding.text_diff.lines:
        lines += (f"  {format_diff_line(line)}" for line in finding.text_diff.lines)
    elif finding.text_diff and finding.text_diff.words:
        lines.append(f"  {' '.join(map(_span, finding.text_diff.words))}")
    details = {
        "see": finding.other_location,
        "also": finding.also and first_few(finding.also),
        "hurts": finding.whom_it_hurts,
        "hits": finding.models_in_words,
        "breaks": finding.call,
        "help": not finding.accepted and finding.suggestion,
        "migrate": finding.is_migratable and finding.hurts and _MIGRATE_HINT,
        "accepted": finding.accepted,
        "not counted": finding.waiver_reason,
    }
    lines += [
        f"  {style(f'{key}:', bold=True)} {printable(text)}"
        for key, text in details.items()
        if text
    ]
    return "\n".join(lines)


def _span(span: Span) -> str:
    text = printable(span.text)
    if span.kind == "same":
        return text
    return (
        style(f"[-{text}-]", fg="red")
        if span.kind == "removed"
        else style(f"{{+{text}+}}", fg="green")
    )


def as_json(review: Review) -> str:
    """Return the review as a JSON document."""
    findings = [
        machine.finding_fields(finding)
        | {
            "level": section_of(finding).level,
            "side": "base" if finding.is_in_base else "head",
            "hurts": finding.hurts,
            "also": finding.also,
            "models": [hit.path for hit in finding.models or ()],
            "model_hits": [hit._asdict() for hit in finding.models or ()],
            "target": finding.target or None,
            "before": finding.before or None,
            "after": finding.after or None,
            "call": finding.call or None,
            "word_diff": [span._asdict() for span in finding.text_diff.words]
            if finding.text_diff
            else [],
            "line_diff": finding.text_diff.lines if finding.text_diff else [],
            "migratable": finding.is_migratable,
            "accepted": finding.accepted or None,
            "excuse": finding.waiver_reason or None,
        }
        for finding in review.findings
    ]
    summary = {"verdict": review.verdict, "fails": review.fails, "remarks": review.remarks}
    return machine.to_json({**summary, "findings": findings})


def as_annotations(review: Review, root: Path) -> Iterator[str]:
    """Yield the review as GitHub workflow commands, with paths relative to `root`."""

    def annotation(finding: Finding) -> Finding:
        message = (
            f"{finding.message} (this line is in the base)"
            if finding.is_in_base
            else finding.message
        )
        if finding.models_in_words:
            message += f"; it hits {finding.models_in_words}"
        if finding.accepted:
            accepted = f"Accepted: {finding.accepted}"
            return replace(finding, message=message, severity=Severity.NOTE, suggestion=accepted)
        return replace(finding, message=message)

    yield from machine.github_annotations(list(map(annotation, review.findings)), root)
    yield from (printable(f"Note: {remark}") for remark in review.remarks)
    yield f"{review.verdict}."
