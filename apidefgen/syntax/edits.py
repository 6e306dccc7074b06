"""Builds small edits of a file's text, and applies them to its bytes."""

import re
from collections.abc import Iterable, Iterator

from apidefgen.diagnostics import Edit, Fix
from apidefgen.source import Location, Source
from apidefgen.syntax.tokens import SPACE, find_comments
from apidefgen.syntax.tree import Document, Node

_LINE_END = re.compile(rb"\r\n?|\n")
_SEPARATOR = re.compile(rf"{SPACE}[,;]")
_BLANKS = re.compile(r"[ \t]*")


def apply_edits(source: Source, edits: Iterable[Edit]) -> bytes:
    """Return the file's bytes with the edits applied. Raise ValueError if two edits overlap."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.location.offset, edit.location.length)):
        start = source.byte_offset(edit.location.offset)
        if start < done:
            raise ValueError(f"two edits overlap at {edit.location}")
        pieces += [source.content[done:start], with_line_ends_of_file(edit).encode()]
        done = source.byte_offset(edit.location.end.offset)
    return b"".join([*pieces, source.content[done:]])


def with_line_ends_of_file(edit: Edit) -> str:
    """Return the edit's text, with the kind of line end that the file has at that location."""
    source, offset, _ = edit.location
    content = source.content
    line_end = _LINE_END.search(content, source.byte_offset(offset)) or _LINE_END.search(content)
    return edit.text.replace("\n", line_end[0].decode()) if line_end else edit.text


def guess(location: Location, text: str) -> Fix:
    """Return an unsafe fix that replaces the range with what the author probably meant."""
    return Fix(f"Change it to {text}", (Edit(location, text),), is_safe=False)


def remove_fields(document: Document, fields: Iterable[Node]) -> tuple[Edit, ...]:
    """Return edits that remove the fields and their separators, but keep their comments.

    For an item of a `[...]` list, the whole list is removed.
    """
    source, text = document.source, document.source.text or ""
    spans: list[tuple[int, int]] = []
    for field in dict.fromkeys(map(document.whole_field, fields)):
        separator = _SEPARATOR.match(text, field.end)
        start, end = field.start, separator.end() if separator else field.end
        if spans and _BLANKS.fullmatch(text, spans[-1][1], start):
            start = spans.pop()[0]  # Merged, so that a line that ends up empty is removed.
        spans.append((start, end))
    return tuple(edit for start, end in spans for edit in _remove(source, start, end))


def _remove(source: Source, start: int, end: int) -> Iterator[Edit]:
    """Yield edits that remove a span but not its comments, and its line if that ends up empty."""
    text = source.text or ""
    for offset in [start + comment.offset for comment in find_comments(text[start:end])]:
        yield Edit(Location(source, start, offset - start), "")
        start = _after_blanks(text, text.index("\n", offset) + 1)
    line_start = text.rfind("\n", 0, start) + 1
    end = _after_blanks(text, end)
    if text[end : end + 1] in ("\n", ""):
        start = line_start + len(text[line_start:start].rstrip(" \t"))
        if start == line_start:  # Nothing is left of the line.
            end = min(end + 1, len(text))
    yield Edit(Location(source, start, end - start), "")


def _after_blanks(text: str, offset: int) -> int:
    """Return the offset after any spaces and tabs at the offset."""
    blanks = _BLANKS.match(text, offset)
    assert blanks
    return blanks.end()
