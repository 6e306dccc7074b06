"""Asks the plan whether `migrate` can update the calls that a change affects."""

from collections.abc import Iterator

from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.plan.arguments import Argument, ArgumentError, migrate_arguments
from apidefgen.changes.plan.derive import entries_of
from apidefgen.changes.plan.model import Function, Method, OldParameter, Signatures


def can_migrate(pair: SymbolPair) -> bool:
    """Return whether the plan rewrites some use of a symbol, and leaves no plain call to a person.

    For the package as a whole, return whether it renames the package or rewrites any op's calls.
    """
    apis = pair.apis
    if not (pair.old.names or pair.new.names):
        is_renamed = apis.old.package != apis.new.package
        ops = (apis.op_pair(name) for name, op in apis.old.ops.items() if op.names)
        return is_renamed or any(map(can_migrate, ops))
    is_rewritten = False
    for entry in entries_of(pair):
        if _is_reported(entry):
            return False
        if isinstance(entry, Function):
            new_name = apis.new.package + entry.name.removeprefix(apis.old.package)
            is_rewritten |= entry.new_name != new_name
        if signatures := entry.signatures:
            try:
                calls = [(call, migrate_arguments(call, signatures)) for call in _calls(signatures)]
            except ArgumentError:
                return False
            is_rewritten |= bool(signatures.old_outputs) or any(old != new for old, new in calls)
    return is_rewritten


def _is_reported(entry: Function | Method) -> bool:
    """Return whether some use of a function or member is reported, whatever its arguments are."""
    if entry.other_change:
        return True
    if entry.signatures and entry.signatures.old_outputs and not entry.signatures.keeps_outputs:
        return True
    if isinstance(entry, Method):
        return entry.removed or entry.read_only or bool(entry.subclass_change)
    return entry.new_name is None or entry.deprecated


def _calls(signatures: Signatures) -> Iterator[list[Argument]]:
    """Yield old calls that between them pass each parameter in every way, and leave it out."""
    old = signatures.old_parameters
    required = [each for each in old if each.is_required]
    yield [_argument(each, by_keyword=False) for each in required]
    yield [_argument(each, by_keyword=False) for each in old]
    yield [_argument(each, by_keyword=True) for each in old if each.kind != "var_positional"]
    for parameter in old:
        others = [_argument(each, by_keyword=True) for each in required if each is not parameter]
        for alias in parameter.aliases:
            yield [*others, Argument("0", alias)]
        for value in parameter.removed_values:
            yield [*others, Argument(value, parameter.name)]


def _argument(parameter: OldParameter, by_keyword: bool) -> Argument:
    has_keyword = not parameter.accepts_position or (by_keyword and parameter.keywords)
    return Argument("0", parameter.name if has_keyword else None)
