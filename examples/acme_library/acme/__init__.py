"""Ops that shape signals."""

from acme.python.clipping import clip_peaks, soft_clip

__all__ = ["clip_peaks", "soft_clip"]
