"""Highlights code."""

import html
from functools import lru_cache

import pygments
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

# Not any of Pygments' lexers: the text chooses, and some take exponential time on the wrong input.
_LANGUAGES = {
    *("bash", "c", "c++", "console", "cpp", "json", "protobuf", "py", "pycon", "python", "python3"),
    *("sh", "shell", "yaml"),
}
_MAX_HIGHLIGHTED = 10_000
_FORMATTER = HtmlFormatter(nowrap=True)


def render_code(code: str, language: str) -> str:
    code = code.strip("\n")
    language = "pycon" if code.lstrip().startswith(">>> ") else language.lower()
    if language in _LANGUAGES and len(code) <= _MAX_HIGHLIGHTED:
        return code_block(pygments.highlight(code, _lexer(language), _FORMATTER).rstrip("\n"))
    return code_block(html.escape(code))


def code_block(inner_html: str) -> str:
    return f'<pre class="adg-code"><code>{inner_html}</code></pre>\n'


@lru_cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
