"""Writes attr values in Python syntax, for generated code and for docs in any language."""

import math

from apidefgen.model import AttrValue, DType, Function, Item, Shape, Tensor
from apidefgen.schema import new_message


def string_literal(text: str) -> str:
    """Return a string literal, in double quotes unless the text contains them."""
    literal = repr(text)
    return f'"{literal[1:-1]}"' if '"' not in text else literal


def value_literal(value: AttrValue, float_name: str = "float") -> str:
    """Return a value as source. Infinity and NaN use `float_name`, the module's name for float."""
    items = [item_literal(item, float_name) for item in value.items]
    return _tuple_literal(items) if value.is_list else items[0]


def item_literal(item: Item, float_name: str = "float") -> str:
    match item:
        case int():
            return repr(item)
        case bytes():
            return _bytes_literal(item)
        case float() if not math.isfinite(item):
            return f'{float_name}("{item}")'
        case DType():
            # A name rather than `tf.float32`, so that importing needs no TensorFlow.
            return string_literal(item.name) if item.number is None else str(item.number)
        case Shape(None):
            return "None"
        case Shape(tuple(dims)):
            return _tuple_literal([str(size) if size >= 0 else "None" for size in dims])
        case Tensor(serialized):
            from google.protobuf import text_format

            tensor = new_message("TensorProto").FromString(serialized)
            return string_literal(text_format.MessageToString(tensor, as_one_line=True))
        case Function(serialized):
            function = new_message("NameAttrList").FromString(serialized)
            return repr(serialized) if function.attr else string_literal(function.name)
    return repr(item)


def _bytes_literal(item: bytes) -> str:
    try:
        return string_literal(item.decode())
    except UnicodeDecodeError:
        return repr(item)


def _tuple_literal(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
