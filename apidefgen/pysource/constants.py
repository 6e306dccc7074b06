"""Puts an expression into a normal form, in which expressions with one meaning are equal."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from apidefgen.pysource.definitions import Class, External, Scope, Value, dotted_parts
from apidefgen.pysource.names import Missing
from apidefgen.pysource.package import Package

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
#: Calls that give an equal value each time.
_PURE_CALLS = {"float", "frozenset", "int", "str", "tuple"}
#: Expressions that have variables of their own.
_SCOPES = ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
#: These bound the work for input like `9**9**9`, or constants that each double the one before.
_MAX_CONSTANTS, _MAX_EXPONENT, _MAX_NUMBER = 100, 256, 2**1024


def normal_form(package: Package, scope: Scope, expression: ast.expr) -> ast.expr:
    """Return a copy with constants replaced, arithmetic done, and all other names in full.

    A constant is replaced only if it is certain. An enum member or a sentinel keeps its name.
    """
    if isinstance(expression, ast.Constant):
        return expression
    try:
        normal: ast.expr = _Normalizer(package).visit(scope, expression)
    except RecursionError:
        return expression
    return normal


def string_value(package: Package, scope: Scope, expression: ast.expr | None) -> str | None:
    """Return the value of an expression if it is certain to be a string, and otherwise None."""
    value = getattr(normal_form(package, scope, expression), "value", None) if expression else None
    return value if isinstance(value, str) else None


def is_enum(package: Package, class_: Class) -> bool:
    """Return whether a class inherits from one of the classes in `enum`."""
    ancestors = package.ancestors(class_)
    return any(isinstance(each, External) and each.name.startswith("enum.") for each in ancestors)


class _Normalizer:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._constants_left = _MAX_CONSTANTS

    def visit(self, scope: Scope, node: Any) -> Any:
        if isinstance(node, list):
            return [self.visit(scope, each) for each in node]
        if not isinstance(node, ast.AST) or isinstance(node, _SCOPES):
            return node
        if isinstance(node, ast.expr) and dotted_parts(node):
            return self._name(scope, node)
        fields = {name: self.visit(scope, value) for name, value in ast.iter_fields(node)}
        return _folded(type(node)(**fields))

    def _name(self, scope: Scope, node: ast.expr) -> ast.expr:
        target = self._package.resolve(scope, node)
        if isinstance(target, Value) and target.expression and self._is_constant(target):
            self._constants_left -= 1
            value: ast.expr = self.visit(target.parent, target.expression)
            if not any(map(_has_identity, ast.walk(value))):
                return value
        name = ".".join(dotted_parts(node)) if isinstance(target, Missing) else target.name
        first, *attributes = name.split(".")
        full: ast.expr = ast.Name(first, ast.Load())
        for attribute in attributes:
            full = ast.Attribute(full, attribute, ast.Load())
        return full

    def _is_constant(self, value: Value) -> bool:
        if isinstance(value.parent, Class) and is_enum(self._package, value.parent):
            return False
        is_shared = not value.is_instance_attribute
        return is_shared and self._constants_left > 0 and self._package.is_certain(value)


def _has_identity(node: ast.AST) -> bool:
    """Return whether evaluating a node again may give something else, as with `object()`."""
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") not in _PURE_CALLS
    return isinstance(node, _SCOPES)


def _folded(node: ast.AST) -> ast.AST:
    """Return the result of an operator whose operands are literals, and any other node as it is."""
    match node:
        case ast.BinOp(ast.Constant(str(left)), ast.Add(), ast.Constant(str(right))):
            return ast.Constant(left + right)
        case ast.BinOp(left, op, right):
            operands = [_number(left), _number(right)]
        case ast.UnaryOp(op, operand):
            operands = [_number(operand)]
        case _:
            return node
    numbers = [each for each in operands if each is not None]
    if len(numbers) < len(operands) or type(op) not in _OPERATORS:
        return node
    if isinstance(op, ast.Pow | ast.LShift) and abs(numbers[1]) > _MAX_EXPONENT:
        return node
    try:
        result = _OPERATORS[type(op)](*numbers)
    except (ArithmeticError, TypeError, ValueError):
        return node
    if isinstance(result, complex) or not abs(result) < _MAX_NUMBER:
        return node
    is_negative = math.copysign(1, result) < 0 if isinstance(result, float) else result < 0
    return ast.UnaryOp(ast.USub(), ast.Constant(-result)) if is_negative else ast.Constant(result)


def _number(node: ast.expr) -> int | float | None:
    match node:
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(ast.USub(), inner) if (number := _number(inner)) is not None:
            return -number
    return None
