"""The plan's records, for the manual's tables."""

from apidefgen.changes.plan.model import Function, Method, OldOutput, OldParameter, Plan, Signatures

__all__ = ["Function", "Method", "OldOutput", "OldParameter", "Plan", "Signatures"]
