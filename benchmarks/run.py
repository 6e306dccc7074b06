"""Runs apidefgen and its peers side by side, as whole processes, and prints Markdown tables.

Usage: python -m benchmarks.run TENSORFLOW_CHECKOUT. Exits 1 if a target is missed.
"""

import argparse
import compileall
import json
import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import projects
from benchmarks.measure import Cost, Job, measure

HERE = Path(__file__).parent
APIDEFGEN = [sys.executable, "-m", "apidefgen"]
COMMANDS = ("generate stubs", "lint", "review", "generate docs")


def our_job(command: str, project: Path) -> Job:
    output = {"generate stubs": "build/python", "generate docs": "build/site"}.get(command, "")
    # The corpus has faults for lint, and the edit is breaking.
    exit_code = 0 if output else 1
    base = ["--base", "HEAD"] if command == "review" else []
    return Job([*APIDEFGEN, *command.split(), *base, *projects.FLAGS], project, output, exit_code)


def targets(
    costs: dict[str, Cost], call_ratios: dict[str, float]
) -> list[tuple[str, float, float]]:
    """What is compared, the measured value and its limit."""

    def ratio(ours: str, peer: str, field: str = "seconds") -> float:
        return getattr(costs[ours], field) / getattr(costs[peer], field)

    stubs, docs = "generate stubs", "generate docs"
    rows = [
        ("Stubs: time, of TensorFlow's generator", ratio(stubs, "TensorFlow's generator"), 0.2),
        ("Stubs: memory, MB", costs[stubs].megabytes, 150),
        ("Lint: time, of stubs", ratio("lint", stubs), 1.5),
        ("Review: time, of stubs", ratio("review", stubs), 1.5),
        ("Site: CPU time, of Material", ratio(docs, "MkDocs Material", "cpu_seconds"), 0.5),
        ("Site: memory, MB", costs[docs].megabytes, 150),
        ("Site: output, MB", costs[docs].output_megabytes, 30),
        ("Import: time, of TensorFlow's", ratio("import tfops", "import tensorflow"), 0.05),
    ]
    rows += [
        (f"Eager `{op}`: time, of `tf.raw_ops`", each, 1.1) for op, each in call_ratios.items()
    ]
    for name in COMMANDS:
        for field, word in (("seconds", "time"), ("megabytes", "memory")):
            rows.append(
                (f"Ten times the ops, {name}: {word}", ratio(f"{name}, ten times", name, field), 12)
            )
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--material-python", default=sys.executable, help="has mkdocs-material")
    parser.add_argument("--work", type=Path, help="where to put the scratch projects")
    arguments = parser.parse_args()
    compileall.compile_dir(HERE.parent / "apidefgen", quiet=1)
    with tempfile.TemporaryDirectory(dir=arguments.work) as work:
        corpus = projects.copy_corpus(arguments.checkout, Path(work, "corpus"), times=1)
        large = projects.copy_corpus(arguments.checkout, Path(work, "large"), times=10)
        material = projects.material_site(corpus, Path(work, "material"))
        package = Path(work, "package")
        Job([*APIDEFGEN, "generate", "stubs", *projects.FLAGS, "--out", str(package)], corpus).run()
        compileall.compile_dir(package, quiet=1)
        jobs = {
            "TensorFlow's generator": Job(
                [sys.executable, str(HERE / "tensorflow_peer.py")], corpus
            ),
            **{command: our_job(command, corpus) for command in COMMANDS},
            "MkDocs Material": Job(
                [arguments.material_python, "-m", "mkdocs", "build"], material, "site"
            ),
            "import tfops": Job([sys.executable, "-c", "import tfops._internal"], package),
            "import tensorflow": Job([sys.executable, "-c", "import tensorflow"], package),
            **{f"{command}, ten times": our_job(command, large) for command in COMMANDS},
        }
        costs = measure(jobs, arguments.rounds)
        calls = Job([sys.executable, "-c", (HERE / "eager_calls.py").read_text()], package)
        call_ratios = json.loads(calls.run()[1])
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"protobuf {version('protobuf')}, medians of {arguments.rounds} rounds.\n"
    )
    print("| Process | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f} |")
    print("\n| Target | Measured | At most | |\n|---|--:|--:|---|")
    rows = targets(costs, call_ratios)
    for name, value, limit in rows:
        print(f"| {name} | {value:.3g} | {limit} | {'met' if value <= limit else 'missed'} |")
    return int(any(value > limit for _, value, limit in rows))


if __name__ == "__main__":
    sys.exit(main())
