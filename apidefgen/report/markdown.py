"""Escapes users' text for Markdown that GitHub will show."""

import html
import re
from collections.abc import Iterable

from apidefgen.diagnostics import listed
from apidefgen.report.terminal import printable

_MAX_LENGTH = 1000
# An underscore between letters is never emphasis, and names are full of them.
_PUNCTUATION = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub finds mentions, references, emoji and addresses after rendering, when escapes are gone.
_MAGIC = re.compile(r"@|#(?=\d)|:(?=[\w+/-]+[:/])|\bwww(?=\.)|\bGH(?=-\d)", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`([^`]+)`")
_ZERO_WIDTH_SPACE = "\u200b"


def line(value: object) -> str:
    """Return the value as one line of limited length, for use in a fenced code block."""
    whole = str(value)
    return printable(whole if len(whole) <= _MAX_LENGTH else f"{whole[:_MAX_LENGTH]}...")


def text(value: object) -> str:
    """Escape the value for a paragraph or a table cell. The result must not start a line."""
    inert = _MAGIC.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", line(value))
    return _PUNCTUATION.sub(r"\\\g<0>", html.escape(inert, quote=False))


def code(value: object) -> str:
    """Return the value as a Markdown code span."""
    content = line(value)
    fence = fence_around(content, shortest=1)
    return f"{fence} {content} {fence}" if "`" in content else f"`{content}`"


def codes(values: Iterable[object], conjunction: str = "and") -> str:
    """Return the values as a list of code spans, such as "`a`, `b` and `c`"."""
    return listed(map(code, values), conjunction)


def fence_around(content: str, shortest: int = 3) -> str:
    """Return a run of backticks that is longer than any in the content."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", content))])


def prose(value: str) -> str:
    """Escape the value as `text` does, but keep the parts between backticks as code."""
    parts = _CODE_SPAN.split(value)
    return "".join(code(part) if at % 2 else text(part) for at, part in enumerate(parts))


#: The escaping functions that Markdown templates use as filters.
FILTERS = {"line": line, "text": text, "code": code}
