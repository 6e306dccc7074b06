"""Derives a plan from the comparison of two versions of an API."""

from collections.abc import Iterator
from dataclasses import replace

from apidefgen.changes.pairs import ABSENT, ApiPair, SymbolPair
from apidefgen.changes.plan.arguments import is_called_the_same
from apidefgen.changes.plan.generated import op_entries, spell
from apidefgen.changes.plan.hand_written import (
    entries_for_pair,
    hand_written_entries,
    makers_of_changed_objects,
    member_entry,
)
from apidefgen.changes.plan.model import Function, Method, Plan
from apidefgen.changes.plan.modules import (
    changed_computed_names,
    detached_modules,
    forwarded_entries,
    library_entries,
    paths_lost_by_star,
)
from apidefgen.changes.plan.paths import Paths, paths_of
from apidefgen.pysource.definitions import Class
from apidefgen.targets.api import Api, Symbol


def derive_plan(apis: ApiPair) -> Plan:
    """Return the plan that takes callers from the old API to the new one."""
    old, new = paths_of(apis.old), paths_of(apis.new)
    entries = [each for name in apis.old.ops for each in op_entries(apis.op_pair(name))]
    makers = makers_of_changed_objects(apis)
    lost_by_star = {spell(apis.old, path) for path in paths_lost_by_star(apis)}
    for path in old.symbols:
        entries += (
            replace(
                entry,
                other_change=entry.other_change or makers.get(path, ""),
                incidental=old.is_incidental(path),
                lost_by_star=entry.name_still_works and entry.name in lost_by_star,
            )
            for entry in hand_written_entries(apis, path)
        )
    # A wrapper comes last, so it replaces the entry of an op whose name it took.
    by_name = dict(sorted({entry.name: entry for entry in entries}.items()))
    removed_modules = {spell(apis.old, path) for path in old.modules - new.modules} - by_name.keys()
    plan = Plan(
        apis.old.package,
        apis.new.package,
        tuple(sorted(removed_modules)),
        separate_modules=tuple(spell(apis.new, path) for path in sorted(new.separate_modules)),
        detached_modules=tuple(sorted(detached_modules(apis))),
        computed_names=tuple(changed_computed_names(apis)),
    )
    by_name |= {each.name: each for each in forwarded_entries(apis.old, plan, by_name.values())}
    by_name = {each.name: each for each in library_entries(apis, plan)} | by_name
    affected = {name for name, entry in by_name.items() if _affects_callers(entry, plan)}
    # After `from .gelu import gelu`, `acme.gelu.other` is no attribute of the function `acme.gelu`.
    shadowed = {spell(apis.old, path) for path in old.modules} & affected
    affected.update(name for name in by_name if name.rpartition(".")[0] in shadowed)
    functions = tuple(entry for name, entry in by_name.items() if name in affected)
    return _with_bystanders(replace(plan, functions=functions), apis.old, old, new)


def with_deprecations(plan: Plan, old: Api, deprecations: Plan) -> Plan:
    """Return a plan that also replaces the deprecated names that the old API did not have."""
    paths = paths_of(old)
    old_names = {spell(old, path) for path in (*paths.symbols, *paths.raw_paths, *paths.modules)}
    old_names.update(function.name for function in plan.functions)
    added = (function for function in deprecations.functions if function.name not in old_names)
    return replace(plan, functions=(*plan.functions, *added))


def entries_of(pair: SymbolPair) -> Iterator[Function | Method]:
    """Yield what the plan says about the old names of one symbol, apart from one in `raw_ops`."""
    if not pair.old.names:
        return
    old, path = pair.apis.old, pair.old.names[0].path
    if pair.old.resolved and pair.old is old.ops.get(pair.old.resolved.name):
        raw = pair.old.raw_name and f"{spell(old, pair.old.raw_name.module)}."
        yield from (each for each in op_entries(pair) if not (raw and each.name.startswith(raw)))
    elif old.by_path.get(path[:-1], ABSENT).kind == "class":
        yield from filter(None, [member_entry(path[-1], pair)])
    elif pair.old.definition and pair.new.definition:
        yield from entries_for_pair(pair)  # This saves review from listing every private path.
    elif path in paths_of(old).symbols:
        yield from hand_written_entries(pair.apis, path)


def _affects_callers(entry: Function, plan: Plan) -> bool:
    has_changes = entry.signatures or entry.methods or entry.other_change or entry.lost_bases
    is_renamed = entry.new_name != plan.in_new_package(entry.name)
    return bool(has_changes or entry.deprecated or entry.lost_by_star or is_renamed)


def _with_bystanders(plan: Plan, api: Api, old: Paths, new: Paths) -> Plan:
    """Add the unchanged names that a search for changed members could mistake for them."""
    classes = [spell(api, path) for path, symbol in old.symbols.items() if symbol.kind == "class"]
    changed = {entry.name: entry for entry in plan.functions}
    members = {method.name for entry in plan.functions for method in entry.methods}
    if not members:
        classes = [name for name in classes if name in changed]
        classes = [name for name in classes if not is_called_the_same(changed[name])]
    other_classes = [name for name in classes if not (name in changed and changed[name].methods)]
    proxies = {spell(api, path) for path, symbol in old.symbols.items() if _is_proxy(symbol, api)}
    other_classes = [name for name in other_classes if name in changed or name not in proxies]
    other_classes += (
        spell(api, path)
        for path, symbol in old.symbols.items()
        if spell(api, path) not in changed and len(symbol.outputs) > 1
        if any(output.name in plan.changed_outputs for output in symbol.outputs)
    )
    namesakes = {spell(api, path) for path in (*old.symbols, *new.symbols) if path[-1] in members}
    return replace(
        plan,
        other_classes=tuple(sorted(other_classes)),
        namesakes=tuple(sorted(namesakes - changed.keys())),
    )


def _is_proxy(symbol: Symbol, api: Api) -> bool:
    """Return whether the objects of a class may have the members of another class."""
    if not (api.code and isinstance(symbol.definition, Class)):
        return False
    members = api.code.package.members(symbol.definition)
    return any(name in members for name in ("__getattr__", "__getattribute__", "__new__"))
