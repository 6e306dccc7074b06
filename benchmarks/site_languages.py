"""Compares the corpus's site with Python, C++ and Java to the site with Python alone.

Usage: python -m benchmarks.site_languages TENSORFLOW_CHECKOUT [RUNS].
It exits 1 if the time or the size is more than 1.5 times that of Python alone.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

MAX_RATIO = 1.5

_JAVA_TEMPLATES = Path(__file__).parents[1] / "examples/java"


class Build(NamedTuple):
    """What building a site into an empty folder took."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def write_configs(checkout: Path, folder: Path) -> tuple[Path, Path]:
    """Write the configs for Python alone and for three languages, and return their paths."""
    core = checkout.resolve() / "tensorflow/core"
    base, python, java = (str(core / f"api_def/{name}_api") for name in ("base", "python", "java"))
    alone = {"ops": str(core / "ops/ops.pbtxt"), "layers": [base, python], "stubs": {}}
    targets = {
        "cpp": {"layers": [base]},
        "java": {"layers": [base, java], "templates": str(_JAVA_TEMPLATES)},
    }
    paths = folder / "python.yaml", folder / "languages.yaml"
    for path, config in zip(paths, (alone, alone | {"targets": targets}), strict=True):
        path.write_text(json.dumps(config), "utf-8")
    return paths


def build(config: Path) -> Build:
    """Build a config's site beside it, measure that, and delete the site."""
    out = config.with_suffix("")
    command = [sys.executable, "-m", "apidefgen", "generate", "docs", f"--config={config}"]
    start, cpu_start = time.perf_counter(), _cpu_seconds()
    subprocess.run([*command, f"--out={out}"], check=True, capture_output=True)
    seconds, cpu_seconds = time.perf_counter() - start, _cpu_seconds() - cpu_start
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    shutil.rmtree(out)
    return Build(seconds, cpu_seconds, size / 1e6)


def measure(checkout: Path, runs: int) -> tuple[Build, Build]:
    """Return the medians for Python alone and for three languages, from runs that alternate."""
    with tempfile.TemporaryDirectory() as folder:
        configs = write_configs(checkout, Path(folder))
        rounds = [[build(config) for config in configs] for _ in range(runs)]
    alone, together = (
        Build(*map(median, zip(*builds, strict=True))) for builds in zip(*rounds, strict=True)
    )
    return alone, together


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(checkout: str, runs: str = "5") -> int:
    """Print the comparison as a table, and return the exit code."""
    alone, together = measure(Path(checkout), int(runs))
    print("| Site | Python | Python, C++ and Java | Ratio |\n|---|--:|--:|--:|")
    for title, one, three in zip(("Seconds", "CPU seconds", "MB"), alone, together, strict=True):
        print(f"| {title} | {one:.2f} | {three:.2f} | {three / one:.2f} |")
    ratios = together.seconds / alone.seconds, together.megabytes / alone.megabytes
    return int(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
