"""Renders the docs templates, with the variables that every page has."""

import html
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from apidefgen.docsite.addresses import ALL_OPS, CHANGES, DEPRECATED, Links
from apidefgen.docsite.languages import Language
from apidefgen.docsite.navigation import Neighbors, namespace_link
from apidefgen.docsite.variants import EVERY_LANGUAGE, as_token, only_in
from apidefgen.docsite.views import Link, PageView, TabView
from apidefgen.targets.api import PYTHON
from apidefgen.templating import Templates

# Only the rendered page knows its headings, because a user's template may add or drop some.
_HEADING = re.compile(r'<h(?:2 id="([^"]+)">(?:<a [^>]*>)?([^<]*)|3 id="member-([^"]+)")')

Variables = dict[str, object]


class Section(NamedTuple):
    """An item of a page's table of contents."""

    title: str
    anchor: str
    #: Whether it is a class's member, which belongs to the section before it.
    is_nested: bool


class Content(NamedTuple):
    """A rendered page, for a theme to put in its layout."""

    html: str
    #: HTML that lists the page's neighbors. It may be empty.
    sidebar: str

    @property
    def sections(self) -> tuple[Section, ...]:
        """Return the page's sections, and the methods and properties in them."""
        return tuple(
            Section(member or html.unescape(title), anchor or f"member-{member}", bool(member))
            for anchor, title, member in _HEADING.findall(self.html)
        )


class PageRenderer:
    """The templates of one site, and the facts about it that all its pages share."""

    def __init__(
        self,
        templates: Templates,
        languages: Sequence[Language],
        *,
        home: str,
        has_deprecated: bool,
        has_changes: bool,
    ) -> None:
        self._templates = templates
        self._languages = languages
        self._home = home
        self._has_deprecated = has_deprecated
        self._has_changes = has_changes
        self._page_views: dict[tuple[Language, Links], PageView] = {}

    def render_each_language(
        self,
        template: str,
        title: str,
        links: Links,
        variables_of: Callable[[Language], Variables],
        neighbors: Neighbors | None = None,
        **shared: object,
    ) -> Content:
        """Render a page that has a part for each language.

        The template's `languages` has each part's `page` and variables.
        """
        parts = []
        for language in self._languages:
            page = self.page_view(language, links)._replace(
                title=title,
                only=only_in((language.label,)) if self._languages[1:] else EVERY_LANGUAGE,
                prefix="" if language is self._languages[0] else f"{language.api.language}-",
            )
            parts.append((page, variables_of(language)))
        page, _ = parts[0]
        return self.render(template, page, neighbors or Neighbors(), **shared, languages=parts)

    def render(
        self, template: str, page: PageView, neighbors: Neighbors, /, **variables: object
    ) -> Content:
        """Render one of the docs templates, such as `op`."""
        page = page._replace(turns=neighbors.turns)
        rendered = self._templates.render(f"docs/{template}.html.jinja", page=page, **variables)
        return Content(rendered, neighbors.sidebar)

    def page_view(self, language: Language, links: Links) -> PageView:
        """Return what all of a language's pages have in common, if they are at the same depth."""
        if view := self._page_views.get((language, links)):
            return view
        hidden = language.hidden_namespace
        hidden_link = Link("", "") if hidden is None else namespace_link(language, hidden, links)
        view = self._page_views[language, links] = PageView(
            title="",
            package=language.spell(()),
            root=links.root,
            index_name=links.index_name,
            home_url=links.to(self._home),
            all_ops_url=links.to(ALL_OPS),
            deprecated_url=links.to(DEPRECATED) if self._has_deprecated else "",
            hidden_url=hidden_link.url,
            changes_url=links.to(CHANGES) if self._has_changes else "",
            has_raw_ops=language.has_raw_ops,
            language=language.label,
            is_python=language.api.language == PYTHON,
            hidden_namespace=hidden_link.label,
            tabs=self.tabs(links),
        )
        return view

    def tabs(
        self,
        links: Links,
        current: Language | None = None,
        url_in: Callable[[Language], str] = lambda _: "",
    ) -> Markup:
        """Render the row of tabs. They are links on a page that is about the `current` language."""
        if len(self._languages) == 1:
            return Markup()
        tabs = [
            TabView(each.api.language, as_token(each.label), url_in(each), each is current)
            for each in self._languages
        ]
        return Markup(self._templates.render("docs/tabs.html.jinja", tabs=tabs, root=links.root))
