"""Edits the arguments of one call."""

from collections.abc import Iterator, Sequence

import libcst as cst

from apidefgen.changes.plan.arguments import Argument
from apidefgen.diagnostics import Edit
from apidefgen.migrate import rules
from apidefgen.migrate.parsed import ParsedCode, is_none
from apidefgen.migrate.rules import CannotRewriteError


def read_arguments(code: ParsedCode, call: cst.Call) -> list[Argument]:
    """Return the arguments of a call as data."""
    return [
        Argument(
            value=code.text_of(argument.value),
            keyword=argument.keyword.value if argument.keyword else None,
            star=argument.star,
            may_be_none=_may_be_none(code, argument.value),
        )
        for argument in call.args
    ]


def _may_be_none(code: ParsedCode, value: cst.BaseExpression | None, depth: int = 3) -> bool:
    """Return whether the code shows that an expression can be None."""
    match value:
        case cst.Name(value="None"):
            return True
        case cst.IfExp(body=first, orelse=second):
            # In `1 if x is None else x`, the test guards the variable.
            return is_none(first) or is_none(second)
        case cst.BooleanOperation(right=last):
            return _may_be_none(code, last, depth)
        case cst.Call(func=cst.Attribute(attr=cst.Name(value="get")), args=[_]):
            return True
        case cst.Name() if depth:
            return any(
                _may_be_none(code, code.assigned_value(assignment), depth - 1)
                or _is_optional_parameter(code, assignment.node)
                for assignment in code.assignments_of(value)
            )
    return False


def _is_optional_parameter(code: ParsedCode, node: cst.CSTNode) -> bool:
    if not (isinstance(node, cst.Param) and node.annotation):
        return False
    annotation = code.text_of(node.annotation.annotation)
    return "None" in annotation or "Optional[" in annotation


def edit_arguments(
    code: ParsedCode, call: cst.Call, before: Sequence[Argument], after: Sequence[Argument]
) -> Iterator[Edit]:
    """Yield the edits that turn a call's arguments from `before` into `after`."""
    added = [f"{each.keyword}={_constant(code, call, each.value)}" for each in after[len(before) :]]
    for node, old, new in zip(call.args, before, after, strict=False):
        location = code.location(node)
        gets_keyword = bool(new.keyword and not node.keyword)
        if gets_keyword:
            yield code.insert(location.offset, f"{new.keyword}=")
        elif node.keyword and new.keyword and new.keyword != old.keyword:
            yield code.replace(node.keyword, new.keyword)
        if new.value != old.value:
            yield code.replace(node.value, _constant(code, call, new.value))
        # Python allows these without parentheses only in simpler calls.
        is_bare = isinstance(node.value, cst.GeneratorExp | cst.NamedExpr) and not node.value.lpar
        if is_bare and (gets_keyword or added):
            yield code.insert(location.offset, "(")
            yield code.insert(location.end.offset, ")")
    if added:
        yield from _append(code, call, added)


def _append(code: ParsedCode, call: cst.Call, added: Sequence[str]) -> Iterator[Edit]:
    """Yield edits that add arguments at the end of a call, in the layout that the call has."""
    closing = code.location(call).end.offset - 1
    if not call.args:
        yield code.insert(closing, ", ".join(added))
        return
    last = call.args[-1]
    indent, before_closing = code.line_before(code.start(last)), code.line_before(closing)
    has_own_lines = not indent.strip() and not before_closing.strip()
    if has_own_lines and isinstance(last.comma, cst.Comma) and code.can_add_lines:
        lines = "".join(f"{indent}{argument},\n" for argument in added)
        yield code.insert(closing - len(before_closing), lines)
    else:
        yield code.insert(code.location(last).end.offset, f", {', '.join(added)}")


def _constant(code: ParsedCode, call: cst.Call, source: str) -> str:
    """Return a constant in a spelling that is valid inside a call."""
    # Before Python 3.12, an f-string cannot hold its own quotes or a backslash.
    quotes = {each.end for each in code.ancestors(call) if isinstance(each, cst.FormattedString)}
    if '"' in quotes and "'" not in source:
        source = source.replace('"', "'")
    if quotes and any(mark in source for mark in (*quotes, "\\")):
        problem = f"the old default {source} cannot be written inside this f-string"
        raise CannotRewriteError(rules.MISSING_ARGUMENT, problem)
    return source
