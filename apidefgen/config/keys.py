"""Describes a YAML file with a dataclass, for both the reader and the JSON Schema.

A field that is made by `key` is a key of the file. Its type can be `str`, `bool`, `int`, `Path`,
a `Literal` of words, another such dataclass, `tuple[X, ...]`, `Mapping[str, X]` or `X | None`.
`Annotated[X, check]` adds a check. A field of type `Location` is given the location of its mapping.
"""

import dataclasses
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

_SCALAR_TYPES = {str: "string", Path: "string", bool: "boolean", int: "integer"}


class Rejection(NamedTuple):
    """The reason that a value is invalid, and a hint for correcting it."""

    message: str
    suggestion: str = ""


#: Returns what is wrong with a value, or None if it is valid.
Check = Callable[[Any], Rejection | None]


def key(description: str, default: object = dataclasses.MISSING) -> Any:
    """Declare a dataclass field as a key of the file. Without a default, the key is required."""
    metadata = {"description": description}
    if default is dataclasses.MISSING:
        return dataclasses.field(metadata=metadata)
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def section(dataclass: type) -> Any:
    """Declare a dataclass field as an optional key that holds the keys of another dataclass."""
    return key("", dataclass())


class Key(NamedTuple):
    """One key of a YAML file, as its dataclass declares it."""

    name: str
    type: Any
    description: str
    #: `dataclasses.MISSING` for a required key.
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is dataclasses.MISSING


def keys_of(section: Any) -> Iterator[Key]:
    """Yield the YAML keys that a dataclass declares."""
    for field in dataclasses.fields(section):
        if "description" in field.metadata:
            factory = field.default_factory
            default = factory if factory is dataclasses.MISSING else factory()
            yield Key(field.name, field.type, field.metadata["description"], default)


def unwrap(annotation: Any) -> tuple[Any, tuple[Check, ...]]:
    """Return the `X` of `X | None` or `Annotated[X, ...]`, and the checks attached to it."""
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        annotation = typing.get_args(annotation)[0]
    if typing.get_origin(annotation) is Annotated:
        inner, *checks = typing.get_args(annotation)
        return inner, tuple(checks)
    return annotation, ()


def json_schema(section: type, title: str) -> dict[str, Any]:
    """Return the JSON Schema of the YAML files that a dataclass describes."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, "title": title, **_schema(section)}


def _schema(annotation: Any) -> dict[str, Any]:
    """Return the JSON Schema for a field's type annotation."""
    wanted, checks = unwrap(annotation)
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin is Literal:
        # YAML reads a bare `off` as false.
        return {"enum": [*arguments, False] if "off" in arguments else list(arguments)}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    if origin is tuple:
        item = _schema(arguments[0])
        return {"type": ["string", "array"] if item["type"] == "string" else "array", "items": item}
    if wanted in _SCALAR_TYPES:
        limits = {name: limit for check in checks for name, limit in _LIMITS.get(check, {}).items()}
        return {"type": _SCALAR_TYPES[wanted], **limits}
    keys = list(keys_of(wanted))
    required = [each.name for each in keys if each.is_required]
    return {
        "type": "object",
        "additionalProperties": False,
        **({"required": required} if required else {}),
        "properties": {each.name: _key_schema(each) for each in keys},
    }


def _key_schema(key: Key) -> dict[str, Any]:
    """Return the JSON Schema for a key, with its description and default."""
    schema = ({"description": key.description} if key.description else {}) | _schema(key.type)
    default = key.default.as_posix() if isinstance(key.default, Path) else key.default
    if isinstance(default, str | int) and default != "":
        schema["default"] = default
    return schema


def positive(number: int) -> Rejection | None:
    """Reject a number below 1."""
    return None if number >= 1 else Rejection(f"{number} is less than the minimum of 1")


def not_empty(text: str) -> Rejection | None:
    """Reject an empty string."""
    return None if text else Rejection("this cannot be empty")


_LIMITS: dict[Check, dict[str, int]] = {positive: {"minimum": 1}, not_empty: {"minLength": 1}}
