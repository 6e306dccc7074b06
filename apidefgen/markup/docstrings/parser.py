"""The parser of a docstring's texts: Markdown's inline syntax, with reST's roles and links."""

import re
from functools import lru_cache

from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from apidefgen.markup import inline_rules
from apidefgen.markup.docstrings.blocks import block_tokens, inline_token
from apidefgen.markup.docstrings.links import CITATION_PREFIX
from apidefgen.markup.formulas import convert
from apidefgen.markup.parser import MAX_MARKDOWN, Markdown, environment

_ROLE = re.compile(
    r"(?<!\w):(?:[a-z]+:)?(?P<role>[a-z]+):`(?P<mark>[~!]?)(?P<text>[^`]{1,300}?)"
    r"(?:\s<(?P<target>[^`<>]{1,200})>)?`"
)
_LINK = re.compile(r"`(?P<text>[^`<]{0,300}?)\s*<(?P<address>[^\s`<>]{1,2000})>`__?")
_CITATION_LINK = re.compile(rf"\[(?P<text>\[[^\[\]]+\])\]\((?P<address>#{CITATION_PREFIX}\w+)\)")
_UNDERSCORES = re.compile(r"(?<!\w)_(?P<emphasized>[A-Za-z][A-Za-z -]{0,80}[a-z])_(?!\w)|_+")
_ESCAPE = re.compile(r"\\[*_`|]")
_QUOTED_WORD = re.compile(r"""["'\\][^\s\\]*$""")


@lru_cache(maxsize=1024)  # Subclasses share the docstrings that they inherit.
def parse_description(text: str) -> list[Token]:
    """Return the tokens of a description. The result is cached, so callers must not change it."""
    if len(text) > MAX_MARKDOWN:
        return [Token("fence", "code", 0, content=text)]
    return _MARKDOWN.parse(text, environment(text))


def parse_summary(text: str) -> list[Token]:
    """Return the tokens of one line of prose."""
    if len(text) > MAX_MARKDOWN:
        return [Token("text", "", 0, content=text)]
    return _MARKDOWN.parseInline(text, environment(text))


def _blocks(state: StateCore) -> None:
    state.tokens += [inline_token(state.src)] if state.inlineMode else block_tokens(state.src)


def _role(state: StateInline, silent: bool) -> bool:
    """Parse a role such as ``:func:`~acme.split` `` as code that may link to its target."""
    role = _ROLE.match(state.src, state.pos, state.posMax)
    if not role:
        return False
    if not silent:
        text = " ".join(role["text"].split())
        token = state.push("code_inline", "code", 0)
        token.content = text if role["role"] == "code" else text.lstrip(".")
        token.meta["target"] = (role["target"] or text).lstrip("~.")
        if role["mark"] == "~":
            token.content = text.rpartition(".")[2]
    state.pos = role.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """Parse reST's `` `text <address>`_ ``, or a link to a citation."""
    place = state.src, state.pos, state.posMax
    link = _LINK.match(*place) or _CITATION_LINK.match(*place)
    if not link:
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs = {"href": link["address"]}
        state.push("text", "", 0).content = link["text"] or link["address"]
        state.push("link_close", "a", -1)
    state.pos = link.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    r"""Parse `$x$`, `$$x$$` or `\\(x\\)`. Other backslashes and brackets are a regex's."""
    found = inline_rules.find_formula(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not found.opening.startswith("$"):
        before = state.src[state.pos - 1 : state.pos]
        is_in_word = before.isalnum() or (before and before in "\"'\\^")
        if found.opening.endswith("[") or is_in_word or convert(found.tex, False).problem:
            return False
    return inline_rules.formula(state, silent)


def _underscores(state: StateInline, silent: bool) -> bool:
    """Keep the underscores of names such as `__call__`. Only `_plain words_` are emphasized."""
    found = _UNDERSCORES.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if found["emphasized"] and not silent:
        state.push("em_open", "em", 1)
        state.push("text", "", 0).content = found["emphasized"]
        state.push("em_close", "em", -1)
    elif not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _backslash(state: StateInline, silent: bool) -> bool:
    r"""Keep a backslash, unless it stops markup as in `\*args`."""
    escape = _ESCAPE.match(state.src, state.pos, state.posMax)
    if not escape:
        return False
    if not silent:
        is_in_pattern = _QUOTED_WORD.search(state.pending[-80:])
        state.pending += escape[0] if is_in_pattern else escape[0][1]
    state.pos = escape.end()
    return True


class _DocstringMarkdown(Markdown):
    def __init__(self) -> None:
        super().__init__()
        self.core.ruler.at("block", _blocks)
        self.inline.ruler.at("escape", _backslash)
        self.inline.ruler.before("escape", "role", _role)
        for rule in (_formula, _link, _underscores):
            self.inline.ruler.before("sphinx_formula", rule.__name__, rule)


_MARKDOWN = _DocstringMarkdown()
