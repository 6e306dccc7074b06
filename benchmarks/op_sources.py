"""Times `review` of an edit to one C++ file, with the corpus printed as registrations.

Usage: python -m benchmarks.op_sources TENSORFLOW_CHECKOUT. Exits 1 if a target is missed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf import text_format

from apidefgen.schema import new_message
from benchmarks import projects
from benchmarks.measure import Cost, Job, measure
from tests.load.registrations.support import as_registration

FROM_SOURCE, FROM_OP_LIST = "review, from C++", "review, of the same edit in the OpList"
TEN_TIMES = f"{FROM_SOURCE}, ten times"
#: TensorFlow's `core/ops` has about this many ops in a file.
_OPS_PER_FILE = 30


def jobs(checkout: Path, work: Path) -> dict[str, Job]:
    """Create the projects, and return the jobs. In each, one op gains a required attr."""
    layers = [f"--layer={layer}" for layer in projects.LAYERS]
    review = [sys.executable, "-m", "apidefgen", "review", "--base", "HEAD", *layers]
    small, large = _project(checkout, work / "one", 1), _project(checkout, work / "ten", 10)
    listed = _project(checkout, work / "listed", 1, edits_op_list=True)
    return {
        FROM_SOURCE: Job([*review, "--op-source=cc"], small, exit_code=1),
        FROM_OP_LIST: Job([*review, "--ops=ops.pbtxt"], listed, exit_code=1),
        TEN_TIMES: Job([*review, "--op-source=cc"], large, exit_code=1),
    }


def _project(checkout: Path, folder: Path, times: int, *, edits_op_list: bool = False) -> Path:
    op_list = projects.copy_corpus(checkout, folder, times) / "ops.pbtxt"
    ops = text_format.Parse(op_list.read_text("utf-8"), new_message("OpList")).op
    (folder / "cc").mkdir()
    for start in range(0, len(ops), _OPS_PER_FILE):
        registrations = map(as_registration, ops[start : start + _OPS_PER_FILE])
        (folder / f"cc/ops_{start}.cc").write_text("".join(registrations), "utf-8")
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for arguments in (["add", "."], ["commit", "-m", "Add the C++"]):
        git = ["git", "-c", "gc.auto=0", *identity, *arguments]
        subprocess.run(git, cwd=folder, check=True, capture_output=True)
    if edits_op_list:
        edited, before, added = op_list, 'name: "Abs"', '\n  attr { name: "n" type: "int" }'
    else:
        edited, before, added = folder / "cc/ops_0.cc", '("Abs")', '.Attr("n: int")'
    edited.write_text(edited.read_text("utf-8").replace(before, before + added, 1), "utf-8")
    return folder


def targets(costs: dict[str, Cost]) -> list[tuple[str, float, float]]:
    """Return what is compared, the measured value and its limit."""
    ours = costs[FROM_SOURCE]
    return [
        (
            "Review from C++: time, relative to the OpList",
            ours.seconds / costs[FROM_OP_LIST].seconds,
            1.5,
        ),
        ("Review from C++: memory, MB", ours.megabytes, 150),
        ("Ten times the ops, review from C++: time", costs[TEN_TIMES].seconds / ours.seconds, 12),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measured = measure(jobs(Path(sys.argv[1]).resolve(), Path(temporary)), rounds=3)
    for job_name, cost in measured.items():
        print(f"{job_name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s")
    for description, value, limit in targets(measured):
        print(f"{description}: {value:.2f}, at most {limit}")
    sys.exit(any(value > limit for _, value, limit in targets(measured)))
