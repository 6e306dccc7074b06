"""Reads what the nodes of a run took."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apidefgen.graphs.model import NodeCost, Profile
from apidefgen.graphs.nodes import read_shape

#: The runtime adds these two nodes to every graph. Their time belongs to no op.
_ENDS = ("_SOURCE", "_SINK")
#: The executor labels a node `name = Op(inputs)`, and a GPU labels a kernel `name:Op details`.
_NODE_LABEL = re.compile(r" = ([\w>]+)\(")
_KERNEL_LABEL = re.compile(r"[^\s:]+:([\w>]+)")
#: The pseudo-devices under which a GPU repeats the kernels that it lists under `stream:all`.
_REPEATING_DEVICE = re.compile(r"/(stream:(?!all$)[^/]*|memcpy)$")


def read_run_profile(run: Any) -> Profile | None:
    """The figures of a RunMetadata: its cost graph, or else its step stats."""
    stats = _step_stats_costs(run.step_stats)
    ops = {name: cost.op for name, cost in stats.items()}
    for graph in partition_graphs(run):
        ops |= {node.name: node.op for node in graph.node}
    if run.cost_graph.node:
        return with_ops(read_cost_graph(run.cost_graph), ops)
    return with_ops(Profile("step stats", stats), ops) if stats else None


def partition_graphs(run: Any) -> list[Any]:
    """The graphs as they ran. Where functions were traced, the file has each of them twice."""
    of_functions = [graph for each in run.function_graphs for graph in each.partition_graphs]
    return list(run.partition_graphs) or of_functions


def read_cost_graph(message: Any) -> Profile:
    costs: dict[str, NodeCost] = {}
    for node in message.node:
        # An output that is an alias of an input takes no memory of its own.
        outputs = sum(max(each.size, 0) for each in node.output_info if each.alias_input_port < 0)
        size = outputs + max(node.temporary_memory_size, 0) + max(node.persistent_memory_size, 0)
        shapes = tuple(
            read_shape(each.shape) for each in node.output_info if each.HasField("shape")
        )
        _add(costs, node.name, NodeCost("", max(node.compute_cost, 0), size, shapes))
    return Profile("cost graph", costs)


def _step_stats_costs(step_stats: Any) -> dict[str, NodeCost]:
    on_host: dict[str, NodeCost] = {}
    on_gpu: dict[str, NodeCost] = {}
    for device in step_stats.dev_stats:
        if device.device.endswith("/stream:all"):
            for kernel in device.node_stats:
                _add(on_gpu, kernel.node_name.partition(":")[0], _kernel_cost(kernel))
        elif not _REPEATING_DEVICE.search(device.device):
            for execution in device.node_stats:
                _add(on_host, execution.node_name, _execution_cost(execution))
    # A node's kernels run while the host is still launching them, so the two times overlap.
    for name, kernels in on_gpu.items():
        host = on_host.get(name, kernels)
        on_host[name] = host._replace(microseconds=max(host.microseconds, kernels.microseconds))
    return on_host


def _execution_cost(stats: Any) -> NodeCost:
    label = _NODE_LABEL.search(stats.timeline_label)
    outputs = [output.tensor_description for output in stats.output]
    sizes = [output.allocation_description.requested_bytes for output in outputs]
    sizes += [stats.memory_stats.temp_memory_size, stats.memory_stats.persistent_memory_size]
    return NodeCost(
        label[1] if label else "",
        max(stats.all_end_rel_micros, 0),
        sum(max(size, 0) for size in sizes),
        tuple(read_shape(output.shape) for output in outputs if output.HasField("shape")),
    )


def _kernel_cost(stats: Any) -> NodeCost:
    label = _KERNEL_LABEL.match(stats.node_name) or _KERNEL_LABEL.match(stats.timeline_label)
    return NodeCost(label[1] if label else "", max(stats.all_end_rel_micros, 0), 0, ())


def _add(costs: dict[str, NodeCost], name: str, cost: NodeCost) -> None:
    """A node in a loop runs many times. Its times add up, and its memory is used again."""
    if earlier := costs.get(name):
        cost = earlier._replace(
            microseconds=earlier.microseconds + cost.microseconds,
            bytes=max(earlier.bytes, cost.bytes),
        )
    costs[name] = cost


def with_ops(profile: Profile, ops: Mapping[str, str]) -> Profile:
    """The same figures, under the op that `ops` has for each node."""
    costs = {
        name: cost._replace(op="" if name in _ENDS else ops.get(name, ""))
        for name, cost in profile.costs.items()
    }
    return replace(profile, costs=costs)
