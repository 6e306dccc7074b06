"""All the pages and files of an API's reference. It knows no theme, and renders on demand."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from apidefgen.changes.notes import UNRELEASED, History, Release
from apidefgen.config.settings import Settings
from apidefgen.docsite import addresses
from apidefgen.docsite.addresses import ALL_OPS, ASSETS, CHANGES, DEPRECATED, Links, python_folder
from apidefgen.docsite.changes import Changes
from apidefgen.docsite.indexes import HIDDEN_NAMESPACE, Function, Indexes, Namespace, by_letter
from apidefgen.docsite.inventory import inventory
from apidefgen.docsite.mentions import Mentions
from apidefgen.docsite.navigation import (
    Neighbours,
    Sidebar,
    neighbours_of_namespace,
    neighbours_of_op,
)
from apidefgen.docsite.op_page import OpPages
from apidefgen.docsite.search_index import SearchEntry, reference_entries, search_index
from apidefgen.docsite.views import Link, PageView
from apidefgen.errors import RunError
from apidefgen.resources import THEME
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.templating import Templates

_SECTION_HEADING = re.compile(r'<h2 id="([^"]+)">(?:<a [^>]*>)?([^<]*)')
#: A namespace with more functions than this gets a bar of letters.
_MAX_WITHOUT_LETTERS = 50


class Content(NamedTuple):
    """A rendered page, for a theme to frame."""

    html: str
    sidebar: Sidebar | None

    @property
    def sections(self) -> list[Link]:
        headings = _SECTION_HEADING.findall(self.html)
        return [Link(html.unescape(title), f"#{anchor}") for anchor, title in headings]


class ReferencePage(NamedTuple):
    folder: str
    title: str
    render: Callable[[], Content]
    #: Its name in a site's navigation, which lists only the indexes.
    nav_title: str = ""


class Reference:
    def __init__(
        self,
        api: PythonApi,
        settings: Settings,
        templates: Templates,
        history: History,
        *,
        home: str,
        index_name: str,
    ) -> None:
        """`home` is the folder of the home page. For `index_name`, see `Links`."""
        self.title = settings.docs.title or api.package
        self._package = api.package
        self._has_raw_ops = settings.stubs.raw_ops
        self._templates = templates
        self._home = home
        self._index_name = index_name
        self._ops = [
            op for op in api.ops.values() if op.names and (settings.docs.hidden or not op.is_hidden)
        ]
        self._op_folders = addresses.op_folders(op.name for op in self._ops)
        self._indexes = Indexes(api, self._ops)
        self._mentions = Mentions(api.package, self._ops)
        self._changes = Changes(history)
        self._op_pages = OpPages(api, settings, self._mentions, self._changes)

    def pages(self) -> Iterator[ReferencePage]:
        def page(
            folder: str, title: str, render: Callable[[str, Links], Content], nav_title: str = ""
        ) -> ReferencePage:
            return ReferencePage(
                folder, title, lambda: render(title, self._links_from(folder)), nav_title
            )

        yield page(self._home, self.title, self._home_page, "Overview")
        yield page(ALL_OPS, "Ops from A to Z", self._all_ops_page, "A to Z")
        for namespace in self._indexes.namespaces:
            yield page(
                python_folder(namespace),
                self._indexes.dotted(namespace),
                partial(self._namespace_page, namespace),
                "Hidden ops" if namespace == HIDDEN_NAMESPACE else "",
            )
        if self._indexes.deprecated:
            yield page(DEPRECATED, "Deprecated names", self._deprecated_page, "Deprecated")
        if self._changes.releases:
            yield page(CHANGES, "Changes", self._changes_page, "Changes")
        for release in self._changes.releases:
            name = release.name
            title = "Unreleased changes" if name == UNRELEASED else f"Changes in {name}"
            yield page(self._changes.folder(name), title, partial(self._release_page, release))
        for op in self._ops:
            yield page(self._op_folders[op.name], op.name, partial(self._op_page, op))

    def files(self) -> dict[str, Path | Callable[[], bytes]]:
        """Everything that no theme frames, by its path: the file to copy, or how to make it."""
        files: dict[str, Path | Callable[[], bytes]] = {
            addresses.SEARCH_INDEX: self.search_index,
            addresses.INVENTORY: self.inventory,
            f"{ASSETS}/math.ttf": _math_font(),
        }
        files |= {f"{ASSETS}/{path.name}": path for path in sorted((THEME / ASSETS).iterdir())}
        for function in self._indexes.functions:
            name = addresses.index_file(python_folder(function.name.path))
            files[name] = partial(self._redirect, function)
        return files

    def search_index(self, others: Iterable[SearchEntry] = ()) -> bytes:
        entries = reference_entries(self._indexes, self._links_from(""))
        return search_index(self._package, [*entries, *others])

    def inventory(self) -> bytes:
        return inventory(self._indexes, self._links_from(""))

    def _links_from(self, folder: str) -> Links:
        return Links(addresses.way_up(folder), self._index_name, self._op_folders)

    def _redirect(self, function: Function) -> bytes:
        url = self._links_from(python_folder(function.name.path)).to_op(function.op)
        template = "docs/redirect.html.jinja"
        return self._templates.render(template, name=function.op.name, url=url).encode()

    def _home_page(self, title: str, links: Links) -> Content:
        hidden_count = sum(op.is_hidden for op in self._ops)
        return self._render(
            "home",
            title,
            links,
            namespaces=self._indexes.public_namespaces(links),
            public_count=len(self._ops) - hidden_count,
            hidden_count=hidden_count,
            deprecated_count=len(self._indexes.deprecated),
        )

    def _all_ops_page(self, title: str, links: Links) -> Content:
        entries = self._indexes.all_ops(links)
        return self._render(
            "all_ops",
            title,
            links,
            sections=by_letter(entries, "ops"),
            removed_count=sum(entry.is_removed for entry in entries),
            public=by_letter((entry for entry in entries if not entry.is_hidden), "ops"),
            hidden=by_letter((entry for entry in entries if entry.is_hidden), "hidden"),
        )

    def _namespace_page(self, namespace: Namespace, title: str, links: Links) -> Content:
        entries = self._indexes.functions_in(namespace, links)
        return self._render(
            "namespace",
            title,
            links,
            neighbours_of_namespace(namespace, self._indexes, links),
            is_hidden=namespace == HIDDEN_NAMESPACE,
            is_deprecated=self._indexes.is_deprecated(namespace),
            namespaces=self._indexes.children(namespace, links),
            entries=entries,
            sections=by_letter(entries, "functions") if len(entries) > _MAX_WITHOUT_LETTERS else [],
        )

    def _deprecated_page(self, title: str, links: Links) -> Content:
        return self._render(
            "deprecated",
            title,
            links,
            public=self._indexes.deprecated_names(links, self._mentions, hidden=False),
            hidden=self._indexes.deprecated_names(links, self._mentions, hidden=True),
        )

    def _changes_page(self, title: str, links: Links) -> Content:
        releases = [self._changes.view(release, links) for release in self._changes.releases]
        return self._render("changes", title, links, releases=releases)

    def _release_page(self, release: Release, title: str, links: Links) -> Content:
        neighbours = self._changes.neighbours(release, links)
        view = self._changes.view(release, links)
        return self._render("release", title, links, neighbours, release=view)

    def _op_page(self, op: PythonOp, title: str, links: Links) -> Content:
        neighbours = neighbours_of_op(op, self._indexes, links)
        return self._render("op", title, links, neighbours, op=self._op_pages.view(op, links))

    def _render(
        self,
        template: str,
        title: str,
        links: Links,
        neighbours: Neighbours | None = None,
        /,
        **variables: object,
    ) -> Content:
        neighbours = neighbours or Neighbours()
        has_hidden = HIDDEN_NAMESPACE in self._indexes.namespaces
        page = PageView(
            title=title,
            package=self._package,
            root=links.root,
            index_name=self._index_name,
            home_url=links.to(self._home),
            all_ops_url=links.to(ALL_OPS),
            deprecated_url=links.to(DEPRECATED) if self._indexes.deprecated else "",
            hidden_url=links.to(python_folder(HIDDEN_NAMESPACE)) if has_hidden else "",
            changes_url=links.to(CHANGES) if self._changes.releases else "",
            has_raw_ops=self._has_raw_ops,
            previous=neighbours.previous,
            next=neighbours.next,
        )
        rendered = self._templates.render(f"docs/{template}.html.jinja", page=page, **variables)
        return Content(rendered, neighbours.sidebar)


def _math_font() -> Path:
    """The font that `ziamath` ships, found without the time that importing it takes."""
    package = find_spec("ziamath")
    if package is None or package.origin is None:
        raise RunError("the site's math font is missing", "install the package ziamath")
    return Path(package.origin).parent / "fonts" / "STIXTwoMath-Regular.ttf"
