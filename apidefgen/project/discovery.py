"""Finds a library's registrations and Python package in a folder that has no config."""

import os
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from apidefgen.config import checks
from apidefgen.config.settings import Settings
from apidefgen.load.files import Files
from apidefgen.load.registrations.units import read_units
from apidefgen.load.source_files import is_op_source, project_files

_FOREIGN = re.compile(r"(?:^|/)(?:third_?party|3rdparty|vendor|external|site-packages)/")
_SIDE_FOLDER = re.compile(r"(?:^|/)(?:tests?|examples?|docs?|benchmarks?)/")
#: Folders that hold packages, and are not part of their names.
_IMPORT_ROOTS = ("src", "python", "lib")
_LOADS_OPS = re.compile(rb"\bload_(?:op_)?library\b")
_IMPORTS_FROM_PYTHON = re.compile(rb"^\s*from\s+[\w.]*\.python\b", re.MULTILINE)


class Package(NamedTuple):
    """A Python package in the repository."""

    #: The name by which it is imported.
    name: str
    folder: Path
    #: Whether it loads an op library, or has the C++ of one inside.
    has_ops: bool
    #: Whether it has TensorFlow's layout: the code is in `python/`, and the top exports the API.
    hides_python_folder: bool


def find_op_sources(folder: Path, files: Files) -> tuple[Path, ...]:
    """Return entries for `op_sources` that cover the registrations below a folder.

    Other projects' code is left out, and so are examples unless there is nothing else.
    """
    names = [name for name in project_files(folder, files) or () if is_op_source(name)]
    paths = {os.path.normpath(folder / name): name for name in names}
    units = read_units(list(paths), Settings(config_file=folder / "config"), files)
    found = [paths[unit.path] for unit in units if unit.registrations]
    own = [name for name in found if not _FOREIGN.search(name)]
    own = sorted([name for name in own if not _SIDE_FOLDER.search(name)] or own)
    unwanted = [PurePosixPath(name) for name in found if name not in own]
    entries: list[PurePosixPath] = []
    for _, group in groupby(map(PurePosixPath, own), key=lambda path: path.parts[0]):
        members = list(group)
        # A folder also covers the files that will be added to it.
        shared = PurePosixPath(os.path.commonpath([path.parent for path in members]))
        is_clean = shared.parts and not any(path.is_relative_to(shared) for path in unwanted)
        entries += [shared] if is_clean else members
    return tuple(folder / entry for entry in entries)


def find_packages(folder: Path, files: Files, op_sources: Sequence[Path] = ()) -> list[Package]:
    """Return the top-level packages below a folder, the likeliest to be the library's first."""
    modules = [name for name in project_files(folder, files) or () if name.endswith(".py")]
    marked = {
        PurePosixPath(name).parent
        for name in modules
        if name.endswith("/__init__.py")
        and not (_FOREIGN.search(name) or _SIDE_FOLDER.search(name))
    }
    # Bazel projects put an `__init__.py` in folders such as `src` too.
    marked -= set(map(PurePosixPath, _IMPORT_ROOTS))
    ranked = []
    for top in sorted(each for each in marked if marked.isdisjoint(each.parents)):
        name = ".".join(top.parts[1:]) if top.parts[0] in _IMPORT_ROOTS else top.name
        if checks.package_name(name):
            continue
        inside = [str(folder / each) for each in modules if each.startswith(f"{top}/")]
        init, *contents = files.read([str(folder / top / "__init__.py"), *inside])
        has_ops = any(_LOADS_OPS.search(content or b"") for content in contents) or any(
            entry.is_relative_to(folder / top) for entry in op_sources
        )
        package = Package(
            name, folder / top, has_ops, bool(_IMPORTS_FROM_PYTHON.search(init or b""))
        )
        ranked.append((not has_ops, -len(inside), package))
    return [package for _, _, package in sorted(ranked)]
