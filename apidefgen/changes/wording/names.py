"""Describes changes to visibility, names and deprecation."""

from typing_extensions import assert_never

from apidefgen.changes import kinds, names
from apidefgen.changes.finding import Wording
from apidefgen.changes.locations import Where, edit_of, is_in_base, is_in_head
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.wording.calls import sample_call
from apidefgen.changes.wording.whole_ops import introduction, removal
from apidefgen.model import Field, Visibility
from apidefgen.report.markdown import code, prose
from apidefgen.rules import Severity
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.names import RAW_MODULE


def wording(change: names.NameChange, pair: SymbolPair) -> Wording:
    """Describe a change of a symbol's names for its reviewer."""
    old_api, api = pair.apis.old, pair.apis.new
    match change:
        case names.OpLeftOut():
            reason = pair.new.left_out
            cause = f"the op is left out ({reason})"
            cause = cause if reason else "'only' or 'exclude' now leaves the op out"
            removes = f", which removes {old_api.spell_all(change.lost)}" if change.lost else ""
            where = Where(pair.old_op.op_def.location, is_in_base=True)
            return Wording(kinds.OP_SKIPPED, where, cause + removes)
        case names.VisibilityChanged():
            return _visibility_wording(change, pair)
        case names.NameAdded(name) | names.ExportAdded(name):
            kind = kinds.ENDPOINT_ADDED if pair.new.resolved else kinds.EXPORT_ADDED
            what = api.spell(name) if pair.new.resolved else "this name"
            return Wording(kind, Where(name.location), f"{what} is new", str(name))
        case names.NameRemoved(name):
            words = _lost_name_wording(name, pair)
            return words._replace(subject=str(name), call=sample_call(pair, name))
        case names.NameRetargeted(name, other):
            assert other.resolved
            message = f"{api.spell(name)} now calls {other.resolved.name} instead of {pair.title}"
            where, call = Where(name.location), sample_call(pair, name)
            return Wording(kinds.NAME_RETARGETED, where, message, str(name), call)
        case names.CanonicalNameChanged(old, new):
            message = f"the canonical name is now {new}, not {old}"
            return Wording(kinds.CANONICAL_CHANGED, Where(new.location), message)
        case names.DeprecationSwitched():
            where = edit_of(pair, Field.DEPRECATION_MESSAGE)
            what = "the op" if pair.has_ops else f"the {pair.new.kind}"
            if not change.is_deprecated:
                return Wording(kinds.DEPRECATION_EASED, where, f"{what} is no longer deprecated")
            advice = api.deprecation_advice(pair.new, pair.new.names[0])
            message = f"{what} is deprecated: {advice}".removesuffix(": ")
            return Wording(kinds.DEPRECATED, where, message)
        case names.NameDeprecationChanged(old, new):
            return _name_deprecation_wording(old, new, pair)
        case names.ExportRemoved(name):
            full_name, where = old_api.spell(name), Where(name.location, is_in_base=True)
            if name.path == (RAW_MODULE,):
                message, call = "the module raw_ops is gone", f"import {full_name}"
                return Wording(kinds.RAW_OPS_REMOVED, where, message, call=call)
            return Wording(kinds.EXPORT_REMOVED, where, f"{full_name} is gone", str(name))
        case names.KindChanged(old_kind, new_kind):
            message = f"it was a {old_kind}, and is now a {new_kind}"
            return Wording(kinds.KIND_CHANGED, Where(pair.new.names[0].location), message)
        case _:
            assert_never(change)


def _visibility_wording(change: names.VisibilityChanged, pair: SymbolPair) -> Wording:
    where, message = edit_of(pair, Field.VISIBILITY), f"it is now {change.new}"
    if not change.is_reduced:
        message += f", at {pair.apis.new.spell_all(pair.new.names)}" if pair.new.names else ""
        return Wording(kinds.OP_MADE_VISIBLE, where, message)
    if pair.new.names and not (pair.new.is_hidden or change.lost):
        message += ", and keeps its endpoints, but templates may treat it differently"
        return Wording(kinds.OP_HIDDEN, where, message, severity=Severity.WARNING)
    is_skipped = change.new is Visibility.SKIP
    lost = [pair.apis.old.spell_all(change.lost)] if change.lost else []
    if is_skipped and pair.had_a_raw_function:
        lost.append(f"the op's function in {pair.apis.old.package}.raw_ops")
    message += f", which removes {', and '.join(lost)}" if lost else ""
    call = sample_call(pair, change.lost[0]) if change.lost else ""
    advice = "keep it hidden, with a deprecation_message" if pair.old.is_hidden else ""
    kind = kinds.OP_SKIPPED if is_skipped else kinds.OP_HIDDEN
    return Wording(kind, where, message, call=call, suggestion=advice)


def _lost_name_wording(name: FunctionName, pair: SymbolPair) -> Wording:
    """Describe a name that is gone for the reviewer, with the edit that removed it."""
    old_api, api, new = pair.apis.old, pair.apis.new, pair.new
    gone = f"{old_api.spell(name)} is gone"
    old_list, new_list = pair.old_op.final(Field.ENDPOINT), pair.new_op.final(Field.ENDPOINT)
    if expired := next((each for each in new.expired_names if each.path == name.path), None):
        message = f"{gone}: its deprecation_version is {expired.removed_in}"
        return Wording(kinds.ENDPOINT_EXPIRED, Where(expired.location), message)
    if pair.old.is_hidden and not new.is_hidden:
        message = f"{gone}, since the op is no longer hidden"
        advice = "keep it hidden and export a wrapper from 'stubs.modules', or accept the break"
        where = edit_of(pair, Field.VISIBILITY)
        return Wording(kinds.ENDPOINT_REMOVED, where, message, suggestion=advice)
    if old_list.value == new_list.value:
        settings = "'prefixes' and the manifest's 'names'" if api.target else "'prefixes'"
        message = f"{gone}: the same endpoint now gives another name"
        advice = f"keep {settings} unchanged, or add the old name as an endpoint"
        where = Where(new.names[0].location if new.names else new_list.location)
        return Wording(kinds.ENDPOINT_REMOVED, where, message, suggestion=advice)
    if is_in_head(pair, old_list) and not is_in_base(pair, new_list):
        later, earlier = api.origin(new_list.layer), old_api.origin(old_list.layer)
        message = f"{gone}: the endpoints of {later} replace those of {earlier}"
        # Users' configs already accept this change to a templated target as `endpoint-removed`.
        kind = kinds.ENDPOINT_REMOVED if api.target else kinds.ENDPOINT_DISPLACED
        advice = kinds.ENDPOINT_DISPLACED.advice
        return Wording(kind, Where(new_list.location), message, suggestion=advice)
    return Wording(kinds.ENDPOINT_REMOVED, Where(name.location, is_in_base=True), gone)


def _name_deprecation_wording(old: FunctionName, new: FunctionName, pair: SymbolPair) -> Wording:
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
        pair.old_op.deprecation_version != pair.new_op.deprecation_version
    )
    where = edit_of(pair, Field.DEPRECATION_VERSION) if follows_the_op else Where(new.location)
    return Wording(kind, where, f"{pair.apis.new.spell(new)} {predicate}", str(new))


def release_note(change: names.NameChange, pair: SymbolPair) -> str:
    """Describe a change of a symbol's names for its users. Return "" if they are not affected."""
    old_api, api, new = pair.apis.old, pair.apis.new, pair.new
    match change:
        case names.OpLeftOut():
            return removal(pair)
        case names.VisibilityChanged():
            if change.is_reduced:
                return removal(pair) if change.lost or not new.names else "It is now hidden."
            replaces_a_wrapper = new.names and str(new.names[0]) in old_api.others
            return "" if replaces_a_wrapper else introduction(pair)
        case names.ExportAdded():
            return introduction(pair)
        case names.NameAdded(name):
            spelled = code(api.spell(name))
            if name is not new.names[0]:
                return f"It is also at {spelled} now."
            is_in_removal_note = pair.lost_names and not new.replacement(name)
            return "" if is_in_removal_note else f"It is now at {spelled}."
        case names.NameRemoved(name):
            note = f"The name {code(old_api.spell(name))} is removed."
            best = new.names and (new.replacement(new.names[0]) or new.names[0])
            return f"{note} Use {code(api.spell(best))} instead." if best else note
        case names.NameRetargeted(name, other):
            assert other.resolved
            return f"{code(old_api.spell(name))} now runs another op, {code(other.resolved.name)}."
        case names.CanonicalNameChanged():
            return ""
        case names.DeprecationSwitched():
            if not change.is_deprecated:
                return "It is no longer deprecated."
            return f"Deprecated. {prose(api.deprecation_advice(new, new.names[0]))}".strip()
        case names.NameDeprecationChanged(_, name):
            if not (new.is_deprecated(name) or name.removed_in):
                return f"{code(api.spell(name))} is no longer deprecated."
            advice = prose(api.deprecation_advice(new, name))
            return f"{code(api.spell(name))} is deprecated. {advice}".strip()
        case names.ExportRemoved(name):
            return f"{code(name)} is removed. {prose(pair.old.deprecation or '')}".strip()
        case names.KindChanged(old_kind, new_kind):
            return f"It is now a {new_kind}, and no longer a {old_kind}."
        case _:
            assert_never(change)
