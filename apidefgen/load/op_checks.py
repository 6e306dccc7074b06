"""Checks an OpDef, so that later steps can rely on its names and cross-references."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.load.values import misfit
from apidefgen.model import ATTR_KINDS, ArgDef, AttrDef, AttrType, OpDef
from apidefgen.source import Place

#: Short enough for a file name, even with an underscore before every capital.
MAX_NAME_LENGTH = 150
#: Some work is quadratic within one op. The largest real ones have about 30 members and 5 names.
MAX_MEMBERS = 500
MAX_ENDPOINTS = 100
OP_NAME = re.compile(r"_?[A-Za-z][A-Za-z0-9_]*(?:>[A-Za-z][A-Za-z0-9_]*)*")
MEMBER_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
NAME_ADVICE = "start with a letter, and use only ASCII letters, digits and underscores"
ATTR_TYPES = {
    str(AttrType(kind, is_list)): AttrType(kind, is_list)
    for kind in ATTR_KINDS
    for is_list in (False, True)
}
_ALLOWED_ITEM_TYPES = {"type": (str, int), "string": bytes}


class Problem(NamedTuple):
    place: Place
    message: str
    suggestion: str = ""


def is_valid_name(name: str, pattern: re.Pattern[str]) -> bool:
    return len(name) <= MAX_NAME_LENGTH and pattern.fullmatch(name) is not None


def op_problems(op: OpDef, written_attr_names: list[str]) -> Iterator[Problem]:
    if not is_valid_name(op.name, OP_NAME):
        yield Problem(op.place, f"{quoted(op.name)} is not a valid op name", NAME_ADVICE)
    members: list[ArgDef | AttrDef] = [*op.inputs, *op.outputs, *op.attrs.values()]
    if len(members) > MAX_MEMBERS:
        yield Problem(op.place, f"this op has more than the limit of {MAX_MEMBERS} args and attrs")
        return
    for member in members:
        if not is_valid_name(member.name, MEMBER_NAME):
            yield Problem(member.place, f"{quoted(member.name)} is not a valid name", NAME_ADVICE)
    input_names = [arg.name for arg in op.inputs]
    for names in (input_names + written_attr_names, [arg.name for arg in op.outputs]):
        if len(set(names)) < len(names):
            twice = Counter(names).most_common(1)[0][0]
            yield Problem(op.place, f"op {quoted(op.name)} declares {quoted(twice)} twice")
    for attr in op.attrs.values():
        yield from _attr_problems(attr)
    for arg in (*op.inputs, *op.outputs):
        yield from _arg_problems(arg, op)


def _attr_problems(attr: AttrDef) -> Iterator[Problem]:
    if attr.type.kind not in ATTR_KINDS:
        suggestion = did_you_mean(attr.type.kind, ATTR_TYPES)
        yield Problem(attr.place, f"unknown attr type {quoted(attr.type.kind)}", suggestion)
        return
    item_type = _ALLOWED_ITEM_TYPES.get(attr.type.kind, ())
    if not all(isinstance(item, item_type) for item in attr.allowed):  # type: ignore[arg-type]
        yield Problem(attr.place, f"these allowed values do not fit an attr of type {attr.type}")
    elif attr.default and (problem := misfit(attr.default, attr)):
        yield Problem(attr.place, f"the default of {quoted(attr.name)} {problem[0]}", problem[1])


def _arg_problems(arg: ArgDef, op: OpDef) -> Iterator[Problem]:
    if (arg.dtype is not None) + bool(arg.type_attr) + bool(arg.type_list_attr) != 1:
        message = f"{quoted(arg.name)} needs exactly one of type, type_attr and type_list_attr"
        yield Problem(arg.place, message)
    needs = (arg.type_attr, "type"), (arg.number_attr, "int"), (arg.type_list_attr, "list(type)")
    for name, type_name in needs:
        if name and name not in op.attrs:
            message = f"op {quoted(op.name)} has no attr {quoted(name)}"
            yield Problem(arg.place, message, did_you_mean(name, op.attrs))
        elif name and op.attrs[name].type != ATTR_TYPES[type_name]:
            yield Problem(arg.place, f"attr {quoted(name)} must be of type {type_name} here")
