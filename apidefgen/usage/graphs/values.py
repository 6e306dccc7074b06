"""Converts the protobuf messages of dtypes, shapes and attr values."""

from typing import Any

from apidefgen.load.values import read_attr_value
from apidefgen.model import AttrValue, DType
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message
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


def read_value(message: Any) -> AttrValue:
    """Return the value in an `AttrValue` message."""
    return read_attr_value(from_message(message, fields_of("AttrValue")))
