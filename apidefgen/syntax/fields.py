"""The schema as the reader needs it: which fields a message has, and of which types."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from apidefgen.schema import new_message

_TYPE_NAMES = {
    FieldDescriptor.TYPE_BOOL: "bool",
    FieldDescriptor.TYPE_BYTES: "bytes",
    FieldDescriptor.TYPE_DOUBLE: "double",
    FieldDescriptor.TYPE_ENUM: "enum",
    FieldDescriptor.TYPE_FLOAT: "float",
    FieldDescriptor.TYPE_INT32: "int32",
    FieldDescriptor.TYPE_INT64: "int64",
    FieldDescriptor.TYPE_MESSAGE: "message",
    FieldDescriptor.TYPE_STRING: "string",
    FieldDescriptor.TYPE_UINT32: "uint32",
    FieldDescriptor.TYPE_UINT64: "uint64",
}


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


@cache
def fields_of(message_name: str) -> Mapping[str, FieldType]:
    """Return the fields of one of our protobuf messages, by name."""
    return _describe(new_message(message_name).DESCRIPTOR, {})


def _describe(descriptor: Any, known: dict[str, dict[str, FieldType]]) -> dict[str, FieldType]:
    """Convert a message descriptor's fields. `known` caches the results by message name."""
    if descriptor.full_name not in known:
        fields = known[descriptor.full_name] = {}  # Registered first: messages are recursive.
        for field in descriptor.fields:
            enum_values = field.enum_type.values if field.enum_type else ()
            fields[field.name] = FieldType(
                field.name,
                _TYPE_NAMES[field.type],
                _is_repeated(field),
                frozenset(each.name for each in getattr(field.containing_oneof, "fields", ())),
                _describe(field.message_type, known) if field.message_type else {},
                {each.name: each.number for each in enum_values},
            )
    return known[descriptor.full_name]


def _is_repeated(field: Any) -> bool:
    # `is_repeated` arrived in protobuf 6, and `label` left in 7.
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == 3)
