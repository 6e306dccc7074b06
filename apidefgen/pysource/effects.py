"""Finds the statements by which a module may add or change names that it does not define."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apidefgen.memo import once_per_object
from apidefgen.pysource.constants import string_value
from apidefgen.pysource.definitions import (
    Class,
    Definition,
    External,
    Function,
    FunctionNode,
    Module,
    Value,
    dotted_parts,
    last_name,
)
from apidefgen.pysource.exports import changes_exports
from apidefgen.pysource.imports import known_outcome, lazily_imported
from apidefgen.pysource.normalized import (
    Code,
    Normalizer,
    is_dispatched_to,
    without_docstring,
    without_marks,
)
from apidefgen.pysource.package import Package, Target
from apidefgen.pysource.scanning import code_of

_REFLECTION = {"delattr", "eval", "exec", "globals", "locals", "setattr", "sys.modules", "vars"}
_INSTALLERS = {"delattr", "exec", "globals", "setattr"}
_MUTATORS = ".add", ".append", ".extend", ".setdefault", ".update"
_REGISTRATIONS = {"RegisterGradient", "no_gradient", "NoGradient", "NotDifferentiable"}


class Effect(NamedTuple):
    """A statement that no declaration of a name includes, but that may change the API."""

    code: Code
    #: Whether it can only affect the names of its own module.
    is_local: bool
    #: Whether it only registers something, so that a new one breaks nothing.
    is_registration: bool


def effects_of(normalizer: Normalizer, module: Module) -> list[Effect]:
    """Return a module's effects, in order. Loading an op library is understood, so it is none."""
    found, package = [], normalizer.package
    for statement in without_docstring(module.tree.body if module.tree else []):
        if isinstance(statement, ast.If) and known_outcome(statement.test) is False:
            statement = ast.If(statement.test, [ast.Pass()], statement.orelse)
        is_hook = getattr(statement, "name", "") in ("__getattr__", "__dir__")
        code = normalizer.code(module, _parts(package, module, statement), is_called=is_hook)
        nodes = list(_nodes_that_run(statement))
        is_local = is_hook or any(_hides_names(package, module, node) for node in nodes)
        may_replace = is_local or any(_may_patch(normalizer, module, node) for node in nodes)
        if not (may_replace or any(_registers(normalizer, module, node) for node in nodes)):
            continue
        if not _only_loads_ops(package, module, code, nodes):
            found.append(Effect(code, is_local, is_registration=not may_replace))
    return found


def _only_loads_ops(package: Package, module: Module, code: Code, nodes: list[ast.AST]) -> bool:
    """Return whether a statement is a loader. One that installs a wrapper also reaches a loader."""
    if ".load_op_library(" not in code.full_text:
        return False
    if package.copies_op_library(module):
        return True
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.FunctionDef("__getattr__"):
                return False
    names = (getattr(node, "id", "") for tree in code.trees for node in ast.walk(tree))
    return _INSTALLERS.isdisjoint(names)


def is_imported_by_its_parent(package: Package, module: Module) -> bool:
    """Return whether the code of a module's package has an import of the module, or from it."""
    return module.name in _imports_of(package.modules[module.name.rpartition(".")[0]])


@once_per_object
def _imports_of(module: Module) -> set[str]:
    """Return the full names that a module imports, with the modules that they come from."""
    imports = [each.reference for each in code_of(module).uses if isinstance(each.node, ast.alias)]
    return {name for each in imports for name in (each[0], ".".join(each))}


def is_imported_with_its_parent(package: Package, module: Module) -> bool:
    """Return whether importing a module's package may import it too, and so bind its name."""
    if is_imported_by_its_parent(package, module):
        return True
    parent = module.name.rpartition(".")[0]
    pending, seen = [parent], set()
    while pending:
        name = pending.pop()
        if name in seen or name not in package.modules:
            continue
        seen.add(name)
        pending += [name.rpartition(".")[0], *_imports_of(package.modules[name])]
    return module.name in seen or "__getattr__" in package.modules[parent].members


def with_star_sources(package: Package, module: Module) -> list[Module]:
    """Return a module, and those from which it imports `*` at any depth."""
    found = [module]
    for each in found:
        sources = (package.modules.get(star.target[0]) for star in each.star_imports)
        found += (source for source in sources if source and source not in found)
    return found


def _parts(package: Package, module: Module, statement: ast.stmt) -> list[ast.expr | ast.stmt]:
    """Return a statement, or the parts of a call that hands callbacks to another library.

    A callback's body is then no part of the code, like that of any other function.
    """
    match statement:
        case ast.Expr(ast.Call(function, arguments, keywords)) if dotted_parts(function):
            callee = package.resolve(module, function)
            # A builtin has no dot, and a method of one of the package's objects has its name.
            is_outside = "." in callee.name and not callee.name.startswith(f"{package.name}.")
            if isinstance(callee, External) and is_outside:
                return [function, *arguments, *(each.value for each in keywords)]
    return [statement]


def _nodes_that_run(statement: ast.stmt) -> Iterator[ast.AST]:
    """Yield the parts of a statement, but of a function or class only its decorators."""
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, FunctionNode | ast.ClassDef):
            pending += [each for each in node.decorator_list if _is_registration(each)]
        elif not (isinstance(node, ast.Lambda) or lazily_imported(node)):
            pending += ast.iter_child_nodes(node)


def _hides_names(package: Package, module: Module, node: ast.AST) -> bool:
    """Return whether a node may give its module other names or exports than were read."""
    match node:
        case ast.ImportFrom(names=[ast.alias("*") as star]):
            targets = (
                each.target[0] for each in module.star_imports if each.location.line == star.lineno
            )
            return any(not name.startswith(f"{package.name}.") for name in targets)
        case ast.Raise():  # The module may no longer import at all.
            return True
        case ast.NamedExpr() | ast.MatchAs(name=str()) | ast.Name("globals" | "locals" | "vars"):
            return True
    return isinstance(node, ast.stmt) and changes_exports(node) and bool(module.computed_exports)


def _may_patch(normalizer: Normalizer, module: Module, node: ast.AST) -> bool:
    """Return whether a node may change something of the package behind its definition's back."""
    package = normalizer.package
    match node:
        case ast.Attribute(owner, _, ast.Store() | ast.Del()) | ast.Subscript(
            owner, _, ast.Store() | ast.Del()
        ):
            return last_name(node) != "__doc__" and _is_from_another_module(package, module, owner)
        case ast.Expr(ast.Call(function) as call) if _passes_a_definition(package, module, call):
            is_registration = any(map(_is_registration, ast.walk(call)))
            return not (is_registration or _only_documents(package.resolve(module, function)))
        case ast.Expr(ast.Call(ast.Attribute(owner))) if isinstance(
            package.resolve(module, owner), Value
        ):
            return _is_from_another_module(package, module, owner)
        case ast.Call(function) if isinstance(package.resolve(module, function), Function | Class):
            inner = _nodes_in_functions(normalizer.code(module, [node]))
            return any(_is_patch(package, each) for each in inner)
        case ast.Name() | ast.Attribute():
            return ".".join(dotted_parts(node)) in _REFLECTION
    return False


def _registers(normalizer: Normalizer, module: Module, node: ast.AST) -> bool:
    """Return whether a node adds to a registry that no public name's declaration shows."""
    package = normalizer.package
    called: Sequence[ast.expr] = []
    match node:
        case ast.Call(_, [op, *_]) if _is_registration(node):
            return string_value(package, module, op) is None
        case ast.Expr(ast.Call() as call):
            called = [call]
        case ast.FunctionDef(name) | ast.ClassDef(name) if name.startswith("_"):
            if is_dispatched_to(node):
                return True
            called = node.decorator_list
    functions = (each for each in called if _calls_own_code(package, module, each))
    codes = (normalizer.code(module, [each], is_called=True) for each in functions)
    return any(_fills_a_table(inner) for code in codes for inner in _nodes_in_functions(code))


def _calls_own_code(package: Package, module: Module, node: ast.expr) -> bool:
    function = node.func if isinstance(node, ast.Call) else node
    return bool(dotted_parts(function)) and isinstance(package.resolve(module, function), Function)


def _is_registration(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in _REGISTRATIONS


def _is_from_another_module(package: Package, module: Module, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if not isinstance(node, ast.Name) or isinstance(module.members.get(node.id), Definition):
        return False
    return isinstance(package.resolve(module, node), Module | Definition)


def _passes_a_definition(package: Package, module: Module, call: ast.Call) -> bool:
    arguments = [*call.args, *(each.value for each in call.keywords)]
    names = (each for node in arguments for each in ast.walk(node) if isinstance(each, ast.expr))
    targets = (package.resolve(module, each) for each in names if dotted_parts(each))
    return any(isinstance(each, Function | Class | Module) for each in targets)


def _only_documents(function: Target) -> bool:
    """Return whether a function assigns `__doc__`, and changes no other object."""
    if not isinstance(function, Function):
        return False
    changed = set()
    for node in ast.walk(function.node):
        match node:
            case ast.Attribute(_, name, ast.Store() | ast.Del()):
                changed.add(name)
            case ast.Subscript(ctx=ast.Store()) | ast.Expr(ast.Call()) | ast.Global():
                return False
    return changed == {"__doc__"}


def _nodes_in_functions(code: Code) -> Iterator[ast.AST]:
    """Yield the nodes of the functions that some code may call."""
    nodes = (each for tree in code.trees for each in ast.walk(tree))
    return (inner for each in nodes if isinstance(each, FunctionNode) for inner in ast.walk(each))


def _is_patch(package: Package, node: ast.AST) -> bool:
    """Return whether a node of a normal form assigns to, or registers, a name of the package."""
    match node:
        case ast.Name(name, ast.Store()):
            return without_marks(name).startswith(f"{package.name}.")
        case ast.Name(name):
            return name in _REFLECTION
        case ast.Call(ast.Name(name), [first, *_]) if name.split(".")[-1] in _REGISTRATIONS:
            return not isinstance(first, ast.Constant)
    return False


def _fills_a_table(node: ast.AST) -> bool:
    """Return whether a node of a normal form adds to one of the package's variables."""
    match node:
        case ast.Subscript(ast.Name(name), _, ast.Store()):
            return name != without_marks(name)
        case ast.Call(ast.Name(name)):
            return name != without_marks(name) and name.endswith(_MUTATORS)
    return False
