"""Tells which changes `migrate` can apply to Python code, so that reports can say so."""

from apidefgen.changes import names, package, signatures
from apidefgen.changes.finding import TargetChange
from apidefgen.changes.pairs import SymbolPair


def is_migratable(change: TargetChange, pair: SymbolPair) -> bool:
    """Return whether `migrate` rewrites the calls that a change affects."""
    if pair.apis.new.target:
        return False
    match change:
        case package.PackageRenamed() | signatures.ParametersReordered():
            return True
        case signatures.DefaultChanged() | signatures.AliasRemoved():
            return True
        case package.KeywordOnlySwitched():
            return bool(change.new) and change.old is not True
        case names.NameRemoved():
            return bool(pair.new.names)
        case names.NameDeprecationChanged():
            return not change.old.is_deprecated and pair.new.replacement(change.new) is not None
        case signatures.ParameterRenamed():
            return change.old.passing.allows_name
        case signatures.ParameterAdded():
            return bool(change.shifted) and not change.new.is_required
        case signatures.OutputRenamed() | signatures.DefaultAdded() | signatures.PassingChanged():
            return signatures.breaks_callers(change, pair)
    return False  # Promising nothing is safe for any other change.
