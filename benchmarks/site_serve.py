"""Times `apidefgen serve` from a save to the new page, as an open browser tab gets it."""

import random
import re
import socket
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
    """The median, for a project made by `projects.copy_corpus`. The edited file is restored."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def get(path: str) -> str:
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}") as response:
            return response.read().decode()

    file = project / _EDITED
    original = file.read_text("utf-8")
    command = [sys.executable, "-m", "apidefgen", "serve", *FLAGS, f"--port={port}"]
    times = []
    with subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True) as server:
        try:
            if not any("Serving on" in line for line in server.stderr):
                raise RuntimeError("serve did not start")
            page = get(_PAGE)
            for number in range(saves):
                # A save may come at any point between two of the server's looks at the files.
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
