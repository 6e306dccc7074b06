"""A project that follows the files on disk, for `generate --watch` and `serve`."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.errors import RunError
from apidefgen.project.loading import Project
from apidefgen.project.watcher import InputPaths, Watcher
from apidefgen.project.workspace import Workspace


class FollowedProject:
    """A workspace that a watcher keeps up to date.

    `read_settings` reads the config and applies the flags. It may raise InputError or RunError.
    `other_files` returns the absolute paths of more files to watch.
    """

    def __init__(
        self,
        read_settings: Callable[[], Settings],
        other_files: Callable[[Settings], Iterable[Path]] = lambda _: (),
    ) -> None:
        self._read_settings = read_settings
        self._other_files = other_files
        self._working_folder = os.getcwd()
        settings = read_settings()
        # The watcher starts first, so that a save during the load counts as a change.
        self._watcher = Watcher(self._paths(settings))
        started = time.time_ns()
        self._workspace = Workspace(settings)
        self._watcher.add_sources(self.project.inputs.registry.source_paths, started)
        #: Whether the last update failed, so that everything has to be read again.
        self._needs_reload = False

    @property
    def project(self) -> Project:
        """Return the project as it was last read. It may have errors, or lack files."""
        return self._workspace.project

    def wait_for_change(self) -> list[Path]:
        """Block until inputs change, update the project, and return the changed files.

        Raises InputError or RunError if the config cannot be read. It can then be called again.
        """
        changed = self._watcher.wait()
        with suppress(OSError):  # The folder may have been removed, and perhaps created again.
            os.chdir(self._working_folder)
        had_failed, self._needs_reload = self._needs_reload, True
        if all(path.suffix == ".pbtxt" for path in changed) and not had_failed:
            self._workspace.reread(changed)
        else:
            self._reload()
        self._needs_reload = False
        return changed

    def _reload(self) -> None:
        config = self.project.settings.config_file
        if config and not config.is_file():  # As in the middle of a `git checkout`.
            raise RunError(f"no such config file: {config}")
        settings = self._read_settings()
        self._watcher.watch(self._paths(settings))
        started = time.time_ns()
        project = self._workspace.configure(settings)
        self._watcher.add_sources(project.inputs.registry.source_paths, started)

    def _paths(self, settings: Settings) -> InputPaths:
        paths = InputPaths.of(settings)
        return replace(paths, files=paths.files.union(self._other_files(settings)))
