"""What in a text will not show as its author meant, according to the site's own steps."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from apidefgen import rules
from apidefgen.markup.repair import Fault, malformed_links, repair, unclosed_fence, without_fences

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
# Tabs and line ends are also just that, so they count only before the rest of a common macro.
_MANGLED_MACRO = re.compile(
    r"""[\a\b\f\v\r][a-z]*
      | (?<=[^\n\t])\t(?:imes|heta|au|ext(?:[a-z]{2})?(?=\{)|anh?(?=[ ({^])|ilde|frac)(?![a-z])
      | \n(?:abla|eq|otin)(?![a-z])""",
    re.VERBOSE,
)
_ANY_SIGN = re.compile(r"[`~$\\\]\a\b\f\v\r\t]|\n(?:abla|eq|otin)|math::")
_SIMPLE_CODE_SPAN = re.compile(r"`[^`\s](?:[^`\n]*[^`\s])?`")
# Without one of these outside its code, a text has nothing that the parser could find.
_WORTH_PARSING = re.compile(r"[`$]|\\[(\[]|\]\((?!https?://)|:math:|math::")


def markup_faults(text: str) -> Iterator[Fault]:
    if not _ANY_SIGN.search(text):
        return
    yield from unclosed_fence(text)
    yield from malformed_links(text)
    mangled = list(_mangled_macros(text))
    yield from mangled
    if _WORTH_PARSING.search(_SIMPLE_CODE_SPAN.sub("_", without_fences(text))):
        # What else is wrong with the formulas follows from a mangled macro.
        explained = (rules.INVALID_FORMULA, rules.UNCLOSED_FORMULA) if mangled else ()
        yield from (fault for fault in _parsed_faults(text) if fault.rule not in explained)


def _mangled_macros(text: str) -> Iterator[Fault]:
    for found in _MANGLED_MACRO.finditer(text):
        escape = f"\\{ESCAPE_LETTERS[found[0][0]]}"
        yield Fault(
            rules.LOST_BACKSLASH,
            *found.span(),
            f"{escape}{found[0][1:40]} is lost, because {escape} is a control character",
            "double the backslash, or write the text as a heredoc",
            f"{escape}{found[0][1:]}",
        )


def _parsed_faults(text: str) -> Iterator[Fault]:
    from apidefgen.markup.parser import parse_blocks, walk  # Most projects never get this far.

    for token in walk(parse_blocks(repair(text))):
        if fault := _fault_of(token, text):
            yield fault


def _fault_of(token: "Token", text: str) -> Fault | None:
    from apidefgen.markup.formulas import convert
    from apidefgen.markup.parser import is_web_address

    match token.type:
        case "stray_backtick":
            return Fault(
                rules.STRAY_BACKTICK,
                *_span_of(token, text),
                "this backtick has no partner",
                "close the code span, or write \\` for the sign itself",
            )
        case "unclosed_formula":
            closing = token.content.replace("(", ")").replace("[", "]")
            message = "this formula is never closed"
            span = _span_of(token, text)
            return Fault(rules.UNCLOSED_FORMULA, *span, message, f"end it with {closing}")
        case "formula" | "displayed_formula" if problem := convert(token.content, False).problem:
            return Fault(
                rules.INVALID_FORMULA,
                *_span_of(token, text),
                f"this formula {problem}",
                "mend it, or the page shows its source",
            )
        case "link_open" | "image":
            address = str(token.attrs.get("href") or token.attrs.get("src"))
            if not is_web_address(address):
                return Fault(
                    rules.RELATIVE_LINK,
                    *_find(text, address, after="]("),
                    "this link is relative, so readers get its words and no link",
                    "give a full address that starts with https://",
                )
    return None


def _span_of(token: "Token", text: str) -> tuple[int, int]:
    """Where in the text a token begins. The parser keeps no offsets, but it can be found again."""
    if "spot" not in token.meta:
        return _find(text, token.content.strip().partition("\n")[0])
    line, column = token.meta["spot"]
    start, end = _find(text, line[column:], after=line[:column])
    is_formula = token.type in ("formula", "displayed_formula")
    return start, min(end, start + len(token.content) + 2 * is_formula)


def _find(text: str, part: str, after: str = "") -> tuple[int, int]:
    """The span of a part, or the text's start if repairs have changed that part."""
    found = text.find(after + part)
    return (found + len(after), found + len(after) + len(part)) if found >= 0 else (0, 0)
