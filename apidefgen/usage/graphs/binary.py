"""Detects which message a binary protobuf file holds, and parses it.

The encoding does not name its message, so each candidate is tried on the content.
"""

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from apidefgen.schema import new_message
from apidefgen.syntax.fields import fields_of
from apidefgen.usage.graphs.formats import MAX_NESTING, Cause, Format, UnreadableError

MAX_TOP_LEVEL_FIELDS = 5_000_000

_VARINT, _LENGTH_DELIMITED = 0, 2
#: How many items of each list, and how many levels, are compared with the schema.
_SAMPLE_SIZE, _SAMPLE_DEPTH = 3, 4
#: The fields `ir_version` and `graph` of ONNX's ModelProto.
_ONNX_FIELDS = {(1, _VARINT), (7, _LENGTH_DELIMITED)}


def _is_graph(graph: Any) -> bool:
    if graph.node:
        # A cost graph has a device, such as `/cpu:0`, where a graph has an op.
        return any(node.name and node.op[:1] not in ("", "/") for node in graph.node)
    return any(each.signature.name for each in graph.library.function) or bool(
        graph.HasField("versions") and graph.versions.producer
    )


def _is_cost_graph(graph: Any) -> bool:
    return any(
        node.name and (node.id or node.compute_cost or node.device.startswith("/"))
        for node in islice(graph.node, 100)
    )


def _is_run(run: Any) -> bool:
    return (
        any(each.node_name for device in run.step_stats.dev_stats for each in device.node_stats)
        or _is_cost_graph(run.cost_graph)
        or any(map(_is_graph, run.partition_graphs))
        or any(
            any(map(_is_graph, [each.pre_optimization_graph, *each.partition_graphs]))
            for each in run.function_graphs
        )
    )


def _is_handle_data(data: Any) -> bool:
    return any(each.dtype for each in data.shape_and_type)


#: For each format, a test of whether a parsed message really has content of that kind.
HAS_CONTENT: dict[Format, Callable[[Any], bool]] = {
    Format.SAVED_MODEL: lambda model: any(_is_graph(it.graph_def) for it in model.meta_graphs),
    Format.META_GRAPH: lambda meta_graph: _is_graph(meta_graph.graph_def),
    Format.GRAPH: _is_graph,
    Format.RUN_METADATA: _is_run,
    Format.COST_GRAPH: _is_cost_graph,
    Format.SHAPE_INFERENCE_RESULT: lambda result: (
        _is_handle_data(result.handle_data) or any(dim.size for dim in result.shape.dim)
    ),
    Format.HANDLE_DATA: _is_handle_data,
}


def parse(message_name: str, content: bytes) -> Any:
    """Return the content as a message of the named type. Raise UnreadableError."""
    message = new_message(message_name)
    try:
        message.ParseFromString(content)
    except (DecodeError, UnicodeDecodeError):  # The pure-Python protobuf raises both.
        raise UnreadableError(
            f"this file's {message_name} is truncated or damaged, "
            f"or is nested more than {MAX_NESTING} deep"
        ) from None
    return message


def identify(content: bytes) -> Format:
    """Return the format that fits the content best. Raise UnreadableError if that is unclear."""
    outline = _outline(content)
    candidates = [format for format in HAS_CONTENT if _fits_outline(format, outline)]
    scores = {} if outline.is_cut_short else {each: _score(each, content) for each in candidates}
    fits = {format: score for format, score in scores.items() if score is not None}
    if not fits:
        raise _unknown_format_error(content, outline, candidates)
    best = [format for format, score in fits.items() if score == min(fits.values())]
    if len(best) > 1:
        message = f"this file could be a {' or a '.join(best)}"
        raise UnreadableError(message, f"say which, as in --as {best[0]}")
    return best[0]


def _score(format: Format, content: bytes) -> int | None:
    """Return how many fields the format does not know, or None if the content cannot have it.

    The message is not kept, so that no more than one copy of the weights exists at a time.
    """
    try:
        message = parse(format, content)
    except UnreadableError:
        return None
    return _unknown_fields(message, _SAMPLE_DEPTH) if HAS_CONTENT[format](message) else None


class _Outline(NamedTuple):
    """The top-level fields of a serialized message."""

    #: How often each (number, wire type) occurs at the top level.
    fields: Counter[tuple[int, int]]
    #: Whether the last field runs past the end of the file.
    is_cut_short: bool


def _outline(content: bytes) -> _Outline:
    """Count the top-level fields without parsing them. Content that is not protobuf has none."""
    fields: Counter[tuple[int, int]] = Counter()
    offset = 0
    for _ in range(MAX_TOP_LEVEL_FIELDS + 1):
        if offset >= len(content):
            return _Outline(fields, offset > len(content))
        tag, offset = read_varint(content, offset)
        number, wire_type = divmod(tag, 8)
        if not number or wire_type not in (_VARINT, _LENGTH_DELIMITED):
            return _Outline(Counter(), False)
        fields[number, wire_type] += 1
        value, offset = read_varint(content, offset)
        offset += value if wire_type == _LENGTH_DELIMITED else 0
    raise UnreadableError(f"this file has more than the limit of {MAX_TOP_LEVEL_FIELDS:,} nodes")


def read_varint(content: bytes, offset: int) -> tuple[int, int]:
    """Return the number at an offset and the offset after it, past the end if it is truncated."""
    value = 0
    for index, byte in enumerate(content[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    return value, len(content) + 1


def _fits_outline(format: Format, outline: _Outline) -> bool:
    """Return whether the top-level fields fit a format. This avoids parsing a large file often."""
    by_number = new_message(format).DESCRIPTOR.fields_by_number
    known = [key for key in outline.fields if key[0] in by_number]
    for number, wire_type in known:
        field = fields_of(format)[by_number[number].name]
        if wire_type != (_LENGTH_DELIMITED if field.type == "message" else _VARINT):
            return False
        if outline.fields[number, wire_type] > 1 and not field.repeated:
            return False
    # A newer TensorFlow may add a field, but would not write it first.
    return bool(known) and known[0] == next(iter(outline.fields))


def _unknown_fields(message: Any, depth: int) -> int | None:
    """Return how many sampled fields our schema lacks, or None if one contradicts the schema."""
    descriptor = message.DESCRIPTOR
    if descriptor.name in ("Unread", "Value"):
        return 0  # These may hold weights, which inspecting them would copy.
    unknown = UnknownFieldSet(message)
    numbers = [unknown[index].field_number for index in range(len(unknown))]
    if any(number in descriptor.fields_by_number for number in numbers):
        return None
    count = len(numbers)
    if not depth:
        return count
    for field, content in message.ListFields():
        if field.message_type is None or field.message_type.GetOptions().map_entry:
            continue
        for inner in [content] if hasattr(content, "DESCRIPTOR") else content[:_SAMPLE_SIZE]:
            within = _unknown_fields(inner, depth - 1)
            if within is None:
                return None
            count += within
    return count


def _unknown_format_error(
    content: bytes, outline: _Outline, candidates: list[Format]
) -> UnreadableError:
    """Return an error that says what content of no known format seems to be."""
    if outline.fields.keys() >= _ONNX_FIELDS:
        suggestion = "give the TensorFlow model that it was converted from"
        return UnreadableError("this is an ONNX model", suggestion, Cause.UNSUPPORTED)
    if candidates and outline.is_cut_short:
        return UnreadableError(
            f"this protobuf file is truncated: its last field does not end in its "
            f"{len(content):,} bytes",
            "copy or export it again",
            Cause.UNRECOGNIZED,
        )
    if Format.GRAPH in candidates and _is_op_list(content):
        return UnreadableError(
            "this is an OpList, not a model", "pass it as --ops", Cause.UNRELATED
        )
    return UnreadableError(
        "this file is not a model of a known format, or is damaged, "
        f"or is nested more than {MAX_NESTING} deep",
        "if you know its format, name that with --as",
        Cause.UNRECOGNIZED,
    )


def _is_op_list(content: bytes) -> bool:
    try:
        message = parse("OpList", content)
    except UnreadableError:
        return False
    return _unknown_fields(message, _SAMPLE_DEPTH) == 0 and any(
        op.name and (op.input_arg or op.output_arg) for op in message.op
    )
