"""Python code as LibCST parses it: the location, parent and scope of each node."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import TypeVar

import libcst as cst
from libcst import metadata

from apidefgen.diagnostics import Edit
from apidefgen.source import Location, Source

_Node = TypeVar("_Node", bound=cst.CSTNode)

_SUITES = (cst.Module, cst.BaseSuite)
_BLANKS = re.compile(r"[ \t]*")


def parse(text: str) -> cst.Module:
    """Parse Python code. Raise SyntaxError, with Python's own message, if it is not valid."""
    error = None
    try:
        # Python reports code that is nested too deeply, where LibCST would crash.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply") from None
    except ValueError as null_byte:
        raise SyntaxError(str(null_byte)) from None
    except SyntaxError as invalid:
        if invalid.msg.startswith("too many"):
            raise
        error = invalid  # LibCST also knows the syntax of newer versions of Python.
    try:
        return cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError) as unsupported:
        raise error or SyntaxError(str(unsupported).partition("\n\n")[0]) from None


class ParsedCode:
    """One module's text and syntax tree. Creating one raises SyntaxError for invalid code."""

    def __init__(self, source: Source, *, can_add_lines: bool = True) -> None:
        self.source = source
        self.text = source.text or ""
        #: False in `>>>` examples, where a new line would need a prompt.
        self.can_add_lines = can_add_lines
        self.module = parse(self.text)
        wrapper = metadata.MetadataWrapper(self.module, unsafe_skip_copy=True)
        # Walking the tree is slow, and LibCST needs fewer walks if it gets all providers at once.
        # The `resolve` calls below then return cached results, with their types.
        wrapper.resolve_many(
            [metadata.PositionProvider, metadata.ParentNodeProvider, metadata.ScopeProvider]
        )
        self._positions = wrapper.resolve(metadata.PositionProvider)
        self._parents = wrapper.resolve(metadata.ParentNodeProvider)
        self._scopes = wrapper.resolve(metadata.ScopeProvider)
        self._record_pattern_captures()

    def _record_pattern_captures(self) -> None:
        """Record the names that `case` patterns assign, which LibCST takes for reads."""
        for name in self.nodes(cst.Name):
            if _is_capture(name, self.parent(name)):
                self.scope(name).record_assignment(name.value, name)

    # The tree

    def nodes(self, kind: type[_Node]) -> list[_Node]:
        """Return all the nodes of a class, in the order of the text."""
        found = [node for node in self._positions if isinstance(node, kind)]
        return sorted(found, key=lambda node: self._offset(self._positions[node].start))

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

    # The text

    def _offset(self, position: metadata.CodePosition) -> int:
        return self.source.start_of_line(position.line).offset + position.column

    @cached_property
    def _printed_lines(self) -> list[str]:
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

    # Scopes

    def scope(self, node: cst.CSTNode) -> metadata.Scope:
        """Return the scope in which a node is evaluated."""
        scopes = (self._scopes.get(each) for each in (node, *self.ancestors(node)))
        return next(scope for scope in scopes if scope is not None)

    @cached_property
    def _all_scopes(self) -> list[metadata.Scope]:
        return [scope for scope in dict.fromkeys(self._scopes.values()) if scope is not None]

    @cached_property
    def reads(self) -> dict[str, list[cst.Name]]:
        """Return the nodes that read each variable, by its name, in the order of the text."""
        roots = {_root(access.node) for scope in self._all_scopes for access in scope.accesses}
        reads = defaultdict(list)
        for name in self.nodes(cst.Name):
            if name in roots and not _is_capture(name, self.parent(name)):
                reads[name.value].append(name)
        return dict(reads)

    @cached_property
    def quoted_names(self) -> set[str]:
        """Return the variables that are used in quoted annotations."""
        return {
            word
            for scope in self._all_scopes
            for access in scope.accesses
            if isinstance(access.node, cst.BaseString)
            for word in re.findall(r"(?<![\w.])\w+", self.text_of(access.node))
        }

    def all_assignments(self, name: str) -> list[metadata.BaseAssignment]:
        """Return the assignments of a name in every scope."""
        return [each for scope in self._all_scopes for each in scope.assignments[name]]

    def assignments_of(self, name: cst.Name) -> list[metadata.Assignment]:
        """Return the assignments that can have given a variable its value where it is read."""
        scope = self.scope(name)
        found = _in_code(scope[name.value])
        if any(each.scope is not scope for each in found):
            return found
        earlier = [each for each in found if self._assigned_at(each) <= self.start(name)]
        if not earlier:
            # At the top level and in a class, Python then looks in the enclosing scope.
            looks_outside = isinstance(scope, metadata.GlobalScope | metadata.ClassScope)
            outer = scope.parent[name.value] if looks_outside else set()
            return _in_code(outer) if outer else found
        # In one list of statements, the last assignment replaces the others.
        blocks = {self._unconditional_block(each) for each in found}
        if len(blocks) == 1 and blocks <= set(self.ancestors(name)):
            return [max(earlier, key=self._assigned_at)]
        return found

    def _assigned_at(self, assignment: metadata.Assignment) -> int:
        """Return the offset from which an assignment has taken effect."""
        node = assignment.node
        if isinstance(self.parent(node), cst.AssignTarget):
            return self.end(self.parent(self.parent(node)))
        return self.end(node)

    def _unconditional_block(self, assignment: metadata.Assignment) -> cst.CSTNode | None:
        """Return the block that is certain to run an assignment, or None if it may be skipped."""
        node = assignment.node
        is_statement = isinstance(node, cst.BaseSmallStatement | cst.FunctionDef | cst.ClassDef)
        if is_statement or isinstance(self.parent(node), cst.AssignTarget):
            return self.block(node)
        return None

    def assigned_value(self, assignment: metadata.Assignment) -> cst.BaseExpression | None:
        """Return the expression of `name = expression`, or the default of a parameter."""
        node = assignment.node
        if isinstance(node, cst.Param):
            return node.default
        statement = self.parent(node)
        if isinstance(statement, cst.AssignTarget):
            statement = self.parent(statement)
        return statement.value if isinstance(statement, cst.Assign | cst.AnnAssign) else None


def _in_code(assignments: set[metadata.BaseAssignment]) -> list[metadata.Assignment]:
    """Return the assignments that are not Python's builtins."""
    return [each for each in assignments if isinstance(each, metadata.Assignment)]


def _root(node: cst.CSTNode) -> cst.CSTNode:
    while isinstance(node, cst.Attribute):
        node = node.value
    return node


def _is_capture(name: cst.Name, parent: cst.CSTNode) -> bool:
    if isinstance(parent, cst.MatchAs | cst.MatchStar):
        return name is parent.name
    return isinstance(parent, cst.MatchMapping) and name is parent.rest


def is_none(node: cst.CSTNode | None) -> bool:
    return isinstance(node, cst.Name) and node.value == "None"
