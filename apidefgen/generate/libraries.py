"""Which op libraries a package ships, where it finds them, and what they were built for."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.extract import run_extraction
from apidefgen.extract.records import LibraryRecord, records_in
from apidefgen.project.loading import Project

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
        # A link and the file that it leads to are one library, which loads only once.
        distinct: dict[Path, Path] = {}
        for library in project.settings.libraries:
            _check_exists(library)
            distinct.setdefault(library.resolve(), library)
        self._given = list(distinct.values())
        for library in self._needed():
            self._add(library, package_folder.resolve())

    def tensorflow_versions(self) -> set[str]:
        """The versions of TensorFlow that have loaded the libraries. Raises RunError if unknown."""
        return {record.tensorflow for record in self._records.values()}

    def _add(self, library: Path, package_folder: Path) -> None:
        real_path = library.parent.resolve() / library.name
        is_inside = real_path.is_relative_to(package_folder)
        if is_inside or not self._project.settings.stubs.copy_libraries:
            self.references.append(Path(os.path.relpath(real_path, package_folder)).as_posix())
            return
        name = f"{_COPIES}/{library.name}"
        if name in self.copies:
            raise RunError(f"two libraries are called {library.name}", "rename one of them")
        self.copies[name] = library.read_bytes()
        self.references.append(name)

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
            op.name for op in self._project.python.bindings.ops.values() if not op.is_skipped
        }
        # A library with no ops of its own holds kernels, or code that the others need.
        needed = [
            library
            for library, record in records.items()
            if not record.ops or selected.intersection(record.ops)
        ]
        for library in needed:  # It grows by those that a needed library links against.
            content = library.read_bytes()
            others = [other for other in self._given if other not in needed]
            needed += [other for other in others if os.fsencode(other.name) + b"\0" in content]
        return [library for library in self._given if library in needed]

    @cached_property
    def _records(self) -> dict[Path, LibraryRecord]:
        """What the OpLists say of each library. Where they leave one out, TensorFlow is asked."""
        op_lists = self._project.inputs.registry.files.values()
        by_name = {record.name: record for file in op_lists for record in records_in(file.content)}
        if not all(library.name in by_name for library in self._given):
            by_name = {record.name: record for record in run_extraction(self._given).libraries}
        return {library: by_name[library.name] for library in self._given}


def _check_exists(library: Path) -> None:
    if library.is_dir():
        raise RunError(f"no library is in {library}", "build them first")
    if not library.is_file():
        raise RunError(f"no such library: {library}")
