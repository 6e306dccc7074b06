"""Joins the figures of a run to the stored graph that ran."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from apidefgen.graphs.costs import with_ops
from apidefgen.graphs.model import Graph, Model, Profile, Substitution


def compare_with_stored(profile: Profile, graphs: Iterable[Graph]) -> Profile:
    """Notes the nodes that ran as another op, and names the ops that the run left unnamed."""
    stored = _ops_by_node(graphs)
    substitutions = [
        Substitution(name, stored[name], cost.op, cost.microseconds)
        for name, cost in profile.costs.items()
        if cost.op and stored.get(name, cost.op) != cost.op
    ]
    ran_as = {name: cost.op for name, cost in profile.costs.items() if cost.op}
    return replace(with_ops(profile, stored | ran_as), substitutions=substitutions)


def _ops_by_node(graphs: Iterable[Graph]) -> dict[str, str]:
    return {node.name: node.op for graph in graphs for node in graph.nodes}


def join_runs_to_graphs(models: Sequence[Model]) -> list[Model]:
    """Pairs each run that lacks its stored graph with the model that has most of its nodes.

    The run learns its ops from the model, and the model learns its times from its first run.
    """
    joined = {model: model for model in models}
    runs = [model for model in models if model.profile and not model.has_stored_graph]
    ops = {model: _ops_by_node(model.graphs) for model in models} if runs else {}
    for run in runs:
        assert run.profile
        partner = _partner_of(run, ops)
        if partner is None:
            continue
        profile = compare_with_stored(run.profile, partner.graphs)
        source = f"{profile.source}, with the graph of {partner.path}"
        joined[run] = replace(run, profile=replace(profile, source=source), is_joined_run=True)
        if joined[partner].profile is None:
            source = f"{profile.source} of {run.path}"
            by_stored_op = replace(with_ops(profile, ops[partner]), source=source)
            joined[partner] = replace(partner, profile=by_stored_op)
    return list(joined.values())


def _partner_of(run: Model, ops: Mapping[Model, Mapping[str, str]]) -> Model | None:
    """The model that has most of the run's nodes, if it has more than half of them."""
    assert run.profile
    # The runtime's own nodes are in no stored graph.
    names = {name for name in run.profile.costs if not name.startswith("_")}
    names_no_ops = not any(cost.op for cost in run.profile.costs.values())
    shared = {model: len(names & ops[model].keys()) for model in ops if model is not run}
    candidates = [model for model, count in shared.items() if 2 * count > len(names)]
    # Of two copies of a graph, the one without figures of its own is the one that was meant.
    candidates.sort(key=lambda model: (-shared[model], model.profile is not None))
    stored = [model for model in candidates if model.has_stored_graph]
    # A bare cost graph can also learn its ops from the graphs of another run.
    return next(iter(stored or (candidates if names_no_ops else [])), None)
