"""Finds the assignments that can give a variable its value, for each place that reads it.

LibCST's `ScopeProvider` does not say which assignment is the current one, and takes cubic time for
a variable that is assigned often.
"""

from __future__ import annotations

import builtins
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import libcst as cst

from apidefgen.migrate.tree import children, deep_recursion

_COMPREHENSIONS = cst.ListComp, cst.SetComp, cst.DictComp, cst.StarredDictComp, cst.GeneratorExp
#: How many conditional assignments to look past, so that the time stays linear.
_MAX_LOOKBACK = 8


@dataclass(eq=False)
class _Block:
    """Code that runs from its start or not at all. Its range counts steps of the walk."""

    start: int
    end: int = sys.maxsize


@dataclass(eq=False)
class Scope:
    """A module, class, function or comprehension."""

    node: cst.CSTNode
    parent: Scope | None = None
    variables: dict[str, Variable] = field(default_factory=dict)
    #: The `global` or `nonlocal` statement of each name that has one.
    declared: dict[str, cst.Global | cst.Nonlocal] = field(default_factory=dict)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, cst.ClassDef)

    @property
    def runs_later(self) -> bool:
        """Return whether its code may run after the code that follows it."""
        return isinstance(self.node, cst.FunctionDef | cst.Lambda | cst.GeneratorExp)


@dataclass(eq=False)
class Variable:
    """One name in one scope."""

    name: str
    scope: Scope
    #: In the order of execution, if there were no loops and functions.
    assignments: list[Assignment] = field(default_factory=list)
    #: The reads at which more than one of the assignments can be the current one.
    uncertain_reads: list[cst.Name] = field(default_factory=list)
    #: Whether a function assigns it with `global` or `nonlocal`, which can happen at any time.
    is_shared: bool = False


@dataclass(eq=False)
class Assignment:
    """One place that gives a variable a value."""

    #: The target's name, or else the parameter, `def`, `class` or imported name.
    node: cst.CSTNode
    step: int
    #: The block that is certain to run it. None if it may be skipped.
    block: _Block | None
    #: The reads that can only see this assignment.
    reads: list[cst.Name] = field(default_factory=list)


class _Read(NamedTuple):
    node: cst.Name
    scope: Scope
    step: int
    #: The loops around it, outermost first.
    loops: tuple[_Block, ...]


class Scopes:
    """The variables of a module."""

    def __init__(self, module: cst.Module) -> None:
        walk = _Walk(module)
        with deep_recursion():
            walk.visit(module)
        self.module = walk.scope
        #: The nodes that read each name.
        self.reads: dict[str, list[cst.Name]] = {}
        self._variables: dict[cst.CSTNode, Variable] = {}
        self._assignments: dict[cst.CSTNode, Assignment] = {}
        self._by_name: dict[str, list[Assignment]] = defaultdict(list)
        self._seen: dict[cst.Name, Sequence[Assignment]] = {}
        self._read_scopes = {read.node: read.scope for read in walk.reads}
        for name, scope, _ in walk.assignments:
            if name not in scope.declared and name not in scope.variables:
                scope.variables[name] = Variable(name, scope)
        for name, scope, assignment in walk.assignments:
            self._add(name, scope, assignment)
        for read in walk.reads:
            self.reads.setdefault(read.node.value, []).append(read.node)
            self._seen[read.node] = self._resolve(read)
        #: In the order of execution.
        self.assignments = list(self._assignments.values())

    def assignments_of(self, read: cst.Name) -> Sequence[Assignment]:
        """Return the assignments that a read can see, in the order of execution."""
        return self._seen.get(read, ())

    def assignments_named(self, name: str) -> Sequence[Assignment]:
        """Return the assignments of a name in every scope."""
        return self._by_name.get(name, ())

    def assignment_at(self, node: cst.CSTNode) -> Assignment:
        return self._assignments[node]

    def variable_of(self, assigned: cst.CSTNode) -> Variable:
        """Return the variable that an assignment's node assigns."""
        return self._variables[assigned]

    def visible(self, name: str, beside: cst.Name) -> Variable | None:
        """Return the variable that a name would refer to at the place of another read."""
        return self._look_up(name, self._read_scopes[beside])

    def _look_up(self, name: str, start: Scope, skip_start: bool = False) -> Variable | None:
        scope = start.parent if skip_start else start
        while scope:
            if isinstance(scope.declared.get(name), cst.Global):
                return self.module.variables.get(name)
            if name in scope.variables and (scope is start or not scope.is_class):
                return scope.variables[name]
            scope = scope.parent
        return None

    def _add(self, name: str, scope: Scope, assignment: Assignment) -> None:
        variable = self._look_up(name, scope) or Variable(name, self.module)
        variable.scope.variables[name] = variable
        variable.assignments.append(assignment)
        variable.is_shared |= variable.scope is not scope
        self._variables[assignment.node] = variable
        self._assignments[assignment.node] = assignment
        self._by_name[name].append(assignment)

    def _resolve(self, read: _Read) -> Sequence[Assignment]:
        name = read.node.value
        variable = self._look_up(name, read.scope)
        if variable and variable.scope is read.scope and _is_unassigned(variable, read):
            # In a class and at the top level, Python then looks further out.
            if read.scope.is_class:
                variable = self._look_up(name, read.scope, skip_start=True) or variable
            if variable.scope is read.scope is self.module and hasattr(builtins, name):
                return ()
        if variable is None:
            return ()
        visible = _visible(variable, read)
        reads = visible[0].reads if len(visible) == 1 else variable.uncertain_reads
        reads.append(read.node)
        return visible


def _is_unassigned(variable: Variable, read: _Read) -> bool:
    """Return whether a read comes before every assignment of its variable."""
    end = read.loops[0].end if read.loops else read.step
    return variable.assignments[0].step > end and not variable.is_shared


def _visible(variable: Variable, read: _Read) -> Sequence[Assignment]:
    """Return the assignments that a read can see: the last one that must run, and those after."""
    assignments = variable.assignments
    scope = read.scope
    while scope.parent and scope is not variable.scope and not scope.runs_later:
        scope = scope.parent
    if scope is not variable.scope or variable.is_shared:
        return assignments
    end = bisect_left(assignments, read.step, key=lambda each: each.step)
    for start in reversed(range(max(end - _MAX_LOOKBACK, 0), end)):
        first = assignments[start]
        if first.block is None or first.block.end < read.step:
            continue
        # A later assignment comes first in the next round of a loop.
        loop = next((each for each in read.loops if each.start > first.step), None)
        if loop and end < len(assignments) and assignments[end].step < loop.end:
            break
        return assignments[start:end]
    return assignments


class _Walk:
    """Records the reads and assignments of a module, in the order of execution."""

    def __init__(self, module: cst.Module) -> None:
        self.scope = Scope(module)
        self.reads: list[_Read] = []
        self.assignments: list[tuple[str, Scope, Assignment]] = []
        self._steps = count()
        self._block = _Block(next(self._steps))
        self._loops: tuple[_Block, ...] = ()

    def visit(self, *nodes: cst.CSTNode | None) -> None:
        for node in nodes:
            if node is not None:
                _RULES.get(type(node), _Walk._other)(self, node)

    def _other(self, node: cst.CSTNode) -> None:
        self.visit(*children(node))

    def _assign(self, name: str, node: cst.CSTNode, is_certain: bool = True) -> None:
        assignment = Assignment(node, next(self._steps), self._block if is_certain else None)
        self.assignments.append((name, self.scope, assignment))

    def _target(self, node: cst.CSTNode) -> None:
        if isinstance(node, cst.Name):
            self._assign(node.value, node)
        elif isinstance(node, cst.Tuple | cst.List):
            for element in node.elements:
                self._target(element.value)
        else:
            self.visit(node)

    @contextmanager
    def _in_block(self, is_loop: bool = False) -> Iterator[None]:
        outer, loops = self._block, self._loops
        self._block = _Block(next(self._steps))
        self._loops = (*loops, self._block) if is_loop else loops
        yield
        self._block.end = next(self._steps)
        self._block, self._loops = outer, loops

    @contextmanager
    def _in_scope(self, node: cst.CSTNode) -> Iterator[None]:
        outer = self.scope
        self.scope = Scope(node, outer)
        yield
        self.scope = outer

    def _name(self, node: cst.Name) -> None:
        self.reads.append(_Read(node, self.scope, next(self._steps), self._loops))

    def _suite(self, node: cst.BaseSuite) -> None:
        with self._in_block():
            self.visit(*node.body)

    def _assign_statement(self, node: cst.Assign) -> None:
        self.visit(node.value)
        for each in node.targets:
            self._target(each.target)

    def _annotated(self, node: cst.AnnAssign) -> None:
        self.visit(node.value, node.annotation)
        if node.value or not isinstance(node.target, cst.Name):
            self._target(node.target)
        elif self.scope.is_class:
            self._assign(node.target.value, node.target, is_certain=False)

    def _augmented(self, node: cst.AugAssign) -> None:
        self.visit(node.target, node.value)
        if isinstance(node.target, cst.Name):
            self._target(node.target)

    def _walrus(self, node: cst.NamedExpr) -> None:
        self.visit(node.value)
        inner = self.scope
        while self.scope.parent and isinstance(self.scope.node, _COMPREHENSIONS):
            self.scope = self.scope.parent
        self._capture(node.target)
        self.scope = inner

    def _capture(self, name: cst.CSTNode | None) -> None:
        if isinstance(name, cst.Name):
            self._assign(name.value, name, is_certain=False)

    def _pattern(self, node: cst.CSTNode) -> None:
        """Visit a part of a `case` or of a type's parameters, whose names are not reads."""
        captured = getattr(node, "name", None) or getattr(node, "rest", None)
        self._capture(captured)
        self.visit(*(child for child in children(node) if child is not captured))

    def _import(self, node: cst.Import | cst.ImportFrom) -> None:
        if isinstance(node.names, cst.ImportStar):
            return
        for alias in node.names:
            self._assign(alias.evaluated_alias or alias.evaluated_name.partition(".")[0], alias)

    def _declaration(self, node: cst.Global | cst.Nonlocal) -> None:
        if self.scope.parent:
            self.scope.declared.update((item.name.value, node) for item in node.names)

    def _for(self, node: cst.For) -> None:
        self.visit(node.iter)
        with self._in_block(is_loop=True):
            self._target(node.target)
            self.visit(node.body)
        self.visit(node.orelse)

    def _while(self, node: cst.While) -> None:
        with self._in_block(is_loop=True):
            self.visit(node.test, node.body)
        self.visit(node.orelse)

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
        with self._in_block():
            self.visit(node.type, node.name, node.body)

    def _function(self, node: cst.FunctionDef | cst.Lambda) -> None:
        parameters = [each for each in children(node.params) if isinstance(each, cst.Param)]
        if isinstance(node, cst.FunctionDef):
            self.visit(*node.decorators, node.type_parameters, node.returns)
        for parameter in parameters:
            self.visit(parameter.default, parameter.annotation)
        with self._in_scope(node), self._in_block():
            for parameter in parameters:
                self._assign(parameter.name.value, parameter)
            self.visit(node.body)
        if isinstance(node, cst.FunctionDef):
            self._assign(node.name.value, node)

    def _class(self, node: cst.ClassDef) -> None:
        self.visit(*node.decorators, node.type_parameters, *node.bases, *node.keywords)
        with self._in_scope(node):
            self.visit(node.body)
        self._assign(node.name.value, node)

    def _comprehension(self, node: cst.BaseSimpleComp | cst.DictComp) -> None:
        self.visit(node.for_in.iter)
        with self._in_scope(node), self._in_block(is_loop=True):
            for clause in _clauses(node.for_in):
                if clause is not node.for_in:
                    self.visit(clause.iter)
                self._target(clause.target)
                self.visit(*clause.ifs)
            self.visit(*(child for child in children(node) if child is not node.for_in))


def _clauses(clause: cst.CompFor | None) -> Iterable[cst.CompFor]:
    while clause:
        yield clause
        clause = clause.inner_for_in


#: How to visit each kind of node that does more than evaluate its children in any order.
_RULES: dict[type, Callable[[_Walk, Any], None]] = {
    cst.Name: _Walk._name,
    cst.Attribute: lambda walk, node: walk.visit(node.value),
    cst.Arg: lambda walk, node: walk.visit(node.value),
    cst.MatchKeywordElement: lambda walk, node: walk.visit(node.pattern),
    cst.AsName: lambda walk, node: walk._target(node.name),
    cst.Assign: _Walk._assign_statement,
    cst.AnnAssign: _Walk._annotated,
    cst.AugAssign: _Walk._augmented,
    cst.NamedExpr: _Walk._walrus,
    cst.For: _Walk._for,
    cst.While: _Walk._while,
    cst.ClassDef: _Walk._class,
    **dict.fromkeys([cst.IndentedBlock, cst.SimpleStatementSuite], _Walk._suite),
    **dict.fromkeys([cst.FunctionDef, cst.Lambda], _Walk._function),
    **dict.fromkeys([cst.ExceptHandler, cst.ExceptStarHandler], _Walk._handler),
    **dict.fromkeys([cst.Global, cst.Nonlocal], _Walk._declaration),
    **dict.fromkeys(
        [cst.Import, cst.ImportFrom, cst.LazyImport, cst.LazyImportFrom], _Walk._import
    ),
    **dict.fromkeys([cst.MatchAs, cst.MatchStar, cst.MatchMapping], _Walk._pattern),
    **dict.fromkeys([cst.TypeVar, cst.TypeVarTuple, cst.ParamSpec, cst.TypeAlias], _Walk._pattern),
    **dict.fromkeys(_COMPREHENSIONS, _Walk._comprehension),
}
