"""A project's site that follows the files on disk."""

from collections.abc import Callable

from apidefgen.changes.history import load_histories
from apidefgen.changes.notes import History
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostic
from apidefgen.docsite.standalone import Site
from apidefgen.project.following import FollowedProject
from apidefgen.templating import Templates


class LiveSite:
    """The site of a project that follows the files on disk."""

    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self._followed = FollowedProject(read_settings)
        #: Kept, because compiling them takes longer than everything else that a save needs.
        self._templates: Templates | None = None
        self._history: dict[str, History] = {}

    @property
    def warnings(self) -> list[Diagnostic]:
        """Return the project's warnings."""
        return self._followed.project.diagnostics

    def site(self) -> Site:
        """Return the site of the inputs as they were last read. Raises InputError or RunError."""
        project = self._followed.project
        project.require_inputs()
        project.diagnostics.raise_errors()
        self._templates = self._templates or Templates(project.settings.templates)
        return Site(project, self._templates, self._history)

    def update_history(self) -> bool:
        """Compare the project with its releases again, and return whether the result differs.

        That can take seconds, so `site` does not wait for it. Raises InputError or RunError.
        """
        earlier, self._history = (
            self._history,
            load_histories(self._followed.project),
        )
        return self._history != earlier

    def wait_for_change(self) -> None:
        """Block until an input changes, and read it. Raises InputError or RunError."""
        templates, self._templates = self._templates, None
        if all(path.suffix == ".pbtxt" for path in self._followed.wait_for_change()):
            self._templates = templates
