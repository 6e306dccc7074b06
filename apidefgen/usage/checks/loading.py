"""Checks a graph as TensorFlow does when it loads one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.model import OpDef
from apidefgen.usage import rules
from apidefgen.usage.checks.attrs import attr_problems
from apidefgen.usage.checks.meta_graphs import check_meta_graph
from apidefgen.usage.checks.problems import Effect, Effects, Problem, Problems
from apidefgen.usage.checks.reach import Step, init_step, restore_step, serving_steps
from apidefgen.usage.checks.structure import (
    loaders_that_reject_device,
    structure_problems,
)
from apidefgen.usage.checks.wiring import NodeType, Wiring, node_type
from apidefgen.usage.graphs.model import Graph, Node, NodeGroup, is_internal_op
from apidefgen.usage.options import Loader
from apidefgen.usage.runtimes.runtime import Runtime

_CALL_OPS = ("PartitionedCall", "StatefulPartitionedCall")
_CONTROL_FLOW_OPS = ("Case", "If", "While")


class _GroupResult(NamedTuple):
    """The result of checking one group of nodes against one definition of their op."""

    problems: list[Problem]
    #: None if the attrs do not determine it.
    type: NodeType | None


def unknown_op(name: str) -> Problem:
    return Problem(rules.UNKNOWN_OP, name, "", f"unknown op {quoted(name)}")


def missing_functions(node: Node, graph: Graph, runtime: Runtime) -> Iterator[Problem]:
    """Yield a problem for each function that a node's attrs name and that does not exist."""
    for attr, names in node.calls.items():
        for name in names:
            if name not in graph.functions and not runtime.has_op(name):
                message = f"op {quoted(node.op)} calls {quoted(name)}, which is not in the library"
                yield Problem(rules.MISSING_FUNCTION, node.op, attr, message)


def _is_blank(group: NodeGroup, attr: str) -> bool:
    return attr in group.attrs and group.attrs[attr].is_blank


def _blank_attrs(group: NodeGroup, op: OpDef) -> Iterator[Problem]:
    """Yield the main graph's attrs that have no value. Only Python puts in their defaults."""
    for name, value in group.attrs.items():
        if value.is_blank and not group.is_in_function:
            attr = op.attrs.get(name)
            if attr and attr.default and not attr.type.is_list:
                message = f"the attr {quoted(name)} of op {quoted(op.name)} has no value"
                yield Problem(rules.INVALID_ATTR, op.name, name, message, "remove the attr")


class LoadCheck:
    """The checks of one graph. It can be asked about many runtimes, and reuses what is the same."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._groups: dict[tuple[int, int, int], _GroupResult] = {}
        self._wirings: dict[tuple[NodeType | None, ...], Problems] = {}

    def required_ops(self, loader: Loader) -> Iterator[str]:
        """Yield ops that a runtime must have to load the graph. It may need others too."""
        for op, groups in self.graph.groups.items():
            effects = self._effects_in(groups[0].nodes[0].function, prevents_building=True)
            if effects.of(loader) is Effect.PREVENTS_LOADING:
                yield op

    def problems(self, runtime: Runtime) -> Problems:
        """Return all the problems that a runtime finds when it loads or builds the graph."""
        problems = self.op_problems(runtime)
        if not self.graph.is_from_run:
            problems.update(self._structure_problems)
            problems.update(self._wiring_problems(runtime))
        return problems

    def op_problems(self, runtime: Runtime) -> Problems:
        """Return the problems with versions, ops, attrs and functions, which are quick to find."""
        problems = Problems()
        for problem in self._version_problems(runtime):
            problems.add(problem, self._effects_in("", prevents_building=True))
        for problem in self._library_problems(runtime):
            problems.add(problem, Effect.PREVENTS_LOADING)
        for name, groups in self.graph.groups.items():
            if is_internal_op(name) and self.graph.is_from_run:
                continue  # The runtime that made the graph had the op.
            op = runtime.op_def(name)
            for group in groups:
                if op:
                    self._add_attr_problems(problems, group, op, runtime)
                elif not runtime.has_op(name):
                    for node in group.nodes:
                        self._add(problems, unknown_op(name), node)
        if self.graph.meta.is_saved_model:
            for node in self._callers_that_python_reads:
                for problem in missing_functions(node, self.graph, runtime):
                    problems.add(problem, Effects(python=Effect.PREVENTS_LOADING), [node.full_name])
        return problems

    def _version_problems(self, runtime: Runtime) -> Iterator[Problem]:
        ours, versions = runtime.graph_version, self.graph.versions
        if versions.min_consumer > ours:
            message = (
                f"the graph needs a newer TensorFlow: its min_consumer is {versions.min_consumer}, "
                f"and the runtime's graph version is {ours}"
            )
            yield Problem(rules.GRAPH_VERSION, "", "", message)
        if ours in versions.bad_consumers:
            message = f"the graph has the runtime's version, {ours}, among its bad_consumers"
            yield Problem(rules.GRAPH_VERSION, "", "", message)

    def _library_problems(self, runtime: Runtime) -> Iterator[Problem]:
        for name in self.graph.redefined_functions:
            message = f"two different functions are called {quoted(name)}"
            yield Problem(rules.DUPLICATE_FUNCTION, "", name, message)
        for name in filter(runtime.has_op, self.graph.functions):
            message = f"the function {quoted(name)} has the name of an op"
            yield Problem(rules.DUPLICATE_FUNCTION, "", name, message)

    def _add_attr_problems(
        self, problems: Problems, group: NodeGroup, op: OpDef, runtime: Runtime
    ) -> None:
        result = self._check_group(group, op, runtime)
        for problem in _blank_attrs(group, op):
            problems.add(
                problem, Effects(cpp=Effect.PREVENTS_LOADING), (it.name for it in group.nodes)
            )
        for problem in result.problems:
            names = (node.full_name for node in group.nodes)
            if problem.rule is rules.UNKNOWN_ATTR and runtime.ignores_unknown_attrs:
                problems.add(problem, Effect.HARMLESS, names)
                continue
            if problem.rule is rules.UNKNOWN_ATTR and self._python_drops(problem.subject, group):
                problems.add(problem, Effects(Effect.HARMLESS, Effect.PREVENTS_LOADING), names)
                continue
            if op.name == "Const" and "value" not in group.attrs:  # C++ looks in every function.
                problems.add(problem, Effects(cpp=Effect.PREVENTS_LOADING), names)
            # Building a function needs the types of its nodes, and a value in each attr.
            prevents_building = result.type is None or _is_blank(group, problem.subject)
            for node in group.nodes:
                self._add(problems, problem, node, prevents_building=prevents_building)

    def _python_drops(self, attr: str, group: NodeGroup) -> bool:
        """Return whether Python's loader removes an attr of these nodes before importing them."""
        if group.is_in_function:
            return False
        if self.graph.meta.has_object_graph:
            return True
        # `import_meta_graph` removes an unknown attr that has the default which the file records.
        return group.attrs[attr] == self.graph.producer_defaults.get((group.op, attr))

    def _check_group(self, group: NodeGroup, op: OpDef, runtime: Runtime) -> _GroupResult:
        key = id(group), id(op), runtime.last_dtype
        if key not in self._groups:
            found = list(attr_problems(group, op, self.graph, runtime.last_dtype))
            self._groups[key] = _GroupResult(found, node_type(group, op))
        return self._groups[key]

    @cached_property
    def _structure_problems(self) -> Problems:
        problems = Problems()
        for problem, node in structure_problems(self.graph):
            self._add(problems, problem, node)
        for node in self.graph.all_nodes():
            if node.device and (loaders := list(loaders_that_reject_device(node))):
                message = f"the device {quoted(node.device)} is malformed"
                suggestion = "write it as '/device:CPU:0'"
                problem = Problem(rules.INVALID_NODE, "", "device", message, suggestion)
                effects = self._effects_in(node.function, prevents_building=False)
                problems.add(problem, effects.only_for(*loaders), [node.full_name])
        return problems

    def _wiring_problems(self, runtime: Runtime) -> Problems:
        types = self._node_types(runtime)
        key = tuple(types.values())
        if key not in self._wirings:
            problems = self._wirings[key] = Problems()
            wiring = Wiring(self.graph, types)
            for problem, name, function in wiring.problems():
                problems.add(problem, self._effects_in(function, prevents_building=True), [name])
            if self.graph.meta.is_saved_model:
                check_meta_graph(self.graph, wiring, problems)
        return self._wirings[key]

    def _node_types(self, runtime: Runtime) -> dict[tuple[str, int], NodeType | None]:
        types: dict[tuple[str, int], NodeType | None] = {}
        for name, groups in self.graph.groups.items():
            op = runtime.op_def(name)
            for group in groups:
                result = self._check_group(group, op, runtime) if op else _GroupResult([], None)
                # A wrong attr in the main graph already prevents loading. Its inputs would only
                # repeat the error.
                is_reported = not group.is_in_function and any(
                    problem.rule is not rules.UNKNOWN_ATTR for problem in result.problems
                )
                types.setdefault((name, id(group.attrs)), None if is_reported else result.type)
        return types

    def _add(
        self, problems: Problems, problem: Problem, node: Node, *, prevents_building: bool = True
    ) -> None:
        effects = self._effects_in(node.function, prevents_building=prevents_building)
        problems.add(problem, effects, [node.full_name])

    def _effects_in(self, function: str, *, prevents_building: bool) -> Effects:
        """Return the effects of a problem in a function, or in the main graph if that is "".

        `tf.saved_model.load` checks every function. The C++ loader and `import_graph_def` only
        build some functions, which needs their ops and edges, and check the rest when it runs.
        """
        if not function or (prevents_building and function in self._built_by_importer):
            imported = Effect.PREVENTS_LOADING
        else:
            imported = self._effects_of_running.get(function, Effect.UNREACHABLE)
        meta = self.graph.meta
        if not meta.is_saved_model:
            return Effects(imported, imported)
        if prevents_building and function in self._inlined_by_session:
            imported = Effect.PREVENTS_LOADING
        python = Effect.PREVENTS_LOADING if meta.python_reads(function) else Effect.NONE
        return Effects(python, imported)

    @cached_property
    def _effects_of_running(self) -> dict[str, Effect]:
        """Return the effect of a failure in each function that is called."""
        graph, meta = self.graph, self.graph.meta
        if not meta.is_saved_model:
            return dict.fromkeys(graph.functions_called_by(graph.nodes), Effect.PREVENTS_RUNNING)

        def called_in(steps: Iterable[Step]) -> set[str]:
            return graph.functions_called_by(node for step in steps for node in step.nodes(graph))

        serving = dict.fromkeys(called_in(serving_steps(graph)), Effect.PREVENTS_RUNNING)
        loading = called_in([restore_step(meta), init_step(meta)])
        return serving | dict.fromkeys(loading, Effect.PREVENTS_LOADING)

    @cached_property
    def _built_by_importer(self) -> set[str]:
        """Return the functions that the importer builds, to infer the shapes of their results."""
        return self.graph.functions_called_by(
            self.graph.nodes,
            lambda node: (
                (node.op in _CALL_OPS or node.op in self.graph.functions)
                and not node.annotations.skips_shape_inference
            ),
        )

    @cached_property
    def _inlined_by_session(self) -> set[str]:
        """Return the functions of the main graph's branches and loops, which C++ expands."""
        control_flow = (node for node in self.graph.nodes if node.op.endswith(_CONTROL_FLOW_OPS))
        return self.graph.functions_called_by(control_flow)

    @cached_property
    def _callers_that_python_reads(self) -> list[Node]:
        reads = self.graph.meta.python_reads
        return [node for node in self.graph.all_nodes() if node.calls and reads(node.function)]
