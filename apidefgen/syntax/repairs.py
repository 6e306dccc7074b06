"""Builds fixes for syntax errors. Each is a guess, so none is safe, and None means no guess."""

import re
from collections.abc import Iterable

from apidefgen.diagnostics import Edit, Fix, nearest
from apidefgen.source import Location
from apidefgen.syntax.conversion import convert
from apidefgen.syntax.edits import guess
from apidefgen.syntax.fields import FieldType

_COMMENT_MARK = re.compile(r"//+")
_BEFORE_A_VALUE = re.compile(r"[ \t]*=|(?=[ \t]*[^\s#}])")
_IN_TYPOGRAPHIC_QUOTES = re.compile(
    '[\u201c\u2018]([^\n"\u201c\u201d\u2018\u2019]*)["\u201d\u2019]'
)


def nearest_word(location: Location, word: str, known: Iterable[str]) -> Fix | None:
    """Return a fix that replaces a misspelled word with the closest known one, if any is close."""
    meant = nearest(word, known)
    return guess(location, meant) if meant else None


def quoting(location: Location, written: str, kind: str, field_type: FieldType) -> Fix | None:
    """Return a fix that adds quotes to a string or removes them from another value, if valid.

    `kind` is the reader's name for the token.
    """
    if kind == "word" and field_type.type in ("string", "bytes"):
        return guess(location, f'"{written}"') if written.isprintable() else None
    word = written[1:-1]
    if kind != "plain" or not word:
        return None
    if field_type.type == "enum":
        return nearest_word(location, word, field_type.enum)
    try:
        convert(word, "word", field_type)
    except ValueError:
        return None
    return guess(location, word)


def comment_mark(stray: Location) -> Fix | None:
    """Return a fix that changes `//` at the location to `#`, or None if there is no `//`."""
    found = _match_at(stray, _COMMENT_MARK)
    return guess(_span(stray, found), "#") if found else None


def colon(after_name: Location) -> Fix | None:
    """Return a fix that adds the colon after a field's name, or replaces an `=` there."""
    found = _match_at(after_name, _BEFORE_A_VALUE)
    return Fix("Add ':'", (Edit(_span(after_name, found), ":"),), is_safe=False) if found else None


def straight_quotes(opening: Location) -> Fix | None:
    """Return a fix that replaces the typographic quotes of the string at the location."""
    found = _match_at(opening, _IN_TYPOGRAPHIC_QUOTES)
    if not found:
        return None
    return Fix(
        "Use straight quotes", (Edit(_span(opening, found), f'"{found[1]}"'),), is_safe=False
    )


def _match_at(location: Location, pattern: re.Pattern[str]) -> re.Match[str] | None:
    return pattern.match(location.source.text or "", location.offset)


def _span(start: Location, found: re.Match[str]) -> Location:
    """Return the location of a match that begins at `start`."""
    return start._replace(length=len(found[0]))
