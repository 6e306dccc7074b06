"""A review as Markdown for a pull request, within a size limit."""

from collections.abc import Sequence
from typing import NamedTuple

from apidefgen.changes.finding import Finding
from apidefgen.changes.text_diff import Span
from apidefgen.report import markdown
from apidefgen.review.report import Review
from apidefgen.templating import Templates

_MAX_SPANS = 40
_MAX_DIFF_LINES = 60
_MAX_REMARKS = 5


class _SectionView(NamedTuple):
    title: str
    is_open: bool
    size: int
    entries: list[str]


def as_markdown(review: Review, max_bytes: int) -> str:
    """Return the review as Markdown. The least severe findings are dropped until it fits."""
    renderer = Templates(None, {**markdown.FILTERS, "words": _words, "diff_block": _diff_block})
    sections = review.sections

    def report(entries: list[str]) -> str:
        views, shown = [], iter(entries)
        for section, findings in sections.items():
            own = [entry for _, entry in zip(findings, shown, strict=False)]
            views.append(_SectionView(section.title, section.is_urgent, len(findings), own))
        return renderer.render(
            "review/report.md.jinja",
            verdict=review.verdict,
            counts=review.counts,
            remarks=review.remarks[:_MAX_REMARKS],
            sections=[view for view in views if view.entries],
            left_out=sum(map(len, sections.values())) - len(entries),
        )

    def entry(finding: Finding) -> str:
        return renderer.render("review/finding.md.jinja", finding=finding)

    entries: list[str] = []
    rendered = (entry(finding) for findings in sections.values() for finding in findings)
    size = 0
    for text in rendered:
        size += len(text.encode(errors="backslashreplace"))
        if size > max_bytes:
            break
        entries.append(text)
    while (
        len((whole := report(entries)).encode(errors="backslashreplace")) >= max_bytes and entries
    ):
        entries.pop()
    return whole


def _words(spans: Sequence[Span]) -> str:
    forms = {"same": "{}", "removed": "<del>{}</del>", "added": "<ins>{}</ins>"}
    shown = [forms[span.kind].format(markdown.text(span.text)) for span in spans[:_MAX_SPANS]]
    return " ".join([*shown, "..."] if len(spans) > _MAX_SPANS else shown)


def _diff_block(lines: Sequence[str]) -> str:
    """Return the lines of a diff as a fenced block inside a list item."""
    shown = [markdown.line(line.expandtabs(4)) for line in lines[:_MAX_DIFF_LINES]]
    shown += ["..."] if len(lines) > _MAX_DIFF_LINES else []
    fence = markdown.fence_around("\n".join(shown))
    return "\n".join(f"  {line}" for line in (f"{fence}diff", *shown, fence))
