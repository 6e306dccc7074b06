"""Reads the statements by which a module lists its public names."""

import ast

from apidefgen.pysource.definitions import (
    FunctionNode,
    Module,
    Value,
    dotted_parts,
    last_name,
    location_at,
)


def read_exports(module: Module, statement: ast.stmt, *, is_conditional: bool) -> None:
    """Apply a statement to the module's listed names, if it changes them."""
    match statement:
        case (
            ast.Assign(targets=[ast.Name("__all__")], value=value)
            | ast.AnnAssign(target=ast.Name("__all__"), value=ast.expr() as value)
        ):
            is_extended = any(getattr(each, "id", "") == "__all__" for each in ast.walk(value))
            if not (is_conditional or is_extended):
                module.listed_names, module.listed_modules, module.computed_exports = {}, [], []
            _add(module, value)
        case ast.AugAssign(ast.Name("__all__"), ast.Add(), value) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name("__all__"), "extend"), [value])
        ):
            _add(module, value)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "append"), [value])):
            _add(module, ast.List([value]))
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name("__all__"), "remove"), [ast.Constant(str(name))])
        ) if module.listed_names and name in module.listed_names:
            del module.listed_names[name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__"), "sort"))):
            return
        case ast.Expr(ast.Call(function, [_, allowed, *_])) if (
            last_name(function) == "remove_undocumented" and module.listed_names is None
        ):
            _add(module, allowed)
        case _ if changes_exports(statement):
            module.computed_exports.append(module.locate(statement))
        case _:
            return
    if is_conditional:
        module.computed_exports.append(module.locate(statement))


def read_function(module: Module, function: FunctionNode) -> None:
    """Record where a function changes `__all__`, as an `@export` decorator does."""
    end = location_at(module.source, function.end_lineno or 1, function.end_col_offset or 0)
    if "__all__" in (module.source.text or "")[module.locate(function).offset : end.offset]:
        statements = (each for each in ast.walk(function) if isinstance(each, ast.stmt))
        module.computed_exports += map(module.locate, filter(changes_exports, statements))


def changes_exports(statement: ast.stmt) -> bool:
    """Return whether a statement assigns `__all__`, or calls one of its methods."""
    match statement:
        case (
            ast.Assign(targets=[target])
            | ast.AnnAssign(target=target, value=ast.expr())
            | ast.AugAssign(target=target)
            | ast.Expr(ast.Call(ast.Attribute(target)))
        ):
            changed = target.value if isinstance(target, ast.Subscript) else target
            return dotted_parts(changed) == ("__all__",)
    return False


def _add(module: Module, value: ast.expr) -> None:
    names = module.listed_names = module.listed_names or {}
    pending, followed = [value], {"__all__"}
    while pending:
        match pending.pop():
            case ast.BinOp(left, ast.Add(), right):
                pending += right, left
            case ast.Call(ast.Name("list" | "tuple" | "sorted"), [inner], []):
                pending.append(inner)
            case ast.List(items) | ast.Tuple(items):
                for item in items:
                    match item:
                        case ast.Constant(str(name)) if name.isidentifier():
                            names[name] = module.source.start_of_line(item.lineno)
                        case ast.Starred(inner):
                            pending.append(inner)
                        case _:
                            module.computed_exports.append(module.source.start_of_line(item.lineno))
            case ast.Attribute(other, "__all__") if dotted_parts(other):
                module.listed_modules.append((module.name, *dotted_parts(other)))
            case ast.Name(name) if name in followed:
                pass
            case ast.Name(name) if parts := _assigned_lists(module, name):
                followed.add(name)
                pending += reversed(parts)
            case other:
                module.computed_exports.append(module.source.start_of_line(other.lineno))


def _assigned_lists(module: Module, name: str) -> list[ast.expr]:
    """Return the expressions that make up a list such as `_allowed_symbols`, if all are known."""
    constant = module.members.get(name)
    if not isinstance(constant, Value):
        return []
    parts: list[ast.expr] = []
    for statement in constant.statements:
        match statement:
            case ast.Assign([ast.Name()], value) | ast.AnnAssign(value=ast.expr() as value):
                parts = [value]
            case ast.AugAssign(ast.Name(), ast.Add(), value) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(), "extend"), [value])
            ):
                parts.append(value)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "append"), [value])):
                parts.append(ast.List([value]))
            case _:
                return []
    return parts
