"""Renders the Python package."""

from apidefgen.targets.python.package.layout import render_package
from apidefgen.targets.python.package.source_text import FILTERS

__all__ = ["FILTERS", "render_package"]
