"""A target's folder: its manifest, and its templates in Jinja's sandbox."""

import re
from pathlib import Path

import jinja2

from apidefgen.config.yaml_file import YamlFile
from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.load.files import Files
from apidefgen.source import Location
from apidefgen.targets.templated.filters import filters_for
from apidefgen.targets.templated.manifest import MANIFEST_NAME, Manifest
from apidefgen.templating import FolderLoader, new_environment

_FILE_NAME = re.compile(r"[\w./-]+")


class TemplateFolder:
    """A target's manifest and templates, loaded from a folder.

    Raises InputError for an invalid manifest, and RunError for a missing one. Review runs on
    untrusted changes, so the templates see only data, and can read only this folder.
    """

    def __init__(self, path: Path, files: Files) -> None:
        self.path = path
        loader = FolderLoader(path, lambda file: files.read([str(file)])[0], confined=True)
        source = loader.read(MANIFEST_NAME)
        if source is None:
            raise RunError(
                f"no such file: {path / MANIFEST_NAME}", "a target's folder needs this manifest"
            )
        diagnostics = Diagnostics()
        self._manifest_file = YamlFile(source, diagnostics)
        self.manifest = self._manifest_file.read(Manifest)
        if self.manifest.names.hidden_keep_endpoints and self.manifest.names.hidden_namespace:
            self._manifest_file.report(
                ("names", "hidden_keep_endpoints"),
                "hidden ops cannot both keep their endpoints and move to 'hidden_namespace'",
                "remove one of the two keys",
            )
        diagnostics.raise_errors()
        self.environment = new_environment(loader, filters_for(self.manifest), sandboxed=True)
        self.locating_errors = loader.locating_errors
        self.signature = self._compile("signature", self.manifest.signature)
        self.import_line = self._compile("import_line", self.manifest.import_line)

    def location_of(self, *keys: str) -> Location:
        """Return where a key is in the manifest, or the start of the manifest if it is absent."""
        locations = self._manifest_file.locations
        return locations.get(keys, locations[()])

    def _compile(self, key: str, text: str) -> jinja2.Template | None:
        """Compile a key that holds a template or a template's name. Return None if it is empty."""
        if not text:
            return None
        with self.locating_errors(self.location_of(key)):
            if _FILE_NAME.fullmatch(text):
                return self.environment.get_template(text)
            return self.environment.from_string(text)
