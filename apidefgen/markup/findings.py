"""Finds the parts of a text that are not shown as intended, using the site's own parser."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from apidefgen import rules
from apidefgen.markup.repair import (
    TextFinding,
    fences,
    malformed_links,
    repair,
    unclosed_fence_finding,
    without_fences,
)

if TYPE_CHECKING:
    from markdown_it.token import Token

#: What follows the backslash when a quoted string spells one of these characters.
ESCAPE_LETTERS = {
    "\\": "\\",
    "\a": "a",
    "\b": "b",
    "\f": "f",
    "\v": "v",
    "\r": "r",
    "\t": "t",
    "\n": "n",
}
# A tab or a line end is usually intended, so it counts only before the rest of a common macro.
_LOST_MACRO = re.compile(
    r"""[\a\b\f\v\r][a-z]*
      | (?<=[^\n\t])\t(?:imes|heta|au|ext(?:[a-z]{2})?(?=\{)|anh?(?=[ ({^])|ilde|frac)(?![a-z])
      | \n(?:abla|eq|otin)(?![a-z])""",
    re.VERBOSE,
)
_ANY_SIGN = re.compile(r"[`~$\\\]\a\b\f\v\r\t]|\n(?:abla|eq|otin)|math::")
_SIMPLE_CODE_SPAN = re.compile(r"`[^`\s](?:[^`\n]*[^`\s])?`")
# Without one of these outside its code, a text has nothing that the parser could find.
_WORTH_PARSING = re.compile(r"[`$]|\\[(\[]|\]\((?!https?://)|:math:|math::")
_DOUBLE_CODE_SPAN = re.compile(r"``[^`\s](?:[^`\n]*[^`\s])?``")
_LINK_WITHOUT_UNDERSCORE = re.compile(
    r"(?<![:`])`\w[^`<]{0,300}\s<https?://[^`<>]{1,2000}>`(?![_`])"
)


def markup_findings(text: str) -> Iterator[TextFinding]:
    """Yield the mistakes in a text's fences, links, code spans and formulas."""
    if not _ANY_SIGN.search(text):
        return
    yield from (unclosed_fence_finding(each) for each in fences(text) if not each.is_closed)
    yield from malformed_links(text)
    lost = list(_lost_backslashes(text))
    yield from lost
    if _WORTH_PARSING.search(_SIMPLE_CODE_SPAN.sub("_", without_fences(text))):
        # Any other error in the formulas is caused by the lost backslash.
        explained = (rules.INVALID_FORMULA, rules.UNCLOSED_FORMULA) if lost else ()
        yield from (found for found in _parsed_findings(text) if found.rule not in explained)


@lru_cache(maxsize=8192)  # Review and the editor check the same docstrings again.
def docstring_findings(text: str) -> tuple[TextFinding, ...]:
    """Return the mistakes in a docstring's fences, links, code spans and formulas."""
    if not _ANY_SIGN.search(text):
        return ()
    from apidefgen.markup.docstrings.parser import parse_description, parse_summary
    from apidefgen.markup.docstrings.sections import parse_docstring, unclosed_fences
    from apidefgen.markup.parser import walk

    prose = without_fences(text)
    found = [*map(unclosed_fence_finding, unclosed_fences(text)), *malformed_links(text)]
    found += (
        TextFinding(
            rules.MALFORMED_LINK,
            *link.span(),
            "this link has no '_' at its end",
            "write `text <address>`_",
        )
        for link in _LINK_WITHOUT_UNDERSCORE.finditer(prose)
    )
    lost = list(_lost_backslashes(text))
    found += (each._replace(suggestion='start the docstring with r"""') for each in lost)
    docstring = parse_docstring(text)
    tokens = [*parse_summary(docstring.summary)] if _may_have_mistakes(docstring.summary) else []
    for part in (docstring.description, *(entry.description for entry in docstring.entries)):
        if _may_have_mistakes(part):
            tokens += parse_description(part)
    # TensorFlow's docstrings double their backslashes on purpose.
    ignored = (rules.DOUBLED_BACKSLASH, *([rules.INVALID_FORMULA] if lost else []))
    parsed = filter(None, (_finding_of(token, text) for token in walk(tokens)))
    return (*found, *(each for each in parsed if each.rule not in ignored))


def _may_have_mistakes(text: str) -> bool:
    prose = _SIMPLE_CODE_SPAN.sub("_", _DOUBLE_CODE_SPAN.sub("_", without_fences(text)))
    return _WORTH_PARSING.search(prose) is not None


def _lost_backslashes(text: str) -> Iterator[TextFinding]:
    for found in _LOST_MACRO.finditer(text):
        escape = f"\\{ESCAPE_LETTERS[found[0][0]]}"
        yield TextFinding(
            rules.LOST_BACKSLASH,
            *found.span(),
            f"{escape}{found[0][1:40]} is lost, because {escape} is a control character",
            "double the backslash, or write the text as a heredoc",
            f"{escape}{found[0][1:]}",
        )


def _parsed_findings(text: str) -> Iterator[TextFinding]:
    from apidefgen.markup.parser import parse_blocks, walk  # Most projects never get this far.

    for token in walk(parse_blocks(repair(text))):
        if found := _finding_of(token, text):
            yield found


def _finding_of(token: "Token", text: str) -> TextFinding | None:
    from apidefgen.markup.docstrings.links import CITATION_PREFIX
    from apidefgen.markup.formulas import convert
    from apidefgen.markup.inline_rules import closing_of
    from apidefgen.markup.parser import is_web_address

    match token.type:
        case "stray_backtick":
            return TextFinding(
                rules.STRAY_BACKTICK,
                *_span_of(token, text),
                "this backtick is unmatched",
                "close the code span, or write \\` for a literal backtick",
            )
        case "unclosed_formula":
            closing = closing_of(token.content)
            message = "this formula is never closed"
            span = _span_of(token, text)
            return TextFinding(rules.UNCLOSED_FORMULA, *span, message, f"end it with {closing}")
        case "formula" | "displayed_formula" if problem := convert(token.content, False).problem:
            return TextFinding(
                rules.INVALID_FORMULA,
                *_span_of(token, text),
                f"this formula {problem}",
                "fix it, or the page shows its source",
            )
        case "formula" | "displayed_formula":
            return _doubled_backslashes(token, text)
        case "link_open" | "image":
            address = str(token.attrs.get("href") or token.attrs.get("src"))
            if not (is_web_address(address) or address.startswith(f"#{CITATION_PREFIX}")):
                return TextFinding(
                    rules.RELATIVE_LINK,
                    *_find(text, address, after="]("),
                    "this link is relative, so only its text is shown",
                    "give a full address that starts with https://",
                )
    return None


def _doubled_backslashes(formula: "Token", text: str) -> TextFinding | None:
    from apidefgen.markup.formulas import without_doubled_backslashes
    from apidefgen.markup.inline_rules import closing_of

    opening, tex = formula.markup, formula.content
    written = opening + tex + closing_of(opening)
    opening = opening.replace("\\" * 4, "\\" * 2)
    fixed = opening + without_doubled_backslashes(tex) + closing_of(opening)
    if fixed == written:
        return None
    # The parser removes indentation, so a formula of several lines may differ from its source.
    start = text.find(written, max(_span_of(formula, text)[0] - len(formula.markup) - 1, 0))
    return TextFinding(
        rules.DOUBLED_BACKSLASH,
        *((start, start + len(written)) if start >= 0 else _span_of(formula, text)),
        "this formula has doubled backslashes",
        r"in a heredoc, write them as in \\(\beta\\)",
        fixed if start >= 0 else None,
    )


def _span_of(token: "Token", text: str) -> tuple[int, int]:
    """Return the range of a token's first line. The parser keeps no offsets, so this searches."""
    if "position" not in token.meta:
        return _find(text, token.content.strip().partition("\n")[0])
    line, column = token.meta["position"]
    start, end = _find(text, line[column:], after=line[:column])
    return start, min(end, start + len(token.content) + 2 * len(token.markup))


def _find(text: str, part: str, after: str = "") -> tuple[int, int]:
    """Return the range of a part, or (0, 0) if a repair has changed that part."""
    found = text.find(after + part)
    return (found + len(after), found + len(after) + len(part)) if found >= 0 else (0, 0)
