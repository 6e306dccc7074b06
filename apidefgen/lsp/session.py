"""The files that an editor has open, and the projects to which they belong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME, Settings, find_config
from apidefgen.diagnostics import Diagnostic
from apidefgen.load.api_defs import read_layer_file
from apidefgen.load.inputs import InputFile
from apidefgen.load.overlay import Overlay, full_path
from apidefgen.lsp.projects import LiveProject, WithFlags
from apidefgen.project.loading import Project


@dataclass(frozen=True)
class OpenFile:
    """A file of ApiDefs or OpDefs, as it is in the editor."""

    file: InputFile
    #: The project with the layers that the file is among. None if it is in no layer.
    project: Project | None = None
    #: The project with its own layers, and then with those of each target.
    versions: Sequence[Project] = ()


class Session:
    """Paths here are spelt as `full_path` spells them. Edits wait until `catch_up` is called."""

    def __init__(self, config: Path | None, with_flags: WithFlags) -> None:
        #: The editor's own folders, whose projects may have layers elsewhere.
        self.folders: list[Path] = []
        self.files = Overlay()
        self.projects: dict[Path | None, LiveProject] = {}
        self._with_flags = with_flags
        self._named_config = config and full_path(config)
        self._is_project_named = bool(config or with_flags(Settings()).ops)
        self._edited: set[Path] = set()
        self._homes: dict[Path, LiveProject | None] = {}

    def edit(self, path: Path, content: bytes) -> None:
        self.files.unsaved[path] = content
        self._edited.add(path)

    def close(self, path: Path) -> None:
        self.files.unsaved.pop(path, None)
        self._homes.pop(path, None)
        self._edited.add(path)

    def catch_up(self) -> None:
        """Brings the projects up to date with the edits."""
        edited, self._edited = self._edited, set()
        for live in self.projects.values():
            if own := [path for path in edited if live.may_have(path)]:
                live.take_edits(own)
        if any(path.name == CONFIG_NAME or path in self.projects for path in edited):
            self.forget_homes()
        for path in self.files.unsaved.keys() - self._homes.keys():
            self._homes[path] = self._find_home(path)

    def forget_homes(self) -> None:
        """Has each open file look for its project again, since configs come and go."""
        self._homes.clear()
        self.projects = {
            config: live
            for config, live in self.projects.items()
            if self._is_project_named or (config and self.files.has_file(config))
        }

    def open_file(self, path: Path) -> OpenFile | None:
        """None if the file holds neither ApiDefs nor a project's OpDefs."""
        live = self._homes.get(path)
        versions = live.versions if live else []
        for project in versions:
            if file := _file_at(path, project):
                return OpenFile(file, project, versions)
        content = self.files.unsaved.get(path)
        # Graphs and much else are pbtxt too.
        if content is None or path.suffix != ".pbtxt":
            return None
        if path.name.startswith("api_def_") or b"graph_op_name" in content:
            return OpenFile(read_layer_file(str(path), content, 0))
        return None

    def findings(self) -> dict[Path, list[Diagnostic]]:
        """Those of all projects. An open file that no project could check has its own."""
        by_path: dict[Path, list[Diagnostic]] = defaultdict(list)
        for live in self.projects.values():
            for found in live.findings:
                by_path[live.full_path(found.location.path)].append(found)
        for path, home in self._homes.items():
            if not (home and home.is_checked) and (opened := self.open_file(path)):
                by_path[path] += opened.file.diagnostics
        # Two projects that share a layer find the same faults in it.
        return {path: list(dict.fromkeys(own)) for path, own in by_path.items()}

    def warnings(self) -> Iterator[str]:
        """Why some files have had no more than their syntax checked."""
        for live in self.projects.values():
            if not live.is_checked:
                cause = live.findings[0].message
                yield f"{live.config or 'The project'} cannot be checked: {cause}"
        for path, home in self._homes.items():
            if not home and self.open_file(path):
                yield (
                    f"No {CONFIG_NAME} has {path.parent} among its layers, so only syntax is "
                    "checked there. 'apidefgen init' starts a project."
                )

    def all_projects(self) -> list[Project]:
        """Those of the open files and of the editor's folders."""
        for config in self._configs_near(self.folders):
            self._load(config)
        return [live.versions[0] for live in self.projects.values() if live.versions]

    def _find_home(self, path: Path) -> LiveProject | None:
        """The nearest project that has the file. A layer need not lie under its config."""
        for config in (*self._configs_near([path.parent, *self.folders]), *self.projects):
            live = self._load(config)
            if live.may_have(path):
                return live
        return None

    def _configs_near(self, folders: Iterable[Path]) -> list[Path | None]:
        if self._is_project_named:
            return [self._named_config]
        configs = (find_config(folder, self.files.has_file) for folder in folders)
        return [full_path(config) for config in configs if config]

    def _load(self, config: Path | None) -> LiveProject:
        if config not in self.projects:
            self.projects[config] = LiveProject(config, self._with_flags, self.files)
        return self.projects[config]


def _file_at(path: Path, project: Project) -> InputFile | None:
    files: list[InputFile] = [*project.inputs.registry.files.values()]
    for layer in project.inputs.layers:
        files += layer.files.values()
    name = path.name  # Following links is slow, so only for files of that name.
    named_so = (file for file in files if file.source.path.endswith(name))
    return next((file for file in named_so if full_path(file.source.path) == path), None)
