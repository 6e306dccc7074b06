"""A target's folder: its manifest, and its templates in Jinja's sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jinja2
from jinja2.loaders import split_template_path
from jinja2.sandbox import SandboxedEnvironment

from apidefgen import rules
from apidefgen.config.yaml_file import YamlFile
from apidefgen.diagnostics import Diagnostics, InputError, quoted
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import decode
from apidefgen.targets.templated.filters import filters_for
from apidefgen.targets.templated.manifest import MANIFEST_NAME, Manifest
from apidefgen.templating import location_in_templates


class TemplateFolder:
    """Raises InputError for a bad manifest, and RunError for a missing one.

    Review runs on strangers' changes. So templates see only data, and read only this folder.
    """

    def __init__(self, path: Path, files: Files) -> None:
        self.path = path
        self._files = files
        self._sources: dict[str, Source] = {}
        source = self._read(MANIFEST_NAME)
        if source is None:
            raise RunError(
                f"no such file: {path / MANIFEST_NAME}", "a target's folder needs this manifest"
            )
        self.manifest = YamlFile(source, Diagnostics()).read(Manifest)
        self.environment = SandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._load_template),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self.environment.filters.update(filters_for(self.manifest))

    @contextmanager
    def locating_errors(self, fallback: Location, activity: str = "") -> Iterator[None]:
        """Raises any failure as an InputError at its template's line, or else at `fallback`."""
        try:
            yield
        except (InputError, RunError):
            raise
        except Exception as error:  # A template can raise anything.
            diagnostics = Diagnostics()
            message = f"{_describe(error)}, {activity}" if activity else _describe(error)
            location = location_in_templates(error, self._sources) or fallback
            diagnostics.report(rules.INVALID_TEMPLATE, location, message)
            raise InputError(diagnostics) from error

    def _read(self, name: str) -> Source | None:
        path = self.path.joinpath(*split_template_path(name))
        if not path.resolve().is_relative_to(self.path.resolve()):
            raise RunError(f"{path} leads outside the target's folder", "copy the file there")
        (content,) = self._files.read([str(path)])
        if content is None:
            return None
        diagnostics = Diagnostics()
        source = decode(str(path), content, diagnostics)
        diagnostics.raise_errors()
        return source

    def _load_template(self, name: str) -> tuple[str, str, None] | None:
        source = self._read(name)
        if source is None:
            return None
        self._sources[source.path] = source
        return source.text or "", source.path, None


def _describe(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"the target's folder has no template {quoted(str(error.name))}"
    if isinstance(error, jinja2.TemplateError):
        # Jinja gives the whole dotted name of our classes.
        return str(error.message).rstrip(".").replace(f"{__package__}.views.", "")
    return str(error) if type(error) is LookupError else f"{type(error).__name__}: {error}"
