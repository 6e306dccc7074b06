"""Parses Python with LibCST, which keeps every byte and knows newer syntax than Python's `ast`."""

import ast
import dataclasses
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import libcst as cst

#: Enough for the deepest tree that Python accepts, which has about 3,000 levels.
_RECURSION_LIMIT = 13_000
#: The fields of LibCST's nodes that hold only layout and punctuation have these in their names.
_LAYOUT = (
    *("whitespace", "lines", "header", "footer", "lpar", "rpar", "bracket", "brace"),
    *("comma", "colon", "dot", "equal", "separator"),
)


def parse(text: str) -> cst.Module:
    """Parse Python code. Raise SyntaxError, with Python's own message, if it is not valid."""
    error = _python_error(text)
    try:
        return cst.parse_module(text)
    except (cst.ParserSyntaxError, cst.CSTValidationError) as unsupported:
        raise error or SyntaxError(str(unsupported).partition("\n\n")[0]) from None


def check_syntax(text: str) -> None:
    """Raise SyntaxError if code is not valid. This is much faster than `parse`."""
    if _python_error(text):
        parse(text)


def _python_error(text: str) -> SyntaxError | None:
    """Return the error that this Python finds in code. Raise those on which LibCST would crash."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("the code is nested too deeply") from None
    except ValueError as null_byte:
        raise SyntaxError(str(null_byte)) from None
    except SyntaxError as invalid:
        if invalid.msg.startswith("too many"):
            raise
        return invalid
    return None


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Allow recursion over a tree in which each `elif` or `+` is one more level."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _RECURSION_LIMIT)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """Return a node's children, without layout. LibCST's own `children` is ten times slower."""
    found: list[cst.CSTNode] = []
    for field in _fields(type(node)):
        value = getattr(node, field)
        if isinstance(value, list | tuple):
            found += value
        elif dataclasses.is_dataclass(value):
            found.append(value)  # type: ignore[arg-type]
    return found


@cache
def _fields(kind: type[cst.CSTNode]) -> list[str]:
    names = (field.name for field in dataclasses.fields(kind))
    return [name for name in names if not any(word in name for word in _LAYOUT)]


def last_word(node: cst.CSTNode) -> str:
    """Return the name of a variable or attribute, or "" for any other node."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


def is_none(node: cst.CSTNode | None) -> bool:
    return isinstance(node, cst.Name) and node.value == "None"


def members_of(cls: cst.ClassDef) -> dict[str, cst.CSTNode]:
    """Return the statement that defines each name in the body of a class."""
    members: dict[str, cst.CSTNode] = {}
    for line in cls.body.body:
        for statement in line.body if isinstance(line, cst.SimpleStatementLine) else [line]:
            match statement:
                case (
                    cst.FunctionDef(name=name)
                    | cst.Assign(targets=[cst.AssignTarget(cst.Name() as name)])
                    | cst.AnnAssign(target=cst.Name() as name)
                ):
                    members[name.value] = statement
    return members
