"""Converts the protobuf messages of dtypes, shapes and attr values."""

import math
from typing import Any

from apidefgen.load.values import read_attr_value
from apidefgen.model import AttrValue, DType
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message
from apidefgen.usage.graphs.binary import parse
from apidefgen.usage.graphs.formats import MAX_STRING_TENSOR_BYTES, UnreadableError
from apidefgen.usage.graphs.records import Dims


def read_dtype(number: int) -> DType | None:
    """Return the dtype with this number, or None for `DT_INVALID`."""
    return DType(fields_of("AttrValue")["type"].enum_name(number)) if number else None


def dtype_number(dtype: DType) -> int:
    """Return a dtype's number in TensorFlow's `DataType`."""
    return dtype.number or fields_of("AttrValue")["type"].enum[dtype]


def dtype_name(dtype: DType | None) -> str | None:
    """Return NumPy's name for a dtype, or for the dtype that it is a reference to."""
    return DType(dtype.removesuffix("_REF")).name if dtype else None


def read_dims(shape: Any) -> Dims:
    """Return the sizes in a `TensorShapeProto`, or None if its rank is unknown."""
    return None if shape.unknown_rank else tuple(dim.size for dim in shape.dim)


def read_strings(tensor: bytes) -> list[str] | None:
    """Return the strings of a serialized `TensorProto`, or None if it does not list them."""
    try:
        message = parse("TensorProto", tensor)
    except UnreadableError:
        return None
    strings = [each.decode(errors="replace") for each in message.string_val]
    count = math.prod(dim.size for dim in message.tensor_shape.dim)
    if not tensor or message.tensor_content or not len(strings) <= count <= MAX_STRING_TENSOR_BYTES:
        return None
    # A tensor may leave out the repetitions of its last item.
    return strings + (strings[-1:] or [""]) * (count - len(strings))


def read_value(message: Any) -> AttrValue:
    """Return the value in an `AttrValue` message."""
    return read_attr_value(from_message(message, fields_of("AttrValue")))
