"""Starter ApiDefs, which change nothing but what they are asked to."""

from apidefgen.diagnostics import Diagnostics
from apidefgen.model import Field, FieldKey, Member, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Source
from apidefgen.syntax.printer import print_document, quoted_string
from apidefgen.syntax.reader import read_document


def starter(
    op: ResolvedOp, *, visibility: Visibility | None = None, endpoint: str = "", with_docs: bool
) -> str:
    """The text of a new ApiDef.

    `with_docs` lists the op's members, with a blank for each text that nobody has written. Text
    that exists is never copied, because the copy would hide every later edit of the original.
    """
    fields = [f"graph_op_name: {quoted_string(op.name)}"]
    if visibility:
        fields.append(f"visibility: {visibility}")
    if endpoint:
        fields.append(f"endpoint {{ name: {quoted_string(endpoint)} }}")
    if with_docs:
        fields += [_blank(op, Field.SUMMARY), _blank(op, Field.DESCRIPTION)]
        for member in op.members:
            name, blank = quoted_string(member.name), _blank(op, Field.DESCRIPTION, member)
            fields.append(f"{member.group} {{ name: {name} {blank} }}")
    source = Source(op.name, f"op {{ {' '.join(fields)} }}")
    return print_document(read_document(source, "ApiDefs", Diagnostics()))


def _blank(op: ResolvedOp, field: Field, member: Member | None = None) -> str:
    is_op_description = FieldKey(field, member) == FieldKey(Field.DESCRIPTION)
    text = op.written_description if is_op_description else op.final(field, member).text
    return "" if text else f'{field}: ""'
