"""Completes fields, enum values, op names, arg and attr names, namespaces and whole ApiDefs."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count

from lsprotocol.types import CompletionItemKind as Kind

from apidefgen.authoring.starters import starter_to_edit
from apidefgen.load.files import api_def_file_name
from apidefgen.load.values import VALUE_FIELDS
from apidefgen.lsp.choices import Choice
from apidefgen.lsp.cursor import Cursor
from apidefgen.lsp.field_docs import field_doc
from apidefgen.lsp.slots import Slot, field_slot, rule_slot
from apidefgen.model import ArgDef, AttrDef, DType, Field, Group, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.rules import RULES
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import FieldType
from apidefgen.syntax.printer import quoted_string
from apidefgen.targets.naming import apply_prefixes
from apidefgen.targets.target import Target

_HAS_A_VALUE = re.compile(r"[ \t]*[:{<]")
_ANY_API_DEF = 'op {\n  graph_op_name: "$1"\n  $0\n}'


def api_def_choices(
    source: Source, offset: int, targets: Sequence[Target]
) -> tuple[Location, list[Choice]]:
    """Return the text being typed at an offset, and what can replace it, most likely first."""
    if word := rule_slot(source, offset):
        adjustable = (rule for rule in RULES.values() if rule.adjustable)
        return word, [Choice(rule.id, Kind.Constant, detail=rule.reason) for rule in adjustable]
    slot = field_slot(source, offset)
    if slot is None:
        return Location(source, offset), []
    cursor = Cursor(slot.document, slot.blocks, targets)
    if slot.quote and (slot.blocks[-1].name, slot.field) == (Field.ENDPOINT, "name"):
        # A namespace is only the start of the name, so the text after the cursor is kept.
        before_cursor = Location(source, slot.typed.offset, offset - slot.typed.offset)
        return before_cursor, _namespaces(targets, slot.typed)
    if slot.field:
        return slot.typed, list(_values(slot, cursor))
    if _HAS_A_VALUE.match(source.text or "", slot.typed.end.offset):
        return slot.typed, [each._replace(text="") for each in _fields(cursor)]
    return slot.typed, list(_fields(cursor) if slot.blocks[1:] else _api_defs(cursor))


# Fields


def _api_defs(cursor: Cursor) -> Iterator[Choice]:
    """Yield snippets of a whole ApiDef: for the op that the file is named after, and for any op."""
    if op := _op_of_file_name(cursor):
        stops = count(1)
        text = starter_to_edit(op, copy_docs=False).rstrip("\n")
        snippet = re.sub('""', lambda _: f'"${next(stops)}"', text)
        yield Choice(f"op {op.name}", Kind.Snippet, snippet, "An ApiDef with its args and attrs")
    yield Choice("op", Kind.Snippet, _ANY_API_DEF, "An ApiDef")


def _op_of_file_name(cursor: Cursor) -> ResolvedOp | None:
    """Return the op that the file is named after, unless the file already has its ApiDef."""
    file_name = os.path.basename(cursor.document.source.path)
    written = {op.block.text("graph_op_name") for op in cursor.document.root.block.each("op")}
    named = (op for op in cursor.ops.values() if api_def_file_name(op.name) == file_name)
    return next((op for op in named if op.name not in written), None)


def _fields(cursor: Cursor) -> Iterator[Choice]:
    parent = cursor.nodes[-1]
    block, fitting = parent.block, _fields_that_fit_the_attr(cursor)
    for name, field in block.fields.items():
        is_taken = not field.repeated and not (field.oneof or {name}).isdisjoint(block.nodes)
        if not is_taken and (not fitting or name in fitting):
            yield Choice(name, Kind.Field, _snippet(field), "", field_doc(parent.name, name))


def _fields_that_fit_the_attr(cursor: Cursor) -> set[str]:
    """Return the field that the attr's type requires in a default, or no field outside one."""
    attr, path = _attr_of_default(cursor), [node.name for node in cursor.nodes[3:]]
    if attr and path == [Field.DEFAULT_VALUE] and attr.type.is_list:
        return {"list"}
    if attr and path in ([Field.DEFAULT_VALUE], [Field.DEFAULT_VALUE, "list"]):
        return {VALUE_FIELDS[attr.type.kind]}
    return set()


def _snippet(field: FieldType) -> str:
    if field.type == "message":
        body = 'name: "$1"$0' if "name" in field.fields else "$0"
        return f"{field.name} {{\n  {body}\n}}"
    return f'{field.name}: "$1"' if field.type in ("string", "bytes") else f"{field.name}: $1"


# Values


def _values(slot: Slot, cursor: Cursor) -> Iterator[Choice]:
    field = slot.blocks[-1].block.fields.get(slot.field)
    if field is None:
        return
    if field.type in ("string", "bytes"):
        for choice in _strings(field.name, cursor):
            text = quoted_string(choice.label)
            yield choice._replace(text=text[1:-1] + slot.missing_quote if slot.quote else text)
    elif field.type == "bool" and not slot.quote:
        yield from (Choice(word, Kind.Keyword) for word in ("true", "false"))
    elif not slot.quote:
        attr = _attr_of_default(cursor) if field.name == "type" else None
        allowed = [item for item in attr.allowed if isinstance(item, DType)] if attr else []
        for name in allowed or filter(_is_worth_writing, field.enum):
            yield Choice(name, Kind.EnumMember, documentation=field_doc(field.name, name))


def _is_worth_writing(enum_name: str) -> bool:
    return enum_name not in ("DEFAULT_VISIBILITY", "DT_INVALID") and not enum_name.endswith("_REF")


def _strings(field: str, cursor: Cursor) -> Iterator[Choice]:
    path = [*(node.name for node in cursor.nodes[2:]), field]
    if path == ["graph_op_name"]:
        yield from _op_names(cursor)
    elif path == [Field.ARG_ORDER]:
        listed = [str(node.value) for node in cursor.nodes[1].block.each(field)]
        yield from _member_names(cursor, Group.INPUT, listed)
    elif path[1:] == ["name"] and path[0] in list(Group):
        entries = cursor.nodes[1].block.each(path[0])
        yield from _member_names(cursor, Group(path[0]), [e.block.text("name") for e in entries])
    elif field == "s" and (attr := _attr_of_default(cursor)):
        allowed = (item for item in attr.allowed if isinstance(item, bytes))
        yield from (Choice(item.decode(errors="replace"), Kind.EnumMember) for item in allowed)


def _op_names(cursor: Cursor) -> Iterator[Choice]:
    """Yield op names: first the one the file is named after, and last those the layer has."""
    if cursor.layer is None:
        return
    own, taken = _op_of_file_name(cursor), {each.op_name for each in cursor.layer.api_defs}
    for op in sorted(cursor.ops.values(), key=lambda op: (op is not own, op.name in taken)):
        yield Choice(op.name, Kind.Function, detail=op.summary.strip().partition("\n")[0])


def _namespaces(targets: Sequence[Target], typed: Location) -> list[Choice]:
    """Return the namespaces of all public endpoints, except that of the one being typed."""
    names: set[str] = set()
    for target in targets:
        for op in target.resolved.ops.values():
            if op.visibility is not Visibility.VISIBLE:
                continue
            for endpoint in op.endpoints:
                source, start, length = endpoint.location
                if source.path != typed.path or not start <= typed.offset <= start + length:
                    names.add(apply_prefixes(endpoint.name, target.settings.prefixes))
    prefixes = {name[: dot.end()] for name in names for dot in re.finditer(r"\.", name)}
    return [Choice(prefix, Kind.Module) for prefix in sorted(prefixes)]


def _member_names(cursor: Cursor, group: Group, taken: list[str]) -> Iterator[Choice]:
    op = cursor.op
    if op is None:
        return
    for member, definition in op.members.items():
        if member.group is group and member.name not in taken:
            description = op.description_of(member)
            yield Choice(member.name, Kind.Variable, "", _type_of(definition), description)


def _type_of(definition: ArgDef | AttrDef) -> str:
    """Return the type as `REGISTER_OP` writes it, such as `N * T`."""
    if isinstance(definition, AttrDef):
        return str(definition.type)
    dtype = definition.dtype.name if definition.dtype else definition.attr_names[0]
    return f"{definition.number_attr} * {dtype}" if definition.number_attr else dtype


def _attr_of_default(cursor: Cursor) -> AttrDef | None:
    """Return the attr whose `default_value` the cursor is in, if any."""
    key = cursor.key
    if cursor.op and key and key.member and key.field is Field.DEFAULT_VALUE:
        return cursor.op.op_def.attrs.get(key.member.name)
    return None
