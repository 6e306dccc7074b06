"""Reads a git repository, and changes nothing in it."""

from pathlib import Path


def repository_root(start: Path) -> Path:
    """The top of the work tree that holds the folder, or the folder itself if none does."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)
