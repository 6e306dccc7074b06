"""Renders the Python package from `templates/python/`."""
