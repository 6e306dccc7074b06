"""Follows variables, tables and constant strings to the nodes that use them, through calls.

Each function is traced once, in terms of its arguments. A call then replaces those by what it
passes, so the work does not grow with the number of paths through the calls.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, TypeAlias

from apidefgen.usage.checks.portability import reads_files
from apidefgen.usage.checks.reach import Reach, Step, with_index
from apidefgen.usage.graphs.model import Graph, Node
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime

#: The ops that create something which must be initialized before it is read.
STATE_KINDS = {
    **dict.fromkeys(["Variable", "VariableV2", "VarHandleOp"], "variable"),
    **dict.fromkeys(["HashTable", "HashTableV2", "AnonymousHashTable"], "lookup table"),
    **dict.fromkeys(["Iterator", "IteratorV2"], "iterator"),
}
#: The variables of TensorFlow 1, whose output is a reference and not a handle.
REF_VARIABLES = ("Variable", "VariableV2")
_RESTORE_OPS = ("Restore", "RestoreSlice", "RestoreV2")
#: By op, the position of the input that it initializes.
_WRITTEN_INPUTS = {
    "Assign": 0,
    "AssignVariableOp": 0,
    "DeserializeIterator": 0,
    "InitializeTable": 0,
    "InitializeTableFromDataset": 0,
    "InitializeTableFromTextFile": 0,
    "InitializeTableFromTextFileV2": 0,
    "InitializeTableV2": 0,
    "LookupTableImport": 0,
    "LookupTableImportV2": 0,
    "MakeIterator": 1,
}
_TESTING_OPS = ("IsVariableInitialized", "VarIsInitializedOp", "IteratorToStringHandle")
_IGNORING_OPS = ("DestroyResourceOp", "LookupTableSize", "LookupTableSizeV2")
#: Each output of these is their first input that can be traced.
_FORWARDING_OP = re.compile(
    r"(?:Ref)?(?:Enter|Exit|Identity|Merge|NextIteration|Switch)|PlaceholderWithDefault"
)
#: By op, the position of the input that becomes the first argument of its functions.
_FIRST_ARGUMENTS = {
    **dict.fromkeys(["PartitionedCall", "StatefulPartitionedCall", "While", "StatelessWhile"], 0),
    **dict.fromkeys(["If", "StatelessIf", "Case", "StatelessCase"], 1),
}
_INDEX = re.compile(r"[0-9]{1,9}")
_PATH_ARG = re.compile(r"file|path|pattern|prefix")


class Source(NamedTuple):
    """The output of a node that a tensor comes from: state, a constant or a restored tensor."""

    function: str
    node: str
    output: int = 0


#: A number is the position of an argument of the function that is being traced. None is a tensor
#: that is fed or computed.
_Origin: TypeAlias = Source | int | None


class Action(Enum):
    READ = auto()
    WRITE = auto()
    #: The node asks whether the state is initialized, so the reads after it may be skipped.
    TEST = auto()
    #: The node may read the state or initialize it, like a custom op.
    UNKNOWN = auto()
    OPEN_FILE = auto()
    RESTORE = auto()


class Use(NamedTuple):
    """One thing that a node does with traced tensors."""

    action: Action
    user: Source
    #: The state, the file's path, or the keys to restore.
    subject: _Origin
    #: What is written, or the slices to restore.
    value: _Origin = None


class _Trace(NamedTuple):
    #: In order, and without repetitions.
    uses: Sequence[Use]
    results: Sequence[_Origin]


class Tracer:
    """Lists what the steps of one graph do with its state and its files."""

    def __init__(self, graph: Graph, runtime: Runtime, reach: Reach) -> None:
        self._graph = graph
        self._runtime = runtime
        self._reach = reach
        self._functions: dict[str, _Trace] = {}
        self.file_ops = set(filter(reads_files, graph.groups))

    def uses(self, step: Step) -> Sequence[Use]:
        """Return the uses in an order in which they can happen."""
        nodes = step.nodes(self._graph)
        untraced = self._graph.functions_called_by(nodes) - self._functions.keys()
        for name in sorted(untraced & self._call_order.keys(), key=self._call_order.__getitem__):
            function = self._graph.functions[name]
            scope = _Scope(self._graph, name, frozenset())
            uses = self._trace(self._reach.live_nodes(name), scope)
            results = [scope.origin(function.returns.get(each, "")) for each in function.results]
            self._functions[name] = _Trace(uses, results)
        return self._trace(nodes, _Scope(self._graph, "", step.feeds))

    def node(self, origin: _Origin) -> Node | None:
        """Return the node that a tensor comes from, if that is known."""
        if isinstance(origin, Source):
            return self._graph.scopes[origin.function][origin.node]
        return None

    @cached_property
    def _call_order(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self._graph.functions_in_call_order)}

    def _trace(self, nodes: Iterable[Node], scope: "_Scope") -> list[Use]:
        uses: list[Use] = []
        for node in nodes:
            inputs = [scope.origin(each) for each in node.inputs if not each.startswith("^")]
            if self._graph.callees(node):
                scope.outputs[node.name] = self._call(node, inputs, uses)
            elif node.op in STATE_KINDS or node.string_tensor:
                scope.outputs[node.name] = [Source(node.function, node.name)]
            elif node.op == "IdentityN":
                scope.outputs[node.name] = inputs
            elif _FORWARDING_OP.fullmatch(node.op) and not self._reads_ref(node, inputs):
                first = next((each for each in inputs if each is not None), None)
                scope.outputs[node.name] = [first, first]
            else:
                uses += self._uses_of(node, inputs)
        return list(dict.fromkeys(uses))

    def _reads_ref(self, node: Node, inputs: Sequence[_Origin]) -> bool:
        """Return whether the node turns a reference into the variable's value."""
        source = self.node(inputs[0]) if inputs else None
        return bool(source and source.op in REF_VARIABLES) and not node.op.startswith("Ref")

    def _uses_of(self, node: Node, inputs: Sequence[_Origin]) -> Iterator[Use]:
        user = Source(node.function, node.name)
        if node.op in self.file_ops and (op := self._runtime.op_def(node.op)):
            for arg, origin in zip(op.inputs, inputs, strict=False):
                if _PATH_ARG.search(arg.name):
                    yield Use(Action.OPEN_FILE, user, origin)
        if node.op in _RESTORE_OPS:
            keys, slices, *_ = *inputs[1:], None, None
            yield Use(Action.RESTORE, user, keys, slices)
        if node.op in _IGNORING_OPS:
            return
        for position, origin in enumerate(inputs):
            if position == _WRITTEN_INPUTS.get(node.op):
                yield Use(Action.WRITE, user, origin, inputs[-1])
            elif self._may_be_state(origin, node):
                yield Use(_action_of(node.op), user, origin)

    def _may_be_state(self, origin: _Origin, user: Node) -> bool:
        if origin is None:
            return False
        if isinstance(origin, int):
            return self._arg_is_handle[user.function][origin]
        return self._graph.scopes[origin.function][origin.node].op in STATE_KINDS

    @cached_property
    def _arg_is_handle(self) -> Mapping[str, Sequence[bool]]:
        return {
            name: [dtype == "DT_RESOURCE" for dtype in function.args.values()]
            for name, function in self._graph.functions.items()
        }

    def _call(self, node: Node, inputs: Sequence[_Origin], uses: list[Use]) -> Sequence[_Origin]:
        """Add the uses in the functions that a node calls, and return the node's outputs."""
        first = 0 if node.op in self._graph.functions else _FIRST_ARGUMENTS.get(node.op)
        results: Sequence[_Origin] = ()
        for name in self._graph.callees(node):
            handles = [it for it in inputs if self._may_be_state(it, node)]
            arguments = self._captured(name, handles) if first is None else inputs[first:]
            if arguments is None or name not in self._functions:
                user = Source(node.function, node.name)
                uses += (Use(Action.UNKNOWN, user, handle) for handle in handles)
                continue
            trace = self._functions[name]
            for action, user, subject, value in trace.uses:
                uses.append(
                    Use(action, user, _passed(subject, arguments), _passed(value, arguments))
                )
            results = [_passed(each, arguments) for each in trace.results]
        if node.op.endswith("While"):
            # A loop cannot replace a handle, but it may replace a string.
            return [it if self._may_be_state(it, node) else None for it in inputs]
        return () if first is None else results

    def _captured(self, function: str, handles: Sequence[_Origin]) -> list[_Origin] | None:
        """Return the arguments of a function that an op such as `MapDataset` calls, if known.

        Each such op arranges the arguments in its own way, but keeps the handles in order.
        """
        is_handle = self._arg_is_handle[function]
        if sum(is_handle) != len(handles):
            return None
        remaining = iter(handles)
        return [next(remaining) if each else None for each in is_handle]


def _action_of(op: str) -> Action:
    """Return what an op does with state that it is given, other than initializing it."""
    if op in _TESTING_OPS:
        return Action.TEST
    return Action.READ if table.is_tensorflow_op(op) else Action.UNKNOWN


def _passed(origin: _Origin, arguments: Sequence[_Origin]) -> _Origin:
    """Return the origin in the caller of something that has an origin in the function."""
    if not isinstance(origin, int):
        return origin
    return arguments[origin] if origin < len(arguments) else None


class _Scope:
    """The origins of the tensors of one function, or of the main graph."""

    def __init__(self, graph: Graph, function: str, feeds: frozenset[str]) -> None:
        self._graph = graph
        self._function = function
        self._feeds = feeds
        #: By node, the origin of each output.
        self.outputs: dict[str, Sequence[_Origin]] = {}
        self._args: dict[str, int] = {}
        if function:
            self._args = {name: index for index, name in enumerate(graph.functions[function].args)}

    def origin(self, tensor: str) -> _Origin:
        """Return the origin of `node:index`, or in a function of `arg` or `node:output:index`."""
        if tensor in self._args:
            return self._args[tensor]
        name, *parts = tensor.split(":")
        node = self._graph.scopes[self._function].get(name)
        if node is None or with_index(tensor) in self._feeds:
            return None
        index = int(parts[-1]) if parts and _INDEX.fullmatch(parts[-1]) else 0
        if node.op in _RESTORE_OPS:
            return Source(self._function, name, index)
        if (called := self._graph.functions.get(node.op)) and parts and parts[0] in called.results:
            index = list(called.results).index(parts[0])
        outputs = self.outputs.get(name, ())
        return outputs[index] if index < len(outputs) else None
