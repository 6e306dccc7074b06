"""Reads the Markdown of op docs, and Python docstrings, as people really write them.

`repair` and `sections` work on plain text and are quick to import, because every op's docs go
through them. `parser` reads the repaired text, and `docstrings` reads a docstring by its own
conventions. `renderer` turns either into safe HTML. `findings` tells lint what had to be repaired
or cannot be shown.
"""
