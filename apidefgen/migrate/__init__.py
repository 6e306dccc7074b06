"""Rewrites Python code that calls the package, so that it works with a newer API.

`run` applies a plan from `changes.plan` to files, and needs no project. In each module, `rewrite`
edits the uses that start at an import of the package and are certain. `leftovers` then reports all
other code that a change may affect, unless `origins` shows that it is something else.
"""
