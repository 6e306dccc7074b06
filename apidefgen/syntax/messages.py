"""Converts between the syntax tree and protobuf's own messages."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from apidefgen.schema import new_message
from apidefgen.syntax.fields import FieldType
from apidefgen.syntax.tree import Block, Node


def from_message(
    message: Any,
    fields: Mapping[str, FieldType],
    on_unknown: Callable[[str], object] = lambda _: None,
) -> Block:
    """Convert a protobuf message to a block whose nodes have no positions.

    `on_unknown` is called with a description of each field or enum value that our schema lacks.
    """
    from google.protobuf.unknown_fields import UnknownFieldSet  # Text inputs need no protobuf.

    block = Block(fields)
    for unknown in cast(Any, UnknownFieldSet(message)):
        on_unknown(f"field {unknown.field_number} of {message.DESCRIPTOR.name}")
    for descriptor, content in message.ListFields():
        field_type = fields[descriptor.name]
        if isinstance(content, Mapping):
            entry = content.GetEntryClass()  # type: ignore[attr-defined]
            content = [entry(key=key, value=content[key]) for key in sorted(content)]
        values = content if field_type.repeated else [content]
        if field_type.type == "message":
            values = [from_message(value, field_type.fields, on_unknown) for value in values]
        elif field_type.type == "enum":
            values = [field_type.enum_name(value) for value in values]
            for number in filter(lambda value: isinstance(value, int), values):
                on_unknown(f"{descriptor.enum_type.name} {number}")
        block.nodes[field_type.name] = [Node(field_type.name, value, 0, 0, 0) for value in values]
    return block


def to_message(block: Block, message_name: str) -> Any:
    """Convert a block to a new protobuf message of the named type."""
    message = new_message(message_name)
    _fill(message, block)
    return message


def _fill(message: Any, block: Block) -> None:
    """Copy a block's fields into a protobuf message."""
    for name, occurrences in block.nodes.items():
        field_type = block.fields[name]
        for node in occurrences:
            value = node.value
            if isinstance(value, Block):
                _fill_submessage(getattr(message, name), value, field_type)
                continue
            if field_type.type == "enum" and isinstance(value, str):
                value = field_type.enum.get(value, 0)  # A newer dtype's name has no number here.
            if field_type.repeated:
                getattr(message, name).append(value)
            else:
                setattr(message, name, value)


def _fill_submessage(target: Any, block: Block, field_type: FieldType) -> None:
    """Copy a block into a field that is a message, a repeated message or a map."""
    if isinstance(target, Mapping):
        entry = target[block.text("key")]
        entry.Clear()
        if value := block.first("value"):
            _fill(entry, value.block)
    elif field_type.repeated:
        _fill(target.add(), block)
    else:
        target.SetInParent()
        _fill(target, block)
