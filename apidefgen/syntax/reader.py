"""Reads protobuf text format with heredocs, driven by the schema, keeping every field's place.

One regular expression match reads a field's name and the start of its value. That is what makes
this several times faster than `text_format`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.source import Place, Source
from apidefgen.syntax import scalars
from apidefgen.syntax.tokens import SPACE, STRING, read_heredoc
from apidefgen.syntax.tree import Block, FieldType, enum_name, fields_of

MAX_NESTING = 64

_VALUE = rf"""(?:
    (?P<plain>"[^"\\\n]*")(?!{SPACE}["'])
  | (?P<heredoc><<) | (?P<open>[{{<])
  | (?P<word>(?:-{SPACE}|)[\w.+][\w.+-]*)
  | (?P<strings>(?:(?:{STRING}){SPACE})+)
  | (?P<list>\[) | (?P<missing>)
)""".replace("#", r"\#")
_SPACE = SPACE.replace("#", r"\#")
_NEXT_VALUE = re.compile(_SPACE + _VALUE, re.VERBOSE)
_NEXT_FIELD = re.compile(
    rf"""{_SPACE} (?:(?P<separator>[,;]){_SPACE}|)
    (?: (?P<name>[A-Za-z_]\w*) {_SPACE} (?:(?P<colon>:){_SPACE}|) {_VALUE}
      | (?P<close>[}}>]|\Z) | (?P<stray>.) )""",
    re.VERBOSE,
)
_NEXT_CHARACTER = re.compile(rf"{SPACE}(.?)")
_SPACE_AFTER_SIGN = re.compile(rf"^-{SPACE}")
_NEXT_OP = re.compile(r"^op\b", re.MULTILINE)
_CLOSERS = {"{": "}", "<": ">"}
_STRING_TOKENS = ("plain", "strings", "heredoc")

_Fields = Mapping[str, FieldType] | None


@dataclass
class _SyntaxError(Exception):
    offset: int
    message: str
    suggestion: str = ""
    #: Where to look for the next op, if not right after the error.
    resume_at: int | None = None


class _InvalidValueError(Exception):
    """Takes a message and perhaps a suggestion. Reading goes on with the next field."""


def read_text(
    source: Source, message_name: str, diagnostics: Diagnostics, *, allow_newer: bool = False
) -> Block:
    """Reads as much as can be read, and reports the rest.

    With `allow_newer`, unknown fields and enum names are warnings: the fields are dropped and the
    names are kept.
    """
    return _Reader(source, diagnostics, allow_newer).read_file(fields_of(message_name))


def _simple_value(token: re.Match[str], field_type: FieldType) -> str | None:
    """A string without escapes, or an enum's name. Most values are one, and need no checking."""
    if field_type.type == "string":
        return token["plain"] and token["plain"][1:-1]
    return token["word"] if token["word"] in field_type.enum else None


class _Reader:
    def __init__(self, source: Source, diagnostics: Diagnostics, allow_newer: bool) -> None:
        self._source = source
        self._text = source.text or ""
        self._diagnostics = diagnostics
        self._allow_newer = allow_newer
        self._newer_names: set[str] = set()
        self._last_heredoc_end = -1

    def read_file(self, fields: _Fields) -> Block:
        root, offset = Block(), 0
        while True:
            try:
                self._read_fields(root, fields, offset, opened_at=None, depth=0)
                return root
            except _SyntaxError as error:
                self._report(rules.SYNTAX, error.offset, error.message, error.suggestion)
                # Each op stands alone, so the errors of later ones are still worth finding.
                next_op = _NEXT_OP.search(self._text, error.resume_at or error.offset + 1)
                if not next_op:
                    return root
                offset = next_op.start()

    def _read_fields(
        self, block: Block, fields: _Fields, offset: int, opened_at: int | None, depth: int
    ) -> int:
        """Fills the block, and returns the offset after it. Without `fields`, only skips it."""
        text, next_field, is_first = self._text, _NEXT_FIELD.match, True
        while True:
            token = next_field(text, offset)
            assert token  # The last alternatives match anything.
            if is_first and token["separator"]:
                raise _SyntaxError(token.start("separator"), "expected a field name")
            is_first = False
            name = token["name"]
            if name is None:
                return self._close(block, token, opened_at)
            start = token.start("name")
            field_type = fields.get(name) if fields else None
            if field_type and field_type.type != "message":
                if not token["colon"]:
                    raise _SyntaxError(token.end("name"), f"expected ':' after {quoted(name)}")
                value = _simple_value(token, field_type)
                has_room = field_type.repeated or not (name in block or field_type.oneof)
                if value is not None and has_room:
                    block.setdefault(name, []).append((value, start))
                    offset = token.end()
                    continue
            elif fields and not field_type:
                self._unknown_field(name, start, fields, opened_at)
            if token.lastgroup == "list":
                offset = self._read_list(block, field_type, token, depth)
            else:
                offset = self._read_value(block, field_type, token, start, depth)

    def _close(self, block: Block, token: re.Match[str], opened_at: int | None) -> int:
        expected = "" if opened_at is None else _CLOSERS[self._text[opened_at]]
        if token["close"] == expected:
            block.end = token.start("close")
            return token.end()
        if token["close"] == "" and opened_at is not None:
            raise _SyntaxError(
                opened_at, f"this block has no closing '{expected}'", resume_at=len(self._text)
            )
        start = token.end() - 1
        suggestion = "comments start with '#'" if self._text[start] == "/" else ""
        message = f"expected a field name, found {quoted(self._text[start])}"
        raise _SyntaxError(start, message, suggestion)

    def _read_list(
        self, block: Block, field_type: FieldType | None, opening: re.Match[str], depth: int
    ) -> int:
        if field_type and not field_type.repeated:
            message = f"{quoted(field_type.name)} takes one value, not a list"
            self._report(rules.INVALID_VALUE, opening.start("list"), message)
            field_type = None
        offset = opening.end()
        mark, after = self._next_character(offset)
        while mark != "]":
            token = _NEXT_VALUE.match(self._text, offset)
            assert token
            start = token.start(token.lastgroup or 0)
            mark, after = self._next_character(
                self._read_value(block, field_type, token, start, depth)
            )
            if mark not in (",", "]"):
                raise _SyntaxError(after - len(mark), "expected ',' or ']'")
            offset = after
        return after

    def _next_character(self, offset: int) -> tuple[str, int]:
        found = _NEXT_CHARACTER.match(self._text, offset)
        assert found
        return found[1], found.end()

    def _read_value(
        self,
        block: Block,
        field_type: FieldType | None,
        token: re.Match[str],
        start: int,
        depth: int,
    ) -> int:
        """Adds the value that the token starts, and returns the offset after it."""
        kind, end = token.lastgroup or "", token.end()
        value: Any
        if kind == "open":
            if depth >= MAX_NESTING:
                message = f"blocks are nested more than {MAX_NESTING} deep"
                raise _SyntaxError(end - 1, message, resume_at=len(self._text))
            value = Block()
            fields = field_type.fields if field_type and field_type.type == "message" else None
            end = self._read_fields(value, fields, end, end - 1, depth + 1)
        elif kind == "heredoc":
            value, end = self._read_heredoc(end - 2)
        elif kind in ("missing", "list"):
            raise self._missing_value(token.start(kind))
        else:
            value = token[kind]
        if field_type is None:
            return end
        try:
            self._add(block, field_type, self._convert(value, kind, field_type, start), start)
        except _InvalidValueError as error:
            self._report(rules.INVALID_VALUE, token.start(kind), *error.args)
        except ValueError as error:
            self._report(rules.INVALID_VALUE, token.start(kind), f"{field_type.name}: {error}")
        return end

    def _read_heredoc(self, offset: int) -> tuple[str, int]:
        try:
            heredoc = read_heredoc(self._text, offset)
        except ValueError as error:
            suggestion = "put the closing marker on a line of its own, without indentation"
            raise _SyntaxError(offset, str(error), suggestion, resume_at=len(self._text)) from None
        self._last_heredoc_end = heredoc.end
        return heredoc.text, heredoc.end

    def _missing_value(self, offset: int) -> _SyntaxError:
        found = self._text[offset : offset + 1]
        if found in ('"', "'"):
            suggestion = "close it on this line, or use a heredoc: <<END"
            return _SyntaxError(offset, "this string is never closed", suggestion)
        if found and found in "\u201c\u201d\u2018\u2019":
            return _SyntaxError(offset, "these are typographic quotes", 'use straight ones: "')
        return _SyntaxError(offset, "expected a value")

    def _convert(self, token: Any, kind: str, field_type: FieldType, start: int) -> Any:
        wanted = field_type.type
        if wanted == "message":
            if kind != "open":
                raise ValueError("expected a block in braces")
            return token
        if wanted == "string" and kind in _STRING_TOKENS:
            if kind == "strings":
                return scalars.parse_string(token)
            return token[1:-1] if kind == "plain" else token
        if wanted == "bytes" and kind in _STRING_TOKENS:
            return token.encode() if kind == "heredoc" else scalars.parse_bytes(token)
        if wanted in ("string", "bytes"):
            raise ValueError("expected a string in quotes")
        if kind != "word":
            article = "a name" if wanted == "enum" else f"a value of type {wanted}"
            raise ValueError(f"expected {article}, without quotes or braces")
        if token[0] == "-":
            token = _SPACE_AFTER_SIGN.sub("-", token)
        if wanted == "enum":
            return self._convert_enum(token, field_type, start)
        return scalars.parse_number(token, wanted)

    def _convert_enum(self, token: str, field_type: FieldType, start: int) -> str | int:
        if token in field_type.enum:
            return token
        value: str | int = token
        if not (token.isidentifier() and token.isascii()):
            value = enum_name(field_type, int(scalars.parse_number(token, "int32")))
            if value in field_type.enum:
                return value
        message = f"unknown {field_type.name} {quoted(token)}"
        if not self._allow_newer:
            raise _InvalidValueError(message, did_you_mean(token, field_type.enum))
        self._report_newer(token, start, message, field_type.enum)
        return value

    def _add(self, block: Block, field_type: FieldType, value: Any, start: int) -> None:
        name = field_type.name
        if name in block:
            if not field_type.repeated:
                raise _InvalidValueError(f"{quoted(name)} is given twice", "keep one of them")
            block[name].append((value, start))
        elif field_type.oneof and (rivals := field_type.oneof.intersection(block)):
            raise _InvalidValueError(f"{quoted(name)} cannot stand beside {quoted(min(rivals))}")
        else:
            block[name] = [(value, start)]

    def _unknown_field(
        self, name: str, start: int, fields: Mapping[str, FieldType], opened_at: int | None
    ) -> None:
        if name == "op" and opened_at is not None:
            message = "a new op starts here, but the block before it is still open"
            raise _SyntaxError(start, message, "add the missing '}'", resume_at=start)
        message = f"unknown field {quoted(name)}"
        if self._allow_newer:
            self._report_newer(name, start, f"{message} is ignored", fields)
        else:
            self._report(rules.UNKNOWN_FIELD, start, message, did_you_mean(name, fields))

    def _report_newer(self, name: str, start: int, message: str, known: Mapping[str, Any]) -> None:
        if name not in self._newer_names:
            self._newer_names.add(name)
            suggestion = did_you_mean(name, known)
            place = Place(self._source, start)
            self._diagnostics.report(
                rules.NEWER_SCHEMA, place, message, subject=name, suggestion=suggestion
            )

    def _report(self, rule: rules.Rule, offset: int, message: str, suggestion: str = "") -> None:
        closed_at = self._last_heredoc_end
        if 0 <= closed_at <= offset and self._text.find("\n", closed_at, offset) < 0:
            suggestion = "the marker on this line closes the heredoc; if it is text, choose another"
        self._diagnostics.report(rule, Place(self._source, offset), message, suggestion=suggestion)
