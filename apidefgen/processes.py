"""Runs a child process that executes users' code, and cleans up after it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from apidefgen.errors import RunError

#: How many bytes of a child's output are kept, counted from the end.
MAX_OUTPUT_BYTES = 64 * 1024
# A grandchild that has left the process group can keep the pipe open for ever.
_SECONDS_TO_DRAIN = 2
_TERMINATING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
]


class ChildResult(NamedTuple):
    """How a child process ended, and what it printed last."""

    #: The exit code, or minus the number of the signal that ended the process.
    exit_code: int
    timed_out: bool
    #: The end of standard output and standard error, interleaved.
    output: bytes

    def describe_exit(self) -> str:
        """Return how the process ended, such as `Segmentation fault` or `exit 3`."""
        if self.exit_code >= 0:
            return f"exit {self.exit_code}"
        return signal.strsignal(-self.exit_code) or f"signal {-self.exit_code}"

    def last_line(self) -> str:
        """Return the last line that the process printed, or "" if it printed nothing."""
        return self.output.decode(errors="replace").strip().rpartition("\n")[2]


def run_child(command: Sequence[str | Path], *, timeout: float | None) -> ChildResult:
    """Run a command until it exits or `timeout` seconds pass, then kill all that it started.

    The child gets no input, and its own temporary folder, which is removed afterwards. The same
    cleanup happens on Ctrl-C and SIGTERM. Raise RunError if the command cannot be started.
    """
    output = bytearray()
    with temporary_folder() as folder:
        with ExitStack() as cleanup:
            # An interruption between the start and these callbacks would leave the child running.
            with _signals_delayed():
                child = _start(command, folder)
                cleanup.callback(child.wait)
                cleanup.callback(_kill_process_group, child.pid)
            reader = threading.Thread(target=_read_tail, args=(child.stdout, output), daemon=True)
            reader.start()
            with suppress(subprocess.TimeoutExpired):
                child.wait(timeout)
            timed_out = child.returncode is None
        reader.join(_SECONDS_TO_DRAIN)
    return ChildResult(child.returncode, timed_out, bytes(output))


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Create a folder that is removed when the block ends, even if SIGTERM ends it."""
    with _exit_on_termination(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        yield Path(name)


def _start(command: Sequence[str | Path], temporary: Path) -> subprocess.Popen[bytes]:
    """Start a command in a new process group, with its temporary files in the given folder."""
    try:
        return subprocess.Popen(
            command,
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"TMPDIR": str(temporary)},
            start_new_session=True,
        )
    except OSError as error:
        raise RunError(f"cannot run {command[0]}: {error.strerror}") from None


def _read_tail(pipe: IO[bytes], tail: bytearray) -> None:
    """Read a pipe to its end, keeping only the last `MAX_OUTPUT_BYTES` in `tail`."""
    with pipe:
        while chunk := pipe.read(MAX_OUTPUT_BYTES):
            tail[:] = (tail + chunk)[-MAX_OUTPUT_BYTES:]


def _kill_process_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        # The group may be empty. macOS reports a group of zombies as a permission error.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


@contextmanager
def _signals_delayed() -> Iterator[None]:
    """Handle Ctrl-C and terminating signals only when the block has ended."""
    received: list[int] = []
    try:
        with ExitStack() as restore:
            # A signal mask would be simpler, but a child process would inherit it.
            if threading.current_thread() is threading.main_thread():
                for each in (signal.SIGINT, *_TERMINATING_SIGNALS):
                    if callable(handler := signal.getsignal(each)):
                        restore.callback(signal.signal, each, handler)
                        signal.signal(each, lambda number, _: received.append(number))
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _exit_on_termination() -> Iterator[None]:
    """Make SIGTERM and similar signals raise SystemExit, so that `finally` blocks run.

    A handler that the program has installed is kept. Only the main thread can handle signals.
    """
    replaced = []
    if threading.current_thread() is threading.main_thread():
        replaced = [
            each for each in _TERMINATING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL
        ]

    def exit_once(number: int, frame: object) -> NoReturn:
        for each in replaced:
            signal.signal(each, signal.SIG_IGN)  # A second signal must not interrupt the cleanup.
        sys.exit(128 + number)

    for each in replaced:
        signal.signal(each, exit_once)
    try:
        yield
    finally:
        for each in replaced:
            signal.signal(each, signal.SIG_DFL)
