"""Sums a model up by op."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from apidefgen.graphs.model import FlatGraph, Graph, Model, NodeCost, Profile, Substitution
from apidefgen.model import AttrValue, DType
from apidefgen.usage.results import (
    Cost,
    Dims,
    FlatGraphUsage,
    FlatVariableUsage,
    HandleUsage,
    ModelUsage,
    NodeUsage,
    OpUsage,
    RanAs,
)

if TYPE_CHECKING:
    from apidefgen.load.inputs import OpRegistry
    from apidefgen.targets.python import PythonApi

_SLOWEST_NODES = 10


@dataclass(frozen=True)
class KnownOps:
    """What a project says about ops."""

    api: PythonApi
    #: The file name of the library that registers each op, where that is recorded.
    libraries: Mapping[str, str]

    @classmethod
    def of(cls, api: PythonApi, registry: OpRegistry) -> KnownOps:
        from apidefgen.extract.records import records_in

        records = [each for file in registry.files.values() for each in records_in(file.content)]
        return cls(api, {op: record.name for record in records for op in record.ops})


def summarize(
    model: Model, known: KnownOps | None, *, loads: bool | None, with_shapes: bool
) -> ModelUsage:
    if model.flat_graph:
        ops = [
            OpUsage(op.name, count, tensorflow_op=op.tensorflow_op)
            for op, count in model.flat_graph.op_counts.items()
        ]
    else:
        ops = list(_ops(model, known, with_shapes))
    handles = tuple(
        HandleUsage(
            handle.name,
            _dtype_name(handle.dtype) if handle.dtype else None,
            handle.shape.dims,
            handle.kind,
            handle.function or None,
        )
        for handle in model.handles
    )
    return ModelUsage(
        path=Path(model.path).as_posix(),
        format=model.format.value,
        loads=loads,
        ops=tuple(sorted(ops, key=lambda op: (-op.count, op.name))),
        functions=sum(len(graph.functions) for graph in model.graphs),
        handles=handles,
        shape=model.shape.dims if model.shape else None,
        cost=_cost(model.profile) if model.profile else None,
        flat_graph=_flat_graph(model.flat_graph) if model.flat_graph else None,
    )


def _ops(model: Model, known: KnownOps | None, with_shapes: bool) -> Iterator[OpUsage]:
    counts: Counter[str] = Counter()
    dtypes: dict[str, set[str]] = defaultdict(set)
    for graph in model.graphs:
        for name, groups in graph.groups.items():
            counts[name] += sum(len(group.nodes) for group in groups)
        for name, dtype in _dtypes(graph, known):
            dtypes[name].add(_dtype_name(dtype))
    costs: dict[str, list[NodeCost]] = defaultdict(list)
    functions = {name for graph in model.graphs for name in graph.functions}
    for cost in model.profile.costs.values() if model.profile else ():
        if cost.op and cost.op not in functions:
            costs[cost.op].append(cost)
    for name in dict.fromkeys([*counts, *costs]):
        timed = costs.get(name, [])
        # An op that only the run has is counted by the nodes that ran as it.
        usage = OpUsage(name, counts[name] or len(timed), tuple(sorted(dtypes[name])))
        if model.profile:
            microseconds = sum(cost.microseconds for cost in timed)
            usage = replace(usage, microseconds=microseconds, bytes=sum(it.bytes for it in timed))
        if with_shapes:
            usage = replace(usage, shapes=_shapes(name, model.graphs, timed))
        yield _with_project_facts(usage, known) if known else usage


def _dtypes(graph: Graph, known: KnownOps | None) -> Iterator[tuple[str, DType]]:
    """Each op with each dtype in its attrs. An attr that was left out has its default."""
    defaults: dict[str, dict[str, AttrValue]] = defaultdict(dict)
    for (op, attr), default in graph.producer_defaults.items():
        defaults[op][attr] = default
    for op, groups in graph.groups.items():
        if known and op in known.api.ops:
            attrs = known.api.ops[op].resolved.op_def.attrs
            defaults[op] |= {name: attr.default for name, attr in attrs.items() if attr.default}
        for group in groups:
            for value in {**defaults[op], **group.attrs}.values():
                for item in value.items:
                    if isinstance(item, DType) and item != "DT_INVALID":
                        yield op, item


def _dtype_name(dtype: DType) -> str:
    return DType(dtype.removesuffix("_REF")).name


def _shapes(op: str, graphs: Sequence[Graph], timed: Sequence[NodeCost]) -> tuple[Dims, ...]:
    nodes = [node for graph in graphs for group in graph.groups.get(op, ()) for node in group.nodes]
    outputs = [node.output_shapes for node in nodes] + [cost.output_shapes for cost in timed]
    seen = Counter(shape.dims for shapes in outputs for shape in shapes)
    return tuple(dims for dims, _ in seen.most_common())


def _with_project_facts(usage: OpUsage, known: KnownOps) -> OpUsage:
    op = known.api.ops.get(usage.name)
    if op is None:
        return usage
    live_names = [name for name in op.names if not name.is_deprecated]
    name = next(iter(live_names or op.names), None)
    return replace(
        usage,
        python_name=f"{known.api.package}.{name}" if name else None,
        deprecated=op.deprecation is not None or bool(op.names and not live_names),
        op_list=Path(op.resolved.op_def.location.path).as_posix(),
        library=known.libraries.get(usage.name),
    )


def _cost(profile: Profile) -> Cost:
    nodes = [
        NodeUsage(name, cost.op or None, cost.microseconds, cost.bytes)
        for name, cost in profile.costs.items()
    ]
    alike: dict[tuple[str, str], list[Substitution]] = defaultdict(list)
    for each in profile.substitutions:
        alike[each.stored_op, each.ran_as].append(each)
    ran_as = [
        RanAs(*ops, tuple(each.node for each in group), sum(each.microseconds for each in group))
        for ops, group in alike.items()
    ]
    return Cost(
        profile.source,
        profile.microseconds,
        sum(node.bytes for node in nodes),
        tuple(sorted(nodes, key=lambda node: -node.microseconds)[:_SLOWEST_NODES]),
        tuple(sorted(ran_as, key=lambda each: -each.microseconds)),
    )


def _flat_graph(graph: FlatGraph) -> FlatGraphUsage:
    return FlatGraphUsage(
        graph.layout,
        tuple(
            FlatVariableUsage(it.name, it.dtype, it.shape.dims, it.kind) for it in graph.variables
        ),
        tuple(graph.placeholders),
        tuple(graph.loss_variables),
        graph.has_training_config,
        {name: tuple(keys) for name, keys in graph.updater_state.items()},
    )
