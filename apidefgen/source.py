"""Input texts, and ranges in them."""

import codecs
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Source:
    """One input. A binary file or a folder has a path and no text."""

    path: str
    #: With LF line ends and no byte order mark, however the file was saved.
    text: str | None = field(default=None, repr=False)
    #: The bytes that the text was decoded from, if it came from a file.
    content: bytes = field(default=b"", repr=False, compare=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text or ""))]

    @cached_property
    def _line_starts_in_bytes(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.content.startswith(codecs.BOM_UTF8) else 0
        return [first, *(newline.end() for newline in re.finditer(rb"\r\n?|\n", self.content))]

    def start_of_line(self, number: int) -> "Location":
        """The first line is 1. A number beyond the text stands for its last line."""
        return Location(self, self.line_starts[min(number, len(self.line_starts)) - 1])

    def byte_offset(self, offset: int) -> int:
        """Where an offset in the text lies in the file's bytes."""
        line = bisect_right(self.line_starts, offset) - 1
        before = (self.text or "")[self.line_starts[line] : offset]
        return self._line_starts_in_bytes[line] + len(before.encode())


class Location(NamedTuple):
    """A range of a source's text. Every field has one, so lines are only counted on demand."""

    source: Source
    offset: int = 0
    #: Zero for a mere position.
    length: int = 0

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    @property
    def end(self) -> "Location":
        """The position just after the range."""
        return Location(self.source, self.offset + self.length)

    def excerpt(self, reach: int = 100) -> tuple[str, str]:
        """The line's text before and after the range's start, at most `reach` characters each."""
        text = self.source.text or ""
        before = text[max(0, self.offset - reach) : self.offset].rpartition("\n")[2]
        return before, text[self.offset : self.offset + reach].partition("\n")[0]

    def __str__(self) -> str:
        if self.source.text is None:
            return self.path
        return f"{self.path}:{self.line}:{self.column}"
