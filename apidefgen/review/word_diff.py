"""The words that differ between two texts, with a little of what surrounds them."""

import re
from typing import Literal, NamedTuple

_CONTEXT_WORDS = 6
#: Aligning is quadratic. Beyond this many words, the whole differing middle is shown as replaced.
_MAX_ALIGNED_WORDS = 20_000


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(before: str, after: str) -> tuple[Span, ...]:
    """Empty if only white space differs."""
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
