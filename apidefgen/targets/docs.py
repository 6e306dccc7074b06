"""Prepares an op's documentation for docstrings and pages."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from apidefgen.diagnostics import listed
from apidefgen.markup.repair import repair, tidy
from apidefgen.markup.sections import extract_entries, may_have_entries
from apidefgen.memo import once_per_object
from apidefgen.model import ArgDef, AttrDef, DType, Field, Item, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.targets.api import Output, Parameter, Symbol
from apidefgen.targets.literals import item_literal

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
#: A longer summary is cut after its first sentence, and the rest moves to the description.
MAX_SUMMARY = 200


class OpDocs(NamedTuple):
    """An op's texts, repaired so that a markup error in one does not affect the others."""

    summary: str
    description: str


class MemberDocs(NamedTuple):
    """The texts of one parameter or output."""

    #: Its type and constraints. Empty when the description replaces it.
    type_sentence: str
    description: str


def op_docs(symbol: Symbol) -> OpDocs:
    """Return the summary, and the description without its `Args:` and `Returns:` entries."""
    return _texts(symbol)[0]


def member_descriptions(symbol: Symbol) -> Mapping[Member, str]:
    """Return the repaired description of each input, output and attr."""
    return _texts(symbol)[1]


@once_per_object
def _texts(symbol: Symbol) -> tuple[OpDocs, dict[Member, str]]:
    """Return an op's docs and its members' descriptions, with `Args:` entries moved to those."""
    resolved = symbol.op
    summary, description = whole_docs(resolved)
    members = {member: repair(resolved.description_of(member)) for member in resolved.members}
    if may_have_entries(description):
        description, entries = extract_entries(
            description, _by_name(symbol.parameters), _by_name(symbol.outputs)
        )
        for member, entry in entries.items():
            if not _is_written_later(symbol, member) and entry not in members[member]:
                members[member] = f"{members[member]}\n\n{repair(entry)}".strip()
    return OpDocs(summary, description), members


@once_per_object
def whole_docs(op: ResolvedOp) -> OpDocs:
    """Return the summary and the description, with any `Args:` still in it.

    Text moves between the two if the summary is too long, or ends in the middle of a sentence.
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
    """Return whether the description finishes the summary's sentence.

    `REGISTER_OP(...).Doc()` takes the first line for the summary, even in mid-sentence.
    """
    is_unfinished = summary != "" and not summary.endswith((".", ":", "!", "?"))
    return is_unfinished and description[:1].islower() and not _STARTS_WITH_CODE.match(description)


def _by_name(members: Sequence[Parameter | Output]) -> dict[str, Member]:
    """Return the members by their name in the language and by graph name."""
    by_name = {each.name: each.member for each in members if each.member}
    return by_name | {member.name: member for member in by_name.values()}


def _is_written_later(symbol: Symbol, member: Member) -> bool:
    """Return whether a member's description is from a later layer than the op's description."""
    own_layer = symbol.op.final(Field.DESCRIPTION, member).layer
    layers = (part.layer for part in symbol.op.description_parts if part.layer is not None)
    return own_layer is not None and all(layer < own_layer for layer in layers)


def member_docs(symbol: Symbol, member: Parameter | Output) -> MemberDocs:
    """Return a sentence about a member's type, and its description. Not for the node name."""
    assert member.member
    assert member.definition
    description = member_descriptions(symbol)[member.member]
    if description.startswith("="):
        return MemberDocs("", description[1:].lstrip())
    if isinstance(member.definition, AttrDef):
        return MemberDocs(_attr_sentence(member.definition), description)
    return MemberDocs(_arg_sentence(symbol, member, member.definition), description)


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


def _arg_sentence(symbol: Symbol, member: Parameter | Output, arg: ArgDef) -> str:
    attrs = symbol.op.op_def.attrs
    tensor = "mutable tensor" if arg.is_ref else "tensor"
    if arg.type_list_attr:
        if source := _other_source(symbol, member, arg.type_list_attr):
            relation = "the same types as" if _is_input(source) else "the types in"
            return f"A list of {tensor}s of {relation} `{source.name}`."
        types = attrs[arg.type_list_attr]
        each = f", each of type {_dtypes(types.allowed)}" if types.allowed else " of any types"
        return f"A list of {_at_least(types)}{tensor}s{each}."
    if arg.dtype is not None:
        typed = f"of type `{arg.dtype.name}`"
    elif source := _other_source(symbol, member, arg.type_attr):
        relation = "the same type as" if _is_input(source) else "type"
        typed = f"of {relation} `{source.name}`"
    elif allowed := attrs[arg.type_attr].allowed:
        typed = f"{'all ' if arg.number_attr else ''}of type {_dtypes(allowed)}"
    else:
        typed = "of any one type" if arg.number_attr else "of any type"
    if not arg.number_attr:
        return f"A {tensor} {typed}."
    source = _other_source(symbol, member, arg.number_attr)
    if source is None:
        return f"A list of {_at_least(attrs[arg.number_attr])}{tensor}s {typed}."
    if _is_input(source):
        return f"A list as long as `{source.name}`, of {tensor}s {typed}."
    return f"A list of `{source.name}` {tensor}s {typed}."


def parameter_that_sets(symbol: Symbol, attr_name: str) -> Parameter | None:
    """Return the first parameter that determines an attr's value, if there is one."""
    for parameter in symbol.parameters:
        definition = parameter.definition
        if isinstance(definition, ArgDef):
            if attr_name in definition.attr_names:
                return parameter
        elif definition and definition.name == attr_name:
            return parameter
    return None


def _other_source(symbol: Symbol, member: Parameter | Output, attr_name: str) -> Parameter | None:
    """Return the first parameter that determines an attr, unless it is the member itself."""
    parameter = parameter_that_sets(symbol, attr_name)
    return None if parameter is member else parameter


def _is_input(parameter: Parameter) -> bool:
    return isinstance(parameter.definition, ArgDef)


def _at_least(attr: AttrDef) -> str:
    return f"{attr.minimum} or more " if attr.minimum else ""


@cache
def _dtypes(allowed: tuple[Item, ...]) -> str:
    return _either([f"`{dtype.name}`" for dtype in allowed if isinstance(dtype, DType)])


def _either(choices: list[str]) -> str:
    return listed(dict.fromkeys(choices), "or")
