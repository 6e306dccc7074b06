"""Finds the nodes whose inputs lead in a circle."""

from collections import defaultdict
from collections.abc import Sequence

from apidefgen.graphs.model import Node

#: The one edge that may lead back is that of a loop in TensorFlow 1's style.
_LOOP_HEADS, _LOOP_TAILS = ("Merge", "RefMerge", "_XlaMerge"), ("NextIteration", "RefNextIteration")


def nodes_after_cycles(nodes: Sequence[Node]) -> list[str]:
    """The nodes that can never run, since they wait for themselves or for one that does."""
    ops = {node.name: node.op for node in nodes}
    waits_for: dict[str, set[str]] = {}
    readers: dict[str, list[str]] = defaultdict(list)
    for node in nodes:
        sources = {name.removeprefix("^").partition(":")[0] for name in node.inputs} & ops.keys()
        if node.op in _LOOP_HEADS:
            sources = {name for name in sources if ops[name] not in _LOOP_TAILS}
        waits_for[node.name] = sources
        for source in sources:
            readers[source].append(node.name)
    ready = [name for name, sources in waits_for.items() if not sources]
    while ready:
        done = ready.pop()
        for reader in readers[done]:
            waits_for[reader].discard(done)
            if not waits_for[reader]:
                ready.append(reader)
    return [name for name, sources in waits_for.items() if sources]
