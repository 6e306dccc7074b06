"""The parser of op docs: CommonMark, with the rules that real docs need."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from apidefgen.markup import block_rules, inline_rules
from apidefgen.markup.paragraphs import paragraph_with_lines, simple_paragraph

#: Longer text is shown as it is written. markdown-it is not linear on all input.
MAX_MARKDOWN = 50_000
#: Call-outs and sections hold texts of their own, which are parsed down to this depth.
_MAX_DEPTH = 3

_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PATH = re.compile(r"[/#]|\.[A-Za-z]")


@lru_cache(maxsize=128)  # Related ops share texts, and so do the languages of one op.
def parse_blocks(text: str, depth: int = 0) -> list[Token]:
    """Return the tokens of a text. The body of a call-out or a section is in its `children`.

    The result is cached, so callers must not change it.
    """
    if len(text) > MAX_MARKDOWN or depth > _MAX_DEPTH:
        return [Token("fence", "code", 0, content=text)]
    tokens = MARKDOWN.parse(text, environment(text))
    for token in tokens:
        if token.type in ("call_out", "google_section"):
            token.children = parse_blocks(token.content, depth + 1)
    return tokens


def parse_inline(text: str) -> list[Token]:
    """Return the tokens of a text that is one line of prose, such as a summary."""
    if len(text) > MAX_MARKDOWN:
        return [Token("text", "", 0, content=text)]
    return MARKDOWN.parseInline(text, environment(text))


def walk(tokens: list[Token]) -> Iterator[Token]:
    """Yield each token, followed by its descendants."""
    for token in tokens:
        yield token
        yield from walk(token.children or [])


def is_web_address(url: str) -> bool:
    """Return whether a link is absolute. A relative one was written for another site."""
    return _WEB_ADDRESS.match(url) is not None


def environment(text: str) -> dict[str, Any]:
    """Return what the inline rules need to know about a whole text."""
    return {"paired_tags": inline_rules.paired_tags(text)}


class Markdown(MarkdownIt):
    """CommonMark with the inline rules that op docs and docstrings share."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "xhtmlOut": False})
        for rule in (
            inline_rules.sphinx_formula,
            inline_rules.code_punctuation,
            inline_rules.known_tag,
        ):
            self.inline.ruler.before("escape", rule.__name__, rule)
        self.inline.ruler.at("backticks", inline_rules.code_span)

    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Return whether `[a](b)` is a link. If `b` is not a path, it is more likely a call."""
        return is_web_address(url) or (":" not in url and _PATH.search(url) is not None)


class _OpMarkdown(Markdown):
    def __init__(self) -> None:
        super().__init__()
        # `[i]: the index` would be read as the definition of a link, and not shown.
        self.disable("reference")
        for block_rule in (
            block_rules.doctest,
            block_rules.displayed_formula,
            block_rules.sphinx_formulas,
            block_rules.call_out,
            block_rules.google_section,
            block_rules.whole_table,
        ):
            self.block.ruler.before(
                "table", block_rule.__name__, block_rule, {"alt": ["paragraph"]}
            )
        self.block.ruler.before("doctest", "simple_paragraph", simple_paragraph)
        self.block.ruler.at("paragraph", paragraph_with_lines)
        for inline_rule in (inline_rules.formula, inline_rules.unclosed_formula):
            self.inline.ruler.before("sphinx_formula", inline_rule.__name__, inline_rule)


MARKDOWN = _OpMarkdown()
