"""Reads the entries of one section of a docstring, such as `Args:`.

griffe's parsers are not used, because they drop the lines that they do not understand. Here, text
that belongs to no entry becomes an entry without a name.
"""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from apidefgen.markup.docstrings.lines import dedented, ends_sentence
from apidefgen.markup.repair import end_of_block, indentation, without_fences

#: The fields of `Docstring` that hold entries.
Kind: TypeAlias = Literal["parameters", "returns", "yields", "raises", "attributes"]

_NAME = r"`{0,2}(?:\\?\*){0,2}[^\W\d][\w.]*`{0,2}"
_NAMES = rf"{_NAME}(?:, ?{_NAME})*"
# A result's name may have an index, and the name of a type may have arguments.
_TERM = r"(?::\w+:)?`{0,2}~?[^\W\d][\w.]*(?:\[[^:]{0,200}\])?`{0,2}"
_TERMS = rf"{_TERM}(?:(?:, ?| \| | or | of ){_TERM}){{0,9}}"
_TYPE = r"(?: ?\((?P<type>[^:]{1,200})\))?"
_GOOGLE_PARAMETER = re.compile(rf"(?P<names>{_NAMES}){_TYPE} ?:(?: +|$|(?=[A-Z`]))")
_GOOGLE_RESULT = re.compile(rf"(?P<names>{_TERMS}){_TYPE} ?:(?: +|$)")
_NUMPY_PARAMETER = re.compile(rf"(?P<names>{_NAMES})(?:,$| ?: *(?P<type>.*)|$)")
_NUMPY_TYPE = re.compile(rf"{_TERMS}(?:, optional)?")
_BULLET = re.compile(r"[-*] +")
_TYPE_NAME = re.compile(
    r"[A-Z:]|.*(?:\.\w+$|\| | or | of )|(?:bool|bytes|callable|dict|float|int|list|set|str|tuple)\b"
)
_SENTENCE = re.compile(r"[A-Z][a-z]* (?!o[fr] )[a-z]+ ")
_ROLE = re.compile(r":\w+:(?=`)|[`~\\]")

SPHINX_FIELD = re.compile(
    r""":(?: (?P<field>param|parameter|arg|argument|key|keyword|type|[ic]?var|vartype
                      |raises?|except|exception)\ (?P<subject>[^:]+)
           | (?P<result>returns?|rtype|yields?|ytype|raises?) ):(?!`)\ *""",
    re.VERBOSE,
)


class Entry(NamedTuple):
    """A documented parameter, result, exception or attribute."""

    #: As written, such as `**kwargs`. Empty for an exception, and for a result with no name.
    name: str
    #: Plain text, or "" if the docstring gives none. For an exception, its class.
    type: str
    description: str


class _Head(NamedTuple):
    """The first line of an entry."""

    names: str
    type: str
    #: The start of the description.
    text: str


def google_entries(lines: list[str], kind: Kind) -> Iterator[Entry]:
    """Yield the entries of a section that has the form `name (type): text`."""
    is_named = kind in ("parameters", "attributes")
    pattern = _GOOGLE_PARAMETER if is_named else _GOOGLE_RESULT
    # After an introduction, bullets are a list in that text.
    has_bullets = _BULLET.match(lines[0]) is not None

    def head_of(line: str, is_continued: bool) -> _Head | None:
        return _google_head(pattern, line, has_bullets)

    parts = list(_split(lines, head_of))
    heads = [head for head, _ in parts if head]
    if kind in ("returns", "yields") and len(heads) == 1 and parts[0][0] is None:
        parts = [(None, lines)]  # One label in running text is not the name of a result.
    for head, body in parts:
        if head and not is_named and not head.type and _is_type(head.names, kind):
            head = _Head("", head.names, head.text)
        yield from _entries(head, body, is_named)


def numpy_entries(lines: list[str], kind: Kind) -> Iterator[Entry]:
    """Yield the entries of a section that has `name : type` above each indented text."""
    is_named = kind in ("parameters", "attributes")

    def head_of(line: str, is_continued: bool) -> _Head | None:
        if _BULLET.match(line):
            return _google_head(_GOOGLE_PARAMETER, line, has_bullets=True)
        found = _NUMPY_PARAMETER.fullmatch(line)
        if found and (is_named or found["type"] is not None):
            detail = found["type"] or ""
            is_text = not is_continued and (_SENTENCE.match(detail) or ends_sentence(detail))
            return _Head(found["names"], *(("", detail) if is_text else (detail, "")))
        is_term = is_continued and not line.endswith((":", ".", "{")) and not _SENTENCE.match(line)
        if not is_named and (is_term or _NUMPY_TYPE.fullmatch(line)):
            return _Head("", line, "")
        return None

    for head, body in _split(lines, head_of):
        if head and head.names and kind == "raises":
            head = _Head("", head.names, f"{head.type}{head.text}")
        yield from _entries(head, body, is_named)


def sphinx_entries(lines: list[str]) -> Iterator[tuple[Kind, Entry]]:
    """Yield the entries of fields such as `:param name:`, joined with their `:type name:`."""
    entries: dict[tuple[Kind, str], Entry] = {}
    for position, line in enumerate(lines):
        field = SPHINX_FIELD.match(line)
        if not field:
            continue
        rest = dedented(lines[position + 1 : end_of_block(lines, position)])
        text = "\n".join([line[field.end() :], *rest]).strip()
        word, subject = field["field"] or field["result"], (field["subject"] or "").strip()
        kind = _kind_of_field(word)
        type_name, _, name = subject.rpartition(" ")
        if kind == "raises":
            type_name, name = subject, ""
        if word.endswith("type"):
            type_name, text = f"{type_name} {text}", ""
        key = kind, subject if kind == "raises" else name
        known = entries.get(key, Entry("", "", ""))
        entries[key] = Entry(
            _plain(name),
            ", ".join(dict.fromkeys(filter(None, [known.type, _plain(type_name)]))),
            f"{known.description}\n\n{text}".strip(),
        )
    return ((kind, entry) for (kind, _), entry in entries.items())


def _kind_of_field(word: str) -> Kind:
    if word.startswith(("raise", "except")):
        return "raises"
    if word.startswith(("r", "y")):
        return "returns" if word.startswith("r") else "yields"
    return "attributes" if "var" in word else "parameters"


def _google_head(pattern: re.Pattern[str], line: str, has_bullets: bool) -> _Head | None:
    bullet = _BULLET.match(line) if has_bullets else None
    found = pattern.match(line, bullet.end() if bullet else 0)
    if not found or found["names"] in ("Note", "NOTE", "TODO", "Example", "Default"):
        return None
    return _Head(found["names"], found["type"] or "", line[found.end() :])


def _is_type(term: str, kind: Kind) -> bool:
    """Return whether the term before a colon is a type, as in `bool: Whether it is set`."""
    return kind == "raises" or _TYPE_NAME.match(term.strip("`")) is not None


def _split(
    lines: list[str], head_of: Callable[[str, bool], _Head | None]
) -> Iterator[tuple[_Head | None, list[str]]]:
    """Yield the head and the other lines of each entry. Text between entries has no head.

    `head_of` gets a line at the margin, and whether indented lines follow it.
    """
    prose = without_fences("\n".join(lines)).split("\n")
    margin = indentation(lines[0])
    head: _Head | None = None
    body: list[str] = []
    position = 0
    while position < len(lines):
        end = end_of_block(lines, position) if lines[position] else position + 1
        if indentation(lines[position]) < margin:
            end = position + 1
        line, rest = lines[position].lstrip(), lines[position + 1 : end]
        is_code = prose[position] != lines[position]
        found = head_of(line, bool(rest)) if line and not is_code else None
        # Without a head, a line at the margin may be a wrapped line of the entry above it.
        before = lines[position - 1] if position else ""
        is_apart = not before or (ends_sentence(before) and (rest or before.startswith(" ")))
        if found or (head and line and is_apart and not is_code):
            if head or any(body):
                yield head, body
            head, body = found, []
        body += dedented(rest) if found else lines[position:end]
        position = end
    if head or any(body):
        yield head, body


def _entries(head: _Head | None, body: list[str], is_named: bool) -> Iterator[Entry]:
    """Yield an entry for each name of a head such as `x, y : int`."""
    if head is None:
        yield Entry("", "", "\n".join(body).strip())
        return
    description = "\n".join([head.text, *body]).strip("\n")
    for name in head.names.split(",") if is_named else [head.names]:
        yield Entry(_plain(name), _plain(head.type), description)


def _plain(text: str) -> str:
    return " ".join(_ROLE.sub("", text).split())
