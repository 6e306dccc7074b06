"""Finds the edit, in the old files or the new ones, that caused a change."""

from typing import NamedTuple

from apidefgen.changes.pairs import SymbolPair
from apidefgen.model import Assignment, Field, FieldKey, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api


class Where(NamedTuple):
    """A location in one of the two versions."""

    location: Location
    #: Whether it is in the old version, as it is for a deletion.
    is_in_base: bool = False


def edit_of(pair: SymbolPair, field: Field, member: Member | None = None) -> Where:
    """Return the location of the edit that changed a field of an op.

    That is where the new value is set, or where a deleted override was. For hand-written code, it
    is the definition. If the field did not change, it is the target's section of the config.
    """
    if not pair.has_ops:
        return Where(pair.new.names[0].location)
    if (field, member) == FieldKey(Field.DESCRIPTION) and (addition := _edited_addition(pair)):
        return addition
    old = pair.old_op.final(field, member)
    new = pair.new_op.final(field, member and pair.op_defs.successors[member])
    if old.value == new.value:
        return Where(pair.apis.config_location)
    is_deleted = old.layer is not None and not is_in_head(pair, old)
    if is_deleted and (new.layer is None or is_in_base(pair, new)):
        return Where(old.location, is_in_base=True)
    return Where(new.location)


def is_in_base(pair: SymbolPair, new: Assignment) -> bool:
    """Return whether the old version also has an assignment, in a layer of the same name."""
    return _has(pair.apis.old, pair.old_op, new, pair.apis.new.origin(new.layer))


def is_in_head(pair: SymbolPair, old: Assignment) -> bool:
    """Return whether the new version also has an assignment, in a layer of the same name."""
    return _has(pair.apis.new, pair.new_op, old, pair.apis.old.origin(old.layer))


def _edited_addition(pair: SymbolPair) -> Where | None:
    """Return the location of an added or removed description prefix or suffix.

    Return None if there is none, or if the description itself changed too.
    """
    old, new = pair.old_op, pair.new_op
    if old.final(Field.DESCRIPTION).value != new.final(Field.DESCRIPTION).value:
        return None
    for assignment in new.assignments:
        if assignment.key.field.is_additive and not is_in_base(pair, assignment):
            return Where(assignment.location)
    for assignment in old.assignments:
        if assignment.key.field.is_additive and not is_in_head(pair, assignment):
            return Where(assignment.location, is_in_base=True)
    return None


def _has(api: Api, op: ResolvedOp, assignment: Assignment, origin: str) -> bool:
    if assignment.key.member and assignment.key.member not in op.members:
        return False
    return any(
        each.value == assignment.value and api.origin(each.layer) == origin
        for each in op.history(assignment.key)
    )
