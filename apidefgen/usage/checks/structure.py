"""Checks the parts of a graph that are valid or invalid on every runtime."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.usage import rules
from apidefgen.usage.checks.problems import Problem
from apidefgen.usage.graphs.model import Graph, Node
from apidefgen.usage.options import Loader

#: Names that start with `_` are reserved for the nodes that the runtime adds.
_NODE_NAME = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*")
#: A loop in TensorFlow 1's style has the only kind of edge that may lead back.
_LOOP_HEADS, LOOP_TAILS = ("Merge", "RefMerge", "_XlaMerge"), ("NextIteration", "RefNextIteration")
_CYCLE = Problem(rules.INVALID_INPUT, "", "", "inputs form a cycle")
_DEVICE_PART = re.compile(
    r"job:(?P<job>[^:]*)|replica:(?P<replica>\d+)|task:(?P<task>\d+)"
    r"|(?:device:(?P<type>[^:]*)(?=:)|(?P<short_type>(?i:cpu|gpu|tpu|epu|custom)))"
    r"(?::(?P<index>\d{1,18}|\*))?|"
)

_DEVICE_IN_CPP = re.compile(
    r"/|(?:/job:(?:[A-Za-z]\w*|\*)|/(?:replica|task|cpu|CPU|gpu|GPU):(?:\d+|\*)"
    r"|/device:(?:[A-Za-z]\w*|\*)(?::(?:\d+|\*))?)*",
    re.ASCII,
)


class Device(NamedTuple):
    """The parts of a device's name. Each is empty if the name leaves it open."""

    job: str
    #: Whether it is in another process of a cluster.
    is_remote: bool
    #: In upper case, such as `GPU`.
    type: str
    number: str


@lru_cache(maxsize=256)
def parse_device(name: str) -> Device | None:
    """Return the parts of a device's name, or None if Python's importer rejects the name."""
    matches = [found for part in name.split("/") if (found := _DEVICE_PART.fullmatch(part))]
    types = [found for found in matches if found["type"] or found["short_type"]]
    if len(matches) <= name.count("/") or len(types) > 1:
        return None
    parts = {key: text for it in matches for key, text in it.groupdict().items() if text}
    device_type = parts.get("type") or parts.get("short_type", "")
    job, place = parts.get("job", ""), parts.get("replica", "") + parts.get("task", "")
    is_remote = job not in ("", "localhost") or bool(place.strip("0"))
    return Device(job, is_remote, device_type.upper(), parts.get("index", "").strip("*"))


def structure_problems(graph: Graph) -> Iterator[tuple[Problem, Node]]:
    """Yield the problems with names, colocations and the order of nodes and inputs."""
    for node in graph.all_nodes():
        for problem in _node_problems(node, graph.scopes[node.function]):
            yield problem, node
    for nodes in graph.scopes.values():
        for name in _blocked_by_cycles(nodes):
            yield _CYCLE, nodes[name]


def loaders_that_reject_device(node: Node) -> Iterator[Loader]:
    """Yield the loaders that cannot parse the device of a node. Each has its own grammar."""
    # Python's importer replaces the device of a node that is colocated with another.
    is_colocated = set(node.annotations.colocated_with) - {node.name}
    if not is_colocated and parse_device(node.device) is None:
        yield Loader.PYTHON
    if not _DEVICE_IN_CPP.fullmatch(node.device):
        yield Loader.CPP


def source_node(input_name: str) -> str:
    """Return the name of the node in an input such as `^node`, `node:1` or `node:output:0`."""
    return input_name.removeprefix("^").partition(":")[0]


def _node_problems(node: Node, scope: Mapping[str, Node]) -> Iterator[Problem]:
    if scope[node.name] is not node:
        yield Problem(rules.DUPLICATE_NODE, node.op, "", "a name is taken twice")
    if any(first[:1] == "^" and second[:1] != "^" for first, second in pairwise(node.inputs)):
        message = f"op {quoted(node.op)} has a control input before a regular one"
        yield Problem(rules.INVALID_INPUT, node.op, "", message, "put the inputs with ^ last")
    if node.function:
        return  # TensorFlow checks the rest only in the main graph.
    if not _NODE_NAME.fullmatch(node.name):
        yield _invalid_name(node.name)
    for name in node.annotations.colocated_with:
        if name not in scope:
            message = "a node must be colocated with one that does not exist"
            suggestion = "remove the entry from its attr '_class', or keep the other node"
            yield Problem(rules.INVALID_NODE, "", "_class", message, suggestion)


def _invalid_name(name: str) -> Problem:
    if name.startswith("_"):
        message = "a name starts with '_', which only the runtime's own nodes may do"
        suggestion = "if this graph was dumped from a run, give the model that was loaded instead"
    else:
        message = "a name is not valid"
        suggestion = "start with a letter, a digit or '.', and continue with those or '_-/>'"
    return Problem(rules.INVALID_NODE, "", "name", message, suggestion)


def _blocked_by_cycles(nodes: Mapping[str, Node]) -> list[str]:
    """Return the nodes that can never run, because they are in a cycle or depend on one."""
    if _is_in_execution_order(nodes):
        return []
    waits_for: dict[str, set[str]] = {}
    readers: dict[str, list[str]] = defaultdict(list)
    for name, node in nodes.items():
        sources = {source for each in node.inputs if (source := source_node(each)) in nodes}
        if node.op in _LOOP_HEADS:
            sources = {source for source in sources if nodes[source].op not in LOOP_TAILS}
        waits_for[name] = sources
        for source in sources:
            readers[source].append(name)
    ready = [name for name, sources in waits_for.items() if not sources]
    while ready:
        done = ready.pop()
        for reader in readers[done]:
            waits_for[reader].discard(done)
            if not waits_for[reader]:
                ready.append(reader)
    return [name for name, sources in waits_for.items() if sources]


def _is_in_execution_order(nodes: Mapping[str, Node]) -> bool:
    """Return whether each node comes after its inputs. Most graphs do, and it is quick to test."""
    later = set(nodes)
    for name, node in nodes.items():
        if not later.isdisjoint(map(source_node, node.inputs)):
            return False
        later.remove(name)
    return True
