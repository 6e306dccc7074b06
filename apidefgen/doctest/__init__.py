"""Checks the `>>>` examples of ops and hand-written modules by running them.

Only `apidefgen doctest` imports this package, so no other command can run an example.
"""

from apidefgen.doctest.check import check_examples
from apidefgen.doctest.find import find_examples
from apidefgen.doctest.runner import Environment

__all__ = ["Environment", "check_examples", "find_examples"]
