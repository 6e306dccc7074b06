"""Limits a lint run to some files, some ops, or the findings that a change adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from apidefgen.diagnostics import Diagnostic
from apidefgen.errors import RunError
from apidefgen.lint.run import lint_project, not_in_baseline
from apidefgen.lint.scope import about_ops, in_paths, not_in_base, real_paths
from apidefgen.load.inputs import InputFile
from apidefgen.project.loading import Project
from apidefgen.resolve import ResolvedApi
from apidefgen.targets.selection import Selection, require_matches


@dataclass(frozen=True)
class Scope:
    """The filters of a lint run. A finding must pass every filter that is given."""

    paths: Sequence[Path] = ()
    op_globs: Sequence[str] = ()
    #: The findings of the revision that a change started from.
    base_findings: Sequence[Diagnostic] = ()

    def findings_of(self, project: Project) -> list[Diagnostic]:
        """Lint the project, and return the findings that are in scope and not in the baseline."""
        return self.narrow(not_in_baseline(lint_project(project), project.settings), project)

    def narrow(self, findings: list[Diagnostic], project: Project) -> list[Diagnostic]:
        """Return the findings that pass the filters."""
        if self.base_findings:
            findings = not_in_base(findings, self.base_findings)
        if self.paths:
            findings = in_paths(findings, self.paths, _input_files(project))
        if self.op_globs:
            findings = about_ops(findings, self._op_names(project), _input_files(project))
        return findings

    def require_matches(self, project: Project) -> None:
        """Raise RunError for a path or glob that matches nothing, since nothing is checked."""
        real_inputs = _real_paths_of_inputs(project) if self.paths else ()
        for path in self.paths:
            if path.resolve() not in real_inputs:
                raise RunError(
                    f"{path} holds none of the project's inputs",
                    "add it to 'layers', or name its project with --config",
                )
        if self.op_globs and project.inputs.registry.is_complete:  # Else its errors are reported.
            unusable = _unusable_ops(project)
            globs = [g for g in self.op_globs if not any(fnmatchcase(op, g) for op in unusable)]
            require_matches(globs, chain(*(each.all_glob_names for each in project.targets)))

    def _op_names(self, project: Project) -> set[str]:
        selection = Selection(self.op_globs)
        names = {name for target in project.targets for name in target.select(selection)}
        unusable = _unusable_ops(project)
        return names | {op for op in unusable for glob in self.op_globs if fnmatchcase(op, glob)}


def _unusable_ops(project: Project) -> set[str]:
    """Return the names of unknown and invalid ops, which have findings but are not in the API."""
    named = {found.op for api in _resolved_apis(project) for found in api.diagnostics if found.op}
    return named - project.resolved.ops.keys()


def _real_paths_of_inputs(project: Project) -> set[Path]:
    inputs = [*map(str, project.settings.watched_paths), *_input_files(project)]
    return {real for each in inputs for real in real_paths(each)}


def _input_files(project: Project) -> dict[str, InputFile]:
    """Return the OpLists and the files of all layers, by path."""
    files: dict[str, InputFile] = dict(project.inputs.registry.files)
    for api in _resolved_apis(project):
        for layer in api.layers:
            files |= layer.files
    return files


def _resolved_apis(project: Project) -> list[ResolvedApi]:
    return [each.resolved for each in project.resolutions.values()]
