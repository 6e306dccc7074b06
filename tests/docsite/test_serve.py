"""`apidefgen serve`, as a process, while its files are edited."""

import os
import re
import shutil
import socket
import struct
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tests.support import SUB, api_def, op

pytestmark = pytest.mark.timeout(120)


def summary(text, *fields):
    return api_def("Sub", f'summary: "{text}"', *fields)


class Server:
    def __init__(self, process):
        self._process = process
        self.printed = ""
        self.wait_for("Serving on")
        self.port = int(re.search(r"(?m)^Serving on http://127.0.0.1:(\d+)/", self.printed)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def send(self, path="/", host="localhost"):
        """Send a request as it is written, and return its connection."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        return connection

    def get(self, path="/ops/sub/"):
        """Return the status and the text."""
        try:
            response = build_opener(ProxyHandler({})).open(self.url + path)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    def wait_for(self, message):
        while message not in self._read_line():
            pass

    def _read_line(self):
        line = self._process.stderr.readline()
        self.printed += line
        assert line, self.printed
        return line

    def wait_until(self, text, path="/ops/sub/"):
        """Follow the rebuilds until a page has the text. One save may cause several."""
        while text not in self.get(path)[1]:
            self._read_line()


def status_of(connection):
    with connection, connection.makefile("rb") as response:
        return int(response.read().split()[1])


@contextmanager
def serving(folder="."):
    command = [sys.executable, "-m", "apidefgen", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            running = Server(process)
            yield running
        finally:
            process.terminate()
        assert "Traceback" not in running.printed + process.stderr.read()


@pytest.fixture
def server(workspace):
    workspace.project(SUB, summary("First."), config="templates: mine")
    workspace.write("mine/docs/home.html.jinja", "Mine")
    with serving() as running:
        yield running


def test_a_port_that_is_taken(workspace):
    workspace.project(SUB)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in workspace.run("serve", "--port", taken.getsockname()[1], code=2).stderr


@pytest.mark.parametrize(
    ("file", "mistake", "error"),
    [
        ("layer0/defs.pbtxt", "op {", "defs.pbtxt:1:"),
        ("apidefgen.yaml", "ops: ops.pbtxt\nlayer: [layer0]", "apidefgen.yaml:2:1"),
        ("apidefgen.yaml", "ops: opps.pbtxt", "opps.pbtxt"),
    ],
)
def test_it_waits_for_the_fix_of_an_error_at_the_start(workspace, visit, file, mistake, error):
    workspace.project(SUB, summary("Fixed."))
    right = (workspace.path / file).read_text("utf-8")
    workspace.write(file, mistake)
    with serving() as server:
        assert error in server.printed
        page = visit(f"{server.url}/ops/sub/")
        expect(page.get_by_role("alert")).to_contain_text(error)
        workspace.write(file, right)
        expect(page.locator(".adg-summary")).to_have_text("Fixed.")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_it_exits_if_a_flag_names_a_missing_file(workspace):
    assert "opps.pbtxt" in workspace.run("serve", "--ops", "opps.pbtxt", code=2).stderr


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


def test_a_broken_config_is_shown_until_it_is_fixed(workspace, server):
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
    workspace.write("mine/docs/home.html.jinja", "Fixed")
    server.wait_until("Fixed", "/")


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


def test_it_answers_only_requests_for_a_loopback_name(server):
    for host in ("localhost", "LOCALHOST:9000", "docs.localhost", "127.0.0.1:1", "[::1]:8000"):
        assert status_of(server.send(host=host)) == 200, host
    for host in ("", "example.org", "localhost.example.org", "127.0.0.1.example.org:8000"):
        assert status_of(server.send(host=host)) == 403, host


def test_bad_reset_and_parallel_requests(server):
    assert status_of(server.send("http://[x/")) == 400
    for request in (b"", b"GET / HT", b"GET /ops/ HTTP/1.1\r\nHost: localhost\r\n\r\n"):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.sendall(request)
    with ExitStack() as stack:
        connections = [stack.enter_context(server.send("/ops/sub/")) for _ in range(200)]
        assert list(map(status_of, connections)) == [200] * 200


def test_it_recovers_when_inputs_are_missing_or_unreadable_for_a_moment(workspace):
    workspace.project(SUB, summary("First."), at="project")
    with serving("project") as server:
        os.rename("project/apidefgen.yaml", "aside.yaml")
        server.wait_until("no such config file")
        workspace.write("project/layer0/defs.pbtxt", summary("Checked out."))
        os.rename("aside.yaml", "project/apidefgen.yaml")
        server.wait_until("Checked out.")

        shutil.rmtree("project")
        server.wait_for("Still serving")
        assert server.get("/ops/")[0] == server.get()[0] == 200
        workspace.project(SUB, summary("Cloned again."), at="project")
        server.wait_until("Cloned again.")

        os.mkfifo("project/layer0/pipe.pbtxt")
        server.wait_until("pipe.pbtxt")
        os.remove("project/layer0/pipe.pbtxt")
        workspace.write("project/layer0/defs.pbtxt", summary("No pipe."))
        server.wait_until("No pipe.")


def test_it_notices_new_and_moved_tags(workspace, server):
    config = "releases: [{name: first, tag: v1}]"
    with_gone = workspace.project(SUB + op("Gone"), summary("S."), config=config).commit()
    workspace.project(SUB, summary("S."), config=config).commit()
    server.wait_until("git has no revision")
    workspace.git("tag", "v1", with_gone)
    server.wait_until("Removed.", "/changes/unreleased/")
    workspace.git("pack-refs", "--all")
    workspace.git("tag", "--force", "v1")
    server.wait_until("Page not found", "/changes/unreleased/")


def test_hand_written_modules_are_followed(workspace):
    def module(docstring):
        workspace.write("mine/extras.py", f'def halve(x):\n    """{docstring}"""\n')

    module("First.")
    workspace.project(SUB, summary("S."), config="stubs: {modules: mine}")
    with serving() as server:
        address = "/python/extras/halve/"
        assert "First." in server.get(address)[1]
        module("Second.")
        server.wait_until("Second.", address)
        module('Broken."""(')
        server.wait_until("extras.py:2", address)
        assert "Second." in server.get(address)[1]
        module("Third.")
        server.wait_until("Third.", address)


def test_findings_are_shown_on_their_page_and_printed_once(workspace, visit):
    old = api_def("Abs", 'summary: "Like `x."') + api_def("Old")
    workspace.project(SUB + op("Abs"), summary("First.") + old)
    with serving() as server:
        page = visit(f"{server.url}/ops/sub/")
        findings = page.get_by_role("log")
        expect(findings).to_have_count(0)
        assert "Old" in server.get("/")[1].partition("preview-findings")[2]

        workspace.write("layer0/defs.pbtxt", summary("So $x^{<b>$.") + api_def("Subb") + old)
        expect(findings).to_contain_text("[invalid-formula]")
        expect(findings).to_contain_text("So $x^{<b>$.")
        expect(findings).to_contain_text("Subb")
        expect(findings).not_to_contain_text("[stray-backtick]")
        expect(findings).not_to_contain_text("Old")
        assert "[stray-backtick]" in server.get("/ops/abs/")[1]
        server.wait_for("[stray-backtick]")

        workspace.write("layer0/defs.pbtxt", summary("Fixed.") + old)
        expect(page.locator(".adg-summary")).to_have_text("Fixed.")
        expect(findings).to_have_count(0)
        assert server.printed.count("[invalid-formula]") == 1
