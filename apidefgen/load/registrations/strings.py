"""Works out the value of a C++ expression that is a string, a list of strings or a number."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from apidefgen.diagnostics import quoted
from apidefgen.load.registrations.declarations import Declaration, Kind, Outline, Scope, name_path
from apidefgen.load.registrations.macros import MARKERS, UNKNOWN
from apidefgen.load.registrations.tokens import Token, UnreadableError, closing, split_at
from apidefgen.source import Location

#: What the functions in TensorFlow's `core/util` return, whose definitions a library does not have.
TENSORFLOW_HELPERS = {
    "GetPaddingAttrString": "padding: {'SAME', 'VALID'}",
    "GetPaddingAttrStringWithExplicit": "padding: {'SAME', 'VALID', 'EXPLICIT'}",
    "GetExplicitPaddingsAttrString": "explicit_paddings: list(int) = []",
    "GetMirrorPadModeAttrString": "mode: {'REFLECT', 'SYMMETRIC'}",
    "GetConvnetDataFormatAttrString": "data_format: {'NHWC', 'NCHW'} = 'NHWC'",
    "GetConvnet3dDataFormatAttrString": "data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'",
    "GetConvnetDataFormat2D3DAttrString": (
        "data_format: {'NHWC', 'NCHW', 'NDHWC', 'NCDHW'} = 'NHWC'"
    ),
    "GetConvnetFilterFormatAttrString": "filter_format: {'HWIO', 'OIHW'} = 'HWIO'",
    "GetConvnet3dFilterFormatAttrString": "filter_format: {'DHWIO', 'OIDHW'} = 'DHWIO'",
}
#: How many subexpressions one argument may have, counting those of the constants that it uses.
MAX_STEPS = 200

_LITERAL = re.compile(
    r'(?:u8)?(?:"(?P<plain>[^"\\]*(?:\\.[^"\\]*)*)"|R"([^(]*)\((?P<raw>.*)\)\2")', re.DOTALL
)
_ESCAPE = re.compile(
    rb"\\([0-7]{1,3}|[xX][0-9a-fA-F]+|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)", re.DOTALL
)
_SIMPLE_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_STRING_TYPES = {"string", "string_view", "StringPiece"}
_Value = TypeVar("_Value")


class Text(NamedTuple):
    """A string, and the tokens that it was put together from."""

    #: A byte that is not UTF-8 is a lone surrogate, as with `errors="surrogateescape"`.
    value: str
    #: Each token with the length of its share of the value.
    pieces: tuple[tuple[Token, int], ...]

    @property
    def location(self) -> Location:
        return self.pieces[0][0].location

    @property
    def printable(self) -> str:
        """Return the value with a replacement character for each byte that is not UTF-8."""
        return self.value.encode(errors="surrogateescape").decode(errors="replace")

    def location_at(self, offset: int) -> Location:
        """Return where a character of the value is written, or else where its token starts."""
        index = 0
        while index + 1 < len(self.pieces) and offset >= self.pieces[index][1]:
            offset, index = offset - self.pieces[index][1], index + 1
        token = self.pieces[index][0]
        literal = _LITERAL.fullmatch(token.text) if token.is_as_written else None
        if not literal:
            return token.location
        group = "plain" if literal["raw"] is None else "raw"
        character = r"." if group == "raw" else r"(?:\\\n)*(?:\\(?:[0-7]{1,3}|[xuU]\w+|.)|.)"
        written = re.findall(character, literal[group], re.DOTALL)[:offset]
        return Location(
            token.source, token.offset + literal.start(group) + len("".join(written)), 1
        )


def _joined(texts: Sequence[Text]) -> Text:
    pieces = tuple(piece for text in texts for piece in text.pieces)
    return Text("".join(text.value for text in texts), pieces)


def made_at(token: Token, value: str) -> Text:
    return Text(value, ((token, len(value)),))


def literal_text(token: Token) -> Text | None:
    """Return the value of a string literal, or None if the token is not one."""
    literal = _LITERAL.fullmatch(token.text)
    if not literal:
        return None
    value = literal["plain"] if literal["raw"] is None else literal["raw"]
    if "\ufffd" in value and "\ufffd".encode() not in token.source.content:
        raise UnreadableError(token, "this string is not saved as UTF-8")
    if literal["raw"] is None and "\\" in value:
        try:
            value = unescaped(value.encode()).decode(errors="surrogateescape")
        except ValueError as error:
            raise UnreadableError(token, str(error)) from None
    return made_at(token, value)


def unescaped(written: bytes) -> bytes:
    """Apply the escapes of C. Raises ValueError if one is out of range."""
    try:
        return _ESCAPE.sub(_unescape, written)
    except (ValueError, OverflowError):
        raise ValueError("an escape in this string is out of range") from None


def _unescape(escape: re.Match[bytes]) -> bytes:
    first, rest = escape[1][:1], escape[1][1:]
    if first in b"01234567":
        return bytes([int(escape[1], 8)])
    if rest:
        return bytes([int(rest, 16)]) if first in b"xX" else chr(int(rest, 16)).encode()
    return b"" if first == b"\n" else bytes([_SIMPLE_ESCAPES.get(first[0], first[0])])


class Evaluator:
    """Evaluates one argument. Each method raises UnreadableError if the value is not certain.

    `at` is the token to blame if there are no others. `scope` is None inside a function.
    """

    def __init__(self, outline: Callable[[], Outline], at: Token) -> None:
        self._outline = outline
        self._at = at
        self._steps = 0

    def string(self, tokens: Sequence[Token], scope: Scope | None) -> Text:
        """Evaluate literals, constants, `+`, `StrCat` and functions that only return those."""
        literals = [text for token in tokens if (text := literal_text(token))]
        if literals and len(literals) == len(tokens):
            return _joined(literals)
        self._step(tokens)
        if len(terms := split_at("+", tokens)) > 1:
            return _joined([self.string(term, scope) for term in terms])
        if [token.text for token in tokens[-4:]] == [".", "c_str", "(", ")"]:
            return self.string(tokens[:-4], scope)
        path, arguments = self._call(tokens)
        if arguments is None:
            return self._named("variable", path, tokens[0], scope, self.string)
        name = path[-1] if path else "string"
        if name in _STRING_TYPES and len(arguments) == 1:
            return self.string(arguments[0], scope)
        if name in ("StrCat", "to_string") and arguments:
            return _joined([self._string_or_number(each, scope) for each in arguments])
        if arguments or not path:
            raise self._unreadable(tokens)
        if name in TENSORFLOW_HELPERS and not self._outline().find("function", path, scope or ()):
            return made_at(tokens[0], TENSORFLOW_HELPERS[name])
        return self._named("function", path, tokens[0], scope, self.string)

    def strings(self, tokens: Sequence[Token], scope: Scope | None) -> list[Text]:
        """Evaluate a list such as `{"x: T", "y: T"}`."""
        self._step(tokens)
        path, arguments = self._call(tokens)
        if arguments is None or path[-1:] not in ((), ("vector",)):
            raise self._unreadable(tokens)
        if tokens[-1].text == ")" and arguments:
            if len(arguments) > 1:
                raise self._unreadable(tokens)
            return self.strings(arguments[0], scope)
        return [
            Evaluator(self._outline, self._at).string(each, scope) for each in arguments if each
        ]

    def number(self, tokens: Sequence[Token], scope: Scope | None) -> Text:
        """Evaluate a decimal integer, or a constant that is one, and return its digits."""
        self._step(tokens)
        if _DECIMAL.fullmatch(digits := "".join(token.text for token in tokens)):
            return made_at(tokens[0], digits)
        path, arguments = self._call(tokens)
        if arguments is None:
            return self._named("variable", path, tokens[0], scope, self.number)
        if path or len(arguments) != 1:
            raise self._unreadable(tokens)
        return self.number(arguments[0], scope)

    def _string_or_number(self, tokens: Sequence[Token], scope: Scope | None) -> Text:
        try:
            return self.number(tokens, scope)
        except UnreadableError:
            return self.string(tokens, scope)

    def value_of(
        self,
        declarations: Sequence[Declaration],
        name: str,
        at: Token,
        evaluate: Callable[[Sequence[Token], Scope], _Value],
    ) -> _Value:
        """Evaluate the definitions of a name, which must agree."""
        if not declarations:
            raise UnreadableError(at, f"{quoted(name)} is not defined in the file or its headers")
        if not all(each.value for each in declarations):
            problem = "is neither a constant nor a function that only returns one"
            raise UnreadableError(at, f"{quoted(name)} {problem}")
        if len({(each.scope, *(t.text for t in each.value)) for each in declarations}) > 1:
            raise UnreadableError(at, f"{quoted(name)} is defined in more than one way")
        return evaluate(declarations[0].value, declarations[0].scope)

    def _named(
        self,
        kind: Kind,
        path: Scope,
        at: Token,
        scope: Scope | None,
        evaluate: Callable[[Sequence[Token], Scope], Text],
    ) -> Text:
        name = "::".join(path)
        if scope is None:
            raise UnreadableError(at, f"{quoted(name)} gets its value when a function runs")
        return self.value_of(self._outline().find(kind, path, scope), name, at, evaluate)

    def _call(self, tokens: Sequence[Token]) -> tuple[Scope, list[Sequence[Token]] | None]:
        """Split `name`, `name(...)` or `name{...}` into the name and its arguments, if it has any.

        The name before brackets may be absent.
        """
        end = next((i for i, token in enumerate(tokens) if token.text in ("(", "{")), len(tokens))
        path = name_path(tokens[:end])
        if end == len(tokens) and path:
            return path, None
        if (end and not path) or closing(tokens, end) != len(tokens) - 1:
            raise self._unreadable(tokens)
        return path, split_at(",", tokens[end + 1 : -1])

    def _step(self, tokens: Sequence[Token]) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise UnreadableError(self._at, f"this expression has more than {MAX_STEPS} parts")
        if not tokens:
            raise UnreadableError(self._at, "an argument is missing")

    def _unreadable(self, tokens: Sequence[Token]) -> UnreadableError:
        if any(token.text.startswith((*MARKERS, UNKNOWN)) for token in tokens):
            return UnreadableError(tokens[0], "this value depends on an '#if'")
        written = "".join(token.text for token in tokens)
        return UnreadableError(tokens[0], f"{quoted(written)} is not a constant that can be read")
