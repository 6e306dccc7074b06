"""Compares two APIs: finds each change, has it judged twice, and words it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from apidefgen.diff.changes import AnyChange, OpDefChange
from apidefgen.diff.docs import docs_changes
from apidefgen.diff.stored_graphs import hurts_stored_graphs
from apidefgen.review.finding import Finding, Hurts
from apidefgen.review.no_effect import ineffective_assignments
from apidefgen.review.wording import word
from apidefgen.review.wording.calls import brief, sample_call
from apidefgen.rules import Severity
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.changes.callers import breaks_callers
from apidefgen.targets.python.changes.names import name_changes
from apidefgen.targets.python.changes.pair import FunctionPair
from apidefgen.targets.python.changes.signatures import signature_changes


def may_differ(old_api: PythonApi, new_api: PythonApi, name: str) -> bool:
    """Whether an op needs comparing. This is a short cut past nearly all of a large project."""

    def essence(api: PythonApi) -> object:
        op = api.ops[name]
        op_def, options = op.resolved.op_def, op.options
        assignments = [
            (each.key, each.value, api.origin(each.layer)) for each in op.resolved.assignments
        ]
        names = [each.path for each in op.names]
        aliases = options.keyword_aliases.get(name)
        return op_def, list(op_def.attrs), assignments, names, op.result_class, aliases

    return old_api.ops[name] is not new_api.ops[name] and essence(old_api) != essence(new_api)


def compare_op(pair: FunctionPair) -> list[Finding]:
    """All the findings about an op that both sides have."""
    changes = list(name_changes(pair))
    if pair.keeps_a_function:
        changes += signature_changes(pair)
    changes += pair.op_defs.changes()
    if pair.new.names:
        changes += docs_changes(pair.old.resolved, pair.new.resolved, pair.op_defs.successors)
    findings = [
        soften_if_hidden(finding, pair.old, pair.hidden_is_public)
        for finding in _merged(_findings(changes, pair))
    ]
    return [*findings, *ineffective_assignments(pair, has_other_findings=bool(findings))]


def op_def_findings(pair: FunctionPair) -> Iterator[Finding]:
    """The findings about the OpDef alone."""
    return _findings(pair.op_defs.changes(), pair)


def graph_findings(pair: FunctionPair) -> Iterator[Finding]:
    """What hurts stored graphs, for an op that has left the package but not the OpList."""
    for finding in op_def_findings(pair):
        if Hurts.GRAPHS in finding.hurts:
            yield replace(finding, hurts=Hurts.GRAPHS, call="", after="")


def _findings(changes: Iterable[AnyChange], pair: FunctionPair) -> Iterator[Finding]:
    for change in changes:
        hurts = Hurts.GRAPHS.only_if(hurts_stored_graphs(change, pair.op_defs))
        hurts |= Hurts.PYTHON.only_if(breaks_callers(change, pair))
        wording = word(change, pair, hurts)
        # A change of a breaking kind needs no mention where nobody is there to be hurt.
        if wording and (hurts or (wording.severity or wording.kind.severity) is not Severity.ERROR):
            wording = wording._replace(call=wording.call or sample_call(pair.old))
            before, after = brief(pair.old), brief(pair.new)
            yield wording.finding(pair.old.name, change, hurts, before=before, after=after)


def _merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding where a signature's change and its cause in the OpDef are of one kind."""
    merged: list[Finding] = []
    in_python: dict[tuple[str, str], int] = {}
    for finding in findings:
        key = finding.rule, finding.subject
        if not isinstance(finding.change, OpDefChange):
            in_python[key] = len(merged)
        elif key in in_python:
            first = merged[position := in_python.pop(key)]
            hurts = first.hurts | finding.hurts
            merged[position] = replace(first, hurts=hurts, graph_change=finding.graph_change)
            continue
        merged.append(finding)
    return merged


def soften_if_hidden(finding: Finding, op: PythonOp, hidden_is_public: bool) -> Finding:
    """Makes a notice of a break that only the callers of a hidden function would feel."""
    if finding.hurts is not Hurts.PYTHON or not op.is_hidden or hidden_is_public:
        return finding
    return finding.of_a_hidden_op()
