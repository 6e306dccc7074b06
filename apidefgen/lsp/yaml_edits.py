"""Makes small edits of a YAML file that keep its comments and layout."""

import textwrap
from collections.abc import Sequence
from typing import Any

import yaml

from apidefgen.diagnostics import Edit
from apidefgen.source import Location, Source

_TAB_WIDTH = 2


class YamlEditor:
    """A valid YAML file whose top level is a mapping. A path is the list of keys to an entry."""

    def __init__(self, source: Source) -> None:
        self._source, self._text = source, source.text or ""
        # YAML forbids the tabs that some editors indent with.
        self._expanded = Source(source.path, self._text.expandtabs(_TAB_WIDTH))
        root = yaml.compose(self._expanded.text or "", yaml.SafeLoader)
        assert root
        self._root: yaml.Node = root

    def replace_key(self, path: Sequence[str], key: str) -> Edit:
        return Edit(self._location(self._entries_along(path)[-1][0]), _flow([key]))

    def replace_value(self, path: Sequence[str], value: str) -> Edit:
        return Edit(self._location(self._entries_along(path)[-1][1]), _flow([value]))

    def add(self, path: Sequence[str], value: Any) -> Edit:
        """Add an entry at the end of its mapping, and any mappings above it that are missing."""
        existing = self._entries_along(path)
        parent = existing[-1][1] if existing else self._root
        for key in reversed(path[len(existing) :]):
            value = {key: value}
        if not isinstance(parent, yaml.MappingNode):  # A key with no value, or with `null`.
            null = self._location(parent)
            return Edit(null, f"{'' if null.length else ' '}{{{_flow(value)}}}")
        if not parent.value:
            return self._insert(self._offset(parent.end_mark) - len("}"), _flow(value))
        end = self._end_of(parent.value[-1][1])
        if parent.flow_style:
            return self._insert(end, f", {_flow(value)}")
        before_first_key = self._location(parent.value[0][0]).excerpt()[0]
        lines = textwrap.indent(yaml.safe_dump(value).rstrip(), before_first_key)
        comment = self._text[end:].partition("\n")[0]
        return self._insert(end + len(comment), f"\n{lines}")

    def _entries_along(self, path: Sequence[str]) -> list[tuple[yaml.Node, yaml.Node]]:
        """Return the key and value nodes of each step of a path, as far as the path exists."""
        entries, node = [], self._root
        for step in path:
            children = node.value if isinstance(node, yaml.MappingNode) else ()
            entry = next((entry for entry in children if entry[0].value == step), None)
            if entry is None:
                break
            entries.append(entry)
            node = entry[1]
        return entries

    def _end_of(self, node: yaml.Node) -> int:
        """Return the offset after a node's last character, without the comments that follow it."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return len(self._text[: self._offset(node.end_mark)].rstrip())

    def _insert(self, offset: int, text: str) -> Edit:
        return Edit(Location(self._source, offset), text)

    def _location(self, node: yaml.Node) -> Location:
        start = self._offset(node.start_mark)
        return Location(self._source, start, self._offset(node.end_mark) - start)

    def _offset(self, mark: Any) -> int:
        """Convert the parser's position, which counts a tab as several columns, to an offset."""
        position = Location(self._expanded, mark.index)
        start = offset = self._source.line_starts[position.line - 1]
        while len(self._text[start:offset].expandtabs(_TAB_WIDTH)) < position.column - 1:
            offset += 1
        return offset


def _flow(collection: Any) -> str:
    """Return a list's items or a mapping's entries on one line, without the outer brackets."""
    return yaml.safe_dump(collection, default_flow_style=True, width=float("inf")).strip()[1:-1]
