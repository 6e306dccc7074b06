"""Finds what is being typed at a position: a field's name, a value, or a rule in a comment.

A half-typed field is a syntax error, which makes the tree around it unreliable. So the file is
parsed again without that field, to learn which block the position is in and what it contains.
"""

import re
from typing import NamedTuple

from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location, Source
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.tokens import FreeText, find_free_text
from apidefgen.syntax.tree import Block, Document, Node

#: How far back to search. It covers the longest field name followed by a list of values.
_MAX_LOOKBEHIND = 1000
_FIELD_BEFORE = re.compile(r"\b(\w+)[ \t]*:[ \t]*(\[[^][{}:]*)?\Z")
_WORD_BEFORE = re.compile(r"(?<![\w-])[\w-]*\Z")
_WORD_AFTER = re.compile(r"[\w-]*")
_NAME_IN_OPEN_STRING = re.compile(r"[\w>]*")
_IGNORE_COMMENT = re.compile(r"#+\s*apidefgen:\s*ignore(?:-file)?\s(?!.*\s--\s)[\w\s,-]*")


class Slot(NamedTuple):
    """The field name or value that is being typed, and its surroundings."""

    #: What a completion replaces. In a string, that is the text inside the quotes.
    typed: Location
    #: The field whose value is being typed. Empty if a field's name is.
    field: str
    #: The quote that opened the string that is being typed, if any.
    quote: str
    #: The quote that a completion has to add, because the string is not closed yet.
    missing_quote: str
    #: The file without the field that is being typed.
    document: Document
    #: The blocks around the position, from the root inwards.
    blocks: list[Node]


def rule_slot(source: Source, offset: int) -> Location | None:
    """Return the word at an offset if it is a rule's id in an `apidefgen: ignore` comment."""
    text = source.text or ""
    token = _free_text_at(text, offset)
    if token and token.kind == "comment" and _IGNORE_COMMENT.fullmatch(text, token.start, offset):
        return word_at(source, offset)
    return None


def field_slot(source: Source, offset: int) -> Slot | None:
    """Return what is being typed at an offset, or None in a comment, heredoc or invalid block."""
    text = source.text or ""
    token = _free_text_at(text, offset)
    if token is None:
        typed, quote, missing_quote = word_at(source, offset), "", ""
        start, end = typed.offset, typed.end.offset
    elif token.kind in ("string", "unclosed"):
        start, quote, end = token.start, text[token.start], token.end
        # Replacing the closing quote would end the snippet that the string is a part of.
        missing_quote, typed_end = "", end - 1
        if token.kind == "unclosed":
            missing_quote = quote
            typed_end = end = _end_of(_NAME_IN_OPEN_STRING, text, offset)
        typed = Location(source, start + 1, typed_end - start - 1)
    else:
        return None
    field = _field_before(text, start)
    if field and field[2]:  # Keep a list's other items, so that they are not offered again.
        placeholder = '""'
    elif field:
        start, placeholder = field.start(), ""
    elif quote:
        return None
    else:
        placeholder = ""
    rest = Source(source.path, f"{text[:start]} {placeholder} {text[end:]}")
    document = read_document(rest, "ApiDefs", Diagnostics())
    blocks = [
        node
        for node in document.nodes_at(start)
        if node is document.root or node.value_start < start < node.end
    ]
    if not isinstance(blocks[-1].value, Block):
        return None
    return Slot(typed, field[1] if field else "", quote, missing_quote, document, blocks)


def _field_before(text: str, offset: int) -> re.Match[str] | None:
    """Match the `name:` or `name: [a, b,` that ends at an offset, unless it is in a comment."""
    field = _FIELD_BEFORE.search(text, max(0, offset - _MAX_LOOKBEHIND), offset)
    return None if not field or _free_text_at(text, field.start()) else field


def _free_text_at(text: str, offset: int) -> FreeText | None:
    for token in find_free_text(text):
        if token.start >= offset:
            break
        if offset < token.end or (offset == token.end and token.kind != "string"):
            return token
    return None


def word_at(source: Source, offset: int) -> Location:
    """Return the run of letters, digits, underscores and hyphens around an offset."""
    text = source.text or ""
    before = _WORD_BEFORE.search(text, max(0, offset - _MAX_LOOKBEHIND), offset)
    start = before.start() if before else offset
    return Location(source, start, _end_of(_WORD_AFTER, text, offset) - start)


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset
