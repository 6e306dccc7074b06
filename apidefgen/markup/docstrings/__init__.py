"""Reads a Python docstring, in Google, NumPy or Sphinx style.

A docstring is not Markdown: indentation gives its structure, and a backslash is a backslash.
`sections` splits it into its summary, description and entries, and `parser` turns each of those
texts into tokens for the renderer. A docstring may mix the styles.
"""

from apidefgen.markup.docstrings.entries import Entry
from apidefgen.markup.docstrings.sections import Docstring, parse_docstring

__all__ = ["Docstring", "Entry", "parse_docstring"]
