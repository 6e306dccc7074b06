"""Sites in a real browser: the repository's example, and small projects with awkward docs."""

import re

import pytest
from playwright.sync_api import expect

from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, LEAST_CONTRAST, PHONE, names_found
from tests.support import SUB, api_def, op, quote


@pytest.fixture
def example(visit, example_site):
    return lambda address="", **options: visit(f"{example_site.url}/{address}", **options)


@pytest.fixture
def described(workspace, visit, host):
    """Return a function that opens the page of an op with a given description."""

    def open_page(description, **options):
        layer = api_def("Sub", f"description: {quote(description)}")
        workspace.project(SUB, layer).run("generate", "docs")
        with host(workspace.path / "build/site") as site:
            page = visit(f"{site.url}/ops/sub/", **options)
            page.evaluate("document.fonts.ready")
            return page

    return open_page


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


def shown_ops(page):
    return page.locator(".adg-entries dt > a:visible").all_inner_texts()


def test_a_to_z_has_a_filter_and_a_switch_for_hidden_ops(example):
    page = example("ops/", viewport=PHONE)
    public = shown_ops(page)
    assert "MatMul" in public
    assert "Identity" not in public
    box = page.get_by_role("searchbox", name="Filter")
    for typed in ("mat_mul", "MATMUL", "linalg.matmul"):
        box.fill(typed)
        assert shown_ops(page) == ["MatMul"]
    assert page.locator(".adg-letters a:visible").all_inner_texts() == ["M"]
    box.fill("identity")
    expect(page.locator(".adg-filter")).to_contain_text("0 shown, and 1 more that is hidden")
    page.get_by_role("switch").check()
    assert shown_ops(page) == ["Identity"]
    box.clear()
    assert {"Identity", *public} <= set(shown_ops(page))


def test_the_switch_shows_removed_ops_too(workspace, visit):
    workspace.project(SUB + op("Gone", extra="deprecation { version: 13 }")).run("generate", "docs")
    page = visit((workspace.path / "build/site/ops/index.html").as_uri())
    assert shown_ops(page) == ["Sub"]
    page.get_by_role("switch").check()
    assert shown_ops(page) == ["Gone", "Sub"]


def test_a_link_to_a_letter_of_the_hidden_ops_shows_them(example):
    page = example("ops/#hidden-I", viewport=PHONE)
    expect(page.locator(".adg-entries > div", has_text="Identity")).to_be_in_viewport()


def test_without_javascript_a_to_z_shows_every_op(example):
    page = example("ops/", java_script_enabled=False)
    assert {"Identity", "MatMul"} <= set(shown_ops(page))
    expect(page.locator(".adg-filter")).to_be_hidden()


def test_a_link_to_the_origins_opens_them(example):
    page = example("ops/abs/")
    expect(page.locator("#origins dl")).to_be_hidden()
    page.goto(f"{page.url}#origins")
    expect(page.locator("#origins dl")).to_be_visible()
    expect(example("ops/abs/#origins").locator("#origins dl")).to_be_in_viewport()


def test_without_javascript_a_missing_page_has_a_link_back(example):
    page = example("ops/no_such_op/", java_script_enabled=False)
    page.get_by_role("link", name="up one level").click()
    expect(page.locator("h1")).to_have_text("Ops from A to Z")


def test_deprecated_names_give_advice_that_helps(workspace, visit):
    names = 'endpoint { name: "new" } endpoint { name: "old" deprecation_version: 2 }'
    layer = api_def("Sub", names, 'deprecation_message: "Use new instead"')
    workspace.project(SUB, layer.replace("new", "new_name")).run("generate", "docs")
    page = visit((workspace.path / "build/site/deprecated/index.html").as_uri())
    new, old = page.locator(".adg-entries dd").all_inner_texts()
    assert new.startswith("This is the name to use.")
    assert old == "Use new_name instead. It will be removed in version 2 of this API."
    expect(page.locator("main")).to_contain_text("A version of this API is")
    expect(page.locator(".adg-entries dd a")).to_have_count(0)
    page.get_by_role("link", name="tfops.old").click()
    expect(page.locator(".adg-warning")).to_contain_text("This is the name to use.")
    expect(page.locator(".adg a[href$='ops/sub/index.html']")).to_have_count(0)


def test_a_name_that_the_api_version_leaves_out_leads_to_its_replacement(workspace, visit, host):
    gone = api_def("Inv", 'deprecation_message: "Use `reciprocal`." deprecation_version: 2')
    layer = gone + api_def("MatrixInverse", 'endpoint { name: "linalg.inv" }')
    ops = op("Inv") + op("Reciprocal") + op("MatrixInverse")
    workspace.project(ops, layer, config="api_version: 2").run("generate", "docs")
    with host(workspace.path / "build/site") as site:
        page = visit(f"{site.url}/python/inv/")
        expect(page.locator(":target")).to_contain_text("tfops.inv Use reciprocal.")
        assert names_found(page, "tfops.inv")[0] == "tfops.inv"


def test_changes_name_the_replacement_and_flag_silent_changes(workspace, visit):
    kept = 'endpoint { name: "minus" }'
    layer = api_def("Sub", kept, 'endpoint { name: "old" deprecated: true }')
    workspace.project(SUB, layer, config="releases: [{name: one, tag: v1}]").commit()
    workspace.git("tag", "v1")
    workspace.write("layer0/defs.pbtxt", api_def("Sub", kept, 'arg_order: ["y", "x"]'))
    workspace.run("generate", "docs")
    page = visit((workspace.path / "build/site/changes/unreleased/index.html").as_uri())
    expect(page.locator("main")).to_contain_text(re.compile(r"tfops\.old\b.*Use tfops\.minus"))
    expect(page.locator("main")).to_contain_text("Calls that still run can give another result.")

    workspace.write("layer0/defs.pbtxt", layer.replace(kept, f'{kept} arg_order: ["y", "x"]'))
    workspace.run("generate", "docs")
    page.reload()
    expect(page.locator("main")).to_contain_text("silent change Existing calls still run")


def test_devices_say_only_what_the_kernel_list_shows(workspace, visit):
    build = '{"tensorflow": "2.21.0", "has_gpu": false, "libraries": [], "ops_without_kernels": []}'
    kernel = 'kernel { op: "Cast" device_type: "CPU" }'
    workspace.write("kernels.pbtxt", f"# apidefgen build: {build}\n{kernel}")
    cast = op("Cast", "x: From", "y: To", "From: type", "To: type")
    workspace.project(cast, config="kernels: kernels.pbtxt").run("generate", "docs")
    page = visit((workspace.path / "build/site/ops/cast/index.html").as_uri())
    expect(page.locator("#devices + dl")).to_have_text("CPU A kernel is registered.")
    expect(page.locator("main")).to_contain_text("A kernel may still reject some dtypes")


def test_underlines_stay_below_underscores(example):
    links = example("deprecated/").locator(".adg dd a")
    expect(links.first).to_have_css("text-underline-position", "under")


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


def test_going_back_keeps_the_chosen_mode(example):
    page = example("ops/abs/", color_scheme="light")
    page.evaluate("window.wasKept = true")
    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="Switch to dark mode").click()
    page.go_back(wait_until="commit")
    expect(page.get_by_role("button", name="Switch to light mode")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")
    assert page.evaluate("window.wasKept")


def test_all_is_readable_on_a_phone(example):
    for address in ("", "ops/", "deprecated/", "python/math/", "ops/cumsum/", "ops/mirror_pad/"):
        assert example(address, viewport=PHONE).evaluate(LAYOUT_PROBLEMS) == [], address


def test_what_is_too_wide_for_a_phone_shows_that_it_scrolls(described):
    tex, word = " + ".join(["x_1"] * 30), "long" * 30
    text = f"$${tex}$$\n\nSo ${tex}$ is `{word}`.\n\n    {word}\n\n| a |\n|---|\n| {word} |"
    page = described(text, viewport=PHONE)
    assert page.evaluate(LAYOUT_PROBLEMS) == []
    formula = page.locator(".adg-formula").first
    expect(formula).to_contain_class("adg-more-right")
    formula.evaluate("(node) => (node.scrollLeft = 1e6)")
    expect(formula).to_have_class("adg-formula adg-more-left")


def test_the_copy_button_copies_the_import_and_a_call(example):
    page = example("ops/matrix_inverse/", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "from tfops.linalg import inv\ninv(input=...)"


def test_what_is_copied_runs(described):
    blocks = {
        "```python\n    if x:\n      y = 1\n    z = 2\n```": "if x:\n  y = 1\nz = 2",
        ">>> [1,\n...  2]\n>>> f(1,\n  2)\n[1,\n... 2]": "[1,\n 2]\nf(1,\n  2)",
        ">>> f()\nTraceback (most recent call last):\n...\nValueError: no": "f()",
        "```console\n$ cc a.c \\\n    $(flags)\nDone.\n```": "cc a.c \\\n    $(flags)",
    }
    assert described("\n\nThen:\n\n".join(blocks)).evaluate(COPIED)[1:] == list(blocks.values())
