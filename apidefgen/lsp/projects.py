"""One project as an editor has it: following unsaved text and the disk, and never failing."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.lint.run import lint_layers, lint_project, lint_templates, not_in_baseline
from apidefgen.load.files import DISK
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.project.loading import Project, read_settings
from apidefgen.project.watcher import DiskState, InputPaths, changed_paths
from apidefgen.project.workspace import Workspace
from apidefgen.source import Location, Source

#: Applies the command line's flags to a config's settings.
WithFlags = Callable[[Settings], Settings]


class LiveProject:
    """A project and its current findings.

    While the config is broken, its faults are the only findings, as they are for `lint`. The last
    good settings then still serve completion and hover.
    """

    def __init__(self, config: Path | None, with_flags: WithFlags, files: Overlay) -> None:
        self.config = config
        self.findings: list[Diagnostic] = []
        #: False if the findings only say why the project could not be checked.
        self.is_checked = False
        self.inputs = InputPaths(frozenset([config] if config else ()))
        #: It remembers, since following the links of each finding's path took a fifth of an edit.
        self.full_path = cache(full_path)
        self._with_flags = with_flags
        self._files = files
        self._workspace: Workspace | None = None
        self._last_good: Settings | None = None
        self._disk_state: DiskState = {}
        self._target_findings: list[Diagnostic] = []
        self._edited_since_targets: set[Path] = set()
        self.reload()

    @property
    def versions(self) -> list[Project]:
        """The project, and or nothing if it never loaded."""
        return [self._workspace.project] if self._workspace else []

    def may_have(self, path: Path) -> bool:
        """Whether the file is an input. Until it is mended, a broken config may mean any nearby."""
        if path in self.inputs or self.is_checked:
            return path in self.inputs
        was_input = self._last_good is not None and path in InputPaths.of(self._last_good)
        return was_input or (self.config is not None and path.is_relative_to(self.config.parent))

    def take_disk_state(self, state: DiskState) -> None:
        """Takes in the files that were changed, added or deleted since the last state."""
        earlier, self._disk_state = self._disk_state, state
        changed = changed_paths(earlier, state)
        if any(path.suffix != ".pbtxt" or path not in self.inputs for path in changed):
            self.reload()
        elif changed:
            self.take_edits(changed)

    def reload(self) -> None:
        """Reads the config, looks at every file again, and checks all."""
        self._edited_since_targets.clear()
        self.full_path.cache_clear()
        # The state is taken before the files are read, so that no change can fall in between.
        self._disk_state = self.inputs.disk_state()
        with self._failure_as_finding():
            settings = self._with_flags(read_settings(self.config, self._files))
            self._watch(InputPaths.of(settings))
            self._refuse_what_may_do_harm(settings)
            self._load(settings)
            self.versions[0].require_inputs()
            self._target_findings = lint_templates(self.versions[0])
            self._lint()
            self._last_good = settings
        if self._last_good and not self.is_checked:
            with suppress(RunError, OSError):  # The findings have the cause, or will have it.
                self._load(self._last_good)

    def take_edits(self, paths: Collection[Path]) -> None:
        """Reads these files again, which an editor has changed, opened or closed."""
        if self.config in paths or not self.is_checked:
            return self.reload()
        with self._failure_as_finding():
            assert self._workspace
            self._workspace.reread(paths)
            if self.versions[0].settings.targets:
                self._edited_since_targets.update(paths)
            self.versions[0].require_inputs()
            self._lint()
        return None

    @property
    def has_unchecked_targets(self) -> bool:
        return bool(self._edited_since_targets) and self.is_checked

    async def check_targets(self) -> None:
        """Checks the targets after edits. That renders their templates, so it runs aside."""
        versions = self.versions
        check = asyncio.create_task(asyncio.to_thread(lint_templates, versions[0]))
        await asyncio.wait([check])
        if check.exception() and versions == self.versions:
            self.reload()  # Which meets the same failure, and reports it.
        elif versions == self.versions and self.is_checked:
            self._target_findings = check.result()
            self._edited_since_targets.clear()
            with self._failure_as_finding():
                self._lint()

    def _refuse_what_may_do_harm(self, settings: Settings) -> None:
        """Half a path, as it is typed, may name a device or somebody else's library."""
        for path in (*self.inputs.files, *self.inputs.layers):
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise RunError(f"{path} is neither a file nor a folder")
        known = self._last_good.libraries if self._last_good else ()
        if self.config and not settings.ops and settings.libraries not in (known, ()):
            paths = [str(self.config)]
            if self._files.read(paths) != DISK.read(paths):
                raise RunError("these libraries are not loaded until the config is saved")

    def _watch(self, inputs: InputPaths) -> None:
        if inputs != self.inputs:
            self.inputs, earlier, now = inputs, self._disk_state, inputs.disk_state()
            self._disk_state = {path: earlier.get(path, state) for path, state in now.items()}

    def _load(self, settings: Settings) -> None:
        if self._workspace:
            self._workspace.configure(settings)
        else:
            self._workspace = Workspace(settings, self._files)

    def _lint(self) -> None:
        """Until the targets are checked again, an edited file has what its layers alone show."""
        (project,) = self.versions
        edited, in_full = self._edited_since_targets, self.full_path
        of_targets = [
            found for found in self._target_findings if in_full(found.location.path) not in edited
        ]
        for target in project.templated_targets if edited else ():
            of_layers = lint_layers(target)
            of_targets += (found for found in of_layers if in_full(found.location.path) in edited)
        self.findings = not_in_baseline(lint_project(project, of_targets), project.settings)
        self.is_checked = True

    @contextmanager
    def _failure_as_finding(self) -> Iterator[None]:
        """Replaces the findings with the reason for a failure, so that none goes stale."""
        try:
            yield
        except InputError as error:
            self.findings, self.is_checked = list(error.diagnostics), False
        except Exception as error:
            if not isinstance(error, RunError | OSError):
                logging.exception("The project could not be checked")
            found = Diagnostics()
            found.report(rules.INVALID_CONFIG, Location(Source(str(self.config or ""))), str(error))
            self.findings, self.is_checked = found, False
