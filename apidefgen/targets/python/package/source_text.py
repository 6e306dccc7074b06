"""Escapes and wraps users' text for Python source. Templates have these functions as filters."""

import re
import textwrap
from collections.abc import Callable
from functools import lru_cache

from apidefgen.targets.docs import MemberDocs
from apidefgen.targets.literals import string_literal
from apidefgen.targets.python.spelling import LINE_WIDTH, format_call

_UNUSUAL_CHARACTER = re.compile(r"[^\n -~]")
_LINE_START = re.compile(r"\n(?!\n|\Z)")
_ENTRY_WIDTH = LINE_WIDTH - 8
_BLOCK = 8000


def docstring(text: str, indent: int = 0) -> str:
    """Return a triple-quoted literal, which is raw if that avoids doubled backslashes."""
    text = text.strip()
    is_plain = text.replace("\n", "").isprintable() and '"""' not in text
    if is_plain and "\n" not in text:
        is_plain = not text.endswith(('"', "\\"))
    prefix = "r" if is_plain and "\\" in text else ""
    if not is_plain:
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        text = _UNUSUAL_CHARACTER.sub(lambda found: repr(found[0])[1:-1], text)
    if "\n" not in text:
        return f'{prefix}"""{text}"""'
    return prefix + '"""' + hang(text, indent) + "\n" + " " * indent + '"""'


def hang(text: str, indent: int) -> str:
    """Indent all lines but the first. Jinja's `indent` would also split at a form feed."""
    return _LINE_START.sub("\n" + " " * indent, text) if "\n" in text else text


@lru_cache(maxsize=4096)
def wrap(text: str, width: int) -> str:
    """Wrap the text to a width, breaking it only at spaces."""
    if len(text) <= width:
        return text
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def entry(docs: MemberDocs, name: str = "") -> str:
    """Return an entry of a Google-style section, such as `x: A tensor. What it means.`"""
    lead = f"{name}: {docs.type_sentence}" if name else docs.type_sentence
    lead = wrap(lead.rstrip(), _ENTRY_WIDTH - 4)
    fits = "\n" not in docs.description and len(lead) + len(docs.description) < _ENTRY_WIDTH
    separator = " " if fits or not docs.type_sentence else "\n"
    text = f"{lead}{separator}{docs.description}".strip()
    return hang(text, 8 if name else 4)


def wrapped_literal(text: str) -> str:
    """Return a string literal for a call's argument, on several lines if it is long."""
    if len(text) < LINE_WIDTH - 26:
        return string_literal(text)
    # textwrap takes quadratic time to break a long word, so it gets the text in blocks.
    blocks = (text[start : start + _BLOCK] for start in range(0, len(text), _BLOCK))
    wrapper = textwrap.TextWrapper(LINE_WIDTH - 8, drop_whitespace=False, break_on_hyphens=False)
    pieces = (piece for block in blocks for piece in wrapper.wrap(block))
    return "".join(f"\n    {string_literal(piece)}" for piece in pieces) + "\n"


def dict_literal(items: dict[str, str], indent: int) -> str:
    """Return a dict literal from values that are source, on one line if it fits after `inputs=`."""
    pairs = [f"{string_literal(key)}: {value}" for key, value in items.items()]
    line = f"{{{', '.join(pairs)}}}"
    if indent + len("inputs=,") + len(line) <= LINE_WIDTH:
        return line
    return hang("".join(["{\n", *(f"    {pair},\n" for pair in pairs), "}"]), indent)


def import_statement(names: list[str], module: str) -> str:
    """Return `from module import names`, with a line for each name if it is too wide."""
    line = f"from {module} import {', '.join(names)}"
    return line if len(line) <= LINE_WIDTH else format_call(f"from {module} import ", names, "", 0)


FILTERS: dict[str, Callable[..., str]] = {
    "dict_literal": dict_literal,
    "docstring": docstring,
    "entry": entry,
    "hang": hang,
    "import_from": import_statement,
    "literal": string_literal,
    "wrap": wrap,
    "wrapped_literal": wrapped_literal,
}
