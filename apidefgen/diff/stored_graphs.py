"""Judges whether a change hurts the graphs that were stored before it."""

from collections.abc import Hashable

from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.diff.op_defs import OpDefPair
from apidefgen.model import ArgDef, AttrDef, Group, OpDef

#: More than any real op has. A default length is a number from a file, and may be huge.
_MAX_EXPANDED = 1000


def hurts_stored_graphs(change: AnyChange, pair: OpDefPair) -> bool:
    """Whether some graph that ran with the old OpDef is refused, or means something else, now."""
    match change:
        case changes.AttrRetyped() | changes.ValuesNarrowed() | changes.ArgsReordered():
            return True
        case changes.DeprecationChanged():
            return change.refuses_more_graphs
        case changes.MinimumChanged():
            return change.is_raised
        case changes.DefaultChanged():
            return change.old is not None  # Graphs are stored with their defaults stripped.
        case changes.MemberAdded(new=AttrDef() as attr):
            return attr.default is None
        case changes.MemberAdded():
            return _tensors_differ(pair, change.member.group)
        case changes.MemberRemoved():
            return change.member.group is not Group.INPUT or _tensors_differ(pair, Group.INPUT)
        case changes.ArgRenamed():
            return change.member.group is Group.OUTPUT  # Functions refer to outputs by name.
        case changes.ArgRetyped():
            group = change.member.group
            return changes_tensors(change, pair) and (
                group is Group.OUTPUT or _tensors_differ(pair, group)
            )
        case changes.RefChanged():
            return change.new if change.member.group is Group.INPUT else change.old
    return False


def changes_tensors(change: changes.ArgRetyped, pair: OpDefPair) -> bool:
    """Whether the arg stands for other tensors, even with each new attr at its default."""
    return _tensors(change.old, pair.old, pair.old) != _tensors(change.new, pair.new, pair.old)


def _tensors_differ(pair: OpDefPair, group: Group) -> bool:
    """Whether a stored node's inputs, or its outputs, no longer fit the op as one flat list."""

    def flat(op: OpDef) -> list[Hashable]:
        return [tensor for arg in op.args(group) for tensor in _tensors(arg, op, pair.old)]

    return flat(pair.old) != flat(pair.new)


def _tensors(arg: ArgDef, op: OpDef, old: OpDef) -> list[Hashable]:
    """An entry for each of the arg's tensors, or for a list of them of unknown length.

    A stored node lacks the attrs that `old` lacks, so those have their defaults.
    """

    def default(attr_name: str) -> tuple[Hashable, ...] | None:
        value = op.attrs[attr_name].default if attr_name not in old.attrs else None
        return value.items if value else None

    if arg.type_list_attr:
        dtypes = default(arg.type_list_attr)
        return [("list", arg.type_list_attr)] if dtypes is None else list(dtypes)
    dtype: Hashable = arg.dtype
    if arg.type_attr:
        (dtype,) = default(arg.type_attr) or [("attr", arg.type_attr)]
    (length,) = (default(arg.number_attr) or [arg.number_attr]) if arg.number_attr else [1]
    if isinstance(length, int) and length <= _MAX_EXPANDED:
        return [dtype] * length
    return [(length, dtype)]
