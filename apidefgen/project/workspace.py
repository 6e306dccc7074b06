"""A project that follows edits, for the commands that keep running."""

from collections.abc import Iterable
from pathlib import Path

from apidefgen.config.settings import Settings
from apidefgen.load.files import DISK, Files
from apidefgen.load.loader import with_edited_file
from apidefgen.project.loading import Project, build_project, load_what_exists


class Workspace:
    """The latest version of a project, from which the next one is made after an edit.

    Files and ops that an edit does not touch are the same objects afterwards, so results that are
    cached for them stay valid. Nothing else is kept, so memory does not grow with the edits. A
    missing file is not an error here: `project.require_inputs()` reports it.
    """

    def __init__(self, settings: Settings, files: Files = DISK) -> None:
        self.project = load_what_exists(settings, files)

    def reread(self, changed: Iterable[Path]) -> Project:
        """Update the project for files that were edited, added or deleted, and return it."""
        project = self.project
        inputs = {layers: each.inputs for layers, each in project.resolutions.items()}
        for path in changed:
            edited = {
                layers: updated
                for layers, own in inputs.items()
                if (updated := with_edited_file(own, path, project.files))
            }
            if not edited:  # It is not an existing ApiDef file.
                return self.configure(project.settings)
            inputs |= edited
        self.project = build_project(project.settings, project.files, inputs, project)
        return self.project

    def configure(self, settings: Settings) -> Project:
        """Read every file again, with new settings or the same ones, and return the project."""
        self.project = load_what_exists(settings, self.project.files, self.project)
        return self.project
