"""Says what a change does to the API, for Python callers and for stored graphs.

`diff` and the targets find the changes and judge them. This room words them, and gives the verdict.
"""
