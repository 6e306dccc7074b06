"""Renders op docs and docstrings as safe HTML."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from html import escape, unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from apidefgen.markup import inline_rules
from apidefgen.markup.code import code_block, render_code
from apidefgen.markup.docstrings.links import CITATION_PREFIX
from apidefgen.markup.docstrings.parser import parse_description, parse_summary
from apidefgen.markup.formulas import convert, render_formula
from apidefgen.markup.parser import MARKDOWN, is_web_address, parse_blocks, parse_inline
from apidefgen.markup.sanitize import sanitize

_ADDRESS_ATTRIBUTE = re.compile(r"""\b(?:src|href)\s*=\s*["']?([^"'\s>]*)""")
_BARE_ADDRESS = re.compile(r"""(https?://(?:\(\w*\)|[^\s<>"'()\[\]]){1,300}(?<![.,;:!?]))""")
_CAMEL_CASE = re.compile(r"[A-Z](?<![\w.;]\w)[a-z0-9]+[A-Z]\w*")
_FORMULA_IN_CODE = re.compile(r"\\\\[(\[]")
_SUBSCRIPT_OR_MACRO = re.compile(r"\b[A-Za-z][_^][\w{]|(?<!\\)\\[a-z]{2}")
_LIBRARY_NAMES = {"numpy": "NumPy", "scipy": "SciPy", "cpp": "C++"}

# Most texts are one paragraph with no markup but code spans, and need no parser. A test checks
# that this shortcut gives the same result as the parser.
_PLAIN = re.compile(
    r"""(?=[A-Za-z`]|\d-?D)(?![\w.]+\()
        (?: [A-Za-z0-9,.;'"()/?%-] | (?<=[A-Za-z0-9])_(?=[A-Za-z0-9]) | \ (?![\n])
          | (?:\n(?=[a-z`]) | (?<=[.,])\n(?=[A-Z]))(?![\w.]+\() | :(?=\ )
          | `[!-_a-~](?:[ -_a-~]*[!-_a-~])?`(?![`\w])
        )*(?<!\ )""",
    re.VERBOSE,
)

_Tokens = Sequence[Token]


@dataclass
class Context:
    """The links and heading ids that all the texts of one page share."""

    #: Returns the address for a name in backticks, or None.
    link_for: Callable[[str], str | None] = lambda _: None
    #: Returns the address for a name such as `MatMul` that has no backticks, or None.
    link_for_word: Callable[[str], str | None] = lambda _: None
    #: Trusted HTML to show in a code span instead of its text, such as a name in each language.
    spellings: Mapping[str, str] = field(default_factory=dict)
    #: The level of a text's most important headings, which is below that of the page's own.
    top_heading: int = 3
    heading_ids: Counter[str] = field(default_factory=Counter)


def render_block(text: str, context: Context) -> str:
    """Return HTML for a text that may have paragraphs, lists and code."""
    if _is_plain(text):
        return f"<p>{with_code_spans(text, context)}</p>\n"
    return render_tokens(parse_blocks(text), context) if text else ""


def render_inline(text: str, context: Context) -> str:
    """Return HTML for one line of prose, with no paragraph around it."""
    if _is_plain(text):
        return with_code_spans(text, context)
    return render_tokens(parse_inline(text), context) if text else ""


def render_docstring(text: str, context: Context) -> str:
    """Return HTML for a description that `parse_docstring` returned."""
    if _is_plain(text) and "\n" not in text and "\\" not in text:
        return f"<p>{with_code_spans(text, context)}</p>\n"
    return _render_docstring_tokens(parse_description(text), context) if text else ""


def render_docstring_line(text: str, context: Context) -> str:
    """Return HTML for a summary that `parse_docstring` returned, with no paragraph around it."""
    if _is_plain(text) and "\\" not in text:
        return with_code_spans(text, context)
    return _render_docstring_tokens(parse_summary(text), context) if text else ""


def _render_docstring_tokens(tokens: list[Token], context: Context) -> str:
    env = {"context": context, "is_docstring": True}
    return sanitize(_RENDERER.render(tokens, MARKDOWN.options, env))


def render_commonmark(text: str, context: Context | None = None) -> str:
    """Return HTML for one line of standard Markdown, in which a backslash never starts math."""
    markdown = _commonmark()
    if context is None:
        return sanitize(markdown.renderInline(text))
    return render_tokens(markdown.parseInline(text), context)


@cache
def _commonmark() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False})


def render_tokens(tokens: list[Token], context: Context) -> str:
    return sanitize(_RENDERER.render(tokens, MARKDOWN.options, {"context": context}))


def with_code_spans(text: str, context: Context | None = None) -> str:
    """Return HTML for a text whose only markup is pairs of single backticks."""
    if "`" not in text:
        return _prose(text, context)
    parts = text.split("`")
    parts[::2] = [_prose(prose, context) for prose in parts[::2]]
    parts[1::2] = [_linked(_code_span(code, context), code, context) for code in parts[1::2]]
    return "".join(parts)


@lru_cache(maxsize=4096)  # Related ops share most of their texts.
def _is_plain(text: str) -> bool:
    may_have_labels = ":" in text and "\n" in text
    return len(text) < 2000 and not may_have_labels and _PLAIN.fullmatch(text) is not None


class _Renderer(RendererHTML):
    """A renderer with one method for each type of token, which markdown-it calls by name."""

    def stray_backtick(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return escape(tokens[index].content)

    unclosed_formula = stray_backtick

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
        """Render indented code. Authors also indent formulas, which makes them code."""
        return code_block(_with_formulas(textwrap.dedent(tokens[index].content).rstrip("\n")))

    def code_inline(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        token, context = tokens[index], env["context"]
        html = _code_span(token.content, context, has_formulas=not env.get("is_docstring"))
        name = token.meta.get("target", token.content)
        return html if env.get("in_link") else _linked(html, name, context)

    def text(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Render text, with links for bare addresses, which CommonMark leaves as text."""
        content = tokens[index].content
        if env.get("in_link"):
            return escape(content)
        parts = _BARE_ADDRESS.split(content)
        parts[::2] = [_prose(prose, env["context"]) for prose in parts[::2]]
        parts[1::2] = [f'<a href="{address}">{address}</a>' for address in map(escape, parts[1::2])]
        return "".join(parts)

    def link_open(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Start a link. A relative link would be broken here, so only its text is shown."""
        address = str(tokens[index].attrs["href"])
        env["in_link"] = is_web_address(address) or address.startswith(f"#{CITATION_PREFIX}")
        return self.renderToken(tokens, index, options, env) if env["in_link"] else ""

    def link_close(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return "</a>" if env.pop("in_link", False) else ""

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
        """Start a heading. It is nested under the page's own, whatever its level in the text."""
        if "top_heading" not in env:
            levels = (int(token.tag[1]) for token in tokens if token.type == "heading_open")
            env["top_heading"] = min(levels)
        tag = _heading_tag(tokens[index], env)
        slug = "-".join(["doc", *re.findall(r"[a-z0-9]+", tokens[index + 1].content.lower())[:8]])
        env["context"].heading_ids[slug] += 1
        count = env["context"].heading_ids[slug]
        return f'<{tag} id="{slug}{f"_{count}" if count > 1 else ""}">'

    def heading_close(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return f"</{_heading_tag(tokens[index], env)}>\n"

    def call_out(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        opening = self.call_out_open(tokens, index, options, env)
        return f"{opening}{_children(tokens[index], env)}</aside>\n"

    def call_out_open(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        library = _LIBRARY_NAMES.get(tokens[index].info, tokens[index].info)
        return f'<aside class="adg-call-out">{_label(f"{library} compatibility")}'

    def title(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return _label(tokens[index].content)

    def citation(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        """Start a citation. If a page shows it twice, the first has the anchor."""
        anchor = tokens[index].content
        env["context"].heading_ids[anchor] += 1
        return f'<p id="{anchor}">' if env["context"].heading_ids[anchor] == 1 else "<p>"

    def google_section(self, tokens: _Tokens, index: int, options: Any, env: Any) -> str:
        return _label(tokens[index].info) + _children(tokens[index], env)


_RENDERER = _Renderer()


def _heading_tag(token: Token, env: dict[str, Any]) -> str:
    depth = max(int(token.tag[1]) - env["top_heading"], 0)
    return f"h{min(env['context'].top_heading + depth, 6)}"


def _label(text: str) -> str:
    return f'<p class="adg-label">{escape(text)}</p>\n'


def _children(token: Token, env: dict[str, Any]) -> str:
    return _RENDERER.render(token.children or [], MARKDOWN.options, dict(env))


def _prose(text: str, context: Context | None) -> str:
    def linked(word: re.Match[str]) -> str:
        address = context.link_for_word(word[0]) if context else None
        return f'<a href="{escape(address)}">{word[0]}</a>' if address else word[0]

    return _CAMEL_CASE.sub(linked, escape(text, quote=False))


def _code_span(code: str, context: Context | None, has_formulas: bool = True) -> str:
    if context and code in context.spellings:
        return f"<code>{context.spellings[code]}</code>"
    # A code span with `\\(` is more often a regex, unless it has a subscript or a macro.
    if has_formulas and "\\\\" in code and _SUBSCRIPT_OR_MACRO.search(code):
        return sanitize(f"<code>{_with_formulas(code)}</code>")
    return f"<code>{escape(code, quote=False)}</code>"


def _linked(html: str, name: str, context: Context | None) -> str:
    """Return the HTML inside a link to the page of a name, if that has a page."""
    address = context.link_for(name) if context else None
    return f'<a href="{escape(address)}">{html}</a>' if address else html


def _with_formulas(code: str) -> str:
    """Return HTML for code in which TensorFlow's delimiters mark formulas."""
    parts, done = [], 0
    for opening in _FORMULA_IN_CODE.finditer(code):
        start = opening.start()
        found = inline_rules.find_formula(code, start, len(code)) if start >= done else None
        if found and not convert(found.tex, False).problem:
            parts += [escape(code[done:start]), render_formula(found.tex, displayed=False)]
            done = found.end
    return "".join([*parts, escape(code[done:])])


def _figure(address: str, caption: str = "") -> str:
    """Return a link to an image, because a page must work offline and contact no other host."""
    label = escape(f"Figure: {caption or address.rpartition('/')[2]}")
    return f'<a href="{escape(address)}">{label}</a>' if is_web_address(address) else label
