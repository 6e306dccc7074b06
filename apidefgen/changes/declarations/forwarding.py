"""Changes to the parameters that callers reach through `*args` and `**kwargs`."""

from collections.abc import Iterator

from apidefgen.changes import kinds
from apidefgen.changes.declarations.change import (
    DeclarationChanged,
    default_difference,
    differences,
    parameter_place,
)
from apidefgen.changes.declarations.ops import op_changes
from apidefgen.changes.pairs import SymbolPair
from apidefgen.pysource.bodies import ExtraArguments, Received, body_of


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
    yield from differences("the receivers of its extra arguments", old.unknown, new.unknown)
    phrase = "it passes its extra arguments to the op {}"
    yield from op_changes(pair.apis, old.others, new.others, phrase)
    yield from _captured_keywords(pair)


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


def _captured_keywords(pair: SymbolPair) -> Iterator[DeclarationChanged]:
    """Yield each new parameter that takes a keyword away from `**kwargs`, and then ignores it."""
    old, new = (each and each.function for each in pair.declarations)
    if not (old and new and old.node.args.kwarg):
        return
    if old.node.args.kwarg.arg not in body_of(old).parameters:
        return
    known = {*body_of(new).parameters, *(each.name for each in pair.successors.values())}
    for each in pair.new.parameters:
        if each.passing.allows_name and not each.passing.is_variadic and each.name not in known:
            phrase = "its extra arguments no longer include {}, and it does not use that parameter"
            yield DeclarationChanged(kinds.NOT_COMPARED, phrase, (each.name,), each.name)
