"""Tells which changes `migrate` can apply to Python code, so that reports can say so."""

from collections.abc import Iterable

from apidefgen.changes import names, op_defs, package, signatures
from apidefgen.changes.constants import as_constant
from apidefgen.changes.finding import TargetChange
from apidefgen.changes.pairs import ABSENT, SymbolPair
from apidefgen.targets.api import Api, Parameter, Path, Symbol


def is_migratable(change: TargetChange, pair: SymbolPair) -> bool:
    """Return whether `migrate` rewrites the calls that a change affects.

    It rewrites a call completely or not at all, so it must handle the function's other changes too.
    """
    if pair.apis.new.target:
        return False
    if isinstance(change, names.ExportRemoved):
        pair = SymbolPair(pair.apis, pair.old, moved_symbol(pair))
    return _is_rewritten(change, pair) and not _needs_a_person(pair)


def _is_rewritten(change: TargetChange, pair: SymbolPair) -> bool:
    match change:
        case package.PackageRenamed() | signatures.TypeRenamed():
            return True
        case package.KeywordOnlySwitched():
            return bool(change.new) and change.old is not True
        case names.NameRemoved() | names.NameRetargeted() | names.ExportRemoved():
            return bool(pair.new.names)
        case names.VisibilityChanged():
            return bool(change.is_reduced and change.lost and pair.new.names)
        case names.NameDeprecationChanged():
            return not change.old.is_deprecated and pair.new.replacement(change.new) is not None
        case signatures.AliasRemoved():
            return _take_keywords([change.old], pair)
        case signatures.ParameterRenamed():
            take_keywords = change.old.passing.allows_name and change.new.passing.allows_name
            return take_keywords and not may_be_replaced(change.old, change.new, pair)
        case signatures.ParametersReordered():
            return _take_keywords(change.old_order, pair)
        case signatures.ParameterAdded():
            is_shift = bool(change.shifted) and not change.new.is_required
            return is_shift and _take_keywords(change.shifted, pair)
        case signatures.PassingChanged():
            is_break = signatures.breaks_callers(change, pair)
            return is_break and _take_keywords([change.old, *change.shifted], pair)
        case signatures.DefaultChanged():
            return change.new.passing.allows_name and bool(old_default_argument(change.old, pair))
        case signatures.OutputRenamed() | signatures.DefaultAdded():
            return signatures.breaks_callers(change, pair)
    return False  # For any other change, it is safe to promise nothing.


def _take_keywords(old: Iterable[Parameter], pair: SymbolPair) -> bool:
    """Return whether the new version of each parameter can be passed by keyword."""
    return all(pair.successors[each.name].passing.allows_name for each in old)


def _needs_a_person(pair: SymbolPair) -> bool:
    """Return whether a function has a change that `migrate` can report, but cannot rewrite."""
    if pair.new.deprecation is not None or pair.new.is_removed:
        return True
    if pair.has_ops and any(
        op_defs.breaks_callers(change, pair.op_defs)
        for change in op_defs.op_def_changes(pair.op_defs)
    ):
        return True
    return any(
        signatures.breaks_callers(change, pair) and not _is_rewritten(change, pair)
        for change in signatures.signature_changes(pair)
    )


def may_be_replaced(old: Parameter, new: Parameter, pair: SymbolPair) -> bool:
    """Return whether a renamed parameter may be a different one, at the same position.

    Hand-written parameters have no graph name, so only their defaults and types can tell.
    """
    if pair.has_ops or old.name == new.name or not old.passing.allows_name:
        return False
    is_hand_written = not (pair.old.resolved or pair.new.resolved)
    has_two_types = len({old.annotation, new.annotation} - {""}) == 2
    return old.default != new.default or (is_hand_written and has_two_types)


def old_default_argument(old: Parameter, pair: SymbolPair) -> str | None:
    """Return the argument that gives a parameter its old default, or None if there is none."""
    # A shape's default can be `None`, for an unknown shape. Passing that selects the new default.
    if pair.new.resolved and old.default == "None":
        return None
    return as_constant(old.default)


def is_class_member(api: Api, path: Path) -> bool:
    """Return whether a name is a method or attribute of a hand-written class."""
    return api.by_path.get(path[:-1], ABSENT).kind == "class"


def moved_symbol(pair: SymbolPair) -> Symbol:
    """Return the hand-written symbol that replaces one whose name is gone, or `ABSENT`.

    That is another name that the same definition already had. Otherwise it is the only new
    definition that has the same short name, parameters and summary.
    """
    old_api, new_api, [name] = pair.apis.old, pair.apis.new, pair.old.names
    if pair.old.kind == "module" or is_class_member(old_api, name.path):
        return ABSENT
    for dotted, other in old_api.others.items():
        if dotted in new_api.others and _is_same_definition(pair.old, other):
            return new_api.others[dotted]
    added = [
        new
        for dotted, new in new_api.others.items()
        if dotted not in old_api.others and not is_class_member(new_api, new.names[0].path)
        if _outline(new) == _outline(pair.old)
    ]
    if len({new.names[0].location for new in added}) != 1:
        return ABSENT
    return min(added, key=lambda new: len(new.names[0].path))


def _is_same_definition(symbol: Symbol, other: Symbol) -> bool:
    """Return whether two names of one version refer to the same object."""
    [name], [other_name] = symbol.names, other.names
    is_generated = any(parameter.is_node_name for parameter in symbol.parameters)
    if symbol.kind in ("function", "class") and not is_generated:
        return name.location == other_name.location
    # Any other name has the location of its import, which a star import shares between names.
    return (name.location, name.function) == (other_name.location, other_name.function)


def _outline(symbol: Symbol) -> object:
    parameters = [parameter.name for parameter in symbol.parameters]
    return symbol.names[0].function, symbol.kind, parameters, symbol.summary
