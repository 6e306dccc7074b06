"""Judges whether a change breaks Python code that was written before it."""

from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.diff.stored_graphs import changes_tensors
from apidefgen.model import ArgDef, Group, Item, OpDef
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.pair import FunctionPair


def breaks_callers(change: AnyChange, pair: FunctionPair) -> bool:
    """Whether some call that worked now fails, or does something else."""
    match change:
        case model.VisibilityChanged():
            return change.is_reduced and (bool(change.lost) or pair.is_skipped_from_raw_ops)
        case model.NameChange():
            return isinstance(change, model.NameRemoved)
    return pair.keeps_a_function and (
        _breaks_signature(change, pair) or _breaks_values(change, pair)
    )


def _breaks_signature(change: AnyChange, pair: FunctionPair) -> bool:
    match change:
        case model.ParameterAdded():
            # Few pass `name` by position, and every new attr would otherwise be a break.
            return change.new.default is None or bool(set(change.shifted) - {"name"})
        case model.ParameterRenamed():
            return not change.has_alias
        case model.ParameterMadeOptional():
            return change.has_moved or change.has_lost_position
        case model.ResultRenamed():
            return len(pair.old.signature.outputs) > 1
    return isinstance(
        change,
        model.ParameterRemoved
        | model.ParameterInferred
        | model.AliasRemoved
        | model.ParametersReordered
        | model.ParameterDefaultChanged
        | model.ResultClassRenamed,
    )


def _breaks_values(change: AnyChange, pair: FunctionPair) -> bool:
    """Judges a change of the OpDef by what a call may pass, and by what it gets back.

    What such a change does to the list of parameters is a change of the signature.
    """
    op_defs = pair.op_defs
    match change:
        case changes.AttrRetyped() | changes.ValuesNarrowed():
            return True
        case changes.MinimumChanged():
            return change.is_raised
        case changes.DeprecationChanged():
            return op_defs.new.is_removed and not op_defs.old.is_removed
        case changes.MemberAdded() | changes.MemberRemoved():
            return change.member.group is Group.OUTPUT
        case changes.ArgsReordered():
            return change.group is Group.OUTPUT
        case changes.ArgRetyped() if change.old.is_list != change.new.is_list:
            return True
        case changes.ArgRetyped() if change.member.group is Group.INPUT:
            return not _takes_as_much(change.old, op_defs.old, change.new, op_defs.new)
        case changes.ArgRetyped():
            return changes_tensors(change, op_defs)
        case changes.RefChanged() if change.member.group is Group.INPUT:
            return change.new
        case changes.RefChanged():
            return change.old or not op_defs.old.needs_graph  # A new ref ends eager calls.
    return False


def _takes_as_much(old: ArgDef, old_op: OpDef, new: ArgDef, new_op: OpDef) -> bool:
    """Whether an input still takes every tensor that it did."""
    before, after = _dtypes(old, old_op), _dtypes(new, new_op)
    has_all_dtypes = not after or (bool(before) and before <= after)
    is_one_dtype_now = bool(old.type_list_attr) and not new.type_list_attr
    has_no_new_tie = _tied_inputs(new, new_op) <= _tied_inputs(old, old_op)
    return has_all_dtypes and has_no_new_tie and not is_one_dtype_now


def _dtypes(arg: ArgDef, op: OpDef) -> set[Item]:
    """The dtypes that the arg takes. Empty when any will do."""
    if arg.dtype is not None:
        return {arg.dtype}
    return set(op.attrs[arg.type_attr or arg.type_list_attr].allowed)


def _tied_inputs(arg: ArgDef, op: OpDef) -> set[str]:
    """The other inputs with which this one has to agree, if only by having one fixed dtype."""

    def is_tied(other: ArgDef) -> bool:
        shares_an_attr = bool(set(other.attr_names) & set(arg.attr_names))
        return shares_an_attr or (arg.dtype is not None and other.dtype == arg.dtype)

    return {other.name for other in op.inputs if other is not arg and is_tied(other)}
