"""Chooses the op libraries that a package ships, and copies them with the libraries they need."""

import filecmp
import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.extract import run_extraction
from apidefgen.extract.records import LibraryRecord, records_in
from apidefgen.generate.binaries import Dependency, dependencies_of
from apidefgen.project.loading import Project
from apidefgen.source import relative_path

_COPIES = "_libraries"


class ShippedLibraries:
    """The libraries that the selected ops need."""

    def __init__(self, project: Project, package_folder: Path, warn: Callable[[str], None]) -> None:
        self._project = project
        self._warn = warn
        #: The content of each copy, by its path in the package.
        self.copies: dict[str, bytes] = {}
        #: Each library's path from the package's folder, in the order in which they are loaded.
        self.references: list[str] = []
        #: The original of each copy, and each library that is used where it is.
        self.files: list[Path] = []
        #: The files of `stubs.modules` that are libraries. They get no second copy.
        self.among_modules: set[str] = set()
        #: What the libraries need and the package does not have.
        self.missing: list[Dependency] = []
        # A link and its target are one library, which loads only once.
        distinct: dict[Path, Path] = {}
        for library in project.settings.libraries:
            _check_exists(library)
            distinct.setdefault(library.resolve(), library)
        self._given = list(distinct.values())
        self._ship(self._needed(), package_folder.resolve())

    def tensorflow_versions(self) -> set[str]:
        """Return the TensorFlow versions that loaded the libraries. Raise RunError if unknown."""
        return {record.tensorflow for record in self._records.values()}

    def _ship(self, given: list[Path], package_folder: Path) -> None:
        """Add the libraries and their dependencies to the package, as copies or as references."""
        libraries = [library.parent.resolve() / library.name for library in given]
        dependencies = {library: dependencies_of(library) for library in libraries}
        found = [each for needs in dependencies.values() for each in needs if each.file]
        # A library that another needs by the name of a link gets that name, and not two copies.
        link_names = {each.file.resolve(): each.file for each in found if each.file}
        should_copy = self._project.settings.stubs.copy_libraries
        outside = [each for each in libraries if package_folder not in each.parents]
        in_modules = {each: name for each in outside if (name := self._name_in_modules(each))}
        copied = [each for each in outside if should_copy and each not in in_modules]
        layout = _Layout([each for library in copied for each in dependencies[library]])
        own_names = {library.name for library in libraries}
        for name, count in Counter(library.name for library in copied).items():
            if count > 1:
                raise RunError(f"two libraries are called {name}", "rename one of them")
        for library, needs in dependencies.items():
            if library in in_modules:
                self._use_from_modules(library, in_modules[library], needs)
                continue
            if library in copied:
                self.references.append(
                    self._copy(link_names.get(library.resolve(), library), layout)
                )
            else:
                self.references.append(relative_path(library, package_folder).as_posix())
                self.files.append(library)
            for dependency in needs:
                if dependency.file and library in copied:
                    self._copy(dependency.file, layout)
                elif not (dependency.is_within(package_folder) or dependency.name in own_names):
                    self.missing.append(dependency)

    def _name_in_modules(self, library: Path) -> str | None:
        """Return the file of `stubs.modules` that is the library, a link to it or a copy of it."""
        folder = self._project.settings.stubs.modules
        if folder is None:
            return None
        names = self._project.python.modules.files
        return next((name for name in names if filecmp.cmp(folder / name, library, False)), None)

    def _use_from_modules(self, library: Path, name: str, needs: list[Dependency]) -> None:
        """Load the modules' copy of a library, because a second copy could not register its ops.

        The libraries that it needs keep their relative positions, if those are in the package.
        """
        self.references.append(name)
        self.among_modules.add(name)
        self.files.append(library)

        def in_package(path: Path) -> Path:
            from_library = relative_path(path, library.parent)
            return Path(os.path.normpath(Path(name).parent / from_library))

        for dependency in needs:
            fits = all(".." not in in_package(each).parts for each in dependency.folders)
            if not (dependency.file and fits):
                self.missing.append(dependency)
                continue
            needed = in_package(dependency.file).as_posix()
            if needed not in self._project.python.modules.files:
                self.copies[needed] = dependency.file.read_bytes()
                self.files.append(dependency.file)

    def _copy(self, file: Path, layout: "_Layout") -> str:
        """Add a copy of a file, and return its path in the package."""
        name = f"{_COPIES}/{layout.path_of(file)}"
        if file not in self.files:
            content = file.read_bytes()
            if self.copies.get(name, content) != content:
                raise RunError(f"two libraries are called {file.name}", "rename one of them")
            self.copies[name] = content
            self.files.append(file)
        return name

    def _needed(self) -> list[Path]:
        settings = self._project.settings
        if not (settings.only or settings.exclude) or len(self._given) < 2:
            return self._given
        try:
            records = self._records
        except RunError as error:
            self._warn(
                f"The package gets every library, since it is not known which op is in which: "
                f"{error.message}. A text OpList from 'apidefgen extract' records that."
            )
            return self._given
        selected = {
            name
            for name, op in self._project.python.api.ops.items()
            if op.is_selected and not op.is_skipped
        }
        # A library with no ops of its own holds kernels, or code that the others need.
        needed = [
            library
            for library, record in records.items()
            if not record.ops or selected.intersection(record.ops)
        ]
        for library in needed:  # The loop also visits the libraries that it adds.
            content = library.read_bytes()
            others = [other for other in self._given if other not in needed]
            needed += [other for other in others if os.fsencode(other.name) + b"\0" in content]
        return [library for library in self._given if library in needed]

    @cached_property
    def _records(self) -> dict[Path, LibraryRecord]:
        """Return each library's record from the OpLists. If one is absent, ask TensorFlow."""
        op_lists = self._project.inputs.registry.files.values()
        by_name = {record.name: record for file in op_lists for record in records_in(file.content)}
        if not all(library.name in by_name for library in self._given):
            by_name = {record.name: record for record in run_extraction(self._given).libraries}
        return {library: by_name[library.name] for library in self._given}


class _Layout:
    """Chooses the paths of copied libraries in the package.

    They share one folder, except that libraries which find each other across folders keep their
    relative paths.
    """

    def __init__(self, dependencies: list[Dependency]) -> None:
        self._folders = {
            folder for each in dependencies if len(set(each.folders)) > 1 for folder in each.folders
        }
        self._root = os.path.commonpath(self._folders) if self._folders else ""

    def path_of(self, file: Path) -> str:
        """Return the path of a file's copy, relative to the folder of copies."""
        return (
            file.relative_to(self._root).as_posix() if file.parent in self._folders else file.name
        )


def _check_exists(library: Path) -> None:
    if library.is_dir():
        raise RunError(f"no library is in {library}", "build them first")
    if not library.is_file():
        raise RunError(f"no such library: {library}")
