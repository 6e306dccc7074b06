"""The site of all of TensorFlow's ops: read back, and used in Chromium."""

import functools
import http.server
import re
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.docsite.pages import broken_links, read_site
from tests.support import run_cli

QUIET = [
    f"--disable-{each}" for each in ("background-networking", "component-update", "sync", "quic")
]
RAW_MARKUP = re.compile(r"\\\\?[(\[]|\$\$|@compatibility|@end_compatibility|>>>")


@pytest.fixture(scope="module")
def site(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "sub" / "path"
    run_cli("generate", "docs", *corpus.flags(), "--out", folder)
    return folder


def assert_is_sound(folder):
    pages = read_site(folder)
    assert broken_links(pages) == []
    assert [path.parent.name for path, page in pages.items() if RAW_MARKUP.search(page.prose)] == []
    assert [path for path, page in pages.items() if len(set(page.ids)) < len(page.ids)] == []


def test_every_op_has_a_sound_page(site):
    assert len(list(site.glob("ops/*/index.html"))) == 1562
    assert_is_sound(site)


def test_tensorflow_text_too(workspace, test_data):
    workspace.run("generate", "docs", "--ops", test_data / "corpus/tensorflow-text-2.21/ops.pbtxt")
    assert len(list(workspace.path.glob("build/site/ops/*/index.html"))) == 38
    assert_is_sound("build/site")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture(scope="module")
def served(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parents[1])
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sub/path"
        server.shutdown()


@pytest.fixture
def visit(browser, served):
    contexts = []

    def open_page(folder, root=served, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.goto(f"{root}/{folder}/index.html")
        return page

    yield open_page
    for context in contexts:
        context.close()


def test_an_exact_name_comes_first_and_words_find_their_op(visit):
    page = visit(".")
    for query, first in [
        ("conv2d", "Conv2D"),
        ("matmul", "MatMul"),
        ("ConcatV2", "ConcatV2"),
        ("tfops.linalg.inv", "MatrixInverse"),
        ("gather_nd", "GatherNd"),
        ("ADD", "Add"),
        ("levenshtein", "EditDistance"),
    ]:
        page.get_by_role("combobox").fill(query)
        expect(page.locator("[role=option] strong").first).to_have_text(first)
    page.get_by_role("combobox").fill("zzzz")
    expect(page.get_by_role("status")).to_have_text("No results")


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_search_by_keyboard_loads_on_first_use(visit, site, served, scheme):
    page = visit("ops/fft", served if scheme == "http" else site.as_uri())
    assert page.evaluate("window.apidefgenIndex") is None
    page.keyboard.press("/")
    page.keyboard.type("conv2d")
    expect(page.locator("[role=option] strong").first).to_have_text("Conv2D")
    second = page.locator("[role=option] strong").nth(1).inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(second)


def test_the_first_tab_skips_to_the_content(visit):
    page = visit("ops/fft")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()


# The least contrast, as WCAG defines it, between any text and what is behind it.
LEAST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (const colour of colours) { canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const hasText = (node) => [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((node) => {
    const behind = [];
    for (let n = node; n; n = n.parentElement) behind.unshift(getComputedStyle(n).backgroundColor);
    const [back, front] = [luminance(behind), luminance([getComputedStyle(node).color])];
    return Math.max(back / front, front / back);
  }));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(visit, scheme):
    for folder in (".", "ops/bitcast", "ops/fft", "ops/conv2d"):
        assert visit(folder, color_scheme=scheme).evaluate(LEAST_CONTRAST) >= 4.5


def test_dark_mode_follows_the_system_until_the_reader_chooses(visit):
    page = visit(".", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    page.get_by_role("button", name="Switch to light mode").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_nothing_overflows_a_phone(visit):
    for folder in (
        ".",
        "ops",
        "ops/conv2d",
        "ops/matrix_solve_ls",
        "ops/gather_nd",
        "ops/apply_adam",
    ):
        page = visit(folder, viewport={"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, folder


def test_a_copy_button_copies(visit):
    page = visit("ops/matrix_inverse", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "from tfops.linalg import inv"


def test_without_javascript_an_endpoint_leads_to_a_page_with_its_math(visit):
    page = visit("python/math/betainc", java_script_enabled=False)
    expect(page.locator("h1")).to_have_text("Betainc")
    expect(page.locator("math").first).to_be_visible()
