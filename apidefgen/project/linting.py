"""Lints a project. `lint` and the editor both get their findings here, so they cannot disagree."""

from apidefgen.diagnostics import Diagnostic
from apidefgen.lint import lint
from apidefgen.project.loading import Project


def lint_project(project: Project) -> list[Diagnostic]:
    """All findings in file order, as the config and comments grade them, before any baseline.

    The editor calls this after every keystroke, so a check must remember its results for the ops
    and files that an edit leaves alone.
    """
    return lint(project.inputs, project.python, project.python_diagnostics, project.settings.lint)
