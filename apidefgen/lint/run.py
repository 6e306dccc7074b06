"""Lints a project. The `lint` command and the editor both get their findings here."""

from collections.abc import Hashable, Iterable
from contextlib import suppress

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError, in_file_order
from apidefgen.generate.checks import generate_problems
from apidefgen.lint import baseline
from apidefgen.lint.checks import check_names, check_python, lint
from apidefgen.lint.overrides import without_used_endpoints
from apidefgen.lint.safe_fixes import withhold_unsafe_fixes
from apidefgen.project.loading import Project
from apidefgen.targets.target import Target


def lint_project(
    project: Project, slow_findings: Iterable[Diagnostic] | None = None
) -> list[Diagnostic]:
    """Return all findings in file order, with the configured severities, before any baseline.

    The editor calls this after every keystroke, so the checks cache their results for the ops and
    files that an edit does not touch. The checks that need templates cannot. The editor runs
    those less often, through `lint_templates`, and passes their result as `slow_findings`.
    """
    found: list[Diagnostic] = []
    if project.python in project.targets:
        found = _lint_python(project.python)
    elif not any(each.inputs is project.inputs for each in project.targets):
        found = lint_layers(project.python)  # No target uses the top-level layers.
    if slow_findings is None:
        slow_findings = lint_templates(project)
    found = without_used_endpoints(_without_repeats(found, slow_findings), project)
    return in_file_order(withhold_unsafe_fixes(found, project))


def lint_templates(project: Project) -> list[Diagnostic]:
    """Return the findings of the templated targets, and what else `generate` would reject."""
    of_targets = (found for each in project.templated_targets for found in _lint_templated(each))
    return [*generate_problems(project), *of_targets]


def lint_layers(target: Target) -> list[Diagnostic]:
    """Return the findings about a target's layers that do not depend on its language."""
    return _lint(target, target.input_diagnostics)


def not_in_baseline(findings: list[Diagnostic], settings: Settings) -> list[Diagnostic]:
    """Return the findings that the baseline does not list. Raises RunError if it is unreadable."""
    path = settings.lint.baseline
    return baseline.compare(findings, path).new if path else findings


def _lint_python(target: Target) -> list[Diagnostic]:
    return _lint(target, [*target.diagnostics, *check_python(target.api, target.resolved)])


def _lint_templated(target: Target) -> list[Diagnostic]:
    found = [*target.diagnostics]
    with suppress(InputError):  # The manifest has errors, which are in `found` already.
        for name, op in target.selected_ops.items():
            found += check_names(op, target.api.ops[name].names, target.resolved)
    return _lint(target, found)


def _lint(target: Target, found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return `found` plus a target's language-independent findings, with final severities."""
    ops = list(target.selected_ops.values())
    return lint(target.inputs, target.resolved, ops, found, target.settings)


def _without_repeats(own: list[Diagnostic], others: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return `own`, followed by the findings of `others` that are not repeats.

    Languages share files, so they report many of the same findings.
    """

    def identity(found: Diagnostic) -> Hashable:
        # This rule quotes the op's name, which each language spells in its own way.
        is_reworded = found.rule == rules.DEPRECATED_CANONICAL.id
        return found.rule, found.location, found.severity, "" if is_reworded else found.message

    added = {identity(found): found for found in others}
    if not added:
        return own
    for found in own:
        added.pop(identity(found), None)
    return [*own, *added.values()]
