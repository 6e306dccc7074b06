"""Words for changes to an op's visibility, names and deprecation."""

from apidefgen.diff.changes import AnyChange
from apidefgen.model import Field
from apidefgen.review import kinds
from apidefgen.review.edits import edit_of, is_in_base, is_in_head
from apidefgen.review.finding import Where, Wording
from apidefgen.review.wording.calls import dotted, sample_call
from apidefgen.targets.python import PythonName
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.pair import FunctionPair


def word_name_change(change: AnyChange, pair: FunctionPair) -> Wording | None:
    match change:
        case model.VisibilityChanged():
            return _visibility(change, pair)
        case model.NameAdded(new=name):
            message = f"{dotted(pair.new, [name])} is new"
            return Wording(kinds.ENDPOINT_ADDED, Where(name.location), message, str(name))
        case model.NameRemoved(old=name):
            return _lost_name(name, pair)._replace(
                subject=str(name), call=sample_call(pair.old, name)
            )
        case model.CanonicalNameChanged(old, new):
            message = f"the canonical name is now {new}, not {old}"
            return Wording(kinds.CANONICAL_CHANGED, Where(new.location), message)
        case model.OpDeprecationChanged(new=is_deprecated):
            where = edit_of(pair, Field.DEPRECATION_MESSAGE)
            if not is_deprecated:
                return Wording(kinds.DEPRECATION_EASED, where, "the op is no longer deprecated")
            advice = pair.new_api.deprecation_advice(pair.new, pair.new.names[0])
            return Wording(
                kinds.DEPRECATED, where, f"the op is deprecated: {advice}".removesuffix(": ")
            )
        case model.NameDeprecationChanged(old, new):
            return _name_deprecation(old, new, pair)
    return None


def _visibility(change: model.VisibilityChanged, pair: FunctionPair) -> Wording:
    where, message = edit_of(pair, Field.VISIBILITY), f"it is now {change.new}"
    if not change.is_reduced:
        message += f", at {dotted(pair.new, pair.new.names)}" if pair.new.names else ""
        return Wording(kinds.OP_MADE_VISIBLE, where, message)
    kind = kinds.OP_SKIPPED if pair.new.is_skipped else kinds.OP_HIDDEN
    lost = [dotted(pair.old, change.lost)] if change.lost else []
    if pair.is_skipped_from_raw_ops:
        lost.append(f"the op's function in {pair.old.options.package}.raw_ops")
    message += f", which removes {', and '.join(lost)}" if lost else ""
    call = sample_call(pair.old, change.lost[0]) if change.lost else ""
    advice = "keep it hidden, with a deprecation_message" if pair.old.is_hidden else ""
    return Wording(kind, where, message, call=call, suggestion=advice)


def _lost_name(name: PythonName, pair: FunctionPair) -> Wording:
    """Says that a name is gone, and which of the several possible edits did that."""
    old, new = pair.old, pair.new
    gone = f"{dotted(old, [name])} is gone"
    old_list, new_list = old.resolved.final(Field.ENDPOINT), new.resolved.final(Field.ENDPOINT)
    if expired := next((each for each in new.expired_names if each.path == name.path), None):
        message = f"{gone}: its deprecation_version is {expired.removed_in}"
        return Wording(kinds.ENDPOINT_EXPIRED, Where(expired.location), message)
    if old.is_hidden:
        message = f"{gone}, since the op is no longer hidden"
        advice = "keep it hidden and export a wrapper from 'stubs.modules', or accept the break"
        where = edit_of(pair, Field.VISIBILITY)
        return Wording(kinds.ENDPOINT_REMOVED, where, message, suggestion=advice)
    if old_list.value == new_list.value:
        message = f"{gone}: its prefix maps to another namespace"
        advice = "keep 'prefixes' as it was, or add the old name as an endpoint"
        where = Where(new.names[0].location if new.names else new_list.location)
        return Wording(kinds.ENDPOINT_REMOVED, where, message, suggestion=advice)
    if is_in_head(pair, old_list) and not is_in_base(pair, new_list):
        later, earlier = pair.new_api.origin(new_list.layer), pair.old_api.origin(old_list.layer)
        message = f"{gone}: the endpoints of {later} replace those of {earlier}"
        return Wording(kinds.ENDPOINT_DISPLACED, Where(new_list.location), message)
    return Wording(kinds.ENDPOINT_REMOVED, Where(name.location, is_in_base=True), gone)


def _name_deprecation(old: PythonName, new: PythonName, pair: FunctionPair) -> Wording:
    was_deprecated, is_deprecated = pair.old.is_deprecated(old), pair.new.is_deprecated(new)
    if is_deprecated and not was_deprecated:
        replacement = pair.new.replacement(new)
        kind = kinds.DEPRECATED
        predicate = "is deprecated" + (f" in favour of {replacement}" if replacement else "")
    elif new.removed_in and not 0 < old.removed_in <= new.removed_in:
        kind = kinds.REMOVAL_BROUGHT_FORWARD
        predicate = f"is left out from API version {new.removed_in}"
        predicate += f", not {old.removed_in}" if old.removed_in else ""
    elif was_deprecated and not is_deprecated:
        kind, predicate = kinds.DEPRECATION_EASED, "is no longer deprecated"
    else:
        kind, predicate = kinds.DEPRECATION_EASED, f"now stays in API version {old.removed_in}"
    follows_the_op = old.is_deprecated == new.is_deprecated and (
        pair.old.resolved.deprecation_version != pair.new.resolved.deprecation_version
    )
    where = edit_of(pair, Field.DEPRECATION_VERSION) if follows_the_op else Where(new.location)
    return Wording(kind, where, f"{dotted(pair.new, [new])} {predicate}", str(new))
