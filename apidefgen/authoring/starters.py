"""Starter ApiDefs, which change nothing until they are edited."""

from collections.abc import Iterator

from apidefgen.model import FieldKey, Member
from apidefgen.resolve import ResolvedOp
from apidefgen.syntax.printer import print_api_defs
from apidefgen.syntax.tree import Block


def starter(op: ResolvedOp) -> str:
    api_def = _block(
        graph_op_name=op.name,
        **dict(_docs(op, FieldKey("summary"), FieldKey("description"))),
    )
    for member in op.members:
        api_def.setdefault(member.group, []).append((_entry(op, member), 0))
    return print_api_defs(_block(op=api_def))


def _entry(op: ResolvedOp, member: Member) -> Block:
    return _block(name=member.name, **dict(_docs(op, FieldKey("description", member))))


def _docs(op: ResolvedOp, *keys: FieldKey) -> Iterator[tuple[str, str]]:
    """The OpDef's text, or a blank to fill in. Neither may displace what a layer has written."""
    written = {(key.field.partition("_")[0], key.member) for key, *_ in op.settings}
    return ((key.field, op.inherited(key).value) for key in keys if key not in written)


def _block(**values: object) -> Block:
    return Block({name: [(value, 0)] for name, value in values.items()})
