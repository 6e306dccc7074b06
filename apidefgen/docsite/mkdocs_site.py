"""Adds a reference to a MkDocs build, under any theme."""

import html
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure import StructureItem
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

from apidefgen.config.settings import Settings
from apidefgen.docsite.reference import SCRIPT, STYLE_SHEET, Reference, ReferencePage
from apidefgen.targets.python import PythonApi

_SECTION_HEADING = re.compile(r'<h2 id="([^"]+)">(?:<a [^>]*>)?([^<]*)')
_ANCHOR = re.compile(r'<\w+ id="([^"]+)"')


class _RenderedPage(Page):
    """Brings its own HTML, and so also the contents and anchors that MkDocs would derive."""

    def __init__(self, source: ReferencePage, file: File, config: MkDocsConfig) -> None:
        super().__init__(source.nav_title or source.title, file, config)
        self._source = source

    def render(self, config: MkDocsConfig, files: Files) -> None:
        self.meta["title"] = self._source.title
        self.content = self._source.render()
        sections: list[Any] = [
            {"level": 2, "id": anchor, "name": html.unescape(name), "children": []}
            for anchor, name in _SECTION_HEADING.findall(self.content)
        ]
        self.toc = get_toc(sections)
        self.present_anchor_ids = set(_ANCHOR.findall(self.content))


class MkDocsSite:
    """The steps of the plugin, in the order of MkDocs' events."""

    def __init__(self, api: PythonApi, settings: Settings, path: str = "") -> None:
        """`path` is the folder of the site under which the reference goes."""
        self._api = api
        self._settings = settings
        self._path = path
        self._in_nav: list[_RenderedPage] = []
        self.page_count = 0

    def _within(self, *parts: str) -> str:
        return posixpath.join(self._path, *parts)

    def configure(self, config: MkDocsConfig) -> None:
        if self._within(STYLE_SHEET) not in config.extra_css:
            config.extra_css.append(self._within(STYLE_SHEET))
            config.extra_javascript.append(self._within(SCRIPT))

    def add_files(self, files: Files, config: MkDocsConfig) -> None:
        taken = {file.dest_uri: file for file in files if file.inclusion.is_included()}
        home = "reference" if self._within("index.html") in taken else ""
        index_name = "" if config.use_directory_urls else "index.html"
        reference = Reference(self._api, self._settings, home=home, index_name=index_name)
        config.extra["apidefgen"] = {"root": self._within(""), "index_name": index_name}
        for file in self._files(reference, config):
            if other := taken.get(file.dest_uri):
                if other.abs_src_path == file.abs_src_path or file.name == "objects":
                    continue  # Our own theme's copy, or an inventory that the site has already.
                raise PluginError(
                    f"{other.src_uri} is where the op reference has a file: "
                    "give the apidefgen plugin a 'path' of its own"
                )
            files.append(file)

    def _files(self, reference: Reference, config: MkDocsConfig) -> Iterator[File]:
        def new_file(name: str, **content: Any) -> File:
            # A theme that wrote every op into every page's nav would be quadratic.
            inclusion = InclusionLevel.NOT_IN_NAV
            return File.generated(config, self._within(name), inclusion=inclusion, **content)

        for source in reference.pages():
            file = new_file(posixpath.join(source.folder, "index.md"), content="")
            page = _RenderedPage(source, file, config)
            self.page_count += 1
            if source.nav_title:
                self._in_nav.append(page)
            yield file
        for name, content in reference.files().items():
            if isinstance(content, bytes):
                yield new_file(name, content=content)
            else:
                yield new_file(name, abs_src_path=str(content))

    def add_to_nav(self, nav: Navigation) -> None:
        if any(page is listed for page in self._in_nav for listed in nav.pages):
            return  # The site's own nav places them.
        items: list[StructureItem] = list(self._in_nav)
        section = Section("Reference", items)
        for page in self._in_nav:
            page.parent = section
        nav.items.append(section)
        if nav.homepage is None and self._in_nav[0].file.src_uri == "index.md":
            nav.homepage = self._in_nav[0]
