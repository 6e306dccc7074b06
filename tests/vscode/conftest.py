import os
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.docsite.browsers import QUIET
from tests.support import ROOT
from tests.vscode.window import Window, code_server

# Only a failing test waits this long.
TIMEOUT_MILLISECONDS = 90_000
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Return the home folder of code-server. Its `bin` is on the server's PATH."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def vscode(home):
    """Start code-server and Chromium, and yield a function that opens a folder in a new window."""
    if not (os.environ.get("CODE_SERVER") and shutil.which("chromium")):
        pytest.skip("run .ci/vscode, which builds the extension and installs code-server")
    vsix = ROOT / "build/apidefgen.vsix"
    with code_server(os.environ["CODE_SERVER"], home, vsix) as url, sync_playwright() as playwright:
        expect.set_options(timeout=TIMEOUT_MILLISECONDS)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[*QUIET, ONLY_LOOPBACK]
        )

        def open_window(folder):
            page = browser.new_page(viewport={"width": 1200, "height": 640})
            page.set_default_timeout(TIMEOUT_MILLISECONDS)
            return Window(page, url, folder)

        yield open_window


@pytest.fixture
def example(tmp_path):
    folder = tmp_path / "example"
    shutil.copytree(ROOT / "api_defs", folder / "api_defs")
    shutil.copy(ROOT / "apidefgen.yaml", folder)
    return folder


@pytest.fixture
def window(vscode, example, tmp_path):
    """Open a copy of the example, and fail if it shows an unexpected error or warning.

    A screenshot of the window's last state is left in `tmp_path`.
    """
    opened = vscode(example)
    yield opened
    opened.page.screenshot(path=tmp_path / "last.png")
    complaints = opened.complaints()
    opened.page.context.close()
    assert complaints == []


@pytest.fixture
def install(tmp_path):
    """Return a function that puts an `apidefgen` in a folder. Each logs that folder when run."""
    programs = []

    def install_in(folder):
        folder.mkdir(parents=True, exist_ok=True)
        programs.append(Path(folder, "apidefgen"))
        programs[-1].write_text(
            f"#!/bin/sh\necho '{folder}' >> '{tmp_path}/started'\n"
            f"PYTHONPATH='{ROOT}' exec '{sys.executable}' -m apidefgen \"$@\"\n"
        )
        programs[-1].chmod(0o755)

    yield install_in
    for program in programs:
        program.unlink()
