"""Renders a whole docstring, as a page does."""

from html import escape

from apidefgen.markup.docstrings import parse_docstring
from apidefgen.markup.renderer import render_docstring, render_docstring_line


def whole_html(text, context):
    parsed = parse_docstring(text)
    parts = [render_docstring_line(parsed.summary, context)]
    parts.append(render_docstring(parsed.description, context))
    for entry in parsed.entries:
        parts.append(f"<code>{escape(entry.name)} {escape(entry.type)}</code>")
        parts.append(render_docstring(entry.description, context))
    return "\n".join(parts)
