"""Applies edits of a file's text to its bytes."""

from collections.abc import Iterable

from apidefgen.diagnostics import Edit
from apidefgen.source import Source


def apply_edits(source: Source, edits: Iterable[Edit]) -> bytes:
    """The file with each edit's range replaced, and every other byte as it was.

    New text gets the file's own line ends. Raises ValueError if two edits overlap.
    """
    line_end = "\r\n" if b"\r\n" in source.content else "\n"
    pieces, done = [], 0
    for place, text in sorted(edits, key=lambda edit: (edit.place.offset, edit.place.length)):
        start = source.byte_offset(place.offset)
        if start < done:
            raise ValueError(f"two edits overlap at {place}")
        pieces += [source.content[done:start], text.replace("\n", line_end).encode()]
        done = source.byte_offset(place.end.offset)
    return b"".join([*pieces, source.content[done:]])
