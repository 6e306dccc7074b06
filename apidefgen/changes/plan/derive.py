"""Derives a plan from the comparison of two versions of a project."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from apidefgen.changes.names import KindChanged, other_name_changes
from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.changes.plan.model import Function, Method, Plan, Signatures
from apidefgen.changes.plan.signatures import for_raw_ops, for_result_class, signatures_of
from apidefgen.targets.api import Api, Path, Symbol
from apidefgen.targets.naming import FunctionName


def with_deprecations(plan: Plan, old: Api, deprecations: Plan) -> Plan:
    """Return a plan that also replaces the deprecated names that the old API did not have."""
    old_names = {_spell(old, path) for path in _paths(old) | _modules(old)}
    old_names.update(function.name for function in plan.functions)
    added = (function for function in deprecations.functions if function.name not in old_names)
    return replace(plan, functions=(*plan.functions, *added))


def entries_of(pair: SymbolPair) -> Iterator[Function | Method]:
    """Yield what the plan says about the old names of one symbol, apart from one in `raw_ops`."""
    if not pair.old.names:
        return
    path = pair.old.names[0].path
    if pair.has_ops and pair.old is pair.apis.old.ops.get(pair.old_op.name):
        raw = pair.old.raw_name and _spell(pair.apis.old, pair.old.raw_name.module) + "."
        yield from (each for each in _op_functions(pair) if not (raw and each.name.startswith(raw)))
    elif is_class_member(pair.apis.old, path):
        yield from _methods([pair])
    elif pair.old.kind != "module":
        yield from _hand_written_entries(pair)


def derive_plan(apis: ApiPair) -> Plan:
    """Return the plan that takes callers from the old API to the new one."""
    functions = [each for name in apis.old.ops for each in _op_functions(apis.op_pair(name))]
    functions += _hand_written_functions(apis)
    removed_modules = _modules(apis.old) - _modules(apis.new)
    # Unlike a generated namespace, a hand-written module is not imported with the package.
    generated = {op.raw_name.module for op in apis.new.ops.values() if op.raw_name}
    separate_modules = (
        path
        for path, symbol in apis.new.by_path.items()
        if symbol.kind == "module" and path not in generated
    )
    plan = Plan(
        apis.old.package,
        apis.new.package,
        tuple(_spell(apis.old, path) for path in sorted(removed_modules)),
        separate_modules=tuple(_spell(apis.new, path) for path in sorted(separate_modules)),
    )
    # A wrapper comes last, so it replaces the entry of an op whose name it took.
    by_name = {function.name: function for function in functions}
    affected = (
        function
        for _, function in sorted(by_name.items())
        if function.signatures
        or function.methods
        or function.deprecated
        or function.new_name != plan.in_new_package(function.name)
    )
    return replace(plan, functions=tuple(affected))


def _spell(api: Api, path: Path) -> str:
    return ".".join([api.package, *path])


def _paths(api: Api) -> set[Path]:
    """Return the path of every name in an API."""
    return {*api.by_path, *(op.raw_name.path for op in api.ops.values() if op.raw_name)}


def _modules(api: Api) -> set[Path]:
    """Return the path of every module in an API, apart from the package itself."""
    named = {path for path, symbol in api.by_path.items() if symbol.kind == "module"}
    parents = {
        path[:depth]
        for path in _paths(api)
        if not is_class_member(api, path)
        for depth in range(1, len(path))
    }
    return named | parents


def _function(
    pair: SymbolPair, old: Path, new: FunctionName | None, signatures: Signatures | None
) -> Function:
    """Return the plan's entry that renames `old` to `new`. If `new` is None, it was removed."""
    apis, op = pair.apis, pair.old.resolved
    function = Function(_spell(apis.old, old), op=op.name if op else None)
    if new is None:
        return replace(function, advice=_advice_on_removal(pair, old))
    if pair.new.is_removed:  # Its function still exists, but TensorFlow rejects every call.
        return replace(function, advice=apis.new.deprecation_advice(pair.new, new))
    # The functions of `raw_ops` never warn.
    is_deprecated = pair.new.is_deprecated(new) and new is not pair.new.raw_name
    return replace(
        function,
        new_name=_spell(apis.new, new.path),
        name_still_works=old == new.path or old in (name.path for name in pair.new.names),
        deprecated=is_deprecated,
        advice=apis.new.deprecation_advice(pair.new, new) if is_deprecated else "",
        signatures=signatures,
    )


def _advice_on_removal(pair: SymbolPair, path: Path) -> str:
    apis = pair.apis
    if other := apis.new.by_path.get(path):
        what = f"the op {other.resolved.name}" if other.resolved else f"a {other.kind}"
        return f"{_spell(apis.new, path)} is now {what}"
    return pair.old.deprecation or ""


def _op_functions(pair: SymbolPair) -> Iterator[Function]:
    """Yield a plan entry for each old name of an op's function and of its result class."""
    old, new = pair.old, pair.new
    signatures = signatures_of(pair)
    moves = {name.path: _best_name(name, new) for name in old.names}
    for path, name in moves.items():
        yield _function(pair, path, name, signatures)
    if old.raw_name:
        name = moves[old.raw_name.path] = new.raw_name or _best_name(old.raw_name, new)
        yield _function(pair, old.raw_name.path, name, for_raw_ops(signatures, bool(new.raw_name)))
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
        function = Function(_spell(pair.apis.old, (*module, old_type)), op=pair.old_op.name)
        if new and new_type:
            stays = tuple(module) in new_modules
            function = replace(
                function,
                new_name=_spell(pair.apis.new, (*(module if stays else new.module), new_type)),
                name_still_works=stays and old_type == new_type,
                signatures=signatures,
            )
        yield function


def _hand_written_functions(apis: ApiPair) -> Iterator[Function]:
    """Yield a plan entry for each old name that belongs to no op in at least one version."""
    for pair in apis.other_pairs():
        if pair.old is ABSENT or pair.old.kind == "module":
            continue
        path = pair.old.names[0].path
        if is_class_member(apis.old, path):
            continue
        if pair.old.resolved:
            op = apis.new.ops.get(pair.old.resolved.name, ABSENT)
            if op.names and not op.is_hidden:
                continue  # The op is still public, so its callers follow it to its new name.
        yield from _hand_written_entries(pair)


def _hand_written_entries(pair: SymbolPair) -> Iterator[Function]:
    apis, path = pair.apis, pair.old.names[0].path
    if pair.new is ABSENT:
        pair = SymbolPair(apis, pair.old, moved_symbol(pair))
    if _is_gone(pair):
        yield _function(pair, path, None, None)
        return
    function = _function(pair, path, pair.new.names[0], signatures_of(_as_op(pair)))
    if pair.old.kind != "class":
        yield function
        return
    members = list(_member_pairs(pair))
    yield replace(function, methods=tuple(_methods(members)))
    for member in members:
        is_static = member.old.kind in ("static method", "class method")
        if is_static and not _is_gone(member) and (signatures := signatures_of(member)):
            yield _function(member, member.old.names[0].path, member.new.names[0], signatures)


def _is_gone(pair: SymbolPair) -> bool:
    """Return whether a hand-written name was removed, or is now used in another way."""
    if pair.new is ABSENT:
        return True
    if (pair.old.kind, pair.new.kind) == ("property", "read-only property"):
        return False  # It can still be read, and a plan cannot describe assignments.
    return any(isinstance(change, KindChanged) for change in other_name_changes(pair))


def _as_op(pair: SymbolPair) -> SymbolPair:
    """Return the op's versions if the name re-exports an op's function, or else the name's."""
    if pair.old.resolved or not any(parameter.is_node_name for parameter in pair.old.parameters):
        return pair
    ops = map(pair.apis.op_pair, pair.apis.old.ops)
    same = (
        op
        for op in ops
        if op.old.signature is pair.old.signature and op.new.signature is pair.new.signature
    )
    return next(same, pair)


def _member_pairs(cls: SymbolPair) -> Iterator[SymbolPair]:
    """Yield both versions of each member that a class had."""
    apis, old_path, new_path = cls.apis, cls.old.names[0].path, cls.new.names[0].path
    for old in apis.old.others.values():
        [name] = old.names
        if name.module == old_path:
            yield SymbolPair(apis, old, apis.new.by_path.get((*new_path, name.function), ABSENT))


def _methods(members: Iterable[SymbolPair]) -> Iterator[Method]:
    for pair in members:
        name = pair.old.names[0].function
        if _is_gone(pair):
            yield Method(name, removed=True)
        elif signatures := signatures_of(pair):
            yield Method(name, signatures=signatures)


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
