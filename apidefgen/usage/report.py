"""Reads, checks and sums up some models."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from apidefgen.diagnostics import Diagnostic, Diagnostics
from apidefgen.graphs.files import Progress, no_progress
from apidefgen.graphs.formats import Format
from apidefgen.graphs.model import Model
from apidefgen.graphs.search import read_models
from apidefgen.model import GRAPH_VERSION
from apidefgen.rules import Severity
from apidefgen.source import Location, Source
from apidefgen.usage import rules
from apidefgen.usage.results import Finding, ModelUsage, Usage
from apidefgen.usage.summary import KnownOps, summarize


@dataclass(frozen=True)
class UsageOptions:
    #: What every file is read as. By default, each goes by its content.
    format: Format | None = None
    with_shapes: bool = False
    #: Whether a warning counts against a model too.
    strict: bool = False
    #: The version of the graphs that the runtime consumes.
    graph_version: int = GRAPH_VERSION

    def fails(self, found: Diagnostic) -> bool:
        return found.severity is Severity.ERROR or (
            self.strict and found.severity is Severity.WARNING
        )


@dataclass(frozen=True)
class UsageReport:
    models: list[ModelUsage]
    findings: list[Diagnostic]

    def as_plain_data(self) -> Usage:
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
    paths: Iterable[Path],
    known: KnownOps | None,
    options: UsageOptions,
    progress: Progress = no_progress,
) -> UsageReport:
    """Without `known`, models are listed and not checked. Raises RunError for a missing path."""
    findings = Diagnostics()
    models = read_models(paths, findings, options.format, progress)
    checker = None
    if known:
        from apidefgen.usage.checks import Checker  # A plain listing is over in a moment.

        op_defs = {name: op.resolved.op_def for name, op in known.api.ops.items()}
        checker = Checker(op_defs, options.graph_version)
    summaries = []
    for model in models:
        _report_cost_without_ops(model, findings)
        own = checker.check(model) if checker else []
        findings += own
        loads = not any(map(options.fails, own)) if checker and model.has_stored_graph else None
        summaries.append(summarize(model, known, loads=loads, with_shapes=options.with_shapes))
    return UsageReport(summaries, findings)


def _report_cost_without_ops(model: Model, findings: Diagnostics) -> None:
    if model.profile and not any(cost.op for cost in model.profile.costs.values()):
        findings.report(
            rules.COST_WITHOUT_GRAPH,
            Location(Source(model.path)),
            "these costs name no ops, so they are shown by node",
            suggestion="give the model that ran, after this file",
        )
