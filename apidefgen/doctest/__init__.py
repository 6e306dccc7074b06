"""Checks the `>>>` examples in ops' docs by running them. Only `apidefgen doctest` imports it."""

from apidefgen.doctest.check import Outcome, check_examples
from apidefgen.doctest.runner import Environment

__all__ = ["Environment", "Outcome", "check_examples"]
