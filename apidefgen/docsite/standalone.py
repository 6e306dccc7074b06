"""Builds a whole site in memory, with no MkDocs config from the user."""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mkdocs.commands.build import build
from mkdocs.config.base import LegacyConfig, load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation

from apidefgen.config.settings import Settings
from apidefgen.docsite.mkdocs_site import MkDocsSite
from apidefgen.resources import THEME
from apidefgen.targets.python import PythonApi


class _Collector(BasePlugin[LegacyConfig]):
    """Adds the reference, and keeps all that MkDocs would write."""

    def __init__(self, site: MkDocsSite, on_page: Callable[[int], None]) -> None:
        self._site = site
        self._on_page = on_page
        self.output: dict[str, bytes] = {}

    def on_config(self, config: MkDocsConfig) -> None:
        self._site.configure(config)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        self._site.add_files(files, config)
        pages = files.documentation_pages()
        for file in files:
            if not file.is_documentation_page():
                self.output[file.dest_uri] = file.content_bytes
        config.theme.static_templates.clear()  # A sitemap needs the site's address, and a date.
        return Files(pages)

    def on_nav(self, nav: Navigation, /, **_: Any) -> None:
        self._site.add_to_nav(nav)

    def on_page_content(self, html: str, /, **_: Any) -> None:
        self._on_page(self._site.page_count)

    def on_post_page(self, output: str, /, *, page: Any, **_: Any) -> str:
        self.output[page.file.dest_uri] = output.encode()
        page.content = ""
        return ""  # MkDocs writes no empty page.


def render_site(
    api: PythonApi, settings: Settings, on_page: Callable[[int], None] | None = None
) -> dict[str, bytes]:
    """The site's files by relative path. `on_page` gets the number of pages in all."""
    collector = _Collector(MkDocsSite(api, settings), on_page or (lambda _: None))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").mkdir()
        config = load_config(
            io.StringIO(),
            site_name=settings.docs.title or api.package,
            docs_dir=f"{folder}/docs",
            site_dir=f"{folder}/site",
            theme={"name": None, "custom_dir": str(THEME)},
            # Links name `index.html`, so that the site also works from `file://`.
            use_directory_urls=False,
            plugins=[],
            strict=True,
        )
        config.plugins["apidefgen"] = collector
        build(config)
    return dict(sorted(collector.output.items()))
