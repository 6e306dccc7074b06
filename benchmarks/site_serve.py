"""Times `apidefgen serve` from a save to the new page, as an open browser tab gets it."""

import random
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from benchmarks.projects import FLAGS

_EDITED = "base_api/api_def_MatMul.pbtxt"
_PAGE = "/ops/mat_mul/"


def seconds_from_save_to_page(project: Path, saves: int = 15) -> float:
    """Return the median time, for a project from `projects.copy_corpus`. Its files are restored."""

    def get(path: str) -> str:
        with build_opener(ProxyHandler({})).open(url + path) as response:
            return response.read().decode()

    file = project / _EDITED
    original = file.read_text("utf-8")
    command = [sys.executable, "-m", "apidefgen", "serve", *FLAGS, "--port=0"]
    times = []
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as server:
        try:
            started = next(line for line in server.stderr if line.startswith("Serving on"))
            url = started.split()[2].rstrip("/")
            page = get(_PAGE)
            for number in range(saves):
                # A save may come at any point between two of the server's scans of the files.
                time.sleep(0.3 + random.Random(number).random() / 5)
                mark = f"Edit number {number}."
                start = time.perf_counter()
                file.write_text(original.replace('summary: "', f'summary: "{mark} '), "utf-8")
                while mark not in page:
                    get(re.search(r"/\.next-version/\w+", page)[0])
                    page = get(_PAGE)
                times.append(time.perf_counter() - start)
        finally:
            server.terminate()
            file.write_text(original, "utf-8")
    return median(times)
