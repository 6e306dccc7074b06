"""Compares pieces of code from two versions of a package, with the definitions that they use."""

import ast
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from apidefgen.pysource.constants import normal_form
from apidefgen.pysource.definitions import (
    Class,
    Definition,
    Function,
    FunctionNode,
    Reference,
    Scope,
    Value,
    dotted_parts,
    reference_in,
)
from apidefgen.pysource.imports import read_imports
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import Package
from apidefgen.source import Location

_BLOCKS = "body", "orelse", "finalbody"
_WITHOUT_A_BODY = [ast.Expr(ast.Constant(...))]


class Binding(NamedTuple):
    """A name in a module or class."""

    scope: Scope
    name: str

    @property
    def statements(self) -> list[ast.stmt]:
        """Return the statements that bind or change the name."""
        return self.scope.bindings.get(self.name, [])

    @property
    def later_statements(self) -> list[ast.stmt]:
        """Return the statements after the last one that simply defines or imports the name.

        These are what a reader of the definition would miss, such as a `try` or a `setattr`.
        """
        statements = self.statements
        simple = (at for at, each in enumerate(statements, 1) if _defines(each, self.name))
        return statements[max(simple, default=0) :]


@dataclass(frozen=True, eq=False)
class Code:
    """Some expressions or statements, whose meaning can be compared between two versions.

    The normal form has no comments, docstrings or annotations. Constants are replaced by their
    values, and other names are written in full. The package's own definitions that the code uses
    come after it, with the bodies of the functions that it may run.

    For example, the code of `@retry(LIMIT)` is `acme.tools.retry(3)`, and then all of `retry`.
    """

    package: Package
    scope: Scope
    nodes: Sequence[ast.expr | ast.stmt]
    #: The name that the statements are about. Their other parts are left out.
    subject: str = ""
    #: Whether Python calls what the nodes evaluate to or define, as it does with a decorator.
    is_called: bool = False

    @property
    def location(self) -> Location:
        """Return where the code starts."""
        first = self.nodes[0]
        return self.scope.module.locate(first) if hasattr(first, "lineno") else self.scope.location

    @property
    def text(self) -> str:
        """Return the normal form of the code itself."""
        return self._named.own_text

    @property
    def full_text(self) -> str:
        """Return the normal form of the code, and of the definitions that it uses."""
        return self._named.full_text

    @property
    def trees(self) -> list[ast.AST]:
        """Return the syntax trees of `full_text`. A full name is one `Name` in them."""
        return self._named.trees

    def is_same(self, other: "Code") -> bool:
        """Return whether both mean the same, even if the definitions were moved or renamed."""
        return self.full_text == other.full_text or self._anonymous == other._anonymous

    def first_difference(self, other: "Code") -> str:
        """Return the full name of the first definition in use that differs in `other`."""
        ours, theirs = self._named.definitions, other._named.definitions
        return next((name for name in ours | theirs if ours.get(name) != theirs.get(name)), "")

    @cached_property
    def _named(self) -> "_Writer":
        return _Writer(self, is_anonymous=False)

    @cached_property
    def _anonymous(self) -> str:
        return _Writer(self, is_anonymous=True).full_text


def are_same(old: Sequence[Code], new: Sequence[Code]) -> bool:
    """Return whether two lists have code of the same meaning, in the same order."""
    return len(old) == len(new) and all(map(Code.is_same, old, new))


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that do something, so no strings, `...` or `pass`."""
    return [
        each
        for each in body
        if not isinstance(each, ast.Pass)
        and not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
    ]


class _Place(NamedTuple):
    """Where a node is, as far as that decides what its names mean."""

    scope: Scope
    #: Whether a function or class that is named here may be called.
    runs: bool
    #: Whether a function that is defined here keeps its body.
    keeps_bodies: bool
    #: The variables of the functions around it. One that an import binds has its target.
    variables: dict[str, Reference | None] | None = None
    #: The names in the body of the class around it, unless that class is `scope`.
    attributes: frozenset[str] | None = None


class _Writer:
    """Writes the normal form of a `Code`. The anonymous form numbers the package's definitions."""

    def __init__(self, code: Code, *, is_anonymous: bool) -> None:
        self._package, self._is_anonymous = code.package, is_anonymous
        self._numbers: dict[Binding, int] = {}
        self._own = Binding(code.scope, code.subject)
        self._seen: set[tuple[Binding, bool]] = set()
        self._written = set() if code.subject else set(map(id, code.nodes))
        self._pending: deque[tuple[Binding, bool]] = deque()
        self._used_attributes: set[str] = set()
        self.trees: list[ast.AST] = []
        place = _Place(code.scope, code.is_called, code.is_called)
        self.own_text = self._write(code.nodes, code.subject, place)
        self.definitions: dict[str, str] = {}
        while self._pending:
            binding, runs = self._pending.popleft()
            place = _Place(binding.scope, runs, runs)
            if runs or (binding, True) not in self._seen:
                others = [each for each in binding.statements if id(each) not in self._written]
                text = self._write(others, binding.name, place)
                self.definitions[f"{binding.scope.name}.{binding.name}"] = text
        self.full_text = "\n".join(filter(None, [self.own_text, *self.definitions.values()]))

    def _write(self, nodes: Sequence[ast.expr | ast.stmt], subject: str, place: _Place) -> str:
        try:
            trees = [self._visit(_about(node, subject), place) for node in nodes]
            text = "\n".join(ast.unparse(ast.fix_missing_locations(each)) for each in trees)
        except (RecursionError, ValueError):  # A sum of hundreds of terms, or a huge integer.
            source = place.scope.module.source.text or ""
            return "\n".join(ast.get_source_segment(source, node) or "" for node in nodes)
        self.trees += trees
        return "\n".join(filter(None, text.splitlines()))

    def _visit(self, node: Any, place: _Place) -> Any:
        match node:
            case list():
                return [self._visit(each, place) for each in node]
            case ast.Constant(value):
                return ast.Constant(value)
            case ast.Name() | ast.Attribute() if dotted_parts(node):
                return self._name(node, place)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                return self._function(node, place)
            case ast.ClassDef():
                return self._class(node, place)
            case ast.Import() | ast.ImportFrom() if place.variables is None:
                return self._import(node, place)
            case ast.AnnAssign(target, _, value) if place.attributes is None:
                return self._visit(ast.Assign([target], value or ast.Constant(...)), place)
            case ast.AnnAssign(target, _, value):  # In a class, it may declare a field.
                node = ast.AnnAssign(target, ast.Constant(...), value, simple=1)
            case ast.arg(name):
                return ast.arg(name)
            case ast.BinOp() | ast.UnaryOp() if constant := self._constant(node, place):
                return constant
            case ast.Call():
                place = place._replace(runs=True)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                place = place._replace(variables=self._variables(node, place))
            case ast.Attribute(_, attribute):
                self._used_attributes.add(attribute)
        if not isinstance(node, ast.AST):
            return node
        return type(node)(**{key: self._visit(each, place) for key, each in ast.iter_fields(node)})

    def _function(self, node: FunctionNode | ast.Lambda, place: _Place) -> ast.AST:
        arguments = self._visit(node.args, place)
        inside = _Place(place.scope.module, True, True, self._variables(node, place))
        if isinstance(node, ast.Lambda):
            return ast.Lambda(arguments, self._visit(node.body, inside))
        body = self._visit(without_docstring(node.body), inside) if place.keeps_bodies else []
        decorators = self._visit(node.decorator_list, place._replace(runs=True))
        fields = dict(
            ast.iter_fields(node), args=arguments, decorator_list=decorators, returns=None
        )
        fields.update(name=self._defined_name(node.name, place), body=body or _WITHOUT_A_BODY)
        return type(node)(**fields)

    def _class(self, node: ast.ClassDef, place: _Place) -> ast.AST:
        """Write a class, with the bodies of only those methods that the code may call."""
        inside = place._replace(attributes=frozenset(_stored_names(node.body)), runs=False)
        statements = without_docstring(node.body)
        called = _reachable_methods(statements, self._used_attributes)
        body = []
        for each in statements:
            is_called = not isinstance(each, FunctionNode) or each.name in called
            keeps_bodies = place.keeps_bodies and is_called
            body.append(self._visit(each, inside._replace(keeps_bodies=keeps_bodies)))
        running = place._replace(runs=True)
        fields = dict(ast.iter_fields(node), body=body or _WITHOUT_A_BODY)
        fields.update(
            name=self._defined_name(node.name, place),
            bases=self._visit(node.bases, place),
            keywords=self._visit(node.keywords, running),
            decorator_list=self._visit(node.decorator_list, running),
        )
        return ast.ClassDef(**fields)  # type: ignore[arg-type]

    def _import(self, node: ast.Import | ast.ImportFrom, place: _Place) -> ast.AST:
        """Write an import as an assignment, which is the same wherever the module is."""
        imports = list(read_imports(node, place.scope.module))
        if imports[0].variable == "*":
            return ast.ImportFrom(imports[0].target[0], [ast.alias("*")], 0)
        variables = (self._defined_name(each.variable, place) for each in imports)
        targets = (self._reference(each.target, place.runs) for each in imports)
        return ast.Assign([ast.Name(", ".join(variables))], ast.Name(", ".join(targets)))

    def _variables(self, node: ast.AST, place: _Place) -> dict[str, Reference | None]:
        """Return the variables that are visible in a function or comprehension."""
        variables = dict(place.variables or {})
        variables.update(dict.fromkeys(_stored_names(list(ast.iter_child_nodes(node)))))
        for each in ast.walk(node):
            if isinstance(each, ast.Import | ast.ImportFrom):
                imports = read_imports(each, place.scope.module)
                variables.update((one.variable, one.target) for one in imports)
        for name in (n for e in ast.walk(node) if isinstance(e, ast.Global) for n in e.names):
            variables.pop(name, None)
        return variables

    def _constant(self, node: ast.expr, place: _Place) -> ast.expr | None:
        """Return the value of an expression, if it is certain and has no names in it."""
        local = {*(place.variables or ()), *(place.attributes or ())}
        if any(isinstance(each, ast.Name) and each.id in local for each in ast.walk(node)):
            return None
        value = normal_form(self._package, place.scope, node)
        return None if any(isinstance(each, ast.Name) for each in ast.walk(value)) else value

    def _name(self, node: ast.Name | ast.Attribute, place: _Place) -> ast.expr:
        first, *attributes = dotted_parts(node)
        variables = place.variables or {}
        self._used_attributes.update(attributes)
        is_read = isinstance(node.ctx, ast.Load)
        if imported := variables.get(first):
            name = self._reference((*imported, *attributes), place.runs)
        elif first in variables or first in (place.attributes or ()):
            name = ".".join([first, *attributes])
        elif not (is_read or attributes):
            name = self._label(Binding(place.scope, first))
        elif is_read and (constant := self._constant(node, place)):
            return constant
        else:
            name = self._reference(reference_in(place.scope, node), place.runs)
        return ast.Name(name, node.ctx)

    def _defined_name(self, name: str, place: _Place) -> str:
        is_local = place.variables is not None or place.attributes is not None
        return name if is_local else self._label(Binding(place.scope, name))

    def _reference(self, reference: Reference, runs: bool) -> str:
        """Return the name for what a reference leads to, and queue the definitions on the way."""
        target, rest, steps = self._package.names.follow(reference)
        for step in map(Binding._make, steps):
            if step.later_statements:
                self._queue(step, runs)
        if isinstance(target, Class) and rest:
            member = self._package.members(target).get(rest[0])
            if isinstance(member, Value) and not _is_numbered(member, rest):
                target, rest = member, rest[1:]
        if isinstance(target, Definition):
            binding = Binding(target.parent, target.short_name)
            if isinstance(target, Value) or runs or rest or self._is_anonymous:
                self._queue(binding, runs or (self._is_anonymous and isinstance(target, Function)))
            return ".".join([self._label(binding), *rest])
        if isinstance(target, Missing) and target.module.name != reference[0]:
            return ".".join([target.module.name, target.name, *rest])
        return ".".join([target.name, *rest])

    def _queue(self, binding: Binding, runs: bool) -> None:
        if binding != self._own and (binding, runs) not in self._seen:
            self._seen.add((binding, runs))
            self._pending.append((binding, runs))

    def _label(self, binding: Binding) -> str:
        if self._is_anonymous:
            return f"#{self._numbers.setdefault(binding, len(self._numbers))}"
        return f"{binding.scope.name}.{binding.name}"


def _is_numbered(member: Value, attributes: tuple[str, ...]) -> bool:
    """Return whether this may be the value of an enum's `auto()`, which the others decide."""
    return len(attributes) > 1 and isinstance(member.expression, ast.Call)


def _defines(statement: ast.stmt, name: str) -> bool:
    """Return whether a statement always binds a name, to something that the reader understands."""
    match statement:
        case ast.Assign(targets):
            return any(getattr(each, "id", "") == name for each in targets)
        case ast.AnnAssign(ast.Name()) | ast.Import() | ast.ImportFrom():
            return True
    return isinstance(statement, FunctionNode | ast.ClassDef)


def _about(node: Any, name: str) -> Any:
    """Return a statement without the inner statements and imports that do not mention a name."""
    if not name or isinstance(node, FunctionNode | ast.ClassDef | ast.expr):
        return node
    fields = dict(ast.iter_fields(node))
    if isinstance(node, ast.Import | ast.ImportFrom):
        fields["names"] = [each for each in node.names if _mentions(each, name)] or node.names
    for key in fields.keys() & {*_BLOCKS, "handlers", "cases"}:
        kept = [each for each in fields[key] if key not in _BLOCKS or _is_needed(each, name)]
        fields[key] = [_about(each, name) for each in kept]
    if "body" in fields:
        fields["body"] = fields["body"] or _WITHOUT_A_BODY
    return type(node)(**fields)


def _is_needed(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return statement.name == name
    jumps = ast.Break, ast.Continue, ast.Raise
    return any(isinstance(each, jumps) or _mentions(each, name) for each in ast.walk(statement))


def _mentions(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.alias):
        return (node.asname or node.name.partition(".")[0]) == name
    return name in (getattr(node, "id", None), getattr(node, "name", None))


def _stored_names(nodes: Sequence[ast.AST]) -> Iterator[str]:
    """Yield the names that some code binds in its own scope, and the names of its parameters."""
    pending = list(nodes)
    while pending:
        match pending.pop():
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Lambda():
                pass
            case other:
                if isinstance(other, ast.ExceptHandler | ast.MatchAs) and other.name:
                    yield other.name
                pending += ast.iter_child_nodes(other)


def _reachable_methods(body: list[ast.stmt], used: set[str]) -> set[str]:
    """Return the special methods of a class, those that are `used`, and all that they name."""
    methods = [each for each in body if isinstance(each, FunctionNode)]
    found = {each.name for each in methods if each.name in used or each.name.startswith("__")}
    pending = list(found)
    while pending:
        name = pending.pop()
        nodes = (node for each in methods if each.name == name for node in ast.walk(each))
        named = {node.attr for node in nodes if isinstance(node, ast.Attribute)} - found
        found |= named
        pending += named
    return found
