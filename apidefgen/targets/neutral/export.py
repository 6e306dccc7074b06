"""Writes the neutral model as JSON."""

import base64
import json
import math
from dataclasses import fields, is_dataclass
from pathlib import Path

from apidefgen.targets.neutral.data import Model

SCHEMA_FILE = Path(__file__).with_name("schema.json")


def to_json(model: Model) -> bytes:
    # Escaped to ASCII, so that no control character reaches a terminal.
    return f"{json.dumps(json_data(model), indent=2)}\n".encode()


def json_data(value: object) -> object:
    """Convert any part of the model to JSON's types."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, tuple | list):
        return [json_data(item) for item in value]
    if not is_dataclass(value):
        raise TypeError(f"JSON cannot represent {value!r}")
    names = (field.name for field in fields(value) if not field.name.startswith("_"))
    return {name: json_data(getattr(value, name)) for name in names}
