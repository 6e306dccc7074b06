"""Words for changes to a function's parameters and results."""

from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.model import Field, Group
from apidefgen.review import kinds
from apidefgen.review.edits import edit_of
from apidefgen.review.finding import Where, Wording
from apidefgen.review.wording.calls import sample_call
from apidefgen.rules import Severity
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.changes.pair import FunctionPair

_KEYWORD_ONLY = "with 'stubs.keyword_only: true', no optional parameter can shift another"


def word_signature_change(change: AnyChange, pair: FunctionPair) -> Wording | None:
    match change:
        case model.ParameterAdded():
            return _added(change, pair)
        case model.ParameterRemoved(old=old):
            where = Where(old.definition.location, is_in_base=True)
            message, call = (
                f"the parameter '{old.name}' is gone",
                sample_call(pair.old, by_keyword=old),
            )
            return Wording(kinds.PARAMETER_REMOVED, where, message, old.member.name, call)
        case model.ParameterInferred(old=old):
            where = Where(pair.new.resolved.members[old.member].location)
            message = f"'{old.name}' is now inferred from an input"
            call = sample_call(pair.old, by_keyword=old)
            return Wording(kinds.PARAMETER_INFERRED, where, message, old.member.name, call)
        case model.ParameterRenamed():
            return _renamed(change, pair)
        case model.AliasRemoved(old=former, parameter=parameter):
            message = f"the former keyword '{former}' no longer stands for '{parameter.name}'"
            call = sample_call(pair.old, by_keyword=parameter, keyword=former)
            where = edit_of(pair, Field.RENAME_TO, parameter.member)
            return Wording(kinds.KEYWORD_ALIAS_REMOVED, where, message, former, call)
        case model.ParametersReordered():
            return _reordered(change, pair)
        case model.ParameterDefaultChanged(old, new):
            kind = kinds.DEFAULT_CHANGED if new.default else kinds.DEFAULT_REMOVED
            now = new.default_source or "gone"
            message = f"the default of '{old.name}' was {old.default_source}, and is now {now}"
            where = edit_of(pair, Field.DEFAULT_VALUE, old.member)
            return Wording(kind, where, message, old.member.name)
        case model.ParameterMadeOptional():
            return _made_optional(change, pair)
        case model.ResultRenamed():
            return _result_renamed(change, pair)
        case model.ResultClassRenamed(old, new):
            message = f"the class of its results, {old}, is now {new}"
            where, call = (
                Where(pair.op_defs.new.location),
                f"isinstance({sample_call(pair.old)}, {old})",
            )
            return Wording(kinds.RESULT_CLASS_RENAMED, where, message, old, call)
    return None


def _added(change: model.ParameterAdded, pair: FunctionPair) -> Wording:
    new = change.new
    where, subject = Where(new.definition.location), new.member.name
    if new.default is None:
        message = f"there is a new required parameter, '{new.name}'"
        return Wording(kinds.REQUIRED_PARAMETER_ADDED, where, message, subject)
    if not change.shifted:
        message = f"there is a new optional parameter, '{new.name}'"
        return Wording(kinds.OPTIONAL_PARAMETER_ADDED, where, message, subject)
    if change.shifted == ("name",):
        message = f"the new optional parameter '{new.name}' takes the position of 'name'"
        kind = kinds.OPTIONAL_PARAMETER_APPENDED
        return Wording(kind, where, message, subject, suggestion=_KEYWORD_ONLY)
    kind = kinds.OPTIONAL_PARAMETER_INSERTED
    message = f"the new optional parameter '{new.name}' shifts those after it"
    call = sample_call(pair.old, by_position=pair.old.signature.parameters[-1])
    return Wording(kind, where, message, subject, call, f"{kind.advice}; {_KEYWORD_ONLY}")


def _renamed(change: model.ParameterRenamed, pair: FunctionPair) -> Wording:
    old, new = change.old, change.new
    wording = Wording(
        kinds.PARAMETER_RENAMED,
        edit_of(pair, Field.RENAME_TO, old.member),
        f"the parameter '{old.name}' is now '{new.name}'",
        old.member.name,
        sample_call(pair.old, by_keyword=old),
    )
    if change.has_alias:
        return wording._replace(
            message=f"{wording.message}, and the old keyword still works, with a warning",
            severity=Severity.WARNING,
            suggestion="keep the alias for a release or more",
        )
    if any(each.name == old.name for each in pair.new.signature.parameters):
        return wording  # Another parameter has the keyword now, so no alias can.
    entry = f"stubs.keyword_aliases: {{{pair.new.name}: {{{old.name}: {new.name}}}}}"
    return wording._replace(suggestion=f"keep the old name, or keep it working with '{entry}'")


def _reordered(change: model.ParametersReordered, pair: FunctionPair) -> Wording:
    before, after = (", ".join(each.name for each in order) for order in (change.old, change.new))
    first = change.old[0]
    is_op_defs_order = any(
        isinstance(each, changes.ArgsReordered) and each.group is Group.INPUT
        for each in pair.op_defs.changes()
    )
    if first.member.group is Group.ATTR:
        where = Where(pair.new_parameters[first.member].definition.location)
        advice = "keep the order of the op's attrs" + (
            f"; {_KEYWORD_ONLY}" if first.default else ""
        )
    elif is_op_defs_order:
        where, advice = Where(pair.op_defs.new.location), "keep the order of the op's inputs"
    else:
        where, advice = edit_of(pair, Field.ARG_ORDER), ""
    call = sample_call(pair.old, by_position=change.old[-1])
    return Wording(
        kinds.PARAMETER_MOVED, where, f"the order {before} is now {after}", "", call, advice
    )


def _made_optional(change: model.ParameterMadeOptional, pair: FunctionPair) -> Wording:
    old, new = change.old, change.new
    kind, message = kinds.DEFAULT_ADDED, f"'{new.name}' now defaults to {new.default_source}"
    if change.has_lost_position:
        kind, message = kinds.MADE_KEYWORD_ONLY, f"{message}, which makes it keyword-only"
    elif change.has_moved:
        kind, message = kinds.DEFAULT_REORDERS, f"{message}, which moves it behind other parameters"
    return Wording(kind, edit_of(pair, Field.DEFAULT_VALUE, old.member), message, old.member.name)


def _result_renamed(change: model.ResultRenamed, pair: FunctionPair) -> Wording | None:
    old, new = change.old, change.new
    is_field, is_in_op_def = len(pair.old.signature.outputs) > 1, old.member != new.member
    if is_in_op_def and not is_field:
        return None  # The change of the OpDef says it all.
    return Wording(
        kinds.OUTPUT_RENAMED if is_field else kinds.SOLE_OUTPUT_RENAMED,
        Where(new.definition.location)
        if is_in_op_def
        else edit_of(pair, Field.RENAME_TO, old.member),
        f"the output '{old.name}' is now '{new.name}'",
        old.member.name,
        f"{sample_call(pair.old)}.{old.name}",
    )
