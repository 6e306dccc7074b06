"""Checks that each node gets the inputs that its op and attrs require.

A runtime rejects a graph for this reason if its op has another input, or another dtype.
"""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from apidefgen.diagnostics import counted, quoted
from apidefgen.model import ArgDef, DType, OpDef
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Problem
from apidefgen.usage.graphs.model import Graph, LibraryFunction, Node, NodeGroup

#: TensorFlow stores an output's index in 32 bits.
_MAX_INDEX_DIGITS = 9


class _Tensor(NamedTuple):
    """The type of one input or output."""

    dtype: DType
    is_ref: bool = False

    def accepts(self, given: "_Tensor") -> bool:
        """Return whether this input takes the tensor. A ref also counts as a plain tensor."""
        return given.dtype == self.dtype and (given.is_ref or not self.is_ref)

    def __str__(self) -> str:
        return f"a ref to {self.dtype.name}" if self.is_ref else self.dtype.name


class _Repeat(NamedTuple):
    """Consecutive tensors of one arg that have the same type. `length` may be huge."""

    arg: str
    tensor: _Tensor
    length: int


@dataclass(frozen=True)
class NodeType:
    """The types of a node's inputs and outputs."""

    inputs: tuple[_Repeat, ...]
    outputs: tuple[_Repeat, ...]

    @cached_property
    def input_count(self) -> int:
        return sum(each.length for each in self.inputs)

    @cached_property
    def _output_ends(self) -> list[int]:
        return list(accumulate(each.length for each in self.outputs))

    @property
    def output_count(self) -> int:
        return self._output_ends[-1] if self.outputs else 0

    @cached_property
    def _output_ranges(self) -> dict[str | None, range]:
        """Return the positions of each output arg's tensors. The key None has all positions."""
        ranges: dict[str | None, range] = {None: range(self.output_count)}
        for each, end in zip(self.outputs, self._output_ends, strict=True):
            start = ranges[each.arg].start if each.arg in ranges else end - each.length
            ranges[each.arg] = range(start, end)
        return ranges

    def output(self, arg: str | None, index: int) -> _Tensor:
        """Return an output by its index within an arg, or within all. Raise LookupError."""
        position = self._output_ranges[arg][index]
        return self.outputs[bisect_right(self._output_ends, position)].tensor


def node_type(group: NodeGroup, op: OpDef) -> NodeType | None:
    """Return the type of a group's nodes, or None if their attrs do not determine it."""
    inputs, outputs = _repeats(op.inputs, op, group), _repeats(op.outputs, op, group)
    return None if inputs is None or outputs is None else NodeType(inputs, outputs)


class Wiring:
    """The edges of one graph. A node of unknown type accepts and produces any tensors."""

    def __init__(self, graph: Graph, types: Mapping[tuple[str, int], NodeType | None]) -> None:
        """Prepare the checks. `types` has each node type, by its op and the `id` of its attrs."""
        self._graph = graph
        self._op_types = types
        self._function_types = {name: _call_type(each) for name, each in graph.functions.items()}
        self._input_results: dict[Hashable, list[Problem]] = {}

    def problems(self) -> Iterator[tuple[Problem, str, str]]:
        """Yield each problem with the full name of its node, and the function that it is in."""
        for node in self._graph.all_nodes():
            # Large graphs repeat a few patterns of edges, and each is checked only once.
            pattern = self._pattern(node)
            if pattern not in self._input_results:
                self._input_results[pattern] = list(self._input_problems(node))
            for problem in self._input_results[pattern]:
                yield problem, node.full_name, node.function
        for problem, node in self.output_shapes_problems(self._graph.nodes):
            yield problem, node.name, ""
        for name, function in self._graph.functions.items():
            for problem, source in self._result_problems(name, function):
                yield problem, f"{source}@{name}", name

    def output_shapes_problems(self, nodes: Iterable[Node]) -> Iterator[tuple[Problem, Node]]:
        """Yield each of the nodes whose recorded shapes do not fit its outputs."""
        results: dict[Hashable, Problem | None] = {}
        for node in nodes:
            pattern = node.op, id(node.attrs), id(node.annotations)
            if pattern not in results:
                results[pattern] = self._output_shapes_problem(node)
            if problem := results[pattern]:
                yield problem, node

    def has_tensor(self, name: str) -> bool:
        """Return whether the main graph has a tensor such as `logits:0`."""
        try:
            self._tensors(name, "")
        except LookupError:
            return False
        return True

    def is_ref(self, name: str) -> bool:
        """Return whether a tensor of the main graph is a reference to a variable."""
        tensors = self._tensors(name, "") if self.has_tensor(name) else None
        return bool(tensors and tensors[0] and tensors[0].is_ref)

    def _pattern(self, node: Node) -> Hashable:
        """Return a key that is equal for nodes whose inputs have the same problems."""
        function = node.function
        nodes = self._graph.scopes[function]
        args = self._graph.functions[function].args if function else {}
        pattern: list[Hashable] = [node.op, id(node.attrs), bool(function)]
        for name in node.inputs:
            source, colon, output = name.partition(":")
            if source in args:
                pattern.append((args[source], colon, output))
            if found := nodes.get(source):
                pattern.append((found.op, id(found.attrs), colon, output, source in args))
            elif source not in args:
                pattern.append(name[:1] == "^" and (name[1:] in nodes or name[1:] in args))
        return tuple(pattern)

    def _input_problems(self, node: Node) -> Iterator[Problem]:
        def problem(subject: str, predicate: str, suggestion: str = "") -> Problem:
            message = f"op {quoted(node.op)} {predicate}"
            return Problem(rules.INVALID_INPUT, node.op, subject, message, suggestion)

        try:
            sources = [self._tensors(name, node.function) for name in node.inputs]
        except LookupError:
            suggestion = "the graph may be truncated, or the op before it has fewer outputs here"
            yield problem("", "has an input that does not exist", suggestion)
            return
        wanted = self._type_of(node)
        if wanted is None or None in sources:
            return
        given = [tensor for source in sources for tensor in source or ()]
        if len(given) != wanted.input_count:
            count = counted(wanted.input_count, "input")
            yield problem("", f"takes {count}, and is given {len(given):,}")
            return
        inputs = (each for each in wanted.inputs for _ in range(each.length))
        for (arg, expected, _), tensor in zip(inputs, given, strict=True):
            if tensor and not expected.accepts(tensor):
                yield problem(arg, f"takes {expected} as {quoted(arg)}, and is given {tensor}")

    def _output_shapes_problem(self, node: Node) -> Problem | None:
        shapes, own_type = node.annotations.output_shapes, self._type_of(node)
        if shapes is None or own_type is None:
            return None
        if len(shapes) < own_type.output_count:
            predicate = f"has fewer shapes than its {counted(own_type.output_count, 'output')}"
        elif any(size < -1 for dims in shapes[: own_type.output_count] for size in dims or ()):
            predicate = "has a size below -1"
        else:
            return None
        message = f"the attr '_output_shapes' of op {quoted(node.op)} {predicate}"
        return Problem(rules.INVALID_NODE, node.op, "_output_shapes", message, "remove the attr")

    def _result_problems(
        self, name: str, function: LibraryFunction
    ) -> Iterator[tuple[Problem, str]]:
        """Yield each problem with what a function returns, and the tensor that has it."""
        for result in function.results.keys() - function.returns.keys():
            message = "a function does not return one of its results"
            yield Problem(rules.INVALID_INPUT, "", "", message), result
        for result, source in function.returns.items():
            try:
                tensors = self._tensors(source, name)
            except LookupError:
                predicate = "does not exist"
            else:
                given, wanted = tensors[0] if tensors else None, function.results.get(result)
                if not (given and wanted) or given.dtype == wanted:
                    continue
                predicate = f"is {given}, and should be {wanted.name}"
            node = self._graph.scopes[name].get(source.partition(":")[0])
            message = f"an output that a function returns {predicate}"
            yield Problem(rules.INVALID_INPUT, node.op if node else "", "", message), source

    def _tensors(self, name: str, function: str) -> list[_Tensor | None] | None:
        """Return the tensors that an input refers to. Raise LookupError if they do not exist.

        None is a tensor of unknown type, or a list of unknown length. The main graph writes
        `node:index`, and a function writes `arg` or `node:output:index`. A control input, `^node`,
        refers to no tensor.
        """
        nodes = self._graph.scopes[function]
        args = self._graph.functions[function].args if function else {}
        if name.startswith("^"):
            if name[1:] not in nodes and name[1:] not in args:
                raise LookupError
            return []
        source, *parts = name.split(":")
        if source in args and not (source in nodes and parts):
            dtype = args[source]
            if dtype and parts not in ([], ["0"]):
                raise LookupError
            return [_Tensor(dtype)] if dtype else None
        source_type = self._type_of(nodes[source])
        arg = parts.pop(0) if function and parts else None
        if arg is not None and not parts:
            return None  # It is a whole list.
        index = ":".join(parts) if parts else "0"
        if not (index.isascii() and index.isdigit() and len(index) <= _MAX_INDEX_DIGITS):
            raise LookupError
        return [source_type.output(arg, int(index)) if source_type else None]

    def _type_of(self, node: Node) -> NodeType | None:
        return self._function_types.get(node.op) or self._op_types.get((node.op, id(node.attrs)))


def _repeats(args: Sequence[ArgDef], op: OpDef, group: NodeGroup) -> tuple[_Repeat, ...] | None:
    repeats = []
    for arg in args:
        tensors = group.tensors_of(arg, op)
        if tensors is None:
            return None
        repeats += [_Repeat(arg.name, _Tensor(dtype, arg.is_ref), n) for dtype, n in tensors]
    return tuple(repeats)


def _call_type(function: LibraryFunction) -> NodeType | None:
    """Return the type of a node that calls the function by its name, if it is fixed."""
    if None in (*function.args.values(), *function.results.values()):
        return None
    inputs, outputs = (
        tuple(_Repeat(name, _Tensor(dtype), 1) for name, dtype in args.items() if dtype)
        for args in (function.args, function.results)
    )
    return NodeType(inputs, outputs)
