"""Converts TeX to MathML, so that pages need no script to show it."""

import html
import re
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

# A macro can expand without bound, and a repeat count can be any number.
_UNBOUNDED = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|Declare|hdotsfor)|\*\s*\{\d")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ROWS = re.compile(r"(?<!\\)\\(?:begin|substack)\b")
_MACRO_NAME = r"(?=[A-Za-z]{2}|[{}|,;!])"
_DOUBLED_WITH_ARGUMENT = re.compile(r"\\\\[A-Za-z]{2,40}\{")
_TEXT = re.compile(r"(\\text\w*\{[^{}]*\})")

#: What authors write as in a programming language, and the TeX that they mean.
_RESPELLINGS = {
    r":=": r"\\coloneqq ",
    r"<-(?=\s)": r"\\leftarrow ",
    r"->": r"\\rightarrow ",
    r">=": r"\\geq ",
    r"<=": r"\\leq ",
    r"!=(?=\s)": r"\\neq ",
    r"\|\|": r"\\|",
    # The braces of `max{a, b}` are meant to be seen.
    r"(?<![\\a-z])(max|min)\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\\1\\{\2\\}",
    # In `accum_new` the whole word is the subscript, and in an upright name there is none.
    r"(\\mathrm\{[a-z]+)_(?=[a-z]{2})": r"\1\\_",
    r"(?<![\\A-Za-z])([A-Za-z]{2,40})_([a-z]{2,40})": r"\1_{\2}",
    # A line break whose backslashes were doubled.
    r"\\{4}": r"\\\\",
    # The converter knows this layout under another name only.
    r"\{aligned\}": "{split}",
}
_MAX_UNBOXED = 30
_COMPOUND_OPERATORS = {"+=", "\N{MINUS SIGN}=", "*=", "/=", "=="}


class Formula(NamedTuple):
    """Either MathML, or the reason why there is none."""

    mathml: str = ""
    problem: str = ""


def render_formula(tex: str, *, displayed: bool) -> str:
    """Return HTML for a formula. If it cannot be converted, its source is shown."""
    shown = convert(tex, displayed).mathml or f"<code>{html.escape(tex)}</code>"
    if displayed:
        return f'<span class="adg-formula">{shown}</span>'
    # A formula cannot wrap, so a long one needs a box that can scroll on a phone.
    is_long = len(tex) > _MAX_UNBOXED and shown.startswith("<math")
    return f'<span class="adg-inline-formula">{shown}</span>' if is_long else shown


def convert(tex: str, displayed: bool) -> Formula:
    """Convert TeX to MathML, after repairing doubled backslashes."""
    return _convert(without_doubled_backslashes(tex), displayed)


def without_doubled_backslashes(tex: str) -> str:
    """Return TeX with one backslash before each macro. TeX reads two as a line break."""
    if "\\\\" not in tex or _ROWS.search(tex):  # In a matrix, a word may follow a line break.
        return tex
    if doubled := re.search(r"(?<!\\)(\\+)begin\{", tex):  # Then line breaks are doubled too.
        return tex.replace(doubled[1], "\\")
    single = re.sub(rf"(?<!\\)(?:\\\\){{1,4}}{_MACRO_NAME}", r"\\", tex)
    are_macros = _DOUBLED_WITH_ARGUMENT.search(tex) or not _convert(single, False).problem
    return single if are_macros else tex


@lru_cache(maxsize=1024)
def _convert(tex: str, displayed: bool) -> Formula:
    from latex2mathml.converter import convert_to_element  # Slow to import, and often not needed.

    if _UNBOUNDED.search(tex):
        return Formula(problem="defines a macro or repeats without bound")
    if problem := _brace_problem(tex):
        return Formula(problem=problem)
    try:
        math = convert_to_element(_respell(tex), display="block" if displayed else "inline")
    except Exception:  # The converter's errors have no common base.
        return Formula(problem="is not valid TeX")
    for element in math.iter():
        if element.tag != "mtext" and (macro := re.match(r"\\[A-Za-z]+", element.text or "")):
            return Formula(problem=f"has the unknown macro {macro[0][:40]}")
        # The converter's own serializer unescapes everything, `\text{<b>}` included.
        element.text = element.text and html.unescape(element.text)
    for row in math.iter("mrow"):
        _join_operators(row)
    return Formula(tostring(math, encoding="unicode", short_empty_elements=False))


def _brace_problem(tex: str) -> str:
    depth = 0
    for mark in _BRACE.findall(tex):
        depth += (mark == "{") - (mark == "}")
        if depth < 0:
            return "has a '}' that closes nothing"
    return "has a '{' that is never closed" if depth else ""


def _respell(tex: str) -> str:
    # In op docs `%` is an operator and `#` a count. To TeX they are a comment and a parameter.
    parts = _TEXT.split(re.sub(r"(?<!\\)[%#]", r"\\\g<0>", tex))
    for pattern, replacement in _RESPELLINGS.items():
        parts[::2] = [re.sub(pattern, replacement, math) for math in parts[::2]]
    return "".join(parts)


def _join_operators(row: Element) -> None:
    """Join `+` and `=` into one operator. TeX would put space around each of them."""
    for first, second in zip(list(row), list(row)[1:], strict=False):
        if f"{first.text}{second.text}" in _COMPOUND_OPERATORS and first in row:
            first.text = f"{first.text}{second.text}"
            first.attrib = {"lspace": "0.28em", "rspace": "0.28em"}
            row.remove(second)
