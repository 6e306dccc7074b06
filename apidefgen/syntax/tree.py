"""The syntax tree of a file: every field with its span, and the comments around it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from apidefgen.source import Location, Source
from apidefgen.syntax.fields import FieldType
from apidefgen.syntax.tokens import Comment, find_comments

#: An enum's value is its name, or its number where we know no name.
Scalar: TypeAlias = str | bytes | bool | int | float


@dataclass(slots=True, eq=False)
class Node:
    """One field as it is written. Each item of a `[...]` list is a node, starting at its value."""

    name: str
    #: None if the field is unknown, half typed or invalid.
    value: Scalar | Block | None
    start: int
    value_start: int
    end: int

    @property
    def block(self) -> Block:
        """Return the value, which must be a message."""
        assert isinstance(self.value, Block)
        return self.value

    def location(self, source: Source) -> Location:
        """Return the location of the whole field, name and value."""
        return Location(source, self.start, self.end - self.start)

    def name_location(self, source: Source) -> Location:
        """Return the location of the field's name. Do not call it for an item of a list."""
        return Location(source, self.start, len(self.name))

    def value_location(self, source: Source) -> Location:
        return Location(source, self.value_start, self.end - self.value_start)

    def children(self) -> list[Node]:
        """Return the nodes in this one's block, in written order, with their spans in this copy."""
        children, opened_at = self.block.children(), self.block.opened_at
        if opened_at is None or opened_at == self.value_start:
            return children
        shift = self.value_start - opened_at
        return [
            Node(
                each.name,
                each.value,
                each.start + shift,
                each.value_start + shift,
                each.end + shift,
            )
            for each in children
        ]

    def walk(self) -> Iterator[Node]:
        """Yield this node and all those inside it, in written order."""
        yield self
        if isinstance(self.value, Block):
            for child in self.children():
                yield from child.walk()


class Block:
    """A message as it is written. A field that is absent reads as protobuf's default for it.

    In a generated file, nodes with the same text share one block, whose spans are those of the
    first copy. `Node.children` gives the spans in any copy.
    """

    __slots__ = ("fields", "is_whole", "nodes", "opened_at", "unread")

    def __init__(self, fields: Mapping[str, FieldType], opened_at: int | None = None) -> None:
        #: The fields that the schema gives this message.
        self.fields = fields
        #: The offset of its opening bracket, if it has one.
        self.opened_at = opened_at
        #: The occurrences of each field that could be read.
        self.nodes: dict[str, list[Node]] = {}
        #: The fields that could not be read. An editor still needs their positions.
        self.unread: list[Node] = []
        #: False if fields may be missing because of a syntax error.
        self.is_whole = True

    def children(self) -> list[Node]:
        """Return all the block's nodes, including the unreadable ones, in written order."""
        read = (node for occurrences in self.nodes.values() for node in occurrences)
        return sorted([*read, *self.unread], key=lambda node: node.start)

    def each(self, name: str) -> Sequence[Node]:
        """Return every occurrence of a field."""
        return self.nodes.get(name, ())

    def first(self, name: str) -> Node | None:
        """Return the first occurrence of a field, or None if it is absent."""
        return self.nodes[name][0] if name in self.nodes else None

    def text(self, name: str) -> str:
        """Return the value of a string or enum field, or "" if it is absent."""
        return str(self.nodes[name][0].value) if name in self.nodes else ""

    def integer(self, name: str) -> int:
        """Return the value of an integer field, or 0 if it is absent."""
        value = self.nodes[name][0].value if name in self.nodes else 0
        assert isinstance(value, int)
        return value

    def flag(self, name: str) -> bool:
        """Return the value of a bool field, or False if it is absent."""
        return name in self.nodes and self.nodes[name][0].value is True


@dataclass
class Comments:
    """The comments that belong to one node."""

    #: On lines of their own, before it.
    above: list[Comment] = field(default_factory=list)
    #: After it, on its line. For a block, that is the line on which it opens or closes.
    beside: list[Comment] = field(default_factory=list)
    #: After the last field of its block.
    last: list[Comment] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Document:
    """A file and its syntax tree."""

    source: Source
    #: The message that the whole file is.
    root: Node
    #: Each `name: [...]` as a whole, in written order. Only its items are in the tree.
    lists: Sequence[Node] = ()

    def whole_field(self, node: Node) -> Node:
        """Return the whole `name: [...]` field for an item of a list, and otherwise the node."""
        if node.start != node.value_start:
            return node
        around = (each for each in self.lists if each.start < node.start < each.end)
        return max(around, key=lambda each: each.start)

    def nodes_at(self, offset: int) -> list[Node]:
        """Return the nodes that contain the offset or end at it, from the root to the innermost."""
        path = [self.root]
        while isinstance(path[-1].value, Block):
            children = self._top_level if len(path) == 1 else path[-1].children()
            following = bisect_right(children, offset, key=lambda node: node.start)
            if not following or children[following - 1].end < offset:
                break
            path.append(children[following - 1])
        return path

    @cached_property
    def _top_level(self) -> list[Node]:
        """Return the root's children. They are cached, because a file may have thousands of ops."""
        return self.root.block.children()

    def field_at(self, location: Location) -> tuple[Node, Node]:
        """Return the parent and the node of the innermost field at a location."""
        path = self.nodes_at(location.offset)
        return path[-2], path[-1]

    @cached_property
    def comments(self) -> Mapping[Node, Comments]:
        """Return the comments of each node that has any."""
        text = self.source.text or ""
        attached: dict[Node, Comments] = defaultdict(Comments)
        children: dict[Node, list[Node]] = {}

        def attach(comment: Comment, parent: Node) -> None:
            if parent not in children:
                children[parent] = parent.block.children()
            siblings = children[parent]
            following = bisect_right(siblings, comment.offset, key=lambda node: node.start)
            previous = siblings[following - 1] if following else None
            line_start = text.rfind("\n", 0, comment.offset) + 1
            shares_a_line = bool(text[line_start : comment.offset].strip())
            if previous and isinstance(previous.value, Block) and comment.offset < previous.end:
                attach(comment, previous)
            elif shares_a_line and (previous or parent is not self.root):
                attached[previous or parent].beside.append(comment)
            elif following < len(siblings):
                attached[siblings[following]].above.append(comment)
            else:
                attached[parent].last.append(comment)

        for comment in find_comments(text):
            attach(comment, self.root)
        return dict(attached)
