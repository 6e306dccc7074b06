"""Replaces the names in a Python expression."""

import ast
import re
from collections.abc import Callable

_NAME = re.compile(r"\b(?!None\b|True\b|False\b)[^\W\d]")


def replace_names(source: str, value_of: Callable[[str], str | None]) -> str:
    """Return an expression in which each dotted name is replaced by its value, if it has one."""
    if not _NAME.search(source):  # Most defaults are literals.
        return source
    replacer = _Replacer(value_of)
    try:
        tree = replacer.visit(ast.parse(source, mode="eval"))
        return ast.unparse(tree) if replacer.has_replaced else source
    except (SyntaxError, ValueError, RecursionError):  # griffe does not print all code exactly.
        return source


class _Replacer(ast.NodeTransformer):
    def __init__(self, value_of: Callable[[str], str | None]) -> None:
        self._value_of = value_of
        self.has_replaced = False

    def visit(self, node: ast.AST) -> ast.AST:
        is_name = isinstance(node, ast.Name | ast.Attribute)
        if is_name and (value := self._value_of(ast.unparse(node))):
            self.has_replaced = True
            return ast.parse(value, mode="eval").body
        return self.generic_visit(node)
