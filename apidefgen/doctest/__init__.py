"""Checks the `>>>` examples of ops and of a library's own Python by running them.

Only `apidefgen doctest` imports this package, so no other command can run an example.
"""
