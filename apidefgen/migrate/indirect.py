"""Finds code that reaches a changed function without naming it through an import of the package."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst
from libcst.helpers import get_full_name_for_node

from apidefgen.changes.plan.model import Plan, is_within
from apidefgen.migrate import rules
from apidefgen.migrate.imports import WrittenImport
from apidefgen.migrate.parsed import ParsedCode
from apidefgen.migrate.references import Reference, possible_references
from apidefgen.migrate.rules import CannotRewriteError
from apidefgen.migrate.uses import behaves_the_same, is_only_inspected

#: Functions that take the dotted name of a module, or of a name in one, as a string.
_IMPORTING_FUNCTIONS = {"__import__", "import_module", "importorskip", "patch", "setattr"}


class IndirectUse(NamedTuple):
    """A use of a changed name that can only be reported."""

    error: CannotRewriteError
    name: str
    node: cst.CSTNode


def is_broken(name: str, plan: Plan) -> bool:
    """Return whether a function, or any function of a module, no longer works as it did."""
    return any(
        is_within(function.name, name)
        and not (function.name_still_works and behaves_the_same(function))
        for function in plan.functions
    )


def check_module_use(code: ParsedCode, reference: Reference, plan: Plan) -> None:
    """Raise CannotRewriteError if a module that has changes is used as a value."""
    node, name = reference.prefixes[-1], reference.name
    argument = code.parent(node)
    match code.parent(argument):
        case cst.Call(
            func=cst.Name(value="getattr" | "hasattr"),
            args=[first, cst.Arg(value=cst.SimpleString() as attribute), *_],
        ) if first is argument:
            name = f"{name}.{attribute.raw_value}"
    if is_broken(name, plan) and not is_only_inspected(code, node):
        problem = "names in it changed, and it is used as a value here, so their uses are not known"
        raise CannotRewriteError(rules.INDIRECT_USE, problem)


def uses_in_strings(code: ParsedCode, plan: Plan) -> Iterator[IndirectUse]:
    """Yield the strings that name a changed part of the package, as `mock.patch` takes."""
    for string in code.nodes(cst.SimpleString):
        name = string.raw_value
        if not plan.covers(name):
            continue
        call = code.parent(code.parent(string))
        callee = get_full_name_for_node(call.func) if isinstance(call, cst.Call) else None
        is_imported = (callee or "").rpartition(".")[2] in _IMPORTING_FUNCTIONS
        is_changed = plan.package != plan.new_package or is_broken(name, plan)
        if is_changed and (is_imported or plan.function_at(name)):
            problem = "it changed, and is named in a string here"
            yield IndirectUse(CannotRewriteError(rules.INDIRECT_USE, problem), name, string)


def uses_through_other_modules(
    code: ParsedCode, imports: Sequence[WrittenImport], plan: Plan
) -> Iterator[IndirectUse]:
    """Yield the changed names that are used after an import like `from compat import tfops`."""
    problem = "it changed, and this name may be the package, imported through another module"
    advice = f"import {plan.package} directly, then run migrate again"
    for name, prefixes, _ in possible_references(code, imports, plan):
        function = plan.function_at(name)
        if function and is_broken(function.name, plan):
            error = CannotRewriteError(rules.AMBIGUOUS_NAME, problem, advice)
            yield IndirectUse(error, name, prefixes[-1])
