"""Derives a plan from the comparison of two versions of a project."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from apidefgen import rules
from apidefgen.changes.compare import Changes
from apidefgen.changes.migratable import is_class_member, moved_symbol
from apidefgen.changes.names import KindChanged, other_name_changes
from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.migrate.derive_signatures import for_raw_ops, for_result_class, signatures_of
from apidefgen.migrate.plan import Function, Method, Plan, Signatures
from apidefgen.project.loading import Project
from apidefgen.targets.api import PYTHON, Api, Path, Symbol
from apidefgen.targets.naming import FunctionName
from apidefgen.targets.python.names import RAW_MODULE


def plan_deprecations(project: Project) -> Plan:
    """Return the migration plan that replaces a project's deprecated names and keywords."""
    return _plan(_python_apis(Changes(project, project)))


def plan_changes(changes: Changes) -> Plan:
    """Return the migration plan from the base to the head, including the head's deprecations."""
    if not changes.base.inputs.ops:
        raise RunError("cannot read the base: it has no ops", "choose another base")
    apis = _python_apis(changes)
    plan = _plan(apis)
    if plan.package != plan.new_package:
        return plan
    old_names = {_spell(apis.old, path) for path in _paths(apis.old) | _modules(apis.old)}
    old_names.update(function.name for function in plan.functions)
    deprecated = plan_deprecations(changes.head).functions
    added = (function for function in deprecated if function.name not in old_names)
    return replace(plan, functions=(*plan.functions, *added))


def _python_apis(changes: Changes) -> ApiPair:
    """Return both versions of the Python package. Raise InputError if the new one has errors."""
    # Outdated calls in the project's own modules are errors too, but `migrate` fixes those.
    outdated_calls = rules.UNKNOWN_NAME.id, rules.INVALID_CALL.id
    errors = changes.head.python.diagnostics.errors()
    Diagnostics(error for error in errors if error.rule not in outdated_calls).raise_errors()
    for apis in changes.api_pairs:
        if apis.new.language == PYTHON:
            return apis
    raise RunError(
        "migrate only rewrites Python code, and there is no Python package to compare",
        "a config that has 'targets' also needs a 'stubs' section, in both versions",
    )


def _plan(apis: ApiPair) -> Plan:
    functions = [each for name in apis.old.ops for each in _op_functions(apis.op_pair(name))]
    functions += _hand_written_functions(apis)
    removed_modules = _modules(apis.old) - _modules(apis.new)
    # Unlike a generated namespace, a hand-written module is not imported with the package.
    separate_modules = (
        path
        for path, symbol in apis.new.by_path.items()
        if symbol.kind == "module" and path != (RAW_MODULE,)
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
        if pair.new is ABSENT:
            pair = SymbolPair(apis, pair.old, moved_symbol(pair))
        if _is_gone(pair):
            yield _function(pair, path, None, None)
            continue
        function = _function(pair, path, pair.new.names[0], signatures_of(_as_op(pair)))
        if pair.old.kind != "class":
            yield function
            continue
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
