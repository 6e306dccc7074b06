"""Reads the graph and the run in a TensorBoard event file."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import google_crc32c

from apidefgen.diagnostics import quoted
from apidefgen.graphs import costs
from apidefgen.graphs.binary import parse
from apidefgen.graphs.formats import Cause, Format, UnreadableError
from apidefgen.graphs.joining import compare_with_stored
from apidefgen.graphs.messages import graphs_of_runs
from apidefgen.graphs.model import Model, Profile
from apidefgen.graphs.nodes import GraphReader

# A record is its length, the length's checksum, its data, and the data's checksum.
_LENGTH, _CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")
_HEADER_SIZE = _LENGTH.size + _CHECKSUM.size
#: The plugins under which TensorFlow 2 writes a RunMetadata as a summary.
_RUN_PLUGINS = ("graph_run_metadata", "graph_run_metadata_graph")


def starts_with_record(content: bytes) -> bool:
    return checksum(content[: _LENGTH.size]) == content[_LENGTH.size : _HEADER_SIZE]


def read_events(path: str, content: bytes) -> Model:
    """The file's last graph, with the figures of one of its runs."""
    graph = meta_graph = b""
    runs: dict[str, bytes] = {}
    for record in _records(content):
        event = parse("Event", record)
        graph, meta_graph = event.graph_def or graph, event.meta_graph_def or meta_graph
        for tag, run in _runs_in(event):
            runs.pop(tag, None)  # So that the runs stay in the order of their last records.
            runs[tag] = run
    parsed = {tag: parse(Format.RUN_METADATA, run) for tag, run in runs.items()}
    timed_tag, profile = _best_profile(parsed)
    reader = GraphReader()
    if meta_graph:
        graphs = [reader.meta_graph(parse(Format.META_GRAPH, meta_graph))]
    elif graph:
        graphs = [reader.graph(parse(Format.GRAPH, graph))]
    else:
        graphs = graphs_of_runs(reader, [parsed[timed_tag]] if profile else [*parsed.values()])
    if not (graphs or profile):
        raise UnreadableError(
            "this file of records holds neither a graph nor a RunMetadata",
            "write one with tf.summary.trace_export, or FileWriter.add_run_metadata",
            Cause.UNRELATED,
        )
    profile = profile and compare_with_stored(profile, graphs)
    return Model(path, Format.EVENTS, graphs, profile, reader.handles)


def _runs_in(event: Any) -> Iterator[tuple[str, bytes]]:
    if event.HasField("tagged_run_metadata"):
        yield event.tagged_run_metadata.tag, event.tagged_run_metadata.run_metadata
    for value in event.summary.value:
        if value.metadata.plugin_data.plugin_name in _RUN_PLUGINS and value.tensor.string_val:
            yield value.tag, value.tensor.string_val[0]


def _best_profile(runs: dict[str, Any]) -> tuple[str, Profile | None]:
    """The last run with a cost graph, or else the last with step stats. Early runs are warm-up."""
    latest_first = list(reversed(runs))
    for tag in sorted(latest_first, key=lambda tag: not runs[tag].cost_graph.node):
        if profile := costs.read_run_profile(runs[tag]):
            return tag, replace(profile, source=f"{profile.source} of the run {quoted(tag)}")
    return "", None


def _records(content: bytes) -> Iterator[bytes]:
    offset = 0
    while offset < len(content):
        header = content[offset : offset + _HEADER_SIZE]
        if len(header) < _HEADER_SIZE:
            raise _truncated(offset)
        if not starts_with_record(header):
            raise _damaged(offset)
        start = offset + _HEADER_SIZE
        end = start + _LENGTH.unpack_from(header)[0]
        if end + _CHECKSUM.size > len(content):
            raise _truncated(offset)
        record = content[start:end]
        if checksum(record) != content[end : end + _CHECKSUM.size]:
            raise _damaged(offset)
        yield record
        offset = end + _CHECKSUM.size


def checksum(data: bytes) -> bytes:
    """A CRC-32C, rotated and offset as TensorFlow's records store it."""
    crc = google_crc32c.value(data)
    return _CHECKSUM.pack(((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _truncated(offset: int) -> UnreadableError:
    message = f"this event file is truncated, in the record at byte {offset:,}"
    return UnreadableError(message, "if it is still being written, flush the writer first")


def _damaged(offset: int) -> UnreadableError:
    message = f"this event file is damaged: the record at byte {offset:,} fails its checksum"
    return UnreadableError(message)
