"""Changes to attrs' types, defaults and constraints."""

from collections.abc import Iterable
from typing import Any

from apidefgen.model import AttrDef, AttrValue, Field, Group, Member
from apidefgen.review import kinds
from apidefgen.review.change import Hurts
from apidefgen.review.pair import OpPair, Where
from apidefgen.targets.python.literals import item_literal, value_literal


def compare_attrs(pair: OpPair) -> None:
    """Attrs that come or go as required parameters are left to `compare_parameters`."""
    old_attrs, new_attrs = pair.old.resolved.op_def.attrs, pair.new.resolved.op_def.attrs
    for name, old in old_attrs.items():
        if name in new_attrs:
            _compare(pair, old, new_attrs[name])
        elif Member(Group.ATTR, name) not in pair.old_parameters:
            where = Where(old.place, is_in_base=True)
            pair.report(kinds.ATTR_REMOVED, where, name, f"the attr '{name}' is gone", Hurts.GRAPHS)
    for name, new in new_attrs.items():
        parameter = pair.new_parameters.get(Member(Group.ATTR, name))
        if name not in old_attrs and not new.default and (not parameter or parameter.default):
            message = f"the new attr '{name}' has no default in the OpDef"
            pair.report(kinds.ATTR_ADDED, Where(new.place), name, message, Hurts.GRAPHS)


def _compare(pair: OpPair, old: AttrDef, new: AttrDef) -> None:
    parameter = pair.old_parameters.get(Member(Group.ATTR, old.name))
    if old.type != new.type:
        message = f"'{old.name}' was of type {old.type}, and is now of type {new.type}"
        call = pair.call(by_keyword=parameter)
        pair.report(
            kinds.PARAMETER_RETYPED, Where(new.place), old.name, message, Hurts.BOTH, call=call
        )
    else:
        _compare_default(pair, old, new)
        _compare_allowed(pair, old, new)
        _compare_minimum(pair, old, new)


def _compare_default(pair: OpPair, old: AttrDef, new: AttrDef) -> None:
    member = Member(Group.ATTR, old.name)
    old_parameter, new_parameter = pair.old_parameters.get(member), pair.new_parameters.get(member)
    in_op_def = old.default, new.default
    if old_parameter and new_parameter and pair.keeps_a_function:
        in_python = old_parameter.default, new_parameter.default
        if _is_lost(*in_python):
            is_one_change = _is_lost(*in_op_def) and bool(in_op_def[1]) == bool(in_python[1])
            hurts = Hurts.PYTHON | Hurts.GRAPHS.only_if(is_one_change)
            where = pair.where(Field.DEFAULT_VALUE, member)
            _report_default(pair, where, member, f"'{old_parameter.name}'", *in_python, hurts)
            if is_one_change:
                return
    if _is_lost(*in_op_def):
        what = f"'{old.name}' in the OpDef"
        _report_default(pair, Where(new.place), member, what, *in_op_def, Hurts.GRAPHS)


def _is_lost(old: AttrValue | None, new: AttrValue | None) -> bool:
    return old is not None and old != new


def _report_default(
    pair: OpPair,
    where: Where,
    member: Member,
    what: str,
    old: AttrValue | None,
    new: AttrValue | None,
    hurts: Hurts,
) -> None:
    assert old
    kind, outcome = (
        (kinds.DEFAULT_CHANGED, value_literal(new)) if new else (kinds.DEFAULT_REMOVED, "gone")
    )
    message = f"the default of {what} was {value_literal(old)}, and is now {outcome}"
    pair.report(kind, where, member.name, message, hurts)


def _compare_allowed(pair: OpPair, old: AttrDef, new: AttrDef) -> None:
    def listed(items: Iterable[Any]) -> str:
        return ", ".join(item_literal(item) for item in items)

    before, after = dict.fromkeys(old.allowed), dict.fromkeys(new.allowed)
    lost = [item for item in before if item not in after] if after else []
    gained = [item for item in after if item not in before] if before else []
    where = Where(new.place)
    if lost or (after and not before):
        message = f"no longer allows {listed(lost)}" if lost else f"now allows only {listed(after)}"
        value = listed(lost[:1]) if lost and not old.type.is_list else "..."
        call = pair.call(
            by_keyword=pair.old_parameters.get(Member(Group.ATTR, old.name)), value=value
        )
        pair.report(
            kinds.VALUES_NARROWED, where, old.name, f"'{old.name}' {message}", Hurts.BOTH, call=call
        )
    if gained or (before and not after):
        message = f"'{old.name}' now allows {f'{listed(gained)} too' if gained else 'any value'}"
        pair.report(kinds.VALUES_WIDENED, where, old.name, message, Hurts.NOBODY)


def _compare_minimum(pair: OpPair, old: AttrDef, new: AttrDef) -> None:
    # No list is shorter than empty, and no length is either.
    is_length = old.type.is_list or any(
        arg.number_attr == old.name
        for arg in (*pair.old.resolved.op_def.inputs, *pair.old.resolved.op_def.outputs)
    )
    before, after = (
        max(attr.minimum or 0, 0) if is_length else attr.minimum for attr in (old, new)
    )
    if before == after:
        return
    shown = ("none" if minimum is None else minimum for minimum in (before, after))
    message = "the minimum of '{}' was {}, and is now {}".format(old.name, *shown)
    if after is not None and (before is None or after > before):
        value = "[...]" if old.type.is_list else str(after - 1)
        call = pair.call(
            by_keyword=pair.old_parameters.get(Member(Group.ATTR, old.name)), value=value
        )
        pair.report(
            kinds.MINIMUM_RAISED, Where(new.place), old.name, message, Hurts.BOTH, call=call
        )
    else:
        pair.report(kinds.MINIMUM_LOWERED, Where(new.place), old.name, message, Hurts.NOBODY)
