"""Reads the folder of hand-written modules that `stubs.modules` names."""

import os
from pathlib import Path, PurePosixPath
from typing import Protocol, runtime_checkable

from apidefgen.diagnostics import Diagnostics
from apidefgen.errors import RunError
from apidefgen.project.loading import Project
from apidefgen.targets.python.modules.reading import HandWritten, read_hand_written
from apidefgen.targets.python.package.namespaces import check_hand_written


@runtime_checkable
class _HasOwnFolders(Protocol):
    """Files whose folders are not those on the disk, such as a commit's."""

    def names_under(self, folder: Path) -> list[str] | None: ...


def load_hand_written(project: Project, diagnostics: Diagnostics) -> HandWritten:
    """The modules, if the config names any. It reports what keeps them from joining the package."""
    folder, files = project.settings.stubs.modules, project.files
    if folder is None:
        return HandWritten()
    names = files.names_under(folder) if isinstance(files, _HasOwnFolders) else None
    if names is None and folder.is_dir():
        names = _names_on_disk(folder)
    elif not names:
        raise RunError(f"no such folder of modules: {folder}")
    visible = sorted(name for name in names if not any(map(_is_hidden, name.split("/"))))
    modules = [name for name in visible if name.endswith(".py")]
    contents = files.read([str(folder / name) for name in modules])
    sources = {name: content or b"" for name, content in zip(modules, contents, strict=True)}
    hand_written = read_hand_written(folder, visible, sources, diagnostics)
    check_hand_written(project.python, hand_written, diagnostics)
    return hand_written


def _names_on_disk(folder: Path) -> list[str]:
    found: list[str] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        inner = PurePosixPath(Path(parent).relative_to(folder).as_posix())
        found += [str(inner / name) for name in names]
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"
