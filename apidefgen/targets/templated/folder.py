"""A target's folder: its manifest, and its templates in Jinja's sandbox."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import jinja2

from apidefgen.config.manifest import MANIFEST_NAME, Manifest
from apidefgen.config.yaml_file import KeyPath, YamlFile
from apidefgen.diagnostics import Diagnostics, InputError
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.source import Location, Source
from apidefgen.targets.templated.filters import filters_for
from apidefgen.targets.templated.template import Template, dependencies_of
from apidefgen.templating import FolderLoader, new_environment

_FILE_NAME = re.compile(r"[\w./-]+")


class TemplateFolder:
    """A target's manifest and templates, loaded from a folder.

    Raises InputError for an invalid manifest, and RunError for a missing one. Review runs on
    untrusted changes, so the templates see only data, and can read only this folder.
    """

    def __init__(self, path: Path, files: Files, *, is_built_in: bool = False) -> None:
        self.path = path
        loader = FolderLoader(path, files, confined=True)
        source = loader.read(MANIFEST_NAME)
        if source is None:
            raise RunError(
                f"no such file: {path / MANIFEST_NAME}", "a target's folder needs this manifest"
            )
        self.manifest, self._locations, filters = _read_manifest(source, source.content)
        #: Our own templates are trusted, and run much faster outside the sandbox.
        self.is_built_in = is_built_in
        self.environment = new_environment(loader, filters, sandboxed=not self.is_built_in)
        self.locating_errors = loader.locating_errors
        self._loader = loader
        self._templates: dict[str, Template] = {}
        #: The templates of the manifest's `signature`, `import_line` and `call`, if it has them.
        self.spellings = {
            key: self._template_in(key, text)
            for key in ("signature", "import_line", "call")
            if (text := getattr(self.manifest, key))
        }

    def location_of(self, *keys: str) -> Location:
        """Return where a key is in the manifest, or the start of the manifest if it is absent."""
        return self._locations.get(keys, self._locations[()])

    def load(self, name: str) -> Template:
        """Compile one of the folder's templates. Call it inside `locating_errors`."""
        if name not in self._templates:
            compiled = self.environment.get_template(name)
            dependencies = dependencies_of(self._text_of(name) or "", self._text_of)
            self._templates[name] = Template(compiled, name, dependencies)
        return self._templates[name]

    def compile(self, text: str) -> Template:
        """Compile a template that is written in the manifest. Call it inside `locating_errors`."""
        return Template(
            self.environment.from_string(text), text, dependencies_of(text, self._text_of)
        )

    def _text_of(self, name: str) -> str | None:
        try:
            source = self._loader.read(name)
        except (InputError, RunError, jinja2.TemplateNotFound):  # Using the template reports it.
            return None
        return source.text if source else None

    def _template_in(self, key: str, text: str) -> Template:
        """Compile a key that holds a template or a template's name."""
        with self.locating_errors(self.location_of(key)):
            return self.load(text) if _FILE_NAME.fullmatch(text) else self.compile(text)


@lru_cache(maxsize=16)
def _read_manifest(
    source: Source, content: bytes
) -> tuple[Manifest, dict[KeyPath, Location], dict[str, Callable[..., str]]]:
    """Return a manifest, the locations of its keys, and its filters.

    The same file gives the same objects, on which the caches of ops and templates depend.
    `content` is only for the cache's key, because a `Source` ignores it in comparisons.
    """
    diagnostics = Diagnostics()
    file = YamlFile(source, diagnostics)
    manifest = file.read(Manifest)
    if manifest.names.hidden_keep_endpoints and manifest.names.hidden_namespace:
        file.report(
            ("names", "hidden_keep_endpoints"),
            "hidden ops cannot both keep their endpoints and move to 'hidden_namespace'",
            "remove one of the two keys",
        )
    diagnostics.raise_errors()
    return manifest, file.locations, filters_for(manifest)
