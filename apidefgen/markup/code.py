"""Highlights code."""

import re
import textwrap
from functools import lru_cache
from html import escape

import pygments
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

# The text chooses the lexer, and some of Pygments' other lexers can take exponential time.
_LANGUAGES = {
    *("bash", "c", "c++", "console", "cpp", "json", "protobuf", "py", "pycon", "python", "python3"),
    *("sh", "shell", "yaml"),
}
_MAX_HIGHLIGHTED = 10_000
_FORMATTER = HtmlFormatter(nowrap=True)

# Each group is named like Pygments' class for it.
_DECLARATION_TOKEN = re.compile(
    r"""(?P<s>b?"(?:[^"\\]|\\.)*")
      | (?P<k>^(?:class|(?:async\ )?def|from)\b|(?<=\ )import(?=\ ))
      | (?P<nf>(?:(?<=^def\ )|(?<=^async\ def\ )|(?<=^class\ ))\w+)
      | (?P<kc>\b(?:None|True|False)\b)
      | (?P<nb>(?<=[ \[])(?:str|bytes|int|float|bool|list)\b(?![:(]))
      | (?P<m>\b\d[\d.]*(?:e[-+]?\d+)?)
      | [<>&]""",
    re.VERBOSE,
)


@lru_cache(maxsize=64)  # Related ops share examples.
def render_code(code: str, language: str) -> str:
    """Return HTML for a block of code. It is dedented, so that a copy of it runs."""
    code = textwrap.dedent(code).strip("\n")
    language = "pycon" if code.startswith(">>> ") else language.lower()
    if language in _LANGUAGES and len(code) <= _MAX_HIGHLIGHTED:
        return code_block(pygments.highlight(code, _lexer(language), _FORMATTER).rstrip("\n"))
    return code_block(escape(code))


def render_declaration(source: str) -> str:
    """Return HTML for a Python signature or import that we generated.

    Every page has both. Pygments would need more time for them than for all the examples, and
    would color a parameter called `input` as a builtin.
    """
    return code_block("\n".join(map(_declaration_line, source.split("\n"))))


@lru_cache(maxsize=4096)  # Signatures share most of their lines.
def _declaration_line(line: str) -> str:
    def highlight(token: re.Match[str]) -> str:
        text = escape(token[0], quote=False)
        return f'<span class="{token.lastgroup}">{text}</span>' if token.lastgroup else text

    return _DECLARATION_TOKEN.sub(highlight, line)


def code_block(inner_html: str) -> str:
    return f'<pre class="adg-code"><code>{inner_html}</code></pre>\n'


@lru_cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
