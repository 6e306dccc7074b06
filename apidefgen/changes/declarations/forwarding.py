"""Changes to the parameters that callers reach through `*args` and `**kwargs`."""

from collections.abc import Iterator

from apidefgen.changes import kinds, signatures
from apidefgen.changes.declarations.change import (
    DeclarationChanged,
    default_difference,
    differences,
    parameter_place,
)
from apidefgen.changes.pairs import SymbolPair
from apidefgen.pysource.bodies import ExtraArguments, Received
from apidefgen.pysource.package import LibraryFunction, Target
from apidefgen.targets.api import Api


def forwarding_changes(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield the changes to the arguments that `*args` and `**kwargs` pass on to other functions."""
    if not any(each.passing.is_variadic for each in pair.old.parameters):
        return
    if any(p.passing.is_variadic and p.name not in pair.successors for p in pair.old.parameters):
        return  # That is a break of its own.
    old, new = pair.extra_arguments
    assert pair.declarations[1]
    own = {each.name: Received(each, pair.declarations[1]) for each in pair.new.parameters}
    for name, before in old.by_name.items():
        is_preset = name in old.preset and name in new.preset and name in new.by_name
        if not (is_preset or name in old.read or name in new.read):
            yield from _received_changes(before, own.get(name) or new.by_name.get(name))
    after_by_position = dict(enumerate(new.by_position))
    for at, before in enumerate(old.by_position):
        after = after_by_position.get(at)
        is_same = after and after.parameter.name == before.parameter.name
        if not is_same or before.parameter.name not in old.by_name:
            yield from _received_changes(before, after if is_same else None)
    known = {each.parameter.name for each in (*old.by_name.values(), *old.by_position)}
    known |= {each.name for each in pair.old.parameters} | new.read | new.preset
    for parameter, receiver in {e.parameter.name: e for e in _all_received(new)}.values():
        if parameter.is_required and parameter.name not in known:
            phrase, where = (
                "it has a new required parameter, {}",
                parameter_place(parameter.name, receiver),
            )
            kind, name = kinds.REQUIRED_PARAMETER_ADDED, parameter.name
            yield DeclarationChanged(kind, phrase, (name,), name, where, receiver=receiver.function)
    yield from differences("the receiver of its extra arguments", old.unknown, new.unknown)
    yield from _op_receiver_changes(pair, old, new)


def _all_received(arguments: ExtraArguments) -> list[Received]:
    return [*arguments.by_name.values(), *arguments.by_position]


def _received_changes(old: Received, new: Received | None) -> Iterator[DeclarationChanged]:
    name, was = old.parameter.name, old.parameter.default
    if new is None:
        phrase = "it can no longer pass {} on to {}"
        values, where = (name, old.receiver.name), parameter_place(name, old.receiver, is_old=True)
        yield DeclarationChanged(
            kinds.PARAMETER_REMOVED, phrase, values, name, where, receiver=old.receiver.function
        )
        return
    before, after = old.receiver.defaults.get(name), new.receiver.defaults.get(name)
    if not before or (after and before.is_same(after)):
        return
    now, where = new.parameter.default, parameter_place(name, new.receiver)
    if after and was == now:
        yield from default_difference(name, before, after)
        return
    kind, phrase = kinds.DEFAULT_CHANGED, "the default of {} is now {}, not {}"
    if not now:
        kind, phrase = kinds.DEFAULT_REMOVED, "{} is now required"
    yield DeclarationChanged(
        kind, phrase, (name, now, was), name, where, receiver=new.receiver.function
    )


def _op_receiver_changes(
    pair: SymbolPair, old: ExtraArguments, new: ExtraArguments
) -> Iterator[DeclarationChanged]:
    """Yield a change for each op that gets the extra arguments, and no longer takes the same."""
    apis = pair.apis
    kept = {_op_name(apis.new, each) for each in new.others}
    for name in sorted({_op_name(apis.old, each) for each in old.others} & kept - {""}):
        functions = apis.op_pair(name).as_if_public()
        changes = signatures.signature_changes(functions)
        if any(signatures.breaks_callers(change, functions) for change in changes):
            phrase = "it passes its extra arguments to the op {}, whose parameters have changed"
            texts = apis.old.brief(functions.old), apis.new.brief(functions.new)
            yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (name,), name, texts=texts)


def _op_name(api: Api, target: Target) -> str:
    """Return the graph name of the op whose function a target is, or ""."""
    if isinstance(target, LibraryFunction):
        wanted = target.name.replace("_", "").lower()
        return next((op for op in api.ops if op.translate({95: "", 62: ""}).lower() == wanted), "")
    path = tuple(target.name.removeprefix(f"{api.package}.").split("."))
    symbol = api.by_path.get(path)
    return symbol.resolved.name if symbol and symbol.resolved else ""
