"""Compares generated files with their output folder, and brings the folder up to date."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.output.identity import file_identity, inputs_among
from apidefgen.output.record import RECORD, Record, read_record
from apidefgen.output.staging import clear_staged, locked, move_into_place, stage


@dataclass(frozen=True)
class OutputPlan:
    """The writes and removals that would bring a folder up to date.

    File names are relative to the folder, with forward slashes.
    """

    folder: Path
    files: Mapping[str, bytes]
    product: str
    inputs: Collection[Path]
    #: The names in the folder's record.
    recorded: frozenset[str]
    #: Those of `files` that an earlier run wrote. No other existing file is ever replaced.
    replaceable: frozenset[str]
    to_write: list[str]
    to_remove: list[str]

    @property
    def is_stale(self) -> bool:
        return bool(self.to_write or self.to_remove)

    def check_nothing_is_in_the_way(self) -> None:
        """Raise RunError if writing would replace something that an earlier run did not write."""
        for name in self.to_write:
            path = os.path.join(self.folder, name)
            if os.path.lexists(path) and (name not in self.replaceable or os.path.isdir(path)):
                raise RunError(
                    f"{self.folder / name} was not written by apidefgen, and is in the way",
                    "move it, or choose another output folder",
                )

    def apply(self) -> "OutputPlan":
        """Bring the folder up to date, and return the plan that was carried out.

        That plan differs from this one if another run has written to the folder in between.
        """
        with locked(self.folder):
            plan = plan_output(self.folder, self.files, product=self.product, inputs=self.inputs)
            plan.check_nothing_is_in_the_way()
            try:
                if plan.is_stale or plan.recorded != plan.replaceable:
                    plan._write()
            finally:
                clear_staged(self.folder)
        return plan

    def _write(self) -> None:
        """Write and remove the planned files, and update the record."""
        # A file that we did not write is not recorded, even if it has the right content.
        ours = self.replaceable.union(self.to_write)
        old_and_new = ours.union(self.to_remove)
        # The record is replaced first and lists both, so that a crash leaves no unrecorded file.
        contents = {self.folder / RECORD: Record(self.product, old_and_new).encode()}
        contents |= {self.folder / name: self.files[name] for name in self.to_write}
        staged = stage(self.folder, contents)
        for parent in {os.path.dirname(name) for name in self.to_write}:
            os.makedirs(os.path.join(self.folder, parent), exist_ok=True)
        try:
            move_into_place(staged)
            for name in self.to_remove:
                self._remove(name)
        except RunError:
            # A name that stayed in the record without its file would claim a user's future file.
            with suppress(RunError, OSError):
                self._record(name for name in old_and_new if (self.folder / name).is_file())
            raise
        if self.to_remove or not ours:
            self._record(ours)

    def _record(self, names: Iterable[str]) -> None:
        """Replace the folder's record with one that lists these names, or remove it if empty."""
        path, record = self.folder / RECORD, Record(self.product, frozenset(names))
        if record.files:
            move_into_place(stage(self.folder, {path: record.encode()}))
        else:
            path.unlink(missing_ok=True)

    def _remove(self, name: str) -> None:
        """Remove an obsolete file, and the folders that this leaves empty."""
        try:
            (self.folder / name).unlink()
            for parent in Path(name).parents[:-1]:
                folder = self.folder / parent
                # With bytecode left in it, a removed module would still import, as a namespace.
                if folder.is_symlink() or not set(os.listdir(folder)) <= {"__pycache__"}:
                    return
                shutil.rmtree(folder)
        except OSError as error:
            raise RunError(
                f"cannot remove {self.folder / name}: {error.strerror}",
                "old and new files are now mixed: fix the cause, and run the command again",
            ) from error


def plan_output(
    folder: Path, files: Mapping[str, bytes], *, product: str, inputs: Collection[Path] = ()
) -> OutputPlan:
    """Compare the files with those in the folder, and return a plan. Nothing is written.

    `product` names what the files are, such as "site". A folder holds one product. `inputs` are
    the files and folders that the run reads: they are never recorded, replaced or removed.
    """
    record = read_record(folder) or Record(product, frozenset())
    if record.product != product:
        raise RunError(
            f"{folder} holds the {record.product} that apidefgen generated, not the {product}",
            "choose another output folder, or delete that one",
        )
    names = record.files.union(files)
    _check_inside(folder, names)
    input_names = inputs_among(names, folder, inputs)
    to_write = [name for name in sorted(files) if not _has_content(f"{folder}/{name}", files[name])]
    if overwritten := input_names.intersection(to_write):
        raise RunError(
            f"{folder / min(overwritten)} is an input, and the {product} would replace it",
            "move it, or choose another output folder",
        )
    replaceable, to_remove = _split_recorded(folder, record.files - input_names, files)
    return OutputPlan(
        folder, files, product, inputs, record.files, replaceable, to_write, to_remove
    )


def _split_recorded(
    folder: Path, recorded: frozenset[str], wanted: Collection[str]
) -> tuple[frozenset[str], list[str]]:
    """Return the wanted names whose files are recorded, and the recorded files that are obsolete.

    A record may spell a wanted file differently, as `./nn.py`, or as `NN.py` on a case-insensitive
    disk, so files are compared and not their names.
    """
    kept = set(recorded.intersection(wanted))
    obsolete = {
        file_identity(folder / name): name
        for name in sorted(recorded - kept)
        if os.path.isfile(folder / name)
    }
    if obsolete:
        kept.update(name for name in wanted if obsolete.pop(file_identity(folder / name), None))
    return frozenset(kept), sorted(obsolete.values())


def check_is_ours(folder: Path) -> None:
    """Raise RunError if the folder has files but no record that apidefgen generated into it."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible = sorted(name for name in names if not name.startswith("."))
        if not visible:
            continue
        # Checked only now, because a concurrent first run writes its record before its files.
        if (folder / RECORD).exists():
            return
        example = Path(parent, visible[0]).relative_to(folder)
        raise RunError(
            f"{folder} holds files that apidefgen did not write there, such as {example}",
            "choose a new or empty output folder",
        )


def _has_content(path: str, content: bytes) -> bool:
    """Return whether the file has this content. In text, CRLF and LF count as the same."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        found = file.read()
    if found == content:
        return True
    is_text = (b"\r" in found or b"\r" in content) and b"\0" not in content
    return is_text and found.replace(b"\r\n", b"\n") == content.replace(b"\r\n", b"\n")


def _check_inside(folder: Path, names: Iterable[str]) -> None:
    """Raise RunError if a name leads out of the folder, through `..` or a symbolic link."""
    real_folder = folder.resolve()
    for parent in sorted(_parents(names)):
        # Resolving is slow, and a site has thousands of folders.
        may_leave = ".." in parent or os.path.isabs(parent) or os.path.islink(f"{folder}/{parent}")
        if may_leave and not (folder / parent).resolve().is_relative_to(real_folder):
            raise RunError(f"{folder / parent} leads outside the output folder {folder}")


def _parents(names: Iterable[str]) -> set[str]:
    """Return every folder that contains one of the relative paths, at any depth."""
    parents: set[str] = set()
    for name in names:
        while (name := os.path.dirname(name)) not in parents:
            parents.add(name)
    return parents
