"""The MkDocs plugin: `plugins: [apidefgen]` adds the op reference to a site."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page

from apidefgen.changes.history import load_histories
from apidefgen.config.settings import CONFIG_NAME, find_config
from apidefgen.diagnostics import InputError, in_file_order
from apidefgen.docsite.mkdocs_site import MkDocsSite
from apidefgen.errors import RunError
from apidefgen.project.loading import load_project, read_settings
from apidefgen.report.terminal import format_diagnostic, printable

_I18N = "i18n"
_log = get_plugin_logger("apidefgen")


class _Options(Config):
    """The plugin's keys in `mkdocs.yml`."""

    #: Relative to mkdocs.yml. By default, the nearest config in its folder or above.
    config = config_options.Optional(config_options.File(exists=True))
    #: The folder of the site under which the reference goes.
    path = config_options.Type(str, default="")


class ApiDefGenPlugin(BasePlugin[_Options]):
    """Loads the project, and passes MkDocs' events on to `MkDocsSite`."""

    def on_config(self, config: MkDocsConfig) -> None:
        path = PurePosixPath(self.config.path.strip("/"))
        if ".." in path.parts:
            raise PluginError("the apidefgen plugin's 'path' must be a folder within the site")
        start = Path(os.path.abspath(config.config_file_path)).parent
        config_file = Path(self.config.config) if self.config.config else find_config(start)
        if config_file is None:
            raise PluginError(f"no {CONFIG_NAME} in {start} or above: name one with 'config'")
        with _as_plugin_error():
            project = load_project(read_settings(config_file))
            project.diagnostics.raise_errors()
            histories = load_histories(project)
        for found in in_file_order(project.diagnostics):
            _log.warning(format_diagnostic(found))
        self._watched = project.settings.watched_paths
        self._site = MkDocsSite(project, histories, "/".join(path.parts))
        self._site.configure(config)

    def _add_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        if _I18N not in config.plugins:
            with _as_plugin_error():
                self._site.add_files(files, config)

    @event_priority(-110)
    def _add_files_after_i18n(self, files: Files, /, *, config: MkDocsConfig) -> None:
        """Add our files after mkdocs-static-i18n runs, because it fails on generated files."""
        if _I18N in config.plugins:
            i18n: Any = config.plugins[_I18N]
            folder = "" if i18n.is_default_language_build else i18n.current_language
            with _as_plugin_error():
                self._site.add_files(files, config, folder)

    on_files = CombinedEvent(_add_files, _add_files_after_i18n)

    def on_nav(self, nav: Navigation, /, **_: Any) -> None:
        self._site.add_to_nav(nav)

    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        return self._site.index_page(html, page)

    @event_priority(-50)  # After mkdocstrings has written its inventory.
    def on_env(self, *_: Any, **__: Any) -> None:
        self._site.finish_files()

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        for path in self._watched:
            server.watch(str(path))


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    """Turn our errors into the kind that MkDocs prints without a traceback."""
    try:
        yield
    except InputError as error:
        raise PluginError("\n".join(map(format_diagnostic, error.diagnostics))) from None
    except RunError as error:
        raise PluginError(printable(error)) from None
