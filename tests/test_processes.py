import os
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from apidefgen.errors import RunError
from apidefgen.processes import MAX_OUTPUT_BYTES, run_child

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="needs sh and FIFOs"),
    pytest.mark.timeout(120),
]


@pytest.fixture
def fifo(tmp_path):
    """A FIFO's path and its reading end, which reaches its end when every writer has died."""
    path = tmp_path / "fifo"
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(reader, True)
    with open(reader, "rb", buffering=0) as file:
        yield path, file


def test_the_result_has_the_exit_code_and_the_last_line():
    result = run_child(["sh", "-c", "echo first; echo last >&2; exit 3"], timeout=None)
    assert (result.describe_exit(), result.last_line()) == ("exit 3", "last")
    assert not result.timed_out
    crashed = run_child(["sh", "-c", "kill -SEGV $$"], timeout=None)
    assert crashed.describe_exit().startswith("Segmentation fault")


def test_a_missing_program_is_an_error():
    with pytest.raises(RunError, match="cannot run nope"):
        run_child(["nope"], timeout=None)


def test_a_child_that_does_not_finish_is_killed():
    assert run_child(["sleep", "1000"], timeout=0.05).timed_out


def test_only_the_end_of_the_output_is_kept():
    result = run_child(["sh", "-c", "yes | head -c 1000000; echo end"], timeout=None)
    assert (len(result.output), result.last_line()) == (MAX_OUTPUT_BYTES, "end")


def test_grandchildren_are_killed_and_not_waited_for(fifo):
    path, file = fifo
    result = run_child(["sh", "-c", f"exec 3>'{path}'; sleep 1000 & echo up >&3"], timeout=None)
    assert result.exit_code == 0
    assert file.readall() == b"up\n"


def test_a_signal_while_the_child_starts_still_kills_it(monkeypatch):
    started, start = [], subprocess.Popen

    def start_and_get_a_signal(*arguments, **options):
        started.append(start(*arguments, **options))
        signal.raise_signal(signal.SIGTERM)
        return started[0]

    monkeypatch.setattr(subprocess, "Popen", start_and_get_a_signal)
    with pytest.raises(SystemExit):
        run_child(["sleep", "10"], timeout=None)
    started[0].stdout.close()
    assert started[0].returncode == -signal.SIGKILL


def test_it_works_outside_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(run_child, ["true"], timeout=None).result().exit_code == 0


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_kills_the_process_group_and_removes_temporary_files(name, fifo, tmp_path):
    path, file = fifo
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    script = f"exec 3>'{path}'; mktemp; sleep 1000 & echo up >&3; wait"
    program = (
        "from apidefgen.processes import run_child\n"
        f"run_child(['sh', '-c', {script!r}], timeout=None)"
    )
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as parent:
        select.select([file], [], [])
        assert any(temporary.iterdir())
        parent.send_signal(signal.Signals[name])
    assert parent.returncode != 0
    assert file.readall() == b"up\n"
    assert not any(temporary.iterdir())
