import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import SUB, api_def


@pytest.mark.timeout(120)
def test_a_saved_file_is_served_and_a_broken_one_keeps_the_last_site(workspace):
    workspace.project(SUB, api_def("Sub", 'summary: "First."'))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
        assert "--port" in workspace.run("serve", "--port", port, code=2).stderr
    command = [sys.executable, "-m", "apidefgen", "serve", "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:

        def page_after(message):
            assert any(message in line for line in server.stderr)
            return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/ops/sub/").read()

        try:
            assert b"livereload" in page_after("Serving on http://127.0.0.1:")
            workspace.write("layer0/defs.pbtxt", api_def("Sub", 'summary: "Second edit."'))
            assert b"Second edit." in page_after("Rebuilt")
            workspace.write("layer0/defs.pbtxt", "op {")
            assert b"Second edit." in page_after("Still serving")
        finally:
            server.send_signal(signal.SIGTERM)
