"""Builds a model from the protobuf message that a file holds."""

from collections.abc import Sequence
from typing import Any

from apidefgen.graphs import costs
from apidefgen.graphs.formats import Format
from apidefgen.graphs.joining import compare_with_stored
from apidefgen.graphs.model import Graph, Handle, Model
from apidefgen.graphs.nodes import UNKNOWN_SHAPE, GraphReader, read_dtype, read_shape


def model_of(path: str, format: Format, message: Any) -> Model:
    reader = GraphReader()
    match format:
        case Format.SAVED_MODEL:
            graphs = [reader.meta_graph(each) for each in message.meta_graphs]
        case Format.META_GRAPH:
            graphs = [reader.meta_graph(message)]
        case Format.GRAPH:
            graphs = [reader.graph(message)]
        case Format.RUN_METADATA:
            graphs = graphs_of_runs(reader, [message])
            profile = costs.read_run_profile(message)
            profile = profile and compare_with_stored(profile, graphs)
            return Model(path, format, graphs, profile, reader.handles)
        case Format.COST_GRAPH:
            return Model(path, format, profile=costs.read_cost_graph(message))
        case Format.SHAPE_INFERENCE_RESULT:
            shape = read_shape(message.shape) if message.HasField("shape") else None
            return Model(path, format, handles=_handles(message.handle_data), shape=shape)
        case _:
            assert format is Format.HANDLE_DATA
            return Model(path, format, handles=_handles(message))
    return Model(path, format, graphs, handles=reader.handles)


def graphs_of_runs(reader: GraphReader, runs: Sequence[Any]) -> list[Graph]:
    """The functions as they were written where the runs have those, or else the graphs that ran."""
    written = [
        reader.graph(each.pre_optimization_graph, is_from_run=True)
        for run in runs
        for each in run.function_graphs
        if each.HasField("pre_optimization_graph")
    ]
    # These are read either way, since only they say what is behind a function's handles.
    ran = [
        reader.graph(graph, is_from_run=True)
        for run in runs
        for graph in costs.partition_graphs(run)
    ]
    return written or ran


def _handles(handle_data: Any) -> list[Handle]:
    """A handle stands for several tensors if it is, say, a dataset. They have only positions."""
    return [
        Handle(
            str(index),
            "handle",
            read_dtype(each.dtype),
            read_shape(each.shape) if each.HasField("shape") else UNKNOWN_SHAPE,
        )
        for index, each in enumerate(handle_data.shape_and_type)
    ]
