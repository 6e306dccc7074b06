"""Decides whether one model would load and run on a runtime."""

from dataclasses import dataclass, field
from pathlib import Path

from apidefgen.diagnostics import Diagnostic, counted, first_few
from apidefgen.source import Location, Source
from apidefgen.usage import rules
from apidefgen.usage.advice import Advisor
from apidefgen.usage.checks import saved_models
from apidefgen.usage.checks.loading import LoadCheck, unknown_op
from apidefgen.usage.checks.portability import check_portability
from apidefgen.usage.checks.problems import Effect, Problem, Problems
from apidefgen.usage.checks.reach import find_reach
from apidefgen.usage.checks.running import RunCheck
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, Model, is_internal_op
from apidefgen.usage.options import UsageOptions
from apidefgen.usage.releases import ReleaseRange, releases_that_load
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime


@dataclass
class Verdict:
    """The result of checking one model."""

    #: The graph that a loader would pick. None if the model has none.
    graph: Graph | None
    needs: ReleaseRange | None = None
    loads: bool | None = None
    runs: bool | None = None
    #: Noun phrases, such as "kernels".
    not_checked: list[str] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)


def judge(model: Model, runtime: Runtime | None, options: UsageOptions) -> Verdict:
    """Check a model. Without a runtime, only find the releases that would load it."""
    graph = graph_to_load(model, options)
    verdict = Verdict(graph)
    check = LoadCheck(graph, model.format) if graph else None
    wrong_content = saved_models.wrong_content(model) if options.format is None else None
    if check and not wrong_content:
        verdict.needs = releases_that_load(check, runtime.added_ops if runtime else {})
    if runtime is None:
        return verdict
    problems = check.problems(runtime) if check else _problems_of_runs(model, runtime)
    if not runtime.is_complete:
        _merge_unknown_tensorflow_ops(problems)
    if model.has_stored_graph:
        if wrong_content:
            problems.add(wrong_content, Effect.PREVENTS_LOADING)
        _check_saved_model(model, options, verdict, problems)
        verdict.loads = _loads(problems, strict=options.strict)
        verdict.runs = _check_running(model, runtime, options, verdict, problems)
    advisor = Advisor(runtime, graph, problems, verdict.needs)
    location = Location(Source(model.path))
    verdict.findings = [
        problems.finding(problem, location, advisor.suggestion(problem))
        for problem in problems.in_order()
    ]
    return verdict


def graph_to_load(model: Model, options: UsageOptions) -> Graph | None:
    """Return the graph that a loader would pick, or None if there is none."""
    if model.format is Format.SAVED_MODEL:
        return saved_models.graph_with_tags(model, options.tags)
    return model.graphs[0] if model.has_stored_graph else None


def _problems_of_runs(model: Model, runtime: Runtime) -> Problems:
    """Check the ops and attrs of the graphs that a profile recorded, and return the problems."""
    problems = Problems()
    for graph in model.graphs:
        if graph.is_from_run:
            problems.update(LoadCheck(graph, model.format).problems(runtime))
    # A cost graph has no ops of its own. Those that it shows are checked in the joined model.
    if model.profile and not model.graphs and model.format is not Format.COST_GRAPH:
        for cost in model.profile.costs.values():
            if cost.op and not is_internal_op(cost.op) and not runtime.has_op(cost.op):
                problems.add(unknown_op(cost.op), Effect.PREVENTS_RUNNING, [cost.name])
    return problems


def _merge_unknown_tensorflow_ops(problems: Problems) -> None:
    """Replace the errors about TensorFlow's own ops by one that asks for a runtime."""
    unknown = [
        problem
        for problem in problems.effects
        if problem.rule is rules.UNKNOWN_OP and table.is_tensorflow_op(problem.op)
    ]
    if unknown:
        for problem in unknown:
            del problems.effects[problem]
        names = sorted(problem.op for problem in unknown)
        message = (
            f"the OpLists lack {counted(len(names), 'op')} of TensorFlow's own, "
            f"which could not be checked: {first_few(names)}"
        )
        example = table.newest_release().version
        suggestion = f"name the release that you deploy, as in --runtime {example}"
        problem = Problem(rules.RUNTIME_NEEDED, "", "", message, suggestion)
        problems.add(problem, Effect.PREVENTS_CHECKING)


def _check_saved_model(
    model: Model, options: UsageOptions, verdict: Verdict, problems: Problems
) -> None:
    """Add the problems with a SavedModel's tags, variables and assets."""
    if problems.with_effect(Effect.LOADS_ONLY_IN_PYTHON):
        verdict.not_checked.append("loaders other than Python's")
    if model.format is not Format.SAVED_MODEL:
        return
    if verdict.graph is None:
        problems.add(saved_models.missing_tags(model, options.tags), Effect.PREVENTS_LOADING)
    elif model.file_in_folder:
        for problem in saved_models.missing_files(Path(model.path), verdict.graph.meta):
            problems.add(problem, Effect.PREVENTS_LOADING)
    else:
        verdict.not_checked.append("that the variables and assets exist")


def _loads(problems: Problems, *, strict: bool) -> bool | None:
    effects = set(problems.effects.values())
    if Effect.PREVENTS_LOADING in effects or (strict and effects - {Effect.PREVENTS_CHECKING}):
        return False
    return None if Effect.PREVENTS_CHECKING in effects else True


def _check_running(
    model: Model, runtime: Runtime, options: UsageOptions, verdict: Verdict, problems: Problems
) -> bool | None:
    """Add the problems of running the model, and return whether it runs, or None if unknown."""
    graph = verdict.graph
    if graph is None:
        return False
    reach = find_reach(graph, runtime)
    unknowns = RunCheck(graph, runtime, options.device, reach, problems).check()
    check_portability(graph, runtime, options.device, reach, problems)
    if model.format is Format.SAVED_MODEL and not graph.meta.signatures:
        unknowns.append("running, because there is no signature")
    if problems.with_effect(Effect.MAY_PREVENT_RUNNING):
        unknowns.append("the nodes that were made for another device or release")
    verdict.not_checked = [*unknowns, "shapes", "weights", *verdict.not_checked]
    if verdict.loads is False or problems.with_effect(Effect.PREVENTS_RUNNING):
        return False
    return None if unknowns or verdict.loads is None else True
