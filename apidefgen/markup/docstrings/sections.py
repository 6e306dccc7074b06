"""Splits a docstring into its summary, its description and its sections of entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from apidefgen.markup.docstrings.blocks import UNDERLINE, first_paragraph, without_literal_marker
from apidefgen.markup.docstrings.entries import (
    SPHINX_FIELD,
    Entry,
    Kind,
    google_entries,
    numpy_entries,
    sphinx_entries,
)
from apidefgen.markup.docstrings.lines import (
    dedented,
    ends_sentence,
    is_sentence,
    next_text,
    toggles_code_span,
)
from apidefgen.markup.docstrings.links import with_links_resolved
from apidefgen.markup.paragraphs import brackets_opened
from apidefgen.markup.parser import MAX_MARKDOWN
from apidefgen.markup.repair import Fence, end_of_block, fences, indentation, without_fences

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("args", "arguments", "params", "parameters"), "parameters"),
    **dict.fromkeys(("keyword args", "keyword arguments", "other parameters"), "parameters"),
    **dict.fromkeys(("return", "returns"), "returns"),
    **dict.fromkeys(("yield", "yields"), "yields"),
    **dict.fromkeys(("raise", "raises"), "raises"),
    "attributes": "attributes",
}
_GOOGLE_HEADING = re.compile(
    rf"(?:#+ |\*\*)?(?=[A-Z])(?P<title>(?i:{'|'.join(_KINDS)}))"
    r"(?:(?P<colon>:)(?:\*\*)?(?: +(?P<text>.*))?)?"
)
_PARAGRAPH_START = re.compile(
    r"\n *(?P<heading>(?:Args|Returns|Raises):$|\w+\n *-{3,}$)|\n(?=\n *(?P<text>[A-Z].*))",
    re.MULTILINE,
)


class Docstring(NamedTuple):
    """The parts of a docstring. `render_docstring` shows the texts, which are not Markdown."""

    summary: str
    description: str
    parameters: tuple[Entry, ...] = ()
    returns: tuple[Entry, ...] = ()
    yields: tuple[Entry, ...] = ()
    raises: tuple[Entry, ...] = ()
    attributes: tuple[Entry, ...] = ()

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Return the entries of all sections."""
        return *self.parameters, *self.returns, *self.yields, *self.raises, *self.attributes


class _Section(NamedTuple):
    """The entries of one section."""

    entries: list[tuple[Kind, Entry]]
    #: The position of the first line after it.
    end: int


@lru_cache(maxsize=4096)  # Indexes, search, lint and subclasses need the same docstrings again.
def parse_docstring(text: str) -> Docstring:
    """Split a docstring into its parts. Text that belongs to no entry stays in the description."""
    text = _without_margin(text)
    if len(text) > MAX_MARKDOWN:
        return Docstring("", text)
    text = with_links_resolved(_with_fences_closed(text))
    lines, prose = text.split("\n"), without_fences(text).split("\n")
    entries: dict[Kind, list[Entry]] = defaultdict(list)
    kept: list[str] = []
    position = 0
    while position < len(lines):
        section = _section_at(lines, prose, position)
        if not (section and section.entries):
            kept.append(lines[position])
            position += 1
            continue
        kept.append("")
        for kind, entry in section.entries:
            if entry.name or kind not in ("parameters", "attributes"):
                entries[kind].append(entry)
            else:
                kept += [*entry.description.split("\n"), ""]
        position = section.end
    summary, description = _split_summary(kept[next_text(kept, 0) :])
    return Docstring(summary, description, **{kind: tuple(each) for kind, each in entries.items()})


def _without_margin(text: str) -> str:
    """Return the text without the indentation that it has from its place in the file."""
    first, *rest = re.split(r"\r\n?|\n", text.expandtabs())
    # The closing quotes show the margin. An escape such as `\n` puts a line to the left of it.
    margin = len(rest[-1]) if rest and rest[-1].isspace() else 0
    lines = [line.rstrip() for line in rest]
    if 2 * sum(indentation(line) < margin for line in lines if line) < sum(map(bool, lines)):
        last = margin
        for number, line in enumerate(lines):
            if line and indentation(line) < margin and not line.startswith(" "):
                lines[number] = " " * last + line
            last = indentation(lines[number]) if line else last
    following = dedented(lines)
    # A section on the first line has no other line to show that its entries are indented.
    starts_section = first.endswith(":") and _GOOGLE_HEADING.fullmatch(first.strip())
    if starts_section and not any(map(_GOOGLE_HEADING.fullmatch, following)):
        following = [f"  {line}".rstrip() for line in following]
    return "\n".join([first.strip(), *following]).strip("\n")


def unclosed_fences(text: str) -> Iterator[Fence]:
    """Yield each fence that the text ends in, or that is still open when another begins."""
    for fence in fences(text):
        marker = fence.opening[2]
        again = re.compile(rf"^ *{marker}[a-z]+$", re.MULTILINE)
        if opening := again.search(text, fence.opening.end(), fence.end):
            yield Fence(fence.opening, opening.start() - 1, is_closed=False)
        elif not fence.is_closed:
            yield fence


def _with_fences_closed(text: str) -> str:
    """Close each unclosed fence where prose or a section follows, so that those are not code."""
    for fence in reversed(list(unclosed_fences(text))):
        paragraphs = _PARAGRAPH_START.finditer(text, fence.opening.end(), fence.end)
        ends = (each.start() for each in paragraphs if each["heading"] or is_sentence(each["text"]))
        end = next(ends, fence.end)
        lead, marker, _ = fence.opening.groups()
        text = f"{text[:end]}\n{' ' * len(lead)}{marker}{text[end:]}"
    return text


def _split_summary(lines: list[str]) -> tuple[str, str]:
    """Return the first paragraph up to a line that ends a sentence, and the rest of the text."""
    paragraph = first_paragraph(lines)
    end = depth = 0
    is_in_code = False
    for line in paragraph:
        end += 1
        depth += brackets_opened(line)
        is_in_code ^= toggles_code_span(line)
        if ends_sentence(line) and depth <= 0 and not is_in_code:
            break
    summary, rest = " ".join(" ".join(lines[:end]).split()), lines[end:]
    if summary.endswith("::"):
        summary, rest = without_literal_marker(summary), ["::", *rest]
    return summary, "\n".join(rest).strip("\n")


def _section_at(lines: list[str], prose: list[str], start: int) -> _Section | None:
    """Return the section that begins at a line, if one does. `prose` has no fenced code."""
    line = prose[start].lstrip()
    if SPHINX_FIELD.match(line):
        return _sphinx_section(lines, prose, start)
    if _is_underlined(prose, start):
        kind = _KINDS.get(line.lower().removesuffix(":"))
        return _numpy_section(lines, prose, start, kind) if kind else None
    heading = _GOOGLE_HEADING.fullmatch(line)
    return _google_section(lines, prose, start, heading) if heading else None


def _sphinx_section(lines: list[str], prose: list[str], start: int) -> _Section:
    end = position = start
    while position < len(lines) and SPHINX_FIELD.match(prose[position].lstrip()):
        if indentation(lines[position]) != indentation(lines[start]):
            break
        end = end_of_block(lines, position)
        position = next_text(lines, end)
    return _Section(list(sphinx_entries(dedented(lines[start:end]))), end)


def _numpy_section(lines: list[str], prose: list[str], start: int, kind: Kind) -> _Section:
    def is_next_section(number: int) -> bool:
        heading = _GOOGLE_HEADING.fullmatch(prose[number])
        return _is_underlined(prose, number) or bool(heading and heading["colon"])

    first = next_text(lines, start + 2)
    end = next(filter(is_next_section, range(first, len(lines))), len(lines))
    body = dedented(lines[first:end])
    return _Section([(kind, each) for each in numpy_entries(body, kind)] if body else [], end)


def _google_section(
    lines: list[str], prose: list[str], start: int, heading: re.Match[str]
) -> _Section | None:
    end = end_of_block(lines, start)
    if end == start + 1 and heading["colon"]:  # The entries are not indented.
        while end < len(lines) and lines[end] and not _GOOGLE_HEADING.match(prose[end].lstrip()):
            end = end_of_block(lines, end)
    body = dedented(lines[next_text(lines, start + 1) : end])
    if heading["text"]:
        before = lines[start - 1] if start else ""
        is_apart = not before or indentation(before) > indentation(lines[start])
        if not (is_apart or ends_sentence(before)):
            return None  # It is a line of a paragraph or of an example.
        body.insert(0, heading["text"])
    kind = _KINDS[heading["title"].lower()]
    entries = list(google_entries(body, kind)) if body else []
    if kind in ("parameters", "attributes") and not any(entry.name for entry in entries):
        return None
    return _Section([(kind, each) for each in entries], end)


def _is_underlined(lines: list[str], number: int) -> bool:
    """Return whether a line is a NumPy heading."""
    underline = lines[number + 1] if number + 1 < len(lines) else ""
    return lines[number].lstrip()[:1].isalpha() and bool(UNDERLINE.fullmatch(underline.lstrip()))
