"""Renders the Python package."""

from apidefgen.stubs.package import render_package

__all__ = ["render_package"]
