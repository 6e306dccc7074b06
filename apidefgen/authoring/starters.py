"""Starter ApiDefs, which change nothing but what they are asked to."""

from collections.abc import Iterator

from apidefgen.diagnostics import Diagnostics
from apidefgen.model import Field, FieldKey, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Source
from apidefgen.syntax.printer import print_document, quoted_string
from apidefgen.syntax.reader import read_document


def starter_to_edit(op: ResolvedOp, *, copy_docs: bool) -> str:
    """An ApiDef that names the op's members, and has a blank for each text that is missing.

    With `copy_docs` it takes over the OpDef's texts. A copy hides every later edit of the original.
    """

    def docs(*keys: FieldKey) -> Iterator[str]:
        for key in keys:
            text = op.inherited(key).text
            if not _is_written_in_a_layer(op, key) and (copy_docs or not text):
                yield f"{key.field}: {quoted_string(text)}"

    fields = list(docs(FieldKey(Field.SUMMARY), FieldKey(Field.DESCRIPTION)))
    for member in op.members:
        description = "".join(docs(FieldKey(Field.DESCRIPTION, member)))
        fields.append(f"{member.group} {{ name: {quoted_string(member.name)} {description} }}")
    return _api_def(op, fields)


def classification(op: ResolvedOp, visibility: Visibility | None, namespace: str | None) -> str:
    """An ApiDef that says how to offer the op, and nothing else. "" is the top namespace."""
    fields = []
    if namespace is not None:
        # The namespace takes the place of a prefix.
        name = f"{namespace}.{op.name.rpartition('>')[2]}".lstrip(".")
        if [each.name for each in op.endpoints] != [name]:  # Lint would take a repeat away.
            fields.append(f"endpoint {{ name: {quoted_string(name)} }}")
    if visibility or op.visibility is not Visibility.VISIBLE or not fields:
        fields.append(f"visibility: {visibility or Visibility.VISIBLE}")
    return _api_def(op, fields)


def _is_written_in_a_layer(op: ResolvedOp, key: FieldKey) -> bool:
    if key == FieldKey(Field.DESCRIPTION):
        return any(part.layer is not None for part in op.description_parts)
    return op.final(*key).layer is not None


def _api_def(op: ResolvedOp, fields: list[str]) -> str:
    text = f"op {{ graph_op_name: {quoted_string(op.name)} {' '.join(fields)} }}"
    return print_document(read_document(Source(op.name, text), "ApiDefs", Diagnostics()))
