"""Checks the files of a layer: their names, duplicate ops, heredocs and missing ops."""

import os
import re
from collections.abc import Collection, Iterable, Sequence

from apidefgen import rules
from apidefgen.diagnostics import Diagnostic, Diagnostics, Edit, Fix, quoted
from apidefgen.load.files import api_def_file_name
from apidefgen.load.inputs import Layer, LayerFile, OpRegistry
from apidefgen.memo import once_per_object
from apidefgen.model import ApiDef
from apidefgen.resolve import ResolvedOp
from apidefgen.resolve.advice import fix_op_name
from apidefgen.source import Location, Source
from apidefgen.syntax.printer import heredoc_marker
from apidefgen.syntax.tokens import Heredoc, read_heredoc

_NAMED_FOR_AN_OP = re.compile(r"api_def_([A-Z].*)\.pbtxt")


def check_layer(layer: Layer, registry: OpRegistry) -> Diagnostics:
    """Return findings for duplicate ops, misnamed files and heredocs that close early."""
    found = Diagnostics()
    first_of_op: dict[str, ApiDef] = {}
    duplicated: set[str] = set()
    for api_def in layer.api_defs:
        first = first_of_op.setdefault(api_def.op_name, api_def)
        if first is not api_def:
            duplicated.add(api_def.op_name)
            found.report(
                rules.DUPLICATE_OP,
                api_def.location,
                f"{layer.name} has two ApiDefs for {quoted(api_def.op_name)}",
                op=api_def.op_name,
                subject=layer.name,
                suggestion="merge them into one",
                other_location=first.location,
            )
    for file in layer.files.values():
        if named_for := _other_op_in_file_name(file):
            # If the file began as a copy of another, the op's name is wrong and not the file's.
            first = file.api_defs[0]
            is_copy = first.op_name in duplicated and named_for in registry.ops
            fix = fix_op_name(first, named_for, layer) if is_copy else None
            _report_file_name(file, named_for, registry.ops, fix, found)
        found += _check_heredocs(file)
    return found


@once_per_object
def _other_op_in_file_name(file: LayerFile) -> str | None:
    """Return the op in the file's name if the file defines only other ops, or else None."""
    named_for = _NAMED_FOR_AN_OP.fullmatch(os.path.basename(file.source.path))
    defined = {_letters(api_def.op_name) for api_def in file.api_defs}
    return named_for[1] if named_for and defined and _letters(named_for[1]) not in defined else None


def _report_file_name(
    file: LayerFile, named_for: str, op_names: Collection[str], fix: Fix | None, found: Diagnostics
) -> None:
    if len(file.api_defs) > 1 and named_for not in op_names:
        return  # A file of several ops may be named for its topic.
    first = file.api_defs[0]
    found.report(
        rules.FILE_NAME,
        first.location,
        f"this file is named after {quoted(named_for)}, but defines {quoted(first.op_name)}",
        op=first.op_name,
        subject=os.path.basename(file.source.path),
        suggestion=f"correct graph_op_name, or name the file {api_def_file_name(first.op_name)}",
        fix=fix,
    )


def _letters(op_name: str) -> str:
    """Return an op name without `>` and `_`, which file names may spell differently."""
    return op_name.replace(">", "").replace("_", "")


@once_per_object
def _check_heredocs(file: LayerFile) -> Sequence[Diagnostic]:
    """Return a finding for each heredoc that TensorFlow would close too early."""
    found, text = Diagnostics(), file.source.text or ""
    if not (file.document and "<<" in text):
        return found
    for op in file.document.root.block.each("op"):
        for node in op.walk():
            if not (
                isinstance(node.value, str | bytes) and text.startswith("<<", node.value_start)
            ):
                continue
            heredoc = read_heredoc(text, node.value_start)
            line = f"\n{heredoc.text}".find(f"\n{heredoc.marker}")
            if line >= 0:
                found.report(
                    rules.HEREDOC_CLOSES_EARLY,
                    Location(file.source, heredoc.text_offset + line, len(heredoc.marker)),
                    f"TensorFlow would end the heredoc here, at {quoted(heredoc.marker)}",
                    op=op.block.text("graph_op_name") or None,
                    subject=heredoc.marker,
                    suggestion="run 'apidefgen fmt', or choose a marker that no line starts with",
                    fix=_other_marker(heredoc, file.source, node.value_start),
                )
    return found


def _other_marker(heredoc: Heredoc, source: Source, opened_at: int) -> Fix:
    """Return a safe fix that gives a heredoc a marker that starts none of its lines."""
    marker, length = heredoc_marker(heredoc.text), len(heredoc.marker)
    offsets = opened_at + len("<<"), heredoc.end - length
    edits = tuple(Edit(Location(source, offset, length), marker) for offset in offsets)
    return Fix(f"Use the marker {marker}", edits, is_safe=True)


def check_is_complete(layer: Layer, ops: Iterable[ResolvedOp], found: Diagnostics) -> None:
    """Report each of the ops for which the layer has no ApiDef."""
    covered = {api_def.op_name for api_def in layer.api_defs}
    for op in ops:
        if op.name not in covered:
            found.report(
                rules.MISSING_API_DEF,
                op.op_def.location,
                f"{layer.name} has no ApiDef for {op.name}",
                op=op.name,
                subject=layer.name,
                suggestion=f"create one with: apidefgen new --missing --into {layer.name}",
            )
