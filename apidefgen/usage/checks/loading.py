"""Checks a graph as TensorFlow does when it loads one."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.model import OpDef
from apidefgen.usage import rules
from apidefgen.usage.checks.attrs import attr_problems
from apidefgen.usage.checks.problems import Effect, Problem, Problems
from apidefgen.usage.checks.structure import source_node, structure_problems
from apidefgen.usage.checks.wiring import NodeType, Wiring, node_type
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, Node, NodeGroup, is_internal_op
from apidefgen.usage.runtimes.runtime import Runtime

_CALL_OPS = ("PartitionedCall", "StatefulPartitionedCall")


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


class LoadCheck:
    """The checks of one graph. It can be asked about many runtimes, and reuses what is the same."""

    def __init__(self, graph: Graph, format: Format) -> None:
        self.graph = graph
        self._format = format
        self._groups: dict[tuple[int, int, int], _GroupResult] = {}
        self._wirings: dict[tuple[NodeType | None, ...], Problems] = {}

    @cached_property
    def required_ops(self) -> list[str]:
        """Return ops that a runtime must have to load the graph. It may need others too."""
        return [
            op
            for op, groups in self.graph.groups.items()
            if self._format is Format.SAVED_MODEL or not groups[0].is_in_function
        ]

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
        for problem in (*self._version_problems(runtime), *self._library_problems(runtime)):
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
        if self._format is Format.SAVED_MODEL:
            for node in self._callers_in_functions:
                for problem in missing_functions(node, self.graph, runtime):
                    self._add(problems, problem, node)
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
        for problem in result.problems:
            names = (node.full_name for node in group.nodes)
            if problem.rule is rules.UNKNOWN_ATTR and runtime.ignores_unknown_attrs:
                problems.add(problem, Effect.HARMLESS, names)
                continue
            if problem.rule is rules.UNKNOWN_ATTR and self._python_drops(problem.subject, group):
                problems.add(problem, Effect.LOADS_ONLY_IN_PYTHON, names)
                continue
            # Building a function needs the types of its nodes, and a value in each attr.
            prevents_building = result.type is None or _is_blank(group, problem.subject)
            for node in group.nodes:
                self._add(problems, problem, node, prevents_building=prevents_building)

    def _python_drops(self, attr: str, group: NodeGroup) -> bool:
        """Return whether Python's loader removes an attr of these nodes before importing them."""
        if group.is_in_function:
            return False
        if self._format is Format.SAVED_MODEL and self.graph.meta.has_object_graph:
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
            self._add(problems, problem, node, prevents_building=problem.subject != "device")
        return problems

    def _wiring_problems(self, runtime: Runtime) -> Problems:
        types = self._node_types(runtime)
        key = tuple(types.values())
        if key not in self._wirings:
            problems = self._wirings[key] = Problems()
            wiring = Wiring(self.graph, types)
            for problem, name, function in wiring.problems():
                problems.add(problem, self._effect_in(function, prevents_building=True), [name])
            if self._format is Format.SAVED_MODEL:
                for problem in self._missing_tensors(wiring):
                    problems.add(problem, Effect.PREVENTS_LOADING)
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

    def _missing_tensors(self, wiring: Wiring) -> Iterator[Problem]:
        """Yield a problem for each tensor or node that the SavedModel names but lacks."""
        meta = self.graph.meta
        for signature in meta.signatures:
            for value in (*signature.inputs, *signature.outputs):
                for tensor in value.tensors:
                    if not wiring.has_tensor(tensor):
                        message = (
                            f"the signature {quoted(signature.name)} names the tensor "
                            f"{quoted(tensor)}, which does not exist"
                        )
                        yield Problem(rules.INVALID_SAVED_MODEL, "", signature.name, message)
        for name in filter(None, (meta.restore_op, *meta.init_ops)):
            if source_node(name) not in self.graph.scopes[""]:
                message = f"the loader must run the node {quoted(name)}, which does not exist"
                yield Problem(rules.INVALID_SAVED_MODEL, "", name, message)

    def _add(
        self, problems: Problems, problem: Problem, node: Node, *, prevents_building: bool = True
    ) -> None:
        effect = self._effect_in(node.function, prevents_building=prevents_building)
        problems.add(problem, effect, [node.full_name])

    def _effect_in(self, function: str, *, prevents_building: bool) -> Effect:
        """Return the effect of a problem in a function, or in the main graph if that is "".

        `tf.saved_model.load` checks every function. `import_graph_def` only builds some functions,
        which needs their ops and edges, and leaves all other checks to the first run.
        """
        if not function or self._format is Format.SAVED_MODEL:
            return Effect.PREVENTS_LOADING
        if prevents_building and function in self._built_by_importer:
            return Effect.PREVENTS_LOADING
        is_called = function in self.graph.called_functions
        return Effect.PREVENTS_RUNNING if is_called else Effect.UNREACHABLE

    @cached_property
    def _built_by_importer(self) -> set[str]:
        """Return the functions that the importer builds, to infer the shapes of their results."""
        return self.graph.functions_called_by(
            lambda node: (
                (node.op in _CALL_OPS or node.op in self.graph.functions)
                and not node.annotations.skips_shape_inference
            )
        )

    @cached_property
    def _callers_in_functions(self) -> list[Node]:
        return [node for node in self.graph.all_nodes() if node.function and node.calls]
