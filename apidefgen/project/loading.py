"""Config, then load, then resolve."""

from dataclasses import dataclass
from pathlib import Path

from apidefgen.config.settings import CONFIG_NAME, Settings
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.load.files import Disk, Files
from apidefgen.load.loader import Loader
from apidefgen.model import Inputs
from apidefgen.resolve import resolve
from apidefgen.syntax.text_files import decode
from apidefgen.targets.python import ApiOptions, PythonApi, build_python_api
from apidefgen.targets.python.build import select
from apidefgen.targets.python.collisions import check_collisions


@dataclass(frozen=True)
class Project:
    """As much as could be made of the inputs, and all that is wrong with them."""

    settings: Settings
    inputs: Inputs
    #: The ops that the settings select.
    api: PythonApi
    diagnostics: Diagnostics


def read_settings(config_file: Path | None, files: Files | None = None) -> Settings:
    if config_file is None:
        return Settings()
    from apidefgen.config.reader import read_config  # YAML and JSON Schema take 0.1 s to import.

    (content,) = (files or Disk()).read([str(config_file)])
    if content is None:
        raise RunError(f"no such config file: {config_file}")
    diagnostics = Diagnostics()
    source = decode(str(config_file), content, diagnostics)
    if source is None:
        raise InputError(diagnostics)
    return read_config(source)


def require_ops(settings: Settings) -> None:
    if not (settings.ops or settings.libraries):
        raise RunError(
            "no ops are given",
            f"pass --ops FILE, or list 'ops' in {CONFIG_NAME}, which 'apidefgen init' writes",
        )


def load_project(
    settings: Settings,
    files: Files | None = None,
    *,
    loader: Loader | None = None,
    missing_ok: bool = False,
    globs_must_match: bool = True,
    check_python_names: bool = True,
) -> Project:
    """Reports errors in the result, and raises only RunError."""
    if not missing_ok:
        require_ops(settings)
    diagnostics = Diagnostics()
    inputs = (loader or Loader()).load(
        settings.ops, settings.layers, diagnostics, files, _extracted(settings), missing_ok
    )
    options = ApiOptions(settings.package, settings.api_version, settings.prefixes)
    api = build_python_api(resolve(inputs, diagnostics).values(), inputs.layers, options)
    # An op that a glob names may be absent because of an error.
    must_match = globs_must_match and not (diagnostics.errors() or inputs.missing)
    api = select(api, settings.only, settings.exclude, must_match=must_match)
    if check_python_names:
        check_collisions(api, diagnostics)
    return Project(settings, inputs, api, diagnostics)


def _extracted(settings: Settings) -> dict[str, bytes]:
    if settings.ops or not settings.libraries:
        return {}
    from apidefgen.extract import extract_op_list

    name = f"<ops of {', '.join(library.name for library in settings.libraries)}>"
    return {name: extract_op_list(settings.libraries)}
