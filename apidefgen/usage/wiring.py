"""Checks that each node gets the inputs that its op and attrs call for.

A runtime whose op has gained an input, or changed a dtype, refuses the graph for this reason.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import counted, quoted
from apidefgen.graphs.model import Graph, Node, NodeGroup
from apidefgen.model import ArgDef, AttrValue, DType, OpDef, Placeholder
from apidefgen.usage import rules
from apidefgen.usage.problems import Problem, Problems


class _Tensor(NamedTuple):
    dtype: DType
    is_ref: bool = False

    def __str__(self) -> str:
        return f"a ref to {self.dtype.name}" if self.is_ref else self.dtype.name


class _Run(NamedTuple):
    """Tensors of one arg that are alike. A length is a number from a file, and may be huge."""

    arg: str
    tensor: _Tensor
    length: int


class _Signature(NamedTuple):
    inputs: Sequence[_Run]
    outputs: Sequence[_Run]


class _NoSuchTensorError(Exception):
    """An input names a node or an output that does not exist."""


class Wiring:
    """The edges of one graph. A node whose signature was never learnt takes and gives anything."""

    def __init__(self, graph: Graph, problems: Problems) -> None:
        self._graph = graph
        self._problems = problems
        self._signatures: dict[tuple[str, int], _Signature] = {}

    def learn(self, op: OpDef, group: NodeGroup) -> None:
        """Works out the signature of the group's nodes, whose attrs must be valid."""
        values = {name: value for name, attr in op.attrs.items() if (value := group.value_of(attr))}
        if not any(isinstance(item, Placeholder) for it in values.values() for item in it.items):
            inputs = [run for arg in op.inputs for run in _runs(arg, values)]
            outputs = [run for arg in op.outputs for run in _runs(arg, values)]
            self._signatures[op.name, id(group.attrs)] = _Signature(inputs, outputs)

    def check(self) -> None:
        self._check_body(self._graph.nodes, {})
        for function in self._graph.functions.values():
            self._check_body(function.nodes, function.args)

    def _check_body(self, nodes: Sequence[Node], args: Mapping[str, DType | None]) -> None:
        by_name = {node.name: node for node in nodes}
        for node in nodes:
            found = list(self._input_problems(node, by_name, args))
            if by_name[node.name] is not node:
                found.append(Problem(rules.DUPLICATE_NODE, node.op, "", "a name is taken twice"))
            for problem in dict.fromkeys(found):
                is_reachable = self._graph.is_reachable(node)
                self._problems.add(problem, [node.full_name], is_reachable=is_reachable)

    def _input_problems(
        self, node: Node, nodes: Mapping[str, Node], args: Mapping[str, DType | None]
    ) -> Iterator[Problem]:
        def problem(subject: str, predicate: str, suggestion: str = "") -> Problem:
            message = f"op {quoted(node.op)} {predicate}"
            return Problem(rules.INVALID_INPUT, node.op, subject, message, suggestion)

        try:
            sources = [self._source(name, node, nodes, args) for name in node.inputs]
        except _NoSuchTensorError:
            suggestion = (
                "the graph may be truncated, or the op that feeds it has fewer outputs here"
            )
            yield problem("", "has an input that does not exist", suggestion)
            return
        signature = self._signature(node)
        given = [tensor for source in sources for tensor in source or ()]
        if signature is None or None in sources:
            return
        expected = sum(run.length for run in signature.inputs)
        if len(given) != expected:
            yield problem("", f"takes {counted(expected, 'input')}, and is given {len(given):,}")
            return
        wanted = (run for run in signature.inputs for _ in range(run.length))
        for run, tensor in zip(wanted, given, strict=True):
            if tensor and (tensor.dtype != run.tensor.dtype or run.tensor.is_ref > tensor.is_ref):
                yield problem(
                    run.arg, f"takes {run.tensor} as {quoted(run.arg)}, and is given {tensor}"
                )

    def _source(
        self, name: str, reader: Node, nodes: Mapping[str, Node], args: Mapping[str, DType | None]
    ) -> list[_Tensor | None] | None:
        """The tensors that an input stands for, with None for what cannot be known.

        A graph writes `node:index`, and a function writes `arg` or `node:output:index`.
        A control input, `^node`, stands for no tensor.
        """
        source, *parts = name.removeprefix("^").split(":")
        if source not in nodes and source not in args:
            raise _NoSuchTensorError
        if name.startswith("^"):
            return []
        if source in args and not (source in nodes and parts):
            dtype = args[source]
            return [_Tensor(dtype)] if dtype else None
        output = parts.pop(0) if reader.function and parts else None
        if output is not None and not parts:
            return None  # It is a whole list.
        index = parts[0] if parts else "0"
        if not (index.isascii() and index.isdigit() and len(index) < 10):
            raise _NoSuchTensorError
        signature = self._signature(nodes[source])
        if signature is None:
            return [None]
        runs = [run for run in signature.outputs if output in (None, run.arg)]
        return [_tensor_at(runs, int(index))]

    def _signature(self, node: Node) -> _Signature | None:
        return self._signatures.get((node.op, id(node.attrs)))


def _runs(arg: ArgDef, values: Mapping[str, AttrValue]) -> Iterator[_Run]:
    type_attr = arg.type_attr or arg.type_list_attr
    dtypes = values[type_attr].items if type_attr else (arg.dtype,)
    length = values[arg.number_attr].items[0] if arg.number_attr else 1
    for dtype in dtypes:
        assert isinstance(dtype, DType)
        assert isinstance(length, int)
        yield _Run(arg.name, _Tensor(dtype, arg.is_ref), max(length, 0))


def _tensor_at(runs: Sequence[_Run], index: int) -> _Tensor:
    for run in runs:
        if index < run.length:
            return run.tensor
        index -= run.length
    raise _NoSuchTensorError
