"""Two versions of an OpDef: which members correspond, and which tensors they accept."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from apidefgen.model import ArgDef, Group, Item, Member, OpDef

#: More than any real op has. A default length is a number from a file, and may be huge.
_MAX_EXPANDED_LENGTH = 1000


def op_defs_differ(old: OpDef | None, new: OpDef | None) -> bool:
    """Return whether two OpDefs differ. Either is None if the op is absent."""
    if old is new or old is None or new is None:
        return old is not new
    # The order of attrs is that of the parameters, and dicts are equal in any order.
    return old != new or list(old.attrs) != list(new.attrs)


@dataclass(frozen=True, eq=False)
class OpDefPair:
    """One op's OpDef, before and after a change."""

    old: OpDef
    new: OpDef

    @cached_property
    def successors(self) -> dict[Member, Member]:
        """Return the new member for each old member that remains, in the old order."""
        attrs = [Member(Group.ATTR, name) for name in self.old.attrs if name in self.new.attrs]
        return {
            **_match_args(Group.INPUT, self.old.inputs, self.new.inputs),
            **_match_args(Group.OUTPUT, self.old.outputs, self.new.outputs),
            **{attr: attr for attr in attrs},
        }

    def arg_tensors_differ(self, old: ArgDef, new: ArgDef) -> bool:
        """Return whether an arg has other tensors, even with each new attr at its default."""
        return self._tensors(old, self.old) != self._tensors(new, self.new)

    def tensors_differ(self, group: Group) -> bool:
        """Return whether a stored node's flat list of inputs or outputs no longer fits the op."""
        before, after = (
            [tensor for arg in op.args(group) for tensor in self._tensors(arg, op)]
            for op in (self.old, self.new)
        )
        return before != after

    def accepts_all_old_tensors(self, old: ArgDef, new: ArgDef) -> bool:
        """Return whether an input still accepts every tensor that it accepted before."""
        before, after = allowed_dtypes(old, self.old), allowed_dtypes(new, self.new)
        has_all_dtypes = not after or (bool(before) and set(before) <= set(after))
        is_one_dtype_now = bool(old.type_list_attr) and not new.type_list_attr
        has_no_new_tie = _tied_inputs(new, self.new) <= _tied_inputs(old, self.old)
        return has_all_dtypes and has_no_new_tie and not is_one_dtype_now

    def _tensors(self, arg: ArgDef, op: OpDef) -> list[Hashable]:
        """Return an entry for each of an arg's tensors, or one for a list of unknown length.

        A stored node lacks the attrs that the old OpDef lacks, so those have their defaults.
        """

        def default(attr_name: str) -> tuple[Hashable, ...] | None:
            value = op.attrs[attr_name].default if attr_name not in self.old.attrs else None
            return value.items if value else None

        if arg.type_list_attr:
            dtypes = default(arg.type_list_attr)
            return [("list", arg.type_list_attr)] if dtypes is None else list(dtypes)
        dtype: Hashable = arg.dtype
        if arg.type_attr:
            (dtype,) = default(arg.type_attr) or [("attr", arg.type_attr)]
        (length,) = (default(arg.number_attr) or [arg.number_attr]) if arg.number_attr else [1]
        if isinstance(length, int) and length <= _MAX_EXPANDED_LENGTH:
            return [dtype] * length
        return [(length, dtype)]


def allowed_dtypes(arg: ArgDef, op: OpDef) -> tuple[Item, ...]:
    """Return the dtypes that an input or output can have. Empty if it can have any."""
    if arg.dtype is not None:
        return (arg.dtype,)
    return op.attrs[arg.type_attr or arg.type_list_attr].allowed


def _match_args(group: Group, old: Sequence[ArgDef], new: Sequence[ArgDef]) -> dict[Member, Member]:
    """Match args by name. Graphs pass them by position, so a new name at a position is a rename."""
    old_names, new_names = {arg.name for arg in old}, {arg.name for arg in new}
    matched = {}
    for position, arg in enumerate(old):
        if arg.name in new_names:
            matched[arg.name] = arg.name
        elif position < len(new) and new[position].name not in old_names:
            matched[arg.name] = new[position].name
    return {Member(group, before): Member(group, after) for before, after in matched.items()}


def _tied_inputs(arg: ArgDef, op: OpDef) -> set[str]:
    """Return the other inputs that must have the same dtype or length as this one."""

    def is_tied(other: ArgDef) -> bool:
        shares_an_attr = bool(set(other.attr_names) & set(arg.attr_names))
        return shares_an_attr or (arg.dtype is not None and other.dtype == arg.dtype)

    return {other.name for other in op.inputs if other is not arg and is_tied(other)}
