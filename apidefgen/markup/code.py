"""Highlights code."""

import html
import re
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
_BUILTIN_BEFORE_COLON = re.compile(r'<span class="(?:nb|bp)">(\w+)</span>(?=<span class="p">:)')
_FORMATTER = HtmlFormatter(nowrap=True)


def render_code(code: str, language: str) -> str:
    code = code.strip("\n")
    language = "pycon" if code.lstrip().startswith(">>> ") else language.lower()
    return code_block(_highlighted(code, language))


def render_signature(signature: str) -> str:
    return code_block("\n".join(map(_signature_line, signature.split("\n"))))


@lru_cache(maxsize=4096)  # Ops share most of their parameters.
def _signature_line(line: str) -> str:
    # Here `input` and `filter` are parameters, not the builtins that Pygments takes them for.
    return _BUILTIN_BEFORE_COLON.sub(r"\1", _highlighted(line, "python"))


def _highlighted(code: str, language: str) -> str:
    if language in _LANGUAGES and len(code) <= _MAX_HIGHLIGHTED:
        return pygments.highlight(code, _lexer(language), _FORMATTER).rstrip("\n")
    return html.escape(code)


def code_block(inner_html: str) -> str:
    return f'<pre class="adg-code"><code>{inner_html}</code></pre>\n'


@lru_cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
