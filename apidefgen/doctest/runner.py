"""Runs examples in a child process, and starts a new one after a crash or a timeout."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from apidefgen.doctest.find import Group
from apidefgen.errors import RunError
from apidefgen.processes import ChildResult, run_child, temporary_folder

#: An example that prints more characters than this is stopped, and fails.
MAX_PRINTED = 1_000_000
_SECONDS_TO_IMPORT = 600


@dataclass(frozen=True)
class Environment:
    """Where and how examples run."""

    python: str
    #: The folder of the user's own package and of the generated one, by name, the outer first.
    packages: Mapping[str, Path]
    #: The code of `doctest.setup`.
    setup: str
    #: The seconds that the examples of one group may take together.
    timeout: float


class Result(NamedTuple):
    """What one example printed and raised."""

    printed: str
    #: The name of the exception's class, or empty.
    raised: str
    message: str


@dataclass
class GroupRun:
    """The results of one group of examples."""

    #: One for each example, up to the first that raised an unexpected exception.
    results: list[Result] = field(default_factory=list)
    #: Why the group ended early without an exception, as in "did not finish in 60 s".
    abrupt_end: str = ""
    #: The library or module that it needs, if that is not built.
    unbuilt: str = ""


def run_groups(groups: Sequence[Group], environment: Environment) -> list[GroupRun]:
    """Run each group of examples with its own variables, and return the results in order."""
    runs: list[GroupRun] = []
    while len(runs) < len(groups):
        runs += _run_in_one_process(groups[len(runs) :], environment)
    return runs


def _run_in_one_process(groups: Sequence[Group], environment: Environment) -> Iterator[GroupRun]:
    """Run groups until the child process ends, and yield a result for each one that it started."""
    with temporary_folder() as folder:
        child = _run_child(folder, groups, environment)
        lines = _read(folder / "events").split(b"\n")[:-1]
        has_hung = child.timed_out or bool(_read(folder / "hang"))
    start, *events = [json.loads(line) for line in lines] or [{"event": "nothing"}]
    if start["event"] != "ready":
        raise _startup_error(start, child, environment)
    run, finished = GroupRun(), 0
    for event in events:
        if event["event"] == "ran":
            run.results.append(Result(*(event.get(name, "") for name in Result._fields)))
        elif event["event"] == "finished":
            yield run
            run, finished = GroupRun(), finished + 1
        elif event.get("unbuilt"):
            run.unbuilt = event["unbuilt"]
        elif event["event"] == "setup failed":
            raise RunError(f"'doctest.setup' raises {event['error']}")
        elif event["event"] == "module failed":
            run.abrupt_end = f"cannot run, because importing its module raises {event['error']}"
        elif event["event"] == "printed too much":
            run.abrupt_end = f"printed more than the limit of {MAX_PRINTED:,} characters"
        else:
            return  # The child asked for a new process.
    if finished == len(groups):
        return
    if has_hung:
        run.abrupt_end = f"did not finish in {environment.timeout:g} s"
    elif not run.abrupt_end:
        run.abrupt_end = f"ended the process ({child.describe_exit()})"
    yield run


def _run_child(folder: Path, groups: Sequence[Group], environment: Environment) -> ChildResult:
    """Write the request into the folder, and run `child.py` on it."""
    request = {
        "packages": {name: str(folder) for name, folder in environment.packages.items()},
        "import_folders": [
            str(folder.parents[name.count(".")])
            for name, folder in environment.packages.items()
            if folder.parts[-name.count(".") - 1 :] == tuple(name.split("."))
        ],
        "setup": environment.setup,
        "import_timeout": _SECONDS_TO_IMPORT,
        "timeout": environment.timeout,
        "max_printed": MAX_PRINTED,
        "groups": [
            {
                "module": group.module,
                "examples": [(each.source, bool(each.raises)) for each in group.examples],
            }
            for group in groups
        ],
    }
    (folder / "request").write_text(json.dumps(request), "utf-8")
    # The child times each group itself. This limit only applies if an example stops that timer.
    timeout = _SECONDS_TO_IMPORT + environment.timeout * len(groups)
    script = Path(__file__).with_name("child.py")
    return run_child([environment.python, script, folder], timeout=timeout)


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _startup_error(event: dict[str, Any], child: ChildResult, environment: Environment) -> RunError:
    """Return the error for a child that could not import TensorFlow or the package."""
    if event["event"] == "no tensorflow":
        return RunError(
            f"running examples needs TensorFlow, and {environment.python} has none",
            "pip install tensorflow, or name another environment with --python",
        )
    if event.get("unbuilt"):
        return not_built_error(event["unbuilt"], environment, "no example can run")
    cause = event.get("error") or child.last_line() or child.describe_exit()
    packages = " and ".join(environment.packages)
    return RunError(f"{environment.python} could not import TensorFlow and {packages}: {cause}")


def not_built_error(missing: str, environment: Environment, consequence: str) -> RunError:
    """Return the error for a package that lacks one of its libraries or generated modules."""
    name, folder = next(iter(environment.packages.items()))
    return RunError(
        f"{name} is not built, so {consequence}: {missing} is missing",
        f"build its libraries and put them where it loads them from, in {folder}",
    )
