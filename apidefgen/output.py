"""Writes generated files without harming anyone else's, or a previous run's on failure."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from apidefgen.errors import RunError

#: Lists the files that we wrote in a folder. No others are ever replaced or removed.
RECORD = ".apidefgen.json"
_RECORD_FORMAT = 1


@dataclass(frozen=True)
class OutputPlan:
    """What would bring a folder up to date. Names are relative, with forward slashes."""

    folder: Path
    files: Mapping[str, bytes]
    recorded: frozenset[str]
    to_write: list[str]
    to_remove: list[str]

    def apply(self) -> None:
        for name in self.to_write:
            if name not in self.recorded and os.path.lexists(self.folder / name):
                raise RunError(
                    f"{self.folder / name} was not written by apidefgen, and is in the way",
                    "move it, or choose another output folder",
                )
        # The record goes first and names both generations, so that a crash orphans no file.
        contents = {self.folder / RECORD: _record(self.recorded | set(self.files))}
        contents |= {self.folder / name: self.files[name] for name in self.to_write}
        if self.to_write or self.recorded != set(self.files):
            replace_files(contents)
        for name in self.to_remove:
            (self.folder / name).unlink()
            self._remove_empty_folders(name)
        if self.recorded - set(self.files):
            replace_files({self.folder / RECORD: _record(frozenset(self.files))})

    def _remove_empty_folders(self, name: str) -> None:
        for parent in list(Path(name).parents)[:-1]:
            # With bytecode left in it, a removed module would still import, as a namespace.
            if not set(os.listdir(self.folder / parent)) <= {"__pycache__"}:
                return
            shutil.rmtree(self.folder / parent)


def plan_output(folder: Path, files: Mapping[str, bytes]) -> OutputPlan:
    recorded = _read_record(folder)
    _check_inside(folder, recorded | set(files))
    return OutputPlan(
        folder,
        files,
        recorded,
        to_write=[name for name in sorted(files) if not _holds(folder / name, files[name])],
        to_remove=[name for name in sorted(recorded - set(files)) if (folder / name).is_file()],
    )


def check_is_ours(folder: Path) -> None:
    """For output that fills a whole folder, and should not be mixed into anything else."""
    if folder.exists() and not (folder / RECORD).exists():
        theirs = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        if theirs:
            raise RunError(
                f"{folder} holds files that apidefgen did not write, such as {theirs[0]}",
                "choose a new or empty output folder",
            )


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Replaces no file until all are on disk, so that a full disk leaves the old ones whole."""
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            with open(staged[path], "xb") as file:
                file.write(content)
            with suppress(FileNotFoundError):
                shutil.copymode(path, staged[path])
    except BaseException as error:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()
        if isinstance(error, OSError):
            raise RunError(f"cannot write {path}: {error.strerror}") from error
        raise
    try:
        _move_into_place(staged)
    except KeyboardInterrupt:
        _move_into_place(staged)  # Half of each generation would be usable as neither.
        raise


def _move_into_place(staged: Mapping[Path, Path]) -> None:
    for path, temporary in staged.items():
        with suppress(FileNotFoundError):
            os.replace(temporary, path)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _check_inside(folder: Path, names: frozenset[str]) -> None:
    real_folder = folder.resolve()
    for parent in sorted({os.path.dirname(name) for name in names}):
        if not (folder / parent).resolve().is_relative_to(real_folder):
            raise RunError(f"{folder / parent} leads outside the output folder {folder}")


def _record(names: frozenset[str]) -> bytes:
    return f"{json.dumps({'format': _RECORD_FORMAT, 'files': sorted(names)}, indent=1)}\n".encode()


def _read_record(folder: Path) -> frozenset[str]:
    path = folder / RECORD
    if not path.exists():
        return frozenset()
    with suppress(ValueError):
        match json.loads(path.read_bytes()):
            case {"format": 1, "files": list(names)} if all(isinstance(n, str) for n in names):
                return frozenset(names)
    raise RunError(
        f"{path} is damaged, or is from a newer apidefgen",
        "restore it, or delete the generated files along with it",
    )
