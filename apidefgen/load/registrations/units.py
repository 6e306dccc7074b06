"""Reads C++ files together with the project's headers that they include."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.git import repository_root
from apidefgen.load.files import Files
from apidefgen.load.inputs import Registration, TranslationUnit
from apidefgen.load.registrations.dependencies import Definition, definitions_of
from apidefgen.load.registrations.dtypes import Release, release_of
from apidefgen.load.registrations.preprocessor import Parts, Preprocessor
from apidefgen.load.registrations.statements import StatementReader
from apidefgen.load.registrations.tokens import UnreadableError, tokenize
from apidefgen.load.source_files import (
    REGISTERING_WORDS,
    TENSORFLOW_HEADER,
    is_cpp,
    mentions_registration,
)
from apidefgen.source import Location, Source
from apidefgen.syntax.text_files import decode

_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*[<"]([^">\r\n\0]{1,500})')


def read_units(
    paths: Sequence[str],
    project: Path,
    runtime: str,
    files: Files,
    previous: Sequence[TranslationUnit] = (),
    is_wanted: Callable[[Mapping[str, bytes]], bool] = lambda _: True,
) -> tuple[TranslationUnit, ...]:
    """Read the files that register ops. Those that have not changed are taken from `previous`.

    `project` is the project's folder, and `runtime` the release whose sets of dtypes apply.
    `is_wanted` is given the content of a file and its headers, before any of that is parsed.
    """
    graph, release = _IncludeGraph(paths, project, files), release_of(runtime)
    known = {unit.path: unit for unit in previous if unit.release == release}
    reader, units = _UnitReader(graph, release), []
    for path, included in graph.registering_files():
        contents = {each: graph.contents[each] for each in included}
        if not is_wanted(contents):
            continue
        unit = known.get(path)
        units.append(unit if unit and unit.contents == contents else reader.read(path, contents))
    return tuple(units)


def read_definitions(
    names: Collection[str], paths: Sequence[str], project: Path, files: Files
) -> list[Definition]:
    """Return what some files and their headers define under any of the names."""
    graph = _IncludeGraph(paths, project, files)
    reader = _UnitReader(graph, release_of(""))
    found: list[Definition] = []
    for path in filter(graph.contents.__contains__, paths):
        try:
            found += definitions_of(names, reader.preprocess(path))
        except UnreadableError as error:
            digest = str(hash(graph.contents[path]))
            found += [Definition(name, "", error.location, digest) for name in names]
    return found


class _IncludeGraph:
    """The given files, and the headers that they include at any depth."""

    def __init__(self, paths: Sequence[str], project: Path, files: Files) -> None:
        self.contents: dict[str, bytes] = {}
        #: For each file, the path of each header by the name in its `#include`.
        self.headers: dict[str, dict[str, str]] = {}
        self._project = project
        self._search_paths: dict[str, list[str]] = {}
        self._files = files
        self._tried: set[str] = set()
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._read(paths)
        self._given = list(self.contents)
        for path in self._given:
            self._by_name[os.path.basename(path)].append(path)
        pending = self._given
        while pending:  # One round for each level, because each read may start git.
            pending = self._add_headers_of(pending)

    def registering_files(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each given file that may register ops, with the paths of itself and its headers.

        A header is read as part of the files that include it, if there are any.
        """
        includers: dict[str, list[str]] = defaultdict(list)
        for path, headers in self.headers.items():
            for header in headers.values():
                includers[header].append(path)
        mentioning = [path for path in self.headers if mentions_registration(self.contents[path])]
        registering = _reachable(mentioning, includers)
        includes = {path: list(headers.values()) for path, headers in self.headers.items()}
        covered: set[str] = set()
        for path in sorted(self._given, key=lambda path: path in includers):
            if path in registering and path not in covered:
                included = _reachable([path], includes)
                covered.update(included)
                yield path, list(included)

    def _read(self, paths: Sequence[str]) -> None:
        self._tried.update(paths)
        contents = zip(paths, self._files.read(paths), strict=True)
        self.contents |= {path: content for path, content in contents if content is not None}

    def _read_if_possible(self, paths: Sequence[str]) -> None:
        """Read files, and skip those that fail, as in a submodule that was never fetched."""
        try:
            self._read(paths)
        except RunError:
            if half := len(paths) // 2:
                self._read_if_possible(paths[:half])
                self._read_if_possible(paths[half:])

    def _add_headers_of(self, paths: Sequence[str]) -> list[str]:
        """Find the headers that some files include, and return those that are new."""
        candidates = {
            (path, name): self._candidates(path, name)
            for path in paths
            for name in map(os.fsdecode, _INCLUDE.findall(self.contents[path]))
            if is_cpp(name) and not TENSORFLOW_HEADER.match(name)
        }
        places_to_try = dict.fromkeys(each for places in candidates.values() for each in places)
        self._read_if_possible([each for each in places_to_try if each not in self._tried])
        self.headers |= {path: {} for path in paths}
        new: dict[str, None] = {}
        for (path, name), places in candidates.items():
            if header := next((each for each in places if each in self.contents), None):
                self.headers[path][name] = header
                if header not in self.headers:
                    new[header] = None
        return list(new)

    def _candidates(self, includer: str, name: str) -> list[str]:
        """Return where a header may be, the most likely first. We do not know the `-I` flags."""
        folder = os.path.dirname(includer)
        if folder not in self._search_paths:
            self._search_paths[folder] = _enclosing_folders(folder, self._project)
        enclosing = self._search_paths[folder]
        name = os.path.normpath(name)
        if os.path.isabs(name):
            return []
        if climbs := name.split(os.sep).count(os.pardir):  # It may not leave the project.
            return [os.path.normpath(os.path.join(folder, name))] if climbs < len(enclosing) else []
        places = (
            os.path.join(each, inner, name) for each in enclosing for inner in ("", "include")
        )
        namesakes = self._by_name.get(os.path.basename(name), ())
        given = [each for each in namesakes if each.endswith(os.sep + name)]
        return [*map(os.path.normpath, places), *(given if len(given) == 1 else ())]


def _enclosing_folders(folder: str, project: Path) -> list[str]:
    """Return a folder and its parents, up to the top of its repository or else of the project."""
    real, top = Path(folder).resolve(), repository_root(Path(folder))
    if not (top / ".git").exists() and real.is_relative_to(project.resolve()):
        top = project.resolve()
    levels = range(len(real.parts) - len(top.parts) + 1)
    return [os.path.normpath(os.path.join(folder, *[os.pardir] * level)) for level in levels]


def _reachable(starts: Iterable[str], edges: Mapping[str, Sequence[str]]) -> dict[str, None]:
    """Return the starts and all that can be reached from them, as an ordered set."""
    found = dict.fromkeys(starts)
    pending = list(found)
    while pending:
        new = [each for each in edges.get(pending.pop(), ()) if each not in found]
        found.update(dict.fromkeys(new))
        pending += new
    return found


class _UnitReader:
    """Reads translation units, and tokenizes each header only once."""

    def __init__(self, graph: _IncludeGraph, release: Release) -> None:
        self._graph = graph
        self._release = release
        self._headers: dict[str, Parts] = {}
        self._errors: dict[str, Diagnostics] = defaultdict(Diagnostics)

    def read(self, path: str, contents: dict[str, bytes]) -> TranslationUnit:
        try:
            found = list(StatementReader(self.preprocess(path), self._release).registrations())
        except UnreadableError as error:
            where, digest = error.location, str(hash(tuple(contents.values())))
            found = [Registration.unreadable("", where, where, error.reason, digest)]
        if errors := tuple(error for each in contents for error in self._errors.get(each, ())):
            found.append(Registration("", Location(Source(path)), diagnostics=errors))
        public = tuple(each for each in found if not each.name.startswith("_"))
        return TranslationUnit(path, contents, self._release, public)

    def preprocess(self, path: str) -> Preprocessor:
        preprocessor = Preprocessor(self._find_header, REGISTERING_WORDS)
        preprocessor.add_file(self._headers.get(path) or self._tokenize(path))
        return preprocessor

    def _find_header(self, includer: str, name: str) -> Parts | None:
        path = self._graph.headers[includer].get(name)
        if path and path not in self._headers:
            self._headers[path] = self._tokenize(path)
        return self._headers[path] if path else None

    def _tokenize(self, path: str) -> Parts:
        content = self._graph.contents[path]
        # Compilers accept any bytes in comments. In a string that we need, they are reported.
        is_utf_16 = b"\0" in content[:4]
        readable = content if is_utf_16 else content.decode(errors="replace").encode()
        source = decode(path, readable, self._errors[path])
        return tokenize(replace(source, content=content)) if source else []
