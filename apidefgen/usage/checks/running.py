"""Checks that the nodes which would run have kernels and functions, and need no Python."""

from collections.abc import Iterable

from apidefgen.diagnostics import first_few, quoted
from apidefgen.model.kernels import OpKernels
from apidefgen.usage import rules
from apidefgen.usage.checks.attrs import describe_value
from apidefgen.usage.checks.loading import missing_functions
from apidefgen.usage.checks.problems import Effect, Effects, Problem, Problems
from apidefgen.usage.checks.reach import Reach
from apidefgen.usage.graphs.model import Graph, Node, NodeGroup, is_internal_op
from apidefgen.usage.options import Loader, UsageOptions
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime

_PYTHON_OPS = ("PyFunc", "PyFuncStateless", "EagerPyFunc")
#: TensorFlow replaces these with other ops before it looks for kernels.
_REWRITTEN_OPS = ("AccumulateNV2",)
_REMOVE_UNUSED = "no signature needs it, so export a graph that has only what is served"


class RunCheck:
    """The checks of what one graph would run on one runtime and device."""

    def __init__(
        self,
        graph: Graph,
        runtime: Runtime,
        options: UsageOptions,
        reach: Reach,
        problems: Problems,
    ) -> None:
        self._graph = graph
        self._runtime = runtime
        self._device = options.device
        self._loaders = options.loaders
        self._reach = reach
        self._problems = problems
        self._ops_with_unknown_kernels: set[str] = set()

    def check(self) -> list[str]:
        """Add the problems that are found, and return what could not be checked."""
        for node in self._graph.all_nodes():
            if node.calls:
                for problem in missing_functions(node, self._graph, self._runtime):
                    self._add_failure(problem, [node])
            if node.op in _PYTHON_OPS:
                self._add_failure(_python_callback(node), [node])
        for name, groups in self._graph.groups.items():
            if name not in _REWRITTEN_OPS and not is_internal_op(name):
                for group in groups:
                    self._check_kernel(group)
        return self._unchecked()

    def _add_failure(self, problem: Problem, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._problems.add(problem, self._reach.if_it_fails(node), [node.full_name])

    def _check_kernel(self, group: NodeGroup) -> None:
        op = self._runtime.op_def(group.op)
        if op is None:
            return  # The unknown op is reported.
        running = [node for node in group.nodes if self._reach.needs_kernel(node)]
        kernels = self._runtime.kernels_of(op)
        # The C++ loader places all the nodes of the main graph, whether or not they will run.
        is_placed = self._graph.meta.is_saved_model and not group.is_in_function
        if kernels is None or not kernels.build.covers(self._device) or group.has_placeholder:
            if running or (is_placed and Loader.CPP in self._loaders):
                self._ops_with_unknown_kernels.add(op.name)
            return
        if running and (problem := _string_cast(group)):
            self._add_failure(problem, running)
        # TensorFlow places a node on the CPU if the preferred device has no kernel for it.
        if any(group.has_kernel(kernels, device) for device in {self._device, "CPU"}):
            return
        if self._problems.has_error_in_attrs(op.name):
            return  # That error is the cause, and says more.
        problem = self._missing_kernel(group, kernels)
        self._add_failure(problem, running)
        if not group.is_in_function:
            if not running:
                problem = problem._replace(suggestion=_REMOVE_UNUSED)
            names = (node.full_name for node in group.nodes)
            self._problems.add(problem, Effects(Effect.HARMLESS, Effect.PREVENTS_LOADING), names)

    def _missing_kernel(self, group: NodeGroup, kernels: OpKernels) -> Problem:
        op, available = kernels.op_def, kernels.on(self._device)
        message = f"op {quoted(op.name)} has no {self._device} kernel"
        limited = [
            f"{name}={describe_value(value)}"
            for name, attr in op.attrs.items()
            if any(name in kernel.constraints for kernel in available)
            and (value := group.value_of(attr))
        ]
        if limited:
            message += f" for {', '.join(limited)}"
        suggestion = self._where_it_runs(group, kernels)
        return Problem(rules.MISSING_KERNEL, op.name, "", message, suggestion)

    def _where_it_runs(self, group: NodeGroup, kernels: OpKernels) -> str:
        """Return advice for nodes without a kernel: a newer release, or the dtypes that work."""
        for release in table.releases_after(self._runtime):
            op = release.ops.get(group.op)
            if op and (newer := release.kernels_of(op)) and group.has_kernel(newer, "CPU"):
                return f"{release.name} is the next release that has one"
        for support in kernels.devices:
            if support.device == self._device and support.dtypes:
                choices = (
                    f"{name} in {', '.join(dtype.name for dtype in dtypes)}"
                    for name, dtypes in support.dtypes.items()
                )
                return f"it has kernels for {'; '.join(choices)}"
        if deprecation := kernels.op_def.deprecation:
            return f"the op is deprecated: {deprecation.explanation}"
        return "the op may need another device: export the model for this one"

    def _unchecked(self) -> list[str]:
        unchecked = []
        unknown, known = self._ops_with_unknown_kernels, self._runtime.kernels
        if unknown and known is None:
            unchecked.append("kernels")
        elif unknown and known and not known.build.covers(self._device):
            unchecked.append(f"{self._device} kernels")
        elif unknown:
            unchecked.append(f"the kernels of {first_few(sorted(unknown), 3)}")
        if self._reach.serving.uses_xla or self._reach.loading.uses_xla:
            unchecked.append("the functions that XLA compiles")
        return unchecked


def _string_cast(group: NodeGroup) -> Problem | None:
    """Return a problem for a cast to or from strings. Its kernel is registered, but rejects it."""
    if group.op != "Cast" or not group.attrs.keys() >= {"SrcT", "DstT"}:
        return None
    source, target = (describe_value(group.attrs[name]) for name in ("SrcT", "DstT"))
    if source == target or "string" not in (source, target):
        return None
    message = f"op 'Cast' has no kernel from {source} to {target}"
    suggestion = f"use tf.strings.{'to_number' if source == 'string' else 'as_string'}"
    return Problem(rules.MISSING_KERNEL, group.op, "", message, suggestion)


def _python_callback(node: Node) -> Problem:
    message = f"op {quoted(node.op)} calls Python code that only the exporting process had"
    suggestion = "replace tf.py_function, tf.numpy_function or from_generator with TensorFlow ops"
    return Problem(rules.PYTHON_CALLBACK, node.op, "", message, suggestion)
