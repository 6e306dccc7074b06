"""Times `generate --watch`, from a save to the new files on disk."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.projects import FLAGS

_EDITED = "base_api/api_def_MatMul.pbtxt"


def seconds_from_save_to_files(project: Path, subcommand: str, saves: int = 15) -> float:
    """Return the median, for a project of `projects.copy_corpus`. The edited file is restored."""
    file = project / _EDITED
    original = file.read_text("utf-8")
    command = [sys.executable, "-m", "apidefgen", *subcommand.split(), *FLAGS, "--watch"]
    times = []
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            if not any("Watching" in line for line in watcher.stderr):
                raise RuntimeError("generate --watch did not start")
            for number in range(saves):
                time.sleep(0.5)
                start = time.perf_counter()
                file.write_text(original.replace('summary: "', f'summary: "{number} '), "utf-8")
                written = (line for line in watcher.stderr if " written" in line)
                if all(": 0 files" in line for line in written):
                    raise RuntimeError("generate --watch missed the edit")
                times.append(time.perf_counter() - start)
        finally:
            watcher.terminate()
            file.write_text(original, "utf-8")
    return median(times)
