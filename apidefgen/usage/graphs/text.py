"""Detects which message a text file holds, and reads it.

`syntax.reader` keeps a node and a location for each field, and continues after an error. A model
in text can be a thousand times the size of an ApiDef file, and most of it is weights. So this
reader fills a message directly, skips what the schema marks as `Unread`, and stops at an error.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, InputError, did_you_mean, quoted
from apidefgen.schema import new_message
from apidefgen.source import Location, Source
from apidefgen.syntax.conversion import convert
from apidefgen.syntax.fields import FieldType, fields_of
from apidefgen.syntax.tokens import SPACE
from apidefgen.usage.graphs.binary import HAS_CONTENT
from apidefgen.usage.graphs.formats import (
    MAX_NESTING,
    MAX_STRING_ATTR_BYTES,
    MAX_STRING_TENSOR_BYTES,
    Cause,
    Format,
    UnreadableError,
)

_FIELD = re.compile(rf"{SPACE}(?:[,;]{SPACE}|)(?:([A-Za-z_]\w*){SPACE}(?::{SPACE}|)|)")
_FIRST_FIELD = re.compile(rf"{SPACE}([A-Za-z_]\w*){SPACE}[:{{<]")
_TYPE_URL = re.compile(rf"\[([\w./-]+)\]{SPACE}(?::{SPACE}|)(?=[{{<])")
_SPACE = re.compile(SPACE)
_WORD = re.compile(rf"(?:-{SPACE}|)[\w.+][\w.+-]*")
_PLAIN_STRING = re.compile(rf'"([^"\\\n]{{0,1000}})"(?!{SPACE}["\'])')
_BRACE_QUOTE_OR_COMMENT = re.compile(r"""[{}<>"']|#.*""")
#: Both kinds of graph are a list of `node`. The first of these fields tells them apart.
_DISTINGUISHING_FIELD = re.compile(
    r"""["'][^"'\n]{0,1000}["']|#.*"""
    r"|\b(?:(?P<graph>op|attr|input)|(?P<cost>id|compute_cost|input_info|output_info))\s*[:{<]"
)
_CLOSERS = {"{": "}", "<": ">"}
_QUOTES = ('"', "'")
_PROGRESS_STEP = 2**20


def first_field(text: str) -> str | None:
    """Return the name of the field that the text starts with, if it starts with one."""
    found = _FIRST_FIELD.match(text)
    return found[1] if found else None


def identify(text: str) -> Format:
    """Return the format whose message has the text's first field. Raise UnreadableError."""
    name = first_field(text)
    if name == "node":
        fields = _DISTINGUISHING_FIELD.finditer(text)
        kinds = (found.lastgroup for found in fields if found.lastgroup)
        return Format.COST_GRAPH if next(kinds, None) == "cost" else Format.GRAPH
    for format in HAS_CONTENT:
        if name in fields_of(format):
            return format
    if name == "op":
        message = "this is an OpList or an ApiDef file, not a model"
        raise UnreadableError(message, "pass it as --ops or --layer", Cause.UNRELATED)
    if name:
        message = f"this text is not a model: no model format has a field {quoted(name)}"
        known = {field for format in HAS_CONTENT for field in fields_of(format)}
        suggestion = did_you_mean(name, sorted(known))
        # A similar name suggests a model with a typo. Other texts are label maps and the like.
        raise UnreadableError(
            message, suggestion, Cause.UNRECOGNIZED if suggestion else Cause.UNRELATED
        )
    raise UnreadableError(
        "this text is not a model in protobuf's text format", "", Cause.UNRECOGNIZED
    )


def read_text(
    source: Source, format: Format, diagnostics: Diagnostics, advance: Callable[[int], object]
) -> Any:
    """Return the message in a text. Raise InputError. `advance` gets each newly read length."""
    message = new_message(format)
    _Reader(source, diagnostics, advance).read_fields(message, fields_of(format), 0, None, 0)
    return message


class AttrSpan(NamedTuple):
    """The range of a text that holds one attr of a node: `attr {...}`, or an item of a list."""

    #: The `NodeDef` message, and the entry of its attrs.
    node: Any
    entry: Any
    start: int
    end: int


def find_attr_spans(source: Source, format: Format) -> list[AttrSpan]:
    """Return the location of each attr of each node."""
    spans: list[AttrSpan] = []
    reader = _Reader(source, Diagnostics(), lambda _: None, spans)
    reader.read_fields(new_message(format), fields_of(format), 0, None, 0)
    return spans


class _Reader:
    """A recursive-descent parser that fills protobuf messages."""

    def __init__(
        self,
        source: Source,
        diagnostics: Diagnostics,
        advance: Callable[[int], object],
        attr_spans: list[AttrSpan] | None = None,
    ) -> None:
        self._attr_spans = attr_spans
        self._source = source
        self._text = source.text or ""
        self._diagnostics = diagnostics
        self._advance = advance
        self._reported_offset = 0
        self._unknown_names: set[str] = set()

    def read_fields(
        self,
        message: Any,
        fields: Mapping[str, FieldType],
        offset: int,
        opened_at: int | None,
        depth: int,
    ) -> int:
        """Fill the message from the offset on, and return the offset after its block."""
        text = self._text
        while True:
            token = _FIELD.match(text, offset)
            assert token  # All of its parts are optional.
            name, offset = token[1], token.end()
            if name is None:
                if "type_url" in fields and (url := _TYPE_URL.match(text, offset)):
                    offset = self._read_packed_message(message, url, depth)
                    continue
                return self._close(offset, opened_at)
            field = fields.get(name)
            if field is None:
                self._report_unknown(name, token.start(1), fields)
            if text.startswith("[", offset):
                offset = self._read_list(message, field, offset, depth)
            else:
                offset = self._read_value(message, field, offset, depth)
                self._record_span(message, field, token.start(1), offset)

    def _record_span(self, message: Any, field: FieldType | None, start: int, end: int) -> None:
        if self._attr_spans is None or field is None:
            return
        if field.name == "attr" and message.DESCRIPTOR.name == "NodeDef":
            self._attr_spans.append(AttrSpan(message, message.attr[-1], start, end))

    def _read_packed_message(self, message: Any, url: re.Match[str], depth: int) -> int:
        """Fill an `Any` that is written as `[type URL] { ... }`, and return the offset after it."""
        message.type_url, opened_at = url[1], url.end()
        if not url[1].endswith(".AssetFileDef"):
            return self._skip_block(opened_at)
        asset = new_message("AssetFileDef")
        end = self.read_fields(
            asset, fields_of("AssetFileDef"), opened_at + 1, opened_at, depth + 1
        )
        message.value = asset.SerializeToString()
        return end

    def _close(self, offset: int, opened_at: int | None) -> int:
        """Check that the block or the file ends at the offset, and return the offset after it."""
        found = self._text[offset : offset + 1]
        if found == ("" if opened_at is None else _CLOSERS[self._text[opened_at]]):
            self._report_progress(offset)
            return offset + 1
        raise self._error(offset, f"expected a field name, found {quoted(found)}")

    def _read_list(self, message: Any, field: FieldType | None, offset: int, depth: int) -> int:
        if field and not field.repeated:
            raise self._error(offset, f"{quoted(field.name)} takes one value, not a list")
        offset = self._after_space(offset + 1)
        while not self._text.startswith("]", offset):
            end = self._read_value(message, field, offset, depth)
            self._record_span(message, field, offset, end)
            offset = self._after_space(end)
            if self._text.startswith(",", offset):
                offset = self._after_space(offset + 1)
            elif not self._text.startswith("]", offset):
                raise self._error(offset, "expected ',' or ']'")
        return offset + 1

    def _read_value(self, message: Any, field: FieldType | None, start: int, depth: int) -> int:
        """Set the field, unless it is unknown, and return the offset after the value."""
        text = self._text
        if text[start : start + 1] in _CLOSERS:
            return self._read_block(message, field, start, depth)
        value: object
        if field and field.type == "string" and (plain := _PLAIN_STRING.match(text, start)):
            value, end = plain[1], plain.end()
        else:
            kind, end = self._scalar_end(start)
            if field is None:
                return end
            value = self._convert(kind, start, end, field)
        if field.repeated:
            getattr(message, field.name).append(value)
        else:
            setattr(message, field.name, value)
        return end

    def _read_block(self, message: Any, field: FieldType | None, opened_at: int, depth: int) -> int:
        if field is None:
            return self._skip_block(opened_at)
        if field.type != "message":
            raise self._error(opened_at, f"{quoted(field.name)} takes a value, not a block")
        if depth >= MAX_NESTING:
            raise self._error(opened_at, f"blocks are nested more than {MAX_NESTING} deep")
        target = getattr(message, field.name)
        if isinstance(target, Mapping):
            entry = target.GetEntryClass()()  # type: ignore[attr-defined]
            end = self.read_fields(entry, field.fields, opened_at + 1, opened_at, depth + 1)
            target[entry.key].CopyFrom(entry.value)
            return end
        inner = target.add() if field.repeated else target
        inner.SetInParent()
        if field.fields:
            return self.read_fields(inner, field.fields, opened_at + 1, opened_at, depth + 1)
        end = self._skip_block(opened_at)
        if field.name == "tensor" and self._is_small_tensor_of_strings(opened_at, end):
            tensor = new_message("TensorProto")
            self.read_fields(tensor, fields_of("TensorProto"), opened_at + 1, opened_at, depth + 1)
            inner.ParseFromString(tensor.SerializeToString())
        return end

    def _is_small_tensor_of_strings(self, start: int, end: int) -> bool:
        """Return whether a tensor may hold paths or a checkpoint's keys, which the checks need."""
        is_small = end - start <= MAX_STRING_TENSOR_BYTES
        return is_small and self._text.find("DT_STRING", start, end) >= 0

    def _skip_block(self, opened_at: int) -> int:
        offset, depth = opened_at + 1, 1
        while depth:
            found = _BRACE_QUOTE_OR_COMMENT.search(self._text, offset)
            if found is None:
                raise self._error(len(self._text), "")
            offset = self._string_end(found.start()) if found[0] in _QUOTES else found.end()
            depth += (found[0] in "{<") - (found[0] in "}>")
        return offset

    def _scalar_end(self, start: int) -> tuple[str, int]:
        """Return the kind of the token at `start`, as `convert` names it, and its end."""
        if word := _WORD.match(self._text, start):
            return "word", word.end()
        end = following = start
        while self._text.startswith(_QUOTES, following):  # Adjacent strings are one.
            end = self._string_end(following)
            following = self._after_space(end)
        if end == start:
            raise self._error(start, "expected a value")
        return "strings", end

    def _string_end(self, start: int) -> int:
        """Return the offset after a string. A regex would need memory for each escape in it."""
        text, end = self._text, start
        while (end := text.find(text[start], end + 1)) >= 0:
            first_backslash = end
            while text[first_backslash - 1] == "\\":
                first_backslash -= 1
            if (end - first_backslash) % 2 == 0:
                break
            self._report_progress(end)
        if text.find("\n", start, len(text) - 1 if end < 0 else end) >= 0:
            raise self._error(start, "this string is never closed")
        if end < 0:
            raise self._error(len(text), "")
        return end + 1

    def _convert(self, kind: str, start: int, end: int, field: FieldType) -> object:
        if field.type == "bytes" and end - start > 4 * MAX_STRING_ATTR_BYTES:
            return self._text[start + 1 : start + MAX_STRING_ATTR_BYTES].encode()
        try:
            value = convert(self._text[start:end], kind, field)
        except ValueError as error:
            raise self._error(start, f"{field.name}: {error}", token_end=end) from None
        if field.type != "enum" or not isinstance(value, str):
            return value
        if value not in field.enum:
            message = f"unknown {field.name} {quoted(value)}"
            raise self._error(start, message, did_you_mean(value, field.enum), token_end=end)
        return field.enum[value]

    def _after_space(self, offset: int) -> int:
        space = _SPACE.match(self._text, offset)
        assert space
        return space.end()

    def _report_progress(self, offset: int) -> None:
        if offset - self._reported_offset >= _PROGRESS_STEP or offset == len(self._text):
            self._advance(offset - self._reported_offset)
            self._reported_offset = offset

    def _report_unknown(self, name: str, offset: int, fields: Mapping[str, FieldType]) -> None:
        if name not in self._unknown_names and offset + len(name) < len(self._text):
            self._unknown_names.add(name)
            self._diagnostics.report(
                rules.NEWER_SCHEMA,
                Location(self._source, offset, len(name)),
                f"unknown field {quoted(name)} is ignored here, though TensorFlow 2.21 rejects it",
                subject=name,
                suggestion=did_you_mean(name, fields),
            )

    def _error(
        self, offset: int, message: str, suggestion: str = "", token_end: int = 0
    ) -> InputError:
        if max(offset, token_end) >= len(self._text):
            offset = len(self._text.rstrip())
            message = "this file is truncated, or a closing brace is missing"
            suggestion = ""
        errors = Diagnostics()
        errors.report(rules.SYNTAX, Location(self._source, offset), message, suggestion=suggestion)
        return InputError(errors)
