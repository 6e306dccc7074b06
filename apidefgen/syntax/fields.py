"""The schema as the reader needs it: which fields a message has, and of which types."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# `make schema` writes it from the .proto files. With it, reading text does not import protobuf.
_TYPES_FILE = Path(__file__).parents[1] / "schema/fields.json"

_fields_by_message: dict[str, dict[str, FieldType]] = {}


@dataclass(frozen=True, slots=True)
class FieldType:
    """The part of a field descriptor that we use, as plain attributes, which are faster."""

    name: str
    #: As in a .proto file, such as `int32`; or `enum` or `message`.
    type: str
    repeated: bool
    #: The fields that exclude this one, and itself.
    oneof: frozenset[str]
    #: The fields of a message, in the order of the schema.
    fields: Mapping[str, FieldType]
    #: The numbers of an enum's names.
    enum: Mapping[str, int]

    def enum_name(self, number: int) -> str | int:
        """Return the name for an enum's number, or the number itself if it has none."""
        return next((name for name, known in self.enum.items() if known == number), number)


def fields_of(message_name: str) -> Mapping[str, FieldType]:
    """Return the fields of one of our protobuf messages, by name."""
    if message_name not in _fields_by_message:
        fields = _fields_by_message[message_name] = {}  # Registered first: messages are recursive.
        for name, type, type_name, repeated, oneof in _types()[message_name]:
            inner = fields_of(type_name) if type == "message" else {}
            enum = _types()[type_name] if type == "enum" else {}
            fields[name] = FieldType(name, type, repeated, frozenset(oneof), inner, enum)
    return _fields_by_message[message_name]


@cache
def _types() -> Any:
    return json.loads(_TYPES_FILE.read_bytes())
