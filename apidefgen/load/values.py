"""Reads attr values, and checks them against an attr's constraints."""

from typing import Any

from apidefgen.model import AttrDef, AttrType, AttrValue, Shape
from apidefgen.syntax.scalars import shortest_float32
from apidefgen.syntax.tree import Block, to_message

#: The field of an AttrValue message that holds each kind.
VALUE_FIELDS = {
    "string": "s",
    "int": "i",
    "float": "f",
    "bool": "b",
    "type": "type",
    "shape": "shape",
    "tensor": "tensor",
    "func": "func",
}
_KINDS = {field: kind for kind, field in VALUE_FIELDS.items()}


def read_attr_value(block: Block) -> AttrValue:
    # TensorFlow reads a value with nothing set as an empty list.
    is_list = "list" in block or not block
    holder: Block = block.value("list", block)
    kinds = [_KINDS.get(field, field) for field in holder]
    items = tuple(_item(field, value) for field, found in holder.items() for value, _ in found)
    return AttrValue(AttrType(" and ".join(kinds), is_list), items, block)


def _item(field: str, value: Any) -> Any:
    if field == "f":
        return shortest_float32(value)
    if field == "shape":
        return _shape(value)
    if field in ("tensor", "func"):
        message = to_message(value, "TensorProto" if field == "tensor" else "NameAttrList")
        return message.SerializeToString(deterministic=True)
    return value


def _shape(block: Block) -> Shape:
    if block.value("unknown_rank", False):
        return None
    return tuple(dim.value("size", 0) for dim, _ in block.each("dim"))


def misfit(value: AttrValue, attr: AttrDef) -> tuple[str, str] | None:
    """Why the value cannot be the attr's, and a suggestion. None if it can."""
    if value.type not in (attr.type, AttrType("", attr.type.is_list)):
        written = f"{VALUE_FIELDS[attr.type.kind]}: ..."
        written = f"list {{ {written} }}" if attr.type.is_list else written
        found = f"of type {value.type}" if value.type.kind else "empty"
        return f"is {found}, not of type {attr.type}", f"write default_value {{ {written} }}"
    if attr.allowed and not set(value.items) <= set(attr.allowed):
        choices = (
            item.decode(errors="replace") if isinstance(item, bytes) else str(item)
            for item in attr.allowed
        )
        return "is not an allowed value", f"choose from {', '.join(choices)}"
    if "DT_INVALID" in value.items or (
        attr.type.kind == "type" and any(str(item).endswith("_REF") for item in value.items)
    ):
        return "is not the dtype of a tensor", ""
    if attr.minimum is not None:
        if attr.type.is_list and len(value.items) < attr.minimum:
            return f"is shorter than the minimum length of {attr.minimum}", ""
        if attr.type == AttrType("int") and value.items[0] < attr.minimum:
            return f"is below the minimum of {attr.minimum}", ""
    return None
