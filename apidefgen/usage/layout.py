"""Arranges a model's summary as lines and tables, for both the terminal and Markdown."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import counted, first_few
from apidefgen.usage.checks.problems import NAMES_SHOWN
from apidefgen.usage.graphs.model import is_internal_op
from apidefgen.usage.graphs.records import FlatGraph, describe_dims
from apidefgen.usage.results import Cost, LoaderVerdict, ModelUsage, OpUsage

_LOADER_NAMES = {"python": "Python", "cpp": "C++ (as in TensorFlow Serving)"}
_RANKS_SHOWN = 10
_SHAPES_SHOWN = 5
_BAR_WIDTH = 20
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Column(NamedTuple):
    title: str
    cells: Sequence[str]
    is_number: bool = False


class Table(NamedTuple):
    #: Empty for the tables of signatures and ops, whose columns explain them.
    title: str
    columns: Sequence[Column]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


class Section(NamedTuple):
    """The part of the report that describes one model."""

    path: str
    summary: str
    #: Each is a label and its text.
    facts: Sequence[tuple[str, str]]
    tables: Sequence[Table]


def lay_out(model: ModelUsage, *, with_shapes: bool) -> Section:
    """Return the summary line, the facts and the tables of one model."""
    tables = [_signatures_table(model), _ops_table(model.ops)]
    if model.cost:
        tables += _cost_tables(model.ops, model.cost)
    if with_shapes:
        tables.append(_shapes_table(model.ops))
    if with_shapes or not model.ops:
        tables.append(_handles_table(model))
    if model.flat_graph:
        tables.append(_variables_table(model.flat_graph))
    filled = [_without_empty_columns(table) for table in tables if table.rows]
    return Section(model.path, _summary(model), list(_facts(model, with_shapes)), filled)


def _summary(model: ModelUsage) -> str:
    parts = [model.format]
    if model.flat_graph and model.flat_graph.layout != "current":
        parts[0] += f" of {model.flat_graph.layout}"
    if model.ops:
        parts += [counted(len(model.ops), "op")]
    # A run's ops are counted next to the stored ops that they replace, so a sum would be wrong.
    if model.ops and not model.cost:
        parts[-1] += f" in {counted(sum(op.count for op in model.ops), 'node')}"
    if model.functions:
        parts.append(counted(model.functions, "function"))
    return f"{', '.join(parts)}. {_verdict(model)}".rstrip()


def _verdict(model: ModelUsage) -> str:
    """Return a sentence that says whether the model loads and runs, and what was not checked."""
    on_runtime = f" on TensorFlow {model.runtime}" if model.runtime else ""
    not_checked = f"(not checked: {'; '.join(model.not_checked)})"
    if model.loads is None and model.runs is False:
        return f"It would not run{on_runtime}."
    if model.loads is None:
        return f"Whether it would load is unknown {not_checked}." if model.not_checked else ""
    if not model.loads:
        return f"It would not load{on_runtime}."
    if model.runs is False:
        return f"It would load{on_runtime}, but would not run."
    if model.runs is None:
        return f"It would load{on_runtime}, but whether it would run is unknown {not_checked}."
    return f"It would load and run{on_runtime} {not_checked}."


def _loader_verdict(loader: LoaderVerdict) -> str:
    if loader.loads is False:
        outcome = "does not load"
    elif loader.loads is None:
        outcome = "may not load" if loader.runs is None else "does not run"
    else:
        outcome = {
            True: "loads and runs",
            False: "loads, but does not run",
            None: "loads, but may not run",
        }[loader.runs]
    return f"With {_LOADER_NAMES[loader.name]}, it {outcome}."


def _releases(model: ModelUsage) -> str:
    """Return sentences that say which release wrote the model, and which ones load it."""
    sentences = [f"Written by TensorFlow {model.produced_by}."] if model.produced_by else []
    if oldest := model.needs_tensorflow:
        newest, reason = model.last_tensorflow, model.needs_tensorflow_because
        if reason:
            sentences.append(f"Needs {oldest} or later, because of {reason}.")
        else:
            sentences.append(f"Loads on {oldest}, the oldest release that is built in.")
        if newest:
            sentences.append(f"The last release that loads it is {newest}.")
    return " ".join(sentences)


def _facts(model: ModelUsage, with_shapes: bool) -> Iterator[tuple[str, str]]:
    if len({(each.loads, each.runs) for each in model.loaders}) > 1 or len(model.loaders) == 1:
        yield "Loaders", " ".join(map(_loader_verdict, model.loaders))
    if releases := _releases(model):
        yield "Releases", releases
    if model.tags:
        yield "Tags", "; ".join(",".join(tags) or "none" for tags in model.tags)
    sources = Counter(op.library or op.op_list for op in model.ops if op.op_list)
    if sources:
        needs = (f"{name} ({counted(count, 'op')})" for name, count in sources.most_common())
        yield "Needs", ", ".join(needs)
    if model.cost:
        total = _duration(model.cost.microseconds)
        if model.cost.bytes:  # Some profiles do not record memory.
            total += f" and {_size(model.cost.bytes)}"
        yield "Cost", f"{total}, from the {model.cost.source}"
    if model.format == "CppShapeInferenceResult":
        yield "Shape", describe_dims(model.shape)
    if with_shapes and model.ops and not (model.flat_graph or any(op.shapes for op in model.ops)):
        yield "Shapes", "none are recorded; export the graph with add_shapes=True"
    if graph := model.flat_graph:
        if graph.layout != "current":
            return  # The old layout has none of these fields.
        state = (f"{name} ({', '.join(keys)})" for name, keys in graph.updater_state.items())
        yield "Placeholders", ", ".join(graph.placeholders) or "none"
        yield "Loss variables", ", ".join(graph.loss_variables) or "none"
        yield "Training config", "yes" if graph.has_training_config else "no"
        yield "Updater state", ", ".join(state) or "none"


def _ops_table(ops: Sequence[OpUsage]) -> Table:
    sources = [op.library or op.op_list or "" for op in ops]
    columns = [
        Column("Op", [op.name for op in ops]),
        Column("Nodes", [f"{op.count:,}" for op in ops], is_number=True),
        Column("Dtypes", [", ".join(op.dtypes) for op in ops]),
        Column("Probably TensorFlow's", [op.tensorflow_op or "" for op in ops]),
        Column("Python name", [op.python_name or "" for op in ops]),
        # A single source is already named above the table.
        Column("From", sources if len(set(sources) - {""}) > 1 else [""] * len(ops)),
        Column("Note", [_note(op) for op in ops]),
    ]
    return Table("", columns)


def _note(op: OpUsage) -> str:
    if op.in_runtime is False:
        return "not in the runtime"
    if op.in_runtime and is_internal_op(op.name):
        return "internal"
    return "deprecated" if op.deprecated else ""


def _signatures_table(model: ModelUsage) -> Table:
    rows = [
        (signature.name, role, value)
        for signature in model.signatures
        for role, values in (("input", signature.inputs), ("output", signature.outputs))
        for value in values
    ]
    columns = [
        Column("Signature", [name for name, _, _ in rows]),
        Column("Role", [role for _, role, _ in rows]),
        Column("Name", [value.name for _, _, value in rows]),
        Column("Dtype", [value.dtype or "" for _, _, value in rows]),
        Column("Shape", [describe_dims(value.shape) for _, _, value in rows]),
    ]
    return Table("", columns)


def _cost_tables(ops: Sequence[OpUsage], cost: Cost) -> Iterator[Table]:
    if not ops:
        times = {node.name: node.microseconds for node in cost.slowest_nodes}
        yield _ranking("Time", "Node", times, cost.microseconds, _duration)
        return
    times = {op.name: op.microseconds or 0 for op in ops}
    yield _ranking("Time", "Op", times, cost.microseconds, _duration)
    yield _ranking("Memory", "Op", {op.name: op.bytes or 0 for op in ops}, cost.bytes, _size)
    groups = cost.ran_as
    shares = [_share(each.microseconds, cost.microseconds) for each in groups]
    columns = [
        Column("Stored op", [each.op for each in groups]),
        Column("Ran as", [each.ran_as for each in groups]),
        Column("Share", shares, is_number=True),
        Column("Nodes", [first_few(each.nodes, NAMES_SHOWN) for each in groups]),
    ]
    yield Table("Nodes that ran as another op", columns)


def _ranking(
    title: str, noun: str, amounts: dict[str, int], total: int, show: Callable[[int], str]
) -> Table:
    ranked = [
        (name, amount) for name, amount in Counter(amounts).most_common(_RANKS_SHOWN) if amount
    ]
    if rest := total - sum(amount for _, amount in ranked):
        ranked.append(("(the rest)", rest))
    columns = [
        Column(noun, [name for name, _ in ranked]),
        Column(title, [show(amount) for _, amount in ranked], is_number=True),
        Column("Share", [_share(amount, total) for _, amount in ranked], is_number=True),
        Column("", [_bar(amount / total) for _, amount in ranked]),
    ]
    return Table(f"{title} by {noun.lower()}", columns)


def _shapes_table(ops: Sequence[OpUsage]) -> Table:
    shapes = {op.name: [describe_dims(dims) for dims in op.shapes] for op in ops if op.shapes}
    shown = [first_few(each, _SHAPES_SHOWN) for each in shapes.values()]
    return Table("Output shapes", [Column("Op", list(shapes)), Column("Shapes", shown)])


def _handles_table(model: ModelUsage) -> Table:
    handles = model.handles
    columns = [
        Column("Name", [each.name for each in handles]),
        Column("Kind", [each.kind for each in handles]),
        Column("Dtype", [each.dtype or "not recorded" for each in handles]),
        Column("Shape", [describe_dims(each.shape) if each.dtype else "" for each in handles]),
        Column("Function", [each.function or "" for each in handles]),
    ]
    return Table("Handles", columns)


def _variables_table(graph: FlatGraph) -> Table:
    # An array is only a node's result, so it is listed only if it has a shape.
    variables = [it for it in graph.variables if it.kind != "array" or it.shape is not None]
    columns = [
        Column("Name", [each.name for each in variables]),
        Column("Kind", [each.kind or "" for each in variables]),
        Column("Dtype", [each.dtype or "" for each in variables]),
        Column("Shape", [describe_dims(each.shape) for each in variables]),
    ]
    return Table("Variables", columns)


def _without_empty_columns(table: Table) -> Table:
    first, *others = table.columns
    return table._replace(columns=[first, *(column for column in others if any(column.cells))])


def _share(amount: int, total: int) -> str:
    return f"{amount / total:.1%}" if total else ""


def _bar(share: float) -> str:
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()


def _duration(microseconds: int) -> str:
    return f"{microseconds:,} µs"


def _size(number: int) -> str:
    for unit, size in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if number >= size:
            return f"{number / size:,.1f} {unit}"
    return f"{number} B"
