"""Browsers, and built sites for them to visit."""

import http.server
import os
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.docsite.browsers import launch
from tests.support import ROOT, run_cli

# Only a failing test waits this long.
expect.set_options(timeout=30_000)


class Served(NamedTuple):
    folder: Path
    url: str


@pytest.fixture(scope="module", params=os.environ.get("APIDEFGEN_BROWSERS", "chromium").split())
def browser(request):
    with sync_playwright() as playwright:
        launched = launch(playwright, request.param)
        if not launched:
            pytest.skip(f"{request.param} is not installed")
        yield launched
        launched.close()


#: The options that an unpatched Firefox does not support.
CHROMIUM_ONLY = {"color_scheme", "permissions", "java_script_enabled"}


@pytest.fixture
def visit(browser):
    """Return a function that opens an address in a new profile. A script error fails the test."""
    contexts, errors = [], []

    def open_page(url, **options):
        if browser.browser_type.name == "firefox" and CHROMIUM_ONLY & set(options):
            pytest.skip(f"only Chromium can be given {', '.join(CHROMIUM_ONLY & set(options))}")
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@contextmanager
def _hosted(folder):
    """Serve a site under a path, with its own page for missing addresses, as hosts do."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            within = path.removeprefix("/sub/path")
            self.directory = str(folder)
            return super().translate_path(within if within != path else "/outside")

        def send_error(self, code, *_):
            page = folder / "404.html"
            body = page.read_bytes() if page.exists() else b""
            self.send_response(code)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield Served(folder, f"http://127.0.0.1:{server.server_port}/sub/path")
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def host():
    return _hosted


@pytest.fixture(scope="module")
def example_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "site"
    run_cli("generate", "docs", "--config", ROOT / "apidefgen.yaml", "--out", folder)
    with _hosted(folder) as served:
        yield served
