"""Applies a file's directives, and returns its tokens together with those of its headers.

We do not know the build's flags. So `#if 0` is skipped, and every other branch is kept, between the
markers `IF`, `ELSE` and `ENDIF`.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from apidefgen.diagnostics import quoted
from apidefgen.load.registrations.macros import (
    ELSE,
    ENDIF,
    IF,
    MARKERS,
    MAX_NESTING,
    UNKNOWN,
    Macro,
    Macros,
)
from apidefgen.load.registrations.tokens import Code, Directive, Token, UnreadableError

#: For one file with its headers, counting each time that one is included.
MAX_INCLUDES = 10_000
#: How many definitions the branches of `#if`s may give one macro.
MAX_DEFINITIONS = 200

_CONSTANT = re.compile(r"\(*(?:(?P<false>0|false)\)*(?:&&[^|?]*)?|(?:1|true)\)*)")
_DEFINED = re.compile(r"defined \( (\w+) \)")

Parts = Sequence[Code | Directive]
#: Returns the header that an `#include` in a file names, or None if it is not the project's.
FindHeader = Callable[[str, str], Parts | None]
_Definitions = dict[str, tuple[Macro, ...]]


@dataclass
class _Conditional:
    """An `#if` whose `#endif` has not been reached."""

    is_skipping: bool = False
    #: Whether some branch so far is certain to be compiled if no earlier one is.
    is_exhausted: bool = False
    #: What must hold for the current branch to be compiled, and what did not hold before it.
    condition: str = ""
    earlier: str = ""
    #: What the macros that the current branch has changed were before it.
    before: _Definitions = field(default_factory=dict)
    #: For each finished branch that is kept, what it made of the macros that it changed.
    outcomes: list[_Definitions] = field(default_factory=list)


class Preprocessor:
    """Preprocesses one file. Raises UnreadableError if it exceeds a limit."""

    def __init__(self, find_header: FindHeader, watched_words: Collection[str]) -> None:
        self.tokens: list[Token] = []
        #: The macros that mention a watched word but were not expanded, by their index in `tokens`,
        #: with their text. An unknown macro such as `TF_CALL_ALL_TYPES(REGISTER)` may call them.
        self.unexpanded: dict[int, list[str]] = {}
        self._find_header = find_header
        self._watched_words = frozenset(watched_words)
        self.macros = Macros(self._watched_words)
        self._conditionals: list[_Conditional] = []
        self._included: set[int] = set()
        self._open_files: list[int] = []
        self._include_count = 0

    def add_file(self, parts: Parts) -> None:
        """Add the tokens of a file, and of the headers that it includes."""
        self._included.add(id(parts))
        self._open_files.append(id(parts))
        outer = len(self._conditionals)
        for part in parts:
            is_skipping = bool(self._conditionals) and self._conditionals[-1].is_skipping
            if isinstance(part, Code):
                if not is_skipping:
                    self._add_code(part)
            elif part.name.text in ("if", "ifdef", "ifndef"):
                self._conditionals.append(_Conditional(is_skipping=True, is_exhausted=is_skipping))
                self._start_branch(part, is_guard=part is parts[0] and _has_guard(parts))
                if len(self._conditionals) > MAX_NESTING:
                    raise UnreadableError(part.name, f"'#if' is nested over {MAX_NESTING} deep")
            elif part.name.text.startswith(("el", "endif")) and len(self._conditionals) > outer:
                self._end_branch()
                if part.name.text == "endif":
                    self._end_conditional(part.name)
                else:
                    self._start_branch(part)
            elif part.arguments and not is_skipping:
                self._apply(part)
        if len(self._conditionals) > outer:
            opened = next(p for p in parts if isinstance(p, Directive) and "if" in p.name.text)
            raise UnreadableError(opened.name, "an '#if' in this file has no '#endif'")
        self._open_files.pop()

    def _add_code(self, code: Code) -> None:
        defined = self.macros.definitions
        if defined.keys().isdisjoint(code.texts):
            self.tokens += code.tokens
            return
        start = len(self.tokens)
        self.tokens += self.macros.expand(code.tokens)
        texts: dict[str, list[str]] = {}
        for index in range(start, len(self.tokens)):
            name = self.tokens[index].text
            if name in defined and name not in self._watched_words:
                if name not in texts:
                    words = self.macros.words_behind(self.tokens[index])
                    texts[name] = [] if self._watched_words.isdisjoint(words) else words
                if texts[name]:
                    self.unexpanded[index] = texts[name]

    def _apply(self, directive: Directive) -> None:
        name, *rest = directive.arguments
        match directive.name.text:
            case "define":
                conditions = [each.condition for each in self._conditionals if each.condition]
                self._define(name.text, (Macro.defined_by(name, rest, conditions),))
            case "undef":
                self._define(name.text, ())
            case "include":
                written = "".join(token.text for token in directive.arguments)
                self._include(name, self._find_header(name.source.path, written[1:-1]))

    def _include(self, at: Token, header: Parts | None) -> None:
        if header is None and self._is_inside_call_chain():
            self.tokens.append(at.with_text(UNKNOWN))  # It may hold some of an op's attrs.
        if not header or id(header) in self._open_files:
            return
        if id(header) in self._included and _has_guard(header):
            return
        self._include_count += 1
        if self._include_count > MAX_INCLUDES or len(self._open_files) > MAX_NESTING:
            raise UnreadableError(at, "there are too many headers, or they are nested too deeply")
        self.add_file(header)

    def _is_inside_call_chain(self) -> bool:
        """Return whether the last token ends a call, or a string that may go on."""
        recent = (token.text for token in reversed(self.tokens[-MAX_NESTING:]))
        return next((text for text in recent if text not in MARKERS), "").endswith((")", '"'))

    def _define(self, name: str, macros: tuple[Macro, ...]) -> None:
        if self._conditionals:
            self._conditionals[-1].before.setdefault(name, self.macros.definitions.get(name, ()))
        self._set(name, macros)

    def _set(self, name: str, macros: tuple[Macro, ...]) -> None:
        if macros:
            self.macros.definitions[name] = macros
        else:
            self.macros.definitions.pop(name, None)

    def _start_branch(self, directive: Directive, *, is_guard: bool = False) -> None:
        conditional = self._conditionals[-1]
        value = _constant_condition(directive)
        conditional.is_skipping = conditional.is_exhausted or value is False
        conditional.is_exhausted |= value is True
        if conditional.is_skipping:
            return
        own = "" if value or is_guard else self._condition_text(directive)
        conditional.condition = conditional.earlier + own
        conditional.earlier += f"not {own}, " if own else ""
        marker = directive.name.with_text(ELSE if conditional.outcomes else IF)
        self.tokens.append(marker)
        if conditional.condition:
            self.macros.conditions[marker].add(conditional.condition)

    def _condition_text(self, directive: Directive) -> str:
        """Return a condition in one spelling, followed by the project's macros that it uses."""
        kind = directive.name.text
        test = "! defined " if kind.endswith("ndef") else "defined " if "def" in kind else ""
        written = test + " ".join(token.text for token in directive.arguments)
        values = (
            f" with {token.text} as {' '.join(self.macros.words_behind(token))}"
            for token in directive.arguments
            if token.text in self.macros.definitions
        )
        return _DEFINED.sub(r"defined \1", written) + "".join(values)

    def _end_branch(self) -> None:
        """Record what the branch defined, and undo it for the next branch."""
        conditional, defined = self._conditionals[-1], self.macros.definitions
        if not conditional.is_skipping:
            conditional.outcomes.append(
                {name: defined.get(name, ()) for name in conditional.before}
            )
            for name, macros in conditional.before.items():
                self._set(name, macros)
            conditional.before = {}

    def _end_conditional(self, at: Token) -> None:
        """Give each macro every definition that it has after some branch."""
        conditional = self._conditionals.pop()
        outcomes = conditional.outcomes
        if not outcomes:
            return
        if not conditional.is_exhausted:  # Perhaps no branch is compiled.
            outcomes.append({})
            self.tokens.append(at.with_text(ELSE))
        self.tokens.append(at.with_text(ENDIF))
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            before = self.macros.definitions.get(name, ())
            possible = (macro for outcome in outcomes for macro in outcome.get(name, before))
            macros = tuple(dict.fromkeys(possible))
            if len(macros) > MAX_DEFINITIONS:
                raise UnreadableError(at, f"{quoted(name)} has over {MAX_DEFINITIONS} definitions")
            self._define(name, macros)


def _constant_condition(directive: Directive) -> bool | None:
    """Return the value of a branch's condition, or None if it depends on the build."""
    if directive.name.text == "else":
        return True
    constant = _CONSTANT.fullmatch("".join(token.text for token in directive.arguments))
    return not constant["false"] if constant and "def" not in directive.name.text else None


def _has_guard(header: Parts) -> bool:
    """Return whether a header has no effect when it is included again."""
    first = [part for part in header[:2] if isinstance(part, Directive)]
    kinds = [part.name.text for part in first]
    if kinds not in (["ifndef", "define"], ["if", "define"]):
        return kinds[:1] == ["pragma"]
    tested, defined = ([token.text for token in part.arguments] for part in first)
    return not set(defined[:1]).isdisjoint(tested)
