"""The changes to hand-written modules as a whole: how they are imported, and computed names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from apidefgen.changes.declarations import effect_changes
from apidefgen.changes.declarations.ops import breaks_direct_calls
from apidefgen.changes.pairs import ApiPair
from apidefgen.changes.plan.arguments import behaves_the_same
from apidefgen.changes.plan.model import ComputedNames, Function, Plan
from apidefgen.changes.plan.paths import Paths, paths_of
from apidefgen.pysource.definitions import Module, Value
from apidefgen.pysource.effects import is_imported_with_its_parent, with_star_sources
from apidefgen.pysource.package import Package
from apidefgen.pysource.public import module_path
from apidefgen.targets.api import Api, Path
from apidefgen.targets.naming import snake_case


def paths_lost_by_star(apis: ApiPair) -> Iterator[Path]:
    """Yield the names that `import *` of their module no longer provides."""
    for old_package, old, new_package, new in _module_pairs(apis):
        for name in _star_names(old_package, old) - _star_names(new_package, new):
            yield *module_path(old), name


def detached_modules(apis: ApiPair) -> Iterator[str]:
    """Yield the new names of the modules that importing their parent no longer imports."""
    for old_package, old, new_package, new in _module_pairs(apis):
        was_imported = old.path and is_imported_with_its_parent(old_package, old)
        if was_imported and not is_imported_with_its_parent(new_package, new):
            yield new.name


def changed_computed_names(apis: ApiPair) -> Iterator[ComputedNames]:
    """Yield the modules that have names which cannot be read, and which may have changed."""
    if not apis.old.code or apis.old_target is apis.new_target:
        return
    package = apis.old.code.package
    changes = {change.subject: change for change in effect_changes(apis)}
    if not changes:
        return
    # Through `sys.modules`, code can give any module further names.
    anywhere = [each for each in changes.values() if each.texts and "sys.modules" in each.texts[0]]
    for module in package.modules.values():
        found = anywhere
        if package.why_names_are_unknown(module):
            sources = (each.path for each in with_star_sources(package, module))
            found = [changes[path] for path in sources if path in changes] or anywhere
        if found:
            known = tuple(sorted(_known_names(apis.old, package, module)))
            yield ComputedNames(module.name, found[0].message, known)


def forwarded_entries(api: Api, plan: Plan, entries: Iterable[Function]) -> Iterator[Function]:
    """Yield an entry for each name by which a module's `__getattr__` may give a changed one."""
    if not api.code:
        return
    package = api.code.package
    hooked = [each for each in package.modules.values() if "__getattr__" in each.members]
    changed = [each for each in entries if hooked and not behaves_the_same(each)]
    for module in hooked:
        known = _known_names(api, package, module)
        for entry in changed:
            word = entry.name.rpartition(".")[2]
            if word not in known and not entry.incidental:
                yield plan.reported(
                    f"{module.name}.{word}", f"it may be {entry.name}, which changed"
                )


def library_entries(apis: ApiPair, plan: Plan) -> Iterator[Function]:
    """Yield an entry for each changed op, in each variable or module that holds a whole library."""
    if not apis.old.code or apis.old_target is apis.new_target:
        return
    changed = [name for name in apis.old.ops if name not in apis.new.ops]
    changed += (
        name for name, pair in apis.edited_ops.items() if breaks_direct_calls(pair.as_if_public())
    )
    if not changed:
        return
    package, paths = apis.old.code.package, paths_of(apis.old)
    for path in _libraries(package, paths):
        for op in changed:
            for word in {snake_case(op), op.replace(">", "_")}:
                if (*path, word) not in paths.symbols:
                    name = ".".join([package.name, *path, word])
                    entry = plan.reported(name, f"it runs the op {op}, which changed or is gone")
                    yield replace(entry, incidental=True)


def _libraries(package: Package, paths: Paths) -> Iterator[Path]:
    """Yield the paths whose attributes are the functions of a loaded library."""
    for module in package.modules.values():
        if any(map(package.copies_op_library, with_star_sources(package, module))):
            yield module_path(module)
    for path, symbol in paths.symbols.items():
        if isinstance(symbol.definition, Value) and package.is_op_library(symbol.definition):
            yield path


def _module_pairs(apis: ApiPair) -> Iterator[tuple[Package, Module, Package, Module]]:
    """Yield both versions of each hand-written module that remains, with their packages."""
    if not (apis.old.code and apis.new.code) or apis.old_target is apis.new_target:
        return
    old, new = apis.old.code.package, apis.new.code.package
    by_path = {module.path: module for module in new.modules.values()}
    for module in old.modules.values():
        if module.path in by_path:
            yield old, module, new, by_path[module.path]


def _star_names(package: Package, module: Module) -> set[str]:
    listed = package.names.listed_names(module)
    names = {*(listed or ()), *package.provided.get(module.name, ())}
    if listed is None or module.computed_exports:
        names.update(name for name in package.names.namespace(module) if name[0] != "_")
    return names


def _known_names(api: Api, package: Package, module: Module) -> set[str]:
    paths, parent = paths_of(api), module_path(module)
    inside = (path[-1] for path in (*paths.symbols, *paths.modules) if path[:-1] == parent)
    return {*inside, *package.names.namespace(module)}
