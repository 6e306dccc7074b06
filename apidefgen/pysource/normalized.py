"""Compares pieces of code from two versions of a package, with the definitions that they use."""

import ast
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from apidefgen.pysource.constants import normal_form
from apidefgen.pysource.definitions import (
    Class,
    Definition,
    FunctionNode,
    Reference,
    Scope,
    Value,
    dotted_parts,
    last_name,
    reference_in,
)
from apidefgen.pysource.imports import read_imports
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import Method, Package
from apidefgen.source import Location

_BLOCKS = "body", "orelse", "finalbody"
_SELF = ("self",), ("cls",)
_WRAPPING = "__call__", "__get__"
#: These go around the name of a definition, so that it can be replaced by a number.
_MARKS = "⟦⟧"
_MARKED = re.compile(r"⟦([\w.]+)⟧")
_WITHOUT_A_BODY = [ast.Expr(ast.Constant(...))]


class Binding(NamedTuple):
    """A name in a module or class."""

    scope: Scope
    name: str

    @classmethod
    def of(cls, definition: Definition) -> "Binding":
        """Return the name that a definition has where it is defined."""
        return cls(definition.parent, definition.short_name)

    @property
    def full_name(self) -> str:
        return f"{self.scope.name}.{self.name}"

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


class _Use(NamedTuple):
    """A definition that some code names."""

    binding: Binding
    #: Whether the code may call it.
    runs: bool
    #: Whether it is a function or class that is only passed around, so its body tells what it is.
    is_passed: bool = False


class _Written(NamedTuple):
    """The normal form of some code. The names of the package's definitions are in `_MARKS`."""

    text: str
    trees: list[ast.AST]
    uses: list[_Use]


class Normalizer:
    """Makes the `Code` of one version of a package, and writes each definition only once."""

    def __init__(self, package: Package, public: Collection[object]) -> None:
        """`public` has the definitions that are compared under names of their own."""
        self.package, self.public = package, public
        self._codes: dict[object, Code] = {}
        self._definitions: dict[tuple[Binding, bool], _Written] = {}

    def code(
        self,
        scope: Scope,
        nodes: Sequence[ast.expr | ast.stmt],
        subject: str = "",
        *,
        is_called: bool = False,
    ) -> "Code":
        """Return the code of some nodes. See `Code` for the arguments."""
        key = scope, *nodes, subject, is_called
        if key not in self._codes:
            self._codes[key] = Code(self, scope, nodes, subject, is_called)
        return self._codes[key]

    def definition(self, binding: Binding, runs: bool) -> _Written:
        """Return the normal form of a name's statements, with function bodies if it `runs`."""
        if (binding, runs) not in self._definitions:
            written = _Writer(self).write(binding.statements, binding, runs)
            self._definitions[binding, runs] = written
        return self._definitions[binding, runs]


@dataclass(frozen=True, eq=False)
class Code:
    """Some expressions or statements, whose meaning can be compared between two versions.

    The normal form has no comments, docstrings or annotations. Constants are replaced by their
    values, and other names are written in full. The package's own definitions that the code uses
    come after it: the functions that it may call with their bodies, and classes without.

    For example, the code of `@retry(LIMIT)` is `acme.tools.retry(3)`, and then all of `retry`.
    """

    normalizer: Normalizer
    scope: Scope
    nodes: Sequence[ast.expr | ast.stmt]
    #: The name that the statements are about. Their other parts are left out.
    subject: str
    #: Whether Python calls what the nodes evaluate to or define, as it does with a decorator.
    is_called: bool

    @property
    def location(self) -> Location:
        """Return where the code starts."""
        first = self.nodes[0]
        return self.scope.module.locate(first) if hasattr(first, "lineno") else self.scope.location

    @cached_property
    def text(self) -> str:
        """Return the normal form of the code itself."""
        return without_marks(self._own.text)

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Return the normal form of each definition that the code uses, by its full name."""
        used = self._closure(is_anonymous=False)
        return {each.full_name: without_marks(written.text) for each, written in used.items()}

    @cached_property
    def full_text(self) -> str:
        """Return `text`, followed by the definitions."""
        return "\n".join(dict.fromkeys([self.text, *self.definitions.values()]))

    @property
    def trees(self) -> list[ast.AST]:
        """Return the syntax trees of `full_text`. A full name is one `Name` in them."""
        written = self._own, *self._closure(is_anonymous=False).values()
        return [tree for each in written for tree in each.trees]

    def is_same(self, other: "Code") -> bool:
        """Return whether both mean the same, even if the definitions were moved or renamed."""
        match self.nodes, other.nodes:
            case [ast.Constant(ours)], [ast.Constant(theirs)]:  # Most defaults are.
                return type(ours) is type(theirs) and ours == theirs
        return self.full_text == other.full_text or self._anonymous == other._anonymous

    @cached_property
    def _own(self) -> _Written:
        binding = Binding(self.scope, self.subject)
        return _Writer(self.normalizer).write(self.nodes, binding, self.is_called)

    @cached_property
    def _anonymous(self) -> str:
        """Return the normal form with numbers for names, and the code behind every number."""
        numbers: dict[str, int] = {}
        written = self._own, *self._closure(is_anonymous=True).values()
        text = "\n".join(each.text for each in written)
        return _MARKED.sub(lambda name: f"#{numbers.setdefault(name[0], len(numbers))}", text)

    def _closure(self, *, is_anonymous: bool) -> dict[Binding, _Written]:
        """Return the definitions that the code uses, at any depth, in the order of first use."""
        found: dict[Binding, _Written] = {}
        own, seen = Binding(self.scope, self.subject), set()
        pending = deque(self._own.uses)
        while pending:
            binding, runs, is_passed = pending.popleft()
            is_public = binding.scope.members.get(binding.name) in self.normalizer.public
            if is_passed and is_public and not is_anonymous:
                continue  # It has findings of its own.
            runs = runs or (is_passed and is_anonymous)
            if binding == own or (binding, runs) in seen or (binding, True) in seen:
                continue
            seen.add((binding, runs))
            found[binding] = self.normalizer.definition(binding, runs)
            pending += found[binding].uses
        return found


def without_marks(text: str) -> str:
    """Return a part of a normal form as plain code."""
    return _MARKED.sub(r"\1", text)


def are_same(old: Sequence[Code], new: Sequence[Code]) -> bool:
    """Return whether two lists have code of the same meaning, in the same order."""
    return len(old) == len(new) and all(map(Code.is_same, old, new))


def is_dispatched_to(node: ast.AST) -> bool:
    """Return whether a function has a decorator like `@convert.register`."""
    decorators = (getattr(each, "func", each) for each in getattr(node, "decorator_list", []))
    return any(isinstance(each, ast.Attribute) and each.attr == "register" for each in decorators)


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
    """Writes the normal form of some code, and notes the definitions that it names."""

    def __init__(self, normalizer: Normalizer) -> None:
        self._package, self._public = normalizer.package, normalizer.public
        self._uses: list[_Use] = []

    def write(self, nodes: Sequence[ast.expr | ast.stmt], subject: Binding, runs: bool) -> _Written:
        scope, place = subject.scope, _Place(subject.scope, runs, runs)
        try:
            trees = [self._visit(_about(node, subject.name), place) for node in nodes]
            text = "\n".join(ast.unparse(ast.fix_missing_locations(each)) for each in trees)
        except (RecursionError, ValueError):  # A sum of hundreds of terms, or a huge integer.
            source = scope.module.source.text or ""
            text = "\n".join(ast.get_source_segment(source, node) or "" for node in nodes)
            return _Written(text, [], self._uses)
        if runs and isinstance(scope, Class):  # A method may call the others.
            members = self._package.members(scope)
            for node in (each for outer in nodes for each in ast.walk(outer)):
                if isinstance(node, ast.Attribute) and dotted_parts(node.value) in _SELF:
                    self._use(members.get(node.attr), runs=True)
        return _Written("\n".join(filter(None, text.splitlines())), trees, self._uses)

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
            case ast.Call():
                place = place._replace(runs=True)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                place = place._replace(variables=self._variables(node, place))
        if not isinstance(node, ast.AST):
            return node
        copy = type(node)(**{key: self._visit(each, place) for key, each in ast.iter_fields(node)})
        if isinstance(copy, ast.BinOp) and _is_literal(copy.left) and _is_literal(copy.right):
            return normal_form(self._package, place.scope, copy)
        return copy

    def _function(self, node: FunctionNode | ast.Lambda, place: _Place) -> ast.AST:
        arguments = self._visit(node.args, place)
        if is_dispatched_to(node):  # Its annotations select it.
            for written, declared in zip(arguments.args, node.args.args, strict=True):
                written.annotation = self._visit(declared.annotation, place)
        inside = _Place(place.scope.module, True, True, self._variables(node, place))
        if isinstance(node, ast.Lambda):
            return ast.Lambda(arguments, self._visit(node.body, inside))
        body = self._visit(without_docstring(node.body), inside) if place.keeps_bodies else []
        decorators = self._visit(node.decorator_list, place._replace(runs=True))
        fields: dict[str, Any] = dict(
            ast.iter_fields(node), args=arguments, decorator_list=decorators, returns=None
        )
        fields.update(name=self._defined_name(node.name, place), body=body or _WITHOUT_A_BODY)
        return type(node)(**fields)

    def _class(self, node: ast.ClassDef, place: _Place) -> ast.AST:
        """Write a class. Its methods keep their bodies only if it can wrap a function or class."""
        attributes = frozenset(_stored_names(node.body))
        keeps_bodies = place.keeps_bodies and _can_wrap(node)
        inside = place._replace(attributes=attributes, runs=False, keeps_bodies=keeps_bodies)
        body = self._visit(without_docstring(node.body), inside)
        running = place._replace(runs=True)
        fields: dict[str, Any] = dict(ast.iter_fields(node), body=body or _WITHOUT_A_BODY)
        fields.update(
            name=self._defined_name(node.name, place),
            bases=self._visit(node.bases, place),
            keywords=self._visit(node.keywords, running),
            decorator_list=self._visit(node.decorator_list, running),
        )
        return ast.ClassDef(**fields)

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
            elif isinstance(each, ast.Global):
                variables = {name: to for name, to in variables.items() if name not in each.names}
        return variables

    def _constant(self, node: ast.expr, place: _Place) -> ast.expr | None:
        """Return the value of a name, if it is certain and has no names in it."""
        if not isinstance(self._package.resolve(place.scope, node), Value):
            return None
        value = normal_form(self._package, place.scope, node)
        return None if any(isinstance(each, ast.Name) for each in ast.walk(value)) else value

    def _name(self, node: ast.Name | ast.Attribute, place: _Place) -> ast.expr:
        first, *attributes = dotted_parts(node)
        variables = place.variables or {}
        is_read = isinstance(node.ctx, ast.Load)
        if imported := variables.get(first):
            name = self._reference((*imported, *attributes), place.runs)
        elif first in variables or first in (place.attributes or ()):
            name = ".".join([first, *attributes])
        elif not (is_read or attributes):
            name = _marked(Binding(place.scope, first))
        elif is_read and (constant := self._constant(node, place)):
            return constant
        else:
            name = self._reference(reference_in(place.scope, node), place.runs)
            name += _time_of_use(node, first, place)
        return ast.Name(name, node.ctx)

    def _defined_name(self, name: str, place: _Place) -> str:
        is_local = place.variables is not None or place.attributes is not None
        return name if is_local else _marked(Binding(place.scope, name))

    def _reference(self, reference: Reference, runs: bool) -> str:
        """Return the name for what a reference leads to, and queue the definitions on the way."""
        target, rest, steps = self._package.names.follow(reference)
        self._uses += [
            _Use(each, runs) for each in map(Binding._make, steps) if each.later_statements
        ]
        if isinstance(target, Class) and rest:
            member = self._package.members(target).get(rest[0])
            if member and not _is_numbered(member, rest):
                self._use(member, runs)
                return ".".join([self._class_name(target), *rest])
            if member:
                self._uses.append(_Use(Binding.of(target), runs=False))
        if isinstance(target, Value) and rest and runs:  # As in `@registry.add`.
            for each in self._package.objects(reference):
                self._use(each.function if isinstance(each, Method) else None, runs)
        if isinstance(target, Definition):
            self._use(target, runs)
            name = self._class_name(target) if isinstance(target, Class) else None
            return ".".join([name or _marked(Binding.of(target)), *rest])
        if isinstance(target, Missing) and target.module.name != reference[0]:
            return ".".join([target.module.name, target.name, *rest])
        return ".".join([target.name, *rest])

    def _use(self, definition: Definition | None, runs: bool) -> None:
        match definition:
            case Class(node=node) if definition in self._public and not (runs and _can_wrap(node)):
                return  # It has findings of its own.
        if definition:
            is_passed = not (runs or isinstance(definition, Value))
            self._uses.append(_Use(Binding.of(definition), runs, is_passed))

    def _class_name(self, class_: Class) -> str:
        """Return the name of a class. A public one is known by its own name, wherever it is."""
        return class_.short_name if class_ in self._public else _marked(Binding.of(class_))


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _time_of_use(node: ast.expr, variable: str, place: _Place) -> str:
    """Return a suffix like `@1` for a variable that is read after only one of its statements."""
    statements = place.scope.module.bindings.get(variable, [])
    if place.variables is not None or len(statements) < 2:
        return ""
    earlier = sum(each.lineno <= node.lineno for each in statements)
    return f"@{earlier}" if earlier < len(statements) else ""


def _marked(binding: Binding) -> str:
    return f"{_MARKS[0]}{binding.full_name}{_MARKS[1]}"


def _can_wrap(node: ast.ClassDef) -> bool:
    """Return whether a class may be a decorator or a metaclass, whose methods shape an API."""
    is_metaclass = any(last_name(base).endswith(("type", "Meta")) for base in node.bases)
    return is_metaclass or any(getattr(each, "name", "") in _WRAPPING for each in node.body)


def _is_numbered(member: Definition, attributes: tuple[str, ...]) -> bool:
    """Return whether this may be the value of an enum's `auto()`, which the others decide."""
    return len(attributes) > 1 and isinstance(getattr(member, "expression", None), ast.Call)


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
