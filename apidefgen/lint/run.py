"""Lints a project. The `lint` command and the editor both get their findings here."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError, in_file_order
from apidefgen.generate.problems import generate_problems
from apidefgen.lint import baseline
from apidefgen.lint.checks import check_names, check_python, lint
from apidefgen.load.inputs import Layer
from apidefgen.project.loading import Project
from apidefgen.rules import RULES
from apidefgen.targets.python.target import PythonTarget
from apidefgen.targets.target import Target


def lint_project(
    project: Project, slow_findings: Iterable[Diagnostic] | None = None
) -> list[Diagnostic]:
    """Return all findings in file order, graded by the config and comments, before any baseline.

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
    return in_file_order(_without_repeats(found, slow_findings))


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


def _lint_python(target: PythonTarget) -> list[Diagnostic]:
    return _lint(target, [*target.diagnostics, *check_python(target.bindings, target.resolved)])


def _lint_templated(target: Target) -> list[Diagnostic]:
    found = [*target.diagnostics]
    with suppress(InputError):  # The manifest has errors, which are in `found` already.
        for name, op in target.selected_ops.items():
            found += check_names(op, target.api.ops[name].names, target.resolved)
    return _lint(target, found)


def _lint(target: Target, found: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Add the findings that apply in any language, and grade all of them."""
    ops, settings = list(target.selected_ops.values()), target.settings
    graded = lint(target.inputs, target.resolved, ops, found, settings.lint)
    return _without_doubtful_fixes(graded, target.inputs.layers, settings)


def _without_repeats(own: list[Diagnostic], others: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Join two lists of findings. Languages share files, so they report many of the same."""

    def identity(found: Diagnostic) -> Hashable:
        # This rule quotes the op's name, which each language spells in its own way.
        is_reworded = found.rule == rules.DEPRECATED_CANONICAL.id
        return found.rule, found.location, found.severity, "" if is_reworded else found.message

    added = {identity(found): found for found in others}
    for found in own if added else ():
        added.pop(identity(found), None)
    return [*own, *added.values()]


def _without_doubtful_fixes(
    findings: list[Diagnostic], layers: Sequence[Layer], settings: Settings
) -> list[Diagnostic]:
    """Takes the fix from an override that is redundant here, but may be needed all the same."""
    doubtful = list(_layers_with_doubtful_predecessors(layers, settings))
    return [
        unfixable_if_redundant(found)
        if any(found.location.path in layer.files for layer in doubtful)
        else found
        for found in findings
    ]


def unfixable_if_redundant(found: Diagnostic) -> Diagnostic:
    return replace(found, fix=None) if found.rule == rules.REDUNDANT_OVERRIDE.id else found


def _layers_with_doubtful_predecessors(
    layers: Sequence[Layer], settings: Settings
) -> Iterator[Layer]:
    """Those that follow a layer that cannot be read whole, or other layers in another language."""
    predecessors: dict[Path, set[tuple[Path, ...]]] = {}
    for listed in settings.layer_lists:
        real = tuple(path.resolve() for path in listed)
        for position, path in enumerate(real):
            predecessors.setdefault(path, set()).add(real[:position])
    is_all_read = True
    for layer in layers:
        if not is_all_read or len(predecessors.get(Path(layer.path).resolve(), ())) > 1:
            yield layer
        is_all_read &= all(RULES[found.rule].adjustable for found in layer.diagnostics)
