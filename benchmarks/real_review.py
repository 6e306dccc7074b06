"""Times `review` and `griffe check` on two tags of tensorflow/addons.

Usage: python -m benchmarks.real_review ADDONS_CLONE.
Exits 1 if the target is missed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Cost, Job, measure

OLD, NEW = "v0.15.0", "v0.23.0"
OURS, PEER = "review of tensorflow/addons", "griffe check of tensorflow/addons"


def jobs(clone: Path, work: Path) -> dict[str, Job]:
    """Check out the newer tag in a copy of the clone, and return the jobs that run there."""
    copy, apidefgen = work / "addons", [sys.executable, "-m", "apidefgen"]
    git_clone = ["git", "clone", "--quiet", "--shared", "--branch", NEW, str(clone), str(copy)]
    subprocess.run(git_clone, check=True, capture_output=True)
    subprocess.run([*apidefgen, "init"], cwd=copy, check=True, capture_output=True)
    griffe = [sys.executable, "-m", "griffe", "check", "tensorflow_addons", "--against", OLD]
    # Both find breaks.
    return {
        OURS: Job([*apidefgen, "review", "--base", OLD], copy, exit_code=1),
        PEER: Job(griffe, copy, exit_code=1),
    }


def targets(costs: dict[str, Cost]) -> list[tuple[str, float, float]]:
    """Return review's time as a multiple of griffe's, and its limit."""
    ratio = costs[OURS].seconds / costs[PEER].seconds
    return [("Review of tensorflow/addons: time, relative to `griffe check`", ratio, 2)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measured = measure(jobs(Path(sys.argv[1]).resolve(), Path(temporary)), rounds=5)
    for job_name, cost in measured.items():
        print(f"{job_name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} CPU s")
    [(description, value, limit)] = targets(measured)
    print(f"{description}: {value:.2f}, at most {limit}")
    sys.exit(value > limit)
