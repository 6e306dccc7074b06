"""Describes changes to a function's parameters and results."""

from typing_extensions import assert_never

from apidefgen.changes import kinds, signatures
from apidefgen.changes.finding import Wording
from apidefgen.changes.locations import Where, edit_of
from apidefgen.changes.op_defs import ArgsReordered, op_def_changes
from apidefgen.changes.pairs import SymbolPair
from apidefgen.changes.wording.calls import sample_call
from apidefgen.model import Field, Group
from apidefgen.report.markdown import code, codes
from apidefgen.rules import Severity
from apidefgen.targets.api import Parameter, Passing, Symbol

_KEYWORD_ONLY = "with 'stubs.keyword_only: true', no optional parameter can shift another"
#: For hand-written code, in place of a kind's advice about ApiDefs.
_HAND_WRITTEN_ADVICE = {
    kinds.PARAMETER_MOVED: "keep the order",
    kinds.DEFAULT_REORDERS: "keep the order",
    kinds.OPTIONAL_PARAMETER_INSERTED: "put the new parameter last, or make it keyword-only",
    kinds.REQUIRED_PARAMETER_ADDED: "give it a default that keeps the old behaviour",
    kinds.PARAMETER_REMOVED: "keep it for a release, and warn when it is passed",
    kinds.PARAMETER_RENAMED: "keep the old name",
    kinds.KEYWORD_ALIAS_REMOVED: "accept the former keyword in the wrapper too",
}


def wording(change: signatures.SignatureChange, pair: SymbolPair) -> Wording | None:
    """Describe a change of a signature for its reviewer. Return None if it needs no mention."""
    words = _wording(change, pair)
    if words and not pair.has_ops and words.kind in _HAND_WRITTEN_ADVICE:
        return words._replace(suggestion=_HAND_WRITTEN_ADVICE[words.kind])
    return words


def _wording(change: signatures.SignatureChange, pair: SymbolPair) -> Wording | None:
    match change:
        case signatures.ParameterAdded():
            return _added(change, pair)
        case signatures.ParameterRemoved(old):
            where, call = _definition(old, pair.old, is_old=True), sample_call(pair, by_keyword=old)
            message = f"the parameter '{_shown(old)}' is gone"
            words = Wording(kinds.PARAMETER_REMOVED, where, message, _subject(old), call)
            if change.is_absorbed:
                message += ", and its argument now goes to *args or **kwargs"
                return words._replace(message=message, severity=Severity.WARNING)
            return words
        case signatures.ParameterInferred(old):
            assert old.member
            where = Where(pair.new_op.members[old.member].location)
            message = f"'{old.name}' is now inferred from an input"
            call = sample_call(pair, by_keyword=old)
            return Wording(kinds.PARAMETER_INFERRED, where, message, _subject(old), call)
        case signatures.ParameterRenamed():
            return _renamed(change, pair)
        case signatures.AliasRemoved(keyword, old):
            message = f"the former keyword '{keyword}' no longer works for '{old.name}'"
            call = sample_call(pair, by_keyword=old, keyword=keyword)
            where = edit_of(pair, Field.RENAME_TO, old.member)
            return Wording(kinds.KEYWORD_ALIAS_REMOVED, where, message, keyword, call)
        case signatures.PassingChanged():
            return _passing_changed(change, pair)
        case signatures.ParametersReordered():
            return _reordered(change, pair)
        case signatures.DefaultChanged(old, new):
            kind = kinds.DEFAULT_CHANGED if new.default else kinds.DEFAULT_REMOVED
            now = new.default or "gone"
            message = f"the default of '{old.name}' was {old.default}, and is now {now}"
            where = edit_of(pair, Field.DEFAULT_VALUE, old.member)
            return Wording(kind, where, message, _subject(old))
        case signatures.DefaultAdded():
            return _default_added(change, pair)
        case signatures.OutputRenamed():
            return _output_renamed(change, pair)
        case signatures.TypeRenamed(old_name, new_name):
            message = f"the name of its generated types, {old_name}, is now {new_name}"
            where, call = Where(pair.op_defs.new.location), sample_call(pair)
            subject = "" if pair.apis.new.target else old_name
            call = f"isinstance({call}, {old_name})"
            return Wording(kinds.RESULT_CLASS_RENAMED, where, message, subject, call)
        case _:
            assert_never(change)


def _added(change: signatures.ParameterAdded, pair: SymbolPair) -> Wording:
    new, shifted = change.new, change.shifted
    where, subject = _definition(new, pair.new), _subject(new)
    if new.is_required:
        message = f"there is a new required parameter, '{new.name}'"
        return Wording(kinds.REQUIRED_PARAMETER_ADDED, where, message, subject)
    if not shifted:
        message = f"there is a new optional parameter, '{_shown(new)}'"
        return Wording(kinds.OPTIONAL_PARAMETER_ADDED, where, message, subject)
    if shifted[0].is_node_name:
        message = f"the new optional parameter '{new.name}' takes the position of 'name'"
        advice = _KEYWORD_ONLY if pair.has_ops else ""
        return Wording(kinds.OPTIONAL_PARAMETER_APPENDED, where, message, subject, "", advice)
    kind = kinds.OPTIONAL_PARAMETER_INSERTED
    message = f"the new optional parameter '{new.name}' shifts those after it"
    last = [each for each in shifted if not each.is_node_name][-1]
    advice = "" if pair.apis.new.target else f"{kind.advice}; {_KEYWORD_ONLY}"
    return Wording(kind, where, message, subject, sample_call(pair, by_position=last), advice)


def _renamed(change: signatures.ParameterRenamed, pair: SymbolPair) -> Wording:
    old, new = change.old, change.new
    words = Wording(
        kinds.PARAMETER_RENAMED,
        edit_of(pair, Field.RENAME_TO, old.member),
        f"the parameter '{old.name}' is now '{new.name}'",
        _subject(old),
        sample_call(pair, by_keyword=old),
    )
    if not old.passing.allows_name:
        return words._replace(severity=Severity.NOTE)
    if change.has_alias:
        return words._replace(
            message=f"{words.message}, and the old keyword still works, with a warning",
            severity=Severity.WARNING,
            suggestion="keep the alias for a release or more",
        )
    if pair.apis.new.target or any(each.name == old.name for each in pair.new.parameters):
        return words  # Only Python has aliases, and only for keywords that are not in use.
    entry = f"stubs.keyword_aliases: {{{pair.title}: {{{old.name}: {new.name}}}}}"
    return words._replace(suggestion=f"keep the old name, or keep it working with '{entry}'")


def _passing_changed(change: signatures.PassingChanged, pair: SymbolPair) -> Wording:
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
    return Wording(kind, _definition(new, pair.new), f"'{old.name}' {what}", _subject(old), call)


def _reordered(change: signatures.ParametersReordered, pair: SymbolPair) -> Wording:
    before, after = (", ".join(each.name for each in order) for order in change)
    first, advice = change.old_order[0], ""
    if pair.has_ops and first.member and first.member.group is Group.ATTR:
        where = _definition(pair.successors[first.name], pair.new)
        can_use_keywords = first.default and not pair.apis.new.target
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


def _default_added(change: signatures.DefaultAdded, pair: SymbolPair) -> Wording:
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
    if pair.apis.new.target:
        # Users' configs already accept this change to a templated target as `parameter-moved`.
        advice = kinds.DEFAULT_REORDERS.advice
        return words._replace(kind=kinds.PARAMETER_MOVED, subject="", suggestion=advice)
    return words._replace(kind=kinds.DEFAULT_REORDERS)


def _output_renamed(change: signatures.OutputRenamed, pair: SymbolPair) -> Wording | None:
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


def _definition(parameter: Parameter, symbol: Symbol, *, is_old: bool = False) -> Where:
    """Return where an op declares a parameter, or else where its function is defined."""
    source = parameter.definition or symbol.names[0]
    return Where(source.location, is_in_base=is_old)


def release_note(change: signatures.SignatureChange) -> str:
    """Describe a change of a signature for its users."""
    match change:
        case signatures.ParameterAdded(new):
            kind = "required" if new.is_required else "optional"
            return f"It has a new {kind} parameter, {code(_shown(new))}."
        case signatures.ParameterRemoved(old) | signatures.ParameterInferred(old):
            return f"The parameter {code(_shown(old))} is removed."
        case signatures.ParameterRenamed(old, new):
            alias = " The old keyword still works, with a warning." if change.has_alias else ""
            return f"The parameter {code(old.name)} is now {code(new.name)}.{alias}"
        case signatures.AliasRemoved(keyword):
            return f"The former keyword {code(keyword)} no longer works."
        case signatures.PassingChanged(_, new):
            ways = {Passing.BY_NAME: "only by keyword", Passing.BY_POSITION: "only by position"}
            way = ways.get(new.passing, "by position or by keyword")
            return f"{code(new.name)} can now be passed {way}."
        case signatures.ParametersReordered(_, order):
            return f"The parameters {codes(each.name for each in order)} now come in that order."
        case signatures.DefaultChanged(old, new):
            if not new.default:
                return f"{code(new.name)} is now required."
            was, now = code(old.default), code(new.default)
            return f"The default of {code(new.name)} is now {now}, not {was}."
        case signatures.DefaultAdded(_, new):
            advice = (
                " Pass it by keyword." if change.has_moved or change.is_passed_differently else ""
            )
            return f"{code(new.name)} now defaults to {code(new.default)}.{advice}"
        case signatures.OutputRenamed(old_output, new_output):
            return f"The result {code(old_output.name)} is now {code(new_output.name)}."
        case signatures.TypeRenamed(old_name, new_name):
            return f"The class {code(old_name)} is now {code(new_name)}."
        case _:
            assert_never(change)
