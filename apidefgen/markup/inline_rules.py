"""Where op docs differ from CommonMark within a paragraph: math, products and angle brackets."""

import re

from markdown_it.rules_inline import StateInline

#: Bounds the search for a closing delimiter, which keeps a run of opening ones linear.
MAX_FORMULA = 2000

# Heredocs hold two backslashes, and quoted strings may arrive with one.
_OPENING = re.compile(r"\\\\?[(\[]|\$\$?")
_LOOKS_LIKE_TEX = re.compile(r"[\\^_={]")
_STARS_BETWEEN_OPERANDS = re.compile(r"(?<=[\w)\]}])\*{1,2}(?=[\w(\[{|-])")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]{0,9})(\s[^<>]{0,500})?/?>")
_VOID_TAGS = {"br", "img"}
_PAIRED_TAGS = {
    *("a", "b", "code", "div", "em", "i", "kbd", "li", "ol", "p", "pre", "strong", "sub", "sup"),
    *("table", "tbody", "td", "th", "thead", "tr", "tt", "ul"),
}


def find_formula(text: str, start: int, limit: int) -> tuple[str, bool, int] | None:
    """The TeX of the formula that opens at `start`, whether it is displayed, and its end."""
    opening = _OPENING.match(text, start, limit)
    if not opening:
        return None
    delimiter = opening[0]
    closing = delimiter.replace("(", ")").replace("[", "]")
    found = text.find(closing, opening.end(), min(limit, opening.end() + MAX_FORMULA))
    tex, end = text[opening.end() : max(found, 0)], found + len(closing)
    if not tex.strip() or "`" in tex:
        return None
    if delimiter == "\\[" and not _LOOKS_LIKE_TEX.search(tex):
        return None  # Markdown's own way to write a bracket.
    if delimiter == "$" and not _is_math(text[start - 1 : start], tex, text[end : end + 1]):
        return None
    return tex, delimiter.endswith(("[", "$$")), end


def _is_math(before: str, tex: str, after: str) -> bool:
    """Tells `$x$` and `$ e^x $` from `$src $dst`, `$5 or $6` and a regex's final `$`."""
    if before.isalnum() or after.isalnum() or '"' in tex:
        return False
    if tex[0].isspace() or tex[-1].isspace():
        return tex[0] == tex[-1] and _LOOKS_LIKE_TEX.search(tex) is not None
    return True


def formula(state: StateInline, silent: bool) -> bool:
    found = find_formula(state.src, state.pos, state.posMax)
    if found is None:
        return False
    tex, is_displayed, state.pos = found
    if not silent:
        state.push("displayed_formula" if is_displayed else "formula", "", 0).content = tex
    return True


def product(state: StateInline, silent: bool) -> bool:
    """The stars of `a*b*c` and `x**2` are operators, not emphasis."""
    stars = _STARS_BETWEEN_OPERANDS.match(state.src, state.pos, state.posMax)
    if stars:
        state.pos = stars.end()
        if not silent:
            state.pending += stars[0]
    return stars is not None


def known_tag(state: StateInline, silent: bool) -> bool:
    """Only well-known tags that are also closed are HTML. `<bytes>` and `a<b>c` stay text."""
    tag = _TAG.match(state.src, state.pos, state.posMax)
    if not tag or not (tag[2] in _VOID_TAGS or tag[2] in state.env["paired_tags"]):
        return False
    state.pos = tag.end()
    if not silent:
        token = state.push("known_tag", tag[2], 0)
        token.content = tag[0]
    return True


def paired_tags(text: str) -> set[str]:
    if "</" not in text:
        return set()
    tags = {(tag[1], tag[2]) for tag in _TAG.finditer(text)}
    return {name for name in _PAIRED_TAGS if {("", name), ("/", name)} <= tags}
