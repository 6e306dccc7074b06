"""Measures a whole site in a browser: what its search finds, and how its pages fit a phone.

Usage: python -m benchmarks.site_quality TENSORFLOW_CHECKOUT [chromium|firefox].
It takes a few minutes, and exits 1 if a target is missed.
"""

import ast
import functools
import http.server
import random
import string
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
from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, PHONE, launch, names_found

_FIRST_FIVE = """(queries) => {
  const search = apidefgenSearch(apidefgenIndex);
  return queries.map((query) => search(query).slice(0, 5).map((entry) => entry.name));
}"""

#: What is counted, how many passed, of how many, and the least share that must.
Row = tuple[str, int, int, float]


def with_slip(name: str, rng: random.Random) -> str:
    """The name with one letter left out, added, changed, or swapped with the next."""
    while True:
        at, letter = rng.randrange(len(name)), rng.choice(string.ascii_lowercase)
        head, tail = name[:at], name[at:]
        rest = rng.choice([tail[1:], letter + tail, letter + tail[1:], tail[1::-1] + tail[2:]])
        if (head + rest).lower() != name.lower():
            return head + rest


def search_rows(page: Page) -> Iterator[Row]:
    names_found(page, "load the index")
    ops = [each for each in page.evaluate("apidefgenIndex.entries") if each["kind"] == "op"]

    def row(title: str, cases: list[tuple[str, str]], within: int, share: float) -> Row:
        results = page.evaluate(_FIRST_FIVE, [query for query, _ in cases])
        missed = [
            q for (q, op), found in zip(cases, results, strict=True) if op not in found[:within]
        ]
        if missed:
            print(f"{title}: missed {', '.join(missed)}", file=sys.stderr)
        return title, len(cases) - len(missed), len(cases), share

    raw = [(f"tf.raw_ops.{op['name']}", op["name"]) for op in ops]
    names = ((name, op["name"]) for op in ops for name in op["python"])
    public = [(f"tf.{name}", op) for name, op in names if not name.startswith("_internal.")]
    rng = random.Random(0)
    slips = [(with_slip(op["name"], rng), op["name"]) for op in ops]
    yield row("`tf.raw_ops.<Name>` puts its op first", raw, 1, 1)
    yield row("A public `tf.<name>` puts its op first", public, 1, 1)
    yield row("An op's name with one slip has it in the first five", slips, 5, 0.9)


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
        yield title, len(files) - failures[problem], len(files), 1
    yield "A copied example needs no outdenting", copies - badly_indented, copies, 1


def _has_stray_indentation(code: str) -> bool:
    """Whether it is Python only once its lines, or all but its first, are moved to the left."""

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
        page.goto(url)
        rows = [*search_rows(page), *page_rows(page, url, site)]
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
    for title, passed, total, _ in rows:
        print(f"| {title} | {passed:,} | {total:,} |")
    return int(any(passed < share * total for _, passed, total, share in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
