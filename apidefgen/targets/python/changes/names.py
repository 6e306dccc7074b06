"""Compares where ops stand in two packages: their visibility, names and deprecation."""

from collections.abc import Iterator

from apidefgen.diff.changes import AnyChange
from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.pair import FunctionPair
from apidefgen.targets.python.names import RAW_MODULE


def package_changes(old: PythonApi, new: PythonApi) -> Iterator[AnyChange]:
    """The changes that belong to no one op."""
    before, after = old.options, new.options
    if before.package != after.package:
        yield model.PackageRenamed(before.package, after.package)
    if before.raw_ops and not after.raw_ops:
        yield model.ExportRemoved(RAW_MODULE, None)
    if before.has_libraries and not after.has_libraries:
        yield model.ExportRemoved("load_libraries", None)
    if before.keyword_only != after.keyword_only:
        yield model.KeywordOnlySwitched(before.keyword_only, after.keyword_only)


def retargeted_names(old: PythonApi, new: PythonApi) -> Iterator[model.NameRetargeted]:
    for dotted, op in new.by_python_name.items():
        former = old.by_python_name.get(dotted)
        if former and former.name != op.name:
            name = next(name for name in op.names if str(name) == dotted)
            yield model.NameRetargeted(former, op, name)


def lost_names(op: PythonOp, new_api: PythonApi) -> tuple[PythonName, ...]:
    """The op's names that the new package lacks. One that another op took is not among them."""
    return tuple(name for name in op.names if str(name) not in new_api.by_python_name)


def name_changes(pair: FunctionPair) -> Iterator[AnyChange]:
    old, new = pair.old, pair.new
    lost = lost_names(old, pair.new_api)
    if old.resolved.visibility is not new.resolved.visibility:
        change = model.VisibilityChanged(old.resolved.visibility, new.resolved.visibility, lost)
        yield change
        if pair.hidden_is_public and not change.is_reduced:
            yield from (model.NameRemoved(name, None) for name in lost)
        return
    yield from (model.NameRemoved(name, None) for name in lost)
    for name in new.names:
        if str(name) not in pair.old_api.by_python_name:
            yield model.NameAdded(None, name)
    new_names = {name.path: name for name in new.names}
    kept = [(name, new_names[name.path]) for name in old.names if name.path in new_names]
    if kept and kept[0][0] is old.names[0] and kept[0][1] is not new.names[0]:
        yield model.CanonicalNameChanged(old.names[0], new.names[0])
    if kept and old.is_removed == new.is_removed:  # A removal says more than a deprecation.
        yield from _deprecation_changes(old, new, kept)


def _deprecation_changes(
    old: PythonOp, new: PythonOp, kept: list[tuple[PythonName, PythonName]]
) -> Iterator[AnyChange]:
    if (old.deprecation is None) != (new.deprecation is None):
        yield model.OpDeprecationChanged(old.deprecation is not None, new.deprecation is not None)
        return
    for before, after in kept:
        warns_otherwise = old.is_deprecated(before) != new.is_deprecated(after)
        if warns_otherwise or before.removed_in != after.removed_in:
            yield model.NameDeprecationChanged(before, after)
