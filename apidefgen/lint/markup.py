"""Finds Markdown that will not show as its author meant. Every search here is linear."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apidefgen import rules

_FENCE = re.compile(r"^[ \t]*(?:(?:[-*+]|\d+\.)[ \t]+)?(`{3,}(?=[^`\n]*$)|~{3,})(.*)", re.MULTILINE)
_CODE_SPAN = r"(?<!`)(`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,300}?(?<!`)\1(?!`)"
_EXAMPLE = r"^[ \t]*>>>.*(?:\n.+)*"
_CODE = re.compile(f"{_CODE_SPAN}|{_EXAMPLE}", re.MULTILINE)
_FORMULA_MARK = re.compile(r"\$\$|\\\\?[()]|\\\\[][]")
_FORMULA_CLOSERS = {"$": "$", "(": ")", "[": "]"}
_URL = r"https?://[^\s()\[\]]*"
_MALFORMED_LINKS = {
    re.compile(rf"\)\[{_URL}\]"): "this link has its brackets the wrong way round",
    re.compile(rf"\[{_URL}\]\((?!https?:)"): "this link has its text and its address swapped",
    re.compile(rf"\]\s{{1,40}}\({_URL}\)"): "this link has a gap between ']' and '('",
    re.compile(rf"""\]\({_URL}(?:\Z|\s+(?![\s"'()]))"""): "this link has no closing ')'",
}
_ANY_MARKUP = re.compile(r"```|~~~|\$\$|\\|://")


class Fault(NamedTuple):
    rule: rules.Rule
    offset: int
    message: str
    suggestion: str


def markup_faults(text: str) -> Iterator[Fault]:
    if not _ANY_MARKUP.search(text):
        return
    prose, unclosed = _without_fences(text)
    if unclosed:
        suggestion = f"close it with {unclosed[1][:10]} on a line of its own, or remove it"
        yield Fault(
            rules.UNCLOSED_FENCE, unclosed.start(1), "this fence is never closed", suggestion
        )
    prose = _CODE.sub(lambda code: "_" * len(code[0]), prose)
    yield from _unclosed_formula(prose)
    for pattern, message in _MALFORMED_LINKS.items():
        for link in pattern.finditer(prose):
            yield Fault(rules.MALFORMED_LINK, link.start(), message, "write [text](address)")


def _without_fences(text: str) -> tuple[str, re.Match[str] | None]:
    """The text with its fenced blocks blanked out, and the fence that is left open, if any."""
    prose, end = [], 0
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
            prose.append(text[end : fence.start()])
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            prose.append("\n" * (fence.end() - opening.start()))
            opening, end = None, fence.end()
    return "".join(prose) + ("" if opening else text[end:]), opening


def _unclosed_formula(prose: str) -> Iterator[Fault]:
    opening: re.Match[str] | None = None
    for mark in _FORMULA_MARK.finditer(prose):
        if opening is None:
            opening = mark if mark[0][-1] in _FORMULA_CLOSERS else None
        elif mark[0][-1] == _FORMULA_CLOSERS[opening[0][-1]]:
            opening = None
        elif mark[0] == opening[0]:
            break
    if opening:
        closer = (
            opening[0] if opening[0] == "$$" else opening[0][:-1] + _FORMULA_CLOSERS[opening[0][-1]]
        )
        message = "this formula is never closed"
        yield Fault(rules.UNCLOSED_FORMULA, opening.start(), message, f"end it with {closer}")
