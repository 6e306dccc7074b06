"""A project that follows edits, for the commands that keep running."""

from collections.abc import Iterable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.load.files import DISK, Files
from apidefgen.load.loader import with_edited_file
from apidefgen.project.loading import Project, build_project, load_what_exists


class Workspace:
    """Holds the latest project, and makes the next one from it.

    Files and ops that an edit leaves alone are the same objects afterwards, so whatever is cached
    for them stays valid. Nothing else is kept, so memory does not grow with the edits. A missing
    file is no failure here: `project.require_inputs()` reports it.
    """

    def __init__(self, settings: Settings, files: Files = DISK) -> None:
        self.project = load_what_exists(settings, files)

    def reread(self, changed: Iterable[Path]) -> Project:
        """Takes in the files that were edited, added or deleted."""
        project, inputs = self.project, self.project.inputs
        for path in changed:
            edited = with_edited_file(inputs, path, project.files)
            if edited is None:
                return self.configure(project.settings)
            inputs = edited
        self.project = build_project(project.settings, project.files, inputs, project)
        return self.project

    def configure(self, settings: Settings) -> Project:
        """Takes new settings, or the same ones, and looks at every file again."""
        self.project = load_what_exists(settings, self.project.files, self.project)
        return self.project
