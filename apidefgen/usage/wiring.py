"""Checks that each node gets the inputs that its op and attrs call for.

A runtime whose op has gained an input, or changed a dtype, refuses the graph for this reason.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from apidefgen.diagnostics import counted, quoted
from apidefgen.graphs.model import Graph, LibraryFunction, Node, NodeGroup
from apidefgen.model import ArgDef, DType, OpDef
from apidefgen.usage import rules
from apidefgen.usage.cycles import nodes_after_cycles
from apidefgen.usage.problems import Problem, Problems


class _Tensor(NamedTuple):
    dtype: DType
    is_ref: bool = False

    def accepts(self, given: "_Tensor") -> bool:
        """A ref may stand for a plain tensor, but not the other way round."""
        return given.dtype == self.dtype and (given.is_ref or not self.is_ref)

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
        self._of_ops: dict[tuple[str, int], _Signature] = {}
        self._of_functions = {name: _of_function(each) for name, each in graph.functions.items()}

    def learn(self, op: OpDef, group: NodeGroup) -> None:
        """Works out the signature of the group's nodes, unless a function's caller decides it."""
        inputs, outputs = _runs(op.inputs, op, group), _runs(op.outputs, op, group)
        if inputs is not None and outputs is not None:
            self._of_ops[op.name, id(group.attrs)] = _Signature(inputs, outputs)

    def check(self) -> None:
        self._check_body(self._graph.nodes, {})
        for name, function in self._graph.functions.items():
            self._check_body(function.nodes, function.args)
            self._check_results(name, function)
        if stuck := nodes_after_cycles(self._graph.nodes):
            self._problems.add(Problem(rules.INVALID_INPUT, "", "", "inputs form a cycle"), stuck)

    def _check_body(self, nodes: Sequence[Node], args: Mapping[str, DType | None]) -> None:
        by_name = {node.name: node for node in nodes}
        for node in nodes:
            found = list(self._input_problems(node, by_name, args))
            if by_name[node.name] is not node:
                found.append(Problem(rules.DUPLICATE_NODE, node.op, "", "a name is taken twice"))
            for problem in dict.fromkeys(found):
                is_reachable = self._graph.is_reachable(node)
                self._problems.add(problem, [node.full_name], is_reachable=is_reachable)

    def _check_results(self, name: str, function: LibraryFunction) -> None:
        nodes = {node.name: node for node in function.nodes}
        for result, source in function.returns.items():
            try:
                tensors = self._source(source, nodes, function.args, is_in_function=True)
            except _NoSuchTensorError:
                predicate = "does not exist"
            else:
                given, wanted = tensors[0] if tensors else None, function.results.get(result)
                if not (given and wanted) or given.dtype == wanted:
                    continue
                predicate = f"is {given}, and should be {wanted.name}"
            node = nodes.get(source.partition(":")[0])
            message = f"an output that a function returns {predicate}"
            problem = Problem(rules.INVALID_INPUT, node.op if node else "", "", message)
            is_reachable = name in self._graph.called_functions
            self._problems.add(problem, [f"{source}@{name}"], is_reachable=is_reachable)

    def _input_problems(
        self, node: Node, nodes: Mapping[str, Node], args: Mapping[str, DType | None]
    ) -> Iterator[Problem]:
        def problem(subject: str, predicate: str, suggestion: str = "") -> Problem:
            message = f"op {quoted(node.op)} {predicate}"
            return Problem(rules.INVALID_INPUT, node.op, subject, message, suggestion)

        try:
            sources = [
                self._source(name, nodes, args, is_in_function=bool(node.function))
                for name in node.inputs
            ]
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
            if tensor and not run.tensor.accepts(tensor):
                yield problem(
                    run.arg, f"takes {run.tensor} as {quoted(run.arg)}, and is given {tensor}"
                )

    def _source(
        self,
        name: str,
        nodes: Mapping[str, Node],
        args: Mapping[str, DType | None],
        *,
        is_in_function: bool,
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
        output = parts.pop(0) if is_in_function and parts else None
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
        return self._of_functions.get(node.op) or self._of_ops.get((node.op, id(node.attrs)))


def _runs(args: Sequence[ArgDef], op: OpDef, group: NodeGroup) -> list[_Run] | None:
    runs = []
    for arg in args:
        tensors = group.tensors_of(arg, op)
        if tensors is None:
            return None
        runs += [_Run(arg.name, _Tensor(dtype, arg.is_ref), length) for dtype, length in tensors]
    return runs


def _of_function(function: LibraryFunction) -> _Signature | None:
    """The signature of a node that calls the function by its name."""
    if None in (*function.args.values(), *function.results.values()):
        return None
    inputs, outputs = (
        [_Run(name, _Tensor(dtype), 1) for name, dtype in args.items() if dtype]
        for args in (function.args, function.results)
    )
    return _Signature(inputs, outputs)


def _tensor_at(runs: Sequence[_Run], index: int) -> _Tensor:
    for run in runs:
        if index < run.length:
            return run.tensor
        index -= run.length
    raise _NoSuchTensorError
