"""Applies layers of ApiDefs to OpDefs, keeping the origin of each field. It knows no language."""

from apidefgen.resolve.api import ResolvedApi, resolve
from apidefgen.resolve.resolved import ResolvedOp

__all__ = ["ResolvedApi", "ResolvedOp", "resolve"]
