"""What every subject needs to describe a change: the edit that caused it, and a sample call."""

from typing import NamedTuple

from apidefgen.changes.kinds import Kind
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.text_diff import TextDiff
from apidefgen.model import Assignment, Field, FieldKey, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Location
from apidefgen.targets.api import Api, Parameter
from apidefgen.targets.naming import FunctionName


class Where(NamedTuple):
    """A location in one of the two versions."""

    location: Location
    #: Whether it is in the old version, as it is for a deletion.
    is_in_base: bool = False


class Wording(NamedTuple):
    """The description of a change for its reviewer."""

    kind: Kind
    where: Where
    message: str
    #: The part of the op that it is about. With the kind and the op, it identifies the finding.
    subject: str = ""
    #: A Python call that the change breaks. By default, the simplest call.
    call: str = ""
    #: These replace the kind's advice and `is_silent`.
    suggestion: str = ""
    is_silent: bool | None = None
    other_location: Location | None = None
    text_diff: TextDiff | None = None


def declared_at(pair: SymbolPair, parameter: str = "", *, is_old: bool = False) -> Where:
    """Return where hand-written code declares a parameter. A base class may do so."""
    symbol, declaration = (
        (pair.old, pair.declarations[0]) if is_old else (pair.new, pair.declarations[1])
    )
    location = declaration.location_of(parameter) if declaration else None
    return Where(location or symbol.names[0].location, is_old)


def edit_of(
    pair: SymbolPair, field: Field, member: Member | None = None, parameter: str = ""
) -> Where:
    """Return the location of the edit that changed a field of an op.

    That is where the new value is set, or where a deleted override was. For hand-written code, it
    is the definition. If the field did not change, it is the target's section of the config.
    """
    if not pair.has_ops:
        return declared_at(pair, parameter)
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


def sample_call(
    pair: SymbolPair,
    name: FunctionName | None = None,
    *,
    by_position: Parameter | None = None,
    by_keyword: Parameter | None = None,
    keyword: str = "",
    value: str = "...",
) -> str:
    """Return a call of the old function with its required arguments, or "" if there was none.

    The call also passes every argument up to `by_position` by position. Or it passes `value` to
    `by_keyword`, by that parameter's name or by another `keyword`.
    """
    old = pair.old
    name = name or (old.names[0] if old.names else old.raw_name)
    if name is None:
        return ""
    if old.signature is None:
        return pair.apis.old.spell(name)
    last = old.parameters.index(by_position) if by_position else -1
    arguments = []
    needs_keywords = not old.names  # The functions of `raw_ops` take keywords only.
    for position, each in enumerate(old.parameters):
        if each.passing.is_variadic:
            arguments += [each.declaration] if each in (by_position, by_keyword) else []
        elif each is by_keyword and each.passing.allows_name:
            arguments.append(f"{keyword or each.name}={value}")
            needs_keywords = True
        elif each.is_required or each is by_keyword or position <= last:
            is_named = needs_keywords or not each.passing.allows_position
            arguments.append(f"{each.name}=..." if is_named else each.name)
    return f"{pair.apis.old.spell(name)}({', '.join(arguments)})"


def unpacking_call(pair: SymbolPair) -> str:
    """Return a call that unpacks the old results, such as `values, indices = tfops.top_k(x, k)`."""
    results = ", ".join(output.name for output in pair.old.outputs)
    return f"{results} = {sample_call(pair)}" if results else ""
