"""Where op docs differ from CommonMark within a paragraph. Each is a markdown-it inline rule.

A token that lint may report has its `Position` in `meta["position"]`.
"""

import re
from typing import NamedTuple

from markdown_it.rules_inline import StateInline, backtick

#: Bounds the search for a closing delimiter, which keeps a run of opening ones linear.
MAX_FORMULA = 2000

# TensorFlow writes two backslashes. A quoted string may have lost one, and a heredoc that was
# copied from a quoted string has four.
_OPENING = re.compile(r"(?:\\{4}|\\\\?)[(\[]|\$\$?")
_MATH_ROLE = re.compile(rf":math:`([^`]{{1,{MAX_FORMULA}}})`")
_LOOKS_LIKE_TEX = re.compile(r"[\\^_={]")
_LOOKS_LIKE_MATH = re.compile(r"[\\^_={<>+]|^ [A-Za-z] $")
# A lone `$` is money or a regex far more often, and `\[` is Markdown's way to write a bracket.
_CERTAIN_OPENING = re.compile(r"\$\$|\\\\?\(|\\\\\[")
_CODE_PUNCTUATION = re.compile(
    r"""(?<=[\w)\]}])\*{1,2}(?=[\w(\[{|-])       # a*b and x**2
      | (?<=[\w)\]]\.)_+ | __(?=[a-z]+__\()       # ops._hidden and __init__()
      | (?<=[\w\]])\[(?![^\[\]]{0,300}\]\(http)   # branches[0](x.y)
    """,
    re.VERBOSE,
)
# The next backtick clearly opens a span. Pairing with it would swap code and prose from here on.
_UNCLOSED_SPAN = re.compile(r"`[^`\s][^`]{0,1000}\s`\w")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]{0,9})(\s[^<>]{0,500})?/?>")
_VOID_TAGS = {"br", "img"}
_PAIRED_TAGS = {
    *("a", "b", "code", "div", "em", "i", "kbd", "li", "ol", "p", "pre", "strong", "sub", "sup"),
    *("table", "tbody", "td", "th", "thead", "tr", "tt", "ul"),
}


class Position(NamedTuple):
    """A location given by the text of its line, because the parser keeps no offsets."""

    #: Without its indentation.
    line: str
    column: int


def _position(state: StateInline, position: int) -> Position:
    before = state.src[max(position - 200, 0) : position].rpartition("\n")[2].lstrip()
    after = state.src[position : position + 200].partition("\n")[0].rstrip()
    return Position(before + after, len(before))


class FoundFormula(NamedTuple):
    """A formula in a text."""

    opening: str
    tex: str
    #: The offset after its closing delimiter.
    end: int


def closing_of(opening: str) -> str:
    """Return the delimiter that closes a formula."""
    return opening.replace("(", ")").replace("[", "]")


def find_formula(text: str, start: int, limit: int) -> FoundFormula | None:
    """Return the formula that opens at `start` and ends before `limit`, if there is one."""
    opening = _OPENING.match(text, start, limit)
    if not opening:
        return None
    delimiter = opening[0]
    closing = closing_of(delimiter)
    found = text.find(closing, opening.end(), min(limit, opening.end() + MAX_FORMULA))
    tex, end = text[opening.end() : max(found, 0)], found + len(closing)
    if not tex.strip() or "`" in tex or (delimiter != closing and delimiter in tex):
        return None
    if delimiter == "\\[" and not _LOOKS_LIKE_TEX.search(tex):
        return None  # Markdown's own way to write a bracket.
    if delimiter == "$" and not _is_math(text[start - 1 : start], tex, text[end : end + 1]):
        return None
    return FoundFormula(delimiter, tex, end)


def _is_math(before: str, tex: str, after: str) -> bool:
    """Return True for `$x$` or `$ e^x $`, and False for `$src $dst`, `$5 or $6` or a regex."""
    if before.isalnum() or after.isalnum() or '"' in tex:
        return False
    if tex[0].isspace() or tex[-1].isspace():
        return tex[0] == tex[-1] and _LOOKS_LIKE_MATH.search(tex) is not None
    return True


def formula(state: StateInline, silent: bool) -> bool:
    """Parse a formula with any of the usual delimiters."""
    found = find_formula(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        is_displayed = found.opening.endswith(("[", "$$"))
        token = state.push("displayed_formula" if is_displayed else "formula", "", 0)
        token.content, token.markup = found.tex, found.opening
        token.meta["position"] = _position(state, state.pos)
    state.pos = found.end
    return True


def sphinx_formula(state: StateInline, silent: bool) -> bool:
    """Parse Sphinx's ``:math:`x` `` as an inline formula."""
    role = _MATH_ROLE.match(state.src, state.pos, state.posMax)
    if role:
        if not silent:
            token = state.push("formula", "", 0)
            token.content, token.markup = role[1], "`"
            token.meta["position"] = _position(state, role.start(1) - 1)
        state.pos = role.end()
    return role is not None


def unclosed_formula(state: StateInline, silent: bool) -> bool:
    """Parse an opening delimiter that starts no formula. It is shown as it is written."""
    opening = _CERTAIN_OPENING.match(state.src, state.pos, state.posMax)
    if opening:
        if not silent:
            token = state.push("unclosed_formula", "", 0)
            token.content, token.meta["position"] = opening[0], _position(state, state.pos)
        state.pos = opening.end()
    return opening is not None


def code_span(state: StateInline, silent: bool) -> bool:
    """Parse a CommonMark code span. Unmatched backticks get a token of their own."""
    start, token_count = state.pos, len(state.tokens)
    if _UNCLOSED_SPAN.match(state.src, start, state.posMax):
        state.pos += 1
    elif not backtick(state, silent):
        return False
    if not silent and len(state.tokens) == token_count:
        backticks = state.src[start : state.pos]
        state.pending = state.pending.removesuffix(backticks)
        token = state.push("stray_backtick", "", 0)
        token.content, token.meta["position"] = backticks, _position(state, start)
    return True


def code_punctuation(state: StateInline, silent: bool) -> bool:
    """Keep the stars, underscores and brackets of code from starting an emphasis or a link."""
    signs = _CODE_PUNCTUATION.match(state.src, state.pos, state.posMax)
    if signs:
        state.pos = signs.end()
        if not silent:
            state.pending += signs[0]
    return signs is not None


def known_tag(state: StateInline, silent: bool) -> bool:
    """Parse a common HTML tag that has its counterpart. `<bytes>` and `a<b>c` stay text."""
    tag = _TAG.match(state.src, state.pos, state.posMax)
    if not tag:
        return False
    is_html = tag[2] in _VOID_TAGS or tag[2] in state.env["paired_tags"]
    if not is_html and not _is_leftover(tag):
        return False
    state.pos = tag.end()
    if is_html and not silent:
        token = state.push("known_tag", tag[2], 0)
        token.content = tag[0]
    return True


def _is_leftover(tag: re.Match[str]) -> bool:
    """Return whether a tag with no counterpart is alone on its line, so is not part of the text."""
    text, (start, end) = tag.string, tag.span()
    before, after = text[max(start - 40, 0) : start].rstrip(" "), text[end : end + 40].lstrip(" ")
    return tag[2] in _PAIRED_TAGS and {before[-1:], after[:1]} <= {"", "\n"}


def paired_tags(text: str) -> set[str]:
    """Return the names of the common tags that a text both opens and closes."""
    if "</" not in text:
        return set()
    tags = {(tag[1], tag[2]) for tag in _TAG.finditer(text)}
    return {name for name in _PAIRED_TAGS if {("", name), ("/", name)} <= tags}
