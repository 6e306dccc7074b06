"""Reads one module with griffe. The code is never run, so this needs no TensorFlow."""

import ast
import inspect
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import decode_source
from pathlib import Path
from typing import Any

import griffe

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.source import Location, Source
from apidefgen.targets.python.modules import decorators
from apidefgen.targets.python.modules.decorators import Decorator
from apidefgen.targets.python.modules.fields import read_fields
from apidefgen.targets.python.modules.model import (
    Docstring,
    Function,
    FunctionKind,
    Parameter,
    Property,
    Registration,
    Unreadable,
    Value,
)
from apidefgen.targets.python.modules.parsed import (
    Alias,
    Member,
    ParsedBase,
    ParsedClass,
    ParsedModule,
)
from apidefgen.targets.python.modules.scanning import (
    DefinitionNode,
    DottedName,
    Scan,
    assigned_exports,
    location_at,
)

_KINDS = {
    griffe.ParameterKind.positional_only: inspect.Parameter.POSITIONAL_ONLY,
    griffe.ParameterKind.positional_or_keyword: inspect.Parameter.POSITIONAL_OR_KEYWORD,
    griffe.ParameterKind.var_positional: inspect.Parameter.VAR_POSITIONAL,
    griffe.ParameterKind.keyword_only: inspect.Parameter.KEYWORD_ONLY,
    griffe.ParameterKind.var_keyword: inspect.Parameter.VAR_KEYWORD,
}
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
#: Calls whose result is never a function or class that users call.
_DATA_CALLS = {"TypeVar", "auto", "compile", "constant", "dict", "field", "float", "frozenset"}
_DATA_CALLS |= {"getLogger", "int", "list", "object", "set", "str", "tuple"}


def parse_module(file: str, package: str, name: DottedName, content: bytes) -> ParsedModule:
    """Read a module. `name` is the path of its file inside the package, without `.py`."""
    is_package = name[-1] == "__init__"
    path = name[:-1] if is_package else name
    source = Source(file)
    try:
        source = Source(file, decode_source(content), content)
        with warnings.catch_warnings(), griffe.logger.disable():
            warnings.simplefilter("ignore")  # Python warns about such things as "\d".
            tree = ast.parse(source.text or "")
            # Only the compiler finds errors such as a `return` outside a function.
            compile(source.text or "", file, "exec", dont_inherit=True)
            return _ModuleReader(source, tree, package, path, is_package).read()
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        found = Diagnostics()
        message = f"this is not valid Python: {getattr(error, 'msg', error)}"
        found.report(rules.INVALID_MODULE, _error_location(error, source, content), message)
        reason = "it is not valid Python"
        return ParsedModule(
            path, is_package, Location(source), unreadable=reason, syntax_error=found[0]
        )


def _error_location(error: Exception, source: Source, content: bytes) -> Location:
    if source.text is None:
        source = Source(source.path, content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
    if isinstance(error, UnicodeDecodeError):
        return source.start_of_line(error.object.count(b"\n", 0, error.start) + 1)
    return source.start_of_line(getattr(error, "lineno", None) or 1)


class _ModuleReader:
    """Converts griffe's objects for one module to our own data."""

    def __init__(
        self, source: Source, tree: ast.Module, package: str, path: DottedName, is_package: bool
    ) -> None:
        self._source, self._package = source, package
        self._path, self._is_package = path, is_package
        self._full_name = (*package.split("."), *path)
        self._tree = tree
        self._scan = Scan(self._tree, self._full_name, is_package)
        self._module = _visit(self._tree, source, self._full_name, is_package)
        self._keras_names: dict[str, Registration] = {}
        self._computed_registrations: list[Unreadable] = []
        # griffe's line is that of the first decorator, except for a property.
        self._nodes = {
            line: node
            for _, node in self._scan.definitions
            for line in [node.lineno, *(each.lineno for each in node.decorator_list)]
        }
        self._conditional = set(
            map(self._path_of, _conditional_definitions(self._tree, self._scan))
        )

    def read(self) -> ParsedModule:
        members, star_imports = self._members()
        listed_names, computed_exports = self._listed_names()
        gradients = dict(self._gradients())
        own_docstring = self._docstring(self._tree, self._path_of(""))
        others = (
            self._docstring(node, self._path_of(name)) for name, node in self._scan.definitions
        )
        is_called_gradients = bool(self._path) and self._path[-1].lstrip("_") == "gradients"
        parsed = ParsedModule(
            path=self._path,
            is_package=self._is_package,
            location=Location(self._source),
            listed_names=listed_names,
            computed_exports=computed_exports,
            members=members,
            star_imports=star_imports,
            uses={self._path_of(name): tuple(uses) for name, uses in self._scan.uses.items()},
            docstring=own_docstring,
            docstrings=tuple(filter(None, [own_docstring, *others])),
            registers_gradients=self._scan.mentions_gradients
            or (is_called_gradients and not self._is_package),
            gradients=gradients,
            keras_names=self._keras_names,
            computed_registrations=tuple(self._computed_registrations),
            unreadable=self._why_names_are_unknown(),
        )
        # griffe links nodes to their parents, and commands run without the garbage collector.
        # This frees most of the tree.
        for _, node in self._scan.definitions:
            node.body.clear()
        return parsed

    # The module

    def _members(self) -> tuple[dict[str, Member], tuple[Alias, ...]]:
        members: dict[str, Member] = {}
        star_imports = []
        for name, member in self._module.members.items():
            if isinstance(member, griffe.Alias):
                location = self._source.start_of_line(member.alias_lineno or 1)
                alias = Alias(tuple(member.target_path.split(".")), location, is_import=True)
                if name.endswith("*"):
                    star_imports.append(alias)
                else:
                    members[name] = alias
            elif isinstance(member, griffe.Class):
                members[name] = self._class(member)
            elif isinstance(member, griffe.Function):
                members[name] = self._function(member)
            elif target := self._target_of(getattr(member, "value", None)):
                members[name] = Alias(target, self._line_of(member), is_import=False)
            else:
                members[name] = self._value(member)
        # griffe skips `from . import a` in an `__init__.py`, and assignments like `a, b = c`.
        for use in self._scan.top_level.imports:
            if self._scan.top_level.imported.get(use.name[-1]) == use.name:
                location = self._source.start_of_line(use.line)
                members.setdefault(use.name[-1], Alias(use.name, location, is_import=True))
        for name, node in (self._scan.globals | self._scan.top_level.assigned).items():
            members.setdefault(name, Value(self._path_of(name), self._location(node)))
        return members, tuple(star_imports)

    def _listed_names(self) -> tuple[dict[str, Location] | None, tuple[Location, ...]]:
        """Return the names in `__all__`, and the locations of its computed parts."""
        values = [value for each in self._tree.body if (value := assigned_exports(each))]
        names, computed = {}, []
        for value in values:
            for item in value.elts if isinstance(value, ast.List | ast.Tuple) else [value]:
                location = self._source.start_of_line(item.lineno)
                match item:
                    case ast.Constant(str(name)) if name.isidentifier() and item is not value:
                        names[name] = location
                    case _:
                        computed.append(location)
        return names if values else None, tuple(computed)

    def _why_names_are_unknown(self) -> str:
        if "__getattr__" in self._module.members:
            return "it has a __getattr__, which computes names"
        for use in self._scan.uses[""]:
            match use.name[len(self._full_name) :]:
                case ("globals" | "locals" | "vars" | "exec" | "setattr" as name,):
                    return f"it calls {name}(), which may define names"
                case ("__all__", method) if use.arguments:
                    return f"it calls __all__.{method}()"
        return ""

    def _gradients(self) -> Iterator[tuple[str, Registration]]:
        path = self._path_of("")
        for op, has_gradient in self._scan.gradient_calls:
            location = self._location(op)
            if (name := self._string(op)) is not None:
                yield name, Registration(path, location, has_gradient)
            else:
                reason = f"it registers a gradient under the computed name {ast.unparse(op)}"
                self._computed_registrations.append(Unreadable(path, reason, location))

    # Definitions

    def _function(self, function: griffe.Function) -> Function:
        node, path = self._nodes[function.lineno or 0], self._relative(function)
        applied = self._decorators(node, function)
        kind = _function_kind(function)
        parameters = tuple(map(_parameter, function.parameters))
        is_bound = kind in (FunctionKind.METHOD, FunctionKind.CLASS_METHOD)
        if is_bound and parameters and parameters[0].kind not in _VARIADIC:
            parameters = parameters[1:]
        return Function(
            path=path,
            location=self._location(node),
            kind=kind,
            parameters=parameters,
            returns=str(function.returns or ""),
            docstring=self._docstring(node, path),
            deprecation=decorators.deprecation(applied, self._string),
            unreadable=self._why_unreadable(path, applied),
        )

    def _class(self, class_: griffe.Class) -> ParsedClass:
        node, path = self._nodes[class_.lineno or 0], self._relative(class_)
        applied = self._decorators(node, class_)
        dataclass = decorators.find(applied, "dataclass")
        return ParsedClass(
            path=path,
            location=self._location(node),
            bases=tuple(ParsedBase(self._base_target(base), str(base)) for base in class_.bases),
            members=dict(self._class_members(class_)),
            fields=dict(read_fields(node, dataclass)),
            is_dataclass=dataclass is not None,
            has_generated_init=dataclass is not None and dataclass.flag("init", default=True),
            docstring=self._docstring(node, path),
            deprecation=decorators.deprecation(applied, self._string),
            unreadable=self._why_unreadable(path, applied),
        )

    def _class_members(
        self, class_: griffe.Class
    ) -> Iterator[tuple[str, Function | Property | Value]]:
        for name, member in class_.members.items():
            if isinstance(member, griffe.Alias):
                continue
            if isinstance(member, griffe.Function):
                yield name, self._function(member)
            elif isinstance(member, griffe.Attribute) and "property" in member.labels:
                yield name, self._property(member, class_)
            elif isinstance(method := _aliased_member(member, class_), griffe.Function):
                yield name, self._function(method)
            elif isinstance(member, griffe.Class):
                yield name, replace(self._value(member), unreadable="it is a nested class")
            else:
                yield name, self._value(member)

    def _property(self, attribute: griffe.Attribute, class_: griffe.Class) -> Property:
        path = self._relative(attribute)
        # An assignment in `__init__` replaces griffe's attribute, so its line is not reliable.
        name = path.removeprefix(self._path_of("")).lstrip(".")
        node = next(node for each, node in self._scan.definitions if each == name)
        return Property(
            path=path,
            location=self._location(node),
            annotation=str(attribute.annotation or ""),
            docstring=self._docstring(node, path),
            deprecation=decorators.deprecation(self._decorators(node, attribute), self._string),
            has_setter=bool(attribute.labels & {"writable", "cached"}),
        )

    def _value(self, member: griffe.Object) -> Value:
        value = member.value if isinstance(member, griffe.Attribute) else None
        is_data = isinstance(value, griffe.ExprCall) and _last_part(value.function) in _DATA_CALLS
        is_computed = isinstance(value, griffe.ExprCall | griffe.ExprLambda) and not is_data
        is_in_module = member.parent is self._module
        return Value(
            path=self._relative(member),
            location=self._line_of(member),
            source=str(value or ""),
            annotation=str(getattr(member, "annotation", None) or ""),
            unreadable="its value is computed" if is_computed and is_in_module else "",
        )

    def _decorators(self, node: DefinitionNode, definition: griffe.Object) -> list[Decorator]:
        """Return a definition's decorators, and record its Keras name if it has one."""
        applied = []
        for each in node.decorator_list:
            written = ast.unparse(each.func if isinstance(each, ast.Call) else each)
            first, dot, rest = written.partition(".")
            try:
                full_name = self._module.resolve(first) + dot + rest
            except griffe.NameResolutionError:
                full_name = written
            is_in_package = full_name.startswith(f"{self._package}.")
            applied.append(Decorator(full_name.rpartition(".")[2], is_in_package, each))
        if registration := decorators.find(applied, "register_keras_serializable"):
            path, location = self._relative(definition), self._location(registration.node)
            if name := decorators.keras_name(registration, node.name, self._string):
                self._keras_names[name] = Registration(path, location)
            else:
                reason = "it is registered with Keras under a computed name"
                self._computed_registrations.append(Unreadable(path, reason, location))
        return applied

    def _why_unreadable(self, path: str, applied: Sequence[Decorator]) -> str:
        if path in self._conditional:
            return "it is defined more than once, under conditions"
        return decorators.why_unreadable(applied)

    # Names, strings and locations

    def _base_target(self, base: str | griffe.Expr) -> DottedName:
        return self._target_of(base.left if isinstance(base, griffe.ExprSubscript) else base)

    def _target_of(self, expression: Any) -> DottedName:
        """Return the full name for an expression like `a.b`, and () for any other expression."""
        if not isinstance(expression, griffe.ExprName | griffe.ExprAttribute):
            return ()
        parts = str(expression).split(".")
        return (*self._full_name, *parts) if all(map(str.isidentifier, parts)) else ()

    def _string(self, node: ast.expr) -> str | None:
        """Return the value of a string literal, or of the module's constant with this name."""
        if isinstance(node, ast.Name):
            constant = self._module.members.get(node.id)
            if isinstance(constant, griffe.Attribute) and isinstance(constant.value, str):
                node = ast.parse(constant.value, mode="eval").body
        return (
            node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
        )

    def _docstring(self, node: DefinitionNode | ast.Module, owner: str) -> Docstring | None:
        # griffe removes the indentation and the first blank lines, which doctest's lines need.
        raw = ast.get_docstring(node, clean=False)
        return None if raw is None else Docstring(raw, self._location(node.body[0]), owner)

    def _path_of(self, name: str) -> str:
        return ".".join([*self._path, name] if name else self._path)

    def _relative(self, definition: griffe.Object) -> str:
        return definition.path.removeprefix(f"{self._package}.")

    def _location(self, node: Any) -> Location:
        return location_at(self._source, node.lineno, node.col_offset)

    def _line_of(self, definition: griffe.Object) -> Location:
        return self._source.start_of_line(definition.lineno or 1)


def _visit(tree: ast.Module, source: Source, name: DottedName, is_package: bool) -> griffe.Module:
    """Run griffe on a tree that is already parsed, since `griffe.visit` would parse it again."""
    parent = None
    for depth, part in enumerate(name[:-1], 1):  # griffe needs these for relative imports.
        parent = griffe.Module(part, filepath=Path(*name[:depth], "__init__.py"), parent=parent)
    file = Path(*name, "__init__.py") if is_package else Path(*name[:-1], f"{name[-1]}.py")
    visitor = griffe.Visitor(name[-1], file, source.text or "", griffe.Extensions(), parent)
    visitor.visit(tree)
    return visitor.current.module


def _conditional_definitions(tree: ast.Module, scan: Scan) -> set[str]:
    """Return the top-level names that several branches of an `if` or `try` define."""
    unconditional = set(tree.body)
    counts = Counter(
        node.name
        for node in scan.top_level.definitions
        if node not in unconditional and not _is_overload(node)
    )
    return {name for name, count in counts.items() if count > 1 or name in scan.top_level.imported}


def _is_overload(node: DefinitionNode) -> bool:
    return any(ast.unparse(each).endswith("overload") for each in node.decorator_list)


def _function_kind(function: griffe.Function) -> FunctionKind:
    if not isinstance(function.parent, griffe.Class):
        return FunctionKind.FUNCTION
    if "staticmethod" in function.labels:
        return FunctionKind.STATIC_METHOD
    return FunctionKind.CLASS_METHOD if "classmethod" in function.labels else FunctionKind.METHOD


def _parameter(parameter: griffe.Parameter) -> Parameter:
    kind = _KINDS[parameter.kind or griffe.ParameterKind.positional_or_keyword]
    default = "" if kind in _VARIADIC else str(parameter.default or "")
    return Parameter(parameter.name, kind, default, str(parameter.annotation or ""), default)


def _aliased_member(member: griffe.Object, class_: griffe.Class) -> object:
    """Return the member that an assignment like `__call__ = call` in a class body names."""
    value = getattr(member, "value", None)
    is_alias = isinstance(value, griffe.ExprName) and "class-attribute" in member.labels
    return class_.members.get(str(value)) if is_alias else None


def _last_part(expression: object) -> str:
    return str(expression).rpartition(".")[2]
