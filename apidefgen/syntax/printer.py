"""Prints ApiDefs in canonical form, which is the style of most of TensorFlow's own files."""

import re
from collections.abc import Iterator
from itertools import chain, count

from apidefgen.syntax.fields import FieldType
from apidefgen.syntax.scalars import shortest_float32
from apidefgen.syntax.tokens import Comment
from apidefgen.syntax.tree import Block, Comments, Document, Node, Scalar

_INDENT = "  "
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"}
_MAY_NEED_ESCAPE = re.compile(r"""[^ -~]|["'\\]""")
# In a heredoc, an editor could change these, or they would look like a merge conflict.
_UNFIT_FOR_HEREDOC = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|^<{7}", re.MULTILINE)
_NO_COMMENTS = Comments()
_BLANK_LINE = re.compile(r"[ \t]*\n[ \t]*\n")


def print_document(document: Document) -> str:
    """Return the canonical text of a document that has no errors, with its comments."""
    text, root = document.source.text or "", document.root

    def top_level(comments: list[Comment]) -> Iterator[str]:
        for comment in comments:
            yield comment.text
            if _BLANK_LINE.match(text, comment.offset + len(comment.text)):
                yield ""  # Keeps the blank line between a heading and the op below.

    paragraphs = [
        [*top_level(_comments(document, op).above), *_field_lines(document, op, root.block, "")]
        for op in root.block.children()
    ]
    paragraphs.append(list(top_level(_comments(document, root).last)))
    return "\n".join("\n".join(lines).rstrip("\n") + "\n" for lines in paragraphs if lines)


def _comments(document: Document, node: Node) -> Comments:
    return document.comments.get(node, _NO_COMMENTS)


def _block_lines(document: Document, node: Node, indent: str) -> Iterator[str]:
    """Yield the lines inside a block's braces, with the fields in the schema's order."""
    for name in node.block.fields:
        for child in node.block.each(name):
            yield from (indent + comment.text for comment in _comments(document, child).above)
            yield from _field_lines(document, child, node.block, indent)
    yield from (indent + comment.text for comment in _comments(document, node).last)


def _field_lines(document: Document, node: Node, parent: Block, indent: str) -> Iterator[str]:
    """Yield the lines of one field, with the comments that are beside it."""
    assert node.value is not None
    # One line holds one comment. Any others that were beside the field go above it.
    comments = _comments(document, node).beside
    yield from (indent + comment.text for comment in comments[:-1])
    beside = f"  {comments[-1].text}" if comments else ""
    if isinstance(node.value, Block):
        yield f"{indent}{node.name} {{{beside}"
        yield from _block_lines(document, node, indent + _INDENT)
        yield f"{indent}}}"
    else:
        yield f"{indent}{node.name}: {_scalar(node.value, parent.fields[node.name])}{beside}"


def _scalar(value: Scalar, field_type: FieldType) -> str:
    """Return a scalar value as text. Descriptions and multi-line strings become heredocs."""
    match value:
        case bool():
            return str(value).lower()
        case float():
            return repr(shortest_float32(value) if field_type.type == "float" else value)
        case bytes():
            return quoted_string(value.decode(errors="surrogateescape"))
        case str() if field_type.type == "string":
            is_long_form = "\n" in value or (value and field_type.name.startswith("description"))
            if is_long_form and not _UNFIT_FOR_HEREDOC.search(value):
                return _heredoc(value)
            return quoted_string(value)
    return str(value)


def _heredoc(text: str) -> str:
    marker = heredoc_marker(text)
    return f"<<{marker}\n{text}\n{marker}"


def heredoc_marker(text: str) -> str:
    """Return a heredoc marker that starts no line of the text, so that it cannot close early."""
    taken = set(re.findall(r"^(?:END|EOF|TEXT_\d+_END)", text, re.MULTILINE))
    markers = chain(["END", "EOF"], (f"TEXT_{number}_END" for number in count(1)))
    return next(marker for marker in markers if marker not in taken)


def quoted_string(text: str) -> str:
    """Return the text as a quoted string of protobuf's text format."""
    return f'"{_MAY_NEED_ESCAPE.sub(lambda found: _escaped(found[0]), text)}"'


def _escaped(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="surrogateescape"))
