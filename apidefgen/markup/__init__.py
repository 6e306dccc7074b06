"""Turns the Markdown of op docs, as people really write it, into safe HTML."""

from apidefgen.markup.renderer import Context, render_block, render_inline

__all__ = ["Context", "render_block", "render_inline"]
