"""The tokens of protobuf text format, and heredocs.

No pattern here can match the same text in two ways, which keeps reading linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Here and in the reader, `(?:x|)` is used for `(?:x)?`, which `re` matches more slowly.
SPACE = r"\s*(?:#[^\n]*(?:\n\s*#[^\n]*)*(?:\n\s*|\Z)|)"
STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""

_HEREDOC_OPENING = re.compile(r"<<(\S+)[ \t]*\n")
_AFTER_MARKER = " \t\n}>],;#"
_FREE_TEXT = re.compile(
    rf"(?P<comment>#[^\n]*)|(?P<heredoc><<)|(?P<string>{STRING})|(?P<unclosed>[\"'][^\n]*)"
)


class FreeText(NamedTuple):
    """The span of a comment, string or heredoc, in which the syntax of fields does not apply."""

    #: `comment`, `heredoc`, `string`, or `unclosed` for a string that lacks its last quote.
    kind: str
    start: int
    end: int


class Comment(NamedTuple):
    text: str
    offset: int


class Heredoc(NamedTuple):
    """A multi-line string between `<<MARKER` and a line that starts with the marker."""

    marker: str
    text: str
    text_offset: int
    #: The offset after the closing marker.
    end: int


def read_heredoc(text: str, offset: int) -> Heredoc:
    """Parse the heredoc whose `<<` is at the offset. Raise ValueError if it is malformed."""
    opening = _HEREDOC_OPENING.match(text, offset)
    if not opening:
        raise ValueError("a heredoc opens with '<<', a marker such as END, and a line break")
    marker, start = opening[1], opening.end()
    closing = "\n" + marker
    found = text.find(closing, start - 1)
    while found >= 0:
        end = found + len(closing)
        if text[end : end + 1] in _AFTER_MARKER:
            return Heredoc(marker, text[start:found], start, end)
        found = text.find(closing, end)
    raise ValueError(f"this heredoc is never closed by a line that starts with {marker[:40]}")


def find_free_text(text: str) -> Iterator[FreeText]:
    """Yield the spans of comments, strings and heredocs. A malformed heredoc runs to the end."""
    offset = 0
    while token := _FREE_TEXT.search(text, offset):
        offset = token.end()
        if token.lastgroup == "heredoc":
            try:
                offset = read_heredoc(text, token.start()).end
            except ValueError:
                offset = len(text)
        yield FreeText(token.lastgroup or "", token.start(), offset)


def find_comments(text: str) -> Iterator[Comment]:
    """Yield the `#` comments of a text, skipping any `#` in strings and heredocs."""
    if "#" not in text:
        return
    for kind, start, end in find_free_text(text):
        if kind == "comment":
            yield Comment(text[start:end].rstrip(), start)
