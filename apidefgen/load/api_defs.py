"""Reads one file of a layer into ApiDefs."""

import re
from collections.abc import Iterator

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.values import read_attr_value
from apidefgen.model import GROUPS, ApiDef, Endpoint, FieldKey, Member, Setting, Visibility
from apidefgen.source import Place, Source
from apidefgen.syntax.reader import read_text
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block

# The description comes before its prefix and suffix, as they apply in this order.
_PLAIN_FIELDS = (
    "summary",
    "description",
    "description_prefix",
    "description_suffix",
    "deprecation_message",
    "deprecation_version",
)
_OP_DEF_FIELD = re.compile(rb"\b(?:input_arg|output_arg)\s*:?\s*[{<]")


def read_layer_file(
    path: str, content: bytes, diagnostics: Diagnostics
) -> tuple[Source, Block] | None:
    if path.endswith(".pb") or (b"graph_op_name" not in content and _OP_DEF_FIELD.search(content)):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Place(Source(path)),
            "this file is an OpList, but is given as a layer of ApiDefs",
            suggestion="pass it with --ops, or list it under 'ops'",
        )
        return None
    source = decode(path, content, diagnostics)
    return (source, read_text(source, "ApiDefs", diagnostics)) if source else None


def to_api_defs(
    source: Source, file: Block, layer: int, diagnostics: Diagnostics
) -> Iterator[ApiDef]:
    for block, offset in file.each("op"):
        if not block.value("graph_op_name"):
            message = "this ApiDef does not say which op it is for"
            suggestion = 'add graph_op_name: "..."'
            place = Place(source, offset)
            diagnostics.report(rules.INVALID_VALUE, place, message, suggestion=suggestion)
            continue
        name, name_offset = block["graph_op_name"][0]
        settings = list(_op_settings(block, source, layer))
        members = []
        for group in GROUPS:
            for entry, entry_offset in block.each(group):
                member = Member(group, entry.value("name"))
                members.append((member, Place(source, entry.offset("name", entry_offset))))
                settings += _member_settings(member, entry, source, layer)
        yield ApiDef(name, tuple(settings), tuple(members), Place(source, name_offset), layer)


def _op_settings(block: Block, source: Source, layer: int) -> Iterator[Setting]:
    def setting(field: str, value: object) -> Setting:
        return Setting(FieldKey(field), value, Place(source, block.offset(field)), layer)

    if block.value("visibility", "DEFAULT_VISIBILITY") != "DEFAULT_VISIBILITY":
        yield setting("visibility", Visibility(block.value("visibility")))
    if "endpoint" in block:
        endpoints = (_endpoint(entry, source, offset) for entry, offset in block["endpoint"])
        yield setting("endpoint", tuple(endpoints))
    if "arg_order" in block:
        yield setting("arg_order", tuple(name for name, _ in block["arg_order"]))
    for field in _PLAIN_FIELDS:
        if value := block.value(field):
            yield setting(field, value)


def _endpoint(block: Block, source: Source, offset: int) -> Endpoint:
    return Endpoint(
        name=block.value("name"),
        deprecated=block.value("deprecated", False),
        deprecation_version=block.value("deprecation_version", 0),
        place=Place(source, block.offset("name", offset)),
    )


def _member_settings(member: Member, block: Block, source: Source, layer: int) -> Iterator[Setting]:
    for field, ((value, offset),) in block.items():
        if field == "default_value":
            value = read_attr_value(value)
        if field != "name" and value:
            yield Setting(FieldKey(field, member), value, Place(source, offset), layer)
