"""Loads a project from its settings: the inputs, the resolved ops and the targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostic, Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.load.files import DISK, Files, files_under
from apidefgen.load.inputs import Inputs, OpRegistry
from apidefgen.load.libraries import expand_libraries
from apidefgen.load.loader import load_inputs
from apidefgen.load.registry import OpInputs
from apidefgen.resolve import ResolvedApi, resolve
from apidefgen.rules import STOP_READING, Severity
from apidefgen.syntax.text_files import decode
from apidefgen.targets.python.target import PythonTarget, build_python_target
from apidefgen.targets.selection import require_matches
from apidefgen.targets.target import Target

if TYPE_CHECKING:
    from apidefgen.targets.templated.target import TemplatedTarget

LayerList = tuple[Path, ...]


class Resolution(NamedTuple):
    """The project's ops under one list of layers."""

    inputs: Inputs
    resolved: ResolvedApi


@dataclass(frozen=True, eq=False)
class Project:
    """One version of a project: its settings, its ops with the layers applied, and its targets.

    `load_project` makes it from the disk, a git revision or an editor's unsaved files. Every
    product starts from one, and review from two. It is immutable, and loaded as far as its inputs
    allow: an error in a file is an entry of `diagnostics`, and does not hide the other files. After
    an edit, a new Project shares the unchanged files and ops with the old one.

        project = load_project(read_settings(Path("apidefgen.yaml")))
        project.diagnostics.raise_errors()
        for target in project.targets:
            print(target.api.language, len(target.api.ops))
    """

    settings: Settings
    #: Where the inputs came from: the disk, a git revision or an editor.
    files: Files
    #: For the top-level `layers`, and then for each other list of layers that a target has.
    resolutions: Mapping[LayerList, Resolution]
    #: It exists even if it is not among `targets`, because commands also find ops by Python name.
    python: PythonTarget

    @property
    def inputs(self) -> Inputs:
        """Return the ops and the top-level layers."""
        return self.resolutions[self.settings.layers].inputs

    @property
    def resolved(self) -> ResolvedApi:
        """Return every op with the top-level layers applied."""
        return self.resolutions[self.settings.layers].resolved

    @cached_property
    def targets(self) -> list[Target]:
        """Return every language of the project, with Python first if it is one."""
        settings = self.settings
        has_own_package = settings.python.source is not None and "docs" in settings.products
        has_python = "stubs" in settings.products or has_own_package or not settings.targets
        return [self.python, *self.templated_targets] if has_python else [*self.templated_targets]

    @cached_property
    def templated_targets(self) -> "list[TemplatedTarget]":
        """Return the targets that the config lists under `targets`."""
        if not self.settings.targets:
            return []
        from apidefgen.targets.templated.target import TemplatedTarget  # It imports Jinja.

        return [
            TemplatedTarget(
                name,
                self.settings,
                self.files,
                *self.resolutions[own.layers or self.settings.layers],
                python_names=self.python.glob_names,
            )
            for name, own in self.settings.targets.items()
        ]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """Return the findings of all targets, in which an error is one that stops `generate`.

        Nothing is generated from `python.source`, so its errors are only warnings here.
        """
        findings = dict.fromkeys(chain(*(each.diagnostics for each in self.targets)))
        return Diagnostics(
            replace(each, severity=Severity.WARNING) if self.python.is_in_place(each) else each
            for each in findings
        )

    @cached_property
    def errors(self) -> list[Diagnostic]:
        """Return the errors of all targets. One that they share is listed once."""
        return list(dict.fromkeys(chain(*(each.diagnostics.errors() for each in self.targets))))

    @cached_property
    def missing_paths(self) -> list[str]:
        """Return the inputs that do not exist."""
        missing = (each.inputs.missing for each in self.resolutions.values())
        package = self.settings.python.source
        is_absent = package is not None and files_under(package, self.files) is None
        return list(dict.fromkeys(chain(*missing, [str(package)] if is_absent else [])))

    @property
    def unreadable_part(self) -> str:
        """Return the first error that stopped a file from being read in full, or "" if none."""
        return self.unreadable_beside(None)

    def unreadable_beside(self, other: "Project | None") -> str:
        """Return `unreadable_part`, but only if it could hide a difference from another version."""
        errors = (error for each in self.targets for error in each.input_diagnostics.errors())
        unread = [error for error in errors if error.rule in STOP_READING]
        for error in self.python.modules.syntax_errors:
            # A broken module of `python.source` that both versions have hides no difference.
            is_shared = other and error in other.python.modules.syntax_errors
            if not (is_shared and self.python.is_in_place(error)):
                unread.append(error)
        return next((f"{error.location}: {error.message}" for error in unread), "")

    def with_registry(self, registry: OpRegistry) -> "Project":
        """Return the project with other ops."""
        resolutions = self.resolutions.items()
        inputs = {layers: replace(each.inputs, registry=registry) for layers, each in resolutions}
        return build_project(self.settings, self.files, inputs, self)

    def require_inputs(self) -> None:
        """Raise RunError if no ops are given, a file is missing, or a glob matches nothing."""
        require_ops(self.settings)
        require_files(self.missing_paths)
        self.require_matching_globs()

    def require_matching_globs(self) -> None:
        """Raise RunError if one of the `only` globs matches no op in any target."""
        if not self.settings.only or self.missing_paths:
            return
        # An op that a glob names may be absent because of an error.
        if not any(each.input_diagnostics.errors() for each in self.targets):
            names = (each.all_glob_names for each in self.targets)
            require_matches(self.settings.only, chain(*names))


def read_settings(config_file: Path | None, files: Files = DISK) -> Settings:
    """Read a config, or return the default settings for None.

    Raises InputError if the config has errors, and RunError if it cannot be read.
    """
    return with_library_files(read_config_file(config_file, files))


def read_config_file(config_file: Path | None, files: Files) -> Settings:
    """Read a config like `read_settings`, but leave the folders and globs of `libraries` as is."""
    if config_file is None:
        return Settings()
    from apidefgen.config.reader import read_config  # It imports PyYAML.

    (content,) = files.read([str(config_file)])
    if content is None:
        raise RunError(f"no such config file: {config_file}")
    diagnostics = Diagnostics()
    source = decode(str(config_file), content, diagnostics)
    if source is None:
        raise InputError(diagnostics)
    return read_config(source)


def with_library_files(settings: Settings) -> Settings:
    """Return the settings with the folders and globs of `libraries` replaced by their files."""
    return replace(settings, libraries=expand_libraries(settings.libraries))


def require_ops(settings: Settings) -> None:
    """Raise RunError if the settings name no source of ops."""
    if not (settings.ops or settings.op_sources or settings.libraries):
        raise RunError(
            "no ops are given",
            f"pass --op-source PATH or --ops FILE, or run 'apidefgen init' to write {CONFIG_NAME}",
        )


def require_files(missing: Sequence[str]) -> None:
    """Raise RunError that names the missing paths, if there are any."""
    if missing:
        raise RunError(f"no such file or folder: {', '.join(missing)}")


def load_project(settings: Settings, files: Files = DISK) -> Project:
    """Load a project. A missing file raises RunError, and errors in files become diagnostics."""
    project = load_what_exists(settings, files)
    project.require_inputs()
    return project


def load_what_exists(
    settings: Settings,
    files: Files = DISK,
    previous: Project | None = None,
    extracted: Mapping[str, bytes] | None = None,
) -> Project:
    """Load a project and skip its missing files. Unchanged files are reused from `previous`.

    `extracted` holds OpLists that are in no file, by the name to show for them. By default, it is
    the OpList of the libraries if the settings name no other.
    """
    extracted = _extracted(settings) if extracted is None else extracted
    op_inputs = OpInputs.find(settings, files, extracted)
    known = (
        {layers: each.inputs for layers, each in previous.resolutions.items()} if previous else {}
    )
    latest = previous.inputs if previous else None
    inputs: dict[LayerList, Inputs] = {}
    for layers in settings.layer_lists:
        reusable = known.get(layers, latest)
        if reusable and latest:  # All lists of layers share one copy of the ops and the kernels.
            reusable = replace(reusable, registry=latest.registry, kernel_file=latest.kernel_file)
        inputs[layers] = load_inputs(
            op_inputs, layers, files, kernels=settings.kernels, previous=reusable
        )
        latest = inputs[settings.layers]
    return build_project(settings, files, inputs, previous)


def build_project(
    settings: Settings, files: Files, inputs: Mapping[LayerList, Inputs], previous: Project | None
) -> Project:
    """Resolve and name the ops, reusing those of `previous` whose inputs are the same."""
    known = previous.resolutions if previous else {}
    latest = previous.resolved if previous else None
    resolutions: dict[LayerList, Resolution] = {}
    for layers, own in inputs.items():
        reusable = known[layers].resolved if layers in known else latest
        resolutions[layers] = Resolution(own, resolve(own, reusable))
        latest = resolutions[settings.layers].resolved
    python = build_python_target(
        settings, files, *resolutions[settings.layers], previous.python if previous else None
    )
    return Project(settings, files, resolutions, python)


def _extracted(settings: Settings) -> dict[str, bytes]:
    """Extract the libraries' OpList, keyed by a display name. Return {} if none is needed."""
    if settings.ops or settings.op_sources or not settings.libraries:
        return {}
    libraries = settings.libraries
    stats = (path.stat() for path in libraries if path.exists())
    states = tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)
    name = f"<ops of {', '.join(library.name for library in libraries)}>"
    return {name: _extract_once(libraries, states)}


@lru_cache(maxsize=2)
def _extract_once(libraries: tuple[Path, ...], file_states: object) -> bytes:
    """Extract the libraries' OpList. That takes seconds, so it is cached until a file changes."""
    from apidefgen.extract import extract_op_list  # It imports subprocess and tempfile.

    return extract_op_list(libraries)
