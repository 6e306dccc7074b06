"""Changes to where an op stands in the package: visibility, endpoints and deprecation."""

from collections.abc import Iterable

from apidefgen.model import Field
from apidefgen.review import kinds
from apidefgen.review.change import Hurts
from apidefgen.review.pair import OpPair, Where
from apidefgen.targets.python import PythonApi, PythonName
from apidefgen.targets.python.origins import show


def listed(api: PythonApi, names: Iterable[PythonName]) -> str:
    return ", ".join(f"{api.package}.{name}" for name in names)


def compare_names(pair: OpPair) -> None:
    old = {name.path: name for name in pair.old.names}
    new = {name.path: name for name in pair.new.names}
    # A name that passes from one op to another is a finding of its own.
    lost = [n for n in old.values() if str(n) not in pair.new_api.by_python_name]
    gained = [n for n in new.values() if str(n) not in pair.old_api.by_python_name]
    if pair.old.resolved.visibility is not pair.new.resolved.visibility:
        _report_visibility(pair, lost)
        return
    for name in lost:
        _report_lost(pair, name)
    for name in gained:
        message = f"{pair.new_api.package}.{name} is new"
        pair.report_always(
            kinds.ENDPOINT_ADDED, Where(name.place), str(name), message, Hurts.NOBODY
        )
    if old and new and (first := pair.old.names[0]).path in new.keys() - {pair.new.names[0].path}:
        canonical = pair.new.names[0]
        message = f"the canonical name is now {canonical}, not {first}"
        pair.report(kinds.CANONICAL_CHANGED, Where(canonical.place), "", message, Hurts.PYTHON)
    _compare_deprecation(pair, [(old[path], new[path]) for path in old if path in new])


def _report_visibility(pair: OpPair, lost: list[PythonName]) -> None:
    old, new, where = pair.old, pair.new, pair.where(Field.VISIBILITY)
    message = f"it is now {show(new.resolved.visibility)}"
    if new.is_skipped or not (old.is_hidden or old.is_skipped):
        if lost:
            kind = kinds.OP_SKIPPED if new.is_skipped else kinds.OP_HIDDEN
            message += f", which removes {listed(pair.old_api, lost)}"
            pair.report_always(kind, where, "", message, Hurts.PYTHON, call=pair.call(lost[0]))
        elif new.is_skipped and pair.hidden_is_public:
            pair.report_always(kinds.OP_SKIPPED, where, "", message, Hurts.PYTHON)
    else:
        message += f", at {listed(pair.new_api, new.names)}" if new.names else ""
        pair.report_always(kinds.OP_MADE_VISIBLE, where, "", message, Hurts.NOBODY)


def _report_lost(pair: OpPair, name: PythonName) -> None:
    message = f"{pair.old_api.package}.{name} is gone"
    old_list, new_list = (
        pair.old.resolved.final(Field.ENDPOINT),
        pair.new.resolved.final(Field.ENDPOINT),
    )
    expired = next((each for each in pair.new.expired_names if each.path == name.path), None)
    details = {}
    if expired:
        kind, where = kinds.ENDPOINT_EXPIRED, Where(expired.place)
        message += f": its deprecation_version is {expired.removed_in}"
    elif old_list.value == new_list.value:
        kind, where = (
            kinds.ENDPOINT_REMOVED,
            Where(pair.new.names[0].place if pair.new.names else new_list.place),
        )
        message += ": its prefix maps to another namespace"
        details["suggestion"] = "keep 'prefixes' as it was, or add the old name as an endpoint"
    elif pair.new_has(old_list) and not pair.old_has(new_list):
        kind, where = kinds.ENDPOINT_DISPLACED, Where(new_list.place)
        message += (
            f": the endpoints of {pair.new_api.origin(new_list.layer)} "
            f"replace those of {pair.old_api.origin(old_list.layer)}"
        )
    else:
        kind, where = kinds.ENDPOINT_REMOVED, Where(name.place, is_in_base=True)
    pair.report_always(
        kind, where, str(name), message, Hurts.PYTHON, call=pair.call(name), **details
    )


def _compare_deprecation(pair: OpPair, kept: list[tuple[PythonName, PythonName]]) -> None:
    old_op, new_op = pair.old, pair.new
    if kept and (old_op.deprecation is None) != (new_op.deprecation is None):
        where = pair.where(Field.DEPRECATION_MESSAGE)
        if new_op.deprecation is not None:
            advice = pair.new_api.deprecation_advice(new_op, kept[0][1])
            message = f"the op is deprecated: {advice}".removesuffix(": ")
            pair.report(kinds.DEPRECATED, where, "", message, Hurts.PYTHON)
        else:
            message = "the op is no longer deprecated"
            pair.report(kinds.DEPRECATION_EASED, where, "", message, Hurts.PYTHON)
        return
    for old, new in kept:
        if found := _deprecation_change(pair, old, new):
            kind, message = found
            has_own_cause = old.is_deprecated != new.is_deprecated or (
                old_op.resolved.deprecation_version == new_op.resolved.deprecation_version
            )
            where = Where(new.place) if has_own_cause else pair.where(Field.DEPRECATION_VERSION)
            pair.report(
                kind, where, str(new), f"{pair.new_api.package}.{new} {message}", Hurts.PYTHON
            )


def _deprecation_change(
    pair: OpPair, old: PythonName, new: PythonName
) -> tuple[kinds.Kind, str] | None:
    was_deprecated, is_deprecated = pair.old.is_deprecated(old), pair.new.is_deprecated(new)
    if is_deprecated and not was_deprecated:
        replacement = pair.new.replacement(new)
        return kinds.DEPRECATED, "is deprecated" + (
            f" in favour of {replacement}" if replacement else ""
        )
    if new.removed_in and not 0 < old.removed_in <= new.removed_in:
        before = f", not {old.removed_in}" if old.removed_in else ""
        return (
            kinds.REMOVAL_BROUGHT_FORWARD,
            f"is left out from API version {new.removed_in}{before}",
        )
    if was_deprecated and not is_deprecated:
        return kinds.DEPRECATION_EASED, "is no longer deprecated"
    if old.removed_in != new.removed_in:
        return kinds.DEPRECATION_EASED, f"now stays in API version {old.removed_in}"
    return None
