"""A complete site: the reference, in our own theme."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.runtime import Context
from markupsafe import escape

from apidefgen.changes.notes import History
from apidefgen.docsite.addresses import (
    ALL_OPS,
    SCRIPTS,
    SEARCH_INDEX,
    STYLE_SHEETS,
    index_file,
    path_to_root,
)
from apidefgen.docsite.edits import EditedOps, edited_ops
from apidefgen.docsite.page_renderer import Section
from apidefgen.docsite.reference import Reference, ReferencePage
from apidefgen.parallel import parallel_map
from apidefgen.project.loading import Project
from apidefgen.resources import THEME
from apidefgen.templating import Templates

NOT_FOUND = "404.html"

#: Placeholders in the layout. They are random, so that no user's text contains one.
_TITLE, _SIDEBAR, _CONTENT = (os.urandom(16).hex() for _ in range(3))
_PAGES_BEFORE_FORKING = 20
_THEME_FILES = ("assets/icon.svg", "assets/theme.css", "assets/theme.js")


class _NavItem(NamedTuple):
    """An entry of the navigation, with the same fields as in MkDocs."""

    title: str
    url: str = ""
    active: bool = False
    children: "tuple[_NavItem, ...]" = ()


class Site:
    """The files of a site. Each one is rendered only when it is requested."""

    def __init__(
        self, project: Project, templates: Templates, histories: Mapping[str, History]
    ) -> None:
        # Links name `index.html`, so that the site also works from `file://`.
        reference = Reference(project, templates, histories, home="", index_name="index.html")
        pages = list(reference.pages())
        self._reference = reference
        #: The file of each op's page, by graph name.
        self.op_files = {name: index_file(each) for name, each in reference.op_folders.items()}
        self._nav_pages = [page for page in pages if page.nav_title]
        # Most pages have the same layout around their content, so that is rendered once.
        self._shared_frame = cache(self._empty_frame)
        self._files: dict[str, Path | Callable[[], bytes]] = {
            **reference.files(),
            **{index_file(page.folder): partial(self._page, page) for page in pages},
            **{name: THEME / name for name in _THEME_FILES},
            NOT_FOUND: lambda: self._frame("not_found.html").encode(),
            # Without it, GitHub Pages leaves out folders such as `python/_internal`.
            ".nojekyll": lambda: b"",
        }

    @property
    def names(self) -> list[str]:
        """Return the relative path of every file."""
        return list(self._files)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def render(self, name: str) -> bytes:
        """Return the content of one file."""
        source = self._files[name]
        return source.read_bytes() if isinstance(source, Path) else source()

    def names_that_show(self, edited: EditedOps) -> set[str]:
        """Return the relative path of every file that may differ after an edit of some ops."""
        return {SEARCH_INDEX, *map(index_file, self._reference.folders_that_show(edited))}

    def _page(self, page: ReferencePage) -> bytes:
        content = page.render()
        active = page.folder if page.nav_title else None
        html = self._shared_frame(path_to_root(page.folder), active, content.sections)
        html = html.replace(_TITLE, escape(page.title)).replace(_SIDEBAR, content.sidebar)
        return html.replace(_CONTENT, content.html).encode()

    def _empty_frame(self, root: str, active: str | None, sections: tuple[Section, ...]) -> str:
        """Render the layout with placeholders for a page's title, sidebar and content."""
        return self._frame(
            "frame.html",
            active,
            base_url=root.rstrip("/") or ".",
            title=_TITLE if root else "",
            sidebar=_SIDEBAR,
            content=_CONTENT,
            sections=sections,
        )

    def _frame(self, layout: str, active: str | None = None, **variables: object) -> str:
        """Render one of the theme's layouts. `active` is the folder of a page in the navigation."""
        items = tuple(
            _NavItem(each.nav_title, index_file(each.folder), active=each.folder == active)
            for each in self._nav_pages
        )
        return _layout(layout).render(
            variables,
            site_name=self._reference.title,
            home_url=index_file(""),
            nav=[_NavItem("Reference", children=items)],
            search={"root": "", "label": self._reference.search_label},
            style_sheets=list(STYLE_SHEETS),
            scripts=SCRIPTS,
        )


def render_site(
    project: Project,
    on_page: Callable[[int], None] | None = None,
    histories: Mapping[str, History] | None = None,
    previous: tuple[Project, Mapping[str, bytes]] | None = None,
) -> dict[str, bytes]:
    """Return the site's files by relative path. `on_page` gets their number after each one.

    `previous` is a project that differs only in its OpLists and ApiDefs, and its site's files.
    Those that cannot have changed are reused.
    """
    site = Site(project, Templates(project.settings.templates), histories or {})
    files = _reusable_files(site, project, *previous) if previous else {}
    # These fill the caches of summaries, templates and lexers once, and not in every process.
    for name in (index_file(ALL_OPS), *islice(site.op_files.values(), _PAGES_BEFORE_FORKING)):
        if name not in files:
            files[name] = site.render(name)
    names = [name for name in site.names if name not in files]
    for name, content in zip(names, parallel_map(site.render, names), strict=True):
        files[name] = content
        if on_page:
            on_page(len(names))
    return dict(sorted(files.items()))


def _reusable_files(
    site: Site, project: Project, old_project: Project, old_files: Mapping[str, bytes]
) -> dict[str, bytes]:
    edited = edited_ops(old_project, project)
    if edited is None or old_files.keys() != set(site.names):
        return {}
    stale = site.names_that_show(edited)
    return {name: content for name, content in old_files.items() if name not in stale}


@cache
def _layout(name: str) -> jinja2.Template:
    """Load one of the theme's templates the way MkDocs does, because it uses the same ones."""

    @jinja2.pass_context
    def url(context: Context, path: str) -> str:
        return f"{context['base_url']}/{path}".removeprefix("./")

    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(THEME), auto_reload=False)
    environment.filters["url"] = url
    return environment.get_template(name)
