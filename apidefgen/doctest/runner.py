"""Runs examples in a child process, and starts another when one crashes or hangs."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from apidefgen.doctest.find import Example
from apidefgen.errors import RunError
from apidefgen.extract.processes import describe_exit, last_line


@dataclass(frozen=True)
class Environment:
    """Where and how examples run."""

    python: str
    package: str
    #: The folder into which the package was generated.
    package_folder: Path
    #: The seconds that the examples of one op may take together.
    timeout: float


class Result(NamedTuple):
    """What one example did."""

    printed: str
    #: The name of the exception's class, or empty.
    raised: str
    message: str


@dataclass
class OpRun:
    """What one op's examples did. They stop at one that raises what it should not."""

    results: list[Result] = field(default_factory=list)
    #: How the process ended, if it did so before the op was finished. It completes "the example".
    abrupt_end: str = ""


def run_ops(ops: Sequence[Sequence[Example]], environment: Environment) -> list[OpRun]:
    """A run for each op's examples, in order."""
    runs: list[OpRun] = []
    while len(runs) < len(ops):
        runs += _run_in_one_process(ops[len(runs) :], environment)
    return runs


def _run_in_one_process(
    ops: Sequence[Sequence[Example]], environment: Environment
) -> Iterator[OpRun]:
    """The runs of as many ops as the process lived for, which is at least one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        exit_code = _run_child(folder, ops, environment)
        lines = _read(folder / "events").split(b"\n")[:-1]
        has_hung, last_words = bool(_read(folder / "hang")), last_line(_read(folder / "log"))
    start, *events = [json.loads(line) for line in lines] or [{"event": "nothing"}]
    if start["event"] != "ready":
        raise _failure_to_start(start, last_words or describe_exit(exit_code), environment)
    run, finished = OpRun(), 0
    for event in events:
        if event["event"] == "ran":
            run.results.append(Result(*(event.get(name, "") for name in Result._fields)))
        elif event["event"] == "finished":
            yield run
            run, finished = OpRun(), finished + 1
        else:
            return  # The process stopped by choice.
    if finished == len(ops):
        return
    if has_hung:
        run.abrupt_end = f"did not finish in {environment.timeout:g} s"
    else:
        run.abrupt_end = f"ended the process ({describe_exit(exit_code)})"
    yield run


def _run_child(folder: Path, ops: Sequence[Sequence[Example]], environment: Environment) -> int:
    request = {
        "package": environment.package,
        "package_folder": str(environment.package_folder),
        "timeout": environment.timeout,
        "ops": [
            [{"source": each.source, "should_raise": bool(each.raises)} for each in examples]
            for examples in ops
        ],
    }
    (folder / "request").write_text(json.dumps(request), "utf-8")
    command = [environment.python, str(Path(__file__).with_name("child.py")), str(folder)]
    # A file and not a pipe, which a process that an example started could hold open.
    with open(folder / "log", "wb") as log:
        try:
            child = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise RunError(f"cannot run {environment.python}: {error.strerror}") from None
    return child.returncode


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _failure_to_start(event: dict[str, Any], last_words: str, environment: Environment) -> RunError:
    if event["event"] == "no tensorflow":
        return RunError(
            f"running examples needs TensorFlow, and {environment.python} has none",
            "pip install tensorflow, or name another environment with --python",
        )
    return RunError(
        f"{environment.python} could not import TensorFlow and {environment.package}: "
        f"{event.get('error', last_words)}"
    )
