"""Runs apidefgen and its peers side by side, as whole processes, and prints Markdown tables.

Usage: python -m benchmarks.run TENSORFLOW_CHECKOUT MODELS. Exits 1 if a target is missed.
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

from benchmarks import (
    cpp,
    editor,
    migrate,
    modules,
    op_sources,
    projects,
    site_serve,
    tensorflow_generator,
    usage,
    watch,
    workspace,
)
from benchmarks.measure import Cost, Job, measure

HERE = Path(__file__).parent
APIDEFGEN = [sys.executable, "-m", "apidefgen"]
COMMANDS = ("generate stubs", "lint", "review", "generate docs")
OUTPUTS = {
    "generate stubs": "build/python",
    "generate docs": "build/site",
    "generate cpp": "build/cpp",
}
CPP_GENERATOR, PYTHON_GENERATOR = "TensorFlow's C++ generator", "Its generator, from Python"

#: What is compared, the measured value and its limit.
Target = tuple[str, float, float]


def our_job(command: str, project: Path) -> Job:
    output = OUTPUTS.get(command, "")
    # The corpus has lint errors, and the edit is breaking.
    exit_code = 0 if output else 1
    base = ["--base", "HEAD"] if command == "review" else []
    return Job([*APIDEFGEN, *command.split(), *base, *projects.FLAGS], project, output, exit_code)


def core_targets(costs: dict[str, Cost]) -> list[Target]:
    def ratio(ours: str, peer: str, field: str = "seconds") -> float:
        return getattr(costs[ours], field) / getattr(costs[peer], field)

    stubs, docs = "generate stubs", "generate docs"
    rows = [
        ("Stubs: time, relative to TensorFlow's C++ generator", ratio(stubs, CPP_GENERATOR), 1.5),
        ("Stubs: time, relative to its generator from Python", ratio(stubs, PYTHON_GENERATOR), 0.2),
        ("Stubs: memory, MB", costs[stubs].megabytes, 150),
        ("Lint: time, relative to stubs", ratio("lint", stubs), 1.5),
        ("C++ bindings: time, relative to stubs", ratio("generate cpp", stubs), 1.5),
        ("Review: time, relative to stubs", ratio("review", stubs), 1.5),
        ("Site: time, relative to Material", ratio(docs, "MkDocs Material"), 0.2),
        ("Site: memory, MB", costs[docs].megabytes, 150),
        ("Site: output, MB", costs[docs].output_megabytes, 30),
        (
            "Import: time, relative to TensorFlow's",
            ratio("import tfops", "import tensorflow"),
            0.05,
        ),
    ]
    for name in COMMANDS:
        for field, word in (("seconds", "time"), ("megabytes", "memory")):
            growth = ratio(f"{name}, ten times", name, field)
            rows.append((f"Ten times the ops, {name}: {word}", growth, 12))
    return rows


def editing_targets(corpus: Path, costs: dict[str, Cost]) -> list[Target]:
    """Time the commands that keep running, each as a share of the cold run that it replaces."""
    edit = workspace.edit_time_of_cold_load(corpus)
    save = site_serve.seconds_from_save_to_page(corpus) / costs["generate docs"].seconds
    keystroke = editor.time_keystrokes(corpus).median / costs["lint"].seconds
    watched = {
        command: watch.seconds_from_save_to_files(corpus, command) / costs[command].seconds
        for command in OUTPUTS
    }
    return [
        ("Workspace: an edit to its findings, relative to a cold load", edit, 0.03),
        ("Serve: a save to the new page, relative to a full build", save, 0.1),
        ("Editor: a keystroke to its findings, relative to a cold lint", keystroke, 0.05),
        *(
            (f"`{name} --watch`: a save to the files, relative to a cold run", share, 0.15)
            for name, share in watched.items()
        ),
    ]


def eager_targets(package: Path) -> list[Target]:
    _, printed = Job([sys.executable, "-c", (HERE / "eager_calls.py").read_text()], package).run()
    ratios = json.loads(printed)
    return [
        (f"Eager `{op}`: time, relative to `tf.raw_ops`", ratio, 1.0)
        for op, ratio in ratios.items()
    ]


def run(
    checkout: Path, models: Path, work: Path, rounds: int
) -> tuple[dict[str, Cost], list[Target]]:
    corpus = projects.copy_corpus(checkout, work / "corpus", times=1)
    large = projects.copy_corpus(checkout, work / "large", times=10)
    material = projects.material_site(corpus, work / "material")
    package, bindings = work / "package", cpp.generate(checkout, work / "cpp")
    Job([*APIDEFGEN, "generate", "stubs", *projects.FLAGS, "--out", str(package)], corpus).run()
    compileall.compile_dir(package, quiet=1)
    (work / "models").mkdir()
    jobs = {
        CPP_GENERATOR: Job([str(tensorflow_generator.build(work))], corpus, warms_up=True),
        PYTHON_GENERATOR: Job([sys.executable, str(HERE / "tensorflow_peer.py")], corpus),
        **{command: our_job(command, corpus) for command in (*COMMANDS, "generate cpp")},
        "generate stubs, on the example": Job(
            [
                *APIDEFGEN,
                "generate",
                "stubs",
                "--config",
                str(HERE.parent / "apidefgen.yaml"),
                "--out",
                "example",
            ],
            work,
            "example",
        ),
        "MkDocs Material": Job([sys.executable, "-m", "mkdocs", "build"], material, "site"),
        "import tfops": Job([sys.executable, "-c", "import tfops._internal"], package),
        "import tensorflow": Job([sys.executable, "-c", "import tensorflow"], package),
        **usage.jobs(models, work / "models"),
        **migrate.jobs(work / "migrate"),
        **modules.jobs(checkout, work / "modules"),
        **op_sources.jobs(checkout, work / "op_sources"),
        **cpp.compile_jobs(bindings),
        **{f"{command}, ten times": our_job(command, large) for command in COMMANDS},
    }
    costs = measure(jobs, rounds, short=(CPP_GENERATOR, "generate cpp", *COMMANDS[:3]))
    return costs, [
        *core_targets(costs),
        *editing_targets(corpus, costs),
        *eager_targets(package),
        *cpp.targets(bindings),
        *usage.targets(costs),
        *migrate.targets(costs),
        *modules.targets(costs),
        *op_sources.targets(costs),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("models", type=Path, help="the `models` folder of the test data")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--work", type=Path, help="where to put the scratch projects")
    arguments = parser.parse_args()
    compileall.compile_dir(HERE.parent / "apidefgen", quiet=1)
    with tempfile.TemporaryDirectory(dir=arguments.work) as work:
        costs, rows = run(arguments.checkout, arguments.models, Path(work), arguments.rounds)
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"protobuf {version('protobuf')}, medians of {arguments.rounds} rounds.\n"
    )
    print("| Process | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.megabytes:.0f} |")
    print("\n| Target | Measured | At most | |\n|---|--:|--:|---|")
    for name, value, limit in rows:
        print(f"| {name} | {value:.3g} | {limit} | {'met' if value <= limit else 'missed'} |")
    return int(any(value > limit for _, value, limit in rows))


if __name__ == "__main__":
    sys.exit(main())
