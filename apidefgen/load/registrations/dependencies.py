"""Finds the code on which an unreadable registration depends, so that review notices its edits."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from apidefgen.load.inputs import Registration
from apidefgen.load.registrations.declarations import Outline, Statement
from apidefgen.load.registrations.macros import MARKERS
from apidefgen.load.registrations.preprocessor import Preprocessor
from apidefgen.load.registrations.tokens import Token
from apidefgen.load.source_files import REGISTERING_WORDS
from apidefgen.source import Location

#: Code that uses more declarations counts as using the whole file.
_MAX_DECLARATIONS = 100
#: These words can come before an expression, where any other word would be a type.
_BEFORE_EXPRESSION = {"return", "else", "case", "do"}
_KEYWORDS = {*_BEFORE_EXPRESSION, "if", "for", "while", "switch", "true", "false", "nullptr"}
_LIBRARY_NAMES = {"std", "absl", "string", "StrCat", "int", "void", "const", "char", "auto"}


class Used(NamedTuple):
    """The code that decides what some other code means."""

    digest: str
    words: frozenset[str] = frozenset()
    #: The names in it that another file must define.
    external_names: frozenset[str] = frozenset()

    def unreadable(self, name: str, at: Location, cause: Location, reason: str) -> Registration:
        """Return an unreadable registration that depends on this code."""
        registration = Registration.unreadable(name, at, cause, reason, self.digest)
        return replace(registration, words=self.words, external_names=self.external_names)


class Definition(NamedTuple):
    """A function, constant or macro that other files can use."""

    name: str
    #: The class of which it is a member, or "".
    owner: str
    location: Location
    #: It differs between two versions if their values may differ.
    digest: str
    external_names: frozenset[str] = frozenset()


class Dependencies:
    """Follows names to their declarations, within one file and its headers."""

    def __init__(self, tokens: Sequence[Token], outline: Outline) -> None:
        self._tokens = tokens
        self._outline = outline
        self._by_statement: dict[Statement, Used] = {}

    def of(self, index: int, words: list[str], *, with_statement: bool = False) -> Used:
        """Return all the code that could decide what the registration at a token means.

        That is its own words, the function that it is in with that function's callers, and the
        declarations that those use.
        """
        statement = self._outline.statement_at(index)
        if statement.scope is not None and not with_statement:
            return self.of_words(words)
        if statement not in self._by_statement:
            self._by_statement[statement] = self._with_callers(statement)
        around, own = self._by_statement[statement], self.of_words(words)
        # Alone, the registration's words do not show which of them are local variables.
        external = own.external_names - around.words
        return Used(
            around.digest + own.digest,
            around.words if own.words <= around.words else around.words | own.words,
            around.external_names | external if external else around.external_names,
        )

    def _with_callers(self, statement: Statement) -> Used:
        code = list(islice(self._outline.with_callers(statement), _MAX_DECLARATIONS))
        used = self.of_words([token.text for each in code for token in each])
        is_cut = len(code) == _MAX_DECLARATIONS
        return used._replace(digest=used.digest + self._digest_of_file) if is_cut else used

    def of_words(self, words: list[str]) -> Used:
        """Return some code, with the declarations that it uses at any depth."""
        used = list(islice(self._outline.behind(words), _MAX_DECLARATIONS))
        pieces = [words, *([token.text for token in each.tokens] for each in used)]
        everything = [word for piece in pieces for word in piece]
        external = frozenset(
            name
            for piece in pieces
            for name in _free_names(piece)
            if all(each.is_prototype for each in self._outline.named(name))
        )
        rest = self._digest_of_file if len(used) == _MAX_DECLARATIONS else ""
        return Used(_digest(everything) + rest, frozenset(everything), external)

    @cached_property
    def _digest_of_file(self) -> str:
        return _digest(token.text for token in self._tokens)


def definitions_of(names: Collection[str], file: Preprocessor) -> Iterator[Definition]:
    """Yield the definitions of some names that are not private to a file."""
    outline = Outline(file.tokens)
    dependencies = Dependencies(file.tokens, outline)
    for name in sorted(names):
        for each in outline.named(name):
            texts = [token.text for token in each.tokens]
            position = texts.index(name)
            owner = each.scope[-1] if each.scope and outline.is_class(each.scope[-1]) else ""
            if not each.is_prototype and (owner or "static" not in texts[:position]):
                used = dependencies.of_words([token.text for token in each.value] or texts)
                location = each.tokens[position].location
                yield Definition(name, owner, location, used.digest, used.external_names)
        for macro in file.macros.definitions.get(name, ()):
            used = dependencies.of_words(file.macros.words_behind(macro.name))
            yield Definition(name, "", macro.name.location, used.digest)


def _free_names(words: Sequence[str]) -> set[str]:
    """Return the names that some code uses as values or calls, and does not declare itself."""
    used, declared = set(), set()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not word.isidentifier() or before in (".", "->"):
            continue
        if _is_type(before) or (before in ("*", "&", ">") and after in ("=", ":")):
            declared.add(word)
        elif not (after.isidentifier() or after == "::"):
            used.add(word)
    return used - declared - _KEYWORDS - _LIBRARY_NAMES - REGISTERING_WORDS


def _is_type(word: str) -> bool:
    return word.isidentifier() and word not in _BEFORE_EXPRESSION


def _digest(words: Iterable[str]) -> str:
    text = " ".join(word for word in words if word not in MARKERS)
    return blake2b(text.encode(), digest_size=16).hexdigest()
