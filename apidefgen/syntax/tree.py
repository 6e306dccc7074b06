"""Messages with a place for every field, and the way to and from protobuf's own messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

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
    type: str
    repeated: bool
    #: The fields that exclude this one, and itself.
    oneof: frozenset[str]
    #: The fields of a message, and the numbers of an enum's names.
    fields: Mapping[str, FieldType]
    enum: Mapping[str, int]


#: A value and its offset. The value is a Block or a scalar; an enum is its name, or its number
#: where we know no name. A named tuple is too slow to make for every field.
Field: TypeAlias = tuple[Any, int]


class Block(dict[str, list[Field]]):
    """A message as it was written: the occurrences of each field."""

    __slots__ = ("end",)
    #: The offset of the closing bracket.
    end: int

    def value(self, name: str, default: Any = "") -> Any:
        return self[name][0][0] if name in self else default

    def offset(self, name: str, default: int = 0) -> int:
        return self[name][0][1] if name in self else default

    def each(self, name: str) -> Sequence[Field]:
        return self.get(name, ())


@cache
def fields_of(message_name: str) -> Mapping[str, FieldType]:
    return _describe(new_message(message_name).DESCRIPTOR, {})


def _describe(descriptor: Any, known: dict[str, dict[str, FieldType]]) -> dict[str, FieldType]:
    if descriptor.full_name not in known:
        fields = known[descriptor.full_name] = {}  # Registered first: messages are recursive.
        for field in descriptor.fields:
            fields[field.name] = FieldType(
                field.name,
                _TYPE_NAMES[field.type],
                _is_repeated(field),
                frozenset(each.name for each in getattr(field.containing_oneof, "fields", ())),
                _describe(field.message_type, known) if field.message_type else {},
                {each.name: each.number for each in field.enum_type.values}
                if field.enum_type
                else {},
            )
    return known[descriptor.full_name]


def _is_repeated(field: Any) -> bool:
    # `is_repeated` arrived in protobuf 6, and `label` left in 7.
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == 3)


def enum_name(field_type: FieldType, number: int) -> str | int:
    return next((name for name, known in field_type.enum.items() if known == number), number)


def from_message(message: Any, fields: Mapping[str, FieldType]) -> Block:
    block = Block()
    for descriptor, content in message.ListFields():
        field_type = fields[descriptor.name]
        if isinstance(content, Mapping):
            entry = content.GetEntryClass()  # type: ignore[attr-defined]
            content = [entry(key=key, value=content[key]) for key in sorted(content)]
        values = content if field_type.repeated else [content]
        if field_type.type == "message":
            values = [from_message(value, field_type.fields) for value in values]
        elif field_type.type == "enum":
            values = [enum_name(field_type, value) for value in values]
        block[field_type.name] = [(value, 0) for value in values]
    return block


def to_message(block: Block, message_name: str) -> Any:
    message = new_message(message_name)
    fill_message(message, block, fields_of(message_name))
    return message


def fill_message(message: Any, block: Block, fields: Mapping[str, FieldType]) -> None:
    for name, occurrences in block.items():
        field_type = fields[name]
        for value, _ in occurrences:
            if field_type.type == "message":
                _fill_submessage(getattr(message, name), value, field_type)
                continue
            if field_type.type == "enum" and isinstance(value, str):
                value = field_type.enum.get(value, 0)  # A newer dtype's name has no number here.
            if field_type.repeated:
                getattr(message, name).append(value)
            else:
                setattr(message, name, value)


def _fill_submessage(target: Any, block: Block, field_type: FieldType) -> None:
    if isinstance(target, Mapping):
        entry = target[block.value("key")]
        entry.Clear()
        fill_message(entry, block.value("value", Block()), field_type.fields["value"].fields)
    elif field_type.repeated:
        fill_message(target.add(), block, field_type.fields)
    else:
        target.SetInParent()
        fill_message(target, block, field_type.fields)
