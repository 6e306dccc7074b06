"""Loads the base and the head of a change: git revisions and the work tree, or two folders."""

from apidefgen.project.comparison.commits import from_git
from apidefgen.project.comparison.common import Comparison, Request, earlier_settings
from apidefgen.project.comparison.folders import from_folder

__all__ = ["Comparison", "Request", "earlier_settings", "from_folder", "from_git"]
