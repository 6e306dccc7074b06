"""Marks the parts of a page that differ between languages. `languages.js` hides the other ones.

A part that all languages share is rendered once, and has no mark.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import TypeAlias, TypeVar

from markupsafe import Markup

_Owner = TypeVar("_Owner")
_Value = TypeVar("_Value")

#: Each distinct value, after the HTML attribute that limits an element to its languages.
Variants: TypeAlias = Sequence[tuple[Markup, _Value]]

EVERY_LANGUAGE = Markup()

_CODE_SPAN = re.compile(r"<code>([\w.]+)</code>")


@lru_cache
def only_in(labels: tuple[str, ...]) -> Markup:
    """Return the HTML attribute that shows an element in some languages only."""
    return Markup(f' data-adg-for="{escape(" ".join(map(as_token, labels)))}"')


def as_token(label: str) -> str:
    """Return a language's label as one word of an HTML attribute."""
    return "\N{NO-BREAK SPACE}".join(label.split())


def group_equal(values: Iterable[tuple[_Owner, _Value]]) -> list[tuple[tuple[_Owner, ...], _Value]]:
    """Return each distinct value with the languages that have it."""
    groups: list[tuple[tuple[_Owner, ...], _Value]] = []
    for label, value in values:
        for position, (labels, earlier) in enumerate(groups):
            if value == earlier:
                groups[position] = (*labels, label), earlier
                break
        else:
            groups.append(((label,), value))
    return groups


def variants(values: Sequence[tuple[str, _Value]], languages: int = 0) -> Variants[_Value]:
    """Return the distinct values to show, given one value for each language.

    `languages` is how many languages show the enclosing element, if some of them have no value.
    """
    groups = group_equal(values) if len(values) > 1 else [((values[0][0],), values[0][1])]
    if len(groups) == 1 and len(values) >= languages:
        return [(EVERY_LANGUAGE, groups[0][1])]
    return [(only_in(labels), value) for labels, value in groups]


@lru_cache(maxsize=4096)  # Ops share most of their parameters' names.
def inline(htmls: tuple[tuple[str, str], ...]) -> Markup:
    """Return HTML that shows the selected language's phrase, given a phrase for each one."""
    spans = (f"<span{only}>{html}</span>" if only else html for only, html in variants(htmls))
    return Markup("".join(spans))


def respell(html: str, spellings: Mapping[str, str]) -> Markup:
    """Replace the content of each code span that is a key of `spellings`."""
    if spellings and "<code>" in html:
        html = _CODE_SPAN.sub(lambda code: f"<code>{spellings.get(code[1], code[1])}</code>", html)
    return html if isinstance(html, Markup) else Markup(html)
