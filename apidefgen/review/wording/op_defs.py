"""Words for changes to an OpDef, and to the docs."""

from collections.abc import Iterable

from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.model import ArgDef, Group, Item, Member
from apidefgen.review import kinds
from apidefgen.review.edits import edit_of
from apidefgen.review.finding import Hurts, Where, Wording
from apidefgen.review.text_diff import text_diff
from apidefgen.review.wording.calls import sample_call, unpacking_call
from apidefgen.targets.python.changes.pair import FunctionPair
from apidefgen.targets.python.literals import item_literal, value_literal


def word_op_def_change(change: AnyChange, pair: FunctionPair, hurts: Hurts) -> Wording | None:
    at_op = Where(pair.op_defs.new.location)
    match change:
        case changes.MemberAdded():
            return _member_added(change, pair)
        case changes.MemberRemoved():
            return _member_removed(change, pair)
        case changes.MemberChange(member=member):
            word = _attr_change if member.group is Group.ATTR else _arg_change
            where = Where(pair.new.resolved.members[pair.op_defs.successors[member]].location)
            wording = word(change, pair, hurts, where)
            return wording._replace(subject=member.name) if wording else None
        case changes.ArgsReordered(group=Group.INPUT):
            message = "the OpDef has its inputs in another order"
            advice = "keep the order of the op's inputs"
            return Wording(kinds.PARAMETER_MOVED, at_op, message, suggestion=advice)
        case changes.ArgsReordered(new=outputs):
            names = (pair.new.resolved.name_of(Member(Group.OUTPUT, arg.name)) for arg in outputs)
            message = f"the outputs now come in the order {', '.join(names)}"
            where, call = Where(outputs[0].location), unpacking_call(pair.old)
            return Wording(kinds.OUTPUT_MOVED, where, message, call=call)
        case changes.StatefulnessChanged(new=is_stateful):
            message = f"the op is {'now' if is_stateful else 'no longer'} stateful"
            return Wording(kinds.STATEFULNESS_CHANGED, at_op, message)
        case changes.DeprecationChanged():
            return _deprecation(change, pair, at_op)
        case changes.DocsEdited(old, new, key):
            diff = text_diff(old, new)
            what = f"the description of '{key.member.name}'" if key.member else f"the {key.field}"
            message = f"{what} is edited{'' if diff.words else ', in white space only'}"
            return Wording(
                kinds.DOCS_EDITED, edit_of(pair, *key), message, str(key), text_diff=diff
            )
    return None


def _deprecation(
    change: changes.DeprecationChanged, pair: FunctionPair, where: Where
) -> Wording | None:
    old, new = change.old, change.new
    if new and change.refuses_more_graphs:
        message = f"the op is removed: TensorFlow refuses it from graph version {new.version}"
        advice = "deprecate it with an ApiDef's deprecation_message, which only warns"
        return Wording(kinds.OP_REMOVED, where, message, suggestion=advice)
    if old and new:
        kind = (
            kinds.REMOVAL_BROUGHT_FORWARD if new.version < old.version else kinds.DEPRECATION_EASED
        )
        message = f"TensorFlow refuses the op from graph version {new.version}, not {old.version}"
        return Wording(kind, where, message)
    if pair.old.is_removed:
        return Wording(kinds.DEPRECATION_EASED, where, "the op is no longer removed")
    if new:
        message = (
            f"the op is deprecated: TensorFlow will refuse it from graph version {new.version}"
        )
        return Wording(kinds.DEPRECATED, where, message)
    return Wording(kinds.DEPRECATION_EASED, where, "the OpDef is no longer deprecated")


def _member_added(change: changes.MemberAdded, pair: FunctionPair) -> Wording:
    member, where = change.member, Where(change.new.location)
    if member.group is Group.OUTPUT:
        message = f"there is a new output, '{pair.new.resolved.name_of(member)}'"
        return Wording(kinds.OUTPUT_ADDED, where, message, member.name, unpacking_call(pair.old))
    parameter = pair.new_parameters.get(member)
    if parameter and parameter.default is None:
        message = f"there is a new required parameter, '{parameter.name}'"
        return Wording(kinds.REQUIRED_PARAMETER_ADDED, where, message, member.name)
    message = f"the new attr '{member.name}' has no default in the OpDef"
    return Wording(kinds.ATTR_ADDED, where, message, member.name)


def _member_removed(change: changes.MemberRemoved, pair: FunctionPair) -> Wording:
    member, where = change.member, Where(change.old.location, is_in_base=True)
    if member.group is Group.OUTPUT:
        message = f"the output '{pair.old.resolved.name_of(member)}' is gone"
        return Wording(kinds.OUTPUT_REMOVED, where, message, member.name, unpacking_call(pair.old))
    if parameter := pair.old_parameters.get(member):
        message = f"the parameter '{parameter.name}' is gone"
        return Wording(kinds.PARAMETER_REMOVED, where, message, member.name)
    return Wording(kinds.ATTR_REMOVED, where, f"the attr '{member.name}' is gone", member.name)


def _attr_change(
    change: changes.MemberChange[object, object], pair: FunctionPair, hurts: Hurts, where: Where
) -> Wording | None:
    name = change.member.name
    is_list = pair.op_defs.old.attrs[name].type.is_list

    def call(value: str = "...") -> str:
        return sample_call(pair.old, by_keyword=pair.old_parameters.get(change.member), value=value)

    match change:
        case changes.AttrRetyped(old, new):
            message = f"'{name}' was of type {old}, and is now of type {new}"
            return Wording(kinds.PARAMETER_RETYPED, where, message, call=call())
        case changes.DefaultChanged() if change.old:
            kind = kinds.DEFAULT_CHANGED if change.new else kinds.DEFAULT_REMOVED
            was, now = (
                value_literal(change.old),
                value_literal(change.new) if change.new else "gone",
            )
            return Wording(
                kind, where, f"the default of '{name}' in the OpDef was {was}, and is now {now}"
            )
        case changes.ValuesNarrowed(lost=lost):
            what = (
                f"no longer allows {_listed(lost)}"
                if lost
                else f"now allows only {_listed(change.new)}"
            )
            example = item_literal(lost[0]) if lost and not is_list else "..."
            return Wording(kinds.VALUES_NARROWED, where, f"'{name}' {what}", call=call(example))
        case changes.ValuesWidened(gained=gained):
            what = f"{_listed(gained)} too" if gained else "any value"
            return Wording(kinds.VALUES_WIDENED, where, f"'{name}' now allows {what}")
        case changes.MinimumChanged():
            was, now = ("none" if each is None else str(each) for each in (change.old, change.new))
            message = f"the minimum of '{name}' was {was}, and is now {now}"
            if change.new is None or not change.is_raised:
                return Wording(kinds.MINIMUM_LOWERED, where, message)
            example = "[...]" if is_list else str(change.new - 1)
            return Wording(kinds.MINIMUM_RAISED, where, message, call=call(example))
    return None


def _arg_change(
    change: changes.MemberChange[object, object], pair: FunctionPair, hurts: Hurts, where: Where
) -> Wording | None:
    is_input = change.member.group is Group.INPUT
    arg = f"the {change.member.group.noun} '{change.member.name}'"
    match change:
        case changes.ArgRenamed(new=new_name) if not is_input:
            return Wording(kinds.OUTPUT_RENAMED, where, f"{arg} is now '{new_name}' in the OpDef")
        case changes.ArgRetyped(old, new):
            if old.is_list != new.is_list:
                kind = kinds.LIST_CHANGED
            elif is_input:
                kind = kinds.PARAMETER_RETYPED if hurts else kinds.VALUES_WIDENED
            else:
                kind = kinds.OUTPUT_RETYPED
            return Wording(kind, where, f"{arg} was {described(old)}, and is now {described(new)}")
        case changes.RefChanged(new=True):
            return Wording(kinds.REF_ADDED, where, f"{arg} is now a ref")
        case changes.RefChanged():
            kind = kinds.VALUES_WIDENED if is_input else kinds.REF_REMOVED
            return Wording(kind, where, f"{arg} is no longer a ref")
    return None


def described(arg: ArgDef) -> str:
    """An arg's type, as in "a tensor of float32"."""
    if arg.type_list_attr:
        return f"a list of the types {arg.type_list_attr}"
    dtype = f"type {arg.type_attr}" if arg.dtype is None else arg.dtype.name
    return (
        f"a list of {arg.number_attr} tensors of {dtype}" if arg.is_list else f"a tensor of {dtype}"
    )


def _listed(items: Iterable[Item]) -> str:
    return ", ".join(map(item_literal, dict.fromkeys(items)))
