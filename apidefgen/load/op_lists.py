"""Reads an OpList, text or binary, into OpDefs."""

import re

from google.protobuf.message import DecodeError

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.op_checks import ATTR_TYPES, op_problems
from apidefgen.load.values import read_attr_value
from apidefgen.model import ArgDef, AttrDef, AttrType, AttrValue, OpDef
from apidefgen.schema import new_message
from apidefgen.source import Place, Source
from apidefgen.syntax.reader import read_text
from apidefgen.syntax.text_files import decode, is_within_limit
from apidefgen.syntax.tree import Block, fields_of, from_message

_API_DEF_FIELD = re.compile(r"^[ \t]*(?:op[ \t:]*\{[ \t]*)?(graph_op_name)\b", re.MULTILINE)


def read_op_list(path: str, content: bytes, diagnostics: Diagnostics) -> list[OpDef]:
    """The ops that are valid. The rest are reported."""
    reported = len(diagnostics)
    read = _read_binary if path.endswith(".pb") else _read_text
    source, block = read(path, content, diagnostics)
    if not block and len(diagnostics) == reported:
        diagnostics.report(rules.EMPTY_INPUT, Place(source), "this OpList has no ops")
    ops = []
    for op_block, offset in block.each("op"):
        op = _op_def(op_block, Place(source, offset))
        problems = list(op_problems(op, [attr.value("name") for attr, _ in op_block.each("attr")]))
        for place, message, suggestion in problems:
            diagnostics.report(rules.INVALID_OP, place, message, op=op.name, suggestion=suggestion)
        if not problems:
            ops.append(op)
    return ops


def _read_binary(path: str, content: bytes, diagnostics: Diagnostics) -> tuple[Source, Block]:
    source, op_list = Source(path), new_message("OpList")
    if not is_within_limit(path, content, diagnostics):
        return source, Block()
    try:
        op_list.ParseFromString(content)
    except DecodeError:
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Place(source),
            "this file is not a binary OpList",
            suggestion="'.pb' means binary; if it is text, name it '.pbtxt'",
        )
        return source, Block()
    return source, from_message(op_list, fields_of("OpList"))


def _read_text(path: str, content: bytes, diagnostics: Diagnostics) -> tuple[Source, Block]:
    if re.search(rb"[\x00-\x08\x12\x1a]", content[:100]) and content.startswith((b"\n", b"\x7f")):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Place(Source(path)),
            "this file is binary, not a text OpList",
            suggestion="name a binary OpList '.pb'; for a library, use 'apidefgen extract'",
        )
        return Source(path), Block()
    source = decode(path, content, diagnostics)
    if source is None:
        return Source(path), Block()
    if b"graph_op_name" in content and (telltale := _API_DEF_FIELD.search(source.text or "")):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Place(source, telltale.start(1)),
            "this file holds ApiDefs, but is given as an OpList",
            suggestion="pass it with --layer, or list it under 'layers'",
        )
        return source, Block()
    return source, read_text(source, "OpList", diagnostics, allow_newer=True)


def _op_def(block: Block, place: Place) -> OpDef:
    def args(field: str) -> tuple[ArgDef, ...]:
        return tuple(_arg_def(arg, Place(place.source, at)) for arg, at in block.each(field))

    attrs = (_attr_def(attr, Place(place.source, at)) for attr, at in block.each("attr"))
    deprecation = block.value("deprecation", None)
    return OpDef(
        name=block.value("name"),
        inputs=args("input_arg"),
        outputs=args("output_arg"),
        attrs={attr.name: attr for attr in attrs},
        summary=block.value("summary"),
        description=block.value("description"),
        deprecation=None if deprecation is None else deprecation.value("explanation"),
        is_stateful=block.value("is_stateful", False),
        place=Place(place.source, block.offset("name", place.offset)),
    )


def _arg_def(block: Block, place: Place) -> ArgDef:
    dtype = block.value("type", "DT_INVALID")
    return ArgDef(
        name=block.value("name"),
        description=block.value("description"),
        dtype=None if dtype == "DT_INVALID" else dtype,
        type_attr=block.value("type_attr"),
        number_attr=block.value("number_attr"),
        type_list_attr=block.value("type_list_attr"),
        is_ref=block.value("is_ref", False),
        place=place,
    )


def _attr_def(block: Block, place: Place) -> AttrDef:
    def value(field: str) -> AttrValue | None:
        return read_attr_value(block.value(field)) if field in block else None

    allowed = value("allowed_values")
    type_name = block.value("type")
    return AttrDef(
        name=block.value("name"),
        description=block.value("description"),
        type=ATTR_TYPES.get(type_name) or AttrType(type_name),
        default=value("default_value"),
        allowed=allowed.items if allowed else (),
        minimum=block.value("minimum", 0) if block.value("has_minimum", False) else None,
        place=place,
    )
