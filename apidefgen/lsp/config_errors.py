"""Finds the line of the config that an error without a location is about."""

import dataclasses
from collections.abc import Iterator, Mapping
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.config.yaml_file import KeyPath
from apidefgen.diagnostics import quoted
from apidefgen.source import Location


def location_in_config(message: str, settings: Settings) -> Location:
    """Return the location of the path or glob that a message names, or else of the config."""
    named = [(text, keys) for text, keys in _paths_and_globs(settings) if text in message]
    # A folder's path is a part of the paths of the files in it.
    _, keys = max(named, key=lambda each: len(each[0]), default=("", ()))
    return settings.location_of(*keys)


def _paths_and_globs(settings: Settings) -> Iterator[tuple[str, KeyPath]]:
    """Yield the config's paths and `only` globs as messages spell them, each with its keys."""
    for keys in settings.locations:
        value = _value_at(settings, keys)
        if isinstance(value, Path):
            yield str(value), keys
        elif isinstance(value, str) and keys[0] == "only":
            yield quoted(value), keys


def _value_at(value: object, keys: KeyPath) -> object:
    """Return the setting that some keys and list positions lead to, or None if there is none."""
    for key in keys:
        if dataclasses.is_dataclass(value):
            value = getattr(value, str(key), None)
        elif isinstance(value, Mapping):
            value = value.get(key)
        elif isinstance(value, tuple) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            return None
    return value
