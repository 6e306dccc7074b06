"""Reads the Markdown of op docs as people really write it.

`repair` and `sections` work on plain text and are quick to import, because every docstring goes
through them. `renderer` turns the repaired text into safe HTML. `findings` tells lint what had to
be repaired or cannot be shown.
"""
