"""Reads one file of a layer into ApiDefs."""

import re
from collections.abc import Iterator, Sequence

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics
from apidefgen.load.inputs import Layer, LayerFile
from apidefgen.load.values import read_attr_value
from apidefgen.model import (
    ApiDef,
    Assignment,
    Endpoint,
    Field,
    FieldKey,
    FieldValue,
    Group,
    Member,
    Visibility,
)
from apidefgen.source import Location, Source
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block, Document, Node

# In the order in which they apply: the description comes before its prefix and suffix.
_OP_FIELDS = {
    field.value: FieldKey(field)
    for field in (
        Field.VISIBILITY,
        Field.ENDPOINT,
        Field.ARG_ORDER,
        Field.SUMMARY,
        Field.DESCRIPTION,
        Field.DESCRIPTION_PREFIX,
        Field.DESCRIPTION_SUFFIX,
        Field.DEPRECATION_MESSAGE,
        Field.DEPRECATION_VERSION,
    )
}
_FIELDS = {field.value: field for field in Field}
_GROUPS = {group.value: group for group in Group}
_OP_DEF_FIELD = re.compile(rb"\b(?:input_arg|output_arg)\s*:?\s*[{<]")


def read_layer_file(path: str, content: bytes, layer: int) -> LayerFile:
    """Parse a file of ApiDefs, keeping what is valid. `layer` is the position of its layer."""
    diagnostics = Diagnostics()
    document = read_api_defs_document(path, content, diagnostics)
    if document is None:
        return LayerFile(Source(path), content, tuple(diagnostics), None, ())
    api_defs = []
    for node in document.root.block.each("op"):
        if node.block.text("graph_op_name"):
            api_defs.append(_api_def(node.block, document.source, layer))
        elif node.block.is_whole and not node.block.unread:
            diagnostics.report(
                rules.INVALID_VALUE,
                Location(document.source, node.start, len(node.name)),
                "this ApiDef does not say which op it is for",
                suggestion='add graph_op_name: "..."',
            )
    return LayerFile(document.source, content, tuple(diagnostics), document, tuple(api_defs))


def read_api_defs_document(path: str, content: bytes, diagnostics: Diagnostics) -> Document | None:
    """Parse an ApiDef file into a syntax tree. If it is unreadable, report it and return None."""
    if path.endswith(".pb") or (b"graph_op_name" not in content and _OP_DEF_FIELD.search(content)):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Location(Source(path)),
            "this file is an OpList, but is given as a layer of ApiDefs",
            suggestion="pass it with --ops, or list it under 'ops'",
        )
        return None
    source = decode(path, content, diagnostics)
    return read_document(source, "ApiDefs", diagnostics) if source else None


def document_of(written: ApiDef | Assignment, layers: Sequence[Layer]) -> Document:
    """Return the syntax tree that an ApiDef, or one of its assignments, was read from."""
    assert written.layer is not None
    document = layers[written.layer].files[written.location.path].document
    assert document
    return document


def _api_def(block: Block, source: Source, layer: int) -> ApiDef:
    """Convert one `op` block of a layer file to an ApiDef."""
    assignments = []
    for name, key in _OP_FIELDS.items():
        if (nodes := block.nodes.get(name)) and (value := _op_value(name, nodes, source)):
            assignments.append(Assignment(key, value, nodes[0].location(source), layer))
    members = []
    for name, group in _GROUPS.items():
        for node in block.each(name):
            entry = node.block
            name_node = entry.first("name")
            if name_node or (entry.is_whole and not entry.unread):  # Otherwise it is incomplete.
                member = Member(group, entry.text("name"))
                members.append((member, (name_node or node).location(source)))
                assignments += _member_assignments(member, entry, source, layer)
    location = block.nodes["graph_op_name"][0].location(source)
    return ApiDef(block.text("graph_op_name"), tuple(assignments), tuple(members), location, layer)


def _op_value(name: str, nodes: list[Node], source: Source) -> FieldValue:
    """Return the value of an op-level field from its nodes. A falsy value sets nothing."""
    if name == "endpoint":
        # An endpoint that is still being typed is skipped.
        named = (node for node in nodes if node.block.first("name") or not node.block.unread)
        return tuple(_endpoint(node, source) for node in named)
    if name == "arg_order":
        return tuple(str(node.value) for node in nodes)
    value = nodes[0].value
    if name == "visibility":
        return None if value == "DEFAULT_VISIBILITY" else Visibility(str(value))
    assert isinstance(value, str | int)
    return value


def _endpoint(node: Node, source: Source) -> Endpoint:
    block = node.block
    return Endpoint(
        name=block.text("name"),
        deprecated=block.flag("deprecated"),
        deprecation_version=block.integer("deprecation_version"),
        location=(block.first("name") or node).location(source),
    )


def _member_assignments(
    member: Member, block: Block, source: Source, layer: int
) -> Iterator[Assignment]:
    """Yield the assignments in the block of one `in_arg`, `out_arg` or `attr`."""
    for name, (node,) in block.nodes.items():
        if name == "name" or not node.value:
            continue
        key, location = FieldKey(_FIELDS[name], member), node.location(source)
        if isinstance(node.value, str):
            yield Assignment(key, node.value, location, layer)
        elif node.block.is_whole and all(part.value is not None for part in node.walk()):
            yield Assignment(key, read_attr_value(node.block), location, layer)
