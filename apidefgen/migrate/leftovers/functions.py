"""Checks the names that may be a changed function, class or module, without an import of it."""

from collections.abc import Iterator

import libcst as cst

from apidefgen.changes.plan.arguments import behaves_the_same, fits
from apidefgen.changes.plan.model import Function
from apidefgen.migrate import rules
from apidefgen.migrate.caller import Caller
from apidefgen.migrate.calls import read_arguments
from apidefgen.migrate.leftovers.finding import Leftover, possible
from apidefgen.migrate.origins import Kind
from apidefgen.migrate.references import Reference
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.tree import last_word
from apidefgen.migrate.uses import check_module_use, edit_use

_METHODS_OF_BUILTINS = {name for kind in (str, list, dict, set) for name in dir(kind)}


def check_name(caller: Caller, node: cst.Name | cst.Attribute) -> Iterator[Leftover]:
    """Check a variable or attribute that does not start at an import of the package."""
    origin = caller.origins.of(node)
    if origin.kind is Kind.PACKAGE and origin.name:
        if not isinstance(caller.code.parent(node), cst.Attribute):
            yield from _check_reference(caller, _reference(caller, node, origin.name))
        return
    functions = caller.breaks.functions.get(last_word(node))
    if not functions or caller.code.is_assigned(node):
        return
    may_be_imported = origin.kind is Kind.UNKNOWN and _is_unbound(caller, node)
    if not (origin.kind is Kind.PACKAGE or may_be_imported or _may_be_in_a_module(caller, node)):
        return
    call = caller.code.call_of(node)
    for function in functions:
        old = function.signatures.old_parameters if function.signatures else None
        if call and old is not None and not fits(read_arguments(caller, call, None), old):
            continue
        is_moved = not (function.name_still_works or _has_new_name(node, function))
        if error := _why_it_breaks(caller, node, function, is_moved):
            yield Leftover(possible(error), function.name, node)


def _may_be_in_a_module(caller: Caller, node: cst.Name | cst.Attribute) -> bool:
    """Return whether an expression is an attribute of a value that may be a module."""
    # For `text.split()` or `x.shape`, it is enough that code which passes a module is reported.
    if not isinstance(node, cst.Attribute) or node.attr.value in _METHODS_OF_BUILTINS:
        return False
    owner = caller.origins.of(node.value)
    if owner.kind is Kind.UNKNOWN and caller.code.call_of(node):
        return True
    return owner.kind >= Kind.RESULT and caller.origins.imports_dynamically


def _has_new_name(node: cst.Name | cst.Attribute, function: Function) -> bool:
    """Return whether an attribute ends with the new module of a function that only moved."""
    if not (isinstance(node, cst.Attribute) and function.new_name):
        return False
    written = f".{last_word(node.value)}.{node.attr.value}"
    return f".{function.new_name}".endswith(written) and not f".{function.name}".endswith(written)


def _reference(caller: Caller, node: cst.Name | cst.Attribute, name: str) -> Reference:
    """Return a dotted name from its first word that is inside the package."""
    prefixes = [node]
    while isinstance(prefixes[0], cst.Attribute):
        owner = prefixes[0].value
        if not isinstance(owner, cst.Name | cst.Attribute) or not _is_in_package(caller, owner):
            break
        prefixes.insert(0, owner)
    return Reference(name, prefixes, is_certain=False)


def _is_in_package(caller: Caller, node: cst.CSTNode) -> bool:
    return caller.origins.of(node).kind is Kind.PACKAGE and bool(caller.origins.of(node).name)


def _check_reference(caller: Caller, reference: Reference) -> Iterator[Leftover]:
    """Check a name whose place in the package is known, as after `from compat import ops`."""
    plan, (name, prefixes, _) = caller.plan, reference
    advice = f"import {plan.package} directly, then run migrate again"
    # The import in the other module gets its own rewrite. Only the part written here counts.
    imported = caller.origins.of(prefixes[0]).name
    if isinstance(prefixes[0], cst.Attribute) and _is_in_package(caller, prefixes[0].value):
        imported = imported.rpartition(".")[0]
    now = plan.new_name_of(imported)
    is_reached = now is not None and now + name.removeprefix(imported) == plan.new_name_of(name)
    if function := plan.function_at(name):
        is_moved = not (function.name_still_works or is_reached)
        if error := _why_it_breaks(caller, reference.node_of(function.name), function, is_moved):
            yield Leftover(possible(error, advice), name, prefixes[-1])
        return
    try:
        check_module_use(caller, reference)
    except CannotRewriteError as module_error:
        yield Leftover(module_error, name, prefixes[-1])
    if plan.package != plan.new_package and _is_unbound(caller, prefixes[0]):
        renamed = CannotRewriteError(rules.AMBIGUOUS_NAME, "the package was renamed")
        yield Leftover(possible(renamed, advice), name, prefixes[-1])


def _is_unbound(caller: Caller, node: cst.Name | cst.Attribute) -> bool:
    """Return whether a dotted name starts with a variable that no known code assigns."""
    root: cst.BaseExpression = node
    while isinstance(root, cst.Attribute):
        root = root.value
    if not isinstance(root, cst.Name) or caller.code.scopes.assignments_of(root):
        return False
    return caller.origins.of_global(root.value) is None


def _why_it_breaks(
    caller: Caller, node: cst.BaseExpression, function: Function, is_moved: bool
) -> CannotRewriteError | None:
    """Return why a use of a function has to change, or None if it can stay."""
    if function.new_name is None:
        return CannotRewriteError(rules.REMOVED_NAME, "it was removed", function.advice)
    if is_moved:
        return CannotRewriteError(rules.AMBIGUOUS_NAME, "it was moved or renamed")
    if behaves_the_same(function):
        return None  # It is only deprecated.
    try:
        has_edits = bool(edit_use(caller, node, function, None))
    except CannotRewriteError as error:
        return error
    return CannotRewriteError(rules.AMBIGUOUS_NAME, "it changed") if has_edits else None
