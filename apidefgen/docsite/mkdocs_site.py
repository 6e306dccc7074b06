"""Adds a reference to a MkDocs build, under any theme."""

import html
import posixpath
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure import StructureItem
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

from apidefgen.changes.notes import History
from apidefgen.docsite import own_pages
from apidefgen.docsite.addresses import (
    INVENTORY,
    SCRIPTS,
    SEARCH_INDEX,
    STYLE_SHEETS,
    index_file,
    path_to_root,
)
from apidefgen.docsite.inventory import merge_inventories
from apidefgen.docsite.reference import Reference, ReferencePage
from apidefgen.docsite.search_index import SearchEntry
from apidefgen.project.loading import Project
from apidefgen.templating import Templates

_NO_JEKYLL = ".nojekyll"


class _RenderedPage(Page):
    """A page whose HTML, table of contents and anchors come from us, and not from Markdown."""

    def __init__(self, source: ReferencePage, file: File, config: MkDocsConfig) -> None:
        super().__init__(source.nav_title or source.title, file, config)
        self._source = source

    def render(self, config: MkDocsConfig, files: Files) -> None:
        content = self._source.render()
        self.content = content.html
        self.meta["title"] = self._source.title
        self.meta["apidefgen"] = {"sidebar": content.sidebar}
        sections: list[Any] = []
        for title, anchor, is_nested in content.sections:
            item = {
                "level": 2 + is_nested,
                "id": anchor,
                "name": html.escape(title),
                "children": [],
            }
            (sections[-1]["children"] if is_nested and sections else sections).append(item)
        self.toc = get_toc(sections)
        self.present_anchor_ids = own_pages.anchors_in(self.content)


class MkDocsSite:
    """The steps of the plugin, in the order of MkDocs' events."""

    def __init__(self, project: Project, histories: Mapping[str, History], path: str = "") -> None:
        """Prepare a reference that will be added to a MkDocs site, in the folder `path`."""
        self._project = project
        self._histories = histories
        self._path = path
        #: The folder of a translation, within the site.
        self._language_folder = ""
        self._in_nav: list[_RenderedPage] = []
        self._files: dict[str, File] = {}
        #: Parts of the site's own pages. Our search covers them if the site has none of its own.
        self._sections: list[SearchEntry] | None = None

    def _source_path(self, name: str) -> str:
        return posixpath.join(self._path, name)

    def _site_path(self, name: str) -> str:
        return posixpath.join(self._language_folder, self._path, name)

    def configure(self, config: MkDocsConfig) -> None:
        """Add our styles and scripts to the config."""
        if self._source_path(STYLE_SHEETS[0]) not in config.extra_css:
            config.extra_css.extend(map(self._source_path, STYLE_SHEETS))
            config.extra_javascript.extend(map(self._source_path, SCRIPTS))
        if not any(name.endswith("search") for name in config.plugins):
            self._sections = []

    def add_files(self, files: Files, config: MkDocsConfig, language_folder: str = "") -> None:
        """Add the reference's files to a build, or to one of its translations."""
        self._language_folder = language_folder
        taken = {file.dest_uri: file for file in files if file.inclusion.is_included()}
        index_name = "" if config.use_directory_urls else "index.html"
        root = self._site_path("")
        own_folders = {
            name.removeprefix(root).partition("/")[0] for name in taken if name.startswith(root)
        }
        self._reference = Reference(
            self._project,
            Templates(self._project.settings.templates),
            self._histories,
            home="reference" if self._site_path("index.html") in taken else "",
            index_name=index_name,
            taken_folders=own_folders,
        )
        config.extra["apidefgen"] = {
            "root": root,
            "index_name": index_name,
            "label": self._reference.search_label if self._sections is None else "Search",
        }
        self._make_files(config)
        for name, file in self._files.items():
            other = taken.get(file.dest_uri)
            if other is None:
                files.append(file)
            elif name == INVENTORY:
                self._files[name] = other  # Ours is added to it later.
            elif other.abs_src_path != file.abs_src_path:  # It is not our own theme's copy.
                raise PluginError(
                    f"the op reference needs the address of {other.src_uri}: "
                    "give the apidefgen plugin a 'path' of its own"
                )
        if _NO_JEKYLL not in taken:
            # Without it, GitHub Pages leaves out folders such as `python/_internal`.
            included = InclusionLevel.INCLUDED  # By default, MkDocs leaves out such names.
            files.append(File.generated(config, _NO_JEKYLL, content=b"", inclusion=included))

    def _make_files(self, config: MkDocsConfig) -> None:
        def add(name: str, **content: Any) -> File:
            # A theme that wrote every op into every page's nav would be quadratic.
            inclusion = InclusionLevel.NOT_IN_NAV
            file = File.generated(config, self._source_path(name), inclusion=inclusion, **content)
            file.dest_uri = posixpath.join(self._language_folder, file.dest_uri)
            self._files[name] = file
            return file

        for source in self._reference.pages():
            file = add(index_file(source.folder, "index.md"), content="")
            page = _RenderedPage(source, file, config)
            if source.nav_title:
                self._in_nav.append(page)
        for name, content in self._reference.files().items():
            if isinstance(content, Path):
                add(name, abs_src_path=str(content))
            else:
                add(name, content=b"" if name in (SEARCH_INDEX, INVENTORY) else content())

    def add_to_nav(self, nav: Navigation) -> None:
        """List the reference's indexes in a section of the navigation."""
        if any(page is listed for page in self._in_nav for listed in nav.pages):
            return  # The site's own nav already lists them.
        items: list[StructureItem] = list(self._in_nav)
        section = Section("Reference", items)
        for page in self._in_nav:
            page.parent = section
        nav.items.append(section)
        if nav.homepage is None and self._in_nav[0].file.src_uri == "index.md":
            nav.homepage = self._in_nav[0]

    def index_page(self, content: str, page: Page) -> str:
        """Add one of the site's own pages to our search, and return its HTML with row anchors."""
        if self._sections is None or isinstance(page, _RenderedPage):
            return content
        content = own_pages.with_row_anchors(content)
        page.present_anchor_ids = own_pages.anchors_in(content) | (page.present_anchor_ids or set())
        url = path_to_root(self._site_path("").rstrip("/")) + page.url
        self._sections += own_pages.section_entries(content, url or "./", str(page.title))
        return content

    def finish_files(self) -> None:
        """Fill in the files that depend on the site's own pages, after those are rendered."""
        self._files[SEARCH_INDEX].content_bytes = self._reference.search_index(self._sections or ())
        file = self._files[INVENTORY]
        inventory = self._reference.inventory()
        # The site's own inventory is among its sources, or mkdocstrings has just written it.
        theirs, written = file.content_bytes, Path(file.abs_dest_path)
        if not theirs and written.is_file():
            theirs = written.read_bytes()
        if theirs:
            try:
                inventory = merge_inventories(theirs, inventory)
            except zlib.error:
                message = f"cannot add the ops to {file.dest_uri}: it is not a Sphinx inventory"
                raise PluginError(message) from None
        file.content_bytes = inventory
