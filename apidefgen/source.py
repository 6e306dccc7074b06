"""Input texts, and places in them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Source:
    """One input. A binary file or a folder has a path and no text."""

    path: str
    text: str | None = field(default=None, repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text or ""))]


class Place(NamedTuple):
    """An offset in a source. Every field has one, so lines are only counted on demand."""

    source: Source
    offset: int = 0

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    def excerpt(self, reach: int = 100) -> tuple[str, str]:
        """The line's text before and after this place, at most `reach` characters of each."""
        text = self.source.text or ""
        before = text[max(0, self.offset - reach) : self.offset].rpartition("\n")[2]
        return before, text[self.offset : self.offset + reach].partition("\n")[0]

    def __str__(self) -> str:
        if self.source.text is None:
            return self.path
        return f"{self.path}:{self.line}:{self.column}"
