"""Finds the nodes that run when a model is loaded and when it is served."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from apidefgen.usage.checks.structure import source_node
from apidefgen.usage.graphs.model import Graph, Node
from apidefgen.usage.runtimes.runtime import Runtime


class Execution:
    """The nodes that run for some targets in the main graph, with those of the functions called."""

    def __init__(self, graph: Graph, runtime: Runtime) -> None:
        self._graph = graph
        self._runtime = runtime
        #: Each function that was visited, and whether XLA compiles it there.
        self._visited: set[tuple[str, bool]] = set()
        self._nodes: set[int] = set()
        self._with_kernel: set[int] = set()

    def __contains__(self, node: Node) -> bool:
        return id(node) in self._nodes

    def needs_kernel(self, node: Node) -> bool:
        """Return whether the node runs outside the functions that XLA compiles."""
        return id(node) in self._with_kernel

    @property
    def uses_xla(self) -> bool:
        return any(is_compiled for _, is_compiled in self._visited)

    def run(self, targets: Iterable[str], feeds: Collection[str] = ()) -> None:
        """Add the nodes that the targets need, when the caller supplies the fed tensors."""
        pending = [(node, False) for node in self._ancestors("", targets, feeds)]
        while pending:
            node, is_compiled = pending.pop()
            self._nodes.add(id(node))
            if not is_compiled:
                self._with_kernel.add(id(node))
            for name in self._graph.callees(node):
                compiles = is_compiled or node.annotations.must_compile
                compiles = compiles or self._graph.functions[name].must_compile
                if (name, compiles) not in self._visited:
                    self._visited.add((name, compiles))
                    pending += [(each, compiles) for each in self._live_nodes(name)]

    def _live_nodes(self, name: str) -> Iterator[Node]:
        """Yield the nodes that remain in a function after TensorFlow has pruned it."""
        function = self._graph.functions[name]
        stateful = [node.name for node in function.nodes if self._is_stateful(node)]
        roots = [*function.returns.values(), *function.control_returns, *stateful]
        return self._ancestors(name, roots, ())

    def _is_stateful(self, node: Node) -> bool:
        op = self._runtime.op_def(node.op)
        return op is None or op.is_stateful

    def _ancestors(
        self, function: str, targets: Iterable[str], feeds: Collection[str]
    ) -> Iterator[Node]:
        """Yield the targets' nodes and all that they depend on, up to the fed tensors."""
        nodes, pending, seen = self._graph.scopes[function], list(targets), set()
        while pending:
            tensor = pending.pop()
            name = source_node(tensor)
            if name in nodes and name not in seen and not (feeds and _with_index(tensor) in feeds):
                seen.add(name)
                pending += nodes[name].inputs
                yield nodes[name]


class Reach(NamedTuple):
    """The nodes that run at each stage of a model's life."""

    #: Restoring the variables, and running the init op.
    loading: Execution
    #: Calling any signature. Without signatures, any node of the main graph may be run.
    serving: Execution
    saving: Execution

    def needs_kernel(self, node: Node) -> bool:
        """Return whether loading or serving runs the node outside the functions of XLA."""
        return self.serving.needs_kernel(node) or self.loading.needs_kernel(node)


def find_reach(graph: Graph, runtime: Runtime) -> Reach:
    reach, meta = Reach(*(Execution(graph, runtime) for _ in Reach._fields)), graph.meta
    reach.loading.run([meta.restore_op, *meta.init_ops])
    reach.saving.run([meta.save_tensor])
    outputs_by_feeds: dict[frozenset[str], list[str]] = defaultdict(list)
    for signature in meta.signatures:
        feeds = frozenset(_with_index(it) for value in signature.inputs for it in value.tensors)
        outputs_by_feeds[feeds] += [it for value in signature.outputs for it in value.tensors]
    for feeds, outputs in outputs_by_feeds.items():
        reach.serving.run(outputs, feeds)
    if not meta.signatures:
        reach.serving.run(graph.scopes[""])
    return reach


def _with_index(tensor: str) -> str:
    """Return `node:0` for `node`, which is short for it."""
    return tensor if ":" in tensor else f"{tensor}:0"
