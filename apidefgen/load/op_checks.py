"""Checks an OpDef, so that later steps can rely on its names and cross-references."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.load.values import value_problem
from apidefgen.model import ArgDef, AttrDef, AttrKind, AttrType, OpDef, kind_of
from apidefgen.source import Location
from apidefgen.syntax.fields import fields_of

#: Short enough for a file name, even with an underscore before every capital.
MAX_NAME_LENGTH = 150
#: Some work is quadratic within one op. The largest real ones have about 30 members and 5 names.
MAX_MEMBERS = 500
TOO_MANY_MEMBERS = f"this op has more than the limit of {MAX_MEMBERS} args and attrs"
MAX_ENDPOINTS = 100
#: In characters. Wrapping one long word into lines of source code takes quadratic time.
MAX_DEPRECATION_LENGTH = 100_000
OP_NAME = re.compile(r"_*[A-Za-z][A-Za-z0-9_]*(?:>[A-Za-z][A-Za-z0-9_]*)*")
#: A name that a language can use as it is. A `rename_to` must be one.
PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
NAME_ADVICE = "start with a letter, and use only ASCII letters, digits and underscores"

# An OpDef that was not made by REGISTER_OP can have names such as `head/boxes`.
_MEMBER_NAME = re.compile(r"[\w./:>-]+", re.ASCII)
_CAMEL_CASE = re.compile(r"_.*|[A-Z]\w*(?:>[A-Z]\w*)*")
#: The dtype names in C++ that differ from those of the enum.
_OTHER_DTYPE_NAMES = {"float32", "float64", "float16"}
_TYPE, _INT = AttrType(AttrKind.TYPE), AttrType(AttrKind.INT)
_TYPE_LIST = AttrType(AttrKind.TYPE, is_list=True)


class Problem(NamedTuple):
    """An error in an OpDef."""

    location: Location
    message: str
    suggestion: str = ""


def is_valid_name(name: str, pattern: re.Pattern[str]) -> bool:
    """Return whether the name matches the pattern and is within the length limit."""
    return len(name) <= MAX_NAME_LENGTH and pattern.fullmatch(name) is not None


def op_problems(op: OpDef, attr_names: list[str]) -> Iterator[Problem]:
    """Yield the errors in an op's name, size and references from args to attrs.

    `attr_names` are the names as written, because `op.attrs` cannot hold a name twice.
    """
    if not is_valid_name(op.name, OP_NAME):
        yield Problem(op.location, f"{quoted(op.name)} is not a valid op name", NAME_ADVICE)
    if op.deprecation and len(op.deprecation.explanation) > MAX_DEPRECATION_LENGTH:
        limit = f"the limit of {MAX_DEPRECATION_LENGTH:,} characters"
        yield Problem(op.location, f"the explanation of this op's deprecation is over {limit}")
    if len(op.inputs) + len(op.outputs) + len(attr_names) > MAX_MEMBERS:
        yield Problem(op.location, TOO_MANY_MEMBERS)
        return
    input_names = [arg.name for arg in op.inputs]
    for names in (input_names + attr_names, [arg.name for arg in op.outputs]):
        if len(set(names)) < len(names):
            twice = Counter(names).most_common(1)[0][0]
            yield Problem(op.location, f"op {quoted(op.name)} declares {quoted(twice)} twice")
    for arg in (*op.inputs, *op.outputs):
        needs = (arg.type_attr, _TYPE), (arg.number_attr, _INT), (arg.type_list_attr, _TYPE_LIST)
        for name, attr_type in needs:
            if name and name not in attr_names:
                message = f"op {quoted(op.name)} has no attr {quoted(name)}"
                yield Problem(arg.location, message, did_you_mean(name, attr_names))
            elif name in op.attrs and op.attrs[name].type != attr_type:
                yield Problem(arg.location, f"attr {quoted(name)} must be of type {attr_type} here")


def member_problems(member: ArgDef | AttrDef) -> Iterator[Problem]:
    """Yield the errors in one arg or attr that do not depend on the rest of its op."""
    location, name = member.location, quoted(member.name)
    if not is_valid_name(member.name, _MEMBER_NAME):
        yield Problem(location, f"{name} is not a valid name", NAME_ADVICE)
    if isinstance(member, ArgDef):
        if bool(member.dtype) + bool(member.type_attr) + bool(member.type_list_attr) != 1:
            yield Problem(
                location, f"{name} needs exactly one of type, type_attr and type_list_attr"
            )
    elif member.allowed and not _can_be_allowed_values(member):
        yield Problem(location, f"these allowed values do not fit an attr of type {member.type}")
    elif member.default and (problem := value_problem(member.default, member)):
        yield Problem(location, f"the default of {name} {problem.predicate}", problem.suggestion)


def _can_be_allowed_values(attr: AttrDef) -> bool:
    """Return whether the attr's type permits allowed values, and they all have that type."""
    kind = attr.type.kind
    return kind in (AttrKind.TYPE, AttrKind.STRING) and set(map(kind_of, attr.allowed)) == {kind}


def registration_problems(op: OpDef) -> Iterator[tuple[OpDef | ArgDef | AttrDef, str]]:
    """Yield why TensorFlow's `ValidateOpDef` would reject an op that has no other errors."""
    if not _CAMEL_CASE.fullmatch(op.name):
        yield op, "an op's name must be in CamelCase, unless it starts with an underscore"
    taken = {*(arg.name for arg in op.inputs), *op.attrs}
    for output in op.outputs:
        if output.name in taken:
            yield output, f"the output {quoted(output.name)} has the same name as an input or attr"
    for attr in op.attrs.values():
        for problem in _attr_problems(attr):
            yield attr, f"the attr {quoted(attr.name)} {problem}"
    for arg in (*op.inputs, *op.outputs):
        for problem in _arg_problems(arg, op):
            yield arg, f"{quoted(arg.name)} {problem}"


def _attr_problems(attr: AttrDef) -> Iterator[str]:
    """Yield why TensorFlow would reject the attr, each as a phrase to follow its name."""
    if _is_dtype_name(attr.name):
        yield "has the name of a dtype"
    if attr.unused_minimum:
        yield "has a minimum, but no has_minimum"
    if attr.minimum is not None and attr.type.is_list and attr.minimum < 0:
        yield "has a negative minimum length"
    if attr.minimum is not None and not attr.type.is_list and attr.type.kind is not AttrKind.INT:
        yield "has a minimum, but is neither an int nor a list"


def _is_dtype_name(name: str) -> bool:
    is_in_enum = name.islower() and f"DT_{name.upper()}" in fields_of("AttrValue")["type"].enum
    return name in _OTHER_DTYPE_NAMES or (is_in_enum and name != "invalid")


def _arg_problems(arg: ArgDef, op: OpDef) -> Iterator[str]:
    """Yield why TensorFlow would reject the arg, each as a phrase to follow its name."""
    if arg.number_attr:
        minimum = op.attrs[arg.number_attr].minimum
        if minimum is None or minimum < 0:
            yield f"has its length in {quoted(arg.number_attr)}, which needs a minimum of 0 or more"
        if arg.type_list_attr:
            yield "has both a number_attr and a type_list_attr"
    if arg.dtype and arg.dtype.is_ref:
        yield f"has the reference type {arg.dtype}, but must use is_ref instead"
