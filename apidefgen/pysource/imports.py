"""Reads what an import statement imports and binds."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.pysource.definitions import Module, Reference, last_name


class Import(NamedTuple):
    """One name of an import statement."""

    node: ast.alias
    #: The module that is imported, and then the name that is taken from it, if one is.
    imported: Reference
    #: The variable that it binds, or `*`.
    variable: str
    #: What the variable refers to. For `import a.b`, that is `a`.
    target: Reference


def read_imports(statement: ast.Import | ast.ImportFrom, module: Module) -> Iterator[Import]:
    """Yield the names of an import statement, with relative imports made absolute."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            top_level = alias.name.partition(".")[0]
            target = alias.name if alias.asname else top_level
            yield Import(alias, (alias.name,), alias.asname or top_level, (target,))
            continue
        origin = _absolute_name(statement, module)
        imported = (origin,) if alias.name == "*" else (origin, alias.name)
        yield Import(alias, imported, alias.asname or alias.name, imported)


def lazily_imported(node: ast.AST | None) -> str | None:
    """Return `a.b` for TensorFlow's `LazyLoader("b", globals(), "a.b")`, and otherwise None."""
    match node:
        case ast.Call(function, [_, ast.Call(ast.Name("globals")), ast.Constant(str(name))]):
            return name if last_name(function) == "LazyLoader" else None
    return None


def known_outcome(test: ast.expr) -> bool | None:
    """Return the value of an `if`'s condition while a module is imported, or None if it varies."""
    match test:
        case ast.UnaryOp(ast.Not(), operand) if last_name(operand) == "TYPE_CHECKING":
            return True
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return False
        case ast.Constant(value):
            return bool(value)
    return False if last_name(test) == "TYPE_CHECKING" else None


def _absolute_name(statement: ast.ImportFrom, module: Module) -> str:
    if not statement.level:
        return statement.module or ""
    parts = module.name.split(".")
    depth = len(parts) + module.is_package - statement.level
    if depth <= 0:  # It leads out of the package.
        return "." * statement.level + (statement.module or "")
    return ".".join(filter(None, [*parts[:depth], statement.module]))
