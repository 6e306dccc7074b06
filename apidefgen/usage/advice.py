"""Suggests how to fix a model's problems, from what other releases and packages have."""

from collections.abc import Callable, Mapping
from functools import cached_property

from apidefgen.diagnostics import nearest, quoted, suggester
from apidefgen.usage import rules
from apidefgen.usage.checks.attrs import strippable_default
from apidefgen.usage.checks.problems import Effect, Problem
from apidefgen.usage.graphs.model import Graph
from apidefgen.usage.releases import ReleaseRange
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime

_TENSORRT_OPS = (
    "CreateTRTResourceHandle",
    "GetCalibrationDataOp",
    "InitializeTRTResource",
    "SerializeTRTResource",
    "TRTEngineOp",
)


class Advisor:
    """Writes the suggestions for one model's problems on one runtime."""

    def __init__(
        self,
        runtime: Runtime,
        graph: Graph | None,
        effects: Mapping[Problem, Effect],
        needs: ReleaseRange | None,
    ) -> None:
        self._runtime = runtime
        self._graph = graph
        self._effects = effects
        self._needs = needs

    def suggestion(self, problem: Problem) -> str:
        if problem.rule is rules.UNKNOWN_OP:
            return self._for_unknown_op(problem.op)
        if problem.rule is rules.UNKNOWN_ATTR:
            return self._for_unknown_attr(problem)
        if problem.rule in (rules.INVALID_ATTR, rules.GRAPH_VERSION) and self._needs:
            oldest = table.releases()[self._needs.oldest]
            if oldest in table.releases_after(self._runtime):
                return f"{self._runtime.name} is too old: the model needs {oldest.version} or later"
        return problem.suggestion

    def _for_unknown_op(self, op: str) -> str:
        if op in _TENSORRT_OPS:
            return (
                "the model was converted for TensorRT, which only some GPU builds of TensorFlow "
                "have: use such a build, or the model from before the conversion"
            )
        if releases := table.releases_with(op):
            if newer := [it for it in table.releases_after(self._runtime) if it in releases]:
                return f"{self._runtime.name} is too old: the op was added in {newer[0].version}"
            if releases[-1] is not table.newest_release():
                return f"the last release that has it is {releases[-1].name}"
            return f"TensorFlow has had it since {releases[0].version}, so the runtime is too old"
        if package := table.package_of(op):
            return (
                f"it is in {package.name}: import {package.module} before loading the model, "
                "and pass the OpList of its libraries as --ops"
            )
        suggestion = "pass the OpList that has it as --ops, and load its library before the model"
        if (hint := self._nearest_op(op)).startswith("did you mean"):
            suggestion += f"; or {hint}"
        return suggestion

    def _for_unknown_attr(self, problem: Problem) -> str:
        op, attr = problem.op, problem.subject
        if self._stripping_is_enough:
            return (
                "it has its default, so stripping default attrs fixes the model: "
                "pass --strip-default-attrs OUT, or export with strip_default_attrs=True"
            )
        advice = []
        is_ignored = self._runtime.ignores_unknown_attrs
        if is_ignored:
            first = next(it for it in table.releases().values() if it.ignores_unknown_attrs)
            advice.append(f"releases from {first.version} on ignore it, and older ones reject it")
        with_attr = (it for it in table.releases_with(op) if attr in it.ops[op].attrs)
        if newer := [it for it in with_attr if it in table.releases_after(self._runtime)]:
            added = f"the attr was added in {newer[0].version}"
            if is_ignored:
                return f"{added}, and {self._runtime.name} runs the op without it"
            advice.append(f"{self._runtime.name} is too old: {added}")
        elif (op_def := self._runtime.op_def(op)) and (similar := nearest(attr, op_def.attrs)):
            advice.append(f"did you mean {quoted(similar)}?")
        return "; ".join(advice)

    @cached_property
    def _stripping_is_enough(self) -> bool:
        """Return whether stripping default attrs removes every error and every unknown attr."""
        graph = self._graph
        return graph is not None and all(
            strippable_default(graph, problem.op, problem.subject) is not None
            if problem.rule is rules.UNKNOWN_ATTR
            else not effect.is_error
            for problem, effect in self._effects.items()
        )

    @cached_property
    def _nearest_op(self) -> Callable[[str], str]:
        return suggester([*self._runtime.ops, *self._runtime.added_ops])
