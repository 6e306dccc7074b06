"""Checks the `>>>` examples in ops' docs by running them. Only `apidefgen doctest` imports it."""

from apidefgen.examples.check import Outcome, check_examples
from apidefgen.examples.runner import Environment

__all__ = ["Environment", "Outcome", "check_examples"]
