"""A review as Markdown for a pull request, within a size limit."""

import html
import re
from typing import NamedTuple

from apidefgen.report.terminal import printable
from apidefgen.review.change import Change
from apidefgen.review.outcome import Review
from apidefgen.review.word_diff import Span
from apidefgen.templating import Templates

_MAX_TEXT = 1000
_MAX_SPANS = 40
_MAX_REMARKS = 5
# An underscore between letters is never emphasis, and names are full of them.
_PUNCTUATION = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub finds mentions, references, emoji and addresses after rendering, when escapes are gone.
_MAGIC = re.compile(r"@|#(?=\d)|:(?=[\w+/-]+[:/])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_ZERO_WIDTH_SPACE = "\u200b"


class _SectionView(NamedTuple):
    title: str
    is_open: bool
    size: int
    entries: list[str]


def as_markdown(review: Review, max_bytes: int) -> str:
    """Findings are dropped whole, from the mildest up, until the report fits."""
    renderer = Templates(None, {"text": _text, "code": _code, "line": _line, "words": _words})
    sections = review.sections

    def report(entries: list[str]) -> str:
        views, shown = [], iter(entries)
        for section, changes in sections.items():
            own = [entry for _, entry in zip(changes, shown, strict=False)]
            views.append(_SectionView(section.title, section.is_urgent, len(changes), own))
        return renderer.render(
            "review/report.md.jinja",
            verdict=review.verdict,
            counts=review.counts,
            remarks=review.remarks[:_MAX_REMARKS],
            sections=[view for view in views if view.entries],
            left_out=len(review.changes) - len(entries),
        )

    def entry(change: Change) -> str:
        return renderer.render("review/finding.md.jinja", change=change)

    entries: list[str] = []
    rendered = (entry(change) for changes in sections.values() for change in changes)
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


def _line(value: object) -> str:
    """One line of bounded length, fit for a fenced block."""
    text = str(value)
    return printable(text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}...")


def _text(value: object) -> str:
    text = _MAGIC.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", _line(value))
    return _PUNCTUATION.sub(r"\\\g<0>", html.escape(text, quote=False))


def _code(value: object) -> str:
    text = _line(value)
    fence = "`" * (1 + max(map(len, re.findall(r"`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _words(spans: tuple[Span, ...]) -> str:
    forms = {"same": "{}", "removed": "<del>{}</del>", "added": "<ins>{}</ins>"}
    shown = [forms[span.kind].format(_text(span.text)) for span in spans[:_MAX_SPANS]]
    return " ".join([*shown, "..."] if len(spans) > _MAX_SPANS else shown)
