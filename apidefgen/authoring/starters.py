"""Builds the ApiDefs that `new` writes."""

from collections.abc import Iterator

from apidefgen.diagnostics import Diagnostics
from apidefgen.model import Field, FieldKey, Visibility
from apidefgen.resolve import ResolvedOp
from apidefgen.source import Source
from apidefgen.syntax.printer import print_document, quoted_string
from apidefgen.syntax.reader import read_document


def starter_to_edit(op: ResolvedOp, *, copy_docs: bool) -> str:
    """Return the text of an ApiDef that lists the op's members, with blanks for missing docs.

    With `copy_docs` it also copies the OpDef's docs. A copy hides later edits of the original.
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
    """Return the text of an ApiDef that sets only the op's visibility, its namespace or both.

    An empty `namespace` means the top level.
    """
    fields = []
    if namespace is not None:
        # The namespace replaces any prefix.
        name = f"{namespace}.{op.name.rpartition('>')[2]}".lstrip(".")
        if [each.name for each in op.endpoints] != [name]:  # A repeat would be redundant.
            fields.append(f"endpoint {{ name: {quoted_string(name)} }}")
    if visibility or op.visibility is not Visibility.VISIBLE or not fields:
        fields.append(f"visibility: {visibility or Visibility.VISIBLE}")
    return _api_def(op, fields)


def _is_written_in_a_layer(op: ResolvedOp, key: FieldKey) -> bool:
    """Return whether a layer, and not the OpDef, provides the field's text."""
    if key == FieldKey(Field.DESCRIPTION):
        return any(part.layer is not None for part in op.description_parts)
    return op.final(*key).layer is not None


def _api_def(op: ResolvedOp, fields: list[str]) -> str:
    """Return the formatted text of an ApiDef for the op, with the given fields."""
    text = f"op {{ graph_op_name: {quoted_string(op.name)} {' '.join(fields)} }}"
    return print_document(read_document(Source(op.name, text), "ApiDefs", Diagnostics()))
