"""Python code as LibCST parses it: the location, parent and scope of each node."""

import builtins
import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TypeVar, cast

import libcst as cst
from libcst import metadata

from apidefgen.diagnostics import Diagnostics, Edit
from apidefgen.migrate.scopes import Assignment, Scopes
from apidefgen.migrate.tree import children, deep_recursion, last_word, parse
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import decode

_Node = TypeVar("_Node", bound=cst.CSTNode)

_SUITES = (cst.Module, cst.BaseSuite)
_INSPECTIONS = (
    *(cst.Comparison, cst.ComparisonTarget, cst.UnaryOperation, cst.If, cst.Assert),
    *(cst.Expr, cst.Del, cst.FormattedStringExpression, cst.ExceptHandler),
)
_INSPECTING_BUILTINS = "print", "repr", "help", "isinstance", "issubclass"
_BLANKS = re.compile(r"[ \t]*")


def decode_python(path: str, content: bytes, problems: Diagnostics) -> tuple[Source | None, str]:
    """Decode a file as Python does, and return it with its encoding. A byte order mark is kept."""
    try:
        encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0].removesuffix("-sig")
        content = content.decode(encoding).encode()
    except (SyntaxError, LookupError, ValueError):
        encoding = "utf-8"  # Decoding then reports the first byte that is wrong.
    return decode(path, content, problems), encoding


class ParsedCode:
    """One module's text and syntax tree. Creating one raises SyntaxError for invalid code."""

    def __init__(self, source: Source, *, can_add_lines: bool = True) -> None:
        self.source = source
        self.text = source.text or ""
        #: False in `>>>` examples, where a new line would need a prompt.
        self.can_add_lines = can_add_lines
        self.module = parse(self.text)
        self.scopes = Scopes(self.module)
        self._parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._by_class: dict[type, list[cst.CSTNode]] = defaultdict(list)
        pending: list[cst.CSTNode] = [self.module]
        while pending:
            node = pending.pop()
            self._by_class[type(node)].append(node)
            for child in reversed(children(node)):
                self._parents[child] = node
                pending.append(child)

    # The tree

    def nodes(self, *classes: type[_Node]) -> list[_Node]:
        """Return the nodes of exactly these classes. Statements are in the order of the text."""
        return [cast(_Node, node) for each in classes for node in self._by_class.get(each, ())]

    @cached_property
    def values(self) -> list[cst.BaseExpression]:
        """Return the reads of variables, and the attributes, calls and subscripts."""
        reads = (read for reads in self.scopes.reads.values() for read in reads)
        attributes = (node for node in self.nodes(cst.Attribute) if not self._is_in_import(node))
        return [*reads, *attributes, *self.nodes(cst.Call), *self.nodes(cst.Subscript)]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._parents[node]

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """Yield the nodes that contain a node, innermost first."""
        while node in self._parents:
            node = self._parents[node]
            yield node

    def block(self, node: cst.CSTNode) -> cst.CSTNode:
        """Return the innermost list of statements that contains a node."""
        return next(each for each in self.ancestors(node) if isinstance(each, _SUITES))

    def owner_of(self, function: cst.FunctionDef) -> cst.ClassDef | None:
        """Return the class that a function is a method of, if any."""
        scope = self.scopes.variable_of(function).scope.node
        return scope if isinstance(scope, cst.ClassDef) else None

    def call_of(self, callee: cst.CSTNode) -> cst.Call | None:
        """Return the call in which an expression is called, or None if it is not called there."""
        parent = self.parent(callee)
        return parent if isinstance(parent, cst.Call) and parent.func is callee else None

    def receiver_of(self, argument: cst.CSTNode) -> cst.Call | None:
        """Return the call that an expression is an argument of, if any."""
        parent = self.parent(argument)
        call = self.parent(parent) if isinstance(parent, cst.Arg) else None
        return call if isinstance(call, cst.Call) else None

    def builtin_receiver_of(self, argument: cst.CSTNode) -> str | None:
        """Return the name of the builtin function that an expression is an argument of, if any."""
        call = self.receiver_of(argument)
        if call and isinstance(call.func, cst.Name) and not self.scopes.assignments_of(call.func):
            return call.func.value if hasattr(builtins, call.func.value) else None
        return None

    def is_in_annotation(self, node: cst.CSTNode) -> bool:
        return any(isinstance(each, cst.Annotation) for each in self.ancestors(node))

    def _is_in_import(self, node: cst.CSTNode) -> bool:
        while isinstance(node, cst.Attribute):
            node = self.parent(node)
        return isinstance(node, cst.ImportAlias | cst.ImportFrom | cst.LazyImportFrom)

    def is_only_inspected(self, node: cst.CSTNode) -> bool:
        """Return whether an expression's value is only tested or printed, or is an annotation."""
        if isinstance(self.parent(node), _INSPECTIONS) or self.is_in_annotation(node):
            return True
        if isinstance(self.parent(node), cst.Element):  # As in `isinstance(x, (A, B))`.
            node = self.parent(self.parent(node))
        return self.builtin_receiver_of(node) in _INSPECTING_BUILTINS

    # The text

    @cached_property
    def _positions(self) -> Mapping[cst.CSTNode, metadata.CodeRange]:
        """Return the range of each node. This is slow, so only an edit or a finding asks for it."""
        wrapper = metadata.MetadataWrapper(self.module, unsafe_skip_copy=True)
        with deep_recursion():
            return wrapper.resolve(metadata.PositionProvider)

    def _offset(self, position: metadata.CodePosition) -> int:
        return self.source.start_of_line(position.line).offset + position.column

    @cached_property
    def _printed_lines(self) -> list[str]:
        with deep_recursion():
            return self.module.code.split("\n")

    def location(self, node: cst.CSTNode) -> Location:
        """Return the range of a node, without any parentheses around it."""
        span = self._positions[node]
        # LibCST computes positions by printing the tree, and drops some unusual whitespace.
        for line, column in {(end.line, end.column) for end in (span.start, span.end)}:
            printed = self._printed_lines[line - 1][:column]
            if not self.text.startswith(printed, self.source.start_of_line(line).offset):
                raise SyntaxError("the line has unusual whitespace", ("", line, 1, ""))
        return self.between(self._offset(span.start), self._offset(span.end))

    def between(self, start: int, end: int) -> Location:
        return Location(self.source, start, end - start)

    def start(self, node: cst.CSTNode) -> int:
        return self._offset(self._positions[node].start)

    def end(self, node: cst.CSTNode) -> int:
        return self._offset(self._positions[node].end)

    def text_of(self, node: cst.CSTNode) -> str:
        return self.text[self.start(node) : self.end(node)]

    def line_before(self, offset: int) -> str:
        """Return the text between the start of a line and an offset in it."""
        return self.text[self.text.rfind("\n", 0, offset) + 1 : offset]

    def replace(self, node: cst.CSTNode, text: str) -> Edit:
        return Edit(self.location(node), text)

    def insert(self, offset: int, text: str) -> Edit:
        return Edit(Location(self.source, offset), text)

    def delete(self, start: int, end: int) -> Edit:
        """Return an edit that deletes a range and the blanks after it, or else its whole line."""
        blanks = _BLANKS.match(self.text, end)
        end = blanks.end() if blanks else end
        before = self.line_before(start)
        if not before.strip() and self.text.startswith("\n", end):
            return Edit(self.between(start - len(before), end + 1), "")
        return Edit(self.between(start, end), "")

    # Variables

    @cached_property
    def quoted_names(self) -> set[str]:
        """Return the variables that are used in quoted annotations."""
        return {
            word
            for string in self.nodes(cst.SimpleString)
            if self.is_quoted_type(string)
            for word in re.findall(r"(?<![\w.])\w+", string.raw_value)
        }

    def is_quoted_type(self, string: cst.SimpleString) -> bool:
        call = self.receiver_of(string)
        is_for_typing = call is not None and last_word(call.func) in ("cast", "TypeVar")
        return is_for_typing or self.is_in_annotation(string)

    def is_assigned(self, node: cst.CSTNode) -> bool:
        """Return whether an expression is a target that gets a value, or is deleted."""
        parent = self.parent(node)
        if isinstance(parent, cst.BaseElement):
            return self.is_assigned(self.parent(parent))
        return isinstance(parent, cst.AsName) or getattr(parent, "target", None) is node

    def value_assigned_to(self, target: cst.CSTNode) -> cst.BaseExpression | None:
        """Return the expression of `target = expression`, or None for any other assignment."""
        statement = self.parent(target)
        if isinstance(statement, cst.AssignTarget):
            statement = self.parent(statement)
        if isinstance(statement, cst.Assign | cst.AnnAssign | cst.NamedExpr):
            return statement.value
        return None

    def annotation_of(self, assignment: Assignment) -> cst.BaseExpression | None:
        """Return the annotation of a parameter, or of `name: annotation = expression`."""
        node = assignment.node
        owner = node if isinstance(node, cst.Param) else self.parent(node)
        if isinstance(owner, cst.Param | cst.AnnAssign) and owner.annotation:
            return owner.annotation.annotation
        return None
