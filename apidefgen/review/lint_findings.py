"""Reports the lint warnings that a change adds, so that such a change is not called safe."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from apidefgen import rules
from apidefgen.changes import kinds
from apidefgen.changes.compare import Changes
from apidefgen.changes.finding import Finding
from apidefgen.changes.wording import Where, Wording
from apidefgen.config.settings import LintSettings
from apidefgen.diagnostics import Diagnostic, unmatched
from apidefgen.lint.run import lint_layers, lint_project
from apidefgen.project.loading import Project, build_project
from apidefgen.review.undecided import uses_layers
from apidefgen.rules import Severity


def with_lint_findings(
    findings: Sequence[Finding], changes: Changes, lint: LintSettings
) -> list[Finding]:
    """Return the findings, plus a notice for each lint warning that only the head has."""
    touched = {finding.op for finding in findings if finding.op}
    of_base, of_head = (
        [*(_warnings(side, touched, lint) if touched else ()), *_module_warnings(side, lint)]
        for side in (changes.base, changes.head)
    )
    new = unmatched(of_head, of_base, key=lambda each: (each.rule, each.op, each.subject))
    added = [each for each in new if _is_caused_by_change(each, changes.base)]
    bad_texts = {(warning.op, warning.subject or "summary") for warning in added}
    regraded = [
        replace(finding, adds_lint_warning=True)
        if finding.rule == kinds.DOCS_EDITED.id and (finding.op, finding.own_subject) in bad_texts
        else finding
        for finding in findings
    ]
    return [*regraded, *map(_notice, added)]


def _warnings(project: Project, op_names: Collection[str], lint: LintSettings) -> list[Diagnostic]:
    """Lint a project's files and the named ops, and return all but its known input errors."""
    settings = replace(
        project.settings,
        only=tuple(op_names),
        lint=replace(project.settings.lint, rules=lint.rules),
        # Hand-written code needs the other ops too.
        stubs=replace(project.settings.stubs, modules=None),
        python=replace(project.settings.python, source=None),
    )
    inputs = {layers: each.inputs for layers, each in project.resolutions.items()}
    narrowed = build_project(settings, project.files, inputs, project)
    readable = [target for target in narrowed.templated_targets if target.exists]
    findings = [each for target in readable for each in lint_layers(target)]
    if uses_layers(project.targets[0]):
        findings = lint_project(narrowed, findings)
    else:
        findings += lint_layers(narrowed.targets[0])
    targets = (target for target in project.targets if target.exists)
    errors = {(e.rule, e.location) for target in targets for e in target.diagnostics.errors()}
    return [each for each in findings if (each.rule, each.location) not in errors]


def _module_warnings(project: Project, lint: LintSettings) -> list[Diagnostic]:
    """Return the warnings about the hand-written modules, which belong to no changed op."""
    rule = rules.UNKNOWN_GRADIENT_OP
    severity = lint.severity_of(rule.id, rule.severity)
    targets = (target for target in project.targets if target.exists)
    found = (each for target in targets for each in target.diagnostics if each.rule == rule.id)
    return [replace(each, severity=severity) for each in found if severity]


def _is_caused_by_change(warning: Diagnostic, base: Project) -> bool:
    """Return whether review should report a lint warning that only the head has."""
    if warning.severity is Severity.NOTE:
        return False
    if warning.rule == rules.MISSING_SUMMARY.id:
        # Otherwise every new op of an OpList without docs, such as TensorFlow's, would have one.
        op = base.resolved.ops.get(warning.op or "")
        return bool(op and op.summary)
    reported_elsewhere = rules.UNKNOWN_OP, rules.EMPTY_INPUT, rules.UNREADABLE_REGISTRATION
    return all(warning.rule != rule.id for rule in reported_elsewhere)


def _notice(warning: Diagnostic) -> Finding:
    return Finding.of(
        Wording(
            kinds.LINT_FINDING,
            Where(warning.location),
            f"lint now reports {warning.rule}: {warning.message}",
            warning.rule,
            suggestion=warning.suggestion,
            other_location=warning.other_location,
        ),
        warning.op,
    )
