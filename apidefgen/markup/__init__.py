"""Reads the Markdown of op docs as people really write it.

`repair` and `sections` work on text alone and are cheap to import, since every docstring goes
through them. `renderer` parses the repaired text into safe HTML, and `faults` tells lint what
the two of them had to mend or could not show.
"""
