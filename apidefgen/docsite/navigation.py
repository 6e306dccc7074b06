"""The links from a page to its neighbors: the sidebar, and the previous and next pages."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import Links
from apidefgen.docsite.languages import Entry, Language, Languages, NamePath
from apidefgen.docsite.variants import EVERY_LANGUAGE, Variants, only_in, variants
from apidefgen.docsite.views import Link, Turn

#: A sidebar lists only part of a larger namespace, or the site would grow with the square of it.
_MAX_WHOLE = 200
_NEIGHBORS_EACH_WAY = 12
#: An op's page has a sidebar for each language, so those after the first language's are short.
_NEIGHBORS_IN_OTHER_LANGUAGES = 2
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_][._>])|(?<=[a-z]{2})(?=[A-Z][a-z])")


class Neighbors(NamedTuple):
    """A page's links to the pages around it."""

    #: The previous and next pages, for each language.
    turns: Variants[Turn] = ()
    #: HTML that lists a namespace's functions, for a theme to put beside the page.
    sidebar: str = ""


class Navigation:
    """Finds the neighbors of the pages of functions, classes and namespaces."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages.all
        self._items: dict[tuple[Language, NamePath, Links], list[str]] = {}

    def around_names(
        self, names: Sequence[tuple[Language, NamePath]], links: Links, languages: int = 1
    ) -> Neighbors:
        """Return the neighbors of a page, given its canonical name in each language that has it.

        `languages` is the number of the page's tabs.
        """
        turns, sidebars = [], []
        for language, path in names:
            entries = language.namespaces[path[:-1]]
            position = bisect_left(entries, path, key=lambda entry: entry.path)
            before = _nearest(entries, range(position - 1, -1, -1), links)
            after = _nearest(entries, range(position + 1, len(entries)), links)
            turns.append((language.label, Turn(before, after)))

            if language is not self._languages[0]:
                each_way = _NEIGHBORS_IN_OTHER_LANGUAGES
            else:
                each_way = _NEIGHBORS_EACH_WAY if len(entries) > _MAX_WHOLE else _MAX_WHOLE
            start = max(position - each_way, 0)
            shown = self._list_items(language, path[:-1], links)[start : start + 2 * each_way + 1]
            # Aliases of the same function are marked too, because they lead to this page.
            href = f'href="{links.to(entries[position].folder)}"'
            items = "".join(shown).replace(href, f'{href} aria-current="page"')
            only = only_in((language.label,)) if languages > 1 else EVERY_LANGUAGE
            sidebars.append(_sidebar(language, path[:-1], items, len(shown), links, only))
        return Neighbors(variants(turns, languages) if turns else (), "".join(sidebars))

    def around_namespace(self, language: Language, namespace: NamePath, links: Links) -> Neighbors:
        """Return the neighbors of a namespace's page."""
        in_order = [None, *language.namespaces, None]
        position = in_order.index(namespace)
        before, after = (
            None if path is None else namespace_link(language, path, links)
            for path in (in_order[position - 1], in_order[position + 1])
        )
        sidebar = ""
        if 0 < len(language.namespaces[namespace]) <= _MAX_WHOLE:
            items = self._list_items(language, namespace, links)
            sidebar = _sidebar(language, namespace, "".join(items), len(items), links)
        return Neighbors([(EVERY_LANGUAGE, Turn(before, after))], sidebar)

    def _list_items(self, language: Language, namespace: NamePath, links: Links) -> list[str]:
        """Return the HTML of each of a namespace's names. All its pages share them."""
        key = language, namespace, links
        if key not in self._items:
            self._items[key] = [
                f'<li><a href="{entry.url(links)}">{breakable(entry.path[-1])}</a>'
                for entry in language.namespaces[namespace]
            ]
        return self._items[key]


def namespace_link(language: Language, namespace: NamePath, links: Links) -> Link:
    """Return a link to a namespace's page, with its full name."""
    return Link(language.spell(namespace), links.to(language.namespace_folder(namespace)))


def breakable(name: str) -> Markup:
    """Return HTML that lets a long name wrap between its words."""
    return Markup("<wbr>".join(map(escape, _BETWEEN_WORDS.split(name))))


def _nearest(entries: Sequence[Entry], positions: range, links: Links) -> Link | None:
    # An alias leads to a page with other neighbors, so a reader could not come back.
    for position in positions:
        if (entry := entries[position]).is_canonical:
            return Link(entry.path[-1], links.to(entry.folder))
    return None


def _sidebar(
    language: Language, namespace: NamePath, items: str, count: int, links: Links, only: str = ""
) -> str:
    label, url = namespace_link(language, namespace, links)
    if count < (size := len(language.namespaces[namespace])):
        items += f'<li><a class="more" href="{escape(url)}">All {size:,}</a>'
    return f'<div class="functions"{only}><span>{breakable(label)}</span><ul>{items}</ul></div>\n'
