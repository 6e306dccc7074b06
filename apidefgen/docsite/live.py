"""A project's site that follows the files on disk."""

from collections.abc import Callable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic
from apidefgen.docsite.standalone import Site
from apidefgen.project.releases import load_history
from apidefgen.project.watcher import Watcher
from apidefgen.project.workspace import Workspace
from apidefgen.report.release_notes import History
from apidefgen.templating import Templates


class LiveSite:
    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self._read_settings = read_settings
        self._settings = read_settings()
        # The watcher looks first, so that a save during the load counts as a change.
        self._watcher = Watcher(*self._watched())
        self._workspace = Workspace(self._settings)
        #: Kept, because compiling them takes longer than all else that a save needs.
        self._templates: Templates | None = None
        #: Whether the last change could not be taken in, so that nothing loaded can be trusted.
        self._is_behind = False
        self._history = History()

    @property
    def warnings(self) -> list[Diagnostic]:
        return self._workspace.project.python_diagnostics

    def site(self) -> Site:
        """The site of the inputs as they were last read. Raises InputError or RunError."""
        project = self._workspace.project
        project.require_inputs()
        project.python_diagnostics.raise_errors()
        self._templates = self._templates or Templates(project.settings.templates)
        return Site(project.python, project.settings, self._templates, self._history)

    def update_history(self) -> bool:
        """Compares the project with its releases again, and says whether the result differs.

        That can take seconds, so `site` does not wait for it. Raises InputError or RunError.
        """
        earlier, self._history = self._history, load_history(self._workspace.project)
        return self._history != earlier

    def wait_for_change(self) -> None:
        """Blocks until an input changes, and takes that in. Raises InputError or RunError."""
        changed = self._watcher.wait(*self._watched())
        only_api_defs = all(path.suffix == ".pbtxt" for path in changed)
        was_behind, self._is_behind = self._is_behind, True
        if only_api_defs and not was_behind:
            self._workspace.reread(changed)
        else:
            self._templates = None
            self._settings = self._read_settings()
            self._workspace.configure(self._settings)
        self._is_behind = False

    def _watched(self) -> tuple[list[Path], list[Path]]:
        templates = self._settings.templates
        of_releases = [path for release in self._settings.releases for path in release.ops]
        return self._settings.watched_paths + of_releases, [templates] if templates else []
