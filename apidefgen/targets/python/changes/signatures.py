"""Compares the parameters and results of two versions of a function."""

from collections.abc import Iterator

from apidefgen.diff.changes import AnyChange
from apidefgen.targets.python import Parameter
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.pair import FunctionPair

#: A parameter that both versions have.
_Kept = tuple[Parameter, Parameter]


def signature_changes(pair: FunctionPair) -> Iterator[AnyChange]:
    """A shift that follows from another change is part of that change, and not one of its own."""
    kept: list[_Kept] = []
    for old in pair.old.signature.parameters:
        successor = pair.op_defs.successors.get(old.member)
        if successor in pair.new_parameters:
            kept.append((old, pair.new_parameters[successor]))
        else:
            yield (model.ParameterInferred if successor else model.ParameterRemoved)(old, None)
    order = _Order(pair, kept)
    kept_members = {new.member for _, new in kept}
    for new in pair.new.signature.parameters:
        if new.member not in kept_members:
            yield model.ParameterAdded(None, new, order.shifted_by(new))
    for old, new in kept:
        yield from _parameter_changes(old, new, order)
    yield from order.reorderings()
    yield from _result_changes(pair)


def _parameter_changes(old: Parameter, new: Parameter, order: "_Order") -> Iterator[AnyChange]:
    if old.name != new.name:
        yield model.ParameterRenamed(old, new)
    for former in old.former_names:
        if former not in (new.name, *new.former_names):
            yield model.AliasRemoved(former, None, old)
    is_retyped = getattr(old.definition, "type", None) != getattr(new.definition, "type", None)
    if old.default and old.default != new.default and not is_retyped:
        yield model.ParameterDefaultChanged(old, new)
    if new.default and not old.default:
        yield model.ParameterMadeOptional(old, new, order.falls_behind(old), order.is_lost(new))


class _Order:
    """The positions on which existing calls can rely."""

    def __init__(self, pair: FunctionPair, kept: list[_Kept]) -> None:
        self._new_positions = {member: at for at, member in enumerate(pair.new_parameters)}
        # The functions of `raw_ops` take keywords only.
        self._has_positions = pair.keeps_a_named_function
        self._was_keyword_only = pair.old.options.keyword_only
        self._options_have_positions = self._has_positions and not (
            self._was_keyword_only or pair.new.options.keyword_only
        )
        #: In their old order.
        self._positional = [
            (old, new)
            for old, new in kept
            if self._has_positions and not (old.is_keyword_only or new.is_keyword_only)
        ]

    def _position(self, new: Parameter) -> int:
        return self._new_positions[new.member]

    def shifted_by(self, added: Parameter) -> tuple[str, ...]:
        """The parameters that now stand behind a new one, `name` included."""
        behind = [
            old.name for old, new in self._positional if self._position(new) > self._position(added)
        ]
        return (*behind, "name") if self._options_have_positions else tuple(behind)

    def falls_behind(self, parameter: Parameter) -> bool:
        """Whether one that used to follow this parameter now stands before it."""
        # A parameter that loses its default is a change of its own.
        steady = [(old, new) for old, new in self._positional if new.default or not old.default]
        at = next((at for at, (old, _) in enumerate(steady) if old is parameter), None)
        return at is not None and any(
            self._position(later) < self._position(steady[at][1]) for _, later in steady[at + 1 :]
        )

    def is_lost(self, new: Parameter) -> bool:
        """Whether a required parameter has become keyword-only by gaining a default."""
        return self._has_positions and self._was_keyword_only and new.is_keyword_only

    def reorderings(self) -> Iterator[model.ParametersReordered]:
        before = [
            (old, new) for old, new in self._positional if bool(old.default) == bool(new.default)
        ]
        after = sorted(before, key=lambda each: self._position(each[1]))
        moved = [(was, now) for was, now in zip(before, after, strict=True) if was is not now]
        if moved:
            yield model.ParametersReordered(
                tuple(was[0] for was, _ in moved), tuple(now[0] for _, now in moved)
            )


def _result_changes(pair: FunctionPair) -> Iterator[AnyChange]:
    old_outputs, new_outputs = pair.old.signature.outputs, pair.new.signature.outputs
    by_member = {output.member: output for output in new_outputs}
    for old in old_outputs:
        successor = pair.op_defs.successors.get(old.member)
        if successor and old.name != by_member[successor].name:
            yield model.ResultRenamed(old, by_member[successor])
    has_classes = len(old_outputs) > 1 and len(new_outputs) > 1
    if has_classes and pair.old.result_class != pair.new.result_class:
        yield model.ResultClassRenamed(pair.old.result_class, pair.new.result_class)
