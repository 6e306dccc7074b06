"""Finds what griffe skips: the names that code uses, and the gradients that it registers."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable
from importlib.util import resolve_name
from typing import Any, NamedTuple, TypeAlias

from apidefgen.source import Location, Source

DottedName: TypeAlias = tuple[str, ...]
DefinitionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

#: TensorFlow's ways to register an op's gradient, or to register that it has none.
_REGISTRATIONS = {"RegisterGradient", "no_gradient", "NoGradient", "NotDifferentiable"}
_MISSING_NAME_ERRORS = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception"}
#: The fields of syntax nodes that hold no code that runs.
_SKIPPED_FIELDS = {"ctx", "op", "ops", "annotation", "returns", "type_comment", "type_params"}


class Arguments(NamedTuple):
    """The arguments of a call."""

    positional: int
    keywords: tuple[str, ...]
    #: Whether `*` or `**` passes more arguments.
    has_stars: bool


class Use(NamedTuple):
    """An import, or a use of a dotted name."""

    #: From the top-level package, or from `self` or `super` in a method.
    name: DottedName
    line: int
    #: In UTF-8 bytes, as `ast` counts.
    column: int
    #: None if the name is not called here.
    arguments: Arguments | None = None
    #: Whether the code handles the error of a missing name.
    is_guarded: bool = False
    is_import: bool = False


class GradientCall(NamedTuple):
    """A call that registers a gradient."""

    op: ast.expr
    has_gradient: bool


def location_at(source: Source, line: int, column: int) -> Location:
    """Return the location of a position whose column counts UTF-8 bytes."""
    start = source.line_starts[line - 1]
    before = (source.text or "")[start : start + column]
    if not before.isascii():
        column = len(before.encode()[:column].decode(errors="ignore"))
    return Location(source, start + column)


def assigned_exports(statement: ast.stmt) -> ast.expr | None:
    """Return the value that a statement assigns or adds to `__all__`, if it does."""
    match statement:
        case (
            ast.Assign(targets=[ast.Name("__all__")], value=value)
            | ast.AnnAssign(target=ast.Name("__all__"), value=ast.expr() as value)
            | ast.AugAssign(target=ast.Name("__all__"), value=value)
        ):
            return value
    return None


class _Scope:
    """The code of one function or class body, with all that is nested in a function."""

    def __init__(self) -> None:
        self.uses: list[Use] = []
        self.imports: list[Use] = []
        #: The full name that each imported name refers to.
        self.imported: dict[str, DottedName] = {}
        self.assigned: dict[str, ast.AST] = {}
        self.definitions: list[DefinitionNode] = []


class Scan:
    """One pass over a module's syntax tree."""

    def __init__(self, tree: ast.Module, module: DottedName, is_package: bool) -> None:
        self._module = module
        self._parent = ".".join(module if is_package else module[:-1])
        self._is_guarded = False
        #: By the function or class that has them, such as `Dense.call`, or by "" for the module.
        #: Local variables and the attributes of other libraries are left out.
        self.uses: dict[str, list[Use]] = defaultdict(list)
        #: Each function and class outside function bodies, with its name inside the module.
        self.definitions: list[tuple[str, DefinitionNode]] = []
        self.gradient_calls: list[GradientCall] = []
        self.mentions_gradients = False
        #: The names that functions declare as `global`.
        self.globals: dict[str, ast.AST] = {}
        self.top_level = self._scan_scope(tree.body, is_function=False)
        self._finish(self.top_level, "", self_name="")

    def _scan_scope(self, nodes: Iterable[ast.AST], *, is_function: bool) -> _Scope:
        self._scope, self._is_in_function = _Scope(), is_function
        for node in nodes:
            self._visit(node)
        return self._scope

    def _finish(self, scope: _Scope, owner: str, self_name: str) -> None:
        """Record a scope's uses under their full names, and scan the definitions in it."""
        uses = self.uses[owner]
        uses += scope.imports
        imported = self.top_level.imported | scope.imported
        for use in scope.uses:
            first, rest = use.name[0], use.name[1:]
            name: DottedName
            if self_name and rest and first in (self_name, "super"):
                name = ("super" if first == "super" else "self", rest[0])
            elif first in scope.assigned and (owner or first in scope.imported):
                continue  # A local variable, or an import that is assigned again.
            elif first in imported and not self._may_be_op(imported[first] + rest):
                continue
            elif owner and first in scope.imported:
                name = scope.imported[first] + rest
            else:
                name = self._module + use.name
            uses.append(Use(name, *use[1:]))
        for node in scope.definitions:
            qualified = f"{owner}.{node.name}" if owner else node.name
            self.definitions.append((qualified, node))
            if isinstance(node, ast.ClassDef):
                inner = self._scan_scope(node.body, is_function=False)
                inner.assigned.update({each.name: each for each in inner.definitions})
                self._finish(inner, qualified, self_name="")
            else:
                inner = self._scan_scope([node.args, *node.body], is_function=True)
                positional = [*node.args.posonlyargs, *node.args.args]
                self._finish(inner, qualified, positional[0].arg if owner and positional else "")

    def _may_be_op(self, name: DottedName) -> bool:
        return name[0] == self._module[0] or name[:2] == ("tensorflow", "raw_ops")

    def _visit(self, node: ast.AST) -> None:
        # This runs for every node, and `ast.NodeVisitor` takes twice as long.
        if visit := _VISITORS.get(type(node)):
            visit(self, node)
        else:
            self._visit_children(node)

    def _visit_children(self, node: ast.AST) -> None:
        for field in node._fields:
            if field in _SKIPPED_FIELDS:
                continue
            value = getattr(node, field)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    self._visit(child)

    def _visit_constant(self, node: ast.Constant) -> None:
        pass

    def _visit_name(self, node: ast.Name | ast.Attribute, call: ast.Call | None = None) -> None:
        if not isinstance(node.ctx, ast.Load):
            if isinstance(node, ast.Name):
                self._scope.assigned.setdefault(node.id, node)
            else:
                self._visit(node.value)
            return
        if isinstance(node, ast.Name) and self._is_in_function and node.id in self._scope.assigned:
            return  # Most names are local variables.
        parts: list[str] = []
        root: ast.expr = node
        while isinstance(root, ast.Attribute):
            parts.insert(0, root.attr)
            root = root.value
        if isinstance(root, ast.Call) and getattr(root.func, "id", "") == "super":
            root = root.func
        if isinstance(root, ast.Name):
            parts.insert(0, root.id)
            arguments = _arguments(call) if call else None
            use = Use(tuple(parts), node.lineno, node.col_offset, arguments, self._is_guarded)
            self._scope.uses.append(use)
        else:
            self._visit(root)
        if parts[-1] in _REGISTRATIONS:
            self.mentions_gradients = True
            if call and (values := [*call.args, *(each.value for each in call.keywords)]):
                self.gradient_calls.append(GradientCall(values[0], parts[-1] == "RegisterGradient"))

    def _visit_call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Name | ast.Attribute):
            self._visit_name(node.func, node)
        else:
            self._visit(node.func)
        for argument in node.args:
            self._visit(argument)
        for keyword in node.keywords:
            self._visit(keyword.value)

    def _visit_binding(self, node: ast.arg | ast.ExceptHandler | ast.MatchAs) -> None:
        if name := node.arg if isinstance(node, ast.arg) else node.name:
            self._scope.assigned.setdefault(name, node)
        self._visit_children(node)

    def _visit_definition(self, node: DefinitionNode) -> None:
        if self._is_in_function:
            self._scope.assigned.setdefault(node.name, node)
            self._visit_children(node)
            return
        self._scope.definitions.append(node)
        for expression in [*node.decorator_list, *getattr(node, "bases", [])]:
            self._visit(expression)

    def _visit_global(self, node: ast.Global) -> None:
        self.globals.update(dict.fromkeys(node.names, node))

    def _visit_try(self, node: ast.Try) -> None:
        was_guarded = self._is_guarded
        self._is_guarded |= any(map(_handles_missing_names, node.handlers))
        for statement in node.body:
            self._visit(statement)
        self._is_guarded = was_guarded
        for other in [*node.handlers, *node.orelse, *node.finalbody]:
            self._visit(other)

    def _visit_import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = tuple(alias.name.split("."))
            self._scope.imported[alias.asname or name[0]] = name if alias.asname else name[:1]
            self._add_import(name, alias)

    def _visit_import_from(self, node: ast.ImportFrom) -> None:
        written = "." * node.level + (node.module or "")
        try:
            module = tuple(resolve_name(written, self._parent).split("."))
        except ImportError:  # It leads out of the package.
            module = (written,)
        for alias in node.names:
            if alias.name == "*":
                self._add_import(module, alias)
            else:
                self._scope.imported[alias.asname or alias.name] = (*module, alias.name)
                self._add_import((*module, alias.name), alias)

    def _add_import(self, name: DottedName, alias: ast.alias) -> None:
        use = Use(name, alias.lineno, alias.col_offset, None, self._is_guarded, is_import=True)
        self._scope.imports.append(use)


_VISITORS: dict[type[ast.AST], Callable[[Scan, Any], None]] = {
    ast.Constant: Scan._visit_constant,
    ast.Name: Scan._visit_name,
    ast.Attribute: Scan._visit_name,
    ast.Call: Scan._visit_call,
    ast.arg: Scan._visit_binding,
    ast.ExceptHandler: Scan._visit_binding,
    ast.MatchAs: Scan._visit_binding,
    ast.FunctionDef: Scan._visit_definition,
    ast.AsyncFunctionDef: Scan._visit_definition,
    ast.ClassDef: Scan._visit_definition,
    ast.Global: Scan._visit_global,
    ast.Try: Scan._visit_try,
    ast.Import: Scan._visit_import,
    ast.ImportFrom: Scan._visit_import_from,
}


def _arguments(call: ast.Call) -> Arguments:
    positional = sum(not isinstance(each, ast.Starred) for each in call.args)
    keywords = tuple([each.arg for each in call.keywords if each.arg])
    has_stars = positional + len(keywords) < len(call.args) + len(call.keywords)
    return Arguments(positional, keywords, has_stars)


def _handles_missing_names(handler: ast.ExceptHandler) -> bool:
    if handler.type is None:
        return True
    return any(getattr(node, "id", "") in _MISSING_NAME_ERRORS for node in ast.walk(handler.type))
