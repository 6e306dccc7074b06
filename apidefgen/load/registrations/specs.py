"""Parses the strings that `Attr`, `Input` and `Output` take, such as `N: int >= 1 = 2`.

The grammar is that of TensorFlow's `OpDefBuilder`. It is stricter about defaults than text format.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple, NoReturn

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.load.registrations.dtypes import Release, dtypes_by_name, named_sets
from apidefgen.load.registrations.strings import unescaped
from apidefgen.load.values import VALUE_FIELDS, read_attr_value
from apidefgen.model import AttrDef, AttrKind, AttrType, AttrValue, DType, Item
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.scalars import parse_number, shortest_float32

_NOWHERE = Location(Source(""))
_KINDS = {str(kind): kind for kind in AttrKind}
_NAME = r"[A-Za-z]\w*"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_COMMENTS = r"(?:\#[^\n]*\s*)*"
#: TensorFlow's parser of defaults skips a word that is not the name of a field.
_STRAY_WORD = rf"(?!(?:{'|'.join(fields_of('AttrValue'))})\b)\w+(?:\s*:)?"
_PLAIN_FIELD = re.compile(r"\w+\s*:\s*\w+[\s}>]")
_KNOWN_ESCAPES = re.compile(
    rb"""(?:[^\\]|\\(?:[abfnrtv\\?'"0-7]|[xX][0-9a-fA-F]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}))*"""
)
_BOOLS = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,40}")
_DECIMAL = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_HEXADECIMAL = r"0x[\da-f]{1,16}(?:\.[\da-f]*)?(?:p[-+]?\d{1,2})?"
_FLOAT = re.compile(rf"[-+]?(?:{_DECIMAL}|{_HEXADECIMAL}|inf|infinity|nan)", re.IGNORECASE)
#: Numbers that text format reads in another way than TensorFlow's parser of defaults.
_UNUSUAL_NUMBER = re.compile(r"0[\dxX].*|[\d.].*[fF]")
#: Many ops have the same specs.
_CACHE_SIZE = 4096


class SpecError(Exception):
    """TensorFlow would reject a spec, because of what is at an offset in it."""

    def __init__(self, offset: int, message: str, suggestion: str = "") -> None:
        super().__init__(message)
        self.offset = offset
        self.message = message
        self.suggestion = suggestion


class ArgSpec(NamedTuple):
    """An input or an output, before its type is looked up among the op's attrs."""

    name: str
    is_ref: bool
    number_attr: str
    #: The name of a dtype or of an attr.
    type: str
    type_offset: int


class _Scanner:
    """A position in a spec."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0
        #: Where the last match started.
        self.previous = 0

    def take(self, pattern: str) -> str:
        """Return the text that matches here, or "". Skip it, and the space after it."""
        found = _followed_by_space(pattern).match(self.text, self.offset)
        if not found:
            return ""
        self.previous, self.offset = found.span()
        return found[1]

    def need(self, pattern: str, expected: str, suggestion: str = "") -> str:
        return self.take(pattern) or self.fail(expected, suggestion)

    def need_end(self) -> None:
        if self.offset < len(self.text):
            self.fail("nothing more")

    def fail(self, expected: str, suggestion: str = "") -> NoReturn:
        rest = self.text[self.offset :]
        found = quoted(rest) if rest else "the end of the string"
        raise SpecError(self.offset, f"expected {expected}, but found {found}", suggestion)

    def reject_previous(self, message: str, suggestion: str = "") -> NoReturn:
        raise SpecError(self.previous, message, suggestion)


@cache
def _followed_by_space(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"({pattern})\s*", re.ASCII | re.DOTALL)


@lru_cache(maxsize=_CACHE_SIZE)
def parse_arg(spec: str) -> ArgSpec:
    """Parse the spec of an input or an output. Raises SpecError."""
    scanner = _Scanner(spec)
    advice = "the name of an input or output has only lower-case letters, digits and underscores"
    name = scanner.need(r"[a-z][a-z0-9_]*\b", "a name", advice)
    scanner.need(":", "':'")
    is_ref = bool(scanner.take(r"Ref\s*\("))
    number_attr, type_name = "", scanner.need(_NAME, "a dtype or the name of an attr")
    if scanner.take(r"\*"):
        number_attr, type_name = type_name, scanner.need(_NAME, "a dtype or the name of an attr")
    type_offset = scanner.previous
    if is_ref:
        scanner.need(r"\)", "')'")
    scanner.need_end()
    return ArgSpec(name, is_ref, number_attr, type_name, type_offset)


@lru_cache(maxsize=_CACHE_SIZE)
def parse_attr(spec: str, release: Release) -> AttrDef:
    """Parse the spec of an attr. The result has no location yet. Raises SpecError."""
    scanner = _Scanner(spec)
    name = scanner.need(_NAME, "a name")
    scanner.need(":", "':'")
    is_list = bool(scanner.take(r"list\s*\("))
    kind, allowed = _kind_and_allowed(scanner, release)
    if is_list:
        scanner.need(r"\)", "')'")
    minimum = None
    if (is_list or kind is AttrKind.INT) and scanner.take(">="):
        minimum = _integer(scanner, scanner.need(r"-?[0-9]+", "a whole number"))
    attr_type = AttrType(kind, is_list)
    default = _default(scanner, attr_type) if scanner.take("=") else None
    scanner.need_end()
    return AttrDef(name, "", attr_type, default, allowed, minimum, 0, _NOWHERE)


def _kind_and_allowed(scanner: _Scanner, release: Release) -> tuple[AttrKind, tuple[Item, ...]]:
    sets = named_sets(release)
    if scanner.take(r"\{(?=\s*['\"])"):
        return AttrKind.STRING, tuple(_string(scanner) for _ in _items_of_set(scanner))
    if scanner.take(r"\{"):
        dtypes: list[DType] = []
        for _ in _items_of_set(scanner):
            word = scanner.need("[a-z0-9]+", "a dtype such as float, or a string in quotes")
            if word not in sets and word not in dtypes_by_name():
                suggestion = did_you_mean(word, [*dtypes_by_name(), *sets])
                scanner.reject_previous(f"unknown dtype {quoted(word)}", suggestion)
            dtypes += sets.get(word) or [dtypes_by_name()[word]]
        return AttrKind.TYPE, tuple(dtypes)
    word = scanner.need(r"\w+", "the attr's type")
    if word in sets and word != "realnumerictype":  # TensorFlow knows that one only in braces.
        return AttrKind.TYPE, sets[word]
    if word not in _KINDS:
        suggestion = did_you_mean(word, [*_KINDS, "numbertype", "realnumbertype", "quantizedtype"])
        scanner.reject_previous(f"unknown attr type {quoted(word)}", suggestion)
    return _KINDS[word], ()


def _items_of_set(scanner: _Scanner) -> Iterator[None]:
    """Yield before each item in braces, which the caller reads. A comma may follow the last."""
    yield
    while not scanner.take(r"(?:,\s*)?\}"):
        scanner.need(",", "',' or '}'")
        yield


def _default(scanner: _Scanner, attr_type: AttrType) -> AttrValue:
    if attr_type.is_list and scanner.take(r"\[\s*\]"):
        return AttrValue((), is_list=True)
    if attr_type.is_list:
        scanner.need(r"\[", "a list in square brackets")
    items = [_item(scanner, attr_type)]
    while attr_type.is_list and not scanner.take(r"\]"):
        scanner.need(",", "',' or ']'")
        items.append(_item(scanner, attr_type))
    while not attr_type.is_list and scanner.take(_STRAY_WORD):
        scanner.take(_COMMENTS)
    return AttrValue(tuple(items), attr_type.is_list)


def _item(scanner: _Scanner, attr_type: AttrType) -> Item:
    """Read one value of a default, and the comments around it."""
    scanner.take(_COMMENTS)
    item: Item
    match attr_type.kind:
        case AttrKind.STRING:
            item = _string(scanner)
        case AttrKind.BOOL:
            item = _BOOLS[scanner.need(rf"(?:{'|'.join(_BOOLS)})\b", "true or false")]
        case AttrKind.INT:
            item = _integer(scanner, _number(scanner, _INTEGER, "a whole number"))
        case AttrKind.FLOAT:
            word = _number(scanner, _FLOAT, "a number")
            number = float.fromhex(word) if "x" in word.lower() else float(word)
            item = shortest_float32(parse_number(repr(number), "float"))
        case AttrKind.TYPE:
            item = _dtype(scanner)
            if attr_type.is_list and scanner.text[scanner.offset - 1].isspace():
                scanner.reject_previous("in a list, TensorFlow allows no space after a dtype")
        case kind:
            item = _message(scanner, kind)
    scanner.take(_COMMENTS)
    return item


def _string(scanner: _Scanner) -> bytes:
    written = scanner.need(_STRING, "a string in quotes").encode(errors="surrogateescape")
    if not _KNOWN_ESCAPES.fullmatch(written):
        scanner.reject_previous("this string has an unknown escape")
    try:
        return unescaped(written[1:-1])
    except ValueError as error:
        scanner.reject_previous(str(error))


def _number(scanner: _Scanner, pattern: re.Pattern[str], expected: str) -> str:
    word = scanner.need(r"[A-Za-z0-9.+-]+", expected)
    if not pattern.fullmatch(word) or word.startswith(("00", "-00")):
        scanner.reject_previous(f"expected {expected}, but found {quoted(word)}")
    return word


def _integer(scanner: _Scanner, digits: str) -> int:
    if not (_INTEGER.fullmatch(digits) and -(2**63) <= int(digits) < 2**63):
        scanner.reject_previous("this number is out of the range of int64")
    return int(digits)


def _dtype(scanner: _Scanner) -> DType:
    word = scanner.need(r"[\w-]+", "a dtype such as DT_FLOAT")
    field = fields_of("AttrValue")["type"]
    name = field.enum_name(int(word)) if _INTEGER.fullmatch(word) else word
    if name not in field.enum:
        suggestion = did_you_mean(dtypes_by_name().get(word, word), field.enum)
        scanner.reject_previous(
            f"expected a dtype such as DT_FLOAT, not {quoted(word)}", suggestion
        )
    return DType(name)


def _message(scanner: _Scanner, kind: AttrKind) -> Item:
    """Read a shape, tensor or function, which is written in text format."""
    start = scanner.offset
    scanner.need("[{<]", f"a {kind} in braces")
    depth, in_list = 1, 0
    while depth:
        mark = scanner.need(rf"{_STRING}|\#[^\n]*|[\w.]+|[^\"']", "'}'")
        if _UNUSUAL_NUMBER.fullmatch(mark):
            scanner.reject_previous(f"write {quoted(mark)} as a plain decimal number")
        depth += (mark in ("{", "<")) - (mark in ("}", ">"))
        in_list += (mark == "[") - (mark == "]")
        if mark == ";" or (mark == "," and not in_list):
            scanner.reject_previous(
                f"TensorFlow allows no '{mark}' between the fields of a default"
            )
    prefix, diagnostics = f"{VALUE_FIELDS[kind]}: ", Diagnostics()
    text = scanner.text[start : scanner.offset].encode(errors="replace").decode()
    document = read_document(Source("", prefix + text), "AttrValue", diagnostics)
    for error in diagnostics:
        is_plain = _PLAIN_FIELD.match(prefix + text, error.location.offset)
        if error.rule == rules.UNKNOWN_FIELD.id and is_plain:
            continue  # To TensorFlow, these are two stray words.
        offset = start + max(error.location.offset - len(prefix), 0)
        raise SpecError(offset, error.message, error.suggestion)
    return read_attr_value(document.root.block).items[0]
