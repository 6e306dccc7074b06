"""The files that an editor has open, and the projects to which they belong."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME, Settings, find_config
from apidefgen.diagnostics import Diagnostic
from apidefgen.errors import RunError
from apidefgen.load.api_defs import read_layer_file
from apidefgen.load.files import DISK
from apidefgen.load.inputs import InputFile, Inputs
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.lsp.projects import LiveProject, WithFlags
from apidefgen.project.loading import Project
from apidefgen.syntax.text_files import READ_ERROR
from apidefgen.targets.target import Target


@dataclass(frozen=True)
class OpenFile:
    """A file of ApiDefs or OpDefs, as it is in the editor."""

    file: InputFile
    #: None if the file is in no project.
    live: LiveProject | None = None
    #: The targets that use the file, with Python first. Empty if the file is in no project.
    targets: Sequence[Target] = ()

    @property
    def project(self) -> Project | None:
        """Return the file's project, if it has one."""
        return self.live.project if self.live else None


class _TolerantDisk:
    """The disk, on which an unreadable pbtxt file gets a finding and stops no other check."""

    def names_in(self, folder: Path) -> list[str] | None:
        try:
            return DISK.names_in(folder)
        except OSError:  # One of its links may be a loop.
            return [name for name in os.listdir(folder) if not os.path.isdir(folder / name)]

    def read(self, paths: Sequence[str]) -> list[bytes | None]:
        contents: list[bytes | None] = []
        for path in paths:
            try:
                contents += DISK.read([path])
            except RunError as error:
                if not path.endswith(".pbtxt"):
                    raise
                contents.append(READ_ERROR + os.fsencode(error.message))
        return contents


class Session:
    """The open files and their projects. Every path here is a `full_path`."""

    def __init__(self, config: Path | None, with_flags: WithFlags) -> None:
        #: The folders that the editor has open. Their projects may have layers elsewhere.
        self.folders: list[Path] = []
        self.files = Overlay(_TolerantDisk())
        self.projects: dict[Path | None, LiveProject] = {}
        self._with_flags = with_flags
        self._named_config = config and full_path(config)
        self._is_project_named = bool(config or with_flags(Settings()).ops)
        self._edited: set[Path] = set()
        #: The project of each open file.
        self._owners: dict[Path, LiveProject | None] = {}
        try:
            self._working_folder = Path.cwd()
        except FileNotFoundError:
            self._working_folder = Path.home()

    def restore_working_folder(self) -> None:
        """Change to the initial working folder or, if it was removed, to its nearest parent.

        Many path functions fail in a removed folder, even after it has been created again.
        """
        for folder in (self._working_folder, *self._working_folder.parents):
            with suppress(OSError):
                os.chdir(folder)
                return

    def edit(self, path: Path, content: bytes) -> None:
        """Record a file's unsaved text. It takes effect in `apply_edits`."""
        self.files.unsaved[path] = content
        self._edited.add(path)

    def close(self, path: Path) -> None:
        """Discard a file's unsaved text. This takes effect in `apply_edits`."""
        self.files.unsaved.pop(path, None)
        self._owners.pop(path, None)
        self._edited.add(path)

    def apply_edits(self) -> None:
        """Update the projects for the files that were edited, opened or closed."""
        edited, self._edited = self._edited, set()
        for live in self.projects.values():
            if own := [path for path in edited if live.may_use(path)]:
                live.reread(own)
        if any(path.name == CONFIG_NAME or path in self.projects for path in edited):
            self.reset_owners()
        for path in self.files.unsaved.keys() - self._owners.keys():
            self._owners[path] = self._find_owner(path)

    def reset_owners(self) -> None:
        """Drop the projects whose config is gone, and make each open file search for its own."""
        self._owners.clear()
        self.projects = {
            config: live
            for config, live in self.projects.items()
            if self._is_project_named or (config and self.files.has_file(config))
        }

    def open_file(self, path: Path) -> OpenFile | None:
        """Return an open file, or None if it holds neither ApiDefs nor a project's OpDefs."""
        live = self._owners.get(path)
        if live and (project := live.project):
            # The top-level layers may be used by no target. They are then shown as Python.
            for candidates in (project.targets, [project.python]):
                uses = {each: file for each in candidates if (file := _file_at(path, each.inputs))}
                if uses:
                    return OpenFile(next(iter(uses.values())), live, list(uses))
        content = self.files.unsaved.get(path)
        if content is None or path.suffix != ".pbtxt":
            return None
        # Graphs and many other files are pbtxt too.
        if path.name.startswith("api_def_") or b"graph_op_name" in content:
            return OpenFile(read_layer_file(str(path), content, 0))
        return None

    def findings(self) -> dict[Path, list[Diagnostic]]:
        """Return the findings of all projects, and the syntax errors of the other open files."""
        by_path: dict[Path, list[Diagnostic]] = defaultdict(list)
        for live in self.projects.values():
            for found in live.findings:
                by_path[live.full_path(found.location.path)].append(found)
        for path, owner in self._owners.items():
            if not (owner and owner.is_checked) and (opened := self.open_file(path)):
                by_path[path] += opened.file.diagnostics
        # Two projects that share a layer report the same errors in it.
        return {path: list(dict.fromkeys(own)) for path, own in by_path.items()}

    def warnings(self) -> Iterator[str]:
        """Yield the reasons why only the syntax of some files is checked, if no finding says so."""
        for live in self.projects.values():
            if not (live.is_checked or live.config):
                yield f"The project cannot be checked: {live.findings[0].message}"
            if live.has_unsaved_config:  # The path of a layer may be half typed.
                return
        for path, owner in self._owners.items():
            if not owner and self.open_file(path):
                yield (
                    f"No {CONFIG_NAME} lists {path.parent} as a layer, so only syntax is "
                    "checked there. 'apidefgen init' creates a project."
                )

    def all_projects(self) -> list[Project]:
        """Return the projects of the open files and of the editor's folders."""
        for config in self._configs_near(self.folders):
            self._load(config)
        return [live.project for live in self.projects.values() if live.project]

    def _find_owner(self, path: Path) -> LiveProject | None:
        """Return the nearest project that uses a file. The file need not be below its config."""
        for config in (*self._configs_near([path.parent, *self.folders]), *self.projects):
            live = self._load(config)
            if live.may_use(path):
                return live
        return None

    def _configs_near(self, folders: Iterable[Path]) -> list[Path | None]:
        if self._is_project_named:
            return [self._named_config]
        configs: list[Path | None] = []
        for folder in folders:
            # One unreadable folder must not affect other files. RuntimeError is a loop of links.
            with suppress(OSError, RuntimeError):
                if config := find_config(folder, self.files.has_file):
                    configs.append(full_path(config))
        return configs

    def _load(self, config: Path | None) -> LiveProject:
        if config not in self.projects:
            self.projects[config] = LiveProject(config, self._with_flags, self.files)
        return self.projects[config]


def _file_at(path: Path, inputs: Inputs) -> InputFile | None:
    files: list[InputFile] = [*inputs.registry.files.values()]
    for layer in inputs.layers:
        files += layer.files.values()
    name = path.name  # Resolving links is slow, so it is done only for files with this name.
    candidates = (file for file in files if file.source.path.endswith(name))
    return next((file for file in candidates if full_path(file.source.path) == path), None)
