"""Changes to visibility, names and deprecation: whom they break, and how they are described."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes import kinds
from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.changes.whole_ops import former_advice, introduction, removal
from apidefgen.changes.wording import Where, Wording, edit_of, is_in_base, is_in_head, sample_call
from apidefgen.model import Field, Visibility
from apidefgen.pysource.bodies import is_inherited_from_outside
from apidefgen.pysource.definitions import Class, Function
from apidefgen.report.markdown import code, prose
from apidefgen.targets.api import Api, Symbol, SymbolKind
from apidefgen.targets.naming import FunctionName

#: For each kind of symbol, the other kinds that its callers can use in the same way.
_COMPATIBLE_KINDS: dict[SymbolKind, set[SymbolKind]] = {
    "function": {"class"},
    "static method": {"class method"},
    "class method": {"static method"},
    "property": {"value"},
    "read-only property": {"property", "value"},
    "value": {"property"},
}


class OpLeftOut(NamedTuple):
    """The op still exists, but `only`, `exclude` or the manifest now gives it no function."""

    lost: tuple[FunctionName, ...]


class VisibilityChanged(NamedTuple):
    """The op is more or less hidden than it was."""

    old: Visibility
    new: Visibility
    lost: tuple[FunctionName, ...]

    @property
    def is_reduced(self) -> bool:
        """Return whether the op is more hidden than it was."""
        return self.new is Visibility.SKIP or self.old is Visibility.VISIBLE

    def keeps_its_endpoints(self, pair: SymbolPair) -> bool:
        """Return whether the op has all its names, as in a language that hides nothing."""
        return bool(pair.new.names) and not (pair.new.is_hidden or self.lost)


class NameAdded(NamedTuple):
    """An op has a name that the API did not have."""

    name: FunctionName


class NameRemoved(NamedTuple):
    """One of an op's names is gone from the API."""

    name: FunctionName


class NameRetargeted(NamedTuple):
    """One of an op's names now calls another op."""

    name: FunctionName
    other: Symbol


class CanonicalNameChanged(NamedTuple):
    """Another one of the op's names comes first."""

    old: FunctionName
    new: FunctionName


class DeprecationSwitched(NamedTuple):
    """All of a symbol's names now warn, or they no longer do."""

    is_deprecated: bool


class NameDeprecationChanged(NamedTuple):
    """One name now warns or no longer does, or another API version leaves it out."""

    old: FunctionName
    new: FunctionName


class ExportAdded(NamedTuple):
    """There is a new public name that belongs to no op."""

    name: FunctionName


class ExportRemoved(NamedTuple):
    """A public name that belongs to no op is gone."""

    name: FunctionName


class KindChanged(NamedTuple):
    """A public name is now used in another way, as when a method becomes a property."""

    old: SymbolKind
    new: SymbolKind


NameChange: TypeAlias = (
    OpLeftOut
    | VisibilityChanged
    | NameAdded
    | NameRemoved
    | NameRetargeted
    | CanonicalNameChanged
    | DeprecationSwitched
    | NameDeprecationChanged
    | ExportAdded
    | ExportRemoved
    | KindChanged
)


def breaks_callers(change: NameChange, pair: SymbolPair) -> bool:
    """Return whether a change of names makes a working call fail or behave differently."""
    match change:
        case OpLeftOut():
            return bool(change.lost) or pair.had_a_raw_function
        case VisibilityChanged():
            loses_raw_function = pair.had_a_raw_function and change.new is Visibility.SKIP
            return change.is_reduced and (bool(change.lost) or loses_raw_function)
        case NameRemoved() | NameRetargeted() | ExportRemoved() | KindChanged():
            return True
        case NameAdded() | ExportAdded() | CanonicalNameChanged():
            return False
        case DeprecationSwitched() | NameDeprecationChanged():
            return False
        case _:
            assert_never(change)


def retargeted_names(pair: SymbolPair) -> Iterator[NameRetargeted]:
    """Yield the old names of an op that now call another op."""
    for old in pair.old.names:
        other = pair.apis.new.by_path.get(old.path)
        if other and other.resolved and other.resolved.name != pair.old_op.name:
            yield NameRetargeted(next(new for new in other.names if new.path == old.path), other)


def op_name_changes(pair: SymbolPair) -> Iterator[NameChange]:
    """Yield the changes to the visibility, names and deprecation of an op in both versions."""
    old, new, lost = pair.old, pair.new, pair.lost_names
    if not new.is_selected or new.left_out:
        yield OpLeftOut(lost)
        return
    if old.is_selected and pair.old_op.visibility is not pair.new_op.visibility:
        change = VisibilityChanged(pair.old_op.visibility, pair.new_op.visibility, lost)
        yield change
        if not (pair.is_private or change.is_reduced):
            yield from map(NameRemoved, lost)
        keeps_its_endpoints = old.names and new.names and not (old.is_hidden or new.is_hidden)
        if not keeps_its_endpoints:
            return
    else:
        yield from map(NameRemoved, lost)
    yield from (NameAdded(name) for name in new.names if name.path not in pair.apis.old.by_path)
    new_names = {name.path: name for name in new.names}
    kept = [(name, new_names[name.path]) for name in old.names if name.path in new_names]
    if kept and kept[0][0] is old.names[0] and kept[0][1] is not new.names[0]:
        yield CanonicalNameChanged(old.names[0], new.names[0])
    if not kept or old.is_removed != new.is_removed:  # A removal says more than a deprecation.
        return
    if (old.deprecation is None) != (new.deprecation is None):
        yield DeprecationSwitched(new.deprecation is not None)
        return
    for before, after in kept:
        warns_differently = old.is_deprecated(before) != new.is_deprecated(after)
        if warns_differently or before.removed_in != after.removed_in:
            yield NameDeprecationChanged(before, after)


def other_name_changes(pair: SymbolPair) -> Iterator[NameChange]:
    """Yield the changes to a name that belongs to no op in at least one version."""
    old, new = pair.old, pair.new
    if old is ABSENT:
        if not (
            _is_member_of_new_class(new.names[0], pair.apis)
            or overrides_outside(new, pair.apis.old)
        ):
            yield ExportAdded(new.names[0])
    elif new is ABSENT:
        if _is_reported_as_removed(old.names[0], pair.apis) and not overrides_outside(
            old, pair.apis.new
        ):
            yield ExportRemoved(old.names[0])
    elif pair.has_ops and not pair.has_same_op:
        yield NameRetargeted(new.names[0], new)
    elif not _is_compatible(old.kind, new.kind):
        yield KindChanged(old.kind, new.kind)
    elif old.is_deprecated(old.names[0]) != new.is_deprecated(new.names[0]):
        yield DeprecationSwitched(new.is_deprecated(new.names[0]))


def _is_compatible(old: SymbolKind, new: SymbolKind) -> bool:
    """Return whether callers can use the new kind like the old one, as far as we can tell."""
    return old == new or "unknown" in (old, new) or new in _COMPATIBLE_KINDS.get(old, ())


def overrides_outside(member: Symbol, other: Api) -> bool:
    """Return whether the version without a method inherits it from a class of another library."""
    name, method = member.names[0], member.definition
    class_ = other.by_path.get(name.module, ABSENT).definition
    if not (other.code and isinstance(method, Function) and isinstance(class_, Class)):
        return False
    return is_inherited_from_outside(other.code.package, class_, method)


def _is_member_of_new_class(name: FunctionName, apis: ApiPair) -> bool:
    parent = apis.new.by_path.get(name.module)
    return parent is not None and parent.kind == "class" and name.module not in apis.old.by_path


def _is_reported_as_removed(name: FunctionName, apis: ApiPair) -> bool:
    """Return whether a missing name needs a finding. A removed parent's finding covers it."""
    if name.path in apis.new.namespaces:  # A module still exists while a name in it does.
        return False
    parents = (name.path[:depth] for depth in range(1, len(name.path)))
    return not any(
        parent in apis.old.by_path
        and apis.new_symbol(parent) is ABSENT
        and parent not in apis.new.namespaces
        for parent in parents
    )


def wording(change: NameChange, pair: SymbolPair) -> Wording:
    """Describe a change of a symbol's names for its reviewer."""
    old_api, api = pair.apis.old, pair.apis.new
    match change:
        case OpLeftOut():
            reason = pair.new.left_out
            cause = f"the op is left out ({reason})"
            cause = cause if reason else "'only' or 'exclude' now leaves the op out"
            removes = f", which removes {old_api.spell_all(change.lost)}" if change.lost else ""
            where = Where(pair.old_op.op_def.location, is_in_base=True)
            return Wording(kinds.OP_SKIPPED, where, cause + removes)
        case VisibilityChanged():
            return _visibility_wording(change, pair)
        case NameAdded(name) | ExportAdded(name):
            kind = kinds.ENDPOINT_ADDED if isinstance(change, NameAdded) else kinds.EXPORT_ADDED
            what = api.spell(name) if pair.new.resolved else "this name"
            return Wording(kind, Where(name.location), f"{what} is new", str(name))
        case NameRemoved(name):
            words = _lost_name_wording(name, pair)
            return words._replace(subject=str(name), call=sample_call(pair, name))
        case NameRetargeted(name, other):
            assert other.resolved
            message = f"{api.spell(name)} now calls {other.resolved.name} instead of {pair.title}"
            where, call = Where(name.location), sample_call(pair, name)
            return Wording(kinds.NAME_RETARGETED, where, message, str(name), call)
        case CanonicalNameChanged(old, new):
            message = f"the canonical name is now {new}, not {old}"
            return Wording(kinds.CANONICAL_CHANGED, Where(new.location), message)
        case DeprecationSwitched():
            where = Where(pair.new.names[0].location)
            where = edit_of(pair, Field.DEPRECATION_MESSAGE) if pair.has_ops else where
            what = "the op" if pair.has_ops else f"the {pair.new.kind}"
            if not change.is_deprecated:
                return Wording(kinds.DEPRECATION_EASED, where, f"{what} is no longer deprecated")
            advice = api.deprecation_advice(pair.new, pair.new.names[0])
            message = f"{what} is deprecated: {advice}".removesuffix(": ")
            return Wording(kinds.DEPRECATED, where, message)
        case NameDeprecationChanged(old, new):
            return _name_deprecation_wording(old, new, pair)
        case ExportRemoved(name):
            full_name, where = old_api.spell(name), Where(name.location, is_in_base=True)
            if any(op.raw_name and op.raw_name.module == name.path for op in old_api.ops.values()):
                message, call = "the module raw_ops is gone", f"import {full_name}"
                return Wording(kinds.RAW_OPS_REMOVED, where, message, call=call)
            return Wording(kinds.EXPORT_REMOVED, where, f"{full_name} is gone", str(name))
        case KindChanged(old_kind, new_kind):
            message = f"it was a {old_kind}, and is now a {new_kind}"
            return Wording(kinds.KIND_CHANGED, Where(pair.new.names[0].location), message)
        case _:
            assert_never(change)


def _visibility_wording(change: VisibilityChanged, pair: SymbolPair) -> Wording:
    where, message = edit_of(pair, Field.VISIBILITY), f"it is now {change.new}"
    if not change.is_reduced:
        message += f", at {pair.apis.new.spell_all(pair.new.names)}" if pair.new.names else ""
        return Wording(kinds.OP_MADE_VISIBLE, where, message)
    if change.keeps_its_endpoints(pair):
        message += ", and keeps its endpoints, but templates may treat it differently"
        return Wording(kinds.OP_HIDDEN, where, message)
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
        settings = "'prefixes' and the manifest's 'names'" if api.has_manifest else "'prefixes'"
        message = f"{gone}: the same endpoint now gives another name"
        advice = f"keep {settings} unchanged, or add the old name as an endpoint"
        where = Where(new.names[0].location if new.names else new_list.location)
        return Wording(kinds.ENDPOINT_REMOVED, where, message, suggestion=advice)
    if is_in_head(pair, old_list) and not is_in_base(pair, new_list):
        later, earlier = api.origin(new_list.layer), old_api.origin(old_list.layer)
        message = f"{gone}: the endpoints of {later} replace those of {earlier}"
        # Users' configs already accept this change to a templated target as `endpoint-removed`.
        kind = kinds.ENDPOINT_REMOVED if api.has_manifest else kinds.ENDPOINT_DISPLACED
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


def release_note(change: NameChange, pair: SymbolPair) -> str:
    """Describe a change of a symbol's names for its users. Return "" if they are not affected."""
    old_api, api, new = pair.apis.old, pair.apis.new, pair.new
    match change:
        case OpLeftOut():
            return removal(pair)
        case VisibilityChanged():
            if change.is_reduced:
                return removal(pair) if change.lost or not new.names else "It is now hidden."
            replaces_a_wrapper = new.names and str(new.names[0]) in old_api.others
            return "" if replaces_a_wrapper else introduction(pair)
        case ExportAdded():
            return introduction(pair)
        case NameAdded(name):
            spelled = code(api.spell(name))
            if name is not new.names[0]:
                return f"It is also at {spelled} now."
            is_in_removal_note = pair.lost_names and not new.replacement(name)
            return "" if is_in_removal_note else f"It is now at {spelled}."
        case NameRemoved(name):
            note = f"The name {code(old_api.spell(name))} is removed."
            best = new.names and (new.replacement(new.names[0]) or new.names[0])
            if best:
                return f"{note} Use {code(api.spell(best))} instead."
            return f"{note} {former_advice(pair, name)}".strip()
        case NameRetargeted(name, other):
            assert other.resolved
            return f"{code(old_api.spell(name))} now runs another op, {code(other.resolved.name)}."
        case CanonicalNameChanged():
            return ""
        case DeprecationSwitched():
            if not change.is_deprecated:
                return "It is no longer deprecated."
            return f"Deprecated. {prose(api.deprecation_advice(new, new.names[0]))}".strip()
        case NameDeprecationChanged(_, name):
            if not (new.is_deprecated(name) or name.removed_in):
                return f"{code(api.spell(name))} is no longer deprecated."
            advice = prose(api.deprecation_advice(new, name))
            return f"{code(api.spell(name))} is deprecated. {advice}".strip()
        case ExportRemoved(name):
            return f"Removed. {former_advice(pair, name)}".strip()
        case KindChanged(old_kind, new_kind):
            return f"It is now a {new_kind}, and no longer a {old_kind}."
        case _:
            assert_never(change)
