"""Checks a model against the ops that a runtime has, as TensorFlow does when it loads one."""

from collections.abc import Iterator, Mapping
from functools import cache

from apidefgen.diagnostics import Diagnostic, Diagnostics, did_you_mean, quoted, suggester
from apidefgen.graphs.formats import Format
from apidefgen.graphs.model import Graph, Model, NodeGroup, is_runtime_op
from apidefgen.load.values import value_problem
from apidefgen.model import (
    GRAPH_VERSION,
    AttrDef,
    AttrValue,
    DType,
    Item,
    OpDef,
    Placeholder,
    Tensor,
)
from apidefgen.source import Location, Source
from apidefgen.targets.python.literals import item_literal
from apidefgen.usage import rules
from apidefgen.usage.problems import Problem, Problems
from apidefgen.usage.wiring import Wiring

_ITEMS_SHOWN = 8


class Checker:
    """A runtime: its ops, and the version of the graphs that it consumes."""

    def __init__(self, ops: Mapping[str, OpDef], graph_version: int) -> None:
        self._ops = ops
        self._graph_version = graph_version
        self._nearest_op = cache(suggester(ops))

    def check(self, model: Model) -> list[Diagnostic]:
        location = Location(Source(model.path))
        findings, problems = Diagnostics(), Problems()
        for graph in model.graphs:
            for message in self._version_problems(graph):
                findings.report(rules.GRAPH_VERSION, location, message)
            self._check_graph(graph, problems)
        if model.profile and not model.graphs and model.format is not Format.COST_GRAPH:
            # Step stats name their ops, and say nothing of attrs.
            for name, cost in model.profile.costs.items():
                if cost.op and cost.op not in self._ops and not is_runtime_op(cost.op):
                    problems.add(self._unknown_op(cost.op), [name])
        return [*dict.fromkeys(findings), *problems.findings(location)]

    def _version_problems(self, graph: Graph) -> Iterator[str]:
        ours, versions = self._graph_version, graph.versions
        if versions.min_consumer > ours:
            yield (
                f"the graph needs a newer TensorFlow: its min_consumer is {versions.min_consumer}, "
                f"and the runtime's graph version is {ours}"
            )
        if ours in versions.bad_consumers:
            yield f"the graph lists the runtime's graph version, {ours}, among its bad_consumers"

    def _check_graph(self, graph: Graph, problems: Problems) -> None:
        wiring = Wiring(graph, problems)
        for name, groups in graph.groups.items():
            op = self._ops.get(name)
            if is_runtime_op(name) and (op is None or graph.is_from_run):
                continue
            for group in groups:
                found = [*self._node_problems(group, op, graph)] if op else [self._unknown_op(name)]
                for problem in found:
                    names = (node.full_name for node in group.nodes)
                    problems.add(problem, names, is_reachable=group.is_reachable)
                # Where attrs are wrong, what follows from them for inputs would only be noise.
                if op and all(problem.rule is rules.UNKNOWN_ATTR for problem in found):
                    wiring.learn(op, group)
        if not graph.is_from_run:
            wiring.check()

    def _node_problems(self, group: NodeGroup, op: OpDef, graph: Graph) -> Iterator[Problem]:
        if op.deprecation and graph.versions.producer >= op.deprecation.version:
            message = (
                f"op {quoted(op.name)} was removed in graph version {op.deprecation.version}, "
                f"and this graph was produced at {graph.versions.producer}"
            )
            yield Problem(rules.REMOVED_OP, op.name, "", message, op.deprecation.explanation)
        for attr in op.attrs.values():
            value = group.value_of(attr)
            if value is None:
                yield _missing_attr(op, attr, graph)
            elif predicate := self._value_problem(value, attr):
                yield _invalid_attr(op, attr, value, predicate)
        for name, value in group.attrs.items():
            if name not in op.attrs:
                yield _unknown_attr(op, name, value, graph)

    def _value_problem(self, value: AttrValue, attr: AttrDef) -> str | None:
        if any(isinstance(item, Placeholder) for item in value.items):
            return None  # The caller of the function gives the value.
        if problem := value_problem(value, attr):
            return problem.predicate
        has_unnamed_dtype = any(isinstance(item, DType) and item.number for item in value.items)
        # A newer runtime, or an OpList that allows it, may know a dtype that we do not.
        if has_unnamed_dtype and not attr.allowed and self._graph_version <= GRAPH_VERSION:
            return "is unknown to TensorFlow 2.21"
        return None

    def _unknown_op(self, name: str) -> Problem:
        suggestion = "pass the OpList that has it as --ops, and load its library before the model"
        if (nearest := self._nearest_op(name)).startswith("did you mean"):
            suggestion += f"; or {nearest}"
        return Problem(rules.UNKNOWN_OP, name, "", f"unknown op {quoted(name)}", suggestion)


def _missing_attr(op: OpDef, attr: AttrDef, graph: Graph) -> Problem:
    message = f"op {quoted(op.name)} is missing the attr {quoted(attr.name)}, which has no default"
    suggestion = ""
    if (op.name, attr.name) in graph.producer_defaults:
        suggestion = "it had one where the model was made: export the model with its default attrs"
    return Problem(rules.MISSING_ATTR, op.name, attr.name, message, suggestion)


def _invalid_attr(op: OpDef, attr: AttrDef, value: AttrValue, predicate: str) -> Problem:
    shown = ", ".join(map(_shown, value.items[:_ITEMS_SHOWN]))
    shown += ", ..." if len(value.items) > _ITEMS_SHOWN else ""
    shown = f"[{shown}]" if value.is_list else shown
    message = f"the attr {quoted(attr.name)} of op {quoted(op.name)} is {shown}, which {predicate}"
    suggestion = f"it allows {', '.join(map(_shown, attr.allowed))}" if attr.allowed else ""
    return Problem(rules.INVALID_ATTR, op.name, attr.name, message, suggestion)


def _shown(item: Item) -> str:
    if isinstance(item, DType):
        return item.name
    literal = "a tensor" if isinstance(item, Tensor) else item_literal(item)
    return literal if len(literal) <= 80 else f"{literal[:77]}..."


def _unknown_attr(op: OpDef, name: str, value: AttrValue, graph: Graph) -> Problem:
    message = f"op {quoted(op.name)} has the unknown attr {quoted(name)}"
    # A tensor's content is not read, so two of them cannot be compared.
    is_comparable = not any(isinstance(item, Tensor) for item in value.items)
    if is_comparable and graph.producer_defaults.get((op.name, name)) == value:
        message += ", whose value is the producer's default"
        suggestion = "stripping default attrs when you export the model would cure it"
    else:
        suggestion = "TensorFlow 2.21 ignores it, and older runtimes refuse the graph"
        if (nearest := did_you_mean(name, op.attrs)).startswith("did you mean"):
            suggestion += f"; {nearest}"
    return Problem(rules.UNKNOWN_ATTR, op.name, name, message, suggestion)
