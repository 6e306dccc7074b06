"""Applies a plan to one module. The result is edits, and a finding for each use that is left.

A use is rewritten completely, or not at all. One that is not rewritten keeps its import, so the
next run reports it again.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from apidefgen.changes.plan.arguments import behaves_the_same
from apidefgen.changes.plan.model import Function, prefixes_of
from apidefgen.diagnostics import Diagnostics, Edit
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.imports import (
    Import,
    WrittenImport,
    can_be_removed,
    edit_imports,
)
from apidefgen.migrate.leftovers import find_leftovers
from apidefgen.migrate.leftovers.objects import hands_out_objects
from apidefgen.migrate.naming import Naming, Route
from apidefgen.migrate.references import Binding, Reference, find_bindings
from apidefgen.migrate.rules import CannotRewriteError, unrepeatable
from apidefgen.migrate.tree import deep_recursion, last_word
from apidefgen.migrate.uses import (
    check_module_use,
    edit_use,
)
from apidefgen.rules import Rule


@dataclass
class Rewrite:
    """The edits and findings for one piece of code."""

    edits: list[Edit] = field(default_factory=list)
    findings: Diagnostics = field(default_factory=Diagnostics)
    #: Whether it may pass an object whose members changed to code that does not use the package.
    hands_out_objects: bool = False


class _Rewritten(NamedTuple):
    """The edits for one reference, and the import that it needs afterwards."""

    reference: Reference
    edits: list[Edit]
    route: Route


def rewrite_module(caller: Caller) -> Rewrite:
    """Return the edits and findings for a module."""
    with deep_recursion():
        return _ModuleRewriter(caller).rewrite()


class _ModuleRewriter:
    """The state of `rewrite_module`."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._code, self._plan = caller, caller.code, caller.plan
        self._imports = caller.imports
        self._naming = Naming(caller)
        self._result = Rewrite()

    def rewrite(self) -> Rewrite:
        replacements = {written: [written.value] for written in self._imports}
        for binding in find_bindings(self._code, self._imports, self._plan):
            new_imports = self._rewrite_binding(binding)
            for written, new in new_imports.items():
                replacements[written] = []
                for each in new:
                    if not self._is_redundant(each, written, replacements, binding):
                        replacements[written].append(each)
        package = self._caller.package and self._plan.in_new_package(self._caller.package)
        self._result.edits += edit_imports(self._code, replacements, package)
        if self._uses_package():
            for leftover in find_leftovers(self._caller):
                self._report_error(*leftover)
            has_members = bool(self._caller.breaks.members)
            self._result.hands_out_objects = has_members and hands_out_objects(self._caller)
        return self._result

    def _uses_package(self) -> bool:
        """Return False if the module has the package's name only in comments and other text."""
        code, files, top = self._code, self._caller.migration.program.files, self._plan.package
        path, top = os.path.abspath(code.source.path), top.partition(".")[0]
        if not (self._caller.is_importable and files.mentions_package(path)):
            return True
        texts = [each.raw_value for each in code.nodes(cst.SimpleString)]
        texts += (each.value for each in code.nodes(cst.FormattedStringText))
        return (
            any(top in each.value.path.split(".") for each in self._imports)
            or any(last_word(node) == top for node in code.nodes(cst.Name))
            or any(self._plan.covers(text.replace(":", ".")) for text in texts)
            or files.imports_a_user(path)
        )

    def _settle(self, reference: Reference) -> None:
        """Keep the check of leftovers from reporting a reference that is handled here."""
        self._caller.references.update(reference.prefixes)
        if function := self._plan.function_at(reference.name):
            self._caller.settled.add(reference.node_of(function.name))

    def _is_redundant(
        self,
        new: Import,
        written: WrittenImport,
        replacements: dict[WrittenImport, list[Import]],
        binding: Binding,
    ) -> bool:
        """Return whether the import `new` is already in the same block, before its first use."""
        code = self._code
        if new == written.value or not can_be_removed(code, written):
            return new in replacements[written]
        uses = (code.start(each.prefixes[0]) for each in binding.references)
        first_use = min(uses, default=len(code.text))
        return any(
            new in imports
            and self._plan.new_name_of(new.path) == new.path
            and code.block(other.statement) is code.block(written.statement)
            and code.start(other.statement) < first_use
            for other, imports in replacements.items()
        )

    def _rewrite_binding(self, binding: Binding) -> dict[WrittenImport, list[Import]]:
        """Rewrite the references of a binding, and return what each of its imports becomes."""
        successor = self._naming.successor(binding)
        is_exported = self._naming.is_exported(binding)
        is_blocked = not self._check_import(binding, is_exported)
        rewritten = []
        for reference in binding.references:
            self._settle(reference)
            try:
                rewritten.append(self._rewrite_reference(reference, binding, successor))
            except CannotRewriteError as error:
                self._report_error(error, reference.name, reference.prefixes[-1])
                is_blocked = True
        keeps_old = is_blocked and not (successor and successor.target == binding.target)
        if keeps_old and successor and successor.local == binding.local:
            # The old and the new import would assign the same variable.
            self._report_blocked(binding, rewritten)
            return {}
        for each in rewritten:
            self._result.edits += each.edits
            self._warn(each.reference)
        routes = list(dict.fromkeys(each.route for each in rewritten))
        is_quoted = binding.variable in self._code.quoted_names
        is_needed = is_blocked or is_exported or is_quoted or binding.has_other_uses or not routes
        is_needed = is_needed or (
            successor not in routes and self._naming.is_imported_elsewhere(binding)
        )
        keeps_successor = successor in routes or (is_needed and not keeps_old)
        new_imports = {}
        for written in binding.imports:
            new = [written.value] if keeps_old else []
            if successor and keeps_successor:
                new += self._naming.imports_of(binding, written, successor)
            new_imports[written] = new + [route.value for route in routes if route != successor]
        return new_imports

    def _check_import(self, binding: Binding, is_exported: bool) -> bool:
        """Return False, with a finding, if an unused or exported import needs a manual fix."""
        if binding.references and not is_exported:
            return True
        try:
            self._look_up(binding.target)
            function = self._plan.function_at(binding.target)
            if function:
                is_changed = not behaves_the_same(function)
            else:
                is_changed = binding.target in self._caller.breaks.broken
            if is_exported and is_changed:
                problem = "it changed, and other modules may import it from this one"
                advice = f"make them import it from {self._plan.package}, or remove this import"
                raise CannotRewriteError(rules.INDIRECT_USE, problem, advice)
        except CannotRewriteError as error:
            self._report_error(error, binding.target, binding.imports[0].node)
            return False
        return True

    def _look_up(self, name: str) -> tuple[str, Function | None]:
        """Return what a name becomes, and the plan's entry for that new name if it has one.

        Running `migrate` again would apply that entry. Raise CannotRewriteError if the name was
        removed, or would be renamed again.
        """
        plan = self._plan
        new_name, function = plan.new_name_of(name), plan.function_at(name)
        if new_name is None:
            advice = function.advice if function else ""
            raise CannotRewriteError(rules.REMOVED_NAME, "it was removed", advice)
        if self._caller.migration.once or not plan.covers(new_name):
            return new_name, None
        if plan.new_name_of(new_name) not in (None, new_name):
            raise unrepeatable(f"its new name {new_name}")
        return new_name, plan.function_at(new_name)

    def _rewrite_reference(
        self, reference: Reference, binding: Binding, successor: Route | None
    ) -> _Rewritten:
        """Return the edits for one reference. Raise CannotRewriteError if it needs a manual fix."""
        new_name, next_run = self._look_up(reference.name)
        edits = []
        if function := self._plan.function_at(reference.name):
            edits = edit_use(self._caller, reference.node_of(function.name), function, next_run)
        else:
            check_module_use(self._caller, reference)
        route = successor
        # A star import provides only the names that it provided before.
        is_renamed = new_name != self._plan.in_new_package(reference.name)
        is_new_to_star = not binding.local and (is_renamed or (function and function.lost_by_star))
        if route is None or is_new_to_star or not self._reaches(route, reference.name, new_name):
            moved = function.new_name if function and function.new_name else new_name
            route = self._naming.new_route(binding, moved)
        edits += reference.respell(self._code, route.spell(new_name) or new_name)
        if not reference.is_certain and (edits or route != successor):
            problem = "it changed, but the name that is used here may refer to something else"
            raise CannotRewriteError(rules.AMBIGUOUS_NAME, problem)
        return _Rewritten(reference, edits, route)

    def _reaches(self, route: Route, old_name: str, new_name: str) -> bool:
        """Return whether an import is enough to use a new name, in code that used the old one."""
        plan = self._plan
        loaded = plan.separate_modules_of(route.target)
        loaded |= plan.separate_modules_of(plan.in_new_package(old_name)) - self._unloaded_modules
        return route.spell(new_name) is not None and plan.separate_modules_of(new_name) <= loaded

    @cached_property
    def _unloaded_modules(self) -> set[str]:
        """Return the modules that the package used to import, and that this file does not."""
        paths = (self._plan.in_new_package(each.value.path) for each in self._imports)
        return set(self._plan.detached_modules).difference(*map(prefixes_of, paths))

    def _report_blocked(self, binding: Binding, waiting: Sequence[_Rewritten]) -> None:
        advice = "fix the other findings for this import, then run migrate again"
        nodes: list[tuple[str, cst.CSTNode]] = [
            (each.reference.name, each.reference.prefixes[-1]) for each in waiting if each.edits
        ]
        for name, node in [(binding.target, binding.imports[0].node), *nodes]:
            problem = "it was not migrated, because another use of the same import needs a person"
            self._report(rules.BLOCKED_IMPORT, name, node, problem, advice)

    def _warn(self, reference: Reference) -> None:
        """Report what the user should know about a reference that was rewritten."""
        function, node = self._plan.function_at(reference.name), reference.prefixes[-1]
        if function is None or function.new_name is None:
            return
        if function.deprecated:
            problem = "it is deprecated"
            self._report(rules.DEPRECATED_CALL, function.name, node, problem, function.advice)
        if _is_private(function.new_name) and not _is_private(function.name):
            problem = f"it is no longer public, and is now {function.new_name}"
            advice = "that name can change in any release, so look for a public replacement"
            self._report(rules.PRIVATE_NAME, function.name, node, problem, advice)

    def _report_error(self, error: CannotRewriteError, name: str, node: cst.CSTNode) -> None:
        new_name, advice = self._plan.new_name_of(name), [error.suggestion]
        if new_name not in (None, name):
            advice.insert(0, f"its name is now {new_name}")
        self._report(error.rule, name, node, error.message, "; ".join(filter(None, advice)))

    def _report(self, rule: Rule, name: str, node: cst.CSTNode, problem: str, advice: str) -> None:
        function = self._plan.function_at(name)
        self._result.findings.report(
            rule,
            self._code.location(node),
            f"{name}: {problem}",
            op=function.op if function else None,
            subject=name,
            suggestion=advice,
        )


def _is_private(name: str) -> bool:
    return "._internal." in name
