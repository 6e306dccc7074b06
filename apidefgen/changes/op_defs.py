"""Changes to an OpDef, which every language shares, and whom they break."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes.op_def_pair import OpDefPair
from apidefgen.model import (
    GRAPH_VERSION,
    ArgDef,
    AttrDef,
    AttrType,
    AttrValue,
    Deprecation,
    Group,
    Item,
    Member,
    OpDef,
)


class StatefulnessChanged(NamedTuple):
    """The OpDef's `is_stateful` differs."""

    is_stateful: bool


class DeprecationChanged(NamedTuple):
    """The graph version from which TensorFlow rejects the op differs."""

    old: Deprecation | None
    new: Deprecation | None

    @property
    def rejects_more_graphs(self) -> bool:
        """Return whether today's TensorFlow rejects the op in graphs where it accepted it."""
        first_rejected = min(self.old.version, GRAPH_VERSION + 1) if self.old else GRAPH_VERSION + 1
        return self.new is not None and self.new.version < first_rejected


class ArgsReordered(NamedTuple):
    """The inputs or outputs that both versions have are in another order."""

    group: Group
    new_order: tuple[ArgDef, ...]


class MemberAdded(NamedTuple):
    """There is a new input, output or attr."""

    member: Member
    new: ArgDef | AttrDef


class MemberRemoved(NamedTuple):
    """An input, output or attr is gone."""

    member: Member
    old: ArgDef | AttrDef


class ArgRenamed(NamedTuple):
    """The input or output at one position has another name in the OpDef."""

    member: Member
    new_name: str


class ArgRetyped(NamedTuple):
    """An input or output has another dtype, or other attrs give its dtype or length."""

    member: Member
    old: ArgDef
    new: ArgDef


class RefChanged(NamedTuple):
    """An input or output is now a ref, or is no longer one."""

    member: Member
    is_ref: bool


class AttrRetyped(NamedTuple):
    """An attr has another type. Nothing else about the attr is then compared."""

    member: Member
    old: AttrType
    new: AttrType


class AttrDefaultChanged(NamedTuple):
    """An attr's default in the OpDef is new, gone or different."""

    member: Member
    old: AttrValue | None
    new: AttrValue | None


class ValuesNarrowed(NamedTuple):
    """An attr rejects values that it allowed."""

    member: Member
    #: Empty if it allowed any value.
    lost: tuple[Item, ...]
    allowed: tuple[Item, ...]


class ValuesWidened(NamedTuple):
    """An attr allows values that it rejected."""

    member: Member
    #: Empty if it now allows any value.
    gained: tuple[Item, ...]


class MinimumChanged(NamedTuple):
    """The minimum value of an int, or the minimum length of a list, differs."""

    member: Member
    old: int | None
    new: int | None

    @property
    def is_raised(self) -> bool:
        """Return whether the attr now rejects small values that it allowed."""
        return self.new is not None and (self.old is None or self.new > self.old)


#: In all of these, `member` has the old name.
ArgChange: TypeAlias = ArgRenamed | ArgRetyped | RefChanged
AttrChange: TypeAlias = (
    AttrRetyped | AttrDefaultChanged | ValuesNarrowed | ValuesWidened | MinimumChanged
)
OpDefChange: TypeAlias = (
    StatefulnessChanged
    | DeprecationChanged
    | ArgsReordered
    | MemberAdded
    | MemberRemoved
    | ArgChange
    | AttrChange
)


def op_def_changes(pair: OpDefPair) -> Iterator[OpDefChange]:
    """Yield every difference between two OpDefs, except those of their docs."""
    old, new = pair.old, pair.new
    new_members = new.members()
    for member, before in old.members().items():
        after = new_members[pair.successors[member]] if member in pair.successors else None
        if after is None:
            yield MemberRemoved(member, before)
        elif isinstance(before, ArgDef) and isinstance(after, ArgDef):
            yield from _arg_changes(member, before, after)
        elif isinstance(before, AttrDef) and isinstance(after, AttrDef):
            yield from _attr_changes(member, before, after, old)
    kept = set(pair.successors.values())
    yield from (MemberAdded(*each) for each in new_members.items() if each[0] not in kept)
    yield from _reorderings(pair)
    if old.is_stateful != new.is_stateful:
        yield StatefulnessChanged(new.is_stateful)
    before_version, after_version = (op.deprecation and op.deprecation.version for op in (old, new))
    if before_version != after_version:
        yield DeprecationChanged(old.deprecation, new.deprecation)


def _arg_changes(member: Member, old: ArgDef, new: ArgDef) -> Iterator[ArgChange]:
    if old.name != new.name:
        yield ArgRenamed(member, new.name)
    if (old.dtype, old.attr_names, old.is_list) != (new.dtype, new.attr_names, new.is_list):
        yield ArgRetyped(member, old, new)
    if old.is_ref != new.is_ref:
        yield RefChanged(member, new.is_ref)


def _attr_changes(member: Member, old: AttrDef, new: AttrDef, op: OpDef) -> Iterator[AttrChange]:
    if old.type != new.type:
        yield AttrRetyped(member, old.type, new.type)
        return
    if old.default != new.default:
        yield AttrDefaultChanged(member, old.default, new.default)
    lost, gained = _only_in(old, new), _only_in(new, old)
    if new.allowed and (lost or not old.allowed):
        yield ValuesNarrowed(member, lost, new.allowed)
    if old.allowed and (gained or not new.allowed):
        yield ValuesWidened(member, gained)
    before, after = old.minimum, new.minimum
    if old.type.is_list or any(arg.number_attr == old.name for arg in (*op.inputs, *op.outputs)):
        before, after = max(before or 0, 0), max(after or 0, 0)  # No length is negative.
    if before != after:
        yield MinimumChanged(member, before, after)


def _only_in(attr: AttrDef, other: AttrDef) -> tuple[Item, ...]:
    """Return the allowed values that one attr lists and the other does not."""
    return tuple(item for item in dict.fromkeys(attr.allowed) if item not in other.allowed)


def _reorderings(pair: OpDefPair) -> Iterator[ArgsReordered]:
    for group in (Group.INPUT, Group.OUTPUT):
        expected = [new.name for new in pair.successors.values() if new.group is group]
        remaining = set(expected)
        actual = tuple(arg for arg in pair.new.args(group) if arg.name in remaining)
        if expected != [arg.name for arg in actual]:
            yield ArgsReordered(group, actual)


def breaks_stored_graphs(change: OpDefChange, pair: OpDefPair) -> bool:
    """Return whether some graph that ran with the old OpDef now fails, or means something else."""
    match change:
        case AttrRetyped() | ValuesNarrowed() | ArgsReordered():
            return True
        case ValuesWidened() | StatefulnessChanged():
            return False
        case DeprecationChanged():
            return change.rejects_more_graphs
        case MinimumChanged():
            return change.is_raised
        case AttrDefaultChanged():
            return change.old is not None  # Graphs are stored with their defaults stripped.
        case MemberAdded():
            if isinstance(change.new, AttrDef):
                return change.new.default is None
            return pair.tensors_differ(change.member.group)
        case MemberRemoved():
            return change.member.group is not Group.INPUT or pair.tensors_differ(Group.INPUT)
        case ArgRenamed():
            return change.member.group is Group.OUTPUT  # Functions refer to outputs by name.
        case ArgRetyped():
            is_output = change.member.group is Group.OUTPUT
            return pair.arg_tensors_differ(change.old, change.new) and (
                is_output or pair.tensors_differ(Group.INPUT)
            )
        case RefChanged():
            return change.is_ref == (change.member.group is Group.INPUT)
        case _:
            assert_never(change)


def breaks_callers(change: OpDefChange, pair: OpDefPair) -> bool:
    """Return whether an OpDef change rejects arguments that worked, or changes the results.

    Its effect on the list of parameters is judged separately, as a change of the signature.
    """
    match change:
        case AttrRetyped() | ValuesNarrowed():
            return True
        case ValuesWidened() | StatefulnessChanged() | ArgRenamed() | AttrDefaultChanged():
            return False
        case MinimumChanged():
            return change.is_raised
        case DeprecationChanged():
            return pair.new.is_removed and not pair.old.is_removed
        case MemberAdded() | MemberRemoved():
            return change.member.group is Group.OUTPUT
        case ArgsReordered():
            return change.group is Group.OUTPUT
        case ArgRetyped():
            if change.old.is_list != change.new.is_list:
                return True
            if change.member.group is Group.INPUT:
                return not pair.accepts_all_old_tensors(change.old, change.new)
            return pair.arg_tensors_differ(change.old, change.new)
        case RefChanged():
            if change.member.group is Group.INPUT:
                return change.is_ref
            return not change.is_ref or not pair.old.needs_graph  # A new ref ends eager calls.
        case _:
            assert_never(change)
