"""Exports resolved ops as an `ApiDefs` message, as TensorFlow's ApiDefMap would."""

from collections.abc import Iterable
from typing import Any

from google.protobuf import json_format, text_format

from apidefgen.load.values import fill_attr_value
from apidefgen.model import AttrDef
from apidefgen.resolve.resolved import ResolvedOp
from apidefgen.schema import new_message


def serialize(ops: Iterable[ResolvedOp], format: str) -> bytes:
    """Encode the ops as an `ApiDefs` message in the format `pbtxt`, `json` or `binary`."""
    message = new_message("ApiDefs")
    for op in ops:
        _fill(message.op.add(), op)
    if format == "binary":
        return bytes(message.SerializeToString(deterministic=True))
    if format == "json":
        return f"{json_format.MessageToJson(message, preserving_proto_field_name=True)}\n".encode()
    if format == "pbtxt":
        # Escaped to ASCII, so that no control character reaches a terminal.
        return text_format.MessageToString(message, as_utf8=False).encode()
    raise ValueError(f"unknown format {format!r}: choose pbtxt, json or binary")


def _fill(api_def: Any, op: ResolvedOp) -> None:
    """Write the op's final values into an empty `ApiDef` message."""
    api_def.graph_op_name = op.name
    api_def.visibility = op.visibility.value
    api_def.summary = op.summary
    api_def.description = op.description
    api_def.deprecation_message = op.deprecation_message
    api_def.deprecation_version = op.deprecation_version
    api_def.arg_order.extend(op.arg_order)
    for endpoint in op.endpoints:
        api_def.endpoint.add(
            name=endpoint.name,
            deprecated=endpoint.deprecated,
            deprecation_version=endpoint.deprecation_version,
        )
    for member, definition in op.members.items():
        entry = getattr(api_def, member.group).add(
            name=member.name, rename_to=op.name_of(member), description=op.description_of(member)
        )
        if isinstance(definition, AttrDef) and (default := op.default_of(definition)):
            fill_attr_value(entry.default_value, default)
