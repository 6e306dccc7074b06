"""Finds the edit, in either side's files, that changed a field of an op."""

from apidefgen.model import Assignment, Field, FieldKey, Member
from apidefgen.review.finding import Where
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.changes.pair import FunctionPair


def edit_of(pair: FunctionPair, field: Field, member: Member | None = None) -> Where:
    """The field's new value, or the override that is gone."""
    if (field, member) == FieldKey(Field.DESCRIPTION) and (addition := _edited_addition(pair)):
        return addition
    old = pair.old.resolved.final(field, member)
    new = pair.new.resolved.final(field, member and pair.op_defs.successors[member])
    is_gone = old.layer is not None and not is_in_head(pair, old)
    if is_gone and (new.layer is None or is_in_base(pair, new)):
        return Where(old.location, is_in_base=True)
    return Where(new.location)


def _edited_addition(pair: FunctionPair) -> Where | None:
    """The prefix or suffix that differs, if the description between them is the same."""
    old, new = pair.old.resolved, pair.new.resolved
    if old.final(Field.DESCRIPTION).value != new.final(Field.DESCRIPTION).value:
        return None
    for assignment in new.assignments:
        if assignment.key.field.is_additive and not is_in_base(pair, assignment):
            return Where(assignment.location)
    for assignment in old.assignments:
        if assignment.key.field.is_additive and not is_in_head(pair, assignment):
            return Where(assignment.location, is_in_base=True)
    return None


def is_in_base(pair: FunctionPair, of_head: Assignment) -> bool:
    """Whether the base makes this assignment too, in a layer of the same name."""
    return _has(pair.old_api, pair.old, of_head, pair.new_api.origin(of_head.layer))


def is_in_head(pair: FunctionPair, of_base: Assignment) -> bool:
    return _has(pair.new_api, pair.new, of_base, pair.old_api.origin(of_base.layer))


def _has(api: PythonApi, op: PythonOp, assignment: Assignment, origin: str) -> bool:
    if assignment.key.member and assignment.key.member not in op.resolved.members:
        return False
    return any(
        each.value == assignment.value and api.origin(each.layer) == origin
        for each in op.resolved.history(assignment.key)
    )
