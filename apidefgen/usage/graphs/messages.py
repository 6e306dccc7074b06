"""Builds a model from the protobuf message that a file holds."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import assert_never

from apidefgen.usage.graphs import costs, xplanes
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.joining import compare_with_stored
from apidefgen.usage.graphs.model import Graph, Model
from apidefgen.usage.graphs.nodes import GraphReader
from apidefgen.usage.graphs.records import Handle
from apidefgen.usage.graphs.values import dtype_name, read_dims, read_dtype


def model_of(path: str, format: Format, message: Any) -> Model:
    """Return the model in a parsed message of the given format."""
    reader = GraphReader()
    match format:
        case Format.SAVED_MODEL:
            graphs = [
                reader.read_meta_graph(each, is_saved_model=True) for each in message.meta_graphs
            ]
        case Format.META_GRAPH:
            graphs = [reader.read_meta_graph(message)]
        case Format.GRAPH:
            graphs = [reader.read_graph(message)]
        case Format.RUN_METADATA:
            graphs = graphs_of_runs(reader, [message])
            profile = costs.read_run_profile(message)
            profile = profile and compare_with_stored(profile, graphs)
            return Model(path, format, graphs, profile, reader.handles)
        case Format.COST_GRAPH:
            return Model(path, format, profile=costs.read_cost_graph(message))
        case Format.XSPACE:
            return Model(path, format, profile=xplanes.read_profile(message))
        case Format.SHAPE_INFERENCE_RESULT:
            shape = read_dims(message.shape) if message.HasField("shape") else None
            return Model(path, format, handles=_handles(message.handle_data), shape=shape)
        case Format.HANDLE_DATA:
            return Model(path, format, handles=_handles(message))
        case Format.EVENTS | Format.FLAT_GRAPH:
            raise ValueError(f"a file of the format {format} is not one protobuf message")
        case _:
            assert_never(format)
    return Model(path, format, graphs, handles=reader.handles)


def graphs_of_runs(reader: GraphReader, runs: Sequence[Any]) -> list[Graph]:
    """Return the runs' functions before optimization if they have those, or else what ran."""
    written = [
        reader.read_graph(each.pre_optimization_graph, is_from_run=True)
        for run in runs
        for each in run.function_graphs
        if each.HasField("pre_optimization_graph")
    ]
    # These are always read, because only they describe a function's handles.
    ran = [
        reader.read_graph(graph, is_from_run=True)
        for run in runs
        for graph in costs.partition_graphs(run)
    ]
    return written or ran


def _handles(handle_data: Any) -> list[Handle]:
    """Return the tensors of a HandleData, named by position. A dataset can have several."""
    return [
        Handle(
            str(index),
            dtype_name(read_dtype(each.dtype)),
            read_dims(each.shape) if each.HasField("shape") else None,
            "handle",
        )
        for index, each in enumerate(handle_data.shape_and_type)
    ]
