"""Work in forked processes. Each case has a process of its own, as one with threads never forks."""

import os
import sys

import pytest

from tests.support import run_process

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)


def printed(program, code=0):
    header = "import os\nfrom apidefgen.parallel import *\nparent = os.getpid()\n"
    done = run_process(sys.executable, "-c", header + program, code=code)
    return done.stdout.strip() or done.stderr


def test_results_keep_their_order_and_come_from_several_processes():
    program = """
results = list(parallel_map(lambda n: (n, os.getpid(), "x" * 30_000), range(1001)))
print([n for n, *_ in results] == list(range(1001)), len({pid for _, pid, _ in results}) > 1)
"""
    assert printed(program) == "True True"


def test_an_error_in_a_worker_is_raised_with_its_traceback():
    traceback = printed("list(parallel_map(lambda n: 1 / (n - 70), range(1000)))", code=1)
    assert traceback.count("Traceback") == 1
    assert "in <lambda>\nZeroDivisionError" in traceback


def test_the_work_of_a_killed_worker_is_done_by_the_parent():
    program = """
def work(n):
    if n > 300 and os.getpid() != parent:
        os.kill(os.getpid(), 9)
    return n
print(list(parallel_map(work, range(1000))) == list(range(1000)))
"""
    assert printed(program) == "True"


def test_no_worker_outlives_a_failure_of_the_parent():
    program = """
import time
try:
    run_together(lambda: 1 / 0, lambda: time.sleep(600))
except ZeroDivisionError:
    os.wait()
"""
    assert "ChildProcessError" in printed(program, code=1)


def test_two_functions_run_in_two_processes():
    assert printed("print([pid == parent for pid in run_together(os.getpid, os.getpid)])") == (
        "[True, False]"
    )


@pytest.mark.parametrize(
    "setup",
    [
        "os.fork = mock.Mock(side_effect=BlockingIOError)",
        "os.pipe = mock.Mock(side_effect=OSError)",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    ],
)
def test_the_work_is_done_in_one_process_if_it_cannot_be_shared(setup):
    program = f"""
import signal
from unittest import mock
{setup}
pids = [*parallel_map(lambda _: os.getpid(), range(1000)), *run_together(os.getpid, os.getpid)]
print(pids == [parent] * 1002)
"""
    assert printed(program) == "True"
