"""A project that follows an editor's unsaved text and the disk. Failures become findings."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.lint.run import lint_layers, lint_project, lint_templates, not_in_baseline
from apidefgen.load.files import DISK, Files
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.lsp.config_errors import location_in_config
from apidefgen.project.loading import Project, read_config_file, read_settings
from apidefgen.project.watcher import DiskState, InputPaths, WatchedFiles
from apidefgen.project.workspace import Workspace
from apidefgen.source import Location, Source

#: Applies the command line's flags to a config's settings.
WithFlags = Callable[[Settings], Settings]
#: While a folder's path is being typed in the config, it may be `/`.
_MAX_UNSAVED_FOLDERS = 200


class LiveProject:
    """A project and its current findings.

    While the config is invalid, its errors are the only findings, as they are for `lint`.
    Completion and hover then use the last valid settings.
    """

    def __init__(self, config: Path | None, with_flags: WithFlags, files: Overlay) -> None:
        self.config = config
        self.findings: list[Diagnostic] = []
        #: False if the findings only say why the project could not be checked.
        self.is_checked = False
        self._watched = WatchedFiles(InputPaths(frozenset([config] if config else ())))
        #: Cached, because resolving the links in each finding's path is slow.
        self.full_path = cache(full_path)
        self._with_flags = with_flags
        self._files = files
        self._workspace: Workspace | None = None
        self._last_valid: Settings | None = None
        self._last_valid_inputs = self.inputs
        #: The result of the last `lint_templates`, and the files that were edited after it.
        self._template_findings: list[Diagnostic] = []
        self._edited: set[Path] = set()
        self.reload()

    @property
    def project(self) -> Project | None:
        """Return the latest version of the project, or None if it has never loaded."""
        return self._workspace.project if self._workspace else None

    @property
    def inputs(self) -> InputPaths:
        return self._watched.paths

    @property
    def needs_template_check(self) -> bool:
        """Return whether files were edited since the templates were last checked."""
        return self.is_checked and bool(self._edited)

    def read_settings(self, files: Files) -> Settings:
        """Read the config from `files`, and apply the flags. Raises InputError or RunError."""
        return self._with_flags(read_settings(self.config, files))

    @property
    def has_unsaved_config(self) -> bool:
        """Return whether the config has been edited, so that any of its paths may be half typed."""
        paths = [str(self.config)]
        return self.config in self._files.unsaved and self._files.read(paths) != DISK.read(paths)

    def may_use(self, path: Path) -> bool:
        """Return whether a file is an input. An invalid config may use any file below it."""
        if path in self.inputs:
            return True
        if self.is_checked:
            return False
        was_input = path in self._last_valid_inputs
        return was_input or (self.config is not None and path.is_relative_to(self.config.parent))

    def update_from_disk(self, state: DiskState) -> None:
        """Read the files that were changed, added or deleted since the previous state."""
        changed = self._watched.changes(state)
        if any(path.suffix != ".pbtxt" for path in changed):
            self.reload()
        elif changed:
            self.reread(changed)

    def reload(self) -> None:
        """Read the config and every file again, and run all checks."""
        self._edited.clear()
        self.full_path.cache_clear()
        # The state is recorded before the files are read, so that no change is missed.
        self._watched.changes(self.inputs.disk_state())
        with self._failure_as_finding():
            settings = self.read_settings(self._files)
            inputs = InputPaths.of(settings)
            if self.has_unsaved_config:
                self._reject_slow_or_unsafe_inputs(settings, inputs)
            self._watched.watch(inputs)
            self._reject_devices()
            with self._watching_sources():
                project = self._load(settings)
            self._require_inputs(project)
            self._template_findings = lint_templates(project)
            self._lint(project)
            self._last_valid, self._last_valid_inputs = settings, inputs
        if self._last_valid and not self.is_checked:
            with suppress(RunError, OSError):  # The findings show the cause.
                self._load(self._last_valid)

    def reread(self, paths: Collection[Path]) -> None:
        """Read some files again, and run the checks that are fast enough for a keystroke."""
        if self.config in paths or not (self._workspace and self.is_checked):
            self.reload()
            return
        with self._failure_as_finding():
            with self._watching_sources():
                project = self._workspace.reread(paths)
            self._edited.update(paths)
            self._require_inputs(project)
            self._lint(project)

    async def check_templates(self) -> None:
        """Run the slow checks in a thread. Discard their result if the project has changed."""
        project = self.project
        assert project
        check = asyncio.create_task(asyncio.to_thread(lint_templates, project))
        await asyncio.wait([check])
        if project is self.project and self.is_checked:
            with self._failure_as_finding():
                self._template_findings = check.result()
                self._edited.clear()
                self._lint(project)

    def _reject_slow_or_unsafe_inputs(self, settings: Settings, inputs: InputPaths) -> None:
        """Raise an error for a new library or a new large folder, as a half-typed path may be."""
        known = self._last_valid.libraries if self._last_valid else ()
        if not (settings.ops or settings.op_sources) and settings.libraries not in (known, ()):
            message = "these libraries are not loaded until the config is saved"
            raise InputError([_config_error(message, settings.location_of("libraries"))])
        watched = {tree.folder for tree in self._last_valid_inputs.trees}
        for tree in inputs.trees:
            surplus = islice(tree.walk(), _MAX_UNSAVED_FOLDERS, None)
            if tree.folder not in watched and next(surplus, None) is not None:
                raise RunError(f"{tree.folder} is large, and is not read until the config is saved")

    def _reject_devices(self) -> None:
        """Raise RunError for an input such as `/dev/stdin`, which the server must not read."""
        for path in (*self.inputs.files, *self.inputs.layers):
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise RunError(f"{path} is neither a file nor a folder")

    def _require_inputs(self, project: Project) -> None:
        """Raise an error if the project lacks inputs, with a finding for each missing path."""
        if project.missing_paths:
            messages = (f"no such file or folder: {path}" for path in project.missing_paths)
            raise InputError(list(map(self._error_at_its_line, messages)))
        project.require_inputs()

    def _error_at_its_line(self, message: str) -> Diagnostic:
        """Return a finding at the config's entry for the path that a message names."""
        location = Location(Source(str(self.config or "")))
        with suppress(InputError, RunError):  # The message may say that it cannot be read.
            location = location_in_config(message, read_config_file(self.config, self._files))
        return _config_error(message, location)

    @contextmanager
    def _watching_sources(self) -> Iterator[None]:
        """After the block has updated the project, watch the C++ files that it read."""
        started = time.time_ns()
        yield
        assert self.project
        self._watched.add_sources(self.project.inputs.registry.source_paths, started)

    def _load(self, settings: Settings) -> Project:
        if self._workspace:
            return self._workspace.configure(settings)
        self._workspace = Workspace(settings, self._files)
        return self._workspace.project

    def _lint(self, project: Project) -> None:
        """Update the findings. Edited files get only the fast checks of the templated targets."""

        def is_edited(found: Diagnostic) -> bool:
            return self.full_path(found.location.path) in self._edited

        of_targets = [found for found in self._template_findings if not is_edited(found)]
        if self._edited:
            for target in project.templated_targets:
                of_targets += filter(is_edited, lint_layers(target))
        self.findings = not_in_baseline(lint_project(project, of_targets), project.settings)
        self.is_checked = True

    @contextmanager
    def _failure_as_finding(self) -> Iterator[None]:
        """Replace the findings with the reason for a failure, so that no outdated one remains."""
        try:
            yield
        except InputError as error:
            self.findings, self.is_checked = list(error.diagnostics), False
        except Exception as error:
            if not isinstance(error, RunError | OSError):
                logging.exception("The project could not be checked")
            self.findings, self.is_checked = [self._error_at_its_line(str(error))], False


def _config_error(message: str, location: Location) -> Diagnostic:
    found = Diagnostics()
    found.report(rules.INVALID_CONFIG, location, message)
    return found[0]
