"""Renders the Python package."""

from apidefgen.targets.python.package.layout import render_package

__all__ = ["render_package"]
