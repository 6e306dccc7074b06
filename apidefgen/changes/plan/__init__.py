"""The migration plan: the changes of the Python API, as data that tells how to update callers.

`migrate` applies a plan to code. Review and the changelog ask the same plan whether it can.
"""
