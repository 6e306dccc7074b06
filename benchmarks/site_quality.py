"""Checks in a browser that every page of the corpus's site fits a phone, and copies clean code.

Usage: python -m benchmarks.site_quality TENSORFLOW_CHECKOUT [chromium|firefox].
It takes a few minutes, and exits 1 if a check fails.
"""

import ast
import functools
import http.server
import subprocess
import sys
import tempfile
import textwrap
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.projects import LAYERS
from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, PHONE, launch

#: What is checked, how many cases passed, and how many there are.
Row = tuple[str, int, int]


def page_rows(page: Page, url: str, site: Path) -> Iterator[Row]:
    files = sorted(path for path in site.rglob("index.html") if b"<main" in path.read_bytes())
    failures: Counter[str] = Counter()
    copies = badly_indented = 0
    for path in files:
        address = path.relative_to(site).as_posix()
        page.goto(f"{url}/{address}")
        for problem in set(page.evaluate(LAYOUT_PROBLEMS)):
            failures["cut off" if "cut off" in problem else problem] += 1
            print(f"{address}: {problem}", file=sys.stderr)
        for code in page.evaluate(COPIED)[1:]:  # The first is the call.
            copies += 1
            if _has_stray_indentation(code):
                badly_indented += 1
                print(f"{address}: a copy has stray indentation", file=sys.stderr)
    for title, problem in (
        ("At 390 px, a page does not scroll sideways", "the page scrolls sideways"),
        ("At 390 px, no button covers its text", "a button covers text"),
        ("At 390 px, whatever scrolls in it shows that", "cut off"),
    ):
        yield title, len(files) - failures[problem], len(files)
    yield "A copied example needs no outdenting", copies - badly_indented, copies


def _has_stray_indentation(code: str) -> bool:
    """Return whether the code is valid Python only after its indentation is removed."""

    def parses(text: str) -> bool:
        try:
            ast.parse(text)
        except SyntaxError:
            return False
        return True

    first, _, rest = code.partition("\n")
    return not parses(code) and parses(f"{first.lstrip()}\n{textwrap.dedent(rest)}")


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def measure(site: Path, browser_name: str) -> list[Row]:
    handler = functools.partial(_QuietHandler, directory=str(site))
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        sync_playwright() as playwright,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = launch(playwright, browser_name) or sys.exit(f"{browser_name} is not installed")
        page = browser.new_page(viewport=PHONE)
        url = f"http://127.0.0.1:{server.server_port}"
        rows = list(page_rows(page, url, site))
        server.shutdown()
        return rows


def main(checkout: str, browser_name: str = "chromium") -> int:
    core = Path(checkout, "tensorflow/core")
    flags = [f"--ops={core}/ops/ops.pbtxt", *(f"--layer={core}/api_def/{each}" for each in LAYERS)]
    with tempfile.TemporaryDirectory() as site:
        command = [sys.executable, "-m", "apidefgen", "generate", "docs", *flags, f"--out={site}"]
        subprocess.run(command, check=True)
        rows = measure(Path(site), browser_name)
    print("| Check | Passes | Of |\n|---|--:|--:|")
    for title, passed, total in rows:
        print(f"| {title} | {passed:,} | {total:,} |")
    return int(any(passed < total for _, passed, total in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
