"""Recognizes the Python literals that `migrate` may write into users' code."""

import ast

_NOT_FINITE = {f"float('{name}')" for name in ("inf", "-inf", "nan")}


def as_constant(source: str) -> str | None:
    """Return a literal in ASCII, which suits a file of any encoding. None for other code."""
    source = source.encode("ascii", errors="backslashreplace").decode()
    return source if is_constant(source) else None


def is_constant(source: str) -> bool:
    """Return whether text is one literal value that can be written as an argument of a call."""
    if not (source.isascii() and source.isprintable()):
        return False
    try:
        alone = ast.parse(source, mode="eval").body
        # A comment, or a tuple without parentheses, means something else inside a call.
        in_call = ast.parse(f"f(x={source})", mode="eval").body
        return ast.unparse(in_call) == f"f(x={ast.unparse(alone)})" and _is_literal(alone)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _is_literal(node: ast.expr | None) -> bool:
    match node:
        case ast.Constant() | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return True
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return all(map(_is_literal, items))
        case ast.Dict(keys=keys, values=values):
            return all(map(_is_literal, [*keys, *values]))
        case ast.Call():
            return ast.unparse(node) in _NOT_FINITE
    return False
