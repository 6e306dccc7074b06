"""Writes registrations as an OpList."""

from collections.abc import Iterable
from typing import Any

from google.protobuf import text_format

from apidefgen.load.inputs import Registration
from apidefgen.load.values import fill_attr_value
from apidefgen.model import ArgDef, AttrDef, AttrValue, OpDef
from apidefgen.schema import new_message


def encode_op_list(registrations: Iterable[Registration], *, binary: bool) -> bytes:
    """Return the content of an OpList file, sorted by name. Each registration must have an op."""
    op_list = new_message("OpList")
    for registration in sorted(registrations, key=lambda each: each.name):
        assert registration.op
        _fill_op(op_list.op.add(**dict.fromkeys(registration.flags, True)), registration.op)
    if binary:
        return bytes(op_list.SerializeToString(deterministic=True))
    return text_format.MessageToString(op_list, as_utf8=True).encode()


def _fill_op(message: Any, op: OpDef) -> None:
    message.name, message.summary, message.description = op.name, op.summary, op.description
    for field, args in ((message.input_arg, op.inputs), (message.output_arg, op.outputs)):
        for arg in args:
            _add_arg(field, arg)
    for attr in op.attrs.values():
        _fill_attr(message.attr.add(), attr)
    if op.deprecation:
        message.deprecation.version, message.deprecation.explanation = op.deprecation


def _add_arg(field: Any, arg: ArgDef) -> None:
    field.add(
        name=arg.name,
        description=arg.description,
        type=arg.dtype and str(arg.dtype),
        type_attr=arg.type_attr,
        number_attr=arg.number_attr,
        type_list_attr=arg.type_list_attr,
        is_ref=arg.is_ref,
    )


def _fill_attr(message: Any, attr: AttrDef) -> None:
    message.name, message.type, message.description = attr.name, str(attr.type), attr.description
    if attr.default:
        fill_attr_value(message.default_value, attr.default)
    if attr.minimum is not None:
        message.has_minimum, message.minimum = True, attr.minimum
    if attr.allowed:
        fill_attr_value(message.allowed_values, AttrValue(attr.allowed, is_list=True))
