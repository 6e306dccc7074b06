"""Finds which of the built-in TensorFlow releases wrote a graph, and which ones load it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from apidefgen.diagnostics import first_few, listed, quoted
from apidefgen.model import OpDef
from apidefgen.usage import rules
from apidefgen.usage.checks.loading import LoadCheck
from apidefgen.usage.checks.problems import NAMES_SHOWN, Effect, Problem
from apidefgen.usage.graphs.model import Graph
from apidefgen.usage.options import Loader
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime


class ReleaseRange(NamedTuple):
    """The oldest and the newest release that load a graph."""

    oldest: str
    #: What the release before `oldest` lacks. None if `oldest` is the first built-in release.
    reason: str | None
    #: None if the newest built-in release loads the graph.
    newest: str | None


def producer_of(graph: Graph) -> str | None:
    """Return the release that wrote a graph, such as `2.14`, or None if that is unknown."""
    if recorded := table.minor_release(graph.meta.tensorflow_version):
        return recorded
    version = graph.versions.producer
    matches = [name for name, each in table.releases().items() if each.graph_version == version]
    return matches[0] if len(matches) == 1 else None


def releases_that_load(
    check: LoadCheck, library_ops: Mapping[str, OpDef], loaders: Sequence[Loader]
) -> ReleaseRange | None:
    """Return the range of releases that load a graph, or None if none does.

    The ops of the project's libraries and of published op packages count as available.
    """
    from_packages = {
        op for op in check.graph.groups if table.package_of(op) and not table.is_tensorflow_op(op)
    }
    releases = [
        replace(each, added_ops=library_ops, ops_without_definition=from_packages)
        for each in table.releases().values()
    ]
    required_ops = {op for loader in loaders for op in check.required_ops(loader)}

    def loads(release: Runtime) -> bool:  # The quickest test comes first.
        return all(map(release.has_op, required_ops)) and not _obstacles(check, release, loaders)

    oldest = next(filter(loads, releases), None)
    if oldest is None:
        return None
    newest = next(filter(loads, reversed(releases)))
    older = releases[: releases.index(oldest)]
    return ReleaseRange(
        oldest.version,
        _describe_obstacles(_obstacles(check, older[-1], loaders)) if older else None,
        None if newest is releases[-1] else newest.version,
    )


def _obstacles(check: LoadCheck, release: Runtime, loaders: Sequence[Loader]) -> list[Problem]:
    """Return why a release cannot load the graph. The slow checks of edges come last."""
    for find_problems in (check.op_problems, check.problems):
        effects = find_problems(release).for_loaders(*loaders)
        if obstacles := [each for each in effects if effects[each] is Effect.PREVENTS_LOADING]:
            return obstacles
    return []


def _describe_obstacles(obstacles: Sequence[Problem]) -> str:
    """Return the features of a graph that keep a release from loading it."""
    features = sorted(set(map(_feature, obstacles)))
    is_short = len(features) <= NAMES_SHOWN
    return listed(features, "and") if is_short else first_few(features, NAMES_SHOWN)


def _feature(problem: Problem) -> str:
    if problem.rule is rules.GRAPH_VERSION:
        return "its graph version"
    if problem.rule is rules.UNKNOWN_ATTR:
        return f"the attr {quoted(problem.subject)} of {problem.op}"
    if problem.rule in (rules.INVALID_ATTR, rules.MISSING_ATTR):
        return f"the value of {quoted(problem.subject)} in {problem.op}"
    return f"the op {problem.op}" if problem.op else problem.message
