"""A project's site that follows the files on disk."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from apidefgen.changes.history import load_histories
from apidefgen.changes.notes import History
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import InputError
from apidefgen.docsite.standalone import Site
from apidefgen.errors import RunError
from apidefgen.git import Repository
from apidefgen.project.following import FollowedProject
from apidefgen.project.loading import Project
from apidefgen.project.watcher import InputPaths, Watcher
from apidefgen.templating import Templates


class LiveSite:
    """The site of a project that follows the files on disk."""

    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self._read_settings = read_settings
        #: None until the config has been read without an error.
        self._followed: FollowedProject | None = None
        #: Watches the config until then.
        self._config_watcher = Watcher(InputPaths(frozenset()))
        #: Kept, because compiling them takes longer than everything else that a save needs.
        self._templates: Templates | None = None
        self._history: dict[str, History] = {}

    @property
    def project(self) -> Project:
        """Return the project as it was last read. Raises InputError or RunError if it never was."""
        if self._followed is None:
            try:
                self._followed = FollowedProject(self._read_settings, _files_of_tags)
            except InputError as error:
                paths = (Path(found.location.source.path) for found in error.diagnostics)
                self._config_watcher.watch(InputPaths(frozenset(map(Path.absolute, paths))))
                raise
        return self._followed.project

    @property
    def has_config(self) -> bool:
        """Return whether the project was read from a config, in which its paths can be fixed."""
        return self._followed is not None and self.project.settings.config_file is not None

    def site(self) -> Site:
        """Return the site of the inputs as they were last read. Raises InputError or RunError."""
        project = self.project
        project.require_inputs()
        project.diagnostics.raise_errors()
        self._templates = self._templates or Templates(project.settings.templates)
        return Site(project, self._templates, self._history)

    def update_history(self) -> bool:
        """Compare the project with its releases again, and return whether the result differs.

        That can take seconds, so `site` does not wait for it. Raises InputError or RunError.
        """
        earlier, self._history = self._history, load_histories(self.project)
        return self._history != earlier

    def wait_for_change(self) -> None:
        """Block until an input changes, and read it. Raises InputError or RunError."""
        if self._followed is None:
            self._config_watcher.wait()
            return
        templates, self._templates = self._templates, None
        if all(path.suffix == ".pbtxt" for path in self._followed.wait_for_change()):
            self._templates = templates


def _files_of_tags(settings: Settings) -> list[Path]:
    """Return the files in which git stores the tags of the releases."""
    tags = [release.tag for release in settings.releases if release.tag]
    if tags:
        with suppress(RunError):  # Outside a repository, loading the history reports the error.
            repository = Repository(settings.folder)
            return [path for tag in tags for path in repository.ref_files(tag)]
    return []
