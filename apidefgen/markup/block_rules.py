"""The blocks that op docs have and CommonMark lacks. Each is a markdown-it block rule."""

import re
import textwrap
from collections.abc import Callable

from markdown_it.rules_block import StateBlock, table
from markdown_it.token import Token

from apidefgen.markup.inline_rules import MAX_FORMULA

_MAX_FORMULA_LINES = 30
_MAX_ROWS = 200
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_MATH_DIRECTIVE = ".. math::"
_DIRECTIVE_OPTION = re.compile(r"^:[\w-]+:.*", re.MULTILINE)
CALL_OUT = re.compile(r"@compatibility\(([^()]{0,40})\)")
END_OF_CALL_OUT = "@end_compatibility"
_SECTION = re.compile(
    r"(Args|Arguments|Attributes|Inputs|Outputs|Raises|Returns|Yields|Other (?:arguments|results)):"
)
_SECTION_ITEM = re.compile(r"(?:[*-] )?`?(\w+)`?:(?: |$)")


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _first_line(start: int, end: int, wanted: Callable[[int], object]) -> int:
    return next((number for number in range(start, end) if wanted(number)), end)


def _consume(state: StateBlock, kind: str, start: int, end: int) -> Token:
    token = state.push(kind, "", 0)
    token.content = state.getLines(start, end, state.sCount[start], False)
    state.line = end
    return token


def doctest(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a `>>>` example. It continues after a blank line if another prompt follows."""

    def has_prompt(number: int) -> bool:
        return _line(state, number).startswith(">>> ")

    def is_past_example(number: int) -> bool:
        if state.isEmpty(number):
            return number + 1 >= end or not has_prompt(number + 1)
        is_outside = state.sCount[number] < state.blkIndent
        return is_outside or _line(state, number).startswith(("```", "@"))

    if not has_prompt(start):
        return False
    if not silent:
        _consume(state, "fence", start, _first_line(start + 1, end, is_past_example)).info = "pycon"
    return True


def displayed_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse lines between `$$` as a formula, even if they look like a list or indented code."""
    if not _line(state, start).startswith("$$"):
        return False
    limit = min(end, start + _MAX_FORMULA_LINES)
    last = _first_line(start, limit, lambda n: "$$" in _line(state, n)[2 if n == start else 0 :])
    if last == limit:
        return False
    text = "\n".join(_line(state, number) for number in range(start, last + 1)).rstrip()
    if text.find("$$", 2) != len(text) - 2 or "`" in text or not text.strip("$ \n"):
        return False
    if not silent:
        token = _consume(state, "displayed_formula", start, last + 1)
        token.content, token.markup = text[2:-2], "$$"
    return True


def sphinx_formulas(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse Sphinx's `.. math::`. Blank lines separate the formulas that are indented under it."""

    def is_outside(number: int) -> bool:
        return not state.isEmpty(number) and state.sCount[number] <= state.sCount[start]

    if not _line(state, start).startswith(_MATH_DIRECTIVE):
        return False
    after = _first_line(start + 1, end, is_outside)
    lines = (_line(state, number) for number in range(start, after))
    formulas = formulas_of_directive("\n".join(lines).removeprefix(_MATH_DIRECTIVE))
    if formulas and not silent:
        for tex in formulas:
            state.push("displayed_formula", "", 0).content = tex
        state.line = after
    return bool(formulas)


def formulas_of_directive(body: str) -> list[str]:
    """Return the TeX of each formula in the dedented text that follows `.. math::`."""
    text = _DIRECTIVE_OPTION.sub("", body).strip()
    if not text or len(text) > MAX_FORMULA:
        return []
    # Sphinx aligns the rows of a formula at their `&`.
    return [
        f"\\begin{{split}}\n{tex}\n\\end{{split}}" if "&" in tex and "\\begin" not in tex else tex
        for tex in re.split(r"\n{2,}", text)
    ]


def call_out(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse the lines from `@compatibility(numpy)` to `@end_compatibility` as a call-out."""
    opening = CALL_OUT.match(_line(state, start))
    if opening and not silent:

        def is_past_call_out(number: int) -> object:
            closed = END_OF_CALL_OUT in _line(state, number - 1)
            return closed or CALL_OUT.match(_line(state, number))

        token = _consume(state, "call_out", start, _first_line(start + 1, end, is_past_call_out))
        body = token.content.lstrip()[opening.end() :].replace(END_OF_CALL_OUT, "")
        token.info, token.content = opening[1], textwrap.dedent(body)
    return opening is not None


def google_section(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a heading such as `Args:` and its indented `name: text` entries as a list."""

    def is_outside(number: int) -> bool:
        return not state.isEmpty(number) and state.sCount[number] <= state.sCount[start]

    title = _SECTION.fullmatch(_line(state, start))
    if not title or start + 1 >= end or is_outside(start + 1):
        return False
    if not _SECTION_ITEM.match(_line(state, start + 1)):
        return False
    if not silent:
        after = _first_line(start + 1, end, is_outside)
        lines = []
        for number in range(start + 1, after):
            line = _line(state, number)
            item = state.sCount[number] <= state.sCount[start + 1] and _SECTION_ITEM.match(line)
            lines.append(f"- `{item[1]}`: {line[item.end() :].lstrip()}" if item else f"  {line}")
        token = _consume(state, "google_section", start, after)
        token.info, token.content = title[1], "\n".join(lines)
    return True


def whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a table, unless it would drop the extra cells of a row, as a `|` in math causes."""

    def cells(number: int) -> int:
        return len(_CELL_BORDER.findall(_line(state, number).strip().strip("|")))

    if not table(state, start, end, True):
        return False
    rows = range(start + 2, _first_line(start, min(end, start + _MAX_ROWS), state.isEmpty))
    return all(cells(row) <= cells(start) for row in rows) and table(state, start, end, silent)
