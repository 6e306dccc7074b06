"""Chooses the imports and the local names through which migrated code reaches the new API."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.model import is_within, prefixes_of
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.imports import Import, WrittenImport
from apidefgen.migrate.references import Binding


class Route(NamedTuple):
    """An import, and the local name that it gives to a package, module or function."""

    value: Import
    local: str
    target: str

    def spell(self, name: str) -> str | None:
        """Return how code with this import writes a full name, or None if it cannot."""
        if not is_within(name, self.target):
            return None
        return (self.local + name.removeprefix(self.target)).lstrip(".")


def _route(target: str, is_from: bool, variable: str | None = None) -> Route:
    """Return an import of the dotted name `target` that binds it to `variable`, if given."""
    is_from = is_from and "." in target
    own_name = target.rpartition(".")[2] if is_from else target
    alias = variable if variable != own_name else None
    return Route(Import(target, is_from, alias), alias or own_name, target)


class Naming:
    """Chooses the imports of one migrated module, so that no new name clashes with another."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._code, self._imports, self._plan = caller.code, caller.imports, caller.plan
        self._new_variables: dict[str, str] = {}

    @cached_property
    def _names_in_all(self) -> set[str]:
        """Return the strings in the statements that mention `__all__`."""
        code = self._code
        lines = {
            next(each for each in code.ancestors(name) if isinstance(each, cst.BaseStatement))
            for name in code.nodes(cst.Name)
            if name.value == "__all__"
        }
        if not lines:
            return set()
        return {
            string.raw_value
            for string in code.nodes(cst.SimpleString)
            if lines.intersection(code.ancestors(string))
        }

    def is_exported(self, binding: Binding) -> bool:
        """Return whether the code shows that other modules may import a binding from this one."""
        first = binding.imports[0]
        if binding.scope.is_class:
            return True  # It is an attribute of the class.
        is_global = binding.scope is self._code.scopes.module
        if not (self._caller.is_importable and is_global):
            return False
        # `from a import b as b` says so to type checkers. `import a.b as b` does not.
        own_name = first.value.path.rpartition(".")[2] if first.value.is_from else first.value.path
        if binding.local in self._names_in_all or first.value.alias == own_name:
            return True
        is_package = Path(self._code.source.path).name == "__init__.py"
        if not binding.local:
            return is_package
        is_function = self._plan.function_at(binding.target) is not None
        is_unused = not binding.references and binding.variable not in self._code.quoted_names
        return is_function and (is_package or is_unused)

    def is_imported_elsewhere(self, binding: Binding) -> bool:
        """Return whether another file may take a binding from this one."""
        return self._caller.is_imported_elsewhere(binding.variable, binding.scope)

    def successor(self, binding: Binding) -> Route | None:
        """Return the import that replaces a binding, or None if its target is gone."""
        target, old = self._plan.new_name_of(binding.target), binding.imports[0].value
        if target is None:
            return None
        if not binding.local:
            return Route(Import(f"{target}.*", True), "", target)
        if target == binding.target:
            return Route(old, binding.local, target)
        if old.alias and "." not in binding.local:
            return _route(target, old.is_from, old.alias)
        renamed = _route(target, old.is_from)
        if "." in binding.local:
            return self._first_free([renamed])
        keeps_variable = renamed.local == binding.local
        if keeps_variable or (self._can_rename(binding) and self._take(renamed.value)):
            return renamed
        return _route(target, old.is_from, binding.local)

    def new_route(self, binding: Binding, function: str) -> Route:
        """Return a new import for a function that a binding cannot reach, in the same style."""
        package, module = self._plan.new_package, function.rpartition(".")[0]
        routes = [_route(function, True)]
        if binding.local and module != package:
            routes.insert(0, _route(module, True))
        elif binding.local and not binding.imports[0].is_relative:
            routes.insert(0, _route(package, False))
        return self._first_free(routes)

    def imports_of(self, binding: Binding, written: WrittenImport, route: Route) -> list[Import]:
        """Return the imports that replace the import `written`, so that they provide `route`."""
        old = written.value
        if not self._plan.covers(old.path):  # It imports a parent or a sibling of the package.
            is_needed = route.target != binding.target and binding.references
            return [old, route.value] if is_needed else [old]
        if old.is_from or old.alias:
            return [route.value]
        # `import tfops.nn` assigns `tfops`, and also needs that module to exist.
        path = next(filter(None, map(self._plan.new_name_of, prefixes_of(old.path))))
        if route.value.alias and self._plan.separate_modules_of(path):
            # `import acme as tfops` alone would not load the module.
            return [route.value, self._first_free([_route(path, True)]).value]
        if route.value.alias:
            return [route.value]
        new = Import(path, False)
        if binding.has_other_uses and new.variable != old.variable:
            return [Import(old.variable, False), new]
        return [new]

    def _can_rename(self, binding: Binding) -> bool:
        """Return whether all the uses of a binding's variable are references that can be edited."""
        variable = binding.scope.variables[binding.variable]
        own = {written.node for written in binding.imports}
        is_declared = any(
            item.name.value == binding.variable for item in self._code.nodes(cst.NameItem)
        )
        is_quoted = binding.variable in self._code.quoted_names
        if is_declared or is_quoted or any(each.node not in own for each in variable.assignments):
            return False
        return not (self.is_exported(binding) or self.is_imported_elsewhere(binding))

    def _first_free(self, routes: Sequence[Route]) -> Route:
        def candidates() -> Iterator[Route]:
            yield from routes
            first = routes[0]
            for number in count(2):
                variable = f"{first.target.rpartition('.')[2]}_{number}"
                yield _route(first.target, first.value.is_from, variable)

        return next(route for route in candidates() if self._take(route.value))

    def _take(self, new: Import) -> bool:
        """Reserve the variable of a new import. Return False if it has another meaning."""
        scopes, variable = self._code.scopes, new.variable
        same = {
            written.node
            for written in self._imports
            if (written.value.variable, written.value.target) == (variable, new.target)
            if self._plan.new_name_of(new.target) == new.target
        }
        is_assigned = any(each.node not in same for each in scopes.assignments_named(variable))
        # A read without an assignment is that of a builtin, or of a name from a star import.
        is_read = any(not scopes.assignments_of(read) for read in scopes.reads.get(variable, ()))
        if is_assigned or is_read:
            return False
        return self._new_variables.setdefault(variable, new.target) == new.target
