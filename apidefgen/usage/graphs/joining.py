"""Joins the profile of a run to the stored graph that ran.

The runtime inlines functions, and names their nodes after the caller: `while/body/_1/MatMul` is the
node `MatMul` in the body of the node `while`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from apidefgen.usage.graphs.costs import add_cost, with_ops
from apidefgen.usage.graphs.model import Graph, Model, Node, Profile
from apidefgen.usage.graphs.records import NodeCost, RanAs

#: The names of nodes that the runtime adds, such as the `Enter` nodes of an inlined loop.
_ADDED_NODE = re.compile(r"^(?:_|Func/|ConstantFolding)|/_\d+$")
#: The part of an inlined node's name that says which of the caller's functions it is from.
_BRANCH = re.compile(r"(body|cond|then|else|branch)(\d{0,9})/_\d+/")
_BRANCH_ATTRS = {"then": "then_branch", "else": "else_branch", "branch": "branches"}
#: How many of a graph's functions are tried as the one that the run started in.
_ENTRIES_TRIED = 4


def join_runs_to_graphs(models: Sequence[Model]) -> list[Model]:
    """Pair each run that lacks its stored graph with the model that has most of its nodes.

    The run gets its ops from the model, and the model gets its times from its first run.
    """
    joined = {model: model for model in models}
    for run in models:
        if run.profile is None or run.has_stored_graph:
            continue
        if (partner := _find_partner(run, run.profile, models)) is None:
            continue
        nodes = _stored_nodes(run.profile.costs, partner.graphs)
        profile = _compare(run.profile, nodes)
        source = f"{profile.source}, with the graph of {partner.path}"
        joined[run] = replace(run, profile=replace(profile, source=source), is_joined_run=True)
        if joined[partner].profile is None:
            by_stored_node = _by_stored_node(profile, nodes, f"{profile.source} of {run.path}")
            joined[partner] = replace(partner, profile=by_stored_node)
    return list(joined.values())


def compare_with_stored(profile: Profile, graphs: Sequence[Graph]) -> Profile:
    """Return the profile with missing ops filled in, and the nodes that ran as another op."""
    return _compare(profile, _stored_nodes(profile.costs, graphs))


def _compare(profile: Profile, nodes: Mapping[str, Node]) -> Profile:
    changed: dict[tuple[str, str], list[NodeCost]] = defaultdict(list)
    for name, cost in profile.costs.items():
        if cost.op and name in nodes and nodes[name].op != cost.op:
            changed[nodes[name].op, cost.op].append(cost)
    ran_as = [
        RanAs(*ops, tuple(cost.name for cost in costs), sum(cost.microseconds for cost in costs))
        for ops, costs in changed.items()
    ]
    ops = {name: node.op for name, node in nodes.items()}
    ops |= {name: cost.op for name, cost in profile.costs.items() if cost.op}
    return replace(with_ops(profile, ops), ran_as=ran_as)


def _by_stored_node(profile: Profile, nodes: Mapping[str, Node], source: str) -> Profile:
    """Return the profile under the stored nodes' names and ops. Other nodes get no op."""
    costs: dict[str, NodeCost] = {}
    shapes = {}
    for name, cost in profile.costs.items():
        stored_name, op = (nodes[name].full_name, nodes[name].op) if name in nodes else (name, None)
        add_cost(costs, replace(cost, name=stored_name, op=op))
        shapes[stored_name] = profile.output_shapes.get(name, ())
    return Profile(source, costs, shapes, profile.ran_as)


def _find_partner(run: Model, profile: Profile, models: Sequence[Model]) -> Model | None:
    """Return the model that has most of the run's nodes, if it has more than half of them."""
    names = [name for name in profile.costs if not _ADDED_NODE.search(name)]
    shared = {each: len(_stored_nodes(names, each.graphs)) for each in models if each is not run}
    candidates = [model for model, count in shared.items() if 2 * count > len(names)]
    # Of two copies of a graph, the user most likely means the one without a profile of its own.
    candidates.sort(key=lambda model: (-shared[model], model.profile is not None))
    stored = [model for model in candidates if model.has_stored_graph]
    # A bare cost graph can also get its ops from the graphs of another run.
    has_ops = any(cost.op for cost in profile.costs.values())
    return next(iter(stored or ([] if has_ops else candidates)), None)


def _stored_nodes(names: Collection[str], graphs: Sequence[Graph]) -> dict[str, Node]:
    """Return the stored node for each of a run's node names that has one."""
    nodes: dict[str, Node] = {}
    for graph in graphs:
        attempts = (
            {name: node for name in names if (node := _find_node(name, graph, entry))}
            for entry in _likely_entries(names, graph)
        )
        nodes.update(max(attempts, key=lambda found: len(found)))
    return nodes


def _likely_entries(names: Collection[str], graph: Graph) -> list[str]:
    """Return where the run may have started: the main graph, or a function that Python called."""
    outermost = {name.partition("/")[0] for name in names}
    counts = Counter(
        node.function
        for node in graph.all_nodes()
        if node.function and node.name.partition("/")[0] in outermost
    )
    return ["", *(function for function, _ in counts.most_common(_ENTRIES_TRIED))]


def _find_node(name: str, graph: Graph, function: str) -> Node | None:
    """Return the node that a run's name refers to, in a function or in those that it calls."""
    while name not in graph.scopes[function]:
        if (callee := next(_inlined_callees(name, graph, function), None)) is None:
            return None
        function, name = callee
    return graph.scopes[function][name]


def _inlined_callees(name: str, graph: Graph, function: str) -> Iterator[tuple[str, str]]:
    """Yield each function whose caller is a prefix of the name, with the rest of the name."""
    slashes = [found.start() for found in re.finditer("/", name)]
    for slash in reversed(slashes):
        caller, rest = graph.scopes[function].get(name[:slash]), name[slash + 1 :]
        if caller is None:
            continue
        callees = graph.callees(caller)
        if branch := _BRANCH.match(rest):
            branches = caller.calls.get(_BRANCH_ATTRS.get(branch[1], branch[1]), ())
            callees, rest = list(branches[int(branch[2] or 0) :]), rest[branch.end() :]
        if callees and callees[0] in graph.functions:
            yield callees[0], rest
