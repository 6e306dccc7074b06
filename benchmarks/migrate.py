"""Times `migrate` on 100 files that use the package, alone and among 1,900 that do not."""

import shutil
import subprocess
import sys
import sysconfig
from itertools import cycle
from pathlib import Path

from benchmarks.measure import Cost, Job

ALONE, AMONG_OTHERS = "migrate, 100 callers", "migrate, 100 callers in 2,000 files"
REUSED = {count: f"migrate, one variable assigned {count:,} times" for count in (200, 2000)}
_CALLS = 3000
_EXAMPLE = Path(__file__).parents[1]
_MIGRATE = [sys.executable, "-m", "apidefgen", "migrate"]
_CALLER = '''

def ramp_{number}(size, scale=2):
    """Return the largest steps of a ramp."""
    steps = tfops.range(0, stop=size, step=1)
    return tfops.math.top_k(tfops.nn.leaky_relu(steps * scale), 2).values
'''
_REUSE = """r = tfops.math.top_k(x, 2)
print(r.values)
if x: r = tfops.math.top_k(x, 3)
print(r[0])
"""


def jobs(work: Path) -> dict[str, Job]:
    """Write a plan and two git repositories into a new folder, and return the jobs."""
    plan = _save_plan(work / "project")
    # The other files are real code: the standard library's modules, repeated.
    modules = cycle(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    caller = "import tfops\n" + "".join(_CALLER.format(number=number) for number in range(10))
    found = {}
    for name, count in ((ALONE, 100), (AMONG_OTHERS, 2000)):
        folder = work / str(count)
        for number in range(count):
            file = folder / f"part_{number % 50}" / f"module_{number}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(caller.encode() if number < 100 else next(modules).read_bytes())
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        # With `--check`, every round has the same work to do.
        found[name] = Job([*_MIGRATE, ".", "--plan", str(plan), "--check"], folder, exit_code=1)
    for count, name in REUSED.items():
        (work / f"reused_{count}.py").write_text("import tfops\n" + _REUSE * (count // 2), "utf-8")
        command = [*_MIGRATE, f"reused_{count}.py", "--plan", str(plan), "--check"]
        found[name] = Job(command, work, exit_code=1)
    return found


def _save_plan(project: Path) -> Path:
    """Rename a parameter and an output in a copy of the example project, and return the plan."""
    shutil.copytree(_EXAMPLE / "api_defs", project / "api_defs")
    shutil.copy(_EXAMPLE / "apidefgen.yaml", project)
    api_def = project / "api_defs/python_api/api_def_Range.pbtxt"
    api_def.write_text(api_def.read_text("utf-8").replace('"stop"', '"end"'), "utf-8")
    top_k = project / "api_defs/python_api/api_def_TopKV2.pbtxt"
    renamed = '  out_arg { name: "values" rename_to: "top" }\n}'
    top_k.write_text(top_k.read_text("utf-8").replace("\n}", f"\n{renamed}"), "utf-8")
    Job([*_MIGRATE, "--base-dir", str(_EXAMPLE), "--save-plan", "plan.json"], project).run()
    return project / "plan.json"


def targets(costs: dict[str, Cost]) -> list[tuple[str, float, float]]:
    ratio = costs[AMONG_OTHERS].seconds / costs[ALONE].seconds
    few, many = (costs[name].cpu_seconds for name in REUSED.values())
    return [
        ("Migrate: 2,000 files, relative to the 100 that use the package", ratio, 1.5),
        ("Migrate: milliseconds of CPU for a call", costs[ALONE].cpu_seconds / _CALLS * 1000, 2),
        ("Migrate: a variable assigned 2,000 times, relative to 200", many / few, 10),
    ]
