"""Changes to an OpDef, which every language shares: whom they break, and how they are described."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes import kinds
from apidefgen.changes.pairs import OpDefPair, SymbolPair, allowed_dtypes
from apidefgen.changes.wording import Where, Wording, sample_call, unpacking_call
from apidefgen.model import (
    GRAPH_VERSION,
    ArgDef,
    AttrDef,
    AttrType,
    AttrValue,
    Deprecation,
    DType,
    Group,
    Item,
    Member,
    OpDef,
)
from apidefgen.report.markdown import code, codes, prose
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Symbol
from apidefgen.targets.literals import item_literal, value_literal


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


def wording(
    change: OpDefChange, old: ResolvedOp, new: ResolvedOp, is_breaking: bool
) -> Wording | None:
    """Describe a change of an OpDef for its reviewer. Return None if it needs no mention."""
    at_op = Where(new.op_def.location)
    match change:
        case MemberAdded():
            return _member_added(change, new)
        case MemberRemoved():
            return _member_removed(change, old)
        case ArgsReordered(group, order):
            if group is Group.INPUT:
                message = "the OpDef has its inputs in another order"
                advice = "keep the order of the op's inputs"
                return Wording(kinds.PARAMETER_MOVED, at_op, message, suggestion=advice)
            names = ", ".join(new.name_of(Member(group, arg.name)) for arg in order)
            message = f"the outputs now come in the order {names}"
            return Wording(kinds.OUTPUT_MOVED, Where(order[0].location), message)
        case StatefulnessChanged():
            message = f"the op is {'now' if change.is_stateful else 'no longer'} stateful"
            return Wording(kinds.STATEFULNESS_CHANGED, at_op, message)
        case DeprecationChanged():
            return _deprecation(change, old.op_def, at_op)
    if isinstance(change, AttrChange):
        described = _attr_change(change)
    else:
        described = _arg_change(change, is_breaking)
    if described is None:
        return None
    successor = OpDefPair(old.op_def, new.op_def).successors[change.member]
    kind, message = described
    return Wording(kind, Where(new.members[successor].location), message, change.member.name)


def _deprecation(change: DeprecationChanged, op: OpDef, where: Where) -> Wording:
    old, new = change.old, change.new
    if new and change.rejects_more_graphs:
        message = f"the op is removed: TensorFlow rejects it from graph version {new.version}"
        advice = "deprecate it with an ApiDef's deprecation_message, which only warns"
        return Wording(kinds.OP_REMOVED, where, message, suggestion=advice)
    if old and new:
        is_earlier = new.version < old.version
        kind = kinds.REMOVAL_BROUGHT_FORWARD if is_earlier else kinds.DEPRECATION_EASED
        message = f"TensorFlow rejects the op from graph version {new.version}, not {old.version}"
        return Wording(kind, where, message)
    if op.is_removed:
        return Wording(kinds.DEPRECATION_EASED, where, "the op is no longer removed")
    if new:
        message = (
            f"the op is deprecated: TensorFlow will reject it from graph version {new.version}"
        )
        return Wording(kinds.DEPRECATED, where, message)
    return Wording(kinds.DEPRECATION_EASED, where, "the OpDef is no longer deprecated")


def _member_added(change: MemberAdded, op: ResolvedOp) -> Wording:
    member, name = change.member, op.name_of(change.member)
    has_default = isinstance(change.new, AttrDef) and op.default_of(change.new) is not None
    if member.group is Group.OUTPUT:
        kind, message = kinds.OUTPUT_ADDED, f"there is a new output, '{name}'"
    elif _is_parameter(member, op.op_def) and not has_default:
        kind, message = (
            kinds.REQUIRED_PARAMETER_ADDED,
            f"there is a new required parameter, '{name}'",
        )
    else:
        kind, message = (
            kinds.ATTR_ADDED,
            f"the new attr '{member.name}' has no default in the OpDef",
        )
    return Wording(kind, Where(change.new.location), message, member.name)


def _member_removed(change: MemberRemoved, op: ResolvedOp) -> Wording:
    member, name = change.member, op.name_of(change.member)
    if member.group is Group.OUTPUT:
        kind, message = kinds.OUTPUT_REMOVED, f"the output '{name}' is gone"
    elif _is_parameter(member, op.op_def):
        kind, message = kinds.PARAMETER_REMOVED, f"the parameter '{name}' is gone"
    else:
        kind, message = kinds.ATTR_REMOVED, f"the attr '{member.name}' is gone"
    return Wording(kind, Where(change.old.location, is_in_base=True), message, member.name)


def _is_parameter(member: Member, op: OpDef) -> bool:
    return member.group is Group.INPUT or member.name not in op.inferred_attrs


def _attr_change(change: AttrChange) -> tuple[kinds.Kind, str] | None:
    attr = f"'{change.member.name}'"
    match change:
        case AttrRetyped(_, old, new):
            return kinds.PARAMETER_RETYPED, f"{attr} was of type {old}, and is now of type {new}"
        case AttrDefaultChanged():
            if change.old is None:
                return None
            kind = kinds.DEFAULT_CHANGED if change.new else kinds.DEFAULT_REMOVED
            was, now = (
                value_literal(change.old),
                value_literal(change.new) if change.new else "gone",
            )
            return kind, f"the default of {attr} in the OpDef was {was}, and is now {now}"
        case ValuesNarrowed(_, lost, allowed):
            what = (
                f"no longer allows {_listed(lost)}"
                if lost
                else f"now allows only {_listed(allowed)}"
            )
            return kinds.VALUES_NARROWED, f"{attr} {what}"
        case ValuesWidened(_, gained):
            what = f"{_listed(gained)} too" if gained else "any value"
            return kinds.VALUES_WIDENED, f"{attr} now allows {what}"
        case MinimumChanged():
            was, now = ("none" if each is None else str(each) for each in (change.old, change.new))
            kind = kinds.MINIMUM_RAISED if change.is_raised else kinds.MINIMUM_LOWERED
            return kind, f"the minimum of {attr} was {was}, and is now {now}"
        case _:
            assert_never(change)


def _arg_change(change: ArgChange, is_breaking: bool) -> tuple[kinds.Kind, str] | None:
    is_input = change.member.group is Group.INPUT
    arg = f"the {change.member.group.noun} '{change.member.name}'"
    match change:
        case ArgRenamed(_, name):
            return (
                None if is_input else (kinds.OUTPUT_RENAMED, f"{arg} is now '{name}' in the OpDef")
            )
        case ArgRetyped(_, old, new):
            if old.is_list != new.is_list:
                kind = kinds.LIST_CHANGED
            elif is_input:
                kind = kinds.PARAMETER_RETYPED if is_breaking else kinds.VALUES_WIDENED
            else:
                kind = kinds.OUTPUT_RETYPED
            return kind, f"{arg} was {_arg_type(old)}, and is now {_arg_type(new)}"
        case RefChanged():
            if change.is_ref:
                return kinds.REF_ADDED, f"{arg} is now a ref"
            return (
                kinds.VALUES_WIDENED if is_input else kinds.REF_REMOVED,
                f"{arg} is no longer a ref",
            )
        case _:
            assert_never(change)


def _arg_type(arg: ArgDef) -> str:
    """Return the type of an input or output in words, such as "a tensor of float32"."""
    if arg.type_list_attr:
        return f"a list of the types {arg.type_list_attr}"
    dtype = f"type {arg.type_attr}" if arg.dtype is None else arg.dtype.name
    return (
        f"a list of {arg.number_attr} tensors of {dtype}" if arg.is_list else f"a tensor of {dtype}"
    )


def _listed(items: Iterable[Item]) -> str:
    return ", ".join(map(item_literal, dict.fromkeys(items)))


def broken_call(change: OpDefChange, pair: SymbolPair) -> str:
    """Return a sample Python call that an OpDef change breaks, or "" if any call would do."""
    if isinstance(change, MemberAdded | MemberRemoved | ArgsReordered):
        return unpacking_call(pair)  # Callers only feel these for outputs.
    if not isinstance(change, AttrChange):
        return ""
    parameter = next((each for each in pair.old.parameters if each.member == change.member), None)
    is_list, value = pair.op_defs.old.attrs[change.member.name].type.is_list, "..."
    if isinstance(change, ValuesNarrowed) and change.lost and not is_list:
        value = item_literal(change.lost[0])
    elif isinstance(change, MinimumChanged) and change.new is not None:
        value = "[...]" if is_list else str(change.new - 1)
    return sample_call(pair, by_keyword=parameter, value=value)


def release_note(change: OpDefChange, pair: SymbolPair) -> str:
    """Describe a change of an OpDef for the users of one target."""
    match change:
        case StatefulnessChanged():
            return f"It is {'now' if change.is_stateful else 'no longer'} stateful."
        case DeprecationChanged():
            if change.new is None:
                return "TensorFlow no longer rejects it."
            new = pair.new
            advice = prose(pair.apis.new.deprecation_advice(new, new.names[0])) if new.names else ""
            return f"{'Removed' if new.is_removed else 'Deprecated'}. {advice}".strip()
        case ArgsReordered(group):
            return f"Its {group.noun}s are in another order."
        case MemberAdded(member):
            return f"It has a new {_noun(member)}, {code(pair.new_op.name_of(member))}."
        case MemberRemoved(member):
            return f"The {_noun(member)} {code(pair.old_op.name_of(member))} is removed."
    note = _member_note(change, _callers_name(pair.old, change.member), pair.op_defs.new)
    return note[0].upper() + note[1:]


def _member_note(change: ArgChange | AttrChange, name: str, op: OpDef) -> str:
    match change:
        case ValuesNarrowed(_, lost, allowed):
            if lost:
                return f"{name} can no longer be {_values(lost)}."
            return f"{name} must now be {_values(allowed)}."
        case ValuesWidened(_, gained):
            return f"{name} can now {f'also be {_values(gained)}' if gained else 'be anything'}."
        case MinimumChanged():
            if change.new is None:
                return f"{name} has no minimum any more."
            return f"The minimum of {name} is now {change.new}."
        case AttrRetyped():
            return f"{name} is now of type {code(change.new)}."
        case AttrDefaultChanged():
            return f"Graphs that leave {name} out no longer get the same value."
        case ArgRetyped():
            dtypes = _values(allowed_dtypes(change.new, op))
            what = "a list of tensors" if change.new.is_list else "a tensor"
            return f"{name} is now {what} of {f'type {dtypes}' if dtypes else 'any type'}."
        case RefChanged():
            return f"{name} is {'now' if change.is_ref else 'no longer'} a mutable tensor."
        case ArgRenamed():
            return f"Graphs now call {name} {code(change.new_name)}."
        case _:
            assert_never(change)


def _noun(member: Member) -> str:
    return "result" if member.group is Group.OUTPUT else member.group.noun


def _callers_name(symbol: Symbol, member: Member) -> str:
    """Return a member's name in a function, as Markdown.

    An inferred attr is described by the input that sets it, as in "the dtype of `x`".
    """
    names = {each.member: each.name for each in symbol.parameters}
    names |= {each.member: each.name for each in symbol.outputs}
    if member in names:
        return code(names[member])
    for each in symbol.parameters:
        if isinstance(each.definition, ArgDef) and member.name in each.definition.attr_names:
            quality = "length" if each.definition.number_attr == member.name else "dtype"
            return f"the {quality} of {code(each.name)}"
    return code(member.name)


def _values(items: Iterable[Item]) -> str:
    words = (item.name if isinstance(item, DType) else item_literal(item) for item in items)
    return codes(dict.fromkeys(words), "or")
