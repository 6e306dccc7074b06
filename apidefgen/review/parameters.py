"""Changes to which parameters there are, to their names and to their order."""

from apidefgen.model import ArgDef, AttrDef, Field, Group, Member
from apidefgen.review import kinds
from apidefgen.review.change import Hurts
from apidefgen.review.pair import OpPair, Where
from apidefgen.review.wire import wire_differs
from apidefgen.targets.python import Parameter


def compare_parameters(pair: OpPair) -> None:
    kept: list[tuple[Parameter, Parameter]] = []
    for old in pair.old.signature.parameters:
        successor = pair.successors.get(old.member)
        if successor in pair.new_parameters:
            kept.append((old, pair.new_parameters[successor]))
        else:
            _report_gone(pair, old, successor)
    survivors = {new.member for _, new in kept}
    parameters = pair.new.signature.parameters
    last_survivor = max(
        (at for at, p in enumerate(parameters) if p.member in survivors), default=-1
    )
    for position, new in enumerate(parameters):
        if new.member not in survivors:
            _report_new(pair, new, is_last=position > last_survivor)
    for old, new in kept:
        if old.name != new.name:
            pair.report(
                kinds.PARAMETER_RENAMED,
                pair.where(Field.RENAME_TO, old.member),
                old.member.name,
                f"the parameter '{old.name}' is now '{new.name}'",
                Hurts.PYTHON,
                call=pair.call(by_keyword=old),
            )
    _compare_order(pair, kept)
    _report_new_defaults(pair, kept)


def _report_gone(pair: OpPair, old: Parameter, successor: Member | None) -> None:
    if successor:
        kind, where = kinds.PARAMETER_INFERRED, Where(pair.new.resolved.members[successor].place)
        message, hurts = f"'{old.name}' is now inferred from an input", Hurts.PYTHON
    else:
        kind, where = kinds.PARAMETER_REMOVED, Where(old.definition.place, is_in_base=True)
        message = f"the parameter '{old.name}' is gone"
        is_stored = isinstance(old.definition, AttrDef) or wire_differs(pair, "in_arg")
        hurts = Hurts.PYTHON | Hurts.GRAPHS.only_if(is_stored)
    pair.report(kind, where, old.member.name, message, hurts, call=pair.call(by_keyword=old))


def _report_new(pair: OpPair, new: Parameter, *, is_last: bool) -> None:
    definition, where = new.definition, Where(new.definition.place)
    old_parameters = pair.old.signature.parameters
    if new.default is None:
        if isinstance(definition, ArgDef):
            is_lacking = wire_differs(pair, "in_arg")
        else:
            is_lacking = new.member not in pair.successors
        message = f"there is a new required parameter, '{new.name}'"
        hurts = Hurts.PYTHON | Hurts.GRAPHS.only_if(is_lacking)
        pair.report(kinds.REQUIRED_PARAMETER_ADDED, where, new.member.name, message, hurts)
    elif is_last:
        message = f"the new optional parameter '{new.name}' takes the position of 'name'"
        pair.report(
            kinds.OPTIONAL_PARAMETER_APPENDED, where, new.member.name, message, Hurts.PYTHON
        )
    else:
        pair.report(
            kinds.OPTIONAL_PARAMETER_INSERTED,
            where,
            new.member.name,
            f"the new optional parameter '{new.name}' shifts those after it",
            Hurts.PYTHON,
            call=pair.call(by_position=old_parameters),
        )


def _compare_order(pair: OpPair, kept: list[tuple[Parameter, Parameter]]) -> None:
    """Shifts that come of a parameter or a default being added or removed are not moves."""
    steady = [(old, new) for old, new in kept if (old.default is None) == (new.default is None)]
    moved = _moved(pair, steady)
    inputs = [
        pair.successors[member]
        for member in pair.old.resolved.members
        if member.group is Group.INPUT and member in pair.successors
    ]
    remaining = set(inputs)
    is_rewired = inputs != [member for member in pair.new.resolved.members if member in remaining]
    if not (moved or is_rewired):
        return
    if moved:
        now = _in_new_order(pair, moved)
        message = (
            f"the order {', '.join(old.name for old, _ in moved)} "
            f"is now {', '.join(old.name for old, _ in now)}"
        )
    else:
        message = "the OpDef has its inputs in another order"
    if moved and moved[0][0].member.group is Group.ATTR:
        where, advice = Where(moved[0][1].definition.place), "keep the order of the op's attrs"
    elif is_rewired:
        where, advice = Where(pair.new.resolved.op_def.place), "keep the order of the op's inputs"
    else:
        where, advice = pair.where(Field.ARG_ORDER), kinds.PARAMETER_MOVED.advice
    hurts = Hurts.PYTHON.only_if(moved) | Hurts.GRAPHS.only_if(is_rewired)
    call = _call_through(pair, moved)
    pair.report(kinds.PARAMETER_MOVED, where, "", message, hurts, call=call, suggestion=advice)


def _report_new_defaults(pair: OpPair, kept: list[tuple[Parameter, Parameter]]) -> None:
    # A parameter that loses its default has a finding already.
    kept = [(old, new) for old, new in kept if new.default or not old.default]
    positions = pair.new_positions
    earliest_later = len(positions)
    for old, new in reversed(kept):
        if new.default and not old.default:
            has_moved = positions[new.member] > earliest_later
            pair.report(
                kinds.DEFAULT_REORDERS if has_moved else kinds.DEFAULT_ADDED,
                pair.where(Field.DEFAULT_VALUE, old.member),
                old.member.name,
                f"'{new.name}' now defaults to {new.default_source}"
                + (", which moves it behind other parameters" if has_moved else ""),
                Hurts.PYTHON,
                call=_call_through(pair, _moved(pair, kept)) if has_moved else "",
            )
        earliest_later = min(earliest_later, positions[new.member])


def _in_new_order(
    pair: OpPair, kept: list[tuple[Parameter, Parameter]]
) -> list[tuple[Parameter, Parameter]]:
    return sorted(kept, key=lambda each: pair.new_positions[each[1].member])


def _moved(
    pair: OpPair, kept: list[tuple[Parameter, Parameter]]
) -> list[tuple[Parameter, Parameter]]:
    now = _in_new_order(pair, kept)
    return [before for before, after in zip(kept, now, strict=True) if before is not after]


def _call_through(pair: OpPair, moved: list[tuple[Parameter, Parameter]]) -> str:
    parameters = pair.old.signature.parameters
    return pair.call(by_position=parameters[: parameters.index(moved[-1][0]) + 1] if moved else ())
