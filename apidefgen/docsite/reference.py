"""All the pages and files of an API's reference. It knows nothing of MkDocs."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from apidefgen import rules
from apidefgen.config.settings import Settings
from apidefgen.diagnostics import Diagnostics
from apidefgen.docsite.addresses import (
    ALL_OPS,
    ASSETS,
    DEPRECATED,
    Links,
    op_folder,
    python_folder,
)
from apidefgen.docsite.indexes import Indexes
from apidefgen.docsite.inventory import inventory
from apidefgen.docsite.op_page import op_view
from apidefgen.docsite.search_index import search_index
from apidefgen.docsite.sources import Sources
from apidefgen.docsite.views import PageView
from apidefgen.resources import THEME
from apidefgen.targets.python import PythonApi, PythonOp
from apidefgen.targets.python.names import HIDDEN_MODULE
from apidefgen.templating import Templates

STYLE_SHEET = f"{ASSETS}/reference.css"
SCRIPT = f"{ASSETS}/reference.js"
_HIDDEN = (HIDDEN_MODULE,)


class ReferencePage(NamedTuple):
    folder: str
    title: str
    #: Gives the HTML of the page's content, for a theme to frame.
    render: Callable[[], str]
    #: Its name in a site's navigation, which lists only the indexes.
    nav_title: str = ""


class Reference:
    def __init__(self, api: PythonApi, settings: Settings, *, home: str, index_name: str) -> None:
        """`home` is the folder of the home page. For `index_name`, see `Links`."""
        self.title = settings.docs.title or api.package
        self._api = api
        self._home = home
        self._index_name = index_name
        self._ops = [
            op for op in api.ops.values() if op.names and (settings.docs.hidden or not op.is_hidden)
        ]
        _check_addresses(self._ops)
        self._indexes = Indexes(api, self._ops)
        self._sources = Sources(settings)
        self._templates = Templates(settings.templates)
        self._linkable = _linkable_names(api.package, self._ops)

    def pages(self) -> Iterator[ReferencePage]:
        yield self._page(self._home, self.title, "home", self._home_content, "Overview")
        yield self._page(ALL_OPS, "Ops from A to Z", "all_ops", self._all_ops_content, "A to Z")
        for path in self._indexes.namespaces:
            title, content = self._indexes.dotted(path), partial(self._namespace_content, path)
            nav_title = "Hidden ops" if path == _HIDDEN else ""
            yield self._page(python_folder(path), title, "namespace", content, nav_title)
        if self._indexes.deprecated:
            yield self._page(
                DEPRECATED, "Deprecated names", "deprecated", self._deprecated_content, "Deprecated"
            )
        for op in self._ops:
            yield self._page(op_folder(op), op.name, "op", partial(self._op_content, op))

    def files(self) -> dict[str, bytes | Path]:
        """Everything that no theme frames, by its path: its content, or the file to copy."""
        package = self._api.package
        font = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
        files: dict[str, bytes | Path] = {
            STYLE_SHEET: THEME / STYLE_SHEET,
            SCRIPT: THEME / SCRIPT,
            f"{ASSETS}/math.ttf": Path(str(font)),
            f"{ASSETS}/search-index.js": search_index(package, self._ops),
            "objects.inv": inventory(package, self._indexes, Links("", self._index_name)),
        }
        for name, op in self._indexes.functions:
            folder = python_folder(name.path)
            url = Links(folder, self._index_name).to(op_folder(op))
            redirect = self._templates.render("docs/redirect.html.jinja", name=op.name, url=url)
            files[f"{folder}/index.html"] = redirect.encode()
        return files

    def _page(
        self,
        folder: str,
        title: str,
        template: str,
        content: Callable[[Links], dict[str, object]],
        nav_title: str = "",
    ) -> ReferencePage:
        def render() -> str:
            links = Links(folder, self._index_name)
            has_hidden = _HIDDEN in self._indexes.namespaces
            page = PageView(
                title=title,
                package=self._api.package,
                root=links.root,
                index_name=self._index_name,
                home_url=links.to(self._home),
                all_ops_url=links.to(ALL_OPS),
                deprecated_url=links.to(DEPRECATED) if self._indexes.deprecated else "",
                hidden_url=links.to(python_folder(_HIDDEN)) if has_hidden else "",
            )
            return self._templates.render(
                f"docs/{template}.html.jinja", page=page, **content(links)
            )

        return ReferencePage(folder, title, render, nav_title)

    def _home_content(self, links: Links) -> dict[str, object]:
        hidden = sum(op.is_hidden for op in self._ops)
        return {
            "namespaces": self._indexes.public_namespaces(links),
            "public_count": len(self._ops) - hidden,
            "hidden_count": hidden,
            "deprecated_count": len(self._indexes.deprecated),
        }

    def _all_ops_content(self, links: Links) -> dict[str, object]:
        return {
            "public": self._indexes.by_letter(links, hidden=False),
            "hidden": self._indexes.by_letter(links, hidden=True),
        }

    def _namespace_content(self, path: tuple[str, ...], links: Links) -> dict[str, object]:
        return {
            "is_hidden": path == _HIDDEN,
            "namespaces": self._indexes.children(path, links),
            "entries": self._indexes.functions_in(path, links),
        }

    def _deprecated_content(self, links: Links) -> dict[str, object]:
        return {
            "public": self._indexes.deprecated_names(links, hidden=False),
            "hidden": self._indexes.deprecated_names(links, hidden=True),
        }

    def _op_content(self, op: PythonOp, links: Links) -> dict[str, object]:
        return {"op": op_view(op, self._api, links, self._sources, self._linkable.get)}


def _linkable_names(package: str, ops: list[PythonOp]) -> dict[str, PythonOp]:
    """A bare `size` or `shape` is far more often a word of the text than the function."""
    names = {}
    for op in ops:
        spellings = [endpoint.name for endpoint in op.resolved.endpoints]
        spellings += [f"{prefix}{name}" for name in op.names for prefix in ("", f"{package}.")]
        names.update({each: op for each in spellings if "." in each or not each.islower()})
    return names | {op.name: op for op in ops}


def _check_addresses(ops: list[PythonOp]) -> None:
    diagnostics = Diagnostics()
    owners: dict[str, PythonOp] = {}
    for op in ops:
        other = owners.setdefault(op_folder(op), op)
        if other is not op:
            diagnostics.report(
                rules.ENDPOINT_COLLISION,
                op.resolved.op_def.place,
                f"{op.name} and {other.name} would both have the page {op_folder(op)}/",
                op=op.name,
                suggestion="skip or exclude one of them",
                other_place=other.resolved.op_def.place,
            )
    diagnostics.raise_errors()
