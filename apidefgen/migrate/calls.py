"""Edits the arguments of one call."""

from collections.abc import Iterator, Sequence

import libcst as cst

from apidefgen.changes.plan.arguments import Argument, ArgumentError, migrate_arguments
from apidefgen.changes.plan.model import Parameter, Signatures, is_within
from apidefgen.diagnostics import Edit
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.rules import CannotRewriteError, unrepeatable


def edit_call(
    caller: Caller,
    call: cst.Call,
    signatures: Signatures | None,
    next_run: Signatures | None,
    passes_self: bool = False,
) -> list[Edit]:
    """Return the edits of a call's arguments. Raise CannotRewriteError if none are certain.

    `next_run` is what running `migrate` again would apply to the rewritten call.
    """
    if not (signatures or next_run):
        return []
    before = read_arguments(caller, call, signatures)[passes_self:]
    after = migrated_arguments(before, signatures) if signatures else before
    if next_run and _would_change(after, next_run):
        raise unrepeatable("the arguments")
    after = [_spelled(caller, call, argument) for argument in after]
    return list(_edit_arguments(caller.code, call, before, after)) if after != before else []


def migrated_arguments(before: Sequence[Argument], signatures: Signatures) -> list[Argument]:
    """Return the arguments for the new function. Raise CannotRewriteError if they are unknown."""
    try:
        return migrate_arguments(before, signatures)
    except ArgumentError as error:
        advice = error.suggestion or _describe_parameters(signatures)
        raise CannotRewriteError(rules.RULES[error.rule_id], error.message, advice) from None


def read_arguments(caller: Caller, call: cst.Call, signatures: Signatures | None) -> list[Argument]:
    """Return the arguments of a call as data."""
    none_matters = signatures is not None and signatures.none_means_default
    return [
        Argument(
            value=caller.code.text_of(argument.value),
            keyword=argument.keyword.value if argument.keyword else None,
            star=argument.star,
            may_be_none=none_matters and caller.nones.may_be_none(argument.value),
        )
        for argument in call.args
    ]


def _would_change(arguments: list[Argument], signatures: Signatures) -> bool:
    try:
        return migrate_arguments(arguments, signatures) != arguments
    except ArgumentError:
        return False


def _describe_parameters(signatures: Signatures) -> str:
    def names(parameters: Sequence[Parameter]) -> str:
        return ", ".join(parameter.name for parameter in parameters)

    old, new = names(signatures.old_parameters), names(signatures.new_parameters)
    return "" if old == new else f"the parameters were ({old}), and are now ({new})"


def _spelled(caller: Caller, call: cst.Call, argument: Argument) -> Argument:
    """Return an argument with a full name like `tensorflow.int32` as the module can write it."""
    if not argument.is_full_name:
        return argument
    if spelling := _spelling(caller, call, argument.value):
        return Argument(spelling, argument.keyword)
    problem = f"the default was {argument.value}, which this code has no import for"
    advice = "import it, and run migrate again, or pass it yourself"
    raise CannotRewriteError(rules.MISSING_ARGUMENT, problem, advice)


def _spelling(caller: Caller, call: cst.Call, name: str) -> str | None:
    """Return how code at a call writes a full name, or None if no import is certain to give it."""
    code, plan = caller.code, caller.plan
    root: cst.BaseExpression = call
    while isinstance(root, cst.Call | cst.Attribute):
        root = root.func if isinstance(root, cst.Call) else root.value
    if not isinstance(root, cst.Name) or plan.new_name_of(name) != name:
        return None
    if "." not in name:
        return None if code.scopes.visible(name, root) else name
    for written in caller.imports:
        local, target = written.value.variable, written.value.target
        variable = code.scopes.visible(local, root)
        if not (variable and is_within(name, target) and plan.new_name_of(target) == target):
            continue
        # An import in an `if`, such as `if TYPE_CHECKING`, may not have run.
        has_run = code.block(written.statement) in code.ancestors(call)
        has_run &= code.start(written.statement) < code.start(call)
        if has_run and [each.node for each in variable.assignments] == [written.node]:
            return local + name.removeprefix(target)
    return None


def _edit_arguments(
    code: ParsedCode, call: cst.Call, before: Sequence[Argument], after: Sequence[Argument]
) -> Iterator[Edit]:
    """Yield the edits that turn the last arguments of a call from `before` into `after`."""
    added = [f"{each.keyword}={_constant(code, call, each.value)}" for each in after[len(before) :]]
    nodes = call.args[len(call.args) - len(before) :]
    for node, old, new in zip(nodes, before, after, strict=False):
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
