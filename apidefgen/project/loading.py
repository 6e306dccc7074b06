"""From settings to a project: load, resolve, and name for Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.load.files import DISK, Files
from apidefgen.load.inputs import Inputs
from apidefgen.load.libraries import expand_libraries
from apidefgen.load.loader import load_inputs
from apidefgen.model import Visibility
from apidefgen.resolve import ResolvedApi, resolve
from apidefgen.rules import Severity
from apidefgen.syntax.text_files import decode
from apidefgen.targets.python import ApiOptions, PythonApi, build_python_api
from apidefgen.targets.python.aliases import check_aliases
from apidefgen.targets.python.build import place_op
from apidefgen.targets.python.checks import check_python_api
from apidefgen.targets.python.selection import Selection, require_matches


@dataclass(frozen=True, eq=False)
class Project:
    """As much as could be made of the inputs, and all that is wrong with them. It never changes."""

    settings: Settings
    #: Where the inputs came from: the disk, a git revision or an editor.
    files: Files
    inputs: Inputs
    #: Every op, in no language.
    resolved: ResolvedApi
    #: Every op with its Python names, whether or not the settings select it.
    unselected_python: PythonApi

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.settings.only, self.settings.exclude)

    @cached_property
    def python(self) -> PythonApi:
        """The ops that the settings select, as the package has them."""
        return self.selection.of(self.unselected_python)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """What is wrong with the inputs, for any language."""
        return self.diagnostics_of(self.resolved)

    @cached_property
    def python_diagnostics(self) -> Diagnostics:
        """Those, and what keeps the API from being a Python package."""
        found = Diagnostics([*self.diagnostics, *check_python_api(self.python)])
        if self.inputs.registry.is_complete:
            found += check_aliases(self.settings, self.unselected_python.ops)
        return found

    def resolve(self, layers: Sequence[Path]) -> ResolvedApi:
        """The same ops under other layers, such as another language's."""
        inputs = load_inputs(
            (), layers, self.files, kernels=self.settings.kernels, previous=self.inputs
        )
        require_files(inputs)
        return resolve(replace(inputs, registry=self.inputs.registry), self.resolved)

    def require_inputs(self) -> None:
        """Raises RunError if no ops are given, a file is missing, or a glob matches nothing."""
        require_ops(self.settings)
        require_files(self.inputs)
        self.require_matching_globs()

    def require_matching_globs(self) -> None:
        # An op that a glob names may be absent because of an error.
        if self.settings.only and not (self.diagnostics.errors() or self.inputs.missing):
            require_matches(self.unselected_python, self.settings.only)

    def diagnostics_of(self, resolved: ResolvedApi) -> Diagnostics:
        """What is wrong with the ops under the project's layers, or under others.

        An error in an op that is skipped or not selected stops nothing, so it only warns.
        """
        return Diagnostics(
            replace(found, severity=Severity.WARNING)
            if found.severity is Severity.ERROR and found.op and self._is_unused(found.op, resolved)
            else found
            for found in resolved.diagnostics
        )

    def _is_unused(self, name: str, resolved: ResolvedApi) -> bool:
        op = resolved.ops.get(name) or resolved.invalid_ops.get(name)
        if op is None:
            return False
        # `only` and `exclude` go by Python's names, whatever the language.
        python = self.unselected_python
        named = python.ops.get(name) or place_op(op, python.options, "")
        return op.visibility is Visibility.SKIP or named not in self.selection


def read_settings(config_file: Path | None, files: Files = DISK) -> Settings:
    """What the config says, or the defaults if there is none. Raises InputError or RunError."""
    return with_library_files(read_config_file(config_file, files))


def read_config_file(config_file: Path | None, files: Files) -> Settings:
    """Like `read_settings`, but with the folders and globs of `libraries` as they are written."""
    if config_file is None:
        return Settings()
    from apidefgen.config.reader import read_config  # Runs without a config need no YAML.

    (content,) = files.read([str(config_file)])
    if content is None:
        raise RunError(f"no such config file: {config_file}")
    diagnostics = Diagnostics()
    source = decode(str(config_file), content, diagnostics)
    if source is None:
        raise InputError(diagnostics)
    return read_config(source)


def with_library_files(settings: Settings) -> Settings:
    """The settings with the folders and globs among `libraries` replaced by their files."""
    return replace(settings, libraries=expand_libraries(settings.libraries))


def require_ops(settings: Settings) -> None:
    if not (settings.ops or settings.libraries):
        raise RunError(
            "no ops are given",
            f"pass --ops FILE, or list 'ops' in {CONFIG_NAME}, which 'apidefgen init' writes",
        )


def require_files(inputs: Inputs) -> None:
    if inputs.missing:
        raise RunError(f"no such file or folder: {', '.join(inputs.missing)}")


def load_project(settings: Settings, files: Files = DISK) -> Project:
    """The project, with the faults of its files as findings. Raises RunError if one is missing."""
    project = load_what_exists(settings, files)
    project.require_inputs()
    return project


def load_what_exists(
    settings: Settings, files: Files = DISK, previous: Project | None = None
) -> Project:
    """The project without its missing files. What is unchanged is taken from `previous`."""
    inputs = load_inputs(
        settings.ops,
        settings.layers,
        files,
        kernels=settings.kernels,
        extracted=_extracted(settings),
        previous=previous.inputs if previous else None,
    )
    return build_project(settings, files, inputs, previous)


def build_project(
    settings: Settings, files: Files, inputs: Inputs, previous: Project | None
) -> Project:
    """Resolves and names the ops whose inputs differ from those of `previous`."""
    resolved = resolve(inputs, previous.resolved if previous else None)
    options = _api_options(settings)
    earlier = previous.unselected_python if previous else None
    if earlier and earlier.options == options:
        options = earlier.options
    return Project(settings, files, inputs, resolved, build_python_api(resolved, options, earlier))


def _api_options(settings: Settings) -> ApiOptions:
    return ApiOptions(
        package=settings.package,
        api_version=settings.api_version,
        prefixes=settings.prefixes,
        raw_ops=settings.stubs.raw_ops,
        has_libraries=bool(settings.libraries),
        keyword_only=settings.stubs.keyword_only,
        keyword_aliases=settings.stubs.keyword_aliases,
    )


def _extracted(settings: Settings) -> dict[str, bytes]:
    """The OpList of the libraries, by the name to show for it, where no OpList is given."""
    if settings.ops or not settings.libraries:
        return {}
    libraries = settings.libraries
    stats = (path.stat() for path in libraries if path.exists())
    states = tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)
    name = f"<ops of {', '.join(library.name for library in libraries)}>"
    return {name: _extract_once(libraries, states)}


@lru_cache(maxsize=2)
def _extract_once(libraries: tuple[Path, ...], file_states: object) -> bytes:
    """Extraction takes seconds, so it is only done again when the files' states change."""
    from apidefgen.extract import extract_op_list

    return extract_op_list(libraries)
