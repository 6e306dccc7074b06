"""`apidefgen serve`, as a process, while its files are edited."""

import shutil
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.support import SUB, api_def, op

pytestmark = pytest.mark.timeout(120)


def summary(text, *fields):
    return api_def("Sub", f'summary: "{text}"', *fields)


class Server:
    def __init__(self, process, port):
        self._process = process
        self.url = f"http://127.0.0.1:{port}"

    def get(self, path="/ops/sub/"):
        """The status and the text."""
        try:
            response = build_opener(ProxyHandler({})).open(self.url + path)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def wait_for(self, message):
        assert any(message in line for line in self._process.stderr)

    def wait_until(self, text, path="/ops/sub/"):
        """Follows the rebuilds until a page has the text. One save may cause several."""
        while text not in self.get(path)[1]:
            assert self._process.stderr.readline()


@pytest.fixture
def server(workspace):
    workspace.project(SUB, summary("First."), config="templates: mine")
    workspace.write("mine/docs/home.html.jinja", "Mine")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "apidefgen", "serve", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            running = Server(process, port)
            running.wait_for(f"Serving on {running.url}/")
            yield running
        finally:
            process.terminate()


def test_a_port_that_is_taken(workspace):
    workspace.project(SUB)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in workspace.run("serve", "--port", taken.getsockname()[1], code=2).stderr


def test_it_serves_what_generate_writes_and_nothing_else(workspace, server):
    workspace.run("generate", "docs")
    for name in ("ops/sub/index.html", "objects.inv", "assets/apidefgen/search-index.js"):
        with build_opener(ProxyHandler({})).open(f"{server.url}/{name}") as response:
            assert response.read().startswith((workspace.path / "build/site" / name).read_bytes())
    assert server.get("/ops/sub") == server.get("/ops/sub/")
    assert server.get("/apidefgen.yaml")[0] == 404


def test_layers_that_come_and_go(workspace, server):
    workspace.write("apidefgen.yaml", "ops: ops.pbtxt\nlayers: [layer0, later]")
    server.wait_until("no such file or folder: later")
    workspace.write("later/defs.pbtxt", summary("Added."))
    server.wait_until("Added.")
    shutil.rmtree("later")
    server.wait_until("no such file or folder: later")
    workspace.write("later/defs.pbtxt", summary("Restored."))
    server.wait_until("Restored.")
    workspace.write("later/defs.pbtxt", summary("Edited again."))
    server.wait_until("Edited again.")


def test_a_broken_config_is_shown_until_it_is_mended(workspace, server):
    workspace.write("apidefgen.yaml", "ops: ops.pbtxt\nlayer: [layer0]")
    server.wait_for("Still serving")
    workspace.write("layer0/defs.pbtxt", summary("Meanwhile."))
    server.wait_for("Still serving")
    assert "apidefgen.yaml:2:1" in server.get()[1]
    workspace.write("apidefgen.yaml", "ops: ops.pbtxt\nlayers: [layer0]")
    server.wait_until("Meanwhile.")
    assert "apidefgen.yaml:2:1" not in server.get()[1]


def test_the_history_follows_too(workspace, server):
    workspace.write("old.pbtxt", op("Gone"))
    releases = "releases: [{name: first, ops: old.pbtxt}]"
    workspace.write("apidefgen.yaml", f"ops: ops.pbtxt\nlayers: [layer0]\n{releases}")
    server.wait_until("the next release")
    workspace.write("old.pbtxt", SUB)
    server.wait_until("Page not found", "/changes/unreleased/")


def test_templates_are_followed(workspace, server):
    assert "Mine" in server.get("/")[1]
    workspace.write("mine/docs/home.html.jinja", "{{ nonsense }}")
    server.wait_until("home.html.jinja:1", "/")
    workspace.write("mine/docs/home.html.jinja", "Mended")
    server.wait_until("Mended", "/")


def test_an_open_page_follows_saves_mistakes_and_its_own_absence(workspace, server, visit):
    page = visit(f"{server.url}/ops/sub/")
    workspace.write("layer0/defs.pbtxt", summary("Second."))
    expect(page.locator(".adg-summary")).to_have_text("Second.")

    workspace.write("layer0/defs.pbtxt", summary("Third.", 'in_arg { name: "<b>" }'))
    expect(page.get_by_role("alert")).to_contain_text("Sub has no input '<b>'")
    expect(page.locator(".adg-summary")).to_have_text("Second.")

    workspace.write("layer0/defs.pbtxt", summary("Gone.", "visibility: SKIP"))
    expect(page.locator("main h1")).to_have_text("Page not found")
    workspace.write("layer0/defs.pbtxt", "op {")
    expect(page.locator("main h1")).to_have_text("Page not found")
    expect(page.get_by_role("alert")).to_contain_text("defs.pbtxt:1:")

    workspace.write("layer0/defs.pbtxt", summary("Back."))
    expect(page.locator(".adg-summary")).to_have_text("Back.")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_page_whose_reload_is_cancelled_tries_again(workspace, server, visit):
    page = visit(f"{server.url}/ops/sub/")
    page.route("**/ops/sub/", lambda route: route.fulfill(status=204), times=1)
    workspace.write("saved.pbtxt", summary("Second.")).replace("layer0/defs.pbtxt")
    expect(page.locator(".adg-summary")).to_have_text("Second.")
