"""A review as text for a terminal, as JSON and as GitHub annotations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from click import style

from apidefgen.report import machine
from apidefgen.report.terminal import COLOURS, format_diagnostic, printable
from apidefgen.review.change import Change, Hurts
from apidefgen.review.outcome import INVALID, Review, section_of
from apidefgen.review.word_diff import Span
from apidefgen.rules import Severity


def as_text(review: Review) -> str:
    paragraphs = []
    for section, changes in review.sections.items():
        paragraphs.append(style(f"{section.title} ({len(changes):,})", bold=True, underline=True))
        paragraphs += map(format_diagnostic if section is INVALID else _entry, changes)
    paragraphs += (printable(f"Note: {remark}") for remark in review.remarks)
    counts = f": {review.counts}" if review.changes else ""
    return "\n\n".join([*paragraphs, style(f"{review.verdict}{counts}.", bold=True)])


def _entry(change: Change) -> str:
    label = style(f"{change.severity}:", fg=COLOURS[change.severity], bold=True)
    message = printable(f"{change.op}: {change.message}" if change.op else change.message)
    rule = style(f"[{change.rule}]", dim=True)
    lines = [f"{printable(change.place)}: {label} {message} {rule}"]
    if change.is_in_base:
        lines.append("  (that line is in the base)")
    before, after = change.shown_signatures
    if before == after and before:
        lines.append(f"    {printable(before)}")
    else:
        lines += [style(f"  - {printable(before)}", fg="red")] if before else []
        lines += [style(f"  + {printable(after)}", fg="green")] if after else []
    if change.word_diff:
        lines.append(f"  {' '.join(map(_span, change.word_diff))}")
    details = {
        "see": change.other_place,
        "hurts": change.hurts.in_words,
        "breaks": change.call,
        "help": not change.accepted and change.suggestion,
        "accepted": change.accepted,
        "not counted": change.excuse,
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


def as_json(review: Review, fail_on: str) -> str:
    findings = [
        machine.finding_fields(change)
        | {
            "level": section_of(change).id,
            "side": "base" if change.is_in_base else "head",
            "hurts": [
                name
                for name, who in (("python", Hurts.PYTHON), ("graphs", Hurts.GRAPHS))
                if who in change.hurts
            ],
            "before": change.before or None,
            "after": change.after or None,
            "call": change.call or None,
            "word_diff": [span._asdict() for span in change.word_diff],
            "accepted": change.accepted or None,
            "excuse": change.excuse or None,
        }
        for change in review.changes
    ]
    summary = {"verdict": review.verdict, "fails": review.fails(fail_on), "remarks": review.remarks}
    return machine.to_json({**summary, "findings": findings})


def as_annotations(review: Review, root: Path) -> Iterator[str]:
    def annotation(change: Change) -> Change:
        message = (
            f"{change.message} (this line is in the base)" if change.is_in_base else change.message
        )
        if change.accepted:
            accepted = f"Accepted: {change.accepted}"
            return replace(change, message=message, severity=Severity.NOTE, suggestion=accepted)
        return replace(change, message=message)

    yield from machine.github_annotations(list(map(annotation, review.changes)), root)
    yield from (printable(f"Note: {remark}") for remark in review.remarks)
    yield f"{review.verdict}."
