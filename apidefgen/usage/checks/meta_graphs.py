"""Checks what only the loaders of SavedModels require of a graph, such as sound signatures."""

from collections.abc import Iterator

from apidefgen.diagnostics import quoted
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Effect, Effects, Problem, Problems
from apidefgen.usage.checks.reach import with_index
from apidefgen.usage.checks.structure import source_node
from apidefgen.usage.checks.wiring import Wiring
from apidefgen.usage.graphs.model import Graph
from apidefgen.usage.graphs.records import Signature
from apidefgen.usage.options import Loader


def check_meta_graph(graph: Graph, wiring: Wiring, problems: Problems) -> None:
    """Add the problems with the signatures, the loader's nodes and the functions."""
    python = Effect.PREVENTS_LOADING if graph.meta.python_reads("") else Effect.NONE
    for problem in _loader_problems(graph, wiring):
        problems.add(problem, Effects(python, Effect.PREVENTS_LOADING))
    # Python makes a function of each signature as it loads. C++ waits until one is called.
    effects = Effects(python, Effect.PREVENTS_RUNNING)
    for signature in graph.meta.signatures:
        for problem, loaders in _signature_problems(signature, wiring):
            problems.add(problem, effects.only_for(*loaders))
    # Python imports each function like a main graph.
    for problem, node in wiring.output_shapes_problems(graph.all_nodes()):
        if node.function:
            problems.add(problem, Effects(python=Effect.PREVENTS_LOADING), [node.full_name])
    _check_recursion(graph, problems)


def _loader_problems(graph: Graph, wiring: Wiring) -> Iterator[Problem]:
    """Yield the problems with the nodes that the loader runs, and the tensors that it feeds."""
    meta = graph.meta
    nodes, tensors = list(meta.init_ops or ()), [asset.tensor for asset in meta.assets]
    if meta.init_ops is not None and len(nodes) != 1:
        message = f"the loader needs exactly one init op, and the model names {len(nodes)}"
        yield Problem(rules.INVALID_SAVED_MODEL, "", "", message, "join them with tf.group")
    if meta.restore_op or meta.filename_tensor:
        nodes.append(meta.restore_op)
        tensors.append(meta.filename_tensor)
    for name in nodes:
        node = graph.scopes[""].get(source_node(name))
        if node is None or node.op == "Placeholder":
            predicate = "is a placeholder" if node else "does not exist"
            message = f"the loader must run the node {quoted(name)}, which {predicate}"
            yield Problem(rules.INVALID_SAVED_MODEL, "", name, message)
    for name in tensors:
        if not wiring.has_tensor(name):
            message = f"the loader must feed the tensor {quoted(name)}, which does not exist"
            yield Problem(rules.INVALID_SAVED_MODEL, "", name, message)


def _signature_problems(
    signature: Signature, wiring: Wiring
) -> Iterator[tuple[Problem, list[Loader]]]:
    """Yield each problem of a signature, with the loaders that fail on it."""

    def problem(predicate: str, suggestion: str = "") -> Problem:
        message = f"the signature {quoted(signature.name)} {predicate}"
        return Problem(rules.INVALID_SAVED_MODEL, "", signature.name, message, suggestion)

    inputs = [with_index(it) for value in signature.inputs for it in value.tensors]
    outputs = [with_index(it) for value in signature.outputs for it in value.tensors]
    for tensor in (*inputs, *outputs):
        if not wiring.has_tensor(tensor):
            yield problem(f"names the tensor {quoted(tensor)}, which does not exist"), list(Loader)
    if len(set(inputs)) < len(inputs):
        yield problem("feeds one tensor from two inputs"), list(Loader)
    if not outputs:
        yield problem("has no outputs", "return some tensor"), [Loader.CPP]
    suggestion = "return tf.identity of it instead"
    for tensor in sorted(set(inputs).intersection(outputs)):
        yield problem(f"returns its own input {quoted(tensor)}", suggestion), [Loader.CPP]
    for tensor in filter(wiring.is_ref, outputs):
        predicate = f"returns {quoted(tensor)}, a reference to a variable"
        yield problem(predicate, suggestion), [Loader.PYTHON]


def _check_recursion(graph: Graph, problems: Problems) -> None:
    recursive = graph.functions.keys() - graph.functions_in_call_order
    problem = Problem(rules.INVALID_SAVED_MODEL, "", "", "functions call each other in a cycle")
    for name in sorted(recursive):
        for node in graph.functions[name].nodes:
            if recursive.intersection(graph.callees(node)):
                # The C++ loader rejects only a function that has itself as an op.
                cpp = Effect.PREVENTS_LOADING if node.op == name else Effect.NONE
                problems.add(problem, Effects(Effect.PREVENTS_LOADING, cpp), [node.full_name])
