"""An op's documentation as docstrings and pages show it."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from apidefgen.diagnostics import listed
from apidefgen.markup.repair import repair, tidy
from apidefgen.markup.sections import extract_entries, may_have_entries
from apidefgen.memo import once_per_object
from apidefgen.model import ArgDef, AttrDef, DType, Field, Group, Item, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.python.functions import PythonOp
from apidefgen.targets.python.literals import item_literal
from apidefgen.targets.python.signature import Output, Parameter

_NOUNS = {
    "string": "string",
    "int": "int",
    "float": "float",
    "bool": "bool",
    "type": "dtype",
    "shape": "shape",
    "tensor": "constant tensor",
    "func": "function",
}
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n\n|\Z")
_STARTS_WITH_CODE = re.compile(r"[\w.]+(?:[(\[:]| [-+*/]?= )")
#: Of a longer summary, only the first sentence stays one.
MAX_SUMMARY = 200


class OpDocs(NamedTuple):
    """An op's texts, repaired, so that a mistake in one of them spoils no other."""

    summary: str
    description: str


class MemberDocs(NamedTuple):
    #: Its type and constraints. Empty when the description takes its place.
    type_sentence: str
    description: str


def op_docs(op: PythonOp) -> OpDocs:
    """The summary, and the description without the entries that go to the members."""
    return _texts(op)[0]


def member_descriptions(op: PythonOp) -> Mapping[Member, str]:
    """The repaired description of each input, output and attr."""
    return _texts(op)[1]


@once_per_object
def _texts(op: PythonOp) -> tuple[OpDocs, dict[Member, str]]:
    """All of an op's texts at once, since a description's `Args:` go to the members."""
    resolved = op.resolved
    summary, description = whole_docs(resolved)
    members = {member: repair(resolved.description_of(member)) for member in resolved.members}
    if may_have_entries(description):
        signature = op.signature
        description, entries = extract_entries(
            description, _by_name(signature.parameters), _by_name(signature.outputs)
        )
        for member, entry in entries.items():
            if not _is_written_later(op, member) and entry not in members[member]:
                members[member] = f"{members[member]}\n\n{repair(entry)}".strip()
    return OpDocs(summary, description), members


def whole_docs(op: ResolvedOp) -> OpDocs:
    """The summary and description, with any `Args:` still in it.

    The border between the two is moved if it is plainly in the wrong place.
    """
    summary, description = repair(op.summary), repair(op.description)
    if len(summary) > MAX_SUMMARY or "\n\n" in summary:
        summary, rest = _SENTENCE_END.split(summary, maxsplit=1)
        description = f"{rest}\n\n{description}".strip("\n")
    elif _is_cut(summary, description):
        rest, description = _SENTENCE_END.split(description, maxsplit=1)
        summary, description = f"{summary} {rest}", tidy(description)
    return OpDocs(" ".join(summary.split()), description)


def _is_cut(summary: str, description: str) -> bool:
    """Whether the description finishes the summary's sentence.

    `REGISTER_OP(...).Doc()` takes the first line for the summary, even in mid-sentence.
    """
    is_unfinished = summary != "" and not summary.endswith((".", ":", "!", "?"))
    return is_unfinished and description[:1].islower() and not _STARTS_WITH_CODE.match(description)


def _by_name(members: tuple[Parameter, ...] | tuple[Output, ...]) -> dict[str, Member]:
    """The members by both their names, since a text may use either."""
    by_graph_name = {each.member.name: each.member for each in members}
    return {each.name: each.member for each in members} | by_graph_name


def _is_written_later(op: PythonOp, member: Member) -> bool:
    """Whether a member's own description is from a later layer than the op's, and so overrides."""
    own_layer = op.resolved.final(Field.DESCRIPTION, member).layer
    layers = (part.layer for part in op.resolved.description_parts if part.layer is not None)
    return own_layer is not None and all(layer < own_layer for layer in layers)


def member_docs(op: PythonOp, member: Parameter | Output) -> MemberDocs:
    description = member_descriptions(op)[member.member]
    if description.startswith("="):
        return MemberDocs("", description[1:].lstrip())
    if isinstance(member.definition, AttrDef):
        return MemberDocs(_attr_sentence(member.definition), description)
    return MemberDocs(_arg_sentence(op, member, member.definition), description)


def _attr_sentence(attr: AttrDef) -> str:
    noun = _NOUNS[attr.type.kind]
    if attr.type.kind == "type":
        choices = _dtypes(attr.allowed)
    else:
        choices = _either([f"`{item_literal(item)}`" for item in attr.allowed])
    if attr.type.is_list:
        return f"A list of {_at_least(attr)}{noun}s{choices and f', each {choices}'}."
    sentence = f"{'An' if noun == 'int' else 'A'} {noun}{choices and f': {choices}'}"
    return f"{sentence}." if attr.minimum is None else f"{sentence}, at least {attr.minimum}."


def _arg_sentence(op: PythonOp, member: Parameter | Output, arg: ArgDef) -> str:
    attrs = op.resolved.op_def.attrs
    tensor = "mutable tensor" if arg.is_ref else "tensor"
    if arg.type_list_attr:
        if decider := _decider(op, member, arg.type_list_attr):
            relation = (
                "the same types as" if decider.member.group is Group.INPUT else "the types in"
            )
            return f"A list of {tensor}s of {relation} `{decider.name}`."
        types = attrs[arg.type_list_attr]
        each = f", each of type {_dtypes(types.allowed)}" if types.allowed else " of any types"
        return f"A list of {_at_least(types)}{tensor}s{each}."
    if arg.dtype is not None:
        typed = f"of type `{arg.dtype.name}`"
    elif decider := _decider(op, member, arg.type_attr):
        relation = "the same type as" if decider.member.group is Group.INPUT else "type"
        typed = f"of {relation} `{decider.name}`"
    elif allowed := attrs[arg.type_attr].allowed:
        typed = f"{'all ' if arg.number_attr else ''}of type {_dtypes(allowed)}"
    else:
        typed = "of any one type" if arg.number_attr else "of any type"
    if not arg.number_attr:
        return f"A {tensor} {typed}."
    decider = _decider(op, member, arg.number_attr)
    if decider is None:
        return f"A list of {_at_least(attrs[arg.number_attr])}{tensor}s {typed}."
    if decider.member.group is Group.INPUT:
        return f"A list as long as `{decider.name}`, of {tensor}s {typed}."
    return f"A list of `{decider.name}` {tensor}s {typed}."


def _decider(op: PythonOp, member: Parameter | Output, attr_name: str) -> Parameter | None:
    """The first parameter that gives the attr its value, unless that is the member itself."""
    for parameter in op.signature.parameters:
        definition = parameter.definition
        gives = definition.attr_names if isinstance(definition, ArgDef) else (definition.name,)
        if attr_name in gives:
            return None if parameter is member else parameter
    return None


def _at_least(attr: AttrDef) -> str:
    return f"{attr.minimum} or more " if attr.minimum else ""


@cache
def _dtypes(allowed: tuple[Item, ...]) -> str:
    return _either([f"`{dtype.name}`" for dtype in allowed if isinstance(dtype, DType)])


def _either(choices: list[str]) -> str:
    return listed(dict.fromkeys(choices), "or")
