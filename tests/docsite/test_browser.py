"""Sites in a real browser: the repository's example, and small projects with awkward docs."""

import pytest
from playwright.sync_api import expect

from tests.docsite.browsers import COPIED, LAYOUT_FAULTS, LEAST_CONTRAST, PHONE, names_found
from tests.support import SUB, api_def, op, quote


@pytest.fixture
def example(visit, example_site):
    return lambda address="", **options: visit(f"{example_site.url}/{address}", **options)


@pytest.fixture
def described(workspace, visit, host):
    """Opens the page of an op with this description."""

    def open_page(description, **options):
        layer = api_def("Sub", f"description: {quote(description)}")
        workspace.project(SUB, layer).run("generate", "docs")
        with host(workspace.path / "build/site") as site:
            page = visit(f"{site.url}/ops/sub/", **options)
            page.evaluate("document.fonts.ready")
            return page

    return open_page


def test_search_finds_what_people_type(example):
    page = example()
    for query, first in [
        ("matmul", "MatMul"),
        ("tf.matmul", "MatMul"),
        ("tf.raw_ops.TopKV2", "TopKV2"),
        ("tfops.raw_ops.Inv", "Inv"),
        ("tf.linalg.inv", "MatrixInverse"),
        ("tfops.linalg.inv(x)", "MatrixInverse"),
        ("tf.keras.activations.softmax", "Softmax"),
        ("tfops.linalg", "tfops.linalg"),
        ("sofmax", "Softmax"),
        ("cumusm", "Cumsum"),
        ("mirorr_pad", "MirrorPad"),
        ("matrix multiplication", "MatMul"),
        ("inverse matirx", "MatrixInverse"),
    ]:
        assert names_found(page, query)[:1] == [first], query
    assert names_found(page, "zzzz") == []
    expect(page.get_by_role("status")).to_have_text("No results")


def test_a_plain_op_comes_before_its_kin(workspace, visit):
    names = ("UniformQuantizedConvolution", "Conv2DBackpropInput", "QuantizedConv2D", "Conv2D")
    ops = "".join(op(name, extra='summary: "Computes a convolution."') for name in names)
    workspace.project(ops + op("Convert")).run("generate", "docs")
    page = visit((workspace.path / "build/site/index.html").as_uri())
    found = names_found(page, "convolution")
    assert (found[0], len(found)) == ("Conv2D", 4)


@pytest.mark.parametrize("scheme", ["http", "file"])
def test_search_by_keyboard_loads_on_first_use(visit, example_site, scheme):
    root = example_site.url if scheme == "http" else example_site.folder.as_uri()
    page = visit(f"{root}/ops/abs/index.html")
    assert page.evaluate("window.apidefgenIndex") is None
    page.keyboard.press("/")
    page.keyboard.type("old query")
    page.get_by_role("combobox").blur()
    page.keyboard.press("/")
    page.keyboard.type("add")
    expect(page.get_by_role("combobox")).to_have_value("add")
    expect(page.locator("[role=option] strong").first).to_have_text("AddV2")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("AddN")


def test_search_says_that_it_is_loading_and_tries_again(example):
    page = example()
    held = []
    page.route("**/search-index.js", lambda route: held.append(route))
    with page.expect_request("**/search-index.js"):
        page.get_by_role("combobox").fill("matmul")
    expect(page.get_by_role("status")).to_have_text("Loading…")
    held[0].abort()
    expect(page.get_by_role("status")).to_contain_text("could not be loaded")
    page.unroute("**/search-index.js")
    page.keyboard.press("Enter")
    expect(page.locator("[role=option] strong").first).to_have_text("MatMul")


@pytest.mark.parametrize("address", ["ops/matmul/", "python/old/names/MatMul.html", "mat%20mul"])
def test_a_missing_page_offers_search_and_the_nearest_op(example, address):
    page = example(address)
    expect(page.get_by_role("combobox")).to_be_visible()
    page.locator(".adg-nearest a").first.click()
    expect(page.locator("h1")).to_have_text("MatMul")


def test_an_endpoints_address_keeps_its_anchor(example):
    page = example("python/linalg/inv/#param-adjoint", viewport=PHONE)
    expect(page.locator(":target")).to_have_id("param-adjoint")
    expect(page.locator("#param-adjoint")).to_be_in_viewport()


def test_without_javascript_an_endpoint_leads_to_its_page(example):
    page = example("python/nn/softmax/", java_script_enabled=False)
    expect(page.locator("h1")).to_have_text("Softmax")
    expect(page.locator("math").first).to_be_visible()


def test_the_sidebar_and_the_next_link_lead_through_a_namespace(example):
    page = example("ops/matrix_inverse/")
    sidebar = page.get_by_role("navigation", name="Site")
    expect(sidebar.locator("[aria-current]")).to_have_text("inv")
    page.get_by_role("link", name="Next").click()
    expect(page.locator("h1")).to_have_text("MatMul")
    page.get_by_role("link", name="Previous").click()
    sidebar.get_by_role("link", name="matmul").click()
    expect(page.locator("h1")).to_have_text("MatMul")


def test_a_letter_leads_to_hidden_ops_too(example):
    page = example("ops/", viewport=PHONE)
    page.get_by_role("link", name="I", exact=True).first.click()
    identity = page.locator(".adg-entries > div", has_text="Identity")
    expect(identity).to_be_in_viewport()
    expect(identity).to_contain_text("hidden")


def test_the_first_tab_skips_to_the_content(example):
    page = example("ops/abs/")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(example, scheme):
    for address in ("", "ops/", "ops/cumsum/", "ops/inv/", "ops/mirror_pad/"):
        assert example(address, color_scheme=scheme).evaluate(LEAST_CONTRAST) >= 4.5, address


def test_dark_mode_follows_the_system_until_the_reader_chooses(example):
    page = example(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    page.get_by_role("button", name="Switch to light mode").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_all_is_readable_on_a_phone(example):
    for address in ("", "ops/", "deprecated/", "python/math/", "ops/cumsum/", "ops/mirror_pad/"):
        assert example(address, viewport=PHONE).evaluate(LAYOUT_FAULTS) == [], address


def test_what_is_too_wide_for_a_phone_shows_that_it_scrolls(described):
    tex, word = " + ".join(["x_1"] * 30), "long" * 30
    text = f"$${tex}$$\n\nSo ${tex}$ is `{word}`.\n\n    {word}\n\n| a |\n|---|\n| {word} |"
    page = described(text, viewport=PHONE)
    assert page.evaluate(LAYOUT_FAULTS) == []
    formula = page.locator(".adg-formula").first
    expect(formula).to_contain_class("adg-more-right")
    formula.evaluate("(node) => (node.scrollLeft = 1e6)")
    expect(formula).to_have_class("adg-formula adg-more-left")


def test_a_copy_button_copies(example):
    page = example("ops/matrix_inverse/", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "from tfops.linalg import inv"


def test_what_is_copied_runs(described):
    blocks = {
        "```python\n    if x:\n      y = 1\n    z = 2\n```": "if x:\n  y = 1\nz = 2",
        ">>> [1,\n...  2]\n>>> f(1,\n  2)\n[1,\n... 2]": "[1,\n 2]\nf(1,\n  2)",
        ">>> f()\nTraceback (most recent call last):\n...\nValueError: no": "f()",
        "```console\n$ cc a.c \\\n    $(flags)\nDone.\n```": "cc a.c \\\n    $(flags)",
    }
    assert described("\n\nThen:\n\n".join(blocks)).evaluate(COPIED)[2:] == list(blocks.values())
