"""Reads the graph and a run from a TensorBoard event file, one record at a time."""

import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BufferedIOBase
from typing import Any

import google_crc32c

from apidefgen.diagnostics import quoted
from apidefgen.usage.graphs import costs
from apidefgen.usage.graphs.binary import parse
from apidefgen.usage.graphs.formats import (
    MAX_RECORD_BYTES,
    MAX_TRACED_GRAPH_BYTES,
    Cause,
    Format,
    UnreadableError,
)
from apidefgen.usage.graphs.joining import compare_with_stored
from apidefgen.usage.graphs.messages import graphs_of_runs
from apidefgen.usage.graphs.model import Model
from apidefgen.usage.graphs.nodes import GraphReader

# A record is its length, the length's checksum, its data, and the data's checksum.
_LENGTH, _CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")
_HEADER_SIZE = _LENGTH.size + _CHECKSUM.size
#: The plugins under which TensorFlow 2 writes a RunMetadata as a summary.
_RUN_PLUGINS = ("graph_run_metadata", "graph_run_metadata_graph")
_RUN_PLUGIN_PREFIX = b"graph_run_metadata"
#: The start of an event that holds a summary: its time, perhaps its step, and the summary's tag.
_SUMMARY_EVENT = re.compile(rb"\t.{8}(?:\x10[\x80-\xff]{0,9}[\x00-\x7f])?\*", re.DOTALL)
_PROGRESS_STEP = 2**22


def starts_with_record(content: bytes) -> bool:
    """Return whether the content starts with a record's length and a checksum that matches it."""
    return checksum(content[: _LENGTH.size]) == content[_LENGTH.size : _HEADER_SIZE]


def checksum(data: bytes) -> bytes:
    """Return the CRC-32C of the data, rotated and offset as TensorFlow's records store it."""
    crc = google_crc32c.value(data)
    return _CHECKSUM.pack(((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def read_events(
    path: str, stream: BufferedIOBase, on_progress: Callable[[], object]
) -> tuple[Model, list[str]]:
    """Return the file's last graph with the profile of one run, and warnings about the file."""
    contents, warnings = _Contents(), []
    try:
        for record in _relevant_records(stream, on_progress):
            contents.add(parse("Event", record))
    except _TruncatedError as error:
        message = f"this event file is truncated, in the record at byte {error.offset:,}"
        if contents.is_empty:
            raise UnreadableError(message, "if it is being written, flush the writer") from None
        warnings.append(f"{message}, so only the records before that are used")
    if contents.has_dropped_traces:
        limit = f"{MAX_TRACED_GRAPH_BYTES // 2**20} MiB"
        warnings.append(
            f"this event file has over {limit} of traced graphs, so only the last count"
        )
    return contents.to_model(path), warnings


class _Contents:
    """The few events of a file that are kept: its last graph, and its last runs."""

    def __init__(self) -> None:
        self._graph = self._meta_graph = b""
        #: The tag and content of the last run of each kind. Early runs are warm-up.
        self._run_with_costs: tuple[str, bytes] | None = None
        self._run_with_stats: tuple[str, bytes] | None = None
        #: By tag, oldest first, the runs that have graphs but no times.
        self._traces: dict[str, bytes] = {}
        self._trace_bytes = 0
        self.has_dropped_traces = False

    @property
    def is_empty(self) -> bool:
        runs = self._run_with_costs or self._run_with_stats or self._traces
        return not (self._graph or self._meta_graph or runs)

    def add(self, event: Any) -> None:
        self._graph = event.graph_def or self._graph
        self._meta_graph = event.meta_graph_def or self._meta_graph
        for tag, content in _runs_in(event):
            run = parse(Format.RUN_METADATA, content)
            if run.cost_graph.node:
                self._run_with_costs = tag, content
            elif any(device.node_stats for device in run.step_stats.dev_stats):
                self._run_with_stats = tag, content
            else:
                self._add_trace(tag, content)

    def _add_trace(self, tag: str, content: bytes) -> None:
        self._trace_bytes += len(content) - len(self._traces.pop(tag, b""))
        self._traces[tag] = content
        while self._trace_bytes > MAX_TRACED_GRAPH_BYTES and len(self._traces) > 1:
            self._trace_bytes -= len(self._traces.pop(next(iter(self._traces))))
            self.has_dropped_traces = True

    def to_model(self, path: str) -> Model:
        timed = self._run_with_costs or self._run_with_stats
        contents = [timed[1]] if timed else self._traces.values()
        runs = [parse(Format.RUN_METADATA, content) for content in contents]
        reader = GraphReader()
        if self._meta_graph:
            graphs = [reader.read_meta_graph(parse(Format.META_GRAPH, self._meta_graph))]
        elif self._graph:
            graphs = [reader.read_graph(parse(Format.GRAPH, self._graph))]
        else:
            graphs = graphs_of_runs(reader, runs)
        if timed and (profile := costs.read_run_profile(runs[0])):
            profile = replace(profile, source=f"{profile.source} of the run {quoted(timed[0])}")
            profile = compare_with_stored(profile, graphs)
            return Model(path, Format.EVENTS, graphs, profile, reader.handles)
        if not graphs:
            raise UnreadableError(
                "this file of records holds neither a graph nor a RunMetadata",
                "write one with tf.summary.trace_export, or FileWriter.add_run_metadata",
                Cause.UNRELATED,
            )
        return Model(path, Format.EVENTS, graphs, handles=reader.handles)


def _runs_in(event: Any) -> Iterator[tuple[str, bytes]]:
    """Yield the tag and the serialized RunMetadata of each run in an event."""
    if event.HasField("tagged_run_metadata"):
        yield event.tagged_run_metadata.tag, event.tagged_run_metadata.run_metadata
    for value in event.summary.value:
        if value.metadata.plugin_data.plugin_name in _RUN_PLUGINS and value.tensor.string_val:
            yield value.tag, value.tensor.string_val[0]


class _TruncatedError(Exception):
    """The file ends inside the record that starts at `offset`."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


def _relevant_records(stream: BufferedIOBase, on_progress: Callable[[], object]) -> Iterator[bytes]:
    """Yield the records that may hold a graph or a run, after verifying their checksums.

    A file can have millions of scalar summaries, so those are recognized without parsing them.
    """
    offset = next_report = 0
    # Headers repeat, so each distinct one is verified once between two reports of progress.
    sizes: dict[bytes, int] = {}
    while header := stream.read(_HEADER_SIZE):
        size = sizes.get(header) or sizes.setdefault(header, _size_after(header, offset))
        rest = stream.read(size)
        if len(rest) < size:
            raise _TruncatedError(offset)
        if not _SUMMARY_EVENT.match(rest) or _RUN_PLUGIN_PREFIX in rest:
            record = rest[: -_CHECKSUM.size]
            if checksum(record) != rest[-_CHECKSUM.size :]:
                raise _damage_error(offset)
            yield record
        offset += _HEADER_SIZE + size
        if offset >= next_report:
            next_report = offset + _PROGRESS_STEP
            sizes.clear()
            on_progress()


def _size_after(header: bytes, offset: int) -> int:
    """Verify a record's header, and return the size of the record's data and checksum."""
    if len(header) < _HEADER_SIZE:
        raise _TruncatedError(offset)
    if not starts_with_record(header):
        raise _damage_error(offset)
    length: int = _LENGTH.unpack_from(header)[0]
    if length > MAX_RECORD_BYTES:
        limit = f"{MAX_RECORD_BYTES // 2**30} GiB"
        raise UnreadableError(f"the record at byte {offset:,} is larger than the limit of {limit}")
    return length + _CHECKSUM.size


def _damage_error(offset: int) -> UnreadableError:
    message = f"this event file is damaged: the record at byte {offset:,} fails its checksum"
    return UnreadableError(message)
