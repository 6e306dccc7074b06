"""Turns the `op` blocks of an OpList into OpDefs."""

from collections.abc import Callable
from typing import TypeVar

from apidefgen.diagnostics import did_you_mean, quoted
from apidefgen.load.op_checks import Problem, member_problems, op_problems
from apidefgen.load.values import read_attr_value
from apidefgen.model import ArgDef, AttrDef, AttrKind, AttrType, Deprecation, DType, OpDef
from apidefgen.source import Location, Source
from apidefgen.syntax.tree import Block, Node

_Member = TypeVar("_Member", ArgDef, AttrDef)
_ATTR_TYPES = {
    str(AttrType(kind, is_list)): AttrType(kind, is_list)
    for kind in AttrKind
    for is_list in (False, True)
}


class OpDefReader:
    """Reads the ops of one file. Args and attrs that share a block are converted only once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._valid_args: dict[Block, ArgDef] = {}
        self._valid_attrs: dict[Block, AttrDef] = {}
        self._problems: list[Problem] = []

    def read(self, node: Node) -> tuple[OpDef, list[Problem]]:
        """Convert an `op` node to an OpDef, and return it with its errors."""
        block, self._problems = node.block, []
        attr_nodes = block.each("attr")
        attrs = [self._attr(each) for each in attr_nodes]
        deprecation = block.first("deprecation")
        op = OpDef(
            name=block.text("name"),
            inputs=tuple([self._arg(each) for each in block.each("input_arg")]),
            outputs=tuple([self._arg(each) for each in block.each("output_arg")]),
            attrs={attr.name: attr for attr in attrs if attr},
            summary=block.text("summary"),
            description=block.text("description"),
            deprecation=_deprecation(deprecation.block) if deprecation else None,
            is_stateful=block.flag("is_stateful"),
            location=(block.first("name") or node).location(self._source),
        )
        attr_names = [each.block.text("name") for each in attr_nodes]
        return op, [*op_problems(op, attr_names), *self._problems]

    def _arg(self, node: Node) -> ArgDef:
        return self._member(node, _arg_def, self._valid_args)

    def _attr(self, node: Node) -> AttrDef | None:
        """Convert an `attr` node, or record an error and return None if its type is unknown."""
        type_name = node.block.text("type")
        if type_name in _ATTR_TYPES:
            return self._member(node, _attr_def, self._valid_attrs)
        message, suggestion = (
            f"unknown attr type {quoted(type_name)}",
            did_you_mean(type_name, _ATTR_TYPES),
        )
        self._problems.append(Problem(node.location(self._source), message, suggestion))
        return None

    def _member(
        self, node: Node, convert: Callable[[Block, Location], _Member], valid: dict[Block, _Member]
    ) -> _Member:
        """Convert and check an arg or attr, reusing the result in `valid` for the same block."""
        block, location = node.block, node.location(self._source)
        if known := valid.get(block):
            return known.at(location)
        member = convert(block, location)
        if problems := list(member_problems(member)):
            self._problems += problems
        else:
            valid[block] = member
        return member


def _deprecation(block: Block) -> Deprecation:
    return Deprecation(block.integer("version"), block.text("explanation"))


def _arg_def(block: Block, location: Location) -> ArgDef:
    dtype = block.text("type")
    return ArgDef(
        name=block.text("name"),
        description=block.text("description"),
        dtype=None if dtype in ("", "DT_INVALID") else DType(dtype),
        type_attr=block.text("type_attr"),
        number_attr=block.text("number_attr"),
        type_list_attr=block.text("type_list_attr"),
        is_ref=block.flag("is_ref"),
        location=location,
    )


def _attr_def(block: Block, location: Location) -> AttrDef:
    default, allowed = block.first("default_value"), block.first("allowed_values")
    minimum, has_minimum = block.integer("minimum"), block.flag("has_minimum")
    return AttrDef(
        name=block.text("name"),
        description=block.text("description"),
        type=_ATTR_TYPES[block.text("type")],
        default=read_attr_value(default.block) if default else None,
        allowed=read_attr_value(allowed.block).items if allowed else (),
        minimum=minimum if has_minimum else None,
        unused_minimum=0 if has_minimum else minimum,
        location=location,
    )
