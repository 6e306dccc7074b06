"""Marks the parts of a page that differ between languages. `languages.js` hides the other ones.

A part that all languages share is rendered once, and has no mark.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import TypeAlias, TypeVar

from markupsafe import Markup

from apidefgen.markup.renderer import Context

_Owner = TypeVar("_Owner")
_Value = TypeVar("_Value")
_Renderer: TypeAlias = Callable[[str, Context], str]

#: Each distinct value, after the HTML attribute that limits an element to its languages.
Variants: TypeAlias = Sequence[tuple[Markup, _Value]]

EVERY_LANGUAGE = Markup()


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


def spelled_line(
    render: _Renderer, text: str, spellings: Mapping[str, str] | None = None
) -> Markup:
    """Render a line without links, and show the names in `spellings` in the selected language."""
    if not spellings:
        return _line(render, text, ())
    used = tuple((code, spellings[code]) for code in text.split("`")[1::2] if code in spellings)
    return _line(render, text, used)


@lru_cache(maxsize=16384)  # Indexes, search and related ops show the same lines.
def _line(render: _Renderer, text: str, spellings: tuple[tuple[str, str], ...]) -> Markup:
    return Markup(render(text, Context(spellings=dict(spellings))))
