"""Splits a hand-written docstring, in Google, NumPy or Sphinx style, into Markdown texts.

The sections that list entries are found here and parsed by griffe, one at a time. That way a
docstring may mix styles, and all other text stays where its author put it.
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from apidefgen.markup.repair import end_of_block, repair, tidy, without_fences
from apidefgen.markup.restructured import to_markdown

_Style = Literal["google", "numpy", "sphinx"]

#: The headings that list entries, each with the heading that griffe knows in both styles.
_ENTRY_HEADINGS = {
    **dict.fromkeys(("args", "arguments", "params", "parameters"), "Parameters"),
    **dict.fromkeys(("keyword args", "keyword arguments", "other parameters"), "Parameters"),
    **dict.fromkeys(("return", "returns"), "Returns"),
    **dict.fromkeys(("raise", "raises"), "Raises"),
    "attributes": "Attributes",
}
_GOOGLE_HEADING = re.compile(r"([A-Za-z][A-Za-z ]{2,20}):(?: +(.*))?")
_PROSE_HEADING = re.compile(
    r"(?:Examples?|Example usage|Usage|Notes?|References|See [Aa]lso|Todo|Warnings?|Warns|Yields):"
)
_NUMPY_UNDERLINE = re.compile(r"-{3,}")
_SPHINX_FIELD = re.compile(
    r":(?:param|parameter|arg|argument|key|keyword|type|[ic]?var|vartype|raises?|except|exception)"
    r" [^:]+:|:(?:returns?|rtype):"
)
_LABELLED_RESULT = re.compile(r"\w+(?: \([^()]+\))?:(?: |$)")
_UNINDENTED_CONTINUATION = re.compile(r"\n(?=\S)(?![*`\w.]+(?:, \w+)* ?(?:\(.*\))?:)")
_WORD = re.compile(r"\w+")
#: griffe keeps these apart from an entry's type and description. The signature shows them.
_WORDS_OF_DEFAULTS = re.compile(r", +(?:optional\b|default[ :=].*)")
_STARTS_BLOCK = re.compile(r">>>|```|~~~|#|\.\. |\*\*\w+( \w+)?:\*\*$")


class Entry(NamedTuple):
    """A documented parameter, result, exception or attribute."""

    #: As written, such as `**kwargs`. Empty for an exception, and for a result with no name.
    name: str
    #: Plain text, or "" if the docstring gives none. For an exception, its class.
    type: str
    description: str


class Docstring(NamedTuple):
    """The parts of a docstring. The summary and all descriptions are Markdown."""

    summary: str
    description: str
    parameters: tuple[Entry, ...] = ()
    returns: tuple[Entry, ...] = ()
    yields: tuple[Entry, ...] = ()
    raises: tuple[Entry, ...] = ()
    attributes: tuple[Entry, ...] = ()


class _Section(NamedTuple):
    """Lines of a docstring that list entries."""

    style: _Style
    #: Empty in the Sphinx style, where each field says what it documents.
    heading: str
    body: str
    #: The number of the first line after it.
    end: int


@lru_cache(maxsize=4096)  # Indexes, search, lint and subclasses need the same docstrings again.
def parse_docstring(text: str) -> Docstring:
    """Split a docstring into its parts. What cannot be parsed stays in the description."""
    lines = tidy(inspect.cleandoc(text)).split("\n")
    prose = without_fences("\n".join(lines)).split("\n")
    entries: dict[str, list[Entry]] = {}
    kept: list[str] = []
    position = 0
    while position < len(lines):
        section = _section_at(lines, prose, position)
        if section and (parsed := list(_entries_of(section))):
            for kind, entry in parsed:
                entries.setdefault(kind, []).append(entry)
            kept.append("")
            position = section.end
        elif _PROSE_HEADING.fullmatch(prose[position]):
            end = end_of_block(lines, position)
            body = textwrap.dedent("\n".join(lines[position + 1 : end]))
            kept += ["", f"**{lines[position]}**", "", body]
            position = end
        else:
            kept.append(lines[position])
            position += 1
    summary, description = _split_summary(to_markdown("\n".join(kept)).strip("\n"))
    return Docstring(summary, description, **{kind: tuple(each) for kind, each in entries.items()})


def _split_summary(text: str) -> tuple[str, str]:
    """Return the first lines of prose as one line, and the rest of the text."""
    lines = text.split("\n")
    end = 0
    while end < len(lines) and lines[end] and not _STARTS_BLOCK.match(lines[end].lstrip()):
        if lines[end + 1 :] and _NUMPY_UNDERLINE.fullmatch(lines[end + 1]):
            break
        end += 1
        if lines[end - 1].endswith((".", ":")):
            break
    summary = " ".join(" ".join(lines[:end]).split())
    return repair(summary), repair("\n".join([*lines[end:], ""]))


def _section_at(lines: list[str], prose: list[str], start: int) -> _Section | None:
    """Return the section that begins at a line, if one does. `prose` has no fenced code."""
    if _SPHINX_FIELD.match(prose[start]):
        end = after = start
        while after < len(lines) and (not lines[after] or _SPHINX_FIELD.match(prose[after])):
            if lines[after]:
                after = end = end_of_block(lines, after)
            else:
                after += 1
        return _Section("sphinx", "", "\n".join(lines[start:end]), end)
    if _is_underlined(prose, start) and (heading := _ENTRY_HEADINGS.get(prose[start].lower())):
        later = range(start + 2, len(lines))
        end = next((number for number in later if _is_underlined(prose, number)), len(lines))
        return _Section("numpy", heading, tidy("\n".join([*lines[start + 2 : end], ""])), end)
    google = _GOOGLE_HEADING.fullmatch(prose[start])
    if google and (heading := _ENTRY_HEADINGS.get(google[1].lower())):
        end = end_of_block(lines, start)
        body = tidy("\n".join([*lines[start + 1 : end], ""]))
        return _Section("google", heading, f"{google[2] or ''}\n{body}".strip("\n"), end)
    return None


def _is_underlined(lines: list[str], number: int) -> bool:
    """Return whether a line is a NumPy heading."""
    underline = lines[number + 1] if number + 1 < len(lines) else ""
    return lines[number][:1].isalpha() and _NUMPY_UNDERLINE.fullmatch(underline) is not None


def _entries_of(section: _Section) -> Iterator[tuple[str, Entry]]:
    """Yield each entry with its field in `Docstring`, or nothing if any text would be lost."""
    if not section.body:
        return
    if section.style == "google" and section.heading == "Returns" and _is_prose(section.body):
        yield "returns", Entry("", "", _markdown(section.body))
        return
    entries = list(_parse_with_griffe(section))
    # griffe skips the lines that it does not understand.
    written = _WORDS_OF_DEFAULTS.sub("", _SPHINX_FIELD.sub("", section.body))
    parsed = " ".join(part for _, entry in entries for part in entry)
    if set(_WORD.findall(written)) <= {*_WORD.findall(parsed), "or"}:
        for kind, entry in entries:
            yield kind, entry._replace(description=_markdown(entry.description))


def _is_prose(body: str) -> bool:
    """Return whether a `Returns:` section is running text, and not `name: text` entries."""
    unindented = (line for line in body.split("\n") if line[:1].strip())
    return not all(_LABELLED_RESULT.match(line) for line in unindented)


def _parse_with_griffe(section: _Section) -> Iterator[tuple[str, Entry]]:
    import griffe  # Slow to import, and only projects with hand-written modules need it.

    text = section.body
    if section.style == "google":
        entries = textwrap.indent(_UNINDENTED_CONTINUATION.sub("\n  ", text), "  ")
        text = f"{section.heading}:\n{entries}"
    elif section.style == "numpy":
        text = f"{section.heading}\n---\n{text}"
    # With a first line, griffe leaves the indentation of the others as it is.
    for parsed in griffe.Docstring(f"Summary.\n\n{text}").parse(section.style, warnings=False):
        if parsed.kind.value in ("parameters", "returns", "raises", "attributes"):
            for item in parsed.value:
                name, type_name = getattr(item, "name", "") or "", str(item.annotation or "")
                is_type = section.style == "google" and len(parsed.value) == 1 and not type_name
                if is_type and parsed.kind.value == "returns":
                    name, type_name = "", name  # As in `bool: Whether it is set.`
                yield parsed.kind.value, Entry(name.strip("`"), type_name, item.description)


def _markdown(text: str) -> str:
    return repair(to_markdown(text))
