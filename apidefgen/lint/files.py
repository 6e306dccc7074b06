"""Rules about the files of a layer."""

import os
import re
from bisect import bisect_right
from collections.abc import Collection
from itertools import groupby

from apidefgen import rules
from apidefgen.diagnostics import Diagnostics, quoted
from apidefgen.load.files import api_def_file_name
from apidefgen.model import ApiDef, Layer
from apidefgen.source import Place, Source
from apidefgen.syntax.tokens import Heredoc, comments_and_heredocs
from apidefgen.targets.python import PythonApi

_NAMED_FOR_AN_OP = re.compile(r"api_def_([A-Z].*)\.pbtxt")


def check_layer(layer: Layer, op_names: Collection[str], found: Diagnostics) -> None:
    first_of_op: dict[str, ApiDef] = {}
    for api_def in layer.api_defs:
        first = first_of_op.setdefault(api_def.op_name, api_def)
        if first is not api_def:
            found.report(
                rules.DUPLICATE_OP,
                api_def.place,
                f"{layer.name} has two ApiDefs for {quoted(api_def.op_name)}",
                op=api_def.op_name,
                subject=layer.name,
                suggestion="merge them into one",
                other_place=first.place,
            )
    by_file = groupby(layer.api_defs, key=lambda api_def: api_def.place.source)
    for source, in_file in by_file:
        api_defs = list(in_file)
        _check_file_name(os.path.basename(source.path), api_defs, op_names, found)
        _check_heredocs(source, api_defs, found)


def _check_file_name(
    name: str, api_defs: list[ApiDef], op_names: Collection[str], found: Diagnostics
) -> None:
    named_for = _NAMED_FOR_AN_OP.fullmatch(name)
    # A file of several ops may be named for its topic.
    if not named_for or (len(api_defs) > 1 and named_for[1] not in op_names):
        return
    if any(_letters(each.op_name) == _letters(named_for[1]) for each in api_defs):
        return
    op = api_defs[0].op_name
    found.report(
        rules.FILE_NAME,
        api_defs[0].place,
        f"this file is named for {quoted(named_for[1])}, but defines {quoted(op)}",
        op=op,
        subject=name,
        suggestion=f"correct graph_op_name, or call the file {api_def_file_name(op)}",
    )


def _letters(op_name: str) -> str:
    """A file name may spell the `>` of an op's name as an underscore, or leave it out."""
    return op_name.replace(">", "").replace("_", "")


def _check_heredocs(source: Source, api_defs: list[ApiDef], found: Diagnostics) -> None:
    if "<<" not in (source.text or ""):
        return
    for heredoc in comments_and_heredocs(source.text or ""):
        if isinstance(heredoc, Heredoc):
            line = f"\n{heredoc.text}".find(f"\n{heredoc.marker}")
            if line >= 0:
                offset = heredoc.text_offset + line
                owner = bisect_right(api_defs, offset, key=lambda each: each.place.offset)
                found.report(
                    rules.HEREDOC_CLOSES_EARLY,
                    Place(source, offset),
                    f"TensorFlow would end the heredoc here, at {quoted(heredoc.marker)}",
                    op=api_defs[max(owner - 1, 0)].op_name,
                    subject=heredoc.marker,
                    suggestion="choose a marker that begins no line; 'apidefgen fmt' does",
                )


def check_is_complete(layer: Layer, api: PythonApi, found: Diagnostics) -> None:
    covered = {api_def.op_name for api_def in layer.api_defs}
    for op in api.ops.values():
        if op.name not in covered:
            found.report(
                rules.MISSING_API_DEF,
                op.resolved.op_def.place,
                f"{layer.name} has no ApiDef for {op.name}",
                op=op.name,
                subject=layer.name,
                suggestion=f"start one with: apidefgen new --missing --into {layer.name}",
            )
