"""Parses scalar tokens into values. An invalid token raises ValueError."""

import math
import re
from array import array

from apidefgen.syntax.tokens import SPACE, STRING

_PIECE = re.compile(rf"({STRING}){SPACE}")
_ESCAPE = re.compile(
    rb"""\\( [0-7]{1,3} | [xX][0-9a-fA-F]{1,2}
           | u[dD][89abAB][0-9a-fA-F]{2} \\u[dD][c-fC-F][0-9a-fA-F]{2}  # A UTF-16 surrogate pair.
           | u[0-9a-fA-F]{4} | U[0-9a-fA-F]{8} | . )""",
    re.VERBOSE,
)
_SIMPLE_ESCAPES = dict(zip(b"abfnrtv\\'\"?", b"\a\b\f\n\r\t\v\\'\"?", strict=True))
_INTEGER = re.compile(r"[-+]?(?:(?P<hex>0[xX][0-9a-fA-F]+)|(?P<octal>0[0-7]*)|[1-9][0-9]*)")
# A leading zero would make it octal, which protobuf rejects for a float.
_FLOAT = re.compile(
    r"([-+]?(?!0[0-9])(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|infinity|inf|nan))f?",
    re.I,
)
_TRUE = re.compile(r"t|[tT]rue|(?:0[xX])?0*1")
_FALSE = re.compile(r"f|[fF]alse|(?:0[xX])?0+")
_RANGES = {
    "int32": range(-(2**31), 2**31),
    "int64": range(-(2**63), 2**63),
    "uint32": range(2**32),
    "uint64": range(2**64),
}


def parse_bytes(token: str) -> bytes:
    """Return the bytes of one or more adjacent quoted strings, with their escapes decoded."""
    return b"".join(_ESCAPE.sub(_unescape, piece[1:-1].encode()) for piece in _PIECE.findall(token))


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    if code[0] in _SIMPLE_ESCAPES:
        return bytes([_SIMPLE_ESCAPES[code[0]]])
    try:
        if b"\\u" in code:
            return (
                bytes.fromhex(code[1:].replace(b"\\u", b"").decode()).decode("utf-16-be").encode()
            )
        if code[0] in b"uU":
            return chr(int(code[1:], 16)).encode(errors="surrogatepass")
        return bytes([int(code[1:], 16) if code[0] in b"xX" else int(code, 8)])
    except (ValueError, OverflowError):
        shown = escape[0].decode(errors="replace")
        raise ValueError(f"{shown} is not an escape; write \\\\ for a backslash") from None


def parse_string(token: str) -> str:
    """Return the text of one or more adjacent quoted strings, which must be UTF-8."""
    try:
        return parse_bytes(token).decode()
    except UnicodeDecodeError:
        raise ValueError("the escapes in this string are not valid UTF-8") from None


def parse_number(token: str, type_name: str) -> bool | int | float:
    """Parse a token as the named protobuf type, such as `bool`, `int32` or `float`."""
    if type_name == "bool":
        if not (_TRUE.fullmatch(token) or _FALSE.fullmatch(token)):
            raise ValueError("expected true or false")
        return _TRUE.fullmatch(token) is not None
    if type_name in _RANGES:
        integer = _INTEGER.fullmatch(token) if len(token) < 100 else None
        if not integer:
            raise ValueError("expected a whole number")
        value = int(token, 16 if integer["hex"] else 8 if integer["octal"] else 10)
        if value not in _RANGES[type_name]:
            raise ValueError(f"this number is out of the range of {type_name}")
        return value
    number = _FLOAT.fullmatch(token)
    if not number:
        raise ValueError("expected a number")
    return _float32(float(number[1])) if type_name == "float" else float(number[1])


def _float32(value: float) -> float:
    """Round a number to the nearest float32."""
    return array("f", [value])[0]


def shortest_float32(value: float) -> float:
    """Return the number with the fewest digits that rounds to the same float32."""
    if not math.isfinite(value):
        return value
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(short for short in candidates if _float32(short) == _float32(value))
