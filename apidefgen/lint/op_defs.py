"""Finds OpDefs that apidefgen can use, but that TensorFlow's `ValidateOpDef` would reject."""

import re
from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.model import ArgDef, AttrDef, AttrKind, OpDef
from apidefgen.syntax.fields import fields_of

_CAMEL_CASE = re.compile(r"_.*|[A-Z]\w*(?:>[A-Z]\w*)*")
#: The dtype names in C++ that differ from those of the enum.
_OTHER_DTYPE_NAMES = {"float32", "float64", "float16"}


def check(op: OpDef, found: Diagnostics) -> None:
    """Report each reason that TensorFlow would not register the op."""

    def report(member: OpDef | ArgDef | AttrDef, problem: str) -> None:
        found.report(
            rules.UNREGISTRABLE_OP,
            member.location,
            f"TensorFlow would not register {op.name}: {problem}",
            op=op.name,
            subject="" if member is op else member.name,
        )

    if not _CAMEL_CASE.fullmatch(op.name):
        report(op, "an op's name must be in CamelCase, unless it starts with an underscore")
    taken = {*(arg.name for arg in op.inputs), *op.attrs}
    for output in op.outputs:
        if output.name in taken:
            report(
                output, f"the output {quoted(output.name)} has the same name as an input or attr"
            )
    for attr in op.attrs.values():
        for problem in _attr_problems(attr):
            report(attr, f"the attr {quoted(attr.name)} {problem}")
    for arg in (*op.inputs, *op.outputs):
        for problem in _arg_problems(arg, op):
            report(arg, f"{quoted(arg.name)} {problem}")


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
