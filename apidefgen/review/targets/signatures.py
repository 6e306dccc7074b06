"""The changes to an op's parameters and results, judged by how the language passes arguments."""

from collections.abc import Iterator, Sequence

from apidefgen.model import Field, Group, Member
from apidefgen.review import kinds
from apidefgen.review.finding import Where, Wording
from apidefgen.review.targets.pair import OpPair
from apidefgen.rules import Severity
from apidefgen.targets.neutral import ModelArg, ModelAttr
from apidefgen.targets.templated.literals import json_literal
from apidefgen.targets.templated.manifest import Passing
from apidefgen.targets.templated.views import Op, member_of

_Parameter = ModelArg | ModelAttr
_BY_POSITION = ("by_position", "either")


def signature_changes(pair: OpPair, old: Op, new: Op) -> Iterator[Wording]:
    unmatched = {member_of(each): each for each in new.parameters}
    kept: list[tuple[_Parameter, _Parameter]] = []
    for before in old.parameters:
        member = member_of(before)
        if (successor := pair.successors.get(member)) in unmatched:
            kept.append((before, unmatched.pop(successor)))
            yield from _parameter_changes(pair, *kept[-1])
        else:
            kind = kinds.PARAMETER_INFERRED if successor else kinds.PARAMETER_REMOVED
            where = Where(pair.old_resolved.members[member].location, is_in_base=True)
            yield Wording(kind, where, f"the parameter '{before.name}' is gone", member.name)
    for added in unmatched.values():
        yield _parameter_added(pair, added, new, [after for _, after in kept])
    yield from _moves(pair, new, kept)
    yield from _result_changes(pair, old, new)


def _is_optional(parameter: _Parameter) -> bool:
    return isinstance(parameter, ModelAttr) and parameter.has_default


def _passing(pair: OpPair, parameter: _Parameter) -> Passing:
    """As the base's manifest says, since today's callers were written for that one."""
    calls = pair.old_api.folder.manifest.calls
    return calls.optional if _is_optional(parameter) else calls.required


def _parameter_changes(pair: OpPair, old: _Parameter, new: _Parameter) -> Iterator[Wording]:
    member = member_of(old)
    if old.name != new.name:
        where = pair.edit_of(Field.RENAME_TO, member)
        message = f"the parameter '{old.name}' is now '{new.name}'"
        severity = Severity.NOTE if _passing(pair, old) == "by_position" else None
        yield Wording(kinds.PARAMETER_RENAMED, where, message, member.name, severity=severity)
    if isinstance(old, ModelAttr) and isinstance(new, ModelAttr):
        yield from _default_changes(pair, member, old, new)
    else:
        yield from _list_changes(pair, old, new)


def _default_changes(
    pair: OpPair, member: Member, old: ModelAttr, new: ModelAttr
) -> Iterator[Wording]:
    was, now = json_literal(old.default), json_literal(new.default)
    if old.type != new.type or (old.has_default, was) == (new.has_default, now):
        return  # Another type has a finding for all languages.
    where, severity = pair.edit_of(Field.DEFAULT_VALUE, member), None
    if old.has_default and new.has_default:
        kind = kinds.DEFAULT_CHANGED
        message = f"the default of '{old.name}' was {was}, and is now {now}"
    elif old.has_default:
        kind, message = kinds.DEFAULT_REMOVED, f"'{old.name}' no longer has a default"
    elif _passing(pair, new) in (_passing(pair, old), "either"):
        kind, message = kinds.DEFAULT_ADDED, f"'{old.name}' now has the default {now}"
    else:
        kind, severity = kinds.DEFAULT_REORDERS, Severity.ERROR
        message = f"'{old.name}' now has a default, and so is passed in another way"
    advice = "leave it required" if severity else ""
    yield Wording(kind, where, message, member.name, suggestion=advice, severity=severity)


def _list_changes(pair: OpPair, old: _Parameter, new: _Parameter) -> Iterator[Wording]:
    if old.is_list != new.is_list:
        where = Where(pair.new_resolved.members[member_of(new)].location)
        message = f"'{old.name}' is {'now' if new.is_list else 'no longer'} a list"
        yield Wording(kinds.LIST_CHANGED, where, message, old.graph_name)


def _parameter_added(
    pair: OpPair, added: _Parameter, new: Op, kept: Sequence[_Parameter]
) -> Wording:
    where = Where(pair.new_resolved.members[member_of(added)].location)
    later = new.parameters[new.parameters.index(added) + 1 :]
    shifted = [each for each in later if each in kept and _passing(pair, each) in _BY_POSITION]
    if not _is_optional(added):
        kind, what = kinds.REQUIRED_PARAMETER_ADDED, "is a new required parameter"
    elif shifted:
        kind, what = kinds.OPTIONAL_PARAMETER_INSERTED, f"is new, before '{shifted[0].name}'"
    else:
        kind, what = kinds.OPTIONAL_PARAMETER_ADDED, "is a new optional parameter"
    return Wording(kind, where, f"'{added.name}' {what}", added.graph_name)


def _moves(
    pair: OpPair, new: Op, kept: Sequence[tuple[_Parameter, _Parameter]]
) -> Iterator[Wording]:
    """Compares the order among those that go by position, and among those that go in order."""
    for ways, severity in ((_BY_POSITION, None), (("by_name_in_order",), Severity.ERROR)):
        expected = [
            after
            for before, after in kept
            if _passing(pair, before) in ways and _passing(pair, after) in ways
        ]
        actual = [each for each in new.parameters if each in expected]
        if actual != expected:
            where = pair.edit_of(Field.ARG_ORDER)
            where = Where(pair.new_resolved.op_def.location) if where is pair.in_config else where
            message = f"the order is now {', '.join(each.name for each in actual)}"
            yield Wording(kinds.PARAMETER_MOVED, where, message, severity=severity)


def _result_changes(pair: OpPair, old: Op, new: Op) -> Iterator[Wording]:
    unmatched = {member_of(each): each for each in new.outputs}
    for before in old.outputs:
        member = Member(Group.OUTPUT, before.graph_name)
        if member not in pair.successors:
            continue  # That breaks stored graphs, and so has a finding for all languages.
        after = unmatched.pop(pair.successors[member])
        yield from _list_changes(pair, before, after)
        if before.name != after.name:
            kind = kinds.OUTPUT_RENAMED if len(old.outputs) > 1 else kinds.SOLE_OUTPUT_RENAMED
            message = f"the output '{before.name}' is now '{after.name}'"
            yield Wording(kind, pair.edit_of(Field.RENAME_TO, member), message, member.name)
    for member, added in unmatched.items():
        where = Where(pair.new_resolved.members[member].location)
        yield Wording(kinds.OUTPUT_ADDED, where, f"'{added.name}' is a new output", member.name)
    if old.type_name != new.type_name and (old.optional_attrs or len(old.outputs) > 1):
        message = f"the op's types are named after {new.type_name}, not {old.type_name}"
        yield Wording(kinds.RESULT_CLASS_RENAMED, Where(pair.new_resolved.op_def.location), message)
