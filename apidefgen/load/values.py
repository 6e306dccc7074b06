"""Reads attr values, writes them back, and checks them against an attr's constraints."""

from typing import Any, NamedTuple

from apidefgen.model import (
    AttrDef,
    AttrKind,
    AttrValue,
    DType,
    Function,
    Item,
    Placeholder,
    Shape,
    Tensor,
    kind_of,
)
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import to_message
from apidefgen.syntax.scalars import shortest_float32
from apidefgen.syntax.tree import Block, Node

#: The field of an AttrValue message that holds each kind.
VALUE_FIELDS = {
    AttrKind.STRING: "s",
    AttrKind.INT: "i",
    AttrKind.FLOAT: "f",
    AttrKind.BOOL: "b",
    AttrKind.TYPE: "type",
    AttrKind.SHAPE: "shape",
    AttrKind.TENSOR: "tensor",
    AttrKind.FUNC: "func",
}


def read_attr_value(block: Block) -> AttrValue:
    """Convert a parsed `AttrValue` message to the model's value."""
    list_node = block.first("list")
    holder = list_node.block if list_node else block
    items = tuple(_item(node) for nodes in holder.nodes.values() for node in nodes)
    is_blank = not block.nodes
    return AttrValue(items, is_list=bool(list_node) or is_blank, is_blank=is_blank)


def _item(node: Node) -> Item:
    """Convert one value field of an `AttrValue`, or of its list, to the model's item."""
    match node.name, node.value:
        case "type", name:
            return DType(name)
        case "placeholder", name:
            return Placeholder(str(name))
        case _, float(number):
            return shortest_float32(number)
        case _, bytes() | int() as scalar:
            return scalar
        case "shape", _:
            return _shape(node.block)
        case "tensor", _:
            return Tensor(_serialized(node.block, "TensorProto"))
    return Function(_serialized(node.block, "NameAttrList"))


def _serialized(block: Block, message_name: str) -> bytes:
    return bytes(to_message(block, message_name).SerializeToString(deterministic=True))


def _shape(block: Block) -> Shape:
    if block.flag("unknown_rank"):
        return Shape(None)
    dims = [node.block for node in block.each("dim")]
    return Shape(
        tuple(dim.integer("size") for dim in dims), tuple(dim.text("name") for dim in dims)
    )


def fill_attr_value(message: Any, value: AttrValue) -> None:
    """Write the value into an empty `AttrValue` message."""
    message.SetInParent()
    if value.is_list and not value.is_blank:
        message.list.SetInParent()
    for item in value.items:
        kind = kind_of(item)
        assert kind
        holder, field = message.list if value.is_list else message, VALUE_FIELDS[kind]
        if isinstance(item, Shape | Tensor | Function):
            target = getattr(holder, field)
            _fill_item(target.add() if value.is_list else target, item)
            continue
        scalar = _dtype_number(item) if isinstance(item, DType) else item
        if value.is_list:
            getattr(holder, field).append(scalar)
        else:
            setattr(holder, field, scalar)


def _dtype_number(dtype: DType) -> int:
    # A newer dtype that was written by name has no number here.
    return dtype.number or fields_of("AttrValue")["type"].enum.get(dtype, 0)


def _fill_item(message: Any, item: Shape | Tensor | Function) -> None:
    """Write a shape, tensor or function into an empty message of its type."""
    message.SetInParent()
    if not isinstance(item, Shape):
        message.MergeFromString(item.serialized)
    elif item.dims is None:
        message.unknown_rank = True
    else:
        for size, label in zip(item.dims, item.labels or [""] * len(item.dims), strict=True):
            message.dim.add(size=size, name=label)


class ValueProblem(NamedTuple):
    """The reason that a value is not valid for an attr."""

    #: It completes a sentence about the value, as in "is below the minimum of 1".
    predicate: str
    suggestion: str = ""


def value_problem(value: AttrValue, attr: AttrDef) -> ValueProblem | None:
    """Return why the value breaks the attr's type or constraints, or None if it is valid."""
    kinds = dict.fromkeys(map(kind_of, value.items))
    if value.is_list != attr.type.is_list or any(kind is not attr.type.kind for kind in kinds):
        return _type_mismatch(value, list(kinds), attr)
    if attr.allowed and not set(value.items) <= set(attr.allowed):
        choices = (
            item.decode(errors="replace") if isinstance(item, bytes) else str(item)
            for item in attr.allowed
        )
        return ValueProblem("is not an allowed value", f"choose from {', '.join(choices)}")
    for item in value.items:
        if isinstance(item, DType) and (item == "DT_INVALID" or item.is_ref):
            return ValueProblem("is not the dtype of a tensor")
    if attr.minimum is None:
        return None
    if value.is_list and len(value.items) < attr.minimum:
        return ValueProblem(f"is shorter than the minimum length of {attr.minimum}")
    if not value.is_list and type(value.items[0]) is int and value.items[0] < attr.minimum:
        return ValueProblem(f"is below the minimum of {attr.minimum}")
    return None


def _type_mismatch(value: AttrValue, kinds: list[AttrKind | None], attr: AttrDef) -> ValueProblem:
    """Describe a value whose items have the given kinds, when the attr needs another type."""
    found = " and ".join(kind or "placeholder" for kind in kinds)
    found = f"of type {f'list({found})' if value.is_list else found}" if kinds else "empty"
    wanted = f"{VALUE_FIELDS[attr.type.kind]}: ..."
    wanted = f"list {{ {wanted} }}" if attr.type.is_list else wanted
    return ValueProblem(
        f"is {found}, not of type {attr.type}", f"write default_value {{ {wanted} }}"
    )
