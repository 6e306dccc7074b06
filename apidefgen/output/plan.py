"""Compares a product's files with its output folder, and brings the folder up to date."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.output.record import RECORD, Record, read_record
from apidefgen.output.staging import exclusive_use, move_into_place, stage


@dataclass(frozen=True)
class OutputPlan:
    """What would bring a folder up to date. Names are relative, with forward slashes."""

    folder: Path
    files: Mapping[str, bytes]
    product: str
    inputs: Collection[Path]
    #: What earlier runs wrote. No other file is ever replaced or removed.
    recorded: frozenset[str]
    to_write: list[str]
    to_remove: list[str]

    @property
    def is_stale(self) -> bool:
        return bool(self.to_write or self.to_remove)

    def check_nothing_is_in_the_way(self) -> None:
        """Raises RunError if writing would replace something that an earlier run did not write."""
        for name in self.to_write:
            path = os.path.join(self.folder, name)
            if os.path.lexists(path) and (name not in self.recorded or os.path.isdir(path)):
                raise RunError(
                    f"{self.folder / name} was not written by apidefgen, and is in the way",
                    "move it, or choose another output folder",
                )

    def apply(self) -> "OutputPlan":
        """Brings the folder up to date, and returns the plan that it carried out.

        That plan differs from this one if another run has written to the folder in between.
        """
        with exclusive_use(self.folder):
            plan = plan_output(self.folder, self.files, product=self.product, inputs=self.inputs)
            plan.check_nothing_is_in_the_way()
            if plan.is_stale or plan.recorded != set(plan.files):
                plan._write()
        return plan

    def _write(self) -> None:
        record = self.folder / RECORD
        names = frozenset(self.files)
        # The record goes first and names both generations, so that a crash orphans no file.
        contents = {record: Record(self.product, names | set(self.to_remove)).encode()}
        contents |= {self.folder / name: self.files[name] for name in self.to_write}
        staged = stage(self.folder, contents)
        for parent in {os.path.dirname(name) for name in self.to_write}:
            os.makedirs(os.path.join(self.folder, parent), exist_ok=True)
        move_into_place(staged)
        for name in self.to_remove:
            self._remove(name)
        if not names:
            record.unlink()
        elif self.to_remove:
            move_into_place(stage(self.folder, {record: Record(self.product, names).encode()}))

    def _remove(self, name: str) -> None:
        """Removes a stale file, and the folders that this leaves empty."""
        (self.folder / name).unlink()
        for parent in list(Path(name).parents)[:-1]:
            # With bytecode left in it, a removed module would still import, as a namespace.
            if not set(os.listdir(self.folder / parent)) <= {"__pycache__"}:
                return
            shutil.rmtree(self.folder / parent)


def plan_output(
    folder: Path, files: Mapping[str, bytes], *, product: str, inputs: Collection[Path] = ()
) -> OutputPlan:
    """Compares the files with those in the folder, and changes nothing.

    `product` names what the files are, as in "the folder holds the site". A folder holds one
    product. `inputs` are the files and folders that the run reads, which must outlive it.
    """
    record = read_record(folder) or Record(product, frozenset())
    if record.product != product:
        raise RunError(
            f"{folder} holds the {record.product} that apidefgen generated, not the {product}",
            "choose another output folder, or delete that one",
        )
    names = record.files | set(files)
    _check_inside(folder, names)
    input_names = _inputs_among(names, folder, inputs)
    obsolete = record.files - set(files) - input_names
    to_remove = sorted(name for name in obsolete if (folder / name).is_file())
    to_write = [name for name in sorted(files) if not _holds(f"{folder}/{name}", files[name])]
    if overwritten := input_names.intersection(to_write):
        raise RunError(
            f"{folder / min(overwritten)} is an input, and the {product} would replace it",
            "move it, or choose another output folder",
        )
    return OutputPlan(folder, files, product, inputs, record.files, to_write, to_remove)


def check_is_ours(folder: Path) -> None:
    """Refuses a folder that has files and no record, for a product that fills a whole folder."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible = sorted(name for name in names if not name.startswith("."))
        if not visible:
            continue
        # Asked only now, because a concurrent first run writes its record before its files.
        if (folder / RECORD).exists():
            return
        example = Path(parent, visible[0]).relative_to(folder)
        raise RunError(
            f"{folder} holds files that apidefgen did not write there, such as {example}",
            "choose a new or empty output folder",
        )


def _holds(path: str, content: bytes) -> bool:
    """Whether the file has this content, apart from the line ends that git may give to text."""
    try:
        with open(path, "rb") as file:
            found = file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return False
    if found == content:
        return True
    is_text = b"\0" not in content
    return is_text and found.replace(b"\r\n", b"\n") == content.replace(b"\r\n", b"\n")


def _inputs_among(names: Collection[str], folder: Path, inputs: Iterable[Path]) -> set[str]:
    """The names that are inputs, or that lie in an input folder within the output folder."""
    real_folder = folder.resolve()
    found: set[str] = set()
    for path in inputs:
        # Both a link and the file that it leads to are needed.
        for real_path in (path.resolve(), path.parent.resolve() / path.name):
            if real_path != real_folder and real_path.is_relative_to(real_folder):
                inner = real_path.relative_to(real_folder).as_posix()
                found.update(name for name in names if f"{name}/".startswith(f"{inner}/"))
    return found


def _check_inside(folder: Path, names: Iterable[str]) -> None:
    real_folder = folder.resolve()
    for parent in sorted(_parents(names)):
        # Resolving is slow, and a site has thousands of folders.
        may_leave = ".." in parent or os.path.isabs(parent) or os.path.islink(f"{folder}/{parent}")
        if may_leave and not (folder / parent).resolve().is_relative_to(real_folder):
            raise RunError(f"{folder / parent} leads outside the output folder {folder}")


def _parents(names: Iterable[str]) -> set[str]:
    """Every folder on the way to one of the names."""
    parents: set[str] = set()
    for name in names:
        while (name := os.path.dirname(name)) not in parents:
            parents.add(name)
    return parents
