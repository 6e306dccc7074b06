"""Rewrites Python code that calls the generated package, so that it works with a newer API.

`derive` turns the changes between two projects into a `plan`, which is only data. `run` applies a
plan to files, and needs no project.
"""
