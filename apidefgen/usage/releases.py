"""Finds which of the built-in TensorFlow releases wrote a graph, and which ones load it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from apidefgen.diagnostics import first_few, listed, quoted
from apidefgen.model import OpDef
from apidefgen.usage import rules
from apidefgen.usage.checks.loading import LoadCheck
from apidefgen.usage.checks.problems import NAMES_SHOWN, Effect, Problem
from apidefgen.usage.graphs.model import Graph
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


def releases_that_load(check: LoadCheck, library_ops: Mapping[str, OpDef]) -> ReleaseRange | None:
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
    oldest = next((each for each in releases if _loads(check, each)), None)
    if oldest is None:
        return None
    newest = next(each for each in reversed(releases) if _loads(check, each))
    older = releases[: releases.index(oldest)]
    return ReleaseRange(
        oldest.version,
        _describe_obstacles(check, older[-1]) if older else None,
        None if newest is releases[-1] else newest.version,
    )


def _loads(check: LoadCheck, release: Runtime) -> bool:
    """Return whether a release loads the graph. The quickest test comes first."""
    return all(map(release.has_op, check.required_ops)) and not _obstacles(check, release)


def _obstacles(check: LoadCheck, release: Runtime) -> list[Problem]:
    """Return why a release cannot load the graph. The slow checks of edges come last."""
    obstacles = check.op_problems(release).with_effect(Effect.PREVENTS_LOADING)
    return obstacles or check.problems(release).with_effect(Effect.PREVENTS_LOADING)


def _describe_obstacles(check: LoadCheck, release: Runtime) -> str:
    """Return the features of a graph that keep a release from loading it."""
    features = sorted(set(map(_feature, _obstacles(check, release))))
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
