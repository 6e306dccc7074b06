"""Distinguishes intended line breaks from line ends where prose was only wrapped."""

import re

from apidefgen.markup.repair import indentation

_NOTE = re.compile(r"\s*\**(?:note|n\.b\.|warning)\**:", re.IGNORECASE)
_LABEL = re.compile(r"""\s*(?:["'`\[]?[\w.-]{1,40}["'`\]]?(?: \(\w+\))? ?:|\(\w\)|\d\))(?:\s|$)""")
_CAPITALIZED = re.compile(r"\s*[A-Z][a-z]+\b(?![(.])")
_SENTENCE_OPENING = re.compile(r"\s*(?:An?|Examples?|For|If|In|Let|Note|The|This|With) ")
_CONTINUES = re.compile(r"""(?:[.,:;!?][)"*]*|<br>|\b(?:an?|and|by|in|is|of|or|the|to|with))$""")
#: Nobody wraps prose this early.
SHORT_LINE = 57


def with_line_breaks(lines: list[str]) -> str:
    """Join the lines of a paragraph, with a Markdown line break where one was intended."""
    entries = _entries(lines)
    joined = lines[0]
    is_in_code = False
    for position, line in enumerate(lines[1:], 1):
        before = lines[position - 1]
        is_in_code ^= before.count("`") % 2 == 1
        is_intended = position in entries or _starts_new_line(before, line)
        joined += f"  \n{line}" if is_intended and not is_in_code else f"\n{line}"
    return joined.strip()


def _entries(lines: list[str]) -> set[int]:
    """Return the positions of lines that form a series, such as `NHWC: ...` and `NCHW: ...`."""
    if all(len(line) < SHORT_LINE and (": " in line or "=" in line) for line in lines):
        return set(range(len(lines)))
    labelled = {position for position, line in enumerate(lines) if _LABEL.match(line)}
    return labelled if len(labelled) > 1 else set()


def _starts_new_line(before: str, line: str) -> bool:
    """Return whether a line is a note, is indented under a colon, or follows a missing period."""
    if before.endswith("."):
        return _NOTE.match(line) is not None
    if before.endswith(":"):
        return indentation(line) > indentation(before)
    looks_new = _SENTENCE_OPENING.match(line) or (
        len(before) < SHORT_LINE and _CAPITALIZED.match(line)
    )
    return bool(looks_new) and not _CONTINUES.search(before[-20:])
