"""Reads the files that the next commit will contain, for the pre-commit hooks."""

import os
import subprocess
from pathlib import Path

from apidefgen.load.files import Disk


def list_files(*arguments: str) -> list[Path]:
    """Run `git ls-files`, and return the paths. Outside a repository, there are none."""
    # Not through `Repository`: in a hook, git's variables name the index that is being committed.
    listed = subprocess.run(["git", "ls-files", "-z", *arguments], capture_output=True).stdout
    return [Path(name) for name in os.fsdecode(listed).split("\0") if name]


class TrackedFiles(Disk):
    """The disk, without the files that git does not track.

    pre-commit sets unstaged edits aside, but not new files. A draft would then block a commit, and
    a file that nobody added would let one pass. Files that git ignores stay: a build makes those.
    """

    def __init__(self) -> None:
        untracked = list_files("--others", "--exclude-standard")
        self._untracked = {path.parent.resolve() / path.name for path in untracked}

    def names_in(self, folder: Path) -> list[str] | None:
        names, real_folder = super().names_in(folder), folder.resolve()
        return names and [name for name in names if real_folder / name not in self._untracked]
