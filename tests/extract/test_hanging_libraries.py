"""`extract` ends, and cleans up, whatever a library does while it is loaded."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it looks at /proc")

# A Python that starts a grandchild and then waits, as it would in a library's constructor.
SLEEPER = """#!/bin/sh
echo '{"step": "load", "library": "'$4'"}' > "$2/status"
sleep 600 &
echo $$ $! > pids.new && mv pids.new pids
wait
"""
FORKS = """
#include <unistd.h>
#include "tensorflow/core/framework/op.h"
REGISTER_OP("Forked");
int continues = fork();
int sleeps = continues && !fork() && sleep(600);
"""


@pytest.fixture
def arguments(workspace):
    workspace.write("python", SLEEPER).chmod(0o755)
    workspace.write("slow.so", b"\x7fELF")
    return ["extract", "--library", "slow.so", "--python", "./python", "--out", "ops.pbtxt"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def have_ended():
    def is_running(pid):
        try:
            return "(zombie)" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    return not any(map(is_running, Path("pids").read_text().split()))


def test_the_timeout_names_the_library_and_ends_its_processes(arguments, workspace):
    result = workspace.run(*arguments, "--timeout", "2", code=2)
    assert "loading slow.so did not finish within 2 seconds" in result.stderr
    wait_until(have_ended)


def test_sigterm_leaves_no_process_and_no_temporary_file(arguments, tmp_path):
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen([sys.executable, "-m", "apidefgen", *arguments], env=environment) as run:
        wait_until(Path("pids").exists)
        run.send_signal(signal.SIGTERM)
    wait_until(have_ended)
    assert list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.slow
def test_a_library_that_forks_is_extracted_without_waiting(workspace, compile_library):
    assert 'name: "Forked"' in workspace.run("extract", "--library", compile_library(FORKS)).stdout


def test_a_python_that_cannot_run_the_script_is_not_reported_as_tensorflow(workspace):
    workspace.write("python", "#!/bin/sh\necho SyntaxError >&2; exit 1").chmod(0o755)
    stderr = workspace.run("extract", "--installed", "--python", "./python", code=2).stderr
    assert "could not start the extraction: SyntaxError" in stderr
    assert "Python 3.6" in stderr
