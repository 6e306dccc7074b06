"""Decides whether one model would load and run on a runtime."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from apidefgen.diagnostics import Diagnostic, counted, first_few
from apidefgen.source import Location, Source
from apidefgen.usage import rules
from apidefgen.usage.advice import Advisor
from apidefgen.usage.checks import saved_models
from apidefgen.usage.checks.loading import LoadCheck, unknown_op
from apidefgen.usage.checks.portability import check_portability
from apidefgen.usage.checks.problems import Effect, Problem, Problems
from apidefgen.usage.checks.reach import Reach
from apidefgen.usage.checks.running import RunCheck
from apidefgen.usage.checks.state import StateCheck
from apidefgen.usage.checks.tracing import Tracer
from apidefgen.usage.checks.variables import check_variables
from apidefgen.usage.graphs.formats import Format
from apidefgen.usage.graphs.model import Graph, Model, is_internal_op
from apidefgen.usage.options import Loader, UsageOptions
from apidefgen.usage.releases import ReleaseRange, releases_that_load
from apidefgen.usage.results import LoaderVerdict
from apidefgen.usage.runtimes import table
from apidefgen.usage.runtimes.runtime import Runtime

#: By rule, what is unknown about a model that has a problem which may or may not stop it.
_DOUBTS = {
    rules.FILE_OUTSIDE_MODEL: "the files outside the model",
    rules.INVALID_CHECKPOINT: "that the variables fit the graph",
    rules.INVALID_SAVED_MODEL: "the unknown fields",
    rules.MISSING_FILE: "the contents of the assets",
    rules.UNINITIALIZED_STATE: "that its state is initialized in time",
}
_OTHER_DOUBT = "the nodes that were made for another device or release"


@dataclass
class Verdict:
    """The result of checking one model."""

    #: The graph that a loader would pick. None if the model has none.
    graph: Graph | None
    needs: ReleaseRange | None = None
    loads: bool | None = None
    runs: bool | None = None
    #: Empty unless the model is a SavedModel.
    loaders: tuple[LoaderVerdict, ...] = ()
    #: Noun phrases, such as "kernels".
    not_checked: list[str] = field(default_factory=list)
    findings: list[Diagnostic] = field(default_factory=list)


def judge(model: Model, runtime: Runtime | None, options: UsageOptions) -> Verdict:
    """Check a model. Without a runtime, only find the releases that would load it."""
    if model.format is not Format.SAVED_MODEL:
        options = replace(options, loaders=(Loader.PYTHON,))
    graph = graph_to_load(model, options)
    verdict = Verdict(graph)
    check = LoadCheck(graph) if graph else None
    is_meant_for_a_loader = options.format in (None, Format.SAVED_MODEL)
    wrong_content = saved_models.wrong_content(model) if is_meant_for_a_loader else None
    if check and not wrong_content:
        library_ops = runtime.added_ops if runtime else {}
        verdict.needs = releases_that_load(check, library_ops, options.loaders)
    if runtime is None:
        return verdict
    problems = check.problems(runtime) if check else _problems_of_runs(model, runtime)
    if not runtime.is_complete:
        _merge_unknown_tensorflow_ops(problems)
    if model.has_stored_graph:
        if wrong_content:
            problems.add(wrong_content, Effect.PREVENTS_LOADING)
        if model.has_unknown_fields and model.format is Format.SAVED_MODEL:
            problems.add(saved_models.UNKNOWN_FIELDS, Effect.MAY_PREVENT_LOADING)
        _decide(model, runtime, options, verdict, problems)
    effects = problems.for_loaders(*options.loaders)
    advisor = Advisor(runtime, graph, effects, verdict.needs)
    location = Location(Source(model.path))
    verdict.findings = [
        problems.finding(problem, effect, location, advisor.suggestion(problem))
        for problem, effect in effects.items()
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
            problems.update(LoadCheck(graph).problems(runtime))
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
        for problem in problems.for_loaders(*Loader)
        if problem.rule is rules.UNKNOWN_OP and table.is_tensorflow_op(problem.op)
    ]
    if unknown:
        for problem in unknown:
            problems.remove(problem)
        names = sorted(problem.op for problem in unknown)
        message = (
            f"the OpLists lack {counted(len(names), 'op')} of TensorFlow's own, "
            f"which could not be checked: {first_few(names)}"
        )
        example = table.newest_release().version
        suggestion = f"name the release that you deploy, as in --runtime {example}"
        problem = Problem(rules.RUNTIME_NEEDED, "", "", message, suggestion)
        problems.add(problem, Effect.PREVENTS_CHECKING)


def _decide(
    model: Model, runtime: Runtime, options: UsageOptions, verdict: Verdict, problems: Problems
) -> None:
    """Check what the model would run, and fill in whether it loads and runs."""
    warned = [each for each in options.loaders if _has_load_warning(problems, each)]
    unknowns = []
    if verdict.graph is None:
        problems.add(saved_models.missing_tags(model, options.tags), Effect.PREVENTS_LOADING)
    else:
        unknowns = _check_running(model, verdict.graph, runtime, options, problems)
        verdict.not_checked = [*unknowns, *_not_checked(model, problems, options)]
    outcomes = []
    for loader in options.loaders:
        effects = set(problems.for_loaders(loader).values())
        worst = max(effects, default=Effect.NONE)
        loads: bool | None = True
        if worst is Effect.PREVENTS_LOADING or (options.strict and loader in warned):
            loads = False
        elif effects & {Effect.MAY_PREVENT_LOADING, Effect.PREVENTS_CHECKING}:
            loads = None
        runs: bool | None = True
        if loads is False or worst is Effect.PREVENTS_RUNNING:
            runs = False
        elif unknowns or worst >= Effect.MAY_PREVENT_RUNNING:
            runs = None
        outcomes.append(LoaderVerdict(loader.value, loads, runs))
    verdict.loads = _holds_for_all([each.loads for each in outcomes])
    verdict.runs = _holds_for_all([each.runs for each in outcomes])
    if model.format is Format.SAVED_MODEL:
        verdict.loaders = tuple(outcomes)


def _has_load_warning(problems: Problems, loader: Loader) -> bool:
    return any(not effect.is_error for effect in problems.for_loaders(loader).values())


def _holds_for_all(answers: Sequence[bool | None]) -> bool | None:
    if False in answers:
        return False
    return None if None in answers else True


def _check_running(
    model: Model, graph: Graph, runtime: Runtime, options: UsageOptions, problems: Problems
) -> list[str]:
    """Add the problems of restoring, initializing and calling a model. Return what is unknown."""
    reach = Reach(graph, runtime)
    unknowns = RunCheck(graph, runtime, options, reach, problems).check()
    check_portability(graph, runtime, options.device, reach, problems)
    tracer = Tracer(graph, runtime, reach)
    state = StateCheck(graph, reach, tracer, problems)
    state.check()
    if graph.meta.is_saved_model and model.file_in_folder:
        check_variables(Path(model.path), graph.meta, state, tracer, problems)
        saved_models.check_side_files(Path(model.path), graph.meta, reach, problems)
    if graph.meta.is_saved_model and not graph.meta.signatures:
        unknowns.append("running, because there is no signature")
    return unknowns


def _not_checked(model: Model, problems: Problems, options: UsageOptions) -> list[str]:
    """Return the doubts that the problems leave, and what is never checked."""
    doubts = dict.fromkeys(
        _DOUBTS.get(problem.rule, _OTHER_DOUBT)
        for problem, effect in problems.for_loaders(*options.loaders).items()
        if effect in (Effect.MAY_PREVENT_LOADING, Effect.MAY_PREVENT_RUNNING)
    )
    not_checked = [*doubts, "shapes", "weights"]
    if model.format is Format.SAVED_MODEL and not model.file_in_folder:
        not_checked.append("that the variables and assets exist")
    return not_checked
