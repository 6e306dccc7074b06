"""Describes changes to an OpDef."""

from collections.abc import Iterable

from typing_extensions import assert_never

from apidefgen.changes import kinds, op_defs
from apidefgen.changes.finding import Wording
from apidefgen.changes.locations import Where
from apidefgen.changes.op_def_pair import OpDefPair, allowed_dtypes
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.wording.calls import sample_call, unpacking_call
from apidefgen.model import ArgDef, AttrDef, DType, Group, Item, Member, OpDef
from apidefgen.report.markdown import code, codes, prose
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Symbol
from apidefgen.targets.literals import item_literal, value_literal


def wording(
    change: op_defs.OpDefChange, old: ResolvedOp, new: ResolvedOp, is_breaking: bool
) -> Wording | None:
    """Describe a change of an OpDef for its reviewer. Return None if it needs no mention."""
    at_op = Where(new.op_def.location)
    match change:
        case op_defs.MemberAdded():
            return _member_added(change, new)
        case op_defs.MemberRemoved():
            return _member_removed(change, old)
        case op_defs.ArgsReordered(group, order):
            if group is Group.INPUT:
                message = "the OpDef has its inputs in another order"
                advice = "keep the order of the op's inputs"
                return Wording(kinds.PARAMETER_MOVED, at_op, message, suggestion=advice)
            names = ", ".join(new.name_of(Member(group, arg.name)) for arg in order)
            message = f"the outputs now come in the order {names}"
            return Wording(kinds.OUTPUT_MOVED, Where(order[0].location), message)
        case op_defs.StatefulnessChanged():
            message = f"the op is {'now' if change.is_stateful else 'no longer'} stateful"
            return Wording(kinds.STATEFULNESS_CHANGED, at_op, message)
        case op_defs.DeprecationChanged():
            return _deprecation(change, old.op_def, at_op)
    if isinstance(change, op_defs.AttrChange):
        described = _attr_change(change)
    else:
        described = _arg_change(change, is_breaking)
    if described is None:
        return None
    successor = OpDefPair(old.op_def, new.op_def).successors[change.member]
    kind, message = described
    return Wording(kind, Where(new.members[successor].location), message, change.member.name)


def _deprecation(change: op_defs.DeprecationChanged, op: OpDef, where: Where) -> Wording:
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


def _member_added(change: op_defs.MemberAdded, op: ResolvedOp) -> Wording:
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


def _member_removed(change: op_defs.MemberRemoved, op: ResolvedOp) -> Wording:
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


def _attr_change(change: op_defs.AttrChange) -> tuple[kinds.Kind, str] | None:
    attr = f"'{change.member.name}'"
    match change:
        case op_defs.AttrRetyped(_, old, new):
            return kinds.PARAMETER_RETYPED, f"{attr} was of type {old}, and is now of type {new}"
        case op_defs.AttrDefaultChanged():
            if change.old is None:
                return None
            kind = kinds.DEFAULT_CHANGED if change.new else kinds.DEFAULT_REMOVED
            was, now = (
                value_literal(change.old),
                value_literal(change.new) if change.new else "gone",
            )
            return kind, f"the default of {attr} in the OpDef was {was}, and is now {now}"
        case op_defs.ValuesNarrowed(_, lost, allowed):
            what = (
                f"no longer allows {_listed(lost)}"
                if lost
                else f"now allows only {_listed(allowed)}"
            )
            return kinds.VALUES_NARROWED, f"{attr} {what}"
        case op_defs.ValuesWidened(_, gained):
            what = f"{_listed(gained)} too" if gained else "any value"
            return kinds.VALUES_WIDENED, f"{attr} now allows {what}"
        case op_defs.MinimumChanged():
            was, now = ("none" if each is None else str(each) for each in (change.old, change.new))
            kind = kinds.MINIMUM_RAISED if change.is_raised else kinds.MINIMUM_LOWERED
            return kind, f"the minimum of {attr} was {was}, and is now {now}"
        case _:
            assert_never(change)


def _arg_change(change: op_defs.ArgChange, is_breaking: bool) -> tuple[kinds.Kind, str] | None:
    is_input = change.member.group is Group.INPUT
    arg = f"the {change.member.group.noun} '{change.member.name}'"
    match change:
        case op_defs.ArgRenamed(_, name):
            return (
                None if is_input else (kinds.OUTPUT_RENAMED, f"{arg} is now '{name}' in the OpDef")
            )
        case op_defs.ArgRetyped(_, old, new):
            if old.is_list != new.is_list:
                kind = kinds.LIST_CHANGED
            elif is_input:
                kind = kinds.PARAMETER_RETYPED if is_breaking else kinds.VALUES_WIDENED
            else:
                kind = kinds.OUTPUT_RETYPED
            return kind, f"{arg} was {_arg_type(old)}, and is now {_arg_type(new)}"
        case op_defs.RefChanged():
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


def broken_call(change: op_defs.OpDefChange, pair: SymbolPair) -> str:
    """Return a sample Python call that an OpDef change breaks, or "" if any call would do."""
    if isinstance(change, op_defs.MemberAdded | op_defs.MemberRemoved | op_defs.ArgsReordered):
        return unpacking_call(pair)  # Callers only feel these for outputs.
    if not isinstance(change, op_defs.AttrChange):
        return ""
    parameter = next((each for each in pair.old.parameters if each.member == change.member), None)
    is_list, value = pair.op_defs.old.attrs[change.member.name].type.is_list, "..."
    if isinstance(change, op_defs.ValuesNarrowed) and change.lost and not is_list:
        value = item_literal(change.lost[0])
    elif isinstance(change, op_defs.MinimumChanged) and change.new is not None:
        value = "[...]" if is_list else str(change.new - 1)
    return sample_call(pair, by_keyword=parameter, value=value)


def release_note(change: op_defs.OpDefChange, pair: SymbolPair) -> str:
    """Describe a change of an OpDef for the users of one target."""
    match change:
        case op_defs.StatefulnessChanged():
            return f"It is {'now' if change.is_stateful else 'no longer'} stateful."
        case op_defs.DeprecationChanged():
            if change.new is None:
                return "TensorFlow no longer rejects it."
            new = pair.new
            advice = prose(pair.apis.new.deprecation_advice(new, new.names[0])) if new.names else ""
            return f"{'Removed' if new.is_removed else 'Deprecated'}. {advice}".strip()
        case op_defs.ArgsReordered(group):
            return f"Its {group.noun}s are in another order."
        case op_defs.MemberAdded(member):
            return f"It has a new {_noun(member)}, {code(pair.new_op.name_of(member))}."
        case op_defs.MemberRemoved(member):
            return f"The {_noun(member)} {code(pair.old_op.name_of(member))} is removed."
    note = _member_note(change, _callers_name(pair.old, change.member), pair.op_defs.new)
    return note[0].upper() + note[1:]


def _member_note(change: op_defs.ArgChange | op_defs.AttrChange, name: str, op: OpDef) -> str:
    match change:
        case op_defs.ValuesNarrowed(_, lost, allowed):
            if lost:
                return f"{name} can no longer be {_values(lost)}."
            return f"{name} must now be {_values(allowed)}."
        case op_defs.ValuesWidened(_, gained):
            return f"{name} can now {f'also be {_values(gained)}' if gained else 'be anything'}."
        case op_defs.MinimumChanged():
            if change.new is None:
                return f"{name} has no minimum any more."
            return f"The minimum of {name} is now {change.new}."
        case op_defs.AttrRetyped():
            return f"{name} is now of type {code(change.new)}."
        case op_defs.AttrDefaultChanged():
            return f"Graphs that leave {name} out no longer get the same value."
        case op_defs.ArgRetyped():
            dtypes = _values(allowed_dtypes(change.new, op))
            what = "a list of tensors" if change.new.is_list else "a tensor"
            return f"{name} is now {what} of {f'type {dtypes}' if dtypes else 'any type'}."
        case op_defs.RefChanged():
            return f"{name} is {'now' if change.is_ref else 'no longer'} a mutable tensor."
        case op_defs.ArgRenamed():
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
