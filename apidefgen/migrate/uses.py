"""Rewrites one use of a changed function: the arguments of its call, and the uses of its result."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import libcst as cst
from libcst import metadata

from apidefgen.changes.plan.arguments import (
    Argument,
    ArgumentError,
    accepts_every_old_call,
    migrate_arguments,
)
from apidefgen.changes.plan.model import Function, Method, Parameter, Signatures
from apidefgen.diagnostics import Edit, listed, quoted
from apidefgen.migrate import rules
from apidefgen.migrate.calls import edit_arguments, read_arguments
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.rules import CannotRewriteError

_RESULT_ADVICE = "update this call and the code that uses its result"


class _Use(NamedTuple):
    """An expression whose value is the result of a call."""

    node: cst.BaseExpression
    #: False for a variable that can also hold something else there.
    is_certain: bool = True


def unrepeatable(what: str) -> CannotRewriteError:
    """Return the error for a rewrite that running `migrate` again would change once more."""
    problem = f"a second run would change {what} again, because an old name has a new meaning"
    advice = "run migrate with --once to rewrite it, and do not run it on this code again"
    return CannotRewriteError(rules.UNREPEATABLE_REWRITE, problem, advice)


def behaves_the_same(function: Function | Method) -> bool:
    """Return whether old calls of a function still work, apart from a change of its name."""
    if isinstance(function, Function) and not all(map(behaves_the_same, function.methods)):
        return False
    if isinstance(function, Method) and function.removed:
        return False
    signatures = function.signatures
    return not signatures or (accepts_every_old_call(signatures) and not signatures.old_outputs)


def edit_use(
    code: ParsedCode, node: cst.BaseExpression, function: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for one use of a changed function, except the edits of its name.

    `next_run` is the plan's entry that running `migrate` again would apply to the rewritten code.
    Raise CannotRewriteError if no rewrite is certain.
    """
    parent = code.parent(node)
    if isinstance(parent, cst.Call) and parent.func is node:
        again = next_run.signatures if next_run else None
        edits = _edit_call(code, parent, function.signatures, again)
        if function.methods:
            for use in _uses_of_result(code, parent):
                edits += _edit_instance(code, use, function, next_run)
        return edits
    if isinstance(parent, cst.Attribute) and parent.attr.value not in ("__call__", "__init__"):
        method = function.method(parent.attr.value)
        if method and method.removed:
            raise CannotRewriteError(rules.REMOVED_NAME, "it was removed")
        # The plan does not say whether the first argument of such a call is `self`.
        if method and not behaves_the_same(method):
            problem = "it changed, and is used through its class here, so it was not rewritten"
            raise CannotRewriteError(rules.INDIRECT_USE, problem)
        return []
    if behaves_the_same(function) or is_only_inspected(code, node):
        return []
    problem = "it changed, and is used as a value here, so its calls cannot be found"
    raise CannotRewriteError(rules.INDIRECT_USE, problem)


def check_factory_call(code: ParsedCode, node: cst.BaseExpression, cls: Function) -> None:
    """Raise CannotRewriteError if code uses a changed method on a result like `Class.load()`."""
    call = code.parent(node)
    if isinstance(call, cst.Call) and call.func is node:
        for use in _uses_of_result(code, call):
            if isinstance(code.parent(use.node), cst.Attribute | cst.Call):
                _edit_instance(code, _Use(use.node, is_certain=False), cls, None)


def is_only_inspected(code: ParsedCode, node: cst.BaseExpression) -> bool:
    """Return whether an expression's value is only tested or printed, or is an annotation."""
    parent = code.parent(node)
    tests = cst.Comparison, cst.ComparisonTarget, cst.UnaryOperation, cst.If, cst.Assert
    if isinstance(parent, (*tests, cst.Expr, cst.Del, cst.FormattedStringExpression)):
        return True
    if any(isinstance(each, cst.Annotation) for each in code.ancestors(node)):
        return True
    return _receiving_builtin(code, node) in ("print", "repr", "help", "isinstance", "issubclass")


def _receiving_builtin(code: ParsedCode, node: cst.BaseExpression) -> str | None:
    """Return the name of the builtin function that an expression is an argument of, if any."""
    argument = code.parent(node)
    call = code.parent(argument) if isinstance(argument, cst.Arg) else None
    if isinstance(call, cst.Call) and isinstance(call.func, cst.Name):
        return None if code.assignments_of(call.func) else call.func.value
    return None


def _edit_call(
    code: ParsedCode, call: cst.Call, signatures: Signatures | None, next_run: Signatures | None
) -> list[Edit]:
    before = read_arguments(code, call)
    try:
        after = migrate_arguments(before, signatures) if signatures else before
    except ArgumentError as error:
        advice = _describe_parameters(signatures) if signatures else ""
        raise CannotRewriteError(rules.RULES[error.rule_id], error.message, advice) from None
    if next_run and _would_change(after, next_run):
        raise unrepeatable("the arguments")
    edits = list(edit_arguments(code, call, before, after))
    if any(each and each.old_outputs for each in (signatures, next_run)):
        for use in _uses_of_result(code, call):
            edits += _edit_outputs(code, use, signatures, next_run)
    return edits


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


def _uses_of_result(code: ParsedCode, call: cst.Call) -> Iterator[_Use]:
    """Yield the reads of the variable that a call is assigned to, or else the call itself."""
    match code.parent(call):
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as variable)])
            | cst.AnnAssign(target=cst.Name() as variable)
        ) if not isinstance(code.scope(variable), metadata.ClassScope):
            for read in code.reads.get(variable.value, ()):
                assignments = code.assignments_of(read)
                if any(assignment.node is variable for assignment in assignments):
                    yield _Use(read, is_certain=len(assignments) == 1)
        case _:
            yield _Use(call)


def _context(code: ParsedCode, use: _Use) -> str:
    """Return the code around a use of a result, for a message."""
    return quoted(code.text_of(code.parent(use.node)).partition("\n")[0])


def _edit_outputs(
    code: ParsedCode, use: _Use, signatures: Signatures | None, next_run: Signatures | None
) -> list[Edit]:
    """Return the edits for one use of a result that holds a function's outputs."""
    parent = code.parent(use.node)
    field = parent.attr if isinstance(parent, cst.Attribute) else None
    if field and not field.value.startswith("_"):
        new_name = _new_field(signatures, field.value)
        if new_name and _new_field(next_run, new_name) not in (None, new_name):
            raise unrepeatable(f"the output {quoted(new_name)}")
        if new_name == field.value:
            return []
        if new_name and use.is_certain:
            return [code.replace(field, new_name)]
    elif not signatures or _is_unaffected(code, use.node, signatures):
        return []
    assert signatures
    old = ", ".join(output.name for output in signatures.old_outputs)
    new = ", ".join(signatures.new_outputs)
    change = f"were ({old}) and are now ({new})" if old != new else "have other types or meanings"
    problem = f"its outputs {change}, which may affect {_context(code, use)}"
    raise CannotRewriteError(rules.CHANGED_RESULT, problem, _RESULT_ADVICE)


def _new_field(signatures: Signatures | None, field: str) -> str | None:
    """Return what an attribute of a result is called now, or None if it is gone."""
    if not (signatures and signatures.old_outputs):
        return field
    if min(len(signatures.old_outputs), len(signatures.new_outputs)) < 2:
        return None  # One output is returned as it is, and not in a named tuple.
    return next((old.new_name for old in signatures.old_outputs if old.name == field), field)


def _is_unaffected(code: ParsedCode, node: cst.BaseExpression, signatures: Signatures) -> bool:
    """Return whether a use of a result, other than reading a field, still does the same."""
    if not signatures.old_outputs or isinstance(code.parent(node), cst.Expr):
        return True
    old, new = [output.new_name for output in signatures.old_outputs], signatures.new_outputs
    has_same_order = old == list(new)
    match code.parent(node):
        case cst.Subscript(
            slice=[cst.SubscriptElement(slice=cst.Index(value=cst.Integer() as index))]
        ) if min(len(old), len(new)) > 1:
            position = index.evaluated_value
            return position < min(len(old), len(new)) and old[position] == new[position]
        case cst.Subscript() | cst.StarredElement() | cst.For() | cst.CompFor() | cst.Arg(star="*"):
            return has_same_order
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Tuple() | cst.List())]):
            return has_same_order
    is_converted = _receiving_builtin(code, node) in ("tuple", "list", "len")
    return has_same_order and (is_converted or is_only_inspected(code, node))


def _edit_instance(
    code: ParsedCode, use: _Use, cls: Function, next_run: Function | None
) -> list[Edit]:
    """Return the edits for one use of an instance of a class whose methods changed."""
    parent = code.parent(use.node)
    callee: cst.BaseExpression
    if isinstance(parent, cst.Attribute):
        name, callee, call = parent.attr.value, parent, code.parent(parent)
    elif isinstance(parent, cst.Call):
        name, callee, call = "__call__", use.node, parent
    elif is_only_inspected(code, use.node) or all(map(behaves_the_same, cls.methods)):
        return []
    else:
        changed = listed((quoted(method.name) for method in cls.methods), "and")
        problem = (
            f"{changed} changed, and the object cannot be followed after {_context(code, use)}"
        )
        raise CannotRewriteError(rules.CHANGED_RESULT, problem, _RESULT_ADVICE)
    method, again = cls.method(name), next_run and next_run.method(name)
    if method is None:
        if isinstance(call, cst.Call) and call.func is use.node:
            _check_layer_call(code, call, cls)
        return []
    if method.removed:
        raise CannotRewriteError(rules.REMOVED_NAME, f"its member {quoted(name)} was removed")
    if use.is_certain and isinstance(call, cst.Call) and call.func is callee:
        return _edit_call(code, call, method.signatures, again.signatures if again else None)
    if behaves_the_same(method):
        return []
    problem = f"its method {quoted(name)} changed, which may affect {_context(code, use)}"
    raise CannotRewriteError(rules.CHANGED_RESULT, problem, _RESULT_ADVICE)


def _check_layer_call(code: ParsedCode, call: cst.Call, cls: Function) -> None:
    """Raise CannotRewriteError if calling an object is affected by a change to its `call` method.

    A Keras layer passes its arguments on to `call`. Other classes may not, so nothing is rewritten.
    """
    method = cls.method("call")
    if not (method and method.signatures):
        return
    # Keras accepts these keywords even if `call` does not.
    extra = {"training", "mask"} - {each.name for each in method.signatures.old_parameters}
    arguments = [each for each in read_arguments(code, call) if each.keyword not in extra]
    with suppress(ArgumentError):
        if migrate_arguments(arguments, method.signatures) == arguments:
            return
    written = quoted(code.text_of(call).partition("\n")[0])
    problem = f"its method 'call' changed, which may affect {written}"
    raise CannotRewriteError(rules.CHANGED_RESULT, problem, _describe_parameters(method.signatures))
