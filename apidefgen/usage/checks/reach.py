"""Finds the nodes that run when a model is loaded and when it is served."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from apidefgen.usage.checks.problems import Effect, Effects
from apidefgen.usage.checks.structure import LOOP_TAILS, source_node
from apidefgen.usage.graphs.model import Graph, MetaInfo, Node
from apidefgen.usage.graphs.records import Signature
from apidefgen.usage.runtimes.runtime import Runtime


class Step(NamedTuple):
    """One run of the main graph, such as restoring the variables or calling a signature."""

    #: The tensors and nodes that the caller asks for.
    targets: Sequence[str]
    #: The tensors that the caller supplies, each with its index.
    feeds: frozenset[str] = frozenset()

    def nodes(self, graph: Graph) -> list[Node]:
        """Return the main graph's nodes that run, each after its inputs."""
        return _needed_nodes(graph.scopes[""], self.targets, self.feeds)


def restore_step(meta: MetaInfo) -> Step:
    return Step([meta.restore_op], init_step(meta).feeds | {with_index(meta.filename_tensor)})


def init_step(meta: MetaInfo) -> Step:
    return Step(meta.init_ops or (), frozenset(with_index(each.tensor) for each in meta.assets))


def signature_step(signature: Signature) -> Step:
    return Step(
        [tensor for value in signature.outputs for tensor in value.tensors],
        frozenset(with_index(tensor) for value in signature.inputs for tensor in value.tensors),
    )


def serving_steps(graph: Graph) -> list[Step]:
    """Return steps that together run what any signature does. Without signatures, that is all."""
    if not graph.meta.signatures:
        return [Step(list(graph.scopes[""]))]
    targets_by_feeds: dict[frozenset[str], list[str]] = defaultdict(list)
    for step in map(signature_step, graph.meta.signatures):
        targets_by_feeds[step.feeds] += step.targets
    return [Step(targets, feeds) for feeds, targets in targets_by_feeds.items()]


def with_index(tensor: str) -> str:
    """Return `node:0` for `node`, which is short for it."""
    return tensor if ":" in tensor else f"{tensor}:0"


class Execution(NamedTuple):
    """The nodes that some steps run, with those of the functions that they call."""

    nodes: Mapping[int, Node]
    #: The `id` of each node that runs outside the functions that XLA compiles.
    with_kernel: set[int]
    uses_xla: bool

    def runs(self, node: Node) -> bool:
        return id(node) in self.nodes


class Reach:
    """The nodes that run at each stage of a model's life, and what their failure would mean."""

    def __init__(self, graph: Graph, runtime: Runtime) -> None:
        self._graph = graph
        self._runtime = runtime
        self._live_nodes: dict[str, list[Node]] = {}
        #: Restoring the variables, and running the init op.
        self.loading = self._execute([restore_step(graph.meta), init_step(graph.meta)])
        #: Calling any signature.
        self.serving = self._execute(serving_steps(graph))
        self.saving = self._execute([Step([graph.meta.save_tensor])])

    def runs(self, node: Node) -> bool:
        """Return whether loading or serving runs the node."""
        return self.serving.runs(node) or self.loading.runs(node)

    def needs_kernel(self, node: Node) -> bool:
        """Return whether loading or serving runs the node outside the functions of XLA."""
        return id(node) in self.serving.with_kernel or id(node) in self.loading.with_kernel

    def if_it_fails(self, node: Node) -> Effects:
        """Return the effects of a node that fails whenever it runs."""
        return self._effects(node, Effect.PREVENTS_LOADING, Effect.PREVENTS_RUNNING)

    def if_it_may_fail(self, node: Node) -> Effects:
        """Return the effects of a node that fails only on some machines."""
        return self._effects(node, Effect.MAY_PREVENT_LOADING, Effect.MAY_PREVENT_RUNNING)

    def _effects(self, node: Node, in_loading: Effect, in_serving: Effect) -> Effects:
        if not self.runs(node):
            return Effects()
        meta = self._graph.meta
        effect = in_loading if meta.is_saved_model and self.loading.runs(node) else in_serving
        return Effects(effect if meta.python_reads(node.function) else Effect.NONE, effect)

    def live_nodes(self, name: str) -> Sequence[Node]:
        """Return what remains of a function after TensorFlow has pruned it, in order."""
        if name not in self._live_nodes:
            function = self._graph.functions[name]
            stateful = [node.name for node in function.nodes if self._is_stateful(node)]
            roots = [*stateful, *function.control_returns, *function.returns.values()]
            self._live_nodes[name] = _needed_nodes(self._graph.scopes[name], roots, frozenset())
        return self._live_nodes[name]

    def _is_stateful(self, node: Node) -> bool:
        op = self._runtime.op_def(node.op)
        return op is None or op.is_stateful

    def _execute(self, steps: Iterable[Step]) -> Execution:
        graph = self._graph
        nodes: dict[int, Node] = {}
        with_kernel: set[int] = set()
        visited: set[tuple[str, bool]] = set()  # Each function, and whether XLA compiles it there.
        pending = [(node, False) for step in steps for node in step.nodes(graph)]
        while pending:
            node, is_compiled = pending.pop()
            nodes[id(node)] = node
            if not is_compiled:
                with_kernel.add(id(node))
            for name in graph.callees(node):
                compiles = is_compiled or node.annotations.must_compile
                compiles = compiles or graph.functions[name].must_compile
                if (name, compiles) not in visited:
                    visited.add((name, compiles))
                    pending += [(each, compiles) for each in self.live_nodes(name)]
        return Execution(nodes, with_kernel, any(compiles for _, compiles in visited))


def _needed_nodes(
    nodes: Mapping[str, Node], targets: Sequence[str], feeds: frozenset[str]
) -> list[Node]:
    """Return the targets' nodes and all that they depend on, up to the fed tensors, in order."""
    ordered: list[Node] = []
    seen: set[str] = set()
    # A name is an input to visit. A node comes off the stack once its inputs have been visited.
    pending: deque[str | Node] = deque(reversed(targets))
    while pending:
        item = pending.pop()
        if not isinstance(item, str):
            ordered.append(item)
            continue
        name = source_node(item)
        if name in seen or name not in nodes or (feeds and _is_fed(item, nodes[name], feeds)):
            continue
        seen.add(name)
        node = nodes[name]
        pending.append(node)
        if node.op in LOOP_TAILS:
            pending.extendleft(node.inputs)  # The body of a loop must come after its head.
        else:
            pending += reversed(node.inputs)
    return ordered


def _is_fed(tensor: str, node: Node, feeds: frozenset[str]) -> bool:
    # Feeding a placeholder also satisfies the control inputs that name it.
    return with_index(node.name if node.op.startswith("Placeholder") else tensor) in feeds
