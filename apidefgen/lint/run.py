"""Lints a project. `lint` and the editor both get their findings here, so they cannot disagree."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, InputError, in_file_order
from apidefgen.generate.problems import generate_problems
from apidefgen.lint import baseline, check_names, check_python, lint
from apidefgen.load.inputs import Layer
from apidefgen.project.loading import Project
from apidefgen.rules import RULES

if TYPE_CHECKING:
    from apidefgen.project.targets import Target


def lint_project(
    project: Project, of_targets: Iterable[Diagnostic] | None = None
) -> list[Diagnostic]:
    """All findings in file order, as the config and comments grade them, before any baseline.

    The editor calls this after every keystroke, so a check must remember its results for the ops
    and files that an edit leaves alone. The targets' checks cannot, so the editor runs
    `lint_targets` less often, and passes in what that found.
    """
    found = [*project.diagnostics]
    if project.settings.products:  # With targets alone, Python's names count for nothing.
        found = [*project.python_diagnostics, *check_python(project.python, project.resolved)]
    ops = [op.resolved for op in project.python.ops.values()]
    found = lint(project.inputs, project.resolved, ops, found, project.settings.lint)
    found = _without_doubtful_fixes(found, project.inputs.layers, project.settings)
    if of_targets is None:
        of_targets = lint_targets(project)
    return in_file_order(_without_repeats(found, of_targets))


def lint_targets(project: Project) -> list[Diagnostic]:
    """The findings that take rendering: the package's and the site's, and each target's."""
    problems = generate_problems(project)
    if not project.settings.targets:
        return problems
    from apidefgen.project.targets import targets_of  # Other projects need no Jinja.

    return problems + [found for target in targets_of(project) for found in _lint_target(target)]


def not_in_baseline(findings: list[Diagnostic], settings: Settings) -> list[Diagnostic]:
    """Raises RunError if the settings name a baseline that cannot be read."""
    path = settings.lint.baseline
    return baseline.compare(findings, path).new if path else findings


def layer_lists(settings: Settings) -> list[tuple[Path, ...]]:
    """The project's layers, and then those of each target that has others."""
    of_targets = (target.layers for target in settings.targets.values() if target.layers)
    return list(dict.fromkeys([settings.layers, *of_targets]))


def _lint_target(target: Target) -> list[Diagnostic]:
    found, api, settings = [*target.diagnostics], target.resolved, target.project.settings
    with suppress(InputError):  # A faulty manifest, which is among those findings.
        for name, op in target.api.resolved.items():
            found += check_names(op, target.api.names[name].live, api)
    inputs = replace(target.project.inputs, layers=api.layers)
    found = lint(inputs, api, target.selected_ops, found, settings.lint)
    return _without_doubtful_fixes(found, api.layers, settings)


def _without_repeats(own: list[Diagnostic], of_targets: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Languages share OpLists and layers, and so find many of the same faults."""

    def fault(found: Diagnostic) -> Hashable:
        # This rule quotes the op's name, which each language spells in its own way.
        is_reworded = found.rule == rules.DEPRECATED_CANONICAL.id
        return found.rule, found.location, found.severity, "" if is_reworded else found.message

    others = {fault(found): found for found in of_targets}
    for found in own if others else ():
        others.pop(fault(found), None)
    return [*own, *others.values()]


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
    for listed in layer_lists(settings):
        real = tuple(path.resolve() for path in listed)
        for position, path in enumerate(real):
            predecessors.setdefault(path, set()).add(real[:position])
    is_all_read = True
    for layer in layers:
        if not is_all_read or len(predecessors.get(Path(layer.path).resolve(), ())) > 1:
            yield layer
        is_all_read &= all(RULES[found.rule].adjustable for found in layer.diagnostics)
