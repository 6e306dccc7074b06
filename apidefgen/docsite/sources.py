"""Names places in the inputs for readers of a site, and links them to the repository."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from apidefgen.config.settings import Settings
from apidefgen.git import repository_root
from apidefgen.source import Place


class SourceLink(NamedTuple):
    label: str
    #: Empty unless a repository is configured and holds the file.
    url: str


class Sources:
    def __init__(self, settings: Settings) -> None:
        self._repo_url = settings.docs.repo_url.rstrip("/")
        self._root = repository_root(settings.folder) if self._repo_url else Path()

    def link(self, place: Place) -> SourceLink:
        # The file's name alone, so that a site reveals no path of the machine that built it.
        name = os.fsencode(os.path.basename(place.path)).decode(errors="replace")
        if place.source.text is None:
            return SourceLink(name, "")
        return SourceLink(f"{name}:{place.line}", self._url(place))

    def _url(self, place: Place) -> str:
        if not self._repo_url:
            return ""
        path = Path(place.path).resolve()
        if not (path.is_relative_to(self._root) and path.is_file()):
            return ""
        within = os.fsencode(path.relative_to(self._root).as_posix())
        return f"{self._repo_url}/{quote(within)}#L{place.line}"
