"""Rewrites the uses of an op's result after its outputs were renamed, and reports other changes."""

from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.model import Function, Signatures
from apidefgen.diagnostics import Edit, quoted
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.rules import CannotRewriteError, unrepeatable
from apidefgen.migrate.scopes import Variable

_ADVICE = "update this call and the code that uses its result"


class Uses(NamedTuple):
    """The expressions whose value is the result of one call."""

    certain: Sequence[cst.BaseExpression]
    #: The variable that it is assigned to. Its uncertain reads may be the result too.
    variable: Variable | None = None


def uses_of_result(caller: Caller, call: cst.Call) -> Uses:
    """Return the reads of the variable that a call is assigned to, or else the call itself."""
    scopes = caller.code.scopes
    match caller.code.parent(call):
        case (
            cst.Assign(targets=[cst.AssignTarget(target=cst.Name() as name)])
            | cst.AnnAssign(target=cst.Name() as name)
        ) if not (variable := scopes.variable_of(name)).scope.is_class:
            return Uses(scopes.assignment_at(name).reads, variable)
    return Uses([call])


def code_around(code: ParsedCode, node: cst.CSTNode) -> str:
    """Return the code around a use of a result, for a message."""
    return quoted(code.text_of(code.parent(node)).partition("\n")[0])


def edit_result(
    caller: Caller, call: cst.Call, function: Function, next_run: Signatures | None
) -> list[Edit]:
    """Return the edits for the uses of a call's outputs. Raise CannotRewriteError if unsure."""
    code, signatures = caller.code, function.signatures
    if not any(each and each.old_outputs for each in (signatures, next_run)):
        return []
    uses = uses_of_result(caller, call)
    if uses.variable and (uses.variable, function.name) not in caller.harmless_variables:
        if signatures and caller.is_imported_elsewhere(uses.variable.name, uses.variable.scope):
            raise _changed_result(signatures, "the files that import this variable")
        for read in uses.variable.uncertain_reads:
            if _edit_use(code, read, signatures, next_run) and signatures:
                raise _changed_result(signatures, code_around(code, read))
        caller.harmless_variables.add((uses.variable, function.name))
    return [edit for use in uses.certain for edit in _edit_use(code, use, signatures, next_run)]


def _edit_use(
    code: ParsedCode,
    use: cst.BaseExpression,
    signatures: Signatures | None,
    next_run: Signatures | None,
) -> list[Edit]:
    parent = code.parent(use)
    field = parent.attr if isinstance(parent, cst.Attribute) else None
    if field and not field.value.startswith("_"):
        new_name = _new_field(signatures, field.value)
        if new_name and _new_field(next_run, new_name) not in (None, new_name):
            raise unrepeatable(f"the output {quoted(new_name)}")
        if new_name:
            return [] if new_name == field.value else [code.replace(field, new_name)]
    elif not signatures or _is_unaffected(code, use, signatures):
        return []
    assert signatures
    raise _changed_result(signatures, code_around(code, use))


def _changed_result(signatures: Signatures, affected: str) -> CannotRewriteError:
    old = ", ".join(output.name for output in signatures.old_outputs)
    new = ", ".join(signatures.new_outputs)
    change = f"were ({old}) and are now ({new})" if old != new else "have other types or meanings"
    problem = f"its outputs {change}, which may affect {affected}"
    return CannotRewriteError(rules.CHANGED_RESULT, problem, _ADVICE)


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
    has_same_order = signatures.keeps_outputs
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
    is_converted = code.builtin_receiver_of(node) in ("tuple", "list", "len")
    return has_same_order and (is_converted or code.is_only_inspected(node))
