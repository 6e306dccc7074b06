"""Summarizes a model: its ops, its cost and its verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from apidefgen.model import AttrValue, DType
from apidefgen.usage.context import Context
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, Model, Profile
from apidefgen.usage.graphs.records import Dims, NodeCost
from apidefgen.usage.graphs.values import dtype_name
from apidefgen.usage.releases import producer_of
from apidefgen.usage.results import Cost, ModelUsage, OpUsage
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime
from apidefgen.usage.verdict import Verdict

_SLOWEST_NODES = 10


def summarize(model: Model, verdict: Verdict, context: Context, *, with_shapes: bool) -> ModelUsage:
    """Return what is reported about one model."""
    ops = [
        *(OpUsage(op.name, n, tensorflow_op=op.tensorflow_op) for op, n in model.flat_ops.items()),
        *(_with_project_facts(op, context) for op in _ops(model, context.runtime, with_shapes)),
    ]
    graph, needs, runtime = verdict.graph, verdict.needs, context.runtime
    is_saved_model = model.format is Format.SAVED_MODEL
    return ModelUsage(
        path=Path(model.path).as_posix(),
        format=model.format.value,
        loads=verdict.loads,
        ops=tuple(sorted(ops, key=lambda op: (-op.count, op.name))),
        functions=sum(len(each.functions) for each in model.graphs),
        handles=tuple(model.handles),
        shape=model.shape,
        cost=_cost(model.profile) if model.profile else None,
        flat_graph=model.flat_graph,
        runs=verdict.runs,
        runtime=(runtime.version or None) if runtime else None,
        not_checked=tuple(verdict.not_checked),
        produced_by=producer_of(graph) if graph else None,
        needs_tensorflow=needs.oldest if needs else None,
        needs_tensorflow_because=needs.reason if needs else None,
        last_tensorflow=needs.newest if needs else None,
        tags=tuple(each.meta.tags for each in model.graphs) if is_saved_model else (),
        signatures=graph.meta.signatures if graph else (),
        loaders=verdict.loaders,
    )


def _ops(model: Model, runtime: Runtime | None, with_shapes: bool) -> Iterator[OpUsage]:
    """Yield the ops of the model's graphs and of its profile."""
    counts: Counter[str] = Counter()
    dtypes: dict[str, set[str]] = defaultdict(set)
    for graph in model.graphs:
        for name, groups in graph.groups.items():
            counts[name] += sum(len(group.nodes) for group in groups)
        for name, dtype in _dtypes(graph, runtime):
            dtypes[name].add(dtype_name(dtype) or "")
    costs: dict[str, list[NodeCost]] = defaultdict(list)
    functions = {name for graph in model.graphs for name in graph.functions}
    if model.profile:
        for cost in model.profile.costs.values():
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
            usage = replace(usage, shapes=_shapes(name, model, timed))
        if runtime and (
            runtime.is_complete or runtime.has_op(name) or not table.is_tensorflow_op(name)
        ):
            usage = replace(usage, in_runtime=runtime.has_op(name))
        yield usage


def _dtypes(graph: Graph, runtime: Runtime | None) -> Iterator[tuple[str, DType]]:
    """Yield each op with each dtype in its attrs. An attr that is left out has its default."""
    defaults: dict[str, dict[str, AttrValue]] = defaultdict(dict)
    for (op, attr), default in graph.producer_defaults.items():
        defaults[op][attr] = default
    for op, groups in graph.groups.items():
        if op_def := runtime and runtime.op_def(op):
            defaults[op] |= {name: it.default for name, it in op_def.attrs.items() if it.default}
        for group in groups:
            for value in {**defaults[op], **group.attrs}.values():
                for item in value.items:
                    if isinstance(item, DType) and item != "DT_INVALID":
                        yield op, item


def _shapes(op: str, model: Model, timed: list[NodeCost]) -> tuple[Dims, ...]:
    """Return the distinct output shapes that an op's nodes record, the most common first."""
    groups = (group for graph in model.graphs for group in graph.groups.get(op, ()))
    outputs = [node.annotations.output_shapes or () for group in groups for node in group.nodes]
    if model.profile:
        outputs += [model.profile.output_shapes.get(cost.name, ()) for cost in timed]
    seen = Counter(dims for shapes in outputs for dims in shapes)
    return tuple(dims for dims, _ in seen.most_common())


def _with_project_facts(usage: OpUsage, context: Context) -> OpUsage:
    """Add the op's Python name, its deprecation and its source, if the project has the op."""
    api = context.api
    if api is None or usage.name not in api.ops:
        return usage
    op = api.ops[usage.name]
    assert op.resolved  # Every op has one.
    current_names = [name for name in op.names if not name.is_deprecated]
    name = next(iter(current_names or op.names), None)
    return replace(
        usage,
        python_name=api.spell(name) if name else None,
        deprecated=op.deprecation is not None or bool(op.names and not current_names),
        op_list=Path(op.resolved.op_def.location.path).as_posix(),
        library=context.libraries.get(usage.name),
    )


def _cost(profile: Profile) -> Cost:
    nodes = profile.costs.values()
    return Cost(
        profile.source,
        profile.microseconds,
        sum(node.bytes for node in nodes),
        tuple(sorted(nodes, key=lambda node: -node.microseconds)[:_SLOWEST_NODES]),
        tuple(sorted(profile.ran_as, key=lambda each: -each.microseconds)),
    )
