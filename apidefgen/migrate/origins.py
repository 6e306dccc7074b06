"""Tells where the value of an expression can come from: the package, something else, or either.

It answers for any expression. What it does not understand is unknown, and never something else.
"""

from __future__ import annotations

import builtins
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.model import Plan, is_within
from apidefgen.diagnostics import Diagnostics
from apidefgen.migrate.import_graph import Found, ImportGraph
from apidefgen.migrate.imports import UNKNOWN_PACKAGE, WrittenImport, read_imports
from apidefgen.migrate.parsed import ParsedCode, decode_python
from apidefgen.migrate.scopes import Assignment
from apidefgen.migrate.tree import children, is_none, last_word, members_of


class Kind(IntEnum):
    """What a value can be. Of several possibilities, the largest one counts."""

    #: A part of another library.
    FOREIGN = 0
    #: A literal, a function or an object that is not from the package. Its attributes may be.
    OTHER = 1
    #: Any object, but not a module.
    RESULT = 2
    #: Anything, such as a parameter.
    UNKNOWN = 3
    #: An object that the package had a part in making.
    OBJECT = 4
    #: The package, or a module, function, class or constant in it.
    PACKAGE = 5


ANY_CLASS = ""


class Origin(NamedTuple):
    """What the code shows about a value."""

    kind: Kind
    #: The full dotted name that it has, if it was imported.
    name: str = ""
    #: The package's classes that it can be an instance of. `ANY_CLASS` stands for all of them.
    classes: frozenset[str] = frozenset()
    #: The attributes that the user's own class gives it.
    own_members: frozenset[str] = frozenset()
    #: Whether the value is a class. The other fields then describe its instances.
    is_class: bool = False


_OPEN = frozenset([ANY_CLASS])
_OTHER = Origin(Kind.OTHER)
#: A tensor or an array, whose elements and arithmetic give further arrays.
_ARRAY = Origin(Kind.FOREIGN, own_members=frozenset(["dtype", "shape"]))
_RESULT, _UNKNOWN, _OBJECT, _PACKAGE = (Origin(kind, "", _OPEN) for kind in list(Kind)[2:])

_LITERALS = (
    *(cst.BaseNumber, cst.BaseString, cst.Tuple, cst.BaseList, cst.BaseSet, cst.BaseDict),
    *(cst.GeneratorExp, cst.Lambda, cst.Ellipsis),
)
_IMPORTERS = {"__import__", "import_module", "importorskip", "module_from_spec", "resolve_name"}
#: The builtin functions that can return one of their arguments, or a part of one.
_PASSING_BUILTINS = {"abs", "anext", "getattr", "max", "min", "next", "pow", "round", "sum"}
#: The package's classes can derive from those of these libraries, or fit their protocols.
_LIBRARIES_OF_BASES = {"abc", "collections", "keras", "tensorflow", "tf_keras", "typing"}
_CONCRETE_TYPES = {"Dict", "List", "Set", "Tensor", "Tuple", "Variable"}
#: The functions of NumPy and TensorFlow, without those that load or pass on any object.
_GIVES_AN_ARRAY = re.compile(
    r"(numpy|tensorflow)\.(?!.*(keras|load|nest|function|cond|case|choice))"
)
#: How many parsed modules to keep for the files that import them.
_KEPT_MODULES = 64


def _either(origins: Iterable[Origin]) -> Origin:
    """Return the origin of a value that has one of several origins."""
    distinct = set(origins) or {_OTHER}
    kind = max(each.kind for each in distinct)
    possible = [each for each in distinct if each.kind >= min(kind, Kind.RESULT)]
    if len(possible) == 1:
        return possible[0]
    names = {each.name for each in possible if each.kind is kind}
    return Origin(
        kind,
        names.pop() if len(names) == 1 else "",
        frozenset().union(*(each.classes for each in possible)),
        frozenset.intersection(*(each.own_members for each in possible)),
    )


def _part_of(origins: Iterable[Origin]) -> Origin:
    """Return the origin of a value that is computed from others, or taken out of one."""
    return _OBJECT if any(each.kind >= Kind.OBJECT for each in origins) else _RESULT


def _looks_like_a_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()


class Program:
    """All of the user's code. It follows a name from the module that imports it to its value."""

    def __init__(self, plan: Plan, files: ImportGraph | None = None) -> None:
        self.plan = plan
        self.files = files or ImportGraph(plan.package, {})
        self._exports: dict[tuple[str, str], Origin | None] = {}
        self._origins_in = lru_cache(_KEPT_MODULES)(self._read)

    def export(self, path: str, name: str) -> Origin | None:
        """Return the origin of a module's global variable, or None if it has none of that name."""
        if (path, name) not in self._exports:
            self._exports[path, name] = None  # Modules can import each other.
            origins = self._origins_in(path)
            self._exports[path, name] = origins.of_global(name) if origins else _PACKAGE
        return self._exports[path, name]

    def _read(self, path: str) -> Origins | None:
        source, _ = decode_python(path, self.files.content(path), Diagnostics())
        if source is None:
            return None
        try:
            code = ParsedCode(source)
        except SyntaxError:
            return None
        return Origins(code, list(read_imports(code, self.files.package_of(path))), self)


class Origins:
    """The origins of the expressions of one module."""

    def __init__(
        self, code: ParsedCode, imports: Sequence[WrittenImport], program: Program
    ) -> None:
        self._code, self._program, self._plan = code, program, program.plan
        self._path = os.path.abspath(code.source.path)
        self._imports: dict[cst.CSTNode, WrittenImport] = {each.node: each for each in imports}
        self._stars = [each.value.target for each in imports if each.value.variable == "*"]
        self._known: dict[object, Origin] = {}
        # In this order, a long chain of variables needs no deep recursion.
        for assignment in code.scopes.assignments:
            if code.value_assigned_to(assignment.node):
                self._of_assignments([assignment])

    def of(self, node: cst.CSTNode) -> Origin:
        if node not in self._known:
            self._known[node] = _UNKNOWN  # An attribute or variable can be defined by itself.
            origin = self._evaluate(node)
            is_unknown = origin.kind >= Kind.RESULT and not (origin.name or origin.own_members)
            if is_unknown and self._is_package_word(node):
                origin = self._imported(last_word(node))
            self._known[node] = origin
        return self._known[node]

    def of_global(self, name: str) -> Origin | None:
        """Return the origin of a global variable, or None if the module has none of that name."""
        if variable := self._code.scopes.module.variables.get(name):
            return self._of_assignments(variable.assignments)
        if "__getattr__" in self._code.scopes.module.variables:
            return _PACKAGE
        return self._from_stars(name)

    @cached_property
    def imports_dynamically(self) -> bool:
        """Return whether the module imports by a computed name, so that any value may be one."""
        names = (self.of(node).name for node in self._code.values if last_word(node))
        return any(name == "sys.modules" or name.rpartition(".")[2] in _IMPORTERS for name in names)

    def _is_package_word(self, node: cst.CSTNode) -> bool:
        return last_word(node) == self._plan.package.partition(".")[0]

    def _evaluate(self, node: cst.CSTNode) -> Origin:
        match node:
            case cst.Name():
                assignments = self._code.scopes.assignments_of(node)
                return self._of_assignments(assignments) if assignments else self._unbound(node)
            case cst.Attribute():
                return self._attribute(node)
            case cst.Call():
                return self._call(node)
            case cst.Subscript(value=value) if self.of(value).name == "sys.modules":
                return self._named_by(children(node.slice[0].slice)) or _PACKAGE
            case cst.Subscript(value=value) if self.of(value).kind is Kind.PACKAGE:
                return _OBJECT if self.of(value).name else _PACKAGE
            case cst.Subscript(value=value) if self.of(value) == _ARRAY:
                return _ARRAY
            case cst.BinaryOperation() | cst.UnaryOperation() if self._is_numeric(node):
                return _ARRAY
            case cst.IfExp(body=first, orelse=second) | cst.BooleanOperation(first, right=second):
                return _either([self.of(first), self.of(second)])
            case cst.NamedExpr(value=value) | cst.Await(expression=value):
                return self.of(value)
        if isinstance(node, _LITERALS):
            return _OTHER
        parts = (each for each in children(node) if isinstance(each, cst.BaseExpression))
        return _part_of(map(self.of, parts))

    def _is_numeric(self, node: cst.CSTNode) -> bool:
        """Return whether an expression is made of nothing but numbers and arrays."""
        match node:
            case cst.BinaryOperation(left=left, right=right):
                return self._is_operand(left) and self._is_operand(right)
            case cst.UnaryOperation(expression=value):
                return self._is_operand(value)
            case cst.Tuple(elements=items) | cst.List(elements=items):
                return all(self._is_numeric(each.value) for each in items)
        return self._is_operand(node)

    def _is_operand(self, node: cst.CSTNode) -> bool:
        return isinstance(node, cst.BaseNumber) or self.of(node) == _ARRAY

    # Imports

    def _imported(self, name: str) -> Origin:
        """Return the origin of the module, or name in one, that has a full dotted name."""
        plan = self._plan
        if plan.covers(name):
            return Origin(Kind.PACKAGE, name, _OPEN)
        if is_within(name, plan.new_package):  # An earlier run rewrote this import.
            return Origin(Kind.OTHER, name)
        found = self._find(name)
        if found is None:
            return Origin(Kind.FOREIGN, name)
        if not found.rest:
            return Origin(Kind.OTHER, name)
        if not self._program.files.uses_package(found.path):
            if _looks_like_a_class(found.rest[-1]):
                return _OTHER._replace(is_class=True)
            return Origin(Kind.FOREIGN, name) if is_within(plan.package, name) else _RESULT
        origin = self._program.export(found.path, found.rest[0]) or _RESULT
        for word in found.rest[1:]:
            origin = self._imported(f"{origin.name}.{word}") if origin.name else _part_of([origin])
        return origin

    def _find(self, name: str) -> Found | None:
        files, level = self._program.files, len(name) - len(name.lstrip(UNKNOWN_PACKAGE))
        if level:
            return files.find_relative(name[level + 1 :], level, self._path)
        return files.find(name, self._path)

    def _from_stars(self, name: str) -> Origin | None:
        """Return the origin of a name that a star import may provide."""
        origins = []
        for module in self._stars:
            if self._plan.covers(module):
                origins.append(self._imported(f"{module}.{name}"))
            elif not (found := self._find(module)):
                continue
            elif self._program.files.uses_package(found.path):
                origins += filter(None, [self._program.export(found.path, name)])
        return _either(origins) if origins else None

    def _unbound(self, node: cst.Name) -> Origin:
        """Return the origin of a name that the module does not assign."""
        origin = self._from_stars(node.value)
        if not hasattr(builtins, node.value):
            is_package = self._is_package_word(node)
            return self._imported(node.value) if is_package else origin or _UNKNOWN
        # A star import of the package seems to provide every name.
        if origin and (not origin.name or self._plan.function_at(origin.name)):
            return origin
        return Origin(Kind.FOREIGN, f"builtins.{node.value}")

    def _named_by(self, values: Iterable[cst.CSTNode]) -> Origin | None:
        """Return the module that one of some strings names, as in `LazyLoader("acme")`."""
        for value in values:
            name = value.raw_value if isinstance(value, cst.SimpleString) else ""
            if self._plan.covers(name) and not self._plan.function_at(name):
                return self._imported(name)
        return None

    # Variables

    def _of_assignments(self, assignments: Sequence[Assignment]) -> Origin:
        key = assignments[0], len(assignments)
        if key not in self._known:
            self._known[key] = _UNKNOWN
            self._known[key] = _either(map(self._assigned, assignments))
        return self._known[key]

    def _assigned(self, assignment: Assignment) -> Origin:
        code, node = self._code, assignment.node
        if isinstance(node, cst.ImportAlias):
            written = self._imports[node].value
            origin = self._imported(written.target)
            # As in `from compat import acme`, where `compat` is not among the files.
            is_package = written.is_from and written.path.endswith(f".{self._plan.package}")
            if is_package and origin.kind in (Kind.FOREIGN, Kind.RESULT):
                return self._imported(self._plan.package)
            return origin
        if isinstance(node, cst.FunctionDef):
            return _OTHER
        if isinstance(node, cst.ClassDef):
            return self._instance_of(node)._replace(is_class=True)
        annotation, value = code.annotation_of(assignment), code.value_assigned_to(assignment.node)
        if annotation and (origin := self._of_type(annotation)).kind is not Kind.UNKNOWN:
            return origin
        if isinstance(node, cst.Param):
            return self._parameter(node)
        if value:
            return self.of(value)
        for owner in code.ancestors(node):
            match owner:
                case cst.For(iter=whole) | cst.CompFor(iter=whole) | cst.Assign(value=whole):
                    return _ARRAY if self.of(whole) == _ARRAY else _part_of([self.of(whole)])
                case cst.WithItem(item=whole):
                    is_file = isinstance(whole, cst.Call) and last_word(whole.func) == "open"
                    origin = self.of(whole)
                    return origin if is_file else _either([origin, _part_of([origin])])
                case cst.BaseStatement():
                    break
        return _RESULT

    def _parameter(self, parameter: cst.Param) -> Origin:
        code = self._code
        function = code.parent(code.parent(parameter))
        if isinstance(function, cst.FunctionDef) and children(function.params)[0] is parameter:
            cls = code.owner_of(function)
            decorators = {last_word(each.decorator) for each in function.decorators}
            if cls and "staticmethod" not in decorators:
                return self._instance_of(cls)._replace(is_class="classmethod" in decorators)
        return _either([_UNKNOWN, *([self.of(parameter.default)] if parameter.default else [])])

    def _of_type(self, annotation: cst.CSTNode) -> Origin:
        """Return the origin of the values that an annotation allows."""
        match annotation:
            case cst.Name(value="None"):
                return _OTHER
            case cst.BinaryOperation(left=left, right=right):
                return _either([self._of_type(left), self._of_type(right)])
            case cst.Subscript(value=value) if last_word(value) in ("Optional", "Union"):
                return _either(self._of_type(children(each.slice)[0]) for each in annotation.slice)
            case cst.Subscript(value=value):
                return self._of_type(value)
        origin, word = self.of(annotation), last_word(annotation)
        if origin.kind is Kind.PACKAGE and origin.name:
            return Origin(Kind.OBJECT, "", _OPEN | {origin.name})
        if origin.is_class:
            return origin._replace(is_class=False)
        is_base = origin.name.partition(".")[0] in _LIBRARIES_OF_BASES or word in ("object", "type")
        is_concrete = origin.kind is Kind.FOREIGN and (word in _CONCRETE_TYPES or not is_base)
        return _OTHER if is_concrete else _UNKNOWN

    # Classes and attributes

    def _instance_of(self, cls: cst.ClassDef) -> Origin:
        inherited, members = self._inherited(cls), members_of(cls)
        if any(last_word(base.value) == "Protocol" for base in cls.bases):
            return _UNKNOWN
        if "__getattr__" in members or "__new__" in members:
            inherited = _either([inherited, _RESULT])
        own = inherited.own_members.union(members)
        if inherited.kind is Kind.RESULT:
            own = own.union(["__init__"], self._stored)
        return inherited._replace(own_members=own)

    def _inherited(self, cls: cst.ClassDef) -> Origin:
        """Return the origin of an instance of a class, as far as its bases decide it."""
        values = (
            base.value for base in cls.bases if last_word(base.value) not in ("ABC", "object")
        )
        bases = [
            self.of(each.value if isinstance(each, cst.Subscript) else each) for each in values
        ]
        # What other code computes, as `namedtuple` does, is not a class of the package.
        origins = [
            _OTHER if base == _RESULT else self._made_by(base, is_class=True) for base in bases
        ]
        own = frozenset().union(*(each.own_members for each in origins))
        if all(each.kind is Kind.RESULT for each in origins):
            # It may be a mixin, whose other attributes come from the other bases of a subclass.
            return _RESULT._replace(own_members=own)
        decisive = (each for each in origins if each.kind is not Kind.RESULT)
        return _either(decisive)._replace(name="", own_members=own)

    @cached_property
    def _stored(self) -> dict[str, list[cst.BaseExpression | None]]:
        """Return the values that the module assigns to each attribute. None is any value."""
        code, stored = self._code, defaultdict(list)
        for node in code.nodes(cst.Attribute):
            if code.is_assigned(node):
                value = code.value_assigned_to(node)
                stored[node.attr.value].append(None if is_none(value) else value)
        for each in code.scopes.assignments:
            is_member = code.scopes.variable_of(each.node).scope.is_class
            if is_member and isinstance(each.node, cst.Name):
                value = code.value_assigned_to(each.node)
                stored[each.node.value].append(None if is_none(value) else value)
        return stored

    def _stored_in(self, attribute: str) -> Origin:
        if attribute not in self._known:
            self._known[attribute] = _UNKNOWN
            values = self._stored[attribute]
            self._known[attribute] = _either(self.of(each) if each else _RESULT for each in values)
        return self._known[attribute]

    def _attribute(self, node: cst.Attribute) -> Origin:
        owner, word = self.of(node.value), node.attr.value
        if owner.name:
            origin = self._imported(f"{owner.name}.{word}")
            is_replaced = origin.kind < Kind.PACKAGE and word in self._stored
            return _either([origin, self._stored_in(word)]) if is_replaced else origin
        if word == "__class__":
            return owner._replace(is_class=True)
        if word in self._stored and last_word(node.value) == "self":
            return self._stored_in(word)
        if owner.kind is Kind.OTHER or (word in owner.own_members and owner != _ARRAY):
            origin = _UNKNOWN
        else:
            origin = Origin(owner.kind, "", _OPEN) if owner.kind else Origin(Kind.FOREIGN)
        return _either([origin, self._stored_in(word)]) if word in self._stored else origin

    # Calls

    def _made_by(self, callee: Origin, is_class: bool) -> Origin:
        """Return the origin of a call's result, as far as the callee alone decides it."""
        if callee.is_class:
            return callee._replace(is_class=False)
        if callee.kind is Kind.PACKAGE and self._plan.knows_members_of(callee.name):
            return Origin(Kind.OBJECT, "", frozenset([callee.name]))
        function = self._plan.function_at(callee.name)
        if (function and function.op) or (is_class and callee.kind is Kind.FOREIGN):
            return _OTHER
        return _part_of([callee])

    def _call(self, call: cst.Call) -> Origin:
        callee, word = self.of(call.func), last_word(call.func)
        values = [argument.value for argument in call.args]
        arguments = [self.of(value) for value in values]
        is_builtin = callee.name == f"builtins.{word}"
        if callee.kind is not Kind.PACKAGE or not callee.name:
            if module := self._named_by(values):
                return module
            if word in (*_IMPORTERS, "eval", "globals") and callee.kind is Kind.FOREIGN:
                return _PACKAGE
        if is_builtin and word == "super":
            classes = (
                each for each in self._code.ancestors(call) if isinstance(each, cst.ClassDef)
            )
            cls = next(classes, None)
            if values and not (cls and last_word(values[0]) == cls.name.value):
                return arguments[-1]._replace(own_members=frozenset())  # It may skip any of those.
            return self._inherited(cls) if cls else _RESULT
        if is_builtin and word == "type" and len(arguments) == 1:
            return arguments[0]._replace(name="", is_class=True)
        if is_builtin and word not in _PASSING_BUILTINS:
            return _OTHER
        if callee.kind is Kind.FOREIGN and _GIVES_AN_ARRAY.match(callee.name):
            if not _looks_like_a_class(word):
                return _ARRAY
            if all(each.kind < Kind.RESULT for each in arguments):  # A `Checkpoint` keeps them.
                return Origin(Kind.FOREIGN)
            return _OTHER
        # Without a name, a path or an object, another library has nothing to look up or pass on.
        if (
            callee.kind is Kind.FOREIGN
            and callee.name
            and values
            and all(map(self._is_numeric, values))
        ):
            return _OTHER
        origin = self._made_by(callee, _looks_like_a_class(word))
        is_exact = callee.is_class or (callee.kind is Kind.PACKAGE and callee.name)
        if is_exact or all(each.kind < Kind.OBJECT for each in arguments):
            return origin
        # Any other function may return its argument, or an object that stands for it. If that
        # has a known class, passing it was reported already.
        is_opaque = any(each.kind is Kind.OBJECT and each.classes == _OPEN for each in arguments)
        return _OBJECT if is_opaque else _either([origin, _RESULT])
