"""Measures the site's search in Chromium: what it finds, and how long a keystroke takes.

Usage: python -m benchmarks.site_search TENSORFLOW_CHECKOUT. It exits 1 if a target is missed.
"""

import random
import string
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.projects import LAYERS
from tests.docsite.browsers import launch, names_found

MAX_KEYSTROKE_MS = 16
#: A tenth more than the 925,322 bytes that the corpus's index had before it knew pasted names.
MAX_INDEX_BYTES = 1_017_854

_TYPED = (
    *("conv2d", "matrix multiplication", "inverse matirx", "tf.nn.max_pool2d", "top_k"),
    *("y = tf.strings.split(x)", "[Op:ConcatV2]", "sparse segment sqrt n with num segments"),
    *("y: tf.Tensor = tf.matmul(a, b)", "MatMul.create(scope, a, b)"),
)
_PASTED = (
    "Graph execution error: Detected at node model/dense/MatMul defined at "
    + 'File "/home/user/project/train.py", line 12, in step y = tf.nn.relu(self.dense(x)) ' * 100
    + "Matrix size-incompatible [[{{node model/dense/MatMul}}]] [Op:__inference_step_31]"
)
_FIRST_FIVE = """(queries) => {
  const search = apidefgenSearch(apidefgenIndex);
  return queries.map((query) => search(query).results.slice(0, 5).map((entry) => entry.name));
}"""
# From the input event to the layout of the results.
_MILLISECONDS = """(texts) => texts.map((text) => {
  const input = document.querySelector(".adg-search input");
  input.value = text;
  const start = performance.now();
  input.dispatchEvent(new Event("input"));
  document.querySelector(".adg-results").offsetHeight;
  return performance.now() - start;
})"""

#: What is measured, its value, its target, and whether the target is met.
Row = tuple[str, str, str, bool]


def with_typo(name: str, rng: random.Random) -> str:
    """Return the name with one letter left out, added, changed, or swapped with the next."""
    while True:
        at, letter = rng.randrange(len(name)), rng.choice(string.ascii_lowercase)
        head, tail = name[:at], name[at:]
        rest = rng.choice([tail[1:], letter + tail, letter + tail[1:], tail[1::-1] + tail[2:]])
        if (head + rest).lower() != name.lower() and not tail[0].isdigit():
            return head + rest


def ranking_rows(page: Page) -> Iterator[Row]:
    ops = [each for each in page.evaluate("apidefgenIndex.entries") if each["kind"] == "op"]

    def row(title: str, cases: list[tuple[str, str]], within: int = 1, share: float = 1) -> Row:
        results = page.evaluate(_FIRST_FIVE, [query for query, _ in cases])
        pairs = zip(cases, results, strict=True)
        missed = [query for (query, op), found in pairs if op not in found[:within]]
        if missed:
            print(f"{title}: missed {', '.join(missed)}", file=sys.stderr)
        passed = len(cases) - len(missed)
        return title, f"{passed:,} of {len(cases):,}", f"{share:.0%}", passed >= share * len(cases)

    for form in ("[Op:X]", "tf.raw_ops.X", "ops::X", "{{node model/dense/X_1}}"):
        cases = [(form.replace("X", op["name"]), op["name"]) for op in ops]
        yield row(f"`{form}` puts the op X first", cases)
    current = (op for op in ops if "replacement" not in op)
    paths = ((path, op["name"]) for op in current for path in op["names"][0])
    calls = [(f"y = tf{path}(x)", op) for path, op in paths if not path.startswith("._internal.")]
    yield row("A call of a public function puts its op first", calls)
    rng = random.Random(0)
    typos = [(with_typo(op["name"], rng), op["name"]) for op in ops]
    yield row("An op's name with one typo has it in the first five", typos, within=5, share=0.9)


def keystroke_row(page: Page) -> Row:
    """Time each keystroke of some queries, and a long paste. Each is the median of five runs."""
    texts = [query[: end + 1] for query in _TYPED for end in range(len(query))] + [_PASTED]
    runs = [page.evaluate(_MILLISECONDS, texts) for _ in range(5)]
    times = [median(each) for each in zip(*runs, strict=True)]
    title = f"The slowest of {len(times)} keystrokes, from the key to the laid-out results"
    value = f"{max(times):.1f} ms (median {median(times):.1f})"
    return title, value, f"{MAX_KEYSTROKE_MS} ms", max(times) <= MAX_KEYSTROKE_MS


def measure(site: Path) -> list[Row]:
    size = (site / "assets/apidefgen/search-index.js").stat().st_size
    size_row = "The index", f"{size:,} bytes", f"{MAX_INDEX_BYTES:,}", size <= MAX_INDEX_BYTES
    with sync_playwright() as playwright:
        browser = launch(playwright, "chromium") or sys.exit("Chromium is not installed")
        page = browser.new_page()
        page.goto((site / "index.html").as_uri())
        names_found(page, "load the index")
        return [size_row, keystroke_row(page), *ranking_rows(page)]


def main(checkout: str) -> int:
    core = Path(checkout, "tensorflow/core")
    flags = [f"--ops={core}/ops/ops.pbtxt", *(f"--layer={core}/api_def/{each}" for each in LAYERS)]
    with tempfile.TemporaryDirectory() as site:
        command = [sys.executable, "-m", "apidefgen", "generate", "docs", *flags, f"--out={site}"]
        subprocess.run(command, check=True)
        rows = measure(Path(site))
    print("| Check | Result | Target |\n|---|--:|--:|")
    for title, value, target, _ in rows:
        print(f"| {title} | {value} | {target} |")
    return int(not all(is_met for *_, is_met in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
