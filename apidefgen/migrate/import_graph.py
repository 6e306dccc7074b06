"""Finds which of the user's files import which, from their text alone.

Most files of a large project have nothing to do with the package, and parsing them would take most
of the run. So this reads imports with a regular expression, which finds too many and not too few.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from apidefgen.errors import RunError
from apidefgen.load.files import DISK

#: The names after `import`. In a notebook, `\n` is two characters and a quote ends the line.
_IMPORT = re.compile(rb"import(?:[ \t]*\([^)]*|[ \t*](?:[\w \t.,*\x80-\xff]|\\\r?\n)*)")
_FROM = re.compile(rb"from[ \t]*(\.*)[ \t]*([\w.\x80-\xff]*)(?:[ \t]|\\\r?\n)*\Z")
_NAME = re.compile(rb"[\w\x80-\xff][\w.\x80-\xff]*")
_RUN = re.compile(rb"%run +(?:-\w+ +)*([\w./-]+)")
_WORD = re.compile(rb"\w+")


class Found(NamedTuple):
    """A module of the user's, and the names after it in a dotted name."""

    path: str
    rest: list[str]


class ImportGraph:
    """The files to migrate, and the modules that they import from nearby. Paths are absolute."""

    def __init__(self, package: str, contents: Mapping[str, bytes]) -> None:
        self._package = package
        self._given = list(contents)
        self._contents = dict(contents)
        self._working_folder = os.getcwd()
        self._listings: dict[str, frozenset[str]] = {}
        self._roots: dict[str, dict[str, str]] = {}
        self._imports: dict[str, list[str]] = {}
        self._uses: dict[str, bool] = {}
        self._words: dict[str, set[bytes]] = {}

    def content(self, path: str) -> bytes:
        if path not in self._contents:
            self._contents[path] = b""
            with suppress(RunError):
                self._contents[path] = DISK.read([path])[0] or b""
        return self._contents[path]

    def package_of(self, path: str) -> str | None:
        """Return the package that a module is in, as the `__init__.py` files around it show."""
        folder = os.path.dirname(path)
        root = self._import_root(folder)
        return os.path.relpath(folder, root).replace(os.sep, ".") if root != folder else None

    def mentions_package(self, path: str) -> bool:
        """Return whether a file can import the package directly."""
        content = self.content(path)
        top = self._package.partition(".")[0]
        # A relative import of `acme.ops` mentions only the last part of that name, or no part.
        if top in path.split(os.sep) and (self.package_of(path) or "").split(".")[0] == top:
            return True
        return all(word.encode() in content for word in self._package.split("."))

    def uses_package(self, path: str) -> bool:
        """Return whether a file mentions the package, or imports one that does, at any depth."""
        if path not in self._uses:
            seen = []
            for each in self._reachable([path], skip=self._uses):
                if self._uses.get(each) or (each not in self._uses and self.mentions_package(each)):
                    self._uses[path] = True
                    return True
                seen.append(each)
            self._uses.update(dict.fromkeys(seen, False))
        return self._uses[path]

    def imports_a_user(self, path: str) -> bool:
        return any(self.uses_package(each) for each in self._imports_of(path) if each != path)

    def imported_by(self, paths: Iterable[str]) -> set[str]:
        """Return some files, and those that they import at any depth."""
        return set(self._reachable(paths, skip={}))

    def is_imported(self, path: str, name: str) -> bool:
        """Return whether a file that imports a module, at any depth, has a name as a word."""
        path = os.path.abspath(path)
        if path not in self._words:
            words, importers = set(), dict.fromkeys(self._importers.get(path, ()))
            pending = list(importers)
            while pending:
                importer = pending.pop()
                words.update(_WORD.findall(self.content(importer)))
                pending += (each for each in self._importers[importer] if each not in importers)
                importers.update(dict.fromkeys(self._importers[importer]))
            self._words[path] = words
        return name.encode() in self._words[path]

    def find(self, name: str, importer: str) -> Found | None:
        """Return the user's module that an absolute import refers to. None for a library's."""
        top, *rest = name.split(".")
        root = self._roots_near(os.path.dirname(importer)).get(top) or self._other_roots.get(top)
        found = self._find_in(root, [top, *rest]) if root else None
        return found if found and (found.path != importer or rest) else None

    def find_relative(self, name: str, level: int, importer: str) -> Found | None:
        """Return the module that an import with `level` leading dots refers to."""
        folder = os.path.normpath(os.path.join(importer, *[os.pardir] * level))
        return self._find_in(folder, name.split(".") if name else [])

    def _find_in(self, folder: str, words: list[str]) -> Found | None:
        found = None
        for position, word in enumerate([*words, ""]):
            names = self._listing(folder)
            if "__init__.py" in names:
                found = Found(os.path.join(folder, "__init__.py"), words[position:])
            if f"{word}.py" in names:
                return Found(os.path.join(folder, f"{word}.py"), words[position + 1 :])
            if word not in names:
                break
            folder = os.path.join(folder, word)
        return found

    def _listing(self, folder: str) -> frozenset[str]:
        if folder not in self._listings:
            self._listings[folder] = frozenset()
            with suppress(OSError):
                self._listings[folder] = frozenset(os.listdir(folder))
        return self._listings[folder]

    def _import_root(self, folder: str) -> str:
        while "__init__.py" in self._listing(folder) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        return folder

    def _top_names(self, root: str) -> dict[str, str]:
        names = (name.removesuffix(".py") for name in self._listing(root))
        return {name: root for name in names if name not in sys.stdlib_module_names}

    def _roots_near(self, folder: str) -> dict[str, str]:
        """Return the folder of each top-level module that a script or test in a folder can see."""
        if folder not in self._roots:
            roots = [folder, self._import_root(folder)]
            while (
                roots[-1].startswith(os.path.join(self._working_folder, ""))
                and (parent := os.path.dirname(roots[-1])) != roots[-1]
            ):
                roots.append(parent)
            self._roots[folder] = {}
            for root in reversed(roots):
                self._roots[folder] |= self._top_names(root)
        return self._roots[folder]

    @cached_property
    def _other_roots(self) -> dict[str, str]:
        """Return the folder of each top-level module among the files, such as those in `src`."""
        roots = {self._import_root(os.path.dirname(path)) for path in self._given}
        return {name: root for root in sorted(roots) for name in self._top_names(root)}

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        importers = defaultdict(list)
        for path in self._given:
            for imported in self._imports_of(path):
                importers[imported].append(path)
        return importers

    def _reachable(self, paths: Iterable[str], skip: Mapping[str, object]) -> Iterator[str]:
        """Yield some files and those that they import, but not the imports of those in `skip`."""
        pending = list(paths)
        seen = set(pending)
        while pending:
            yield (path := pending.pop())
            if path not in skip:
                pending += (each for each in self._imports_of(path) if each not in seen)
                seen.update(self._imports_of(path))

    def _imports_of(self, path: str) -> list[str]:
        if path not in self._imports:
            self._imports[path] = list(dict.fromkeys(self._read_imports(path)))
        return self._imports[path]

    def _read_imports(self, path: str) -> Iterator[str]:
        content, folder = self.content(path), os.path.dirname(path)
        for statement in _IMPORT.finditer(content):
            start = statement.start()
            origin = _FROM.search(content, max(start - 200, 0), start)
            names = [each.decode(errors="replace") for each in _NAME.findall(statement[0], 6)]
            if origin:
                module = origin[2].decode(errors="replace")
                names = [module, *(f"{module}.{name}".lstrip(".") for name in names)]
            level = len(origin[1]) if origin else 0
            for name in names:
                found = self.find_relative(name, level, path) if level else self.find(name, path)
                if found:
                    yield found.path
                if (
                    found and "." in name and not origin
                ):  # `import a.b` also gives the names of `a`.
                    yield (self.find(name.partition(".")[0], path) or found).path
        if path.lower().endswith(".ipynb"):
            for script in _RUN.findall(content):
                yield os.path.normpath(os.path.join(folder, script.decode()))
                yield os.path.normpath(os.path.join(folder, f"{script.decode()}.py"))
