"""Measures whole processes."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

# A child's peak memory starts at its parent's, so each job gets a small parent of its own.
_TIMER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, encoding="utf-8", errors="replace")
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
cost = seconds, used.ru_utime + used.ru_stime, peak
print(json.dumps([cost, done.returncode, done.stdout, done.stderr]))
"""
#: The machine's speed changes within seconds, so a few runs of a short job give no stable median.
_SHORT_RUNS_PER_ROUND = 7


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output_megabytes: float


@dataclass(frozen=True)
class Job:
    command: list[str]
    folder: Path
    #: What it writes. It is removed first, so that every run is cold.
    output: str = ""
    exit_code: int = 0
    #: Whether an untimed run goes first. Other jobs push large libraries out of the page cache.
    warms_up: bool = False

    def run(self) -> tuple[Cost, str]:
        if self.output:
            shutil.rmtree(self.folder / self.output, ignore_errors=True)
        timed = subprocess.check_output(
            [sys.executable, "-c", _TIMER, *self.command], cwd=self.folder
        )
        cost, exit_code, stdout, stderr = json.loads(timed)
        if exit_code != self.exit_code or "Traceback" in stderr:
            raise RuntimeError(f"{self.command} exited with {exit_code}:\n{stderr}")
        written = (self.folder / self.output).rglob("*") if self.output else ()
        return Cost(
            *cost, sum(each.stat().st_size for each in written if each.is_file()) / 1e6
        ), stdout


def measure(jobs: dict[str, Job], rounds: int, short: Sequence[str] = ()) -> dict[str, Cost]:
    """Return each job's medians. The jobs take turns, so that a slow minute affects them all.

    The jobs named in `short` take several turns in each round.
    """
    turns = [*short] * _SHORT_RUNS_PER_ROUND + [name for name in jobs if name not in short]
    runs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for number in range(1, rounds + 1):
        print(f"Round {number} of {rounds}", file=sys.stderr)
        for name in turns:
            job = jobs[name]
            if job.warms_up:
                job.run()
            runs[name].append(job.run()[0])
    return {name: Cost(*map(median, zip(*costs, strict=True))) for name, costs in runs.items()}
