"""Compares two versions of an OpDef."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.model import ArgDef, AttrDef, Group, Member, OpDef


@dataclass(frozen=True, eq=False)
class OpDefPair:
    """One op's OpDef, before and after."""

    old: OpDef
    new: OpDef

    @cached_property
    def successors(self) -> dict[Member, Member]:
        """What became of each member that remains."""
        attrs = [Member(Group.ATTR, name) for name in self.old.attrs if name in self.new.attrs]
        return {
            **_match_args(Group.INPUT, self.old.inputs, self.new.inputs),
            **_match_args(Group.OUTPUT, self.old.outputs, self.new.outputs),
            **{attr: attr for attr in attrs},
        }

    def changes(self) -> Iterator[AnyChange]:
        """All that differs, apart from the docs."""
        old, new = self.old, self.new
        old_members, new_members = old.members(), new.members()
        for member, before in old_members.items():
            after = new_members[self.successors[member]] if member in self.successors else None
            if after is None:
                yield changes.MemberRemoved(before, None, member)
            elif isinstance(before, ArgDef) and isinstance(after, ArgDef):
                yield from _arg_changes(member, before, after)
            elif isinstance(before, AttrDef) and isinstance(after, AttrDef):
                yield from self._attr_changes(member, before, after)
        kept = set(self.successors.values())
        for member, after in new_members.items():
            if member not in kept:
                yield changes.MemberAdded(None, after, member)
        yield from self._reorderings()
        if old.is_stateful != new.is_stateful:
            yield changes.StatefulnessChanged(old.is_stateful, new.is_stateful)
        if _refused_from(old) != _refused_from(new):
            yield changes.DeprecationChanged(old.deprecation, new.deprecation)

    def _attr_changes(self, member: Member, old: AttrDef, new: AttrDef) -> Iterator[AnyChange]:
        if old.type != new.type:
            yield changes.AttrRetyped(old.type, new.type, member)
            return
        if old.default != new.default:
            yield changes.DefaultChanged(old.default, new.default, member)
        if _allows_more(old, new):
            yield changes.ValuesNarrowed(old.allowed, new.allowed, member)
        if _allows_more(new, old):
            yield changes.ValuesWidened(old.allowed, new.allowed, member)
        before, after = old.minimum, new.minimum
        args = *self.old.inputs, *self.old.outputs
        if old.type.is_list or any(arg.number_attr == old.name for arg in args):
            before, after = max(before or 0, 0), max(after or 0, 0)  # No length is negative.
        if before != after:
            yield changes.MinimumChanged(before, after, member)

    def _reorderings(self) -> Iterator[AnyChange]:
        for group in (Group.INPUT, Group.OUTPUT):
            new_names = {
                old.name: new.name for old, new in self.successors.items() if old.group is group
            }
            before = tuple(arg for arg in self.old.args(group) if arg.name in new_names)
            expected = [new_names[arg.name] for arg in before]
            remaining = set(expected)
            after = tuple(arg for arg in self.new.args(group) if arg.name in remaining)
            if expected != [arg.name for arg in after]:
                yield changes.ArgsReordered(before, after, group)


def _match_args(group: Group, old: Sequence[ArgDef], new: Sequence[ArgDef]) -> dict[Member, Member]:
    """Matches args by name. Graphs pass them by position, so a new name at one is a rename."""
    old_names, new_names = {arg.name for arg in old}, {arg.name for arg in new}
    matched = {}
    for position, arg in enumerate(old):
        if arg.name in new_names:
            matched[arg.name] = arg.name
        elif position < len(new) and new[position].name not in old_names:
            matched[arg.name] = new[position].name
    return {Member(group, before): Member(group, after) for before, after in matched.items()}


def _arg_changes(member: Member, old: ArgDef, new: ArgDef) -> Iterator[AnyChange]:
    if old.name != new.name:
        yield changes.ArgRenamed(old.name, new.name, member)
    if (old.dtype, old.attr_names, old.is_list) != (new.dtype, new.attr_names, new.is_list):
        yield changes.ArgRetyped(old, new, member)
    if old.is_ref != new.is_ref:
        yield changes.RefChanged(old.is_ref, new.is_ref, member)


def _allows_more(attr: AttrDef, other: AttrDef) -> bool:
    """Whether the attr allows a value that the other refuses."""
    return bool(other.allowed) and not (attr.allowed and set(attr.allowed) <= set(other.allowed))


def _refused_from(op: OpDef) -> int | None:
    return op.deprecation.version if op.deprecation else None
