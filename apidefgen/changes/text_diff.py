"""What differs between two texts: by words for a sentence, and by lines for anything longer."""

import re
from difflib import unified_diff
from itertools import islice
from typing import Literal, NamedTuple

_CONTEXT_WORDS = 6
_CONTEXT_LINES = 2
#: Aligning is quadratic. Beyond these sizes, the whole text is shown as replaced.
_MAX_ALIGNED_WORDS = 20_000
_MAX_ALIGNED_LINES = 1_000


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class TextDiff(NamedTuple):
    #: Empty if only white space differs.
    words: tuple[Span, ...]
    #: Each starts with `-`, `+` or a space, or is `...`. Empty if both texts are one line.
    lines: tuple[str, ...]


def text_diff(before: str, after: str, *, by_lines: bool = False) -> TextDiff:
    """Compare two texts. `by_lines` is for code, and compares even single lines as lines."""
    old, new = before.splitlines(), after.splitlines()
    has_layout = by_lines or len(old) > 1 or len(new) > 1
    return TextDiff(_word_diff(before, after), _line_diff(old, new) if has_layout else ())


def _line_diff(old: list[str], new: list[str]) -> tuple[str, ...]:
    if min(len(old), len(new)) > _MAX_ALIGNED_LINES:
        return (*(f"-{line}" for line in old), *(f"+{line}" for line in new))
    after_headers = islice(unified_diff(old, new, n=_CONTEXT_LINES, lineterm=""), 3, None)
    return tuple("..." if line.startswith("@@") else line for line in after_headers)


def _word_diff(before: str, after: str) -> tuple[Span, ...]:
    from rapidfuzz.distance import Levenshtein  # Only reviews of docs pay for the import.

    old, new = re.findall(r"\S+", before), re.findall(r"\S+", after)
    if old == new:
        return ()
    if min(len(old), len(new)) > _MAX_ALIGNED_WORDS:
        return _replacement(old, new)
    spans: list[Span] = []
    old_done = new_done = 0
    for old_at, new_at, size in Levenshtein.editops(old, new).as_matching_blocks():
        spans += _replacement(old[old_done:old_at], new[new_done:new_at])
        old_done, new_done = old_at + size, new_at + size
        if size:
            is_last = (old_done, new_done) == (len(old), len(new))
            spans.append(_context(old[old_at:old_done], is_first=not spans, is_last=is_last))
    return tuple(spans)


def _replacement(old: list[str], new: list[str]) -> tuple[Span, ...]:
    spans = Span("removed", " ".join(old)), Span("added", " ".join(new))
    return tuple(span for span in spans if span.text)


def _context(words: list[str], *, is_first: bool, is_last: bool) -> Span:
    head = [] if is_first else words[:_CONTEXT_WORDS]
    tail = [] if is_last else words[-_CONTEXT_WORDS:]
    is_long = len(words) > len(head) + len(tail) + 1
    return Span("same", " ".join([*head, "...", *tail] if is_long else words))
