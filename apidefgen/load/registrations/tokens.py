"""Splits C++ into tokens and preprocessor directives.

It is one regular expression, because general parsers do not expand macros, and Pygments' lexer is
too slow for TensorFlow's own ops.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from apidefgen.source import Location, Source

_COMMENT = r"//(?:\\\n|[^\n])* | /\*.*?(?:\*/|\Z) | \\\n"
_TOKEN = r"""(?P<token>
    (?:u8|[uUL])? (?: R"(?P<delimiter>[^\s()\\]{0,16})\( .*? (?:\)(?P=delimiter)"|\Z)
                    | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
                    | '(?:[^'\\\n]|\\.){1,10}' )
  | \d(?:[eEpP][+-]|'?\w|\.)* | \w+ | :: | \#\# | \.\.\. | -> | . | \Z )"""
_IN_CODE = re.compile(rf"\s*(?:(?:{_COMMENT})\s*)*{_TOKEN}", re.VERBOSE | re.DOTALL)
_IN_DIRECTIVE = re.compile(rf"(?:[^\S\n]|{_COMMENT})*{_TOKEN}", re.VERBOSE | re.DOTALL)

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")


class Token(NamedTuple):
    """A word, literal or punctuation mark. One that a macro made has the offset of its origin."""

    text: str
    source: Source
    offset: int

    @property
    def is_as_written(self) -> bool:
        return (self.source.text or "").startswith(self.text, self.offset)

    @property
    def location(self) -> Location:
        return Location(self.source, self.offset, len(self.text) if self.is_as_written else 0)

    def with_text(self, text: str) -> "Token":
        return Token(text, self.source, self.offset)


class Code(NamedTuple):
    """The tokens between two directives."""

    tokens: list[Token]
    #: Their texts, for quickly telling whether they use a macro.
    texts: frozenset[str]


class Directive(NamedTuple):
    """A line such as `#define N 2`."""

    name: Token
    arguments: list[Token]


class UnreadableError(Exception):
    """Only a compiler could tell what some code means."""

    def __init__(self, token: Token, reason: str) -> None:
        super().__init__(reason)
        self.location = token.location
        self.reason = reason


def tokenize(source: Source) -> list[Code | Directive]:
    """Return a file's code and directives in order, without comments."""
    text, position = source.text or "", 0
    parts: list[Code | Directive] = []
    while position < len(text):
        tokens: list[Token] = []
        for match in _IN_CODE.finditer(text, position):
            word, start = match["token"], match.start("token")
            is_first = word == "#" and (not tokens or "\n" in text[match.start() : start])
            if is_first or not word:
                break
            tokens.append(Token(word, source, start))
        if tokens:
            parts.append(Code(tokens, frozenset([token.text for token in tokens])))
        line, position = _rest_of_line(source, match.end())
        if line:
            parts.append(Directive(line[0], line[1:]))
    return parts


def _rest_of_line(source: Source, start: int) -> tuple[list[Token], int]:
    """Return the tokens of a directive, and the offset after it."""
    tokens = []
    for match in _IN_DIRECTIVE.finditer(source.text or "", start):
        if match["token"] in ("\n", ""):
            break
        tokens.append(Token(match["token"], source, match.start("token")))
    return tokens, match.end()


def closing(tokens: Sequence[Token], opener: int) -> int:
    """Return the index of the bracket that closes the one at `opener`, or else the length."""
    depth = 0
    for index in range(opener, len(tokens)):
        text = tokens[index].text
        if text in OPENERS:
            depth += 1
        elif text in CLOSERS:
            depth -= 1
            if not depth:
                return index
    return len(tokens)


def split_at(separator: str, tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """Split tokens at a separator that is outside all brackets. No tokens give no parts."""
    parts, start, index = [], 0, 0
    while index < len(tokens):
        if tokens[index].text in OPENERS:
            index = closing(tokens, index)
        elif tokens[index].text == separator:
            parts.append(tokens[start:index])
            start = index + 1
        index += 1
    return [*parts, tokens[start:]] if tokens else []
