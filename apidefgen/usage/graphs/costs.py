"""Reads the time and memory of each node from a RunMetadata or a CostGraphDef."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from apidefgen.usage.graphs.model import Profile
from apidefgen.usage.graphs.records import Dims, NodeCost
from apidefgen.usage.graphs.values import read_dims

#: The runtime adds these two nodes to every graph. Their time belongs to no op.
_SOURCE_AND_SINK = ("_SOURCE", "_SINK")
#: The executor labels a node `name = Op(inputs)`, and a GPU labels a kernel `name:Op details`.
_NODE_LABEL = re.compile(r" = ([\w>]+)\(")
_KERNEL_LABEL = re.compile(r"[^\s:]+:([\w>]+)")
#: Pseudo-devices whose time is counted elsewhere. A GPU's single streams repeat `stream:all`, and
#: `sync` is the host waiting for those kernels.
_DUPLICATE_DEVICE = re.compile(r"/(stream:(?!all$)[^/]*|memcpy|sync)$")


def read_run_profile(run: Any) -> Profile | None:
    """Return the profile in a RunMetadata's cost graph, or else in its step stats."""
    stats = _read_step_stats(run.step_stats)
    ops = {name: cost.op for name, cost in stats.costs.items()}
    for graph in partition_graphs(run):
        ops |= {node.name: node.op for node in graph.node}
    if run.cost_graph.node:
        return with_ops(read_cost_graph(run.cost_graph), ops)
    return with_ops(stats, ops) if stats.costs else None


def partition_graphs(run: Any) -> list[Any]:
    """Return the graphs that ran. A file that traced functions has each of them twice."""
    of_functions = [graph for each in run.function_graphs for graph in each.partition_graphs]
    return list(run.partition_graphs) or of_functions


def read_cost_graph(message: Any) -> Profile:
    costs: dict[str, NodeCost] = {}
    shapes: dict[str, tuple[Dims, ...]] = {}
    for node in message.node:
        # An output that is an alias of an input takes no memory of its own.
        outputs = sum(max(each.size, 0) for each in node.output_info if each.alias_input_port < 0)
        size = outputs + max(node.temporary_memory_size, 0) + max(node.persistent_memory_size, 0)
        add_cost(costs, NodeCost(node.name, None, max(node.compute_cost, 0), size))
        shapes.setdefault(node.name, _shapes_of(node.output_info))
    return Profile("cost graph", costs, shapes)


def _read_step_stats(step_stats: Any) -> Profile:
    on_host: dict[str, NodeCost] = {}
    on_gpu: dict[str, NodeCost] = {}
    shapes: dict[str, tuple[Dims, ...]] = {}
    for device in step_stats.dev_stats:
        if device.device.endswith("/stream:all"):
            for kernel in device.node_stats:
                add_cost(on_gpu, _kernel_cost(kernel))
        elif not _DUPLICATE_DEVICE.search(device.device):
            for execution in device.node_stats:
                outputs = [output.tensor_description for output in execution.output]
                add_cost(on_host, _execution_cost(execution, outputs))
                shapes.setdefault(execution.node_name, _shapes_of(outputs))
    return Profile("step stats", merge_host_and_gpu(on_host, on_gpu), shapes)


def _shapes_of(outputs: Any) -> tuple[Dims, ...]:
    return tuple(read_dims(output.shape) for output in outputs if output.HasField("shape"))


def _execution_cost(stats: Any, outputs: list[Any]) -> NodeCost:
    label = _NODE_LABEL.search(stats.timeline_label)
    sizes = [output.allocation_description.requested_bytes for output in outputs]
    sizes += [stats.memory_stats.temp_memory_size, stats.memory_stats.persistent_memory_size]
    return NodeCost(
        stats.node_name,
        label[1] if label else None,
        max(stats.all_end_rel_micros, 0),
        sum(max(size, 0) for size in sizes),
    )


def _kernel_cost(stats: Any) -> NodeCost:
    label = _KERNEL_LABEL.match(stats.node_name) or _KERNEL_LABEL.match(stats.timeline_label)
    name = stats.node_name.partition(":")[0]
    return NodeCost(name, label[1] if label else None, max(stats.all_end_rel_micros, 0), 0)


def add_cost(costs: dict[str, NodeCost], cost: NodeCost) -> None:
    """Add one execution of a node. In a loop, its times add up and its memory is reused."""
    if earlier := costs.get(cost.name):
        microseconds = earlier.microseconds + cost.microseconds
        cost = NodeCost(cost.name, earlier.op, microseconds, max(earlier.bytes, cost.bytes))
    costs[cost.name] = cost


def merge_host_and_gpu(
    on_host: Mapping[str, NodeCost], on_gpu: Mapping[str, NodeCost]
) -> dict[str, NodeCost]:
    """Give each node the longer of its two times, because the host and the GPU overlap."""
    costs = dict(on_host)
    for name, kernels in on_gpu.items():
        host = costs.get(name, kernels)
        costs[name] = replace(host, microseconds=max(host.microseconds, kernels.microseconds))
    return costs


def with_ops(profile: Profile, ops: Mapping[str, str | None]) -> Profile:
    """Return the profile with each node's op replaced by its entry in `ops`, or by None."""
    costs = {
        name: replace(cost, op=None if name in _SOURCE_AND_SINK else ops.get(name) or None)
        for name, cost in profile.costs.items()
    }
    return replace(profile, costs=costs)
