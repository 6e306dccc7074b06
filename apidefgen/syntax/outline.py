"""A file as its author laid it out: the fields in written order, each with its comments."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from apidefgen.syntax.tokens import Comment, comments
from apidefgen.syntax.tree import Block, FieldType


@dataclass(slots=True)
class Node:
    """One field. It reaches up to the next one, so that every offset of a file is in a node."""

    #: None for the file itself.
    type: FieldType | None
    value: Any
    start: int
    end: int = 0
    children: list[Node] = field(default_factory=list)
    #: Comments on lines of their own above it, after it on its line, and after its last child.
    above: list[Comment] = field(default_factory=list)
    beside: list[Comment] = field(default_factory=list)
    last: list[Comment] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def outline(text: str, file: Block, fields: Mapping[str, FieldType]) -> Node:
    root = Node(None, file, 0, len(text))
    _add_children(root, fields, len(text))
    for comment in comments(text):
        line_start = text.rfind("\n", 0, comment.offset) + 1
        _attach(root, comment, has_own_line=not text[line_start : comment.offset].strip())
    return root


def _add_children(parent: Node, fields: Mapping[str, FieldType], end: int) -> None:
    for name, occurrences in parent.value.items():
        parent.children += (Node(fields[name], value, start) for value, start in occurrences)
    parent.children.sort(key=lambda child: child.start)
    for child in reversed(parent.children):
        child.end, end = end, child.start
        if child.type and isinstance(child.value, Block):
            _add_children(child, child.type.fields, getattr(child.value, "end", child.end))


def _attach(parent: Node, comment: Comment, *, has_own_line: bool) -> None:
    following = bisect_right(parent.children, comment.offset, key=lambda child: child.start)
    previous = parent.children[following - 1] if following else None
    if previous and isinstance(previous.value, Block) and comment.offset < previous.value.end:
        _attach(previous, comment, has_own_line=has_own_line)
    elif not has_own_line and (previous or parent.type):
        (previous or parent).beside.append(comment)
    elif following < len(parent.children):
        parent.children[following].above.append(comment)
    else:
        parent.last.append(comment)
