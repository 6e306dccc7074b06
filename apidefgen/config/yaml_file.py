"""Reads a YAML file into the dataclass that describes it, with a location for every error."""

import dataclasses
import os
import re
import typing
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from apidefgen import rules
from apidefgen.config.keys import keys_of, unwrap
from apidefgen.diagnostics import Diagnostics, did_you_mean, quoted
from apidefgen.source import Location, Source

_Section = TypeVar("_Section")
#: The keys and list positions that lead to a value.
KeyPath = tuple[str | int, ...]

_UNUSABLE_CHARACTER = re.compile(r"[\0\ud800-\udfff]")
#: A no-break space in the indentation or after a key, as in text pasted from a web page.
_NO_BREAK_SPACE = re.compile(r"^[ \t-]*(?:\w+: *)?\xa0", re.MULTILINE)
_NULL, _BOOL, _INT = (f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int"))
_BLANK = yaml.ScalarNode(_NULL, "")


class _Loader(yaml.SafeLoader):
    """A YAML loader that rejects aliases, repeated keys, and NUL or surrogate escapes."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            problem = "YAML aliases are not supported; put a glob that starts with * in quotes"
            raise yaml.MarkedYAMLError(None, None, problem, self.peek_event().start_mark)  # type: ignore[no-untyped-call]
        node = super().compose_node(parent, index)
        if isinstance(node, yaml.ScalarNode) and _UNUSABLE_CHARACTER.search(node.value):
            problem = "this escape is not a usable character; put the text in single quotes"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark)
        if not isinstance(node, yaml.MappingNode):
            return node
        names = set()
        for name, _ in node.value:
            if not isinstance(name, yaml.ScalarNode) or name.value in names:
                raise yaml.MarkedYAMLError(None, None, "this key is given twice", name.start_mark)
            names.add(name.value)
        return node


class YamlFile:
    """A YAML file to be read into a dataclass. `config.keys` says how to declare one."""

    def __init__(self, source: Source, diagnostics: Diagnostics) -> None:
        # YAML forbids the tabs that some editors indent with.
        self._source = Source(source.path, (source.text or "").expandtabs(2))
        self._written = source
        self._diagnostics = diagnostics
        #: Where each key and list item that was read is written.
        self.locations: dict[KeyPath, Location] = {(): Location(self._source)}

    def read(self, section: type[_Section]) -> _Section:
        """Parse the file into the dataclass, or raise InputError.

        Paths in the file are taken to be relative to its folder.
        """
        try:
            root = _Loader(self._source.text or "").get_single_node()
            content: _Section = self._value(root or _BLANK, section, ())
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            location = Location(self._source, mark.index if mark else getattr(error, "position", 0))
            problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
            self._diagnostics.report(rules.INVALID_CONFIG, location, f"not valid YAML: {problem}")
        if self._diagnostics.errors():
            self._report_invisible_causes()
        self._diagnostics.raise_errors()
        return content

    def _report_invisible_causes(self) -> None:
        """Report no-break spaces and mixed indentation, which cause errors but are hard to see."""
        text, causes = self._written.text or "", []
        if space := _NO_BREAK_SPACE.search(text):
            causes.append((space.end() - 1, "this is a no-break space", "type a plain one"))
        if (tab := re.search(r"^ *\t", text, re.MULTILINE)) and re.search(r"\n +\S", text):
            message = "this line is indented with a tab, and others with spaces"
            causes.append((tab.end() - 1, message, "use spaces throughout"))
        for offset, message, suggestion in causes:
            location = Location(self._written, offset, 1)
            self._diagnostics.report(rules.INVALID_CONFIG, location, message, suggestion=suggestion)

    def report(self, path: KeyPath, message: str, suggestion: str = "") -> None:
        """Report an error at the key or list item that the path leads to."""
        location = self.locations[path]
        self._diagnostics.report(rules.INVALID_CONFIG, location, message, suggestion=suggestion)

    def _value(self, node: yaml.Node, annotation: Any, path: KeyPath) -> Any:
        """Convert a node to the annotated type, or report an error and return None."""
        wanted, checks = unwrap(annotation)
        origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
        if dataclasses.is_dataclass(wanted):
            return self._section(node, wanted, path)
        if origin is Mapping:
            return {
                self._value(name, arguments[0], at): self._value(value, arguments[1], at)
                for name, value, at in self._entries(node, path)
            }
        if origin is tuple:
            return self._list(node, arguments[0], path)
        if origin is Literal:
            return self._word(node, arguments, path)
        value = self._scalar(node, wanted, path)
        if value is not None:
            for check in checks:
                if rejection := check(value):
                    self.report(path, *rejection)
        return value

    def _section(self, node: yaml.Node, section: Any, path: KeyPath) -> Any:
        """Convert a mapping node to a dataclass instance, or report errors and return None."""
        keys, values = {key.name: key for key in keys_of(section)}, {}
        errors_before = len(self._diagnostics)
        for name, value, at in self._entries(node, path):
            if name.value in keys:
                values[name.value] = self._value(value, keys[name.value].type, at)
            else:
                self.report(at, f"unknown key {quoted(name.value)}", _hint(name.value, keys))
        if len(self._diagnostics) > errors_before:
            return None
        for key in (key for key in keys.values() if key.name not in values):
            if key.is_required:
                self.report(path, f"{_subject(path)} needs the key {quoted(key.name)}")
                return None
            if isinstance(key.default, Path):
                values[key.name] = self._path(str(key.default))
            elif dataclasses.is_dataclass(key.default):
                values[key.name] = self._section(_BLANK, type(key.default), path)
        locations = (field.name for field in dataclasses.fields(section) if field.type is Location)
        return section(**values, **dict.fromkeys(locations, self.locations[path]))

    def _entries(
        self, node: yaml.Node, path: KeyPath
    ) -> list[tuple[yaml.Node, yaml.Node, KeyPath]]:
        """Return the key node, value node and key path of each entry of a mapping node."""
        if isinstance(node, yaml.MappingNode):
            return [
                (name, value, self._mark(name, *path, name.value)) for name, value in node.value
            ]
        # A key with nothing after it, as when its lines are commented out, has an empty value.
        if node.tag != _NULL:
            self.report(path, f"{_subject(path)} takes keys and values")
        return []

    def _list(self, node: yaml.Node, item_type: Any, path: KeyPath) -> tuple[Any, ...]:
        """Convert a sequence node to a tuple. A single string or path counts as a list of one."""
        is_of_text = unwrap(item_type)[0] in (str, Path)
        if node.tag == _NULL:
            return ()
        if isinstance(node, yaml.SequenceNode) or (
            is_of_text and isinstance(node, yaml.ScalarNode)
        ):
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            return tuple(
                self._value(item, item_type, self._mark(item, *path, position))
                for position, item in enumerate(items)
            )
        self.report(path, f"{_subject(path)} takes {'text or ' if is_of_text else ''}a list")
        return ()

    def _word(self, node: yaml.Node, choices: tuple[Any, ...], path: KeyPath) -> str | bool | None:
        """Return the choice that the node names, or report an error and return None."""
        word = node.value if isinstance(node, yaml.ScalarNode) else "a list or mapping"
        if node.tag == _BOOL and not _constructed(node) and "off" in choices:
            return "off"
        if node.tag == _BOOL and _constructed(node) in choices:
            return bool(_constructed(node))
        if word in choices:
            return str(word)
        words = [str(each).lower() if isinstance(each, bool) else each for each in choices]
        suggestion = did_you_mean(word, words)
        self.report(path, f"{_subject(path)} cannot be {quoted(word)}", suggestion)
        return None

    def _scalar(self, node: yaml.Node, wanted: type, path: KeyPath) -> Any:
        """Convert a node to a str, Path, bool or int, or report an error and return None."""
        tag, words = {bool: (_BOOL, "true or false"), int: (_INT, "a whole number")}.get(
            wanted, (None, "text")
        )
        if isinstance(node, yaml.ScalarNode) and node.tag == tag:
            return _constructed(node)
        if isinstance(node, yaml.ScalarNode) and tag is None and node.tag != _NULL:
            # The text is kept as written, so that the version 2.20 does not become the number 2.2.
            return self._path(node.value) if wanted is Path else node.value
        self.report(path, f"{_subject(path)} takes {words}")
        return None

    def _path(self, written: str) -> Path:
        """Resolve a path from the file against the file's folder, and expand `~`."""
        name = os.fsdecode(written.replace("\\", "/").encode())  # UTF-8, in any locale.
        return Path(os.path.normpath(Path(self._source.path).parent / os.path.expanduser(name)))

    def _mark(self, node: yaml.Node, *path: str | int) -> KeyPath:
        """Record the node's location under the key path, and return that path."""
        start = node.start_mark.index
        length = node.end_mark.index - start if isinstance(node, yaml.ScalarNode) else 0
        self.locations[path] = Location(self._source, start, length)
        return path


def _constructed(node: yaml.Node) -> Any:
    """Return the Python value that YAML gives a scalar node."""
    return yaml.SafeLoader("").construct_object(node)


def _subject(path: KeyPath) -> str:
    """Return a key path as messages name it, such as `stubs.out`."""
    return ".".join(step for step in path if isinstance(step, str)) or "the file"


def _hint(unknown: str, keys: Collection[str]) -> str:
    """Return a hint for an unknown key: the closest key, or how to nest one written with dots."""
    section, dot, rest = unknown.partition(".")
    if dot and section in keys:
        return f"indent {quoted(rest + ':')} on a line of its own, below {quoted(section + ':')}"
    return did_you_mean(unknown, keys)
