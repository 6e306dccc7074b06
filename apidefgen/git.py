"""Reads a git repository, and changes nothing in it."""

import io
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apidefgen.diagnostics import quoted
from apidefgen.errors import RunError

_DEEPEN = "this clone is shallow: run 'git fetch --unshallow', or check out with fetch-depth: 0"


def repository_root(start: Path) -> Path:
    """The top of the work tree that holds the folder, or the folder itself if none does."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)


class TreeEntry(NamedTuple):
    mode: str
    object_id: str

    @property
    def is_symlink(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Repository:
    def __init__(self, folder: Path) -> None:
        self.root = folder
        found = self._run("rev-parse", "--show-toplevel")
        if found.returncode:
            raise RunError(
                f"cannot review in {folder.resolve()}: {_complaint(found)}",
                "run it in a git work tree, or compare two folders with --base-dir",
            )
        self.root = Path(os.fsdecode(found.stdout.removesuffix(b"\n"))).resolve()

    def commit(self, revision: str) -> str:
        found = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if found.returncode:
            remedy = _DEEPEN if self._is_shallow() else "check the spelling, or fetch it"
            raise RunError(f"git has no revision {quoted(revision)}", remedy)
        return found.stdout.decode().strip()

    def merge_base(self, base: str, head: str) -> str:
        found = self._run("merge-base", self.commit(base), self.commit(head))
        if found.returncode:
            remedy = _DEEPEN if self._is_shallow() else "compare two checkouts with --base-dir"
            raise RunError(f"{quoted(base)} and {quoted(head)} have no commit in common", remedy)
        return found.stdout.decode().strip()

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        """Every file of a commit, by its path from the root."""
        entries = {}
        for line in os.fsdecode(self._output("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            mode, _, object_id = details.split()
            entries[path] = TreeEntry(mode, object_id)
        return entries

    def read(self, object_ids: Sequence[str]) -> list[bytes]:
        request = "".join(f"{object_id}\n" for object_id in object_ids).encode()
        reply = io.BytesIO(self._output("cat-file", "--batch", stdin=request))
        contents = []
        for object_id in object_ids:
            size = reply.readline().split()[-1]
            if not size.isdigit():
                raise RunError(f"git lacks the object {object_id}", "fetch the revision in full")
            contents.append(reply.read(int(size) + 1)[:-1])
        return contents

    def moves(self, base: str, head: str | None) -> dict[Path, Path]:
        """The old path of each file that has moved, by its path in `head` or the work tree."""
        command, *commits = ("diff-tree", base, head) if head else ("diff-index", base)
        flags = "-r", "-z", "--find-renames", "--diff-filter=R", "--name-status"
        fields = os.fsdecode(self._output(command, *flags, *commits)).split("\0")
        pairs = zip(fields[1::3], fields[2::3], strict=True)
        return {self.root / new: self.root / old for old, new in pairs}

    def ignores(self, path: str) -> bool:
        return self._run("check-ignore", "--quiet", "--", path).returncode == 0

    def _is_shallow(self) -> bool:
        return self._output("rev-parse", "--is-shallow-repository").strip() == b"true"

    def _output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self._run(*arguments, stdin=stdin)
        if done.returncode:
            raise RunError(f"git {arguments[0]} failed: {_complaint(done)}")
        return done.stdout

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", "-C", str(self.root), *arguments]
            return subprocess.run(command, input=stdin, capture_output=True)
        except FileNotFoundError:
            raise RunError("git is not installed", "install it, or use --base-dir") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split())
