"""Reads what the nodes of a run took, and joins those figures to stored graphs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from apidefgen.graphs.model import Graph, Model, NodeCost, Profile, Substitution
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
        return _with_ops(read_cost_graph(run.cost_graph), ops)
    return _with_ops(Profile("step stats", stats), ops) if stats else None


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


def _with_ops(profile: Profile, ops: Mapping[str, str]) -> Profile:
    costs = {
        name: cost._replace(op="" if name in _ENDS else ops.get(name, ""))
        for name, cost in profile.costs.items()
    }
    return replace(profile, costs=costs)


def compare_with_stored(profile: Profile, graphs: Iterable[Graph]) -> Profile:
    """Notes the nodes that ran as another op, and names the ops that the run left unnamed."""
    stored = _ops_by_node(graphs)
    substitutions = [
        Substitution(name, stored[name], cost.op, cost.microseconds)
        for name, cost in profile.costs.items()
        if cost.op and stored.get(name, cost.op) != cost.op
    ]
    ran_as = {name: cost.op for name, cost in profile.costs.items() if cost.op}
    return replace(_with_ops(profile, stored | ran_as), substitutions=substitutions)


def _ops_by_node(graphs: Iterable[Graph]) -> dict[str, str]:
    return {node.name: node.op for graph in graphs for node in graph.nodes}


def join_runs_to_graphs(models: Sequence[Model]) -> list[Model]:
    """Pairs each run that lacks its stored graph with the model that has most of its nodes.

    The run learns its ops from the model, and the model learns its times from its first run.
    """
    joined = {model: model for model in models}
    runs = [model for model in models if model.profile and not model.has_stored_graph]
    ops = {model: _ops_by_node(model.graphs) for model in models} if runs else {}
    for run in runs:
        assert run.profile
        partner = _partner_of(run, ops)
        if partner is None:
            continue
        profile = compare_with_stored(run.profile, partner.graphs)
        source = f"{profile.source}, with the graph of {partner.path}"
        joined[run] = replace(run, profile=replace(profile, source=source), is_joined_run=True)
        if joined[partner].profile is None:
            source = f"{profile.source} of {run.path}"
            by_stored_op = replace(_with_ops(profile, ops[partner]), source=source)
            joined[partner] = replace(partner, profile=by_stored_op)
    return list(joined.values())


def _partner_of(run: Model, ops: Mapping[Model, Mapping[str, str]]) -> Model | None:
    """The model that has most of the run's nodes, if it has more than half of them."""
    assert run.profile
    # The runtime's own nodes are in no stored graph.
    names = {name for name in run.profile.costs if not name.startswith("_")}
    names_no_ops = not any(cost.op for cost in run.profile.costs.values())
    shared = {model: len(names & ops[model].keys()) for model in ops if model is not run}
    candidates = [model for model, count in shared.items() if 2 * count > len(names)]
    # Of two copies of a graph, the one without figures of its own is the one that was meant.
    candidates.sort(key=lambda model: (-shared[model], model.profile is not None))
    stored = [model for model in candidates if model.has_stored_graph]
    # A bare cost graph can also learn its ops from the graphs of another run.
    return next(iter(stored or (candidates if names_no_ops else [])), None)
