"""Reads, checks and summarizes models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.source import Location, Source
from apidefgen.usage import rules
from apidefgen.usage.context import Context
from apidefgen.usage.graphs.files import Progress, no_progress
from apidefgen.usage.graphs.model import Model
from apidefgen.usage.graphs.search import read_models
from apidefgen.usage.options import UsageOptions
from apidefgen.usage.results import Finding, ModelUsage, Usage
from apidefgen.usage.summary import summarize
from apidefgen.usage.verdict import judge


@dataclass(frozen=True)
class UsageReport:
    """The summaries of some models, and the findings about them."""

    models: list[ModelUsage]
    findings: list[Diagnostic]

    def as_plain_data(self) -> Usage:
        """Return the report as the Python API gives it."""
        findings = (
            Finding(
                found.rule,
                found.severity.value,
                Path(found.location.path).as_posix(),
                found.op,
                found.subject,
                found.message,
                found.suggestion,
            )
            for found in self.findings
        )
        return Usage(tuple(self.models), tuple(findings))


def build_report(
    paths: Iterable[Path], context: Context, options: UsageOptions, progress: Progress = no_progress
) -> UsageReport:
    """List the ops of the models under some paths, and check that the models load and run.

    Raise RunError if a path does not exist.
    """
    findings = Diagnostics()
    models = read_models(paths, findings, options.format, progress)
    summaries = []
    for model in models:
        _report_unjoined_run(model, models, findings)
        verdict = judge(model, context.runtime, options)
        findings += verdict.findings
        summaries.append(summarize(model, verdict, context, with_shapes=options.with_shapes))
    return UsageReport(summaries, findings)


def _report_unjoined_run(model: Model, models: Sequence[Model], findings: Diagnostics) -> None:
    """Report a run that needs a graph, or that matches none of the given graphs."""
    if model.profile is None:
        return
    location = Location(Source(model.path))
    if not any(cost.op for cost in model.profile.costs.values()):
        findings.report(
            rules.COST_WITHOUT_GRAPH,
            location,
            "these costs name no ops, so they are shown by node",
            suggestion="give the model that ran, after this file",
        )
    elif not (model.is_joined_run or model.has_stored_graph) and any(
        each.has_stored_graph and not each.profile for each in models
    ):
        message = "this run is not joined to a model, because none has over half of its nodes"
        findings.report(rules.UNJOINED_RUN, location, message)
