"""Writes values as source code. No string can break out of its quotes."""

import json
import math
import re

from apidefgen.targets.neutral.export import json_data

_MIN_INT64 = -(2**63)
_C_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def json_literal(value: object) -> str:
    """Write a value as in the model's JSON. A string is also valid in JavaScript, Java and C#."""
    return json.dumps(json_data(value))


def c_literal(value: object) -> str:
    """Write a value for C or C++. A float has the type `float`, and may need `<math.h>`."""
    match value:
        case bool():
            return "true" if value else "false"
        case int():
            # The minus is an operator, and the number after it would be too large.
            return f"({value + 1} - 1)" if value == _MIN_INT64 else str(value)
        case float() if math.isnan(value):
            return "NAN"
        case float():
            return f"{value}f" if math.isfinite(value) else str(value).replace("inf", "INFINITY")
        case str():
            return _c_string(value)
        case bytes():
            return _c_string(value.decode("ascii", "surrogateescape"))
        case tuple() | list():
            return f"{{{', '.join(map(c_literal, value))}}}"
    raise TypeError(f"C has no literal for {value!r}")


def _c_string(text: str) -> str:
    escaped = "".join(map(_c_character, text))
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", escaped) + '"'  # `??` may start a trigraph.


def _c_character(character: str) -> str:
    if character in _C_ESCAPES:
        return _C_ESCAPES[character]
    if character.isprintable():
        return character
    # Octal, because a hexadecimal escape would include the digits after it.
    return "".join(f"\\{byte:03o}" for byte in character.encode("utf-8", "surrogateescape"))
