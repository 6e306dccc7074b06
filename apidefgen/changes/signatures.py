"""Changes to a function's parameters and results, and whether they break its callers."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes.pairs import SymbolPair
from apidefgen.targets.api import Output, Parameter, Passing

#: The old and the new version of one parameter.
_Kept: TypeAlias = tuple[Parameter, Parameter]


class ParameterAdded(NamedTuple):
    """There is a new parameter."""

    new: Parameter
    #: The old parameters that are passed by position, and now come one position later.
    shifted: tuple[Parameter, ...]


class ParameterRemoved(NamedTuple):
    """A parameter is gone."""

    old: Parameter
    #: Whether `*args` and `**kwargs` accept its argument, so that old calls still run.
    is_absorbed: bool


class ParameterInferred(NamedTuple):
    """A parameter is gone, because an input now determines its attr."""

    old: Parameter


class ParameterRenamed(NamedTuple):
    """A parameter has another name."""

    old: Parameter
    new: Parameter

    @property
    def has_alias(self) -> bool:
        """Return whether the old keyword still works, with a warning."""
        return self.old.name in self.new.former_names


class AliasRemoved(NamedTuple):
    """A former keyword no longer works for its parameter."""

    keyword: str
    old: Parameter


class PassingChanged(NamedTuple):
    """A hand-written parameter is now keyword-only or positional-only, or is no longer so."""

    old: Parameter
    new: Parameter
    #: The old parameters that come one position later, because this one gained a position.
    shifted: tuple[Parameter, ...]


class ParametersReordered(NamedTuple):
    """Some parameters are in another order. Both lists hold their old versions."""

    old_order: tuple[Parameter, ...]
    new_order: tuple[Parameter, ...]


class DefaultChanged(NamedTuple):
    """A parameter that had a default has another one, or none."""

    old: Parameter
    new: Parameter


class DefaultAdded(NamedTuple):
    """A required parameter is now optional."""

    old: Parameter
    new: Parameter
    #: Whether it now comes after parameters that used to follow it.
    has_moved: bool
    #: Whether optional parameters are passed in another way than this one was.
    is_passed_differently: bool


class OutputRenamed(NamedTuple):
    """A result has another name."""

    old: Output
    new: Output


class TypeRenamed(NamedTuple):
    """The types that are generated for an op, such as its named tuple, have another name."""

    old: str
    new: str


SignatureChange: TypeAlias = (
    ParameterAdded
    | ParameterRemoved
    | ParameterInferred
    | ParameterRenamed
    | AliasRemoved
    | PassingChanged
    | ParametersReordered
    | DefaultChanged
    | DefaultAdded
    | OutputRenamed
    | TypeRenamed
)


def breaks_callers(change: SignatureChange, pair: SymbolPair) -> bool:
    """Return whether a signature change makes a working call fail or behave differently."""
    match change:
        case ParameterAdded():
            # Few callers pass `name` by position, and every new attr would otherwise be a break.
            return change.new.is_required or any(not each.is_node_name for each in change.shifted)
        case ParameterRemoved():
            return not change.is_absorbed
        case ParameterRenamed():
            return change.old.passing.allows_name and not change.has_alias
        case PassingChanged():
            return change.new.passing is not Passing.EITHER or bool(change.shifted)
        case DefaultAdded():
            return change.has_moved or change.is_passed_differently
        case OutputRenamed():
            return len(pair.old.outputs) > 1
        case ParameterInferred() | AliasRemoved() | ParametersReordered():
            return True
        case DefaultChanged() | TypeRenamed():
            return True
        case _:
            assert_never(change)


def signature_changes(pair: SymbolPair) -> Iterator[SignatureChange]:
    """Yield the changes between a function's old and new signatures.

    A parameter that only moves because of another change is reported as part of that change.
    """
    if not (pair.keeps_a_function and pair.old.signature and pair.new.signature):
        return
    successors = pair.successors
    kept = [(old, successors[old.name]) for old in pair.old.parameters if old.name in successors]
    positions = _Positions(pair, kept)
    for old in pair.old.parameters:
        if old.name in successors:
            continue
        if pair.has_ops and old.member in pair.op_defs.successors:
            yield ParameterInferred(old)
        else:
            yield ParameterRemoved(old, _is_absorbed(old, pair))
    kept_names = {new.name for _, new in kept}
    for new in pair.new.parameters:
        if new.name not in kept_names:
            yield ParameterAdded(new, positions.shifted_by(new))
    for old, new in kept:
        yield from _parameter_changes(old, new, pair, positions)
    yield from positions.reorderings()
    if pair.has_ops:
        yield from _output_changes(pair)
        old_type, new_type = pair.old.signature.type_name, pair.new.signature.type_name
        if old_type and new_type and old_type != new_type:
            yield TypeRenamed(old_type, new_type)


def _parameter_changes(
    old: Parameter, new: Parameter, pair: SymbolPair, positions: "_Positions"
) -> Iterator[SignatureChange]:
    if old.name != new.name and not old.passing.is_variadic:
        yield ParameterRenamed(old, new)
    for keyword in old.former_names:
        if keyword not in (new.name, *new.former_names):
            yield AliasRemoved(keyword, old)
    if old.passing is not new.passing and not pair.has_ops:
        shifted = () if old.passing.allows_position else positions.shifted_by(new)
        yield PassingChanged(old, new, shifted)
    old_type, new_type = (getattr(each.definition, "type", None) for each in (old, new))
    is_retyped = pair.has_ops and old_type != new_type
    if old.default and old.default != new.default and not is_retyped:
        yield DefaultChanged(old, new)
    if new.default and not old.default:
        # A switch of `keyword_only` is one change, of the whole package.
        is_passed_differently = (
            pair.has_ops
            and pair.keeps_a_named_function
            and pair.apis.old.keyword_only == pair.apis.new.keyword_only
            and new.passing not in (old.passing, Passing.EITHER)
        )
        yield DefaultAdded(old, new, positions.falls_behind(old), is_passed_differently)


def _is_absorbed(removed: Parameter, pair: SymbolPair) -> bool:
    """Return whether the new `*args` and `**kwargs` accept a removed parameter's argument."""
    ways = {each.passing for each in pair.new.parameters}
    if removed.passing.is_variadic:
        return False
    if removed.passing.allows_name and Passing.EXTRA_NAMES not in ways:
        return False
    if not removed.passing.allows_position:
        return True
    positional_count = sum(each.passing.allows_position for each in pair.new.parameters)
    is_beyond_the_others = pair.old.parameters.index(removed) >= positional_count
    return Passing.EXTRA_POSITIONS in ways and is_beyond_the_others


def _output_changes(pair: SymbolPair) -> Iterator[OutputRenamed]:
    by_member = {output.member: output for output in pair.new.outputs}
    for old in pair.old.outputs:
        successor = pair.op_defs.successors.get(old.member)
        if successor and old.name != by_member[successor].name:
            yield OutputRenamed(old, by_member[successor])


class _Positions:
    """The order of parameters that existing calls can rely on."""

    def __init__(self, pair: SymbolPair, kept: list[_Kept]) -> None:
        self._new_index = {each.name: index for index, each in enumerate(pair.new.parameters)}
        if not pair.keeps_a_named_function:  # The functions of `raw_ops` take keywords only.
            kept = []
        #: Both lists are in the old order.
        self._by_position = [each for each in kept if all(map(_has_position, each))]
        self._by_name_in_order = [
            (old, new)
            for old, new in kept
            if old.passing is new.passing is Passing.BY_NAME_IN_ORDER
        ]

    def shifted_by(self, inserted: Parameter) -> tuple[Parameter, ...]:
        """Return the old positional parameters that now come after the parameter `inserted`."""
        index = self._new_index[inserted.name]
        return tuple(old for old, new in self._by_position if self._new_index[new.name] > index)

    def falls_behind(self, parameter: Parameter) -> bool:
        """Return whether a parameter now comes after one that used to follow it."""
        # A parameter that loses its default is a change of its own.
        steady = [(old, new) for old, new in self._by_position if new.default or not old.default]
        indexes = [self._new_index[new.name] for _, new in steady]
        at = next((at for at, (old, _) in enumerate(steady) if old is parameter), None)
        return at is not None and min(indexes[at:]) < indexes[at]

    def reorderings(self) -> Iterator[ParametersReordered]:
        """Yield the changes of order, ignoring parameters that gained or lost a default."""
        for group in (self._by_position, self._by_name_in_order):
            before = [(old, new) for old, new in group if bool(old.default) == bool(new.default)]
            after = sorted(before, key=lambda each: self._new_index[each[1].name])
            moved = [(was, now) for (was, _), (now, _) in zip(before, after, strict=True)]
            if moved := [(was, now) for was, now in moved if was is not now]:
                yield ParametersReordered(*zip(*moved, strict=True))


def _has_position(parameter: Parameter) -> bool:
    return parameter.passing.allows_position or parameter.passing is Passing.EXTRA_POSITIONS
