"""The plan's entries for the functions that are generated from ops."""

from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.plan.model import Function, Signatures
from apidefgen.changes.plan.signatures import (
    for_raw_ops,
    for_result_class,
    other_op_change,
    signatures_of,
)
from apidefgen.targets.api import Api, Path, Symbol
from apidefgen.targets.naming import FunctionName


def spell(api: Api, path: Path) -> str:
    """Return the full dotted name of a path."""
    return ".".join([api.package, *path])


def entry_for(
    pair: SymbolPair, old: Path, new: FunctionName | None, signatures: Signatures | None
) -> Function:
    """Return the plan's entry that renames `old` to `new`. If `new` is None, it was removed."""
    apis, op = pair.apis, pair.old.resolved
    function = Function(spell(apis.old, old), op=op.name if op else None)
    if new is None:
        return replace(function, advice=_advice_on_removal(pair, old))
    if pair.new.is_removed:  # Its function still exists, but TensorFlow rejects every call.
        return replace(function, advice=apis.new.deprecation_advice(pair.new, new))
    # The functions of `raw_ops` never warn.
    is_deprecated = pair.new.is_deprecated(new) and new is not pair.new.raw_name
    return replace(
        function,
        new_name=spell(apis.new, new.path),
        name_still_works=old == new.path or old in (name.path for name in pair.new.names),
        deprecated=is_deprecated,
        advice=apis.new.deprecation_advice(pair.new, new) if is_deprecated else "",
        signatures=signatures,
        other_change=other_op_change(pair),
    )


def _advice_on_removal(pair: SymbolPair, path: Path) -> str:
    apis = pair.apis
    if other := apis.new.by_path.get(path):
        what = f"the op {other.resolved.name}" if other.resolved else f"a {other.kind}"
        return f"{spell(apis.new, path)} is now {what}"
    return pair.old.deprecation or ""


def op_entries(pair: SymbolPair) -> Iterator[Function]:
    """Yield a plan entry for each old name of an op's function and of its result class."""
    old, new = pair.old, pair.new
    signatures = signatures_of(pair)
    moves = {name.path: _best_name(name, new) for name in old.names}
    for path, name in moves.items():
        yield entry_for(pair, path, name, signatures)
    if old.raw_name:
        name = moves[old.raw_name.path] = new.raw_name or _best_name(old.raw_name, new)
        yield entry_for(pair, old.raw_name.path, name, for_raw_ops(signatures, bool(new.raw_name)))
    yield from _result_classes(pair, moves, for_result_class(signatures))


def _best_name(old: FunctionName, symbol: Symbol) -> FunctionName | None:
    """Return the name to call an op by: one that is not deprecated, and the same if possible."""
    return min(
        symbol.names, key=lambda new: (new.is_deprecated, new.path != old.path), default=None
    )


def _result_classes(
    pair: SymbolPair, moves: dict[Path, FunctionName | None], signatures: Signatures | None
) -> Iterator[Function]:
    """Yield the plan entries for an op's named tuple, one for each module that has the op."""
    old_type, new_type = (
        each.signature and each.signature.type_name for each in (pair.old, pair.new)
    )
    if not old_type:
        return
    new_modules = {name.module for name in (*pair.new.names, pair.new.raw_name) if name}
    for (*module, _), new in moves.items():
        function = Function(spell(pair.apis.old, (*module, old_type)), op=pair.old_op.name)
        if new and new_type:
            stays = tuple(module) in new_modules
            function = replace(
                function,
                new_name=spell(pair.apis.new, (*(module if stays else new.module), new_type)),
                name_still_works=stays and old_type == new_type,
                signatures=signatures,
            )
        yield function
