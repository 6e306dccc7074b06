"""An op's inputs and outputs as a graph that was stored before the change has them."""

from collections.abc import Hashable
from typing import Literal

from apidefgen.model import ArgDef, OpDef
from apidefgen.review.pair import OpPair

#: More than any real op has. A default length is a number from a file, and may be huge.
_MAX_EXPANDED = 1000


def wire_differs(pair: OpPair, group: Literal["in_arg", "out_arg"]) -> bool:
    old, new = pair.old.resolved.op_def, pair.new.resolved.op_def

    def flat(op: OpDef) -> list[Hashable]:
        args = op.inputs if group == "in_arg" else op.outputs
        return [each for arg in args for each in wire_types(arg, op, old)]

    return flat(old) != flat(new)


def wire_types(arg: ArgDef, op: OpDef, old: OpDef) -> list[Hashable]:
    """An entry for each tensor, or for a list of them. Attrs that are new take their defaults."""

    def default(attr_name: str) -> tuple[Hashable, ...] | None:
        value = op.attrs[attr_name].default if attr_name not in old.attrs else None
        return value.items if value else None

    if arg.type_list_attr:
        dtypes = default(arg.type_list_attr)
        return [("list", arg.type_list_attr)] if dtypes is None else list(dtypes)
    dtype: Hashable = arg.dtype
    if arg.type_attr:
        (dtype,) = default(arg.type_attr) or [("attr", arg.type_attr)]
    (length,) = (default(arg.number_attr) or [arg.number_attr]) if arg.number_attr else [1]
    if isinstance(length, int) and length <= _MAX_EXPANDED:
        return [dtype] * length
    return [(length, dtype)]
