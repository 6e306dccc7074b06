"""Migrates the `>>>` examples in the docs of an ApiDef file."""

import re
from collections.abc import Iterator

from apidefgen.load.api_defs import read_api_defs_document
from apidefgen.migrate.caller import Migration
from apidefgen.migrate.embedded import (
    Excerpt,
    Snippet,
    decode_string,
    join_excerpts,
    rewrite_snippets,
    with_line_end,
)
from apidefgen.migrate.rewrite import Rewrite
from apidefgen.source import Source
from apidefgen.syntax.scalars import parse_bytes
from apidefgen.syntax.tokens import find_free_text, read_heredoc
from apidefgen.syntax.tree import Node

_EXAMPLE = re.compile(r"^[ \t]*>>>(?: .*)?\n(?:[ \t]*\.\.\.(?: .*)?\n)*", re.MULTILINE)
_LINE = re.compile(r"^[ \t]*... ?(.*\n)", re.MULTILINE)
_ESCAPE = re.compile(r"(?:\\[0-7]{1,3}|\\[xX][0-9a-fA-F]{1,2}|\\u....)+|\\U.{8}|\\.")


def rewrite_examples(source: Source, migration: Migration) -> Rewrite:
    """Return the edits and findings for the examples of an ApiDef file."""
    result = Rewrite()
    document = read_api_defs_document(source.path, source.content, result.findings)
    if document is None or result.findings.errors():
        return result
    # As in `doctest`, the examples of an op share their variables, and the package is imported.
    prelude = f"import numpy as np, tensorflow as tf\nimport {migration.plan.package}\n"
    for op in document.root.block.each("op"):
        texts = (node for node in op.walk() if isinstance(node.value, str) and ">>>" in node.value)
        snippets = [snippet for node in texts for snippet in _examples(source.text or "", node)]
        if snippets:
            found = rewrite_snippets(
                source, snippets, migration, prelude=prelude, can_add_lines=False
            )
            result.edits += found.edits
            result.findings += found.findings
    return result


def _examples(file: str, node: Node) -> Iterator[Snippet]:
    """Yield the examples in the value of a text field, without their prompts."""
    if file.startswith("<<", node.value_start):
        heredoc = read_heredoc(file, node.value_start)
        start, end = heredoc.text_offset, heredoc.text_offset + len(heredoc.text)
        value, escape = Excerpt(heredoc.text, range(start, end)), lambda code: code
    else:
        pieces = [
            (node.value_start + each.start + 1, node.value_start + each.end - 1)
            for each in find_free_text(file[node.value_start : node.end])
            if each.kind == "string"
        ]
        value = join_excerpts(decode_string(file, *piece, _ESCAPE, _unescape) for piece in pieces)
        end, escape = pieces[-1][1], _escape
    value = with_line_end(value, end)
    for example in _EXAMPLE.finditer(value.text):
        lines = _LINE.finditer(value.text, example.start(), example.end())
        code = join_excerpts(value[line.start(1) : line.end(1)] for line in lines)
        yield Snippet(with_line_end(code, code.offsets[-1]), "an example", escape)


def _unescape(escape: str) -> str:
    return parse_bytes(f'"{escape}"').decode(errors="replace")


def _escape(code: str) -> str:
    return re.sub(r"""[\\"']""", r"\\\g<0>", code)
