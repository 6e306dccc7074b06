"""Times one edit in a loaded workspace, from the file to lint's findings."""

import time
from pathlib import Path
from statistics import median

from apidefgen.config.settings import Settings
from apidefgen.lint.run import lint_project
from apidefgen.project.workspace import Workspace
from benchmarks.projects import LAYERS


def edit_time_of_cold_load(project: Path, edits: int = 30) -> float:
    """Return the median time of an edit as a share of the first load. The file is restored."""
    layers = tuple(project / name for name in LAYERS)
    start = time.perf_counter()
    workspace = Workspace(Settings(ops=(project / "ops.pbtxt",), layers=layers))
    workspace.project.diagnostics.raise_errors()
    cold = time.perf_counter() - start
    lint_project(workspace.project, slow_findings=())

    file, seconds = project / "base_api/api_def_MatMul.pbtxt", []
    original = file.read_text("utf-8")
    for number in range(edits):
        mistake = f'in_arg {{ name: "absent_{number}" }} summary:'
        file.write_text(original.replace("summary:", mistake), "utf-8")
        start = time.perf_counter()
        findings = lint_project(workspace.reread([file]), slow_findings=())
        seconds.append(time.perf_counter() - start)
        if not any(f"absent_{number}" in each.message for each in findings):
            raise RuntimeError("the workspace missed the edit")
    file.write_text(original, "utf-8")
    return median(seconds) / cold
