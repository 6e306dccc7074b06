"""An outline of preprocessed C++: its constants, functions and classes, and the scope of each.

It does not look inside functions, so it never mistakes a local variable for a constant.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from apidefgen.load.registrations.macros import MARKERS, MAX_NESTING
from apidefgen.load.registrations.tokens import Token, closing, split_at

#: The names of the enclosing namespaces and classes, outermost first.
Scope = tuple[str, ...]
Kind = Literal["variable", "function", "class"]


@dataclass(frozen=True, eq=False)
class Declaration:
    """The definition of a name. An alias from `using` or `typedef` counts as a class."""

    kind: Kind
    scope: Scope
    #: All of it, but only the head of a class.
    tokens: Sequence[Token]
    #: A constant's initializer, a class's bases, or what a function without parameters returns at
    #: once. Empty for other variables and functions.
    value: Sequence[Token]

    @property
    def is_prototype(self) -> bool:
        """Return whether it may only announce a function, as `string Spec(int n);` does."""
        _, after = _declared_name(self.tokens)
        return self.kind == "variable" and self.tokens[after].text == "("


class Statement(NamedTuple):
    """A range of tokens that is directly inside a namespace or a class."""

    start: int
    end: int
    #: None for a function's definition, in which any name could be a local one.
    scope: Scope | None


class Outline:
    """The declarations of one file and its headers."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._by_name: dict[str, list[Declaration]] = defaultdict(list)
        self._by_path: dict[Scope, list[Declaration]] = defaultdict(list)
        self._classes: set[str] = set()
        self._statements = [Statement(0, 0, None)]
        scopes: list[Scope] = [()]
        start = index = 0
        is_initializer = has_parentheses = False
        while index < len(tokens):
            text, ends_here = tokens[index].text, True
            if text == "{" and not is_initializer:
                inner = self._open_scope(tokens[start:index], scopes[-1])
                if inner is not None and len(inner) <= MAX_NESTING:
                    scopes.append(inner)
                else:
                    body, index = index - start, closing(tokens, index)
                    is_initializer, ends_here = not has_parentheses, has_parentheses
                    if has_parentheses:
                        self._add_function(tokens[start : index + 1], body, scopes[-1])
                        self._statements.append(Statement(start, index + 1, None))
            elif text == ";":
                self._add_variable(tokens[start:index], scopes[-1])
                self._statements.append(Statement(start, index, scopes[-1]))
            elif text == "}":
                del scopes[max(len(scopes) - 1, 1) :]
            else:
                ends_here = False
                has_parentheses |= text == "("
                if text in ("(", "[", "{"):
                    index = closing(tokens, index)
            index += 1
            if ends_here:
                start, is_initializer, has_parentheses = index, False, False

    def statement_at(self, index: int) -> Statement:
        """Return the statement that contains a token."""
        found = self._statements[bisect_right(self._statements, index, key=lambda s: s.start) - 1]
        return found if index < found.end else Statement(index, index, None)

    def find(self, kind: Kind, path: Sequence[str], scope: Scope) -> list[Declaration]:
        """Return the definitions that a name such as `Op::kName` can mean in a scope."""
        for depth in range(len(scope), -1, -1):
            exact = self._by_path.get((*scope[:depth], *path), ())
            if found := [each for each in exact if each.kind == kind]:
                return found
        *qualifiers, name = path
        named = [each for each in self._by_name.get(name, ()) if each.kind == kind]
        # A `using` may have made the names of any namespace visible.
        if qualifiers:
            return [each for each in named if list(each.scope[-len(qualifiers) :]) == qualifiers]
        return [each for each in named if self._classes.isdisjoint(each.scope)]

    def named(self, name: str) -> Sequence[Declaration]:
        """Return the declarations of a name in every scope."""
        return self._by_name.get(name, ())

    def is_class(self, name: str) -> bool:
        return name in self._classes

    def with_callers(self, statement: Statement) -> Iterator[Sequence[Token]]:
        """Yield a statement, and those that mention what it declares, at any depth."""
        pending, seen = [statement], {statement}
        while pending:
            current = pending.pop()
            yield (tokens := self._tokens[current.start : current.end])
            for name in _declared_name(tokens)[0][-1:]:
                # Without a type before it, the name is that of a macro which is called.
                if self.named(name):
                    new = [each for each in self._statements_by_word[name] if each not in seen]
                    seen.update(new)
                    pending += new

    @cached_property
    def _statements_by_word(self) -> dict[str, list[Statement]]:
        by_word = defaultdict(list)
        for statement in self._statements:
            for word in {token.text for token in self._tokens[statement.start : statement.end]}:
                by_word[word].append(statement)
        return by_word

    def behind(self, words: Iterable[str]) -> Iterator[Declaration]:
        """Yield the declarations of the words, and those that they depend on at any depth."""
        pending, seen = list(words), set()
        while pending:
            if (word := pending.pop()) not in seen:
                seen.add(word)
                for declaration in self._by_name.get(word, ()):
                    yield declaration
                    pending += [token.text for token in declaration.tokens]

    def _open_scope(self, head: Sequence[Token], scope: Scope) -> Scope | None:
        """Return the scope that a `{` opens. None if it is not that of a namespace or a class."""
        texts = [head[index].text for index in _outside_angles(head)]
        if "namespace" in texts:
            return *scope, *filter(str.isidentifier, texts[texts.index("namespace") + 1 :])
        if texts[-2:] == ["extern", '"C"']:
            return scope
        keyword = next((i for i, text in enumerate(texts) if text in ("class", "struct")), None)
        if keyword is None or not {"(", "=", "enum"}.isdisjoint(texts[max(keyword - 1, 0) :]):
            return None
        before_bases = texts[
            keyword : texts.index(":", keyword) if ":" in texts[keyword:] else None
        ]
        name = next(text for text in reversed(before_bases) if text != "final")
        self._classes.add(name)
        self._add("class", (name,), scope, head, head)
        return *scope, name

    def _add_function(self, tokens: Sequence[Token], body: int, scope: Scope) -> None:
        path, after = _declared_name(tokens)
        texts = [token.text for token in tokens]
        has_parameters = texts[after + 1 : after + 2] not in ([")"], ["void"])
        only_returns = texts[body + 1 : body + 2] == ["return"] and texts[body:].count(";") == 1
        value = tokens[body + 2 : -2] if only_returns and not has_parameters else ()
        self._add("function", path, scope, tokens, value)

    def _add_variable(self, tokens: Sequence[Token], scope: Scope) -> None:
        path, after = _declared_name(tokens)
        before = {token.text for token in tokens[:after]}
        if after < len(tokens) and tokens[after].text == "[":
            after = closing(tokens, after) + 1
        value = tokens[after:]
        value = value[1:] if value and value[0].text == "=" else value
        if "typedef" in before:
            self._add("class", path[-1:], scope, tokens, tokens[:-1])
        elif "using" in before and value:
            self._add("class", path, scope, tokens, value)
        elif "enum" in before:
            for previous, token in pairwise(value):
                if previous.text in ("{", ",", *MARKERS) and token.text.isidentifier():
                    self._add("variable", (token.text,), scope, tokens, ())
        elif value and len(before - {*path, "::", *MARKERS}) > 0:  # A macro's call has no type.
            is_constant = not before.isdisjoint(("const", "constexpr"))
            self._add("variable", path, scope, tokens, value if is_constant else ())
            for later in split_at(",", value)[1:]:  # As in `int a = 1, b = 2`.
                self._add("variable", _declared_name(later)[0], scope, tokens, ())

    def _add(
        self, kind: Kind, path: Scope, scope: Scope, tokens: Sequence[Token], value: Sequence[Token]
    ) -> None:
        if path:
            declaration = Declaration(kind, (*scope, *path[:-1]), tokens, value)
            self._by_name[path[-1]].append(declaration)
            self._by_path[(*scope, *path)].append(declaration)


def _outside_angles(tokens: Sequence[Token]) -> Iterable[int]:
    """Yield the indexes of the tokens that are not template arguments or markers."""
    depth = 0
    for index, token in enumerate(tokens):
        if token.text in ("<", ">"):
            depth = max(depth + (1 if token.text == "<" else -1), 0)
        elif not depth and token.text not in MARKERS:
            yield index


def _declared_name(tokens: Sequence[Token]) -> tuple[Scope, int]:
    """Return the name that a statement declares, with its qualifiers, and the index after it."""
    path: Scope = ()
    previous = ""
    for index in _outside_angles(tokens):
        text = tokens[index].text
        if text in ("=", "(", "[", "{"):
            return path, index
        if text.isidentifier():
            path = (*path, text) if previous == "::" else (text,)
        previous = text
    return path, len(tokens)


def name_path(tokens: Sequence[Token]) -> Scope:
    """Return the parts of a name such as `ns::Op<T>::kName`, or () if the tokens are no name."""
    texts = [tokens[index].text for index in _outside_angles(tokens)]
    texts = texts[1:] if texts[:1] == ["::"] else texts
    is_name = all(map(str.isidentifier, texts[::2])) and set(texts[1::2]) <= {"::"}
    is_certain = all(token.text not in MARKERS for token in tokens)
    return tuple(texts[::2]) if is_name and is_certain else ()
