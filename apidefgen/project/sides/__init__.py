"""Loads the two sides of a review: git revisions and the work tree, or two folders."""

from apidefgen.project.sides.common import Request, Sides
from apidefgen.project.sides.folders import from_folder
from apidefgen.project.sides.history import from_git

__all__ = ["Request", "Sides", "from_folder", "from_git"]
