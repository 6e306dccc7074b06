"""Compares generated files with their output folder, and brings the folder up to date."""

import codecs
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from apidefgen.errors import RunError
from apidefgen.output.identity import file_identity, inputs_among
from apidefgen.output.in_place import replace_files
from apidefgen.output.record import RECORD, Record, config_in_record, read_record
from apidefgen.output.staging import clear_staged, locked, move_into_place, stage


@dataclass(frozen=True)
class OutputPlan:
    """The writes and removals that would bring a folder up to date.

    `plan_output` makes one for each product, by comparing the files that were rendered in memory
    with the folder and its record. Planning writes nothing, so `generate` plans every product
    before it applies any, and `generate --check` only asks whether a plan `is_stale`. File names
    are relative to the folder, with forward slashes.

    For example, after an endpoint moves from `nn` to `math`, the package's plan may have
    `to_write == ["__init__.py", "math.py"]` and `to_remove == ["nn.py"]`.
    """

    folder: Path
    files: Mapping[str, bytes]
    product: str
    inputs: Collection[Path]
    copied: Collection[str]
    config: Path | None
    #: The folder's record as it is now.
    record: Record
    #: Those of `files` that an earlier run wrote. No other existing file is ever replaced.
    replaceable: frozenset[str]
    to_write: list[str]
    to_remove: list[str]
    #: The files that other plans remove before this one is applied.
    removed_earlier: frozenset[str] = frozenset()
    #: If set, the folder itself is removed when it ends up empty, as are its parents below this.
    remove_up_to: Path | None = None

    @property
    def is_stale(self) -> bool:
        return bool(self.to_write or self.to_remove)

    def after(self, earlier: Iterable["OutputPlan"]) -> "OutputPlan":
        """Return this plan for a run that applies others first, whose folders may overlap its."""
        removed = (plan.folder / name for plan in earlier for name in plan.to_remove)
        inside = (path for path in removed if path.is_relative_to(self.folder))
        names = frozenset(path.relative_to(self.folder).as_posix() for path in inside)
        return replace(self, removed_earlier=names)

    def check_nothing_is_in_the_way(self) -> None:
        """Raise RunError if writing would replace something that an earlier run did not write."""
        if theirs := self._in_the_way() - {*self.to_remove, *self.removed_earlier}:
            raise RunError(
                f"{self.folder / min(theirs)} was not written by apidefgen, and is in the way",
                "move it, or choose another output folder",
            )

    def _in_the_way(self) -> set[str]:
        """Return the names that have to be removed before the files can be written."""
        names = set()
        for name in _parents(self.to_write):
            path = os.path.join(self.folder, name)
            if os.path.lexists(path) and not os.path.isdir(path):
                names.add(name)
        for name in self.to_write:
            path = os.path.join(self.folder, name)
            if os.path.isdir(path):
                names.update(_leaves(self.folder, name))
            elif os.path.lexists(path) and name not in self.replaceable:
                names.add(name)
        return names

    def apply(self) -> "OutputPlan":
        """Bring the folder up to date, and return the plan that was carried out.

        That plan differs from this one if another run has written to the folder in between.
        """
        with locked(self.folder):
            plan = plan_output(
                self.folder,
                self.files,
                product=self.product,
                inputs=self.inputs,
                copied=self.copied,
                config=self.config,
            )
            plan.check_nothing_is_in_the_way()
            try:
                if plan.is_stale or plan.record != plan._record_of(plan.replaceable):
                    plan._write()
            finally:
                clear_staged(self.folder)
        if self.remove_up_to:
            _remove_empty_folders(self.folder, self.remove_up_to)
        return plan

    def _write(self) -> None:
        """Write and remove the planned files, and update the record."""
        # A file that we did not write is not recorded, even if it has the right content.
        ours = self.replaceable.union(self.to_write)
        old_and_new = ours.union(self.to_remove)
        # The record is replaced first and lists both, so that a crash leaves no unrecorded file.
        contents = {self.folder / RECORD: self._record_of(old_and_new).encode()}
        contents |= {self.folder / name: self.files[name] for name in self.to_write}
        staged = stage(self.folder, contents)
        # Where a file becomes a folder or the reverse, the old one has to go first.
        in_the_way = self._in_the_way().intersection(self.to_remove) if self.to_remove else set()
        try:
            self._remove(in_the_way)
            for parent in {os.path.dirname(name) for name in self.to_write}:
                os.makedirs(os.path.join(self.folder, parent), exist_ok=True)
            move_into_place(staged)
            self._remove(set(self.to_remove) - in_the_way)
        except RunError:
            # A name that stayed in the record without its file would claim a user's future file.
            with suppress(RunError, OSError):
                self._save_record(name for name in old_and_new if (self.folder / name).is_file())
            raise
        if self.to_remove or not ours:
            self._save_record(ours)

    def _record_of(self, names: Iterable[str]) -> Record:
        return Record(self.product, frozenset(names), config_in_record(self.config, self.folder))

    def _save_record(self, names: Iterable[str]) -> None:
        """Replace the folder's record with one that lists these names, or remove it if empty."""
        path, record = self.folder / RECORD, self._record_of(names)
        if record.files:
            move_into_place(stage(self.folder, {path: record.encode()}))
        else:
            path.unlink(missing_ok=True)

    def _remove(self, names: Iterable[str]) -> None:
        """Remove obsolete files, and the folders that this leaves empty."""
        for path in (self.folder / name for name in sorted(names)):
            try:
                path.unlink()
                _remove_empty_folders(path.parent, self.folder)
            except OSError as error:
                raise RunError(
                    f"cannot remove {path}: {error.strerror}",
                    "old and new files are now mixed: fix the cause, and run the command again",
                ) from error


def plan_output(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    product: str,
    inputs: Collection[Path] = (),
    copied: Collection[str] = (),
    config: Path | None = None,
) -> OutputPlan:
    """Compare the files with those in the folder, and return a plan. Nothing is written.

    `product` names what the files are, such as "site". A folder holds one product. `inputs` are
    the files and folders that the run reads: they are never recorded, replaced or removed.

    The files named in `copied` are compared exactly. In the others, CRLF and LF count as the same,
    because git may have converted them. `config` is the file that gave the product its name. It is
    recorded, so that the output is recognized after that name has changed.
    """
    own_config = config_in_record(config, folder)
    record = read_record(folder) or Record(product, frozenset(), own_config)
    is_renamed = bool(own_config) and record.config == own_config
    if record.product != product and not is_renamed:
        raise RunError(
            f"{folder} holds the {record.product} that apidefgen generated, not the {product}",
            "choose another output folder, or delete that one",
        )
    names = record.files.union(files)
    _check_inside(folder, names)
    input_names = inputs_among(names, folder, inputs)
    copied = frozenset(copied)
    to_write = [
        name
        for name in sorted(files)
        if not _has_content(f"{folder}/{name}", files[name], is_exact=name in copied)
    ]
    if overwritten := input_names.intersection(to_write):
        raise RunError(
            f"{folder / min(overwritten)} is an input, and the {product} would replace it",
            "move it, or choose another output folder",
        )
    replaceable, to_remove = _split_recorded(folder, record.files - input_names, files)
    return OutputPlan(
        folder, files, product, inputs, copied, config, record, replaceable, to_write, to_remove
    )


@dataclass(frozen=True, kw_only=True)
class _FilePlan(OutputPlan):
    """The plan for one file among the user's own, which has a marker instead of a record."""

    marker: bytes

    def apply(self) -> OutputPlan:
        ((name, content),) = self.files.items()
        path = self.folder / name
        plan = plan_file(path, content, product=self.product, marker=self.marker)
        plan.check_nothing_is_in_the_way()
        if plan.is_stale:
            replace_files({path.resolve(): content})
        return plan


def plan_file(path: Path, content: bytes, *, product: str, marker: bytes) -> OutputPlan:
    """Return the plan for a single file. It may replace only a file that starts with `marker`."""
    existing = path.read_bytes().removeprefix(codecs.BOM_UTF8) if path.is_file() else b""
    return _FilePlan(
        folder=path.parent,
        files={path.name: content},
        product=product,
        inputs=(),
        copied=(),
        config=None,
        record=Record(product, frozenset()),
        replaceable=frozenset([path.name] if existing.startswith(marker) else ()),
        to_write=[] if _has_content(str(path), content, is_exact=False) else [path.name],
        to_remove=[],
        marker=marker,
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


def _has_content(path: str, content: bytes, *, is_exact: bool) -> bool:
    """Return whether the file has this content, perhaps with other line ends."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        found = file.read()
    if is_exact or found == content:
        return found == content
    is_text = (b"\r" in found or b"\r" in content) and b"\0" not in content
    return is_text and found.replace(b"\r\n", b"\n") == content.replace(b"\r\n", b"\n")


def _leaves(folder: Path, name: str) -> list[str]:
    """Return the files, links and empty folders at or below a name, without Python's caches."""
    path = folder / name
    if path.is_symlink() or not path.is_dir():
        return [name]
    inner = [f"{name}/{each}" for each in os.listdir(path) if each != "__pycache__"]
    return [leaf for each in inner for leaf in _leaves(folder, each)] or [name]


def _remove_empty_folders(folder: Path, top: Path) -> None:
    """Remove a folder and its parents below `top`, while they hold only Python's caches."""
    while folder != top and folder.is_relative_to(top):
        # With bytecode left in it, a removed module would still import, as a namespace.
        if folder.is_symlink() or not set(os.listdir(folder)) <= {"__pycache__"}:
            return
        shutil.rmtree(folder)
        folder = folder.parent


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
