"""A complete site: the reference, in our own theme."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import jinja2
from jinja2.runtime import Context

from apidefgen.changes.notes import History
from apidefgen.docsite.addresses import SCRIPTS, STYLE_SHEETS, index_file, path_to_root
from apidefgen.docsite.reference import Reference, ReferencePage
from apidefgen.parallel import parallel_map
from apidefgen.project.loading import Project
from apidefgen.resources import THEME
from apidefgen.templating import Templates

NOT_FOUND = "404.html"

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
        self._title = reference.title
        #: The file of each op's page, by graph name.
        self.op_files = {name: index_file(each) for name, each in reference.op_folders.items()}
        self._nav_pages = [page for page in pages if page.nav_title]
        self._files: dict[str, Path | Callable[[], bytes]] = {
            **reference.files(),
            **{index_file(page.folder): partial(self._page, page) for page in pages},
            **{name: THEME / name for name in _THEME_FILES},
            NOT_FOUND: partial(self._frame, "not_found.html"),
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

    def _page(self, page: ReferencePage) -> bytes:
        content = page.render()
        return self._frame(
            "frame.html",
            page,
            base_url=path_to_root(page.folder).rstrip("/") or ".",
            title=page.title if page.folder else "",
            content=content.html,
            sections=content.sections,
            sidebar=content.sidebar,
        )

    def _frame(self, layout: str, page: ReferencePage | None = None, **variables: object) -> bytes:
        """Render one of the theme's layouts. `frame.html` lists their variables."""
        items = tuple(
            _NavItem(each.nav_title, index_file(each.folder), active=each is page)
            for each in self._nav_pages
        )
        html = _layout(layout).render(
            variables,
            site_name=self._title,
            home_url=index_file(""),
            nav=[_NavItem("Reference", children=items)],
            search={"root": "", "label": "Search ops"},
            style_sheets=list(STYLE_SHEETS),
            scripts=SCRIPTS,
        )
        return html.encode()


def render_site(
    project: Project,
    on_page: Callable[[int], None] | None = None,
    histories: Mapping[str, History] | None = None,
) -> dict[str, bytes]:
    """Return the site's files by relative path. `on_page` gets their number after each one."""
    site = Site(project, Templates(project.settings.templates), histories or {})
    names = site.names
    files = {}
    for name, content in zip(names, parallel_map(site.render, names), strict=True):
        files[name] = content
        if on_page:
            on_page(len(names))
    return dict(sorted(files.items()))


@cache
def _layout(name: str) -> jinja2.Template:
    """Load one of the theme's templates the way MkDocs does, because it uses the same ones."""

    @jinja2.pass_context
    def url(context: Context, path: str) -> str:
        return f"{context['base_url']}/{path}".removeprefix("./")

    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(THEME), auto_reload=False)
    environment.filters["url"] = url
    return environment.get_template(name)
