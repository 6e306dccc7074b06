"""Reads an OpList, text or binary, into OpDefs."""

import re
from collections import Counter

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.binary_files import parse_binary
from apidefgen.load.inputs import OpListFile, name_only
from apidefgen.load.op_defs import OpDefReader
from apidefgen.model import OpDef
from apidefgen.source import Location, Source
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.messages import from_message
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.text_files import decode
from apidefgen.syntax.tree import Block, Document

_API_DEF_FIELD = re.compile(r"^[ \t]*(?:op[ \t:]*\{[ \t]*)?(graph_op_name)\b", re.MULTILINE)


def read_op_list(path: str, content: bytes) -> OpListFile:
    """Parse an OpList file, which is binary if its name ends in `.pb`. Report its invalid ops."""
    diagnostics = Diagnostics()
    if path.endswith(".pb"):
        document, block = None, _read_binary(path, content, diagnostics)
    else:
        document = _read_text(path, content, diagnostics)
        block = document.root.block if document else None
    source = document.source if document else Source(path)
    nodes = block.each("op") if block else ()
    if not (nodes or diagnostics):
        diagnostics.report(rules.EMPTY_INPUT, Location(source), "this OpList has no ops")
    ops, invalid_ops = [], []
    reader = OpDefReader(source)
    for node in nodes:
        if not node.block.is_whole:
            continue  # Its syntax error is reported. More errors would only follow from that.
        op, problems = reader.read(node)
        for location, message, suggestion in problems:
            diagnostics.report(
                rules.INVALID_OP, location, message, op=op.name, suggestion=suggestion
            )
        if problems:
            invalid_ops.append(name_only(op.name, op.location))
        else:
            ops.append(op)
    if _is_history(path, ops):
        diagnostics, ops, invalid_ops = _history_error(ops), [], []
    return OpListFile(source, content, tuple(diagnostics), tuple(ops), tuple(invalid_ops))


def _read_binary(path: str, content: bytes, diagnostics: Diagnostics) -> Block | None:
    """Parse a binary OpList into a block, or report an error and return None."""
    op_list = parse_binary(path, content, "OpList", diagnostics)
    if op_list is None:
        return None
    unknown: list[str] = []
    block = from_message(op_list, fields_of("OpList"), unknown.append)
    for name in dict.fromkeys(unknown):
        message = f"unknown {name}" + (" is ignored" if name.startswith("field") else "")
        diagnostics.report(rules.NEWER_SCHEMA, Location(Source(path)), message, subject=name)
    return block


def _read_text(path: str, content: bytes, diagnostics: Diagnostics) -> Document | None:
    """Parse a text OpList, or report an error and return None if it is another kind of file."""
    if re.search(rb"[\x00-\x08\x12\x1a]", content[:100]) and content.startswith((b"\n", b"\x7f")):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Location(Source(path)),
            "this file is binary, not a text OpList",
            suggestion="name a binary OpList '.pb'; for a library, use 'apidefgen extract'",
        )
        return None
    source = decode(path, content, diagnostics)
    if source is None:
        return None
    if b"graph_op_name" in content and (field := _API_DEF_FIELD.search(source.text or "")):
        diagnostics.report(
            rules.UNREADABLE_FILE,
            Location(source, field.start(1), len(field[1])),
            "this file holds ApiDefs, but is given as an OpList",
            suggestion="pass it with --layer, or list it under 'layers'",
        )
        return None
    return read_document(source, "OpList", diagnostics, is_generated=True)


def _is_history(path: str, ops: list[OpDef]) -> bool:
    """Return whether the file has several versions of its ops, as `ops_history` files do."""
    latest = {op.name: op for op in ops}
    older_versions = sum(op is not latest[op.name] and op != latest[op.name] for op in ops)
    return older_versions > (0 if "ops_history" in path else 1)


def _history_error(ops: list[OpDef]) -> Diagnostics:
    """Return the error for an `ops_history` file that was given as an OpList."""
    name, versions = Counter(op.name for op in ops).most_common(1)[0]
    diagnostics = Diagnostics()
    diagnostics.report(
        rules.UNREADABLE_FILE,
        next(op.location for op in ops if op.name == name),
        f"this file has {versions} versions of {quoted(name)}, as an ops_history file does",
        suggestion="give an OpList with one version of each op, such as core/ops/ops.pbtxt",
    )
    return diagnostics
