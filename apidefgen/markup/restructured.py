"""Converts the reStructuredText that is common in docstrings to Markdown.

Math is left as it is, because the parser reads `:math:` and `.. math::` in all docs.
"""

import re
import textwrap

from apidefgen.markup.repair import end_of_block, indentation, without_fences

_DIRECTIVE = re.compile(r" *\.\. ([a-z-]+)::(?: +(.*))?")
_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")
_CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "testcode"}
_LABELS = {
    **{name: name.capitalize() for name in ("attention", "caution", "danger", "hint")},
    **{name: name.capitalize() for name in ("important", "note", "tip", "todo", "warning")},
    "seealso": "See also",
    "deprecated": "Deprecated since",
    "versionadded": "Added in",
    "versionchanged": "Changed in",
}
#: Directives in directives are converted down to this depth.
_MAX_DEPTH = 5
_ROLE = re.compile(
    r"(?<![\w`]):(?:py:)?(?:attr|class|code|const|data|doc|exc|func|meth|mod|obj|ref|term):"
    r"`([~!]?)([^`<]{1,200}?)(?:\s<[^`<>]{1,200}>)?`"
)
_LINK = re.compile(r"`([^`<]{1,300}?)\s+<(https?://[^\s`<>]{1,2000})>`__?")


def to_markdown(text: str, depth: int = 0) -> str:
    """Convert directives, literal blocks, roles and links. Leave Markdown and code unchanged."""
    if depth > _MAX_DEPTH or not ("::" in text or ":`" in text or ">`_" in text):
        return text
    lines, prose = text.split("\n"), without_fences(text).split("\n")
    converted: list[str] = []
    position = 0
    while position < len(lines):
        line, end = lines[position], position + 1
        if prose[position] != line or line.lstrip().startswith((">>>", "... ")):
            converted.append(line)
        elif line.endswith("::") or _DIRECTIVE.fullmatch(line):
            end = end_of_block(lines, position)
            converted.append(_block(line, lines[position + 1 : end], depth))
        else:
            converted.append(_inline(line))
        position = end
    return "\n".join(converted)


def _block(first: str, rest: list[str], depth: int) -> str:
    """Convert a directive, or a line that ends in `::`, with the lines indented under it."""
    margin = " " * indentation(first)
    body = textwrap.dedent("\n".join([*rest, ""]))
    directive = _DIRECTIVE.fullmatch(first)
    if not directive and rest:
        lead_in = first[:-2].rstrip() if first.endswith(" ::") or first == "::" else first[:-1]
        return f"{_inline(lead_in)}\n\n{textwrap.indent(_fenced(body, ''), margin)}"
    name, argument = directive.groups("") if directive else ("", "")
    if name in _CODE_DIRECTIVES:
        return textwrap.indent(_fenced(_OPTIONS.sub("", body), argument), margin)
    if name in _LABELS:
        text = to_markdown(f"{argument}\n{body}", depth + 1).strip()
        return textwrap.indent(f"**{_LABELS[name]}:** {text}", margin)
    return "\n".join([first, *rest])


def _fenced(code: str, language: str) -> str:
    code = code.strip("\n")
    fence = "~~~~" if "```" in code else "```"
    return f"{fence}{language}\n{code}\n{fence}"


def _inline(line: str) -> str:
    def code_span(role: re.Match[str]) -> str:
        # Sphinx shows only the last part of `~package.name`.
        return f"`{role[2].rpartition('.')[2] if role[1] == '~' else role[2]}`"

    return _LINK.sub(r"[\1](\2)", _ROLE.sub(code_span, line))
