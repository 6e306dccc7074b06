"""Changes to the names that callers use, and whether they break those callers."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.model import Visibility
from apidefgen.targets.api import Symbol, SymbolKind
from apidefgen.targets.naming import FunctionName

#: For each kind of symbol, the other kinds that its callers can use in the same way.
_COMPATIBLE_KINDS: dict[SymbolKind, set[SymbolKind]] = {
    "function": {"class"},
    "method": {"static method", "class method"},
    "static method": {"class method"},
    "class method": {"static method"},
    "property": {"value"},
    "read-only property": {"property", "value"},
    # Many values are constants, and we cannot tell which ones callers may assign.
    "value": {"property", "read-only property"},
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
        if not _is_member_of_new_class(new.names[0], pair.apis):
            yield ExportAdded(new.names[0])
    elif new is ABSENT:
        if _is_reported_as_removed(old.names[0], pair.apis):
            yield ExportRemoved(old.names[0])
    elif not _is_compatible(old.kind, new.kind):
        yield KindChanged(old.kind, new.kind)
    elif old.is_deprecated(old.names[0]) != new.is_deprecated(new.names[0]):
        yield DeprecationSwitched(new.is_deprecated(new.names[0]))


def _is_compatible(old: SymbolKind, new: SymbolKind) -> bool:
    """Return whether callers can use the new kind like the old one, as far as we can tell."""
    return old == new or "unknown" in (old, new) or new in _COMPATIBLE_KINDS.get(old, ())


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
        and parent not in apis.new.by_path
        and parent not in apis.new.namespaces
        for parent in parents
    )
