"""Changes to the types of inputs and outputs, and to which outputs there are."""

from apidefgen.model import ArgDef, Field, Group, Item, Member, OpDef
from apidefgen.review import kinds
from apidefgen.review.change import Hurts
from apidefgen.review.pair import OpPair, Where
from apidefgen.review.wire import wire_differs, wire_types
from apidefgen.targets.python import Output


def compare_tensors(pair: OpPair) -> None:
    for member, successor in pair.successors.items():
        old, new = pair.old.resolved.members[member], pair.new.resolved.members[successor]
        if isinstance(old, ArgDef) and isinstance(new, ArgDef):
            _compare_type(pair, member, old, new)
            _compare_ref(pair, member, old, new)
    _compare_outputs(pair)


def _compare_type(pair: OpPair, member: Member, old: ArgDef, new: ArgDef) -> None:
    if (old.dtype, old.attr_names) == (new.dtype, new.attr_names):
        return
    old_op, new_op = pair.old.resolved.op_def, pair.new.resolved.op_def
    is_input = member.group is Group.INPUT
    differs = wire_types(old, old_op, old_op) != wire_types(new, new_op, old_op)
    hurts = Hurts.GRAPHS.only_if(
        differs and wire_differs(pair, "in_arg" if is_input else "out_arg")
    )
    if old.is_list != new.is_list:
        kind, hurts = kinds.LIST_CHANGED, hurts | Hurts.PYTHON
    elif is_input:
        hurts |= Hurts.PYTHON.only_if(not _takes_as_much(old, old_op, new, new_op))
        kind = kinds.PARAMETER_RETYPED if hurts else kinds.VALUES_WIDENED
    elif differs:
        kind, hurts = kinds.OUTPUT_RETYPED, hurts | Hurts.PYTHON
    else:
        return  # A new attr's default gives back the old type.
    message = f"{_noun(member)} '{old.name}' was {_described(old)}, and is now {_described(new)}"
    pair.report(kind, Where(new.place), old.name, message, hurts)


def _takes_as_much(old: ArgDef, old_op: OpDef, new: ArgDef, new_op: OpDef) -> bool:
    before, after = _dtypes(old, old_op), _dtypes(new, new_op)
    has_all_dtypes = not after or (bool(before) and before <= after)
    is_one_dtype_now = bool(old.type_list_attr) and not new.type_list_attr
    return has_all_dtypes and not is_one_dtype_now and _tied(new, new_op) <= _tied(old, old_op)


def _dtypes(arg: ArgDef, op: OpDef) -> set[Item]:
    """Empty when any will do."""
    if arg.dtype is not None:
        return {arg.dtype}
    return set(op.attrs[arg.type_attr or arg.type_list_attr].allowed)


def _tied(arg: ArgDef, op: OpDef) -> set[str]:
    """The other inputs with which this one had to agree, if only by having one fixed dtype."""
    return {
        other.name
        for other in op.inputs
        if other is not arg
        and (
            set(other.attr_names) & set(arg.attr_names) or (arg.dtype and other.dtype == arg.dtype)
        )
    }


def _described(arg: ArgDef) -> str:
    if arg.type_list_attr:
        return f"a list of the types {arg.type_list_attr}"
    dtype = f"type {arg.type_attr}" if arg.dtype is None else arg.dtype.name
    return (
        f"a list of {arg.number_attr} tensors of {dtype}" if arg.is_list else f"a tensor of {dtype}"
    )


def _noun(member: Member) -> str:
    return "the input" if member.group is Group.INPUT else "the output"


def _compare_ref(pair: OpPair, member: Member, old: ArgDef, new: ArgDef) -> None:
    if old.is_ref == new.is_ref:
        return
    is_input = member.group is Group.INPUT
    if new.is_ref:
        ran_eagerly = not pair.old.resolved.op_def.needs_graph
        kind = kinds.REF_ADDED
        hurts = Hurts.BOTH if is_input else Hurts.PYTHON.only_if(ran_eagerly)
        if not hurts:
            return
    else:
        kind = kinds.VALUES_WIDENED if is_input else kinds.REF_REMOVED
        hurts = Hurts.BOTH.only_if(not is_input)
    message = f"{_noun(member)} '{old.name}' is {'now' if new.is_ref else 'no longer'} a ref"
    pair.report(kind, Where(new.place), old.name, message, hurts)


def _compare_outputs(pair: OpPair) -> None:
    remaining = {output.member: output for output in pair.new.signature.outputs}
    kept: list[Member] = []
    old_outputs = pair.old.signature.outputs
    unpacking = (
        f"{', '.join(each.name for each in old_outputs)} = {pair.call()}" if old_outputs else ""
    )
    for old in old_outputs:
        if successor := pair.successors.get(old.member):
            kept.append(successor)
            _compare_output_name(pair, old, remaining.pop(successor))
        else:
            where, message = (
                Where(old.definition.place, is_in_base=True),
                f"the output '{old.name}' is gone",
            )
            pair.report(
                kinds.OUTPUT_REMOVED, where, old.member.name, message, Hurts.BOTH, call=unpacking
            )
    for new in remaining.values():
        hurts = Hurts.PYTHON | Hurts.GRAPHS.only_if(wire_differs(pair, "out_arg"))
        where, message = Where(new.definition.place), f"there is a new output, '{new.name}'"
        pair.report(kinds.OUTPUT_ADDED, where, new.member.name, message, hurts, call=unpacking)
    now = [output for output in pair.new.signature.outputs if output.member not in remaining]
    if kept != [output.member for output in now]:
        where = Where(now[0].definition.place)
        message = f"the outputs now come in the order {', '.join(output.name for output in now)}"
        pair.report(kinds.OUTPUT_MOVED, where, "", message, Hurts.BOTH, call=unpacking)


def _compare_output_name(pair: OpPair, old: Output, new: Output) -> None:
    is_field = len(pair.old.signature.outputs) > 1
    # The bodies of stored functions refer to outputs by name.
    hurts = Hurts.GRAPHS.only_if(old.member != new.member)
    if old.name != new.name:
        hurts |= Hurts.PYTHON.only_if(is_field)
        message = f"the output '{old.name}' is now '{new.name}'"
    elif hurts:
        message = f"the output '{old.member.name}' is now '{new.member.name}' in the OpDef"
    else:
        return
    kind = kinds.OUTPUT_RENAMED if hurts else kinds.SOLE_OUTPUT_RENAMED
    where = (
        Where(new.definition.place)
        if Hurts.GRAPHS in hurts
        else pair.where(Field.RENAME_TO, old.member)
    )
    call = f"{pair.call()}.{old.name}"
    pair.report(kind, where, old.member.name, message, hurts or Hurts.PYTHON, call=call)
