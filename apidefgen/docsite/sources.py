"""Names places in the inputs for readers of a site, and links them to the repository."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from apidefgen.config.settings import Settings
from apidefgen.git import repository_root
from apidefgen.source import Location


class SourceLink(NamedTuple):
    label: str
    #: Empty unless a repository is configured and holds the file.
    url: str


class Sources:
    def __init__(self, settings: Settings) -> None:
        self._repo_url = settings.docs.repo_url.rstrip("/")
        self._root = repository_root(settings.folder) if self._repo_url else Path()
        self._file_urls: dict[str, str] = {}

    def link(self, location: Location) -> SourceLink:
        name = _file_name(location.path)
        if location.source.text is None:
            return SourceLink(name, "")
        return SourceLink(f"{name}:{location.line}", self._url(location))

    def _url(self, location: Location) -> str:
        if not self._repo_url:
            return ""
        if location.path not in self._file_urls:
            self._file_urls[location.path] = self._file_url(Path(location.path).resolve())
        url = self._file_urls[location.path]
        return url and f"{url}#L{location.line}"

    def _file_url(self, path: Path) -> str:
        if not (path.is_relative_to(self._root) and path.is_file()):
            return ""
        within = os.fsencode(path.relative_to(self._root).as_posix())
        return f"{self._repo_url}/{quote(within)}"


@lru_cache  # A page names the same few files again and again.
def _file_name(path: str) -> str:
    """The name alone, so that a site reveals no path of the machine that built it."""
    return os.fsencode(os.path.basename(path)).decode(errors="replace")
