"""Input files: their paths, their texts, and ranges in those texts."""

import codecs
import os
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple


def relative_path(path: str | Path, start: str | Path = ".") -> Path:
    """Return the path relative to `start`, or absolute if it is on another Windows drive."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return Path(os.path.abspath(path))


@dataclass(frozen=True)
class Source:
    """An input's path and text. A binary file or a folder has no text."""

    path: str
    #: With LF line ends and no byte order mark, however the file was saved.
    text: str | None = field(default=None, repr=False)
    #: The bytes that the text was decoded from, if it came from a file.
    content: bytes = field(default=b"", repr=False, compare=False)

    @cached_property
    def line_starts(self) -> list[int]:
        """Return the offset in the text at which each line starts."""
        return [0, *(newline.end() for newline in re.finditer("\n", self.text or ""))]

    @cached_property
    def _line_starts_in_bytes(self) -> list[int]:
        first = len(codecs.BOM_UTF8) if self.content.startswith(codecs.BOM_UTF8) else 0
        return [first, *(newline.end() for newline in re.finditer(rb"\r\n?|\n", self.content))]

    def start_of_line(self, number: int) -> "Location":
        """Return the location at which a line starts, counting from 1 and stopping at the last."""
        return Location(self, self.line_starts[min(number, len(self.line_starts)) - 1])

    def byte_offset(self, offset: int) -> int:
        """Convert an offset in the text to an offset in the file's bytes."""
        line = bisect_right(self.line_starts, offset) - 1
        before = (self.text or "")[self.line_starts[line] : offset]
        return self._line_starts_in_bytes[line] + len(before.encode())


class Location(NamedTuple):
    """A range of a source's text. Its line and column are computed on demand, for speed."""

    source: Source
    offset: int = 0
    #: Zero for a position between two characters.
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
        """Return the position just after the range."""
        return Location(self.source, self.offset + self.length)

    def excerpt(self, reach: int = 100) -> tuple[str, str]:
        """Return up to `reach` characters of the line before the range's start, and after it."""
        text = self.source.text or ""
        before = text[max(0, self.offset - reach) : self.offset].rpartition("\n")[2]
        return before, text[self.offset : self.offset + reach].partition("\n")[0]

    def __str__(self) -> str:
        if self.source.text is None:
            return self.path
        return f"{self.path}:{self.line}:{self.column}"
