"""Converts a value's token to the type that its field has in the schema."""

import re

from apidefgen.syntax import scalars
from apidefgen.syntax.fields import FieldType
from apidefgen.syntax.tokens import SPACE
from apidefgen.syntax.tree import Scalar

_SPACE_AFTER_SIGN = re.compile(rf"^-{SPACE}")


def convert(token: str, kind: str, field_type: FieldType) -> Scalar:
    """Convert a token to the field's type, or raise ValueError.

    `kind` is the reader's name for the token. An enum value is returned even if the schema lacks
    it.
    """
    wanted = field_type.type
    if wanted == "message":
        raise ValueError("expected a block in braces")
    if wanted in ("string", "bytes"):
        if kind == "heredoc":
            return token if wanted == "string" else token.encode()
        if kind in ("plain", "strings"):
            return scalars.parse_string(token) if wanted == "string" else scalars.parse_bytes(token)
        raise ValueError("expected a string in quotes")
    if kind != "word":
        expected = "a name" if wanted == "enum" else f"a value of type {wanted}"
        raise ValueError(f"expected {expected}, without quotes or braces")
    if token[0] == "-":
        token = _SPACE_AFTER_SIGN.sub("-", token)
    if wanted != "enum":
        return scalars.parse_number(token, wanted)
    if token.isidentifier() and token.isascii():
        return token
    return field_type.enum_name(int(scalars.parse_number(token, "int32")))
