"""Completes the keys and values of `apidefgen.yaml` and `target.yaml` from their JSON Schemas."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from lsprotocol.types import CompletionItemKind as Kind

from apidefgen.config.keys import json_schema
from apidefgen.config.manifest import MANIFEST_NAME, Manifest
from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.lsp.choices import Choice
from apidefgen.lsp.slots import word_at
from apidefgen.source import Location, Source

Schema = dict[str, Any]

#: Replaces the word being typed, so that it can be found among the parser's events.
_CURSOR = "apidefgen-cursor"
_BEFORE_A_VALUE = re.compile(r":[ \t]+\Z")


@dataclass
class _Collection:
    """A mapping or list that the parser is reading."""

    schema: Schema
    is_list: bool
    #: The text of each item so far, or of each key and value in turn. A collection's text is "".
    children: list[str] = field(default_factory=list)

    def is_key(self, index: int) -> bool:
        return not self.is_list and index % 2 == 0

    def schema_of(self, index: int) -> Schema:
        """Return the schema of the child at an index. It is empty if there is none."""
        if self.is_list or self.is_key(index):
            return dict(self.schema.get("items", {}))
        of_key = self.schema.get("properties", {}).get(self.children[index - 1])
        return of_key or self.schema.get("additionalProperties") or {}


def yaml_schema(path: Path) -> Schema | None:
    """Return the JSON Schema for a file, judging by its name. Return None if it has none."""
    if path.name == CONFIG_NAME:
        return json_schema(Settings, CONFIG_NAME)
    return json_schema(Manifest, MANIFEST_NAME) if path.name == MANIFEST_NAME else None


def yaml_choices(source: Source, offset: int, schema: Schema) -> tuple[Location, list[Choice]]:
    """Return the word at an offset, and the keys or values that the schema allows there."""
    text, typed = source.text or "", word_at(source, offset)
    before, after = text[: typed.offset], text[typed.end.offset :]
    colon = "" if _BEFORE_A_VALUE.search(before) or after.startswith(":") else ": "
    # YAML forbids the tabs that some editors indent with.
    found = _find_cursor(f"{before}{_CURSOR}{colon}{after}".expandtabs(2), schema)
    if found is None:
        return typed, []
    around, index = found
    if around.is_key(index):
        return typed, list(_keys(around, with_colon=bool(colon)))
    return typed, list(_values(around.schema_of(index)))


def _find_cursor(text: str, schema: Schema) -> tuple[_Collection, int] | None:
    """Return the collection that contains the cursor, and the cursor's index among its children.

    Return None if the cursor is in a comment or a string, or comes after a syntax error.
    """
    stack, found = [_Collection({"items": schema}, is_list=True)], None
    with suppress(yaml.YAMLError):
        for event in yaml.parse(text):
            current, index = stack[-1], len(stack[-1].children)
            if isinstance(event, yaml.CollectionStartEvent):
                is_list = isinstance(event, yaml.SequenceStartEvent)
                stack.append(_Collection(current.schema_of(index), is_list))
                current.children.append("")
            elif isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            elif isinstance(event, yaml.ScalarEvent):
                current.children.append(event.value)
                if event.value == _CURSOR:
                    found = current, index
    return found


def _keys(mapping: _Collection, *, with_colon: bool) -> Iterator[Choice]:
    for name, schema in mapping.schema.get("properties", {}).items():
        if name not in mapping.children[::2]:
            colon = ":" if schema.get("type") == "object" else ": "
            text = name + colon if with_colon else name
            yield Choice(name, Kind.Property, text, documentation=schema.get("description", ""))


def _values(schema: Schema) -> Iterator[Choice]:
    words = ["true", "false"] if schema.get("type") == "boolean" else schema.get("enum", [])
    return (Choice(word, Kind.EnumMember) for word in words if isinstance(word, str))
