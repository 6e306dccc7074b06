"""Names the layers and input files for readers of a site, and links them to the repository."""

import os
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from apidefgen.config.settings import Settings
from apidefgen.git import repository_root
from apidefgen.source import Location, relative_path
from apidefgen.targets.api import Api

_MAX_COUNTED = 10_000


class SourceLink(NamedTuple):
    """A file's name and line, and their address in the repository."""

    label: str
    #: Empty unless a repository is configured and has the file.
    url: str


class Sources:
    """Names a project's inputs without revealing the paths of the machine that built the site."""

    def __init__(self, settings: Settings, apis: Iterable[Api]) -> None:
        self._repo_url = settings.docs.repo_url.rstrip("/")
        self._root = repository_root(settings.folder) if self._repo_url else Path()
        self._file_urls: dict[str, str] = {}
        paths = {
            layer.path: relative_path(Path(layer.path), settings.folder).parts or (layer.name,)
            for api in apis
            for layer in api.layers
        }
        self._layer_names = {
            path: _printable(_shortest_ending(parts, set(paths.values())))
            for path, parts in paths.items()
        }

    def layer_name(self, api: Api, position: int | None) -> str:
        """Return a layer's name, with as many parent folders as tell it from the other layers."""
        return "OpDef" if position is None else self._layer_names[api.layers[position].path]

    def link(self, location: Location) -> SourceLink:
        """Return the file's name and the line, with their address if there is one."""
        path, text = location.source.path, location.source.text
        if text is None:
            return SourceLink(_file_name(path), "")
        # Counting is faster than the table of lines that `Location` builds, unless a file is long.
        is_short = len(text) < _MAX_COUNTED
        line = text.count("\n", 0, location.offset) + 1 if is_short else location.line
        return SourceLink(f"{_file_name(path)}:{line}", self._repo_url and self._url(path, line))

    def _url(self, path: str, line: int) -> str:
        if path not in self._file_urls:
            self._file_urls[path] = self._file_url(Path(path).resolve())
        url = self._file_urls[path]
        return url and f"{url}#L{line}"

    def _file_url(self, path: Path) -> str:
        if not (path.is_relative_to(self._root) and path.is_file()):
            return ""
        within = os.fsencode(path.relative_to(self._root).as_posix())
        return f"{self._repo_url}/{quote(within)}"


def _shortest_ending(parts: tuple[str, ...], paths: Collection[tuple[str, ...]]) -> str:
    """Return the shortest ending of a path that none of the other paths has."""
    for length in range(1, len(parts)):
        if sum(other[-length:] == parts[-length:] for other in paths) == 1:
            return "/".join(parts[-length:])
    return "/".join(parts)


@lru_cache  # A page names the same few files many times.
def _file_name(path: str) -> str:
    return _printable(os.path.basename(path))


def _printable(path: str) -> str:
    """Replace the bytes of a path that are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
