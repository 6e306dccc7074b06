"""Values as Python source."""

import math
from typing import Any

from google.protobuf import text_format

from apidefgen.model import AttrValue, DType
from apidefgen.schema import new_message

_DTYPE_NAMES = {"DT_FLOAT": "float32", "DT_DOUBLE": "float64", "DT_HALF": "float16"}


def dtype_name(dtype: DType) -> str:
    """The name that `tf.as_dtype` takes."""
    if isinstance(dtype, int):
        return f"dtype {dtype}"
    return _DTYPE_NAMES.get(dtype) or dtype.removeprefix("DT_").lower()


def string_literal(text: str) -> str:
    literal = repr(text)
    return f'"{literal[1:-1]}"' if '"' not in text else literal


def value_literal(value: AttrValue) -> str:
    items = [item_literal(item, value.type.kind) for item in value.items]
    return _tuple_literal(items) if value.type.is_list else items[0]


def item_literal(item: Any, kind: str) -> str:
    match kind:
        case "string":
            return _bytes_literal(item)
        case "float" if not math.isfinite(item):
            return f'float("{item}")'
        case "type" if isinstance(item, str):
            # A name rather than `tf.float32`, so that importing needs no TensorFlow.
            return string_literal(dtype_name(item))
        case "shape" if item is not None:
            return _tuple_literal([str(size) if size >= 0 else "None" for size in item])
        case "tensor":
            tensor = new_message("TensorProto").FromString(item)
            return string_literal(text_format.MessageToString(tensor, as_one_line=True))
        case "func":
            function = new_message("NameAttrList").FromString(item)
            return repr(item) if function.attr else string_literal(function.name)
    return repr(item)


def _bytes_literal(item: bytes) -> str:
    try:
        return string_literal(item.decode())
    except UnicodeDecodeError:
        return repr(item)


def _tuple_literal(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
