"""Sentences of Markdown about changes, in Python names, for the package's users."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import listed
from apidefgen.diff import changes
from apidefgen.diff.changes import AnyChange
from apidefgen.diff.kernels import KernelsChanged
from apidefgen.model import ArgDef, DType, Group, Item, Member
from apidefgen.report.markdown import code, prose
from apidefgen.review.kernels import kernels_in_words
from apidefgen.review.wording.calls import dotted
from apidefgen.targets.python import PythonApi, PythonName, PythonOp
from apidefgen.targets.python.changes import model
from apidefgen.targets.python.docs import member_docs, op_docs
from apidefgen.targets.python.literals import item_literal


class Versions(NamedTuple):
    """An op in the two packages. Either may lack it."""

    old_api: PythonApi
    new_api: PythonApi
    old: PythonOp | None
    new: PythonOp | None


def sentences(all_changes: Sequence[AnyChange], versions: Versions) -> list[str]:
    """What to tell users of one op's changes. Its new parameters and results are told together."""
    additions = list(filter(_is_addition, all_changes))
    told = [_sentence(change, versions) for change in all_changes if not _is_addition(change)]
    if versions.new:
        told += _about_additions(additions, versions.new)
    return list(filter(None, told))


def _is_addition(change: AnyChange) -> bool:
    return isinstance(change, model.ParameterAdded | changes.MemberAdded)


def _about_additions(additions: Sequence[AnyChange], op: PythonOp) -> Iterator[str]:
    names_by_noun: dict[str, list[str]] = defaultdict(list)
    shifted: list[str] = []
    for change in additions:
        if isinstance(change, changes.MemberAdded):
            names_by_noun[_noun(change.member)].append(op.resolved.name_of(change.member))
        elif isinstance(change, model.ParameterAdded):
            kind = "optional" if change.new.default else "required"
            names_by_noun[f"{kind} parameter"].append(change.new.name)
            shifted += change.shifted if change.new.default else ()
    for noun, names in names_by_noun.items():
        new = f"the new {noun}s" if names[1:] else f"a new {noun},"
        yield f"It has {new} {_in_code(names)}."
    if shifted:
        yield f"Pass {_in_code(dict.fromkeys(shifted))} by keyword."


def _sentence(change: AnyChange, versions: Versions) -> str:
    """Empty for a change that users need not hear of."""
    _, new_api, old, new = versions
    if isinstance(change, KernelsChanged):
        return kernels_in_words(change, code) + "."
    if old and new:
        return (
            _about_names(change, old, new, new_api)
            or _about_signature(change)
            or _about_op_def(change, old, new, new_api)
        )
    if new:
        return _introduction(new)
    if old:
        return "Removed."
    return _about_package(change)


def _about_package(change: AnyChange) -> str:
    match change:
        case model.PackageRenamed(old, new):
            return f"The package {code(old)} is now called {code(new)}."
        case model.ExportRemoved(name):
            return f"{code(name)} is removed."
        case model.KeywordOnlySwitched(new=True):
            return "Optional parameters, and `name`, must now be passed by keyword."
        case model.KeywordOnlySwitched():
            return "Optional parameters can now be passed by position."
    return ""


def _introduction(op: PythonOp) -> str:
    summary = prose(op_docs(op).summary) or "A new function."
    return f"{summary} Also at {_names(op, op.names[1:])}." if op.names[1:] else summary


def _about_names(change: AnyChange, old: PythonOp, new: PythonOp, api: PythonApi) -> str:
    match change:
        case model.VisibilityChanged(is_reduced=True, lost=lost):
            return f"Removed, along with {_names(old, lost[1:])}." if lost[1:] else "Removed."
        case model.VisibilityChanged():
            return _introduction(new)
        case model.NameAdded(new=name) if name is not new.names[0]:
            return f"It is also at {_names(new, [name])} now."
        case model.NameAdded(new=name):
            return f"It is now at {_names(new, [name])}."
        case model.NameRemoved(old=name):
            return f"The name {_names(old, [name])} is removed."
        case model.NameRetargeted(name=name):
            return f"{_names(old, [name])} now runs another op, {code(change.new.name)}."
        case model.OpDeprecationChanged(new=True):
            return f"Deprecated. {prose(api.deprecation_advice(new, new.names[0]))}".strip()
        case model.OpDeprecationChanged():
            return "It is no longer deprecated."
        case model.NameDeprecationChanged(new=name) if new.is_deprecated(name) or name.removed_in:
            advice = prose(api.deprecation_advice(new, name))
            return f"{_names(new, [name])} is deprecated. {advice}".strip()
        case model.NameDeprecationChanged(new=name):
            return f"{_names(new, [name])} is no longer deprecated."
    return ""


def _about_signature(change: AnyChange) -> str:
    match change:
        case model.ParameterRemoved(old) | model.ParameterInferred(old):
            return f"The parameter {code(old.name)} is removed."
        case model.ParameterRenamed(old, new):
            renamed = f"The parameter {code(old.name)} is now {code(new.name)}."
            return (
                f"{renamed} The old keyword still works, with a warning."
                if change.has_alias
                else renamed
            )
        case model.AliasRemoved(former):
            return f"The former keyword {code(former)} no longer works."
        case model.ParametersReordered(new=order):
            return f"The parameters {_in_code(each.name for each in order)} now come in that order."
        case model.ParameterDefaultChanged(old, new) if new.default:
            was, now = code(old.default_source), code(new.default_source)
            return f"The default of {code(new.name)} is now {now}, not {was}."
        case model.ParameterDefaultChanged(new=new):
            return f"{code(new.name)} is now required."
        case model.ParameterMadeOptional(new=new):
            optional = f"{code(new.name)} now defaults to {code(new.default_source)}"
            has_moved = change.has_moved or change.has_lost_position
            return f"{optional}. Pass it by keyword." if has_moved else f"{optional}."
        case model.ResultRenamed(old, new):
            return f"The result {code(old.name)} is now {code(new.name)}."
        case model.ResultClassRenamed(old, new):
            return f"The class {code(old)} is now {code(new)}."
    return ""


def _about_op_def(change: AnyChange, old: PythonOp, new: PythonOp, api: PythonApi) -> str:
    match change:
        case changes.DocsEdited():
            return "Its documentation is revised."
        case changes.StatefulnessChanged(new=is_stateful):
            return f"It is {'now' if is_stateful else 'no longer'} stateful."
        case changes.DeprecationChanged() if new.resolved.op_def.deprecation:
            advice = prose(api.deprecation_advice(new, new.names[0])) if new.names else ""
            return f"{new.status.capitalize()}. {advice}".strip()
        case changes.DeprecationChanged():
            return "TensorFlow no longer refuses it."
        case changes.ArgsReordered(group=group):
            return f"Its {group.noun}s are in another order."
        case changes.ArgRetyped(member=member):
            return _about_type(_called(old, member), Member(member.group, change.new.name), new)
        case changes.MemberRemoved(member=member):
            return f"The {_noun(member)} {code(old.resolved.name_of(member))} is removed."
        case changes.MemberChange(member=member):
            about = _about_member(change, _called(old, member))
            return about[:1].upper() + about[1:]
    return ""


def _about_type(name: str, member: Member, op: PythonOp) -> str:
    retyped = next(each for each in op.signature.members if each.member == member)
    sentence = prose(member_docs(op, retyped).type_sentence)
    return (
        f"{name} is now {sentence[0].lower()}{sentence[1:]}"
        if sentence
        else f"{name} has another type."
    )


def _about_member(change: AnyChange, name: str) -> str:
    match change:
        case changes.ValuesNarrowed(lost=lost) if lost:
            return f"{name} can no longer be {_values(lost)}."
        case changes.ValuesNarrowed():
            return f"{name} must now be {_values(change.new)}."
        case changes.ValuesWidened(gained=gained):
            return (
                f"{name} can now also be {_values(gained)}."
                if gained
                else f"{name} can now be anything."
            )
        case changes.MinimumChanged(new=minimum):
            return (
                f"{name} has no minimum any more."
                if minimum is None
                else f"The minimum of {name} is now {minimum}."
            )
        case changes.AttrRetyped(new=attr_type):
            return f"{name} is now of type {code(attr_type)}."
        case changes.DefaultChanged():
            return f"Graphs that leave {name} out no longer get the same value."
        case changes.RefChanged(new=is_ref):
            return f"{name} is {'now' if is_ref else 'no longer'} a mutable tensor."
        case changes.ArgRenamed(new=graph_name):
            return f"Graphs now call {name} {code(graph_name)}."
    return ""


def _noun(member: Member) -> str:
    return "result" if member.group is Group.OUTPUT else member.group.noun


def _called(op: PythonOp, member: Member) -> str:
    """What users know a member as. An inferred attr is known by the input that gives it."""
    for each in op.signature.members:
        if each.member == member:
            return code(each.name)
    for each in op.signature.parameters:
        if isinstance(each.definition, ArgDef) and member.name in each.definition.attr_names:
            quality = "length" if each.definition.number_attr == member.name else "dtype"
            return f"the {quality} of {code(each.name)}"
    return code(member.name)


def _names(op: PythonOp, names: Iterable[PythonName]) -> str:
    return _in_code(dotted(op, [name]) for name in names)


def _values(items: Iterable[Item]) -> str:
    words = (item.name if isinstance(item, DType) else item_literal(item) for item in items)
    return _in_code(words, "or")


def _in_code(words: Iterable[str], conjunction: str = "and") -> str:
    return listed(map(code, words), conjunction)
