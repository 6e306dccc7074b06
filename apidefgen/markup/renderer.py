"""CommonMark with our rules, and the HTML for each kind of token."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape, unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from apidefgen.markup import block_rules, inline_rules
from apidefgen.markup.code import code_block, render_code
from apidefgen.markup.formulas import render_formula
from apidefgen.markup.sanitize import is_web_address, sanitize

#: Longer text is shown as it is written. markdown-it is not linear on all input.
MAX_MARKDOWN = 50_000

_TOP_HEADING = 3
_MAX_INNER_DEPTH = 3
_ADDRESS_ATTRIBUTE = re.compile(r"""\b(?:src|href)\s*=\s*["']?([^"'\s>]*)""")
_BARE_ADDRESS = re.compile(r"""(https?://(?:\(\w*\)|[^\s<>"'()\[\]]){1,300}(?<![.,;:!?]))""")
_FORMULA_IN_CODE = re.compile(r"\\\\[(\[]")
_LIBRARY_NAMES = {"numpy": "NumPy", "scipy": "SciPy", "cpp": "C++"}

_Tokens = Sequence[Token]


@dataclass
class Context:
    """What all the texts of one page share."""

    #: The address for a name in backticks, if it has one.
    link_for: Callable[[str], str | None] = lambda _: None
    heading_ids: Counter[str] = field(default_factory=Counter)


def render_block(text: str, context: Context) -> str:
    if len(text) > MAX_MARKDOWN:
        return render_code(text, "")
    return sanitize(_MARKDOWN.render(text, _environment(text, context)))


def render_inline(text: str, context: Context) -> str:
    if len(text) > MAX_MARKDOWN:
        return escape(text)
    return sanitize(_MARKDOWN.renderInline(text, _environment(text, context)))


def _environment(text: str, context: Context) -> dict[str, Any]:
    return {"context": context, "paired_tags": inline_rules.paired_tags(text), "depth": 0}


class _Renderer(RendererHTML):
    """markdown-it calls the method that is named like the token."""

    def formula(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return render_formula(tokens[index].content, displayed=False)

    def displayed_formula(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return render_formula(tokens[index].content, displayed=True)

    def fence(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        token = tokens[index]
        language, _, rest = token.info.strip().partition(" ")
        # Words after the language are code that its author began on the fence's own line.
        code = f"{token.info}\n{token.content}" if rest else token.content
        return render_code(code, language) if code.strip() else ""

    def code_block(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Authors indent formulas to set them off, which makes them code."""
        code, parts, done = tokens[index].content.rstrip("\n"), [], 0
        for opening in _FORMULA_IN_CODE.finditer(code):
            start = opening.start()
            if start >= done and (found := inline_rules.find_formula(code, start, len(code))):
                parts += [escape(code[done:start]), render_formula(found[0], displayed=False)]
                done = found[2]
        return code_block("".join([*parts, escape(code[done:])]))

    def code_inline(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        name = tokens[index].content
        address = None if env.get("in_link") else env["context"].link_for(name)
        code = f"<code>{escape(name)}</code>"
        return f'<a href="{escape(address)}">{code}</a>' if address else code

    def text(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Authors paste bare addresses, which CommonMark leaves as text."""
        content = tokens[index].content
        if env.get("in_link") or "://" not in content:
            return escape(content)
        parts = enumerate(map(escape, _BARE_ADDRESS.split(content)))
        return "".join(f'<a href="{part}">{part}</a>' if odd % 2 else part for odd, part in parts)

    def link_open(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        env["in_link"] = True
        return self.renderToken(tokens, index, options, env)

    def link_close(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        env["in_link"] = False
        return "</a>"

    def image(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return _figure(str(tokens[index].attrs["src"]), tokens[index].content)

    def known_tag(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        token = tokens[index]
        found = _ADDRESS_ATTRIBUTE.search(token.content)
        address = unescape(found[1]) if found else ""
        if token.tag == "img":
            return _figure(address)
        if token.content.startswith("</"):
            return f"</{token.tag}>"
        is_link = token.tag == "a" and is_web_address(address)
        return f'<a href="{escape(address)}">' if is_link else f"<{token.tag}>"

    def heading_open(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Nests the text's headings under the page's own, whichever level they start at."""
        if "top_heading" not in env:
            levels = (int(token.tag[1]) for token in tokens if token.type == "heading_open")
            env["top_heading"] = min(levels)
        level = int(tokens[index].tag[1]) - env["top_heading"] + _TOP_HEADING
        tag = tokens[index + 2].tag = f"h{min(max(level, _TOP_HEADING), 6)}"
        slug = "-".join(["doc", *re.findall(r"[a-z0-9]+", tokens[index + 1].content.lower())[:8]])
        env["context"].heading_ids[slug] += 1
        count = env["context"].heading_ids[slug]
        return f'<{tag} id="{slug}{f"_{count}" if count > 1 else ""}">'

    def call_out(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        token = tokens[index]
        label = f"{_LIBRARY_NAMES.get(token.info, token.info)} compatibility"
        return f'<aside class="adg-call-out">{_labelled(label, token.content, env)}</aside>\n'

    def google_section(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return _labelled(tokens[index].info, tokens[index].content, env)


def _labelled(label: str, text: str, env: dict[str, Any]) -> str:
    if env["depth"] < _MAX_INNER_DEPTH:
        body = _MARKDOWN.render(text, env | {"depth": env["depth"] + 1})
    else:
        body = render_code(text, "")
    return f'<p class="adg-label">{escape(label)}</p>\n{body}'


def _figure(address: str, caption: str = "") -> str:
    """A link, since a page must work offline and tell no other host who reads it."""
    label = escape(f"Figure: {caption or address.rpartition('/')[2]}")
    return f'<a href="{escape(address)}">{label}</a>' if is_web_address(address) else label


class _Markdown(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "xhtmlOut": False}, renderer_cls=_Renderer)
        # `[i]: the index` would vanish as the definition of a link.
        self.disable("reference")
        for block_rule in (
            block_rules.doctest,
            block_rules.displayed_formula,
            block_rules.call_out,
            block_rules.google_section,
            block_rules.whole_table,
        ):
            self.block.ruler.before(
                "table", block_rule.__name__, block_rule, {"alt": ["paragraph"]}
            )
        for inline_rule in (inline_rules.formula, inline_rules.product, inline_rules.known_tag):
            self.inline.ruler.before("escape", inline_rule.__name__, inline_rule)

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_web_address(url)


_MARKDOWN = _Markdown()
