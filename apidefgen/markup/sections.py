"""Extracts the docs of parameters and results from a description written like a docstring."""

import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from apidefgen.markup.repair import end_of_block, indentation, tidy, without_fences

_Member = TypeVar("_Member")

_PARAMETER_HEADINGS = ("Args:", "Arguments:", "Attributes:", "Inputs:")
_RESULT_HEADINGS = ("Returns:", "Outputs:")
#: What is left of a section gets one of these, since a docstring has its own `Args:`.
OTHER_PARAMETERS, OTHER_RESULTS = "Other arguments:", "Other results:"

_ENTRY = re.compile(r" *(?:[*-] )?`?(\w+)`?(?: \([^()]{1,60}\))?:(?: +|$)")
_ANY_ENTRY = re.compile(r"^ *`?\w+`?:", re.MULTILINE)


class _Entry(NamedTuple):
    #: Empty for a section that is just prose.
    name: str
    text: str
    #: As it was written.
    lines: list[str]


def may_have_entries(description: str) -> bool:
    return ":" in description and _ANY_ENTRY.search(description) is not None


def extract_entries(
    description: str, parameters: Mapping[str, _Member], results: Mapping[str, _Member]
) -> tuple[str, dict[_Member, str]]:
    """Return the rest of the description, and the text that was extracted for each member.

    `parameters` and `results` give the members by each of their names, in order. Entries are
    under a heading such as `Args:`, or else in a run of two or more that name members.
    """
    lines, prose = description.split("\n"), without_fences(description).split("\n")
    members = {**results, **parameters}
    kept: list[str] = []
    texts: dict[_Member, str] = {}
    position = 0
    while position < len(lines):
        heading = _as_heading(prose, position)
        if heading in _PARAMETER_HEADINGS or heading in _RESULT_HEADINGS:
            entries, end = _section(lines, prose, position)
            is_results = heading in _RESULT_HEADINGS
            left = _assign(entries, results if is_results else parameters, texts, is_results)
            if left:
                kept.append(OTHER_RESULTS if is_results else OTHER_PARAMETERS)
                kept += textwrap.indent(tidy("\n".join(left) + "\n"), "  ").split("\n")
            elif not entries:
                kept.append(lines[position])
        else:
            entries, end = _entries(lines, prose, position)
            if sum(entry.name in members for entry in entries) < 2:
                end = max(end, position + 1)
                kept += lines[position:end]
            else:
                kept += _assign(entries, members, texts, is_in_order=False)
        position = end
        if kept[-1:] == [""] and lines[position : position + 1] == [""] and lines[position - 1]:
            position += 1  # The extracted lines had a blank line on each side.
    return (tidy("\n".join(kept)) if kept != lines else description), texts


def _as_heading(lines: list[str], position: int) -> str:
    """Return a line's text. Add a colon if it is a single word above an indented block."""
    line = lines[position].strip()
    return f"{line}:" if line.isalpha() and end_of_block(lines, position) > position + 1 else line


def _section(lines: list[str], prose: list[str], heading: int) -> tuple[list[_Entry], int]:
    """Return the entries under a heading, and the position after them."""
    start = heading + 1
    while start < len(lines) and not lines[start]:
        start += 1
    entries, end = _entries(lines, prose, start)
    if entries:
        return entries, end
    end = end_of_block(lines, heading)
    body = lines[start:end]
    return [_Entry("", tidy("\n".join([*body, ""])), body)] if body else [], end


def _entries(lines: list[str], prose: list[str], start: int) -> tuple[list[_Entry], int]:
    """Return the run of entries that begins at `start`, if any, and the position after it."""
    entries = []
    position = end = start
    while position < len(lines) and (label := _ENTRY.match(prose[position])):
        is_heading = prose[position].strip() in (*_PARAMETER_HEADINGS, *_RESULT_HEADINGS)
        if is_heading or indentation(lines[position]) != indentation(lines[start]):
            break
        end = end_of_block(lines, position)
        rest = textwrap.dedent("\n".join(lines[position + 1 : end]))
        text = f"{lines[position][label.end() :]}\n{rest}".strip()
        entries.append(_Entry(label[1], text, lines[position:end]))
        position = end + (end < len(lines) and not lines[end] and indentation(lines[start]) > 0)
    return entries, end


def _assign(
    entries: list[_Entry],
    members: Mapping[str, _Member],
    texts: dict[_Member, str],
    is_in_order: bool,
) -> list[str]:
    """Add the entries to `texts`, and return the lines of those that match no member.

    Docs often still use an old name. With `is_in_order`, a full list is matched by position too.
    """
    in_order = list(dict.fromkeys(members.values()))
    named = {members[entry.name] for entry in entries if entry.name in members}
    left = []
    for position, entry in enumerate(entries):
        if entry.name in members:
            candidates = [members[entry.name]]
        elif is_in_order and len(entries) == len(in_order):
            candidates = [in_order[position]] if in_order[position] not in named else []
        else:
            longer = {member for name, member in members.items() if name.endswith(f"_{entry.name}")}
            candidates = list(longer - named) if entry.name else []
        if len(candidates) == 1 and candidates[0] not in texts:
            texts[candidates[0]] = entry.text
        elif entry.name != "name":  # Every function documents its own.
            left += entry.lines
    return left
