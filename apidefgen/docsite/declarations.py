"""The code that a page shows at its top: a signature, and an import with a call to copy."""

from html import escape

from markupsafe import Markup

from apidefgen.markup.code import code_block, render_declaration
from apidefgen.targets.api import Api, Symbol
from apidefgen.targets.naming import FunctionName

#: The lexers whose declarations we color. Pygments would take too long for every page.
_HIGHLIGHTERS = {"python": render_declaration}


def signature_html(api: Api, symbol: Symbol, name: FunctionName) -> Markup:
    """Render a signature, or nothing if there is none. It cannot run, so it has no Copy button."""
    if symbol.signature is None:
        return Markup()
    html = _highlighted(api.spelling.signature(symbol, name), api, bold=name.function)
    return Markup(f'<div class="adg-signature">{html}</div>')


def call_html(api: Api, symbol: Symbol, name: FunctionName) -> Markup:
    """Render an import and a call. A language may lack either."""
    lines = api.spelling.import_line(symbol, name), api.spelling.call(symbol, name)
    source = "\n".join(filter(None, lines))
    return Markup(source and _highlighted(source, api))


def _highlighted(source: str, api: Api, bold: str = "") -> str:
    """Render code. In an unknown syntax, only the name of the function `bold` stands out."""
    if highlight := _HIGHLIGHTERS.get(api.lexer):
        html = highlight(source)
    else:
        html = code_block(escape(source, quote=False))
        if bold:
            html = html.replace(f"{bold}(", f'<span class="nf">{bold}</span>(', 1)
    return html.replace("(", "(<wbr>")  # Otherwise a phone wraps inside the first parameter.
