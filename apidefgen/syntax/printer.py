"""Prints ApiDefs in their one canonical form, which is that of most of TensorFlow's own files."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, count

from apidefgen.syntax.outline import Node, outline
from apidefgen.syntax.scalars import shortest_float32
from apidefgen.syntax.tokens import Comment
from apidefgen.syntax.tree import Block, FieldType, fields_of

_INDENT = "  "
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'", "\\": r"\\"}
_MAY_NEED_ESCAPE = re.compile(r"""[^ -~]|["'\\]""")
# A heredoc could not carry these through an editor, or past the check for merge conflicts.
_UNFIT_FOR_HEREDOC = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|^<{7}", re.MULTILINE)
_BLANK_LINE = re.compile(r"[ \t]*\n[ \t]*\n")


def print_api_defs(file: Block, text: str = "") -> str:
    """`text` is what the file was read from, for its comments."""
    fields = fields_of("ApiDefs")
    root = outline(text, file, fields)

    def top_level(comments: list[Comment]) -> Iterator[str]:
        for comment in comments:
            yield comment.text
            if _BLANK_LINE.match(text, comment.offset + len(comment.text)):
                yield ""  # It sets a heading apart from the op below.

    paragraphs = [[*top_level(op.above), *_field_lines(op, "")] for op in root.children]
    paragraphs.append(list(top_level(root.last)))
    return "\n".join("\n".join(lines).rstrip("\n") + "\n" for lines in paragraphs if lines)


def _block_lines(node: Node, fields: Mapping[str, FieldType], indent: str) -> Iterator[str]:
    order = {name: position for position, name in enumerate(fields)}
    for child in sorted(
        node.children, key=lambda child: order[child.type.name] if child.type else 0
    ):
        yield from (indent + comment.text for comment in child.above)
        yield from _field_lines(child, indent)
    yield from (indent + comment.text for comment in node.last)


def _field_lines(node: Node, indent: str) -> Iterator[str]:
    assert node.type
    # One line holds one comment. Any others that were beside the field go above it.
    yield from (indent + comment.text for comment in node.beside[:-1])
    beside = f"  {node.beside[-1].text}" if node.beside else ""
    if isinstance(node.value, Block):
        yield f"{indent}{node.type.name} {{{beside}"
        yield from _block_lines(node, node.type.fields, indent + _INDENT)
        yield f"{indent}}}"
    else:
        yield f"{indent}{node.type.name}: {_scalar(node.value, node.type)}{beside}"


def _scalar(value: str | bytes | bool | int | float, field_type: FieldType) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return repr(shortest_float32(value) if field_type.type == "float" else value)
        case bytes():
            return _quoted(value.decode(errors="surrogateescape"))
        case str() if field_type.type == "string":
            is_long_form = "\n" in value or (value and field_type.name.startswith("description"))
            if is_long_form and not _UNFIT_FOR_HEREDOC.search(value):
                return _heredoc(value)
            return _quoted(value)
    return str(value)


def _heredoc(text: str) -> str:
    # TensorFlow closes a heredoc at any line that begins with the marker.
    taken = set(re.findall(r"^(?:END|EOF|TEXT_\d+_END)", text, re.MULTILINE))
    markers = chain(["END", "EOF"], (f"TEXT_{number}_END" for number in count(1)))
    marker = next(marker for marker in markers if marker not in taken)
    return f"<<{marker}\n{text}\n{marker}"


def _quoted(text: str) -> str:
    return f'"{_MAY_NEED_ESCAPE.sub(lambda found: _escaped(found[0]), text)}"'


def _escaped(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    return "".join(f"\\{byte:03o}" for byte in character.encode(errors="surrogateescape"))
