"""Expands macros, including those that the branches of an `#if` define in different ways."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from apidefgen.diagnostics import quoted
from apidefgen.load.registrations.tokens import Token, UnreadableError

#: Tokens that enclose and separate alternatives. Which one is compiled depends on the build.
IF, ELSE, ENDIF = MARKERS = "#if", "#else", "#endif"
#: A token that stands for text which cannot be worked out.
UNKNOWN = "#unknown"

#: For one file with its headers. A few nested macros can expand to billions of tokens.
MAX_EXPANDED_TOKENS = 1_000_000
MAX_NESTING = 100


@dataclass(frozen=True)
class Macro:
    """One `#define`. Two are equal if they have the same parameters and text."""

    name: Token = field(compare=False)
    #: None if the macro takes no parentheses.
    parameters: tuple[str, ...] | None
    #: Whether the last parameter takes all the remaining arguments.
    is_variadic: bool
    texts: tuple[str, ...]
    body: Sequence[Token] = field(compare=False)
    #: Those of the `#if`s around it.
    conditions: Sequence[str] = field(compare=False)

    @classmethod
    def defined_by(cls, name: Token, rest: Sequence[Token], conditions: Sequence[str]) -> "Macro":
        """Return the macro of `#define`, given its name and the rest of the line."""
        texts = tuple(token.text for token in rest)
        if ")" not in texts or texts[0] != "(" or not _are_adjacent(name, rest[0]):
            return cls(name, None, False, texts, rest, conditions)
        end = texts.index(")")
        written = "".join(texts[1:end]).split(",") if end > 1 else []
        parameters = tuple(each.removesuffix("...") or "__VA_ARGS__" for each in written)
        is_variadic = texts[end - 1] == "..."
        return cls(name, parameters, is_variadic, texts[end + 1 :], rest[end + 1 :], conditions)


class Macros:
    """The macros that are defined at one point of a file.

    If an expansion has one of the `watched_words`, that token is located where the macro is used.
    """

    def __init__(self, watched_words: Collection[str]) -> None:
        self._watched_words = watched_words
        #: Every definition that a name may have at this point.
        self.definitions: dict[str, tuple[Macro, ...]] = {}
        #: For each `IF` and `ELSE`, the conditions that decide whether its branch is compiled.
        self.conditions: dict[Token, set[str]] = defaultdict(set)
        self._budget = MAX_EXPANDED_TOKENS

    def expand(self, tokens: Sequence[Token], outer: Sequence[str] = ()) -> list[Token]:
        """Return the tokens with all macros expanded. `outer` are those being expanded already."""
        done: list[Token] = []
        # In reverse order. None marks the end of the innermost active macro's expansion.
        pending: list[Token | None] = [*reversed(tokens)]
        active = [*outer]
        outermost = None
        while pending:
            token = pending.pop()
            if not active:
                outermost = token
            if token is None:
                active.pop()
            elif (
                token.text not in self.definitions
                or token.text in active
                or (expansion := self._expand_one(token, pending, active)) is None
            ):
                is_watched = token.text in self._watched_words
                done.append(outermost.with_text(token.text) if outermost and is_watched else token)
            else:
                active.append(token.text)
                pending += [None, *reversed(expansion)]
        return done

    def _expand_one(
        self, name: Token, pending: list[Token | None], active: list[str]
    ) -> list[Token] | None:
        """Take a macro's arguments from `pending`, and return its expansion.

        Return None if it needs arguments and has none.
        """
        if len(active) > MAX_NESTING:
            raise UnreadableError(name, f"macros are nested more than {MAX_NESTING} deep")
        macros = self.definitions[name.text]
        call: list[Token] = []
        if any(macro.parameters is not None for macro in macros):
            call = self._take_call(name, pending, active)
            if not call:
                return None
        first, *others = (self._substitute(macro, name, call, active) for macro in macros)
        if not others:
            return first
        for marker in (IF, ELSE):
            self.conditions[name.with_text(marker)].update(*(each.conditions for each in macros))
        later = (token for other in others for token in (name.with_text(ELSE), *other))
        return [name.with_text(IF), *first, *later, name.with_text(ENDIF)]

    def _take_call(
        self, name: Token, pending: list[Token | None], active: list[str]
    ) -> list[Token]:
        """Remove and return the parentheses that follow a macro's name, with their content."""
        call, depth = [], 0
        for taken, token in enumerate(reversed(pending), 1):
            if token is None:
                continue
            call.append(token)
            depth += (token.text == "(") - (token.text == ")")
            if call[0].text != "(":
                break
            if not depth:
                del active[len(active) - (taken - len(call)) :]
                del pending[-taken:]
                self._spend(name, taken)
                return call
        self._spend(name, len(call))
        return []

    def _substitute(
        self, macro: Macro, name: Token, call: list[Token], active: list[str]
    ) -> list[Token]:
        """Return a macro's body with its parameters replaced, and `#` and `##` applied."""
        arguments = _arguments(macro, call)
        result: list[Token] = []
        before, previous_is_empty = "", False
        for token, after in zip(macro.body, (*macro.texts[1:], ""), strict=False):
            argument = arguments.get(token.text)
            if token.text == "##" or (token.text == "#" and after in arguments):
                before = token.text
                continue
            if argument is None:
                piece = [token]
            elif "#" not in before and after != "##":
                piece = self.expand(argument, [*active, ""])
            elif any(each.text in MARKERS for each in argument):
                piece = [token.with_text(UNKNOWN)]
            else:
                piece = [_as_string(argument, token)] if before == "#" else argument
            if before == "##" and result and result[-1].text == ",":
                result[-1:] = [result[-1], *piece] if piece else []  # GCC's `, ##__VA_ARGS__`.
            elif before == "##" and result and piece and not previous_is_empty:
                result[-1:] = [result[-1].with_text(result[-1].text + piece[0].text), *piece[1:]]
                self._spend(name, len(result[-len(piece)].text))
            else:
                result += piece
            self._spend(name, len(piece) + (len(piece[0].text) if before == "#" else 0))
            before, previous_is_empty = "", not piece and (before != "##" or previous_is_empty)
        return result + call if macro.parameters is None else result

    def _spend(self, name: Token, tokens: int) -> None:
        self._budget -= tokens + 1
        if self._budget < 0:
            limit = f"the limit of {MAX_EXPANDED_TOKENS:,} tokens"
            raise UnreadableError(name, f"the expansion of {quoted(name.text)} is over {limit}")

    def words_behind(self, name: Token) -> list[str]:
        """Return the text of a macro, and that of every macro which it mentions at any depth."""
        words: list[str] = []
        pending, seen = [name.text], {name.text}
        while pending:
            for macro in self.definitions[pending.pop()]:
                words += macro.texts
                self._spend(name, len(macro.texts))
                new = [w for w in dict.fromkeys(macro.texts) if w in self.definitions]
                pending += [word for word in new if word not in seen]
                seen.update(new)
        return words


def _arguments(macro: Macro, call: list[Token]) -> dict[str, list[Token]]:
    """Return the argument of each parameter. Only round brackets protect a comma."""
    parameters = macro.parameters or ()
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in call[1:-1]:
        depth += (token.text == "(") - (token.text == ")")
        is_rest = macro.is_variadic and len(parts) == len(parameters)
        if token.text == "," and not depth and not is_rest:
            parts.append([])
        else:
            parts[-1].append(token)
    return {name: parts[i] if i < len(parts) else [] for i, name in enumerate(parameters)}


def _as_string(argument: list[Token], parameter: Token) -> Token:
    """Return the string literal that `#` makes of an argument."""
    text = argument[0].text if argument else ""
    for left, right in pairwise(argument):
        text += right.text if _are_adjacent(left, right) else f" {right.text}"
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return (argument[0] if argument else parameter).with_text(f'"{escaped}"')


def _are_adjacent(left: Token, right: Token) -> bool:
    """Return whether no space is written before `right`."""
    before = (right.source.text or "")[right.offset - 1 : right.offset]
    return not before.isspace() and (before != "/" or left.text == "/")
