"""Applies layers of ApiDefs to OpDefs, keeping the origin of each field."""

from apidefgen.resolve.merge import resolve
from apidefgen.resolve.resolved import ResolvedOp

__all__ = ["ResolvedOp", "resolve"]
