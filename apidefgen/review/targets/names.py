"""The functions of an op that come, go or are deprecated."""

from collections.abc import Iterable, Iterator

from apidefgen.model import Field, Visibility
from apidefgen.review import kinds
from apidefgen.review.finding import Where, Wording
from apidefgen.review.targets.pair import OpPair
from apidefgen.targets.templated.views import Function, location_of


def name_changes(pair: OpPair) -> Iterator[Wording]:
    before = {each.path: each for each in pair.old.functions} if pair.old else {}
    after = {each.path: each for each in pair.new.functions} if pair.new else {}
    lost = []
    for path, function in before.items():
        if path in after:
            yield from _deprecation(pair, function, after[path])
        elif other := pair.new_api.functions.get(path):
            message = f"{function} now calls {other.op.name} instead of {pair.name}"
            yield Wording(kinds.NAME_RETARGETED, Where(location_of(other)), message, str(function))
        else:
            lost.append(function)
    added = [function for path, function in after.items() if path not in before]
    if pair.was_hidden and added and added[0].op.visibility == "VISIBLE":
        message = f"the op is now visible, at {_listed(added)}"
        yield Wording(kinds.OP_MADE_VISIBLE, pair.edit_of(Field.VISIBILITY), message)
        return
    if lost:
        yield from _losses(pair, lost)
    if added and not pair.is_newly_hidden:
        for function in added:
            where = Where(location_of(function))
            yield Wording(kinds.ENDPOINT_ADDED, where, f"{function} is new", str(function))


def _losses(pair: OpPair, lost: list[Function]) -> Iterator[Wording]:
    """One finding if a single cause removes them all, and otherwise one for each."""
    reasons = dict(pair.new_api.left_out)
    if pair.name not in pair.new_api.resolved:
        kind, where, cause = kinds.OP_SKIPPED, pair.in_config, "the op is no longer selected"
    elif pair.new_resolved.visibility is Visibility.SKIP:
        kind, where, cause = kinds.OP_SKIPPED, pair.edit_of(Field.VISIBILITY), "the op is skipped"
    elif pair.is_newly_hidden:
        kind, where, cause = kinds.OP_HIDDEN, pair.edit_of(Field.VISIBILITY), "the op is hidden"
    elif pair.name in reasons:
        kind, where = kinds.OP_SKIPPED, Where(pair.new_resolved.op_def.location)
        cause = f"the op is left out ({reasons[pair.name]})"
    else:
        yield from (_loss(pair, function) for function in lost)
        return
    yield Wording(kind, where, f"{cause}, which removes {_listed(lost)}")


def _loss(pair: OpPair, function: Function) -> Wording:
    for name in pair.new_api.names[pair.name].expired:
        if name.path == function.path:
            message = f"API version {name.removed_in} leaves {function} out"
            return Wording(kinds.ENDPOINT_EXPIRED, Where(name.location), message, str(function))
    where = pair.edit_of(Field.ENDPOINT)
    return Wording(kinds.ENDPOINT_REMOVED, where, f"{function} is gone", str(function))


def _deprecation(pair: OpPair, old: Function, new: Function) -> Iterator[Wording]:
    if old.deprecated == new.deprecated:
        return
    is_of_op = bool(old.op.deprecation) != bool(new.op.deprecation)
    where = pair.edit_of(Field.DEPRECATION_MESSAGE if is_of_op else Field.ENDPOINT)
    if new.deprecated:
        yield Wording(kinds.DEPRECATED, where, f"{new} is deprecated", str(new))
    else:
        yield Wording(kinds.DEPRECATION_EASED, where, f"{new} is no longer deprecated", str(new))


def _listed(functions: Iterable[Function]) -> str:
    return ", ".join(map(str, functions))
