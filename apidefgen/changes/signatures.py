"""Changes to a function's parameters and results: whom they break, and how they are described."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from typing_extensions import assert_never

from apidefgen.changes import kinds
from apidefgen.changes.op_defs import ArgsReordered, op_def_changes
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.wording import Where, Wording, declared_at, edit_of, sample_call
from apidefgen.model import Field, Group
from apidefgen.report.markdown import code, codes
from apidefgen.targets.api import Output, Parameter, Passing

_KEYWORD_ONLY = "with 'stubs.keyword_only: true', no optional parameter can shift another"
#: For hand-written code, in place of a kind's advice about ApiDefs.
HAND_WRITTEN_ADVICE = {
    kinds.PARAMETER_MOVED: "keep the order",
    kinds.DEFAULT_REORDERS: "keep the order",
    kinds.OPTIONAL_PARAMETER_INSERTED: "put the new parameter last, or make it keyword-only",
    kinds.REQUIRED_PARAMETER_ADDED: "give it a default that keeps the old behaviour",
    kinds.PARAMETER_REMOVED: "keep it for a release, and warn when it is passed",
    kinds.PARAMETER_RENAMED: "keep the old name",
    kinds.KEYWORD_ALIAS_REMOVED: "accept the former keyword in the wrapper too",
}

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
    #: Whether the function still reads its argument, from `*args` or `**kwargs`.
    is_absorbed: bool
    #: The new parameter at its position, which nothing shows to be the same one.
    replacement: Parameter | None = None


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
    kept_names = {new.name for _, new in kept}
    added = [new for new in pair.new.parameters if new.name not in kept_names]
    for old in pair.old.parameters:
        if old.name in successors:
            continue
        if pair.has_ops and old.member in pair.op_defs.successors:
            yield ParameterInferred(old)
            continue
        replacement = _replacement(old, added, pair)
        added = [new for new in added if new is not replacement]
        yield ParameterRemoved(old, _is_absorbed(old, replacement, pair), replacement)
    yield from (ParameterAdded(new, positions.shifted_by(new)) for new in added)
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
    if old.default and not (is_retyped or pair.has_same_default(old, new)):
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


def _replacement(removed: Parameter, added: list[Parameter], pair: SymbolPair) -> Parameter | None:
    """Return the new hand-written parameter that has the place of a removed one."""
    at = pair.old.parameters.index(removed)
    new = next(iter(pair.new.parameters[at:]), None)
    if pair.has_ops or new not in added or removed.passing.is_variadic:
        return None
    return new if new and new.passing is removed.passing else None


def _is_absorbed(removed: Parameter, replacement: Parameter | None, pair: SymbolPair) -> bool:
    """Return whether the new version still takes a removed parameter's argument, and uses it."""
    if removed.passing.is_variadic or (replacement and replacement.is_required):
        return False
    extra = pair.extra_arguments[1]
    received = extra.by_name.get(removed.name)
    is_received = received and removed.default in ("", received.parameter.default)
    if not (removed.name in extra.read or is_received):
        return False
    if replacement or not removed.passing.allows_position:
        return True
    positional_count = sum(each.passing.allows_position for each in pair.new.parameters)
    at = pair.old.parameters.index(removed) - positional_count
    return at >= 0 and [each.parameter.name for each in extra.by_position[at : at + 1]] == [
        removed.name
    ]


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


def wording(change: SignatureChange, pair: SymbolPair) -> Wording | None:
    """Describe a change of a signature for its reviewer. Return None if it needs no mention."""
    words = _wording(change, pair)
    if words is None or pair.has_ops or words.kind not in HAND_WRITTEN_ADVICE:
        return words
    if isinstance(change, ParameterRemoved) and words.suggestion:
        return words
    return words._replace(suggestion=HAND_WRITTEN_ADVICE[words.kind])


def _wording(change: SignatureChange, pair: SymbolPair) -> Wording | None:
    match change:
        case ParameterAdded():
            return _added(change, pair)
        case ParameterRemoved():
            return _removed(change, pair)
        case ParameterInferred(old):
            assert old.member
            where = Where(pair.new_op.members[old.member].location)
            message = f"'{old.name}' is now inferred from an input"
            call = sample_call(pair, by_keyword=old)
            return Wording(kinds.PARAMETER_INFERRED, where, message, _subject(old), call)
        case ParameterRenamed():
            return _renamed(change, pair)
        case AliasRemoved(keyword, old):
            message = f"the former keyword '{keyword}' no longer works for '{old.name}'"
            call = sample_call(pair, by_keyword=old, keyword=keyword)
            where = edit_of(pair, Field.RENAME_TO, old.member)
            return Wording(kinds.KEYWORD_ALIAS_REMOVED, where, message, keyword, call)
        case PassingChanged():
            return _passing_changed(change, pair)
        case ParametersReordered():
            return _reordered(change, pair)
        case DefaultChanged(old, new):
            kind = kinds.DEFAULT_CHANGED if new.default else kinds.DEFAULT_REMOVED
            now = new.default or "gone"
            name = old.name if pair.has_ops else new.name
            message = f"the default of '{name}' was {old.default}, and is now {now}"
            where = edit_of(pair, Field.DEFAULT_VALUE, old.member, new.name)
            return Wording(kind, where, message, _subject(old))
        case DefaultAdded():
            return _default_added(change, pair)
        case OutputRenamed():
            return _output_renamed(change, pair)
        case TypeRenamed(old_name, new_name):
            message = f"the name of its generated types, {old_name}, is now {new_name}"
            where, call = Where(pair.op_defs.new.location), sample_call(pair)
            subject = "" if pair.apis.new.has_manifest else old_name
            call = f"isinstance({call}, {old_name})"
            return Wording(kinds.RESULT_CLASS_RENAMED, where, message, subject, call)
        case _:
            assert_never(change)


def _added(change: ParameterAdded, pair: SymbolPair) -> Wording:
    new, shifted = change.new, change.shifted
    where, subject = _definition(new, pair), _subject(new)
    if new.is_required:
        message = f"there is a new required parameter, '{new.name}'"
        return Wording(kinds.REQUIRED_PARAMETER_ADDED, where, message, subject)
    if not shifted:
        message = f"there is a new optional parameter, '{_shown(new)}'"
        return Wording(kinds.OPTIONAL_PARAMETER_ADDED, where, message, subject)
    if shifted[0].is_node_name:
        message = f"the new optional parameter '{new.name}' takes the position of 'name'"
        advice = _KEYWORD_ONLY if pair.has_ops and pair.apis.new.has_keyword_aliases else ""
        return Wording(kinds.OPTIONAL_PARAMETER_APPENDED, where, message, subject, "", advice)
    kind = kinds.OPTIONAL_PARAMETER_INSERTED
    message = f"the new optional parameter '{new.name}' shifts those after it"
    last = [each for each in shifted if not each.is_node_name][-1]
    advice = f"{kind.advice}; {_KEYWORD_ONLY}" if pair.apis.new.has_keyword_aliases else ""
    return Wording(kind, where, message, subject, sample_call(pair, by_position=last), advice)


def _removed(change: ParameterRemoved, pair: SymbolPair) -> Wording:
    old, new = change.old, change.replacement
    message, advice = f"the parameter '{_shown(old)}' is gone", ""
    if change.is_absorbed:
        message += ", but its argument is still read from *args or **kwargs"
    elif new:
        message += f", and '{new.name}' is in its place"
        entry = f"{{{pair.apis.new.spell(pair.new.names[0])}: {{{old.name}: {new.name}}}}}"
        advice = f"keep it; if it was renamed, say so with 'python.renamed_parameters: {entry}'"
    where, call = _definition(old, pair, is_old=True), sample_call(pair, by_keyword=old)
    return Wording(kinds.PARAMETER_REMOVED, where, message, _subject(old), call, advice)


def _renamed(change: ParameterRenamed, pair: SymbolPair) -> Wording:
    old, new = change.old, change.new
    words = Wording(
        kinds.PARAMETER_RENAMED,
        edit_of(pair, Field.RENAME_TO, old.member),
        f"the parameter '{old.name}' is now '{new.name}'",
        _subject(old),
        sample_call(pair, by_keyword=old),
    )
    if not old.passing.allows_name:
        return words
    if change.has_alias:
        return words._replace(
            message=f"{words.message}, and the old keyword still works, with a warning",
            suggestion="keep the alias for a release or more",
        )
    if pair.has_ops and not (pair.apis.new.has_keyword_aliases or pair.apis.new.has_manifest):
        return words._replace(suggestion="keep the old name")  # No ApiDef applies to it.
    is_in_use = any(each.name == old.name for each in pair.new.parameters)
    if is_in_use or not pair.apis.new.has_keyword_aliases:
        return words
    entry = f"stubs.keyword_aliases: {{{pair.title}: {{{old.name}: {new.name}}}}}"
    return words._replace(suggestion=f"keep the old name, or keep it working with '{entry}'")


def _passing_changed(change: PassingChanged, pair: SymbolPair) -> Wording:
    old, new = change.old, change.new
    if new.passing is Passing.BY_NAME:
        kind, what = kinds.MADE_KEYWORD_ONLY, "is now keyword-only"
        call = sample_call(pair, by_position=old)
    elif new.passing is Passing.BY_POSITION:
        kind, what = kinds.MADE_POSITIONAL_ONLY, "is now positional-only"
        call = sample_call(pair, by_keyword=old)
    elif change.shifted:
        kind, what = kinds.PARAMETER_MOVED, "now has a position, and shifts those after it"
        call = sample_call(pair, by_position=change.shifted[-1])
    else:
        kind, what = kinds.KEYWORD_ONLY_LIFTED, "can now be passed by position or by keyword"
        call = ""
    return Wording(kind, _definition(new, pair), f"'{old.name}' {what}", _subject(old), call)


def _reordered(change: ParametersReordered, pair: SymbolPair) -> Wording:
    before, after = (", ".join(each.name for each in order) for order in change)
    first, advice = change.old_order[0], ""
    if pair.has_ops and first.member and first.member.group is Group.ATTR:
        where = _definition(pair.successors[first.name], pair)
        can_use_keywords = first.default and pair.apis.new.has_keyword_aliases
        advice = (
            f"keep the order of the op's attrs{f'; {_KEYWORD_ONLY}' if can_use_keywords else ''}"
        )
    elif pair.has_ops and any(
        isinstance(each, ArgsReordered) and each.group is Group.INPUT
        for each in op_def_changes(pair.op_defs)
    ):
        where, advice = Where(pair.op_defs.new.location), "keep the order of the op's inputs"
    else:
        where = edit_of(pair, Field.ARG_ORDER)
    return Wording(
        kinds.PARAMETER_MOVED,
        where,
        f"the order {before} is now {after}",
        call=sample_call(pair, by_position=change.old_order[-1]),
        suggestion=advice,
        is_silent=first.passing.allows_position,  # A compiler rejects names in the wrong order.
    )


def _default_added(change: DefaultAdded, pair: SymbolPair) -> Wording:
    old, new = change.old, change.new
    where = edit_of(pair, Field.DEFAULT_VALUE, old.member)
    words = Wording(
        kinds.DEFAULT_ADDED, where, f"'{new.name}' now defaults to {new.default}", _subject(old)
    )
    if change.is_passed_differently and pair.apis.new.keyword_only:
        message = f"{words.message}, which makes it keyword-only"
        return words._replace(kind=kinds.MADE_KEYWORD_ONLY, message=message)
    if change.is_passed_differently:
        message = f"{words.message}, and so is passed in another way"
        words = words._replace(message=message, suggestion="leave it required", is_silent=False)
        return words._replace(kind=kinds.DEFAULT_REORDERS)
    if not change.has_moved:
        return words
    words = words._replace(message=f"{words.message}, which moves it after other parameters")
    if pair.apis.new.has_manifest:
        # Users' configs already accept this change to a templated target as `parameter-moved`.
        advice = kinds.DEFAULT_REORDERS.advice
        return words._replace(kind=kinds.PARAMETER_MOVED, subject="", suggestion=advice)
    return words._replace(kind=kinds.DEFAULT_REORDERS)


def _output_renamed(change: OutputRenamed, pair: SymbolPair) -> Wording | None:
    old, new = change.old, change.new
    is_field, is_in_op_def = len(pair.old.outputs) > 1, old.member != new.member
    if is_in_op_def and not is_field:
        return None  # The finding about the OpDef says it all.
    return Wording(
        kinds.OUTPUT_RENAMED if is_field else kinds.SOLE_OUTPUT_RENAMED,
        Where(new.definition.location)
        if is_in_op_def
        else edit_of(pair, Field.RENAME_TO, old.member),
        f"the output '{old.name}' is now '{new.name}'",
        old.member.name,
        f"{sample_call(pair)}.{old.name}",
    )


def _subject(parameter: Parameter) -> str:
    """Return a parameter's graph name, which a rename does not change, or else its own name."""
    return parameter.member.name if parameter.member else parameter.name


def _shown(parameter: Parameter) -> str:
    return parameter.declaration if parameter.passing.is_variadic else parameter.name


def _definition(parameter: Parameter, pair: SymbolPair, *, is_old: bool = False) -> Where:
    """Return where an op or a hand-written function declares a parameter."""
    if parameter.definition:
        return Where(parameter.definition.location, is_old)
    return declared_at(pair, parameter.name, is_old=is_old)


def release_note(change: SignatureChange) -> str:
    """Describe a change of a signature for its users."""
    match change:
        case ParameterAdded(new):
            kind = "required" if new.is_required else "optional"
            return f"It has a new {kind} parameter, {code(_shown(new))}."
        case ParameterRemoved(old, True):
            return f"{code(old.name)} is no longer a named parameter, but can still be passed."
        case ParameterRemoved(old, _, Parameter() as new):
            return f"The parameter {code(old.name)} is removed, and {code(new.name)} has its place."
        case ParameterRemoved(old) | ParameterInferred(old):
            return f"The parameter {code(_shown(old))} is removed."
        case ParameterRenamed(old, new):
            alias = " The old keyword still works, with a warning." if change.has_alias else ""
            return f"The parameter {code(old.name)} is now {code(new.name)}.{alias}"
        case AliasRemoved(keyword):
            return f"The former keyword {code(keyword)} no longer works."
        case PassingChanged(_, new):
            ways = {Passing.BY_NAME: "only by keyword", Passing.BY_POSITION: "only by position"}
            way = ways.get(new.passing, "by position or by keyword")
            return f"{code(new.name)} can now be passed {way}."
        case ParametersReordered(_, order):
            return f"The parameters {codes(each.name for each in order)} now come in that order."
        case DefaultChanged(old, new):
            if not new.default:
                return f"{code(new.name)} is now required."
            was, now = code(old.default), code(new.default)
            return f"The default of {code(new.name)} is now {now}, not {was}."
        case DefaultAdded(_, new):
            advice = (
                " Pass it by keyword." if change.has_moved or change.is_passed_differently else ""
            )
            return f"{code(new.name)} now defaults to {code(new.default)}.{advice}"
        case OutputRenamed(old_output, new_output):
            return f"The result {code(old_output.name)} is now {code(new_output.name)}."
        case TypeRenamed(old_name, new_name):
            return f"The class {code(old_name)} is now {code(new_name)}."
        case _:
            assert_never(change)
