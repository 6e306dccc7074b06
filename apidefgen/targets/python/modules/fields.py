"""Reads the fields of a dataclass or `NamedTuple` as its constructor's parameters.

griffe's extension for dataclasses changes a whole loaded package, and we cache each module alone.
"""

import ast
import inspect
from collections.abc import Iterator

from apidefgen.targets.python.modules.decorators import Decorator
from apidefgen.targets.python.modules.model import Parameter


def read_fields(
    class_: ast.stmt, dataclass: Decorator | None
) -> Iterator[tuple[str, Parameter | None]]:
    """Yield each annotated name with its parameter, or with None if the constructor lacks it."""
    is_keyword_only = dataclass is not None and dataclass.flag("kw_only", default=False)
    for statement in getattr(class_, "body", []):
        match statement:
            case ast.AnnAssign(ast.Name(name), annotation, value):
                if _outer_name(annotation) == "KW_ONLY":
                    is_keyword_only = True
                elif _outer_name(annotation) == "ClassVar":
                    yield name, None
                else:
                    yield name, _parameter(name, annotation, value, is_keyword_only)


def _parameter(
    name: str, annotation: ast.expr, value: ast.expr | None, is_keyword_only: bool
) -> Parameter | None:
    if isinstance(value, ast.Call) and _outer_name(value.func) == "field":
        field = Decorator("field", is_in_package=False, node=value)
        if not field.flag("init", default=True):
            return None
        is_keyword_only = field.flag("kw_only", default=is_keyword_only)
        factory = field.argument("default_factory")
        value = ast.Call(factory, [], []) if factory else field.argument("default")
    kinds = inspect.Parameter
    kind = kinds.KEYWORD_ONLY if is_keyword_only else kinds.POSITIONAL_OR_KEYWORD
    default = ast.unparse(value) if value else ""
    return Parameter(name, kind, default, ast.unparse(annotation), default)


def _outer_name(node: ast.expr) -> str:
    """Return `ClassVar` for `typing.ClassVar[int]`, with or without quotes."""
    return ast.unparse(node).strip("'").partition("[")[0].rpartition(".")[2]
