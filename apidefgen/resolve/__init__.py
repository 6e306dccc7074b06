"""Applies layers of ApiDefs to OpDefs for any language, and keeps the origin of each field."""

from apidefgen.resolve.api import ResolvedApi, resolve
from apidefgen.resolve.resolved import ResolvedOp

__all__ = ["ResolvedApi", "ResolvedOp", "resolve"]
