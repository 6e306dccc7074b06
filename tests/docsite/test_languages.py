"""A site for several languages: Python, the built-in C++ and the Java example."""

import json
import re
import sys
from pathlib import Path

import pytest
import sphobjinv
from playwright.sync_api import expect

from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, LEAST_CONTRAST, PHONE, names_found
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.support import ROOT, Workspace, api_def, op, read_tree, run_cli, run_process

OPS = (
    op(
        "Sum",
        "input: T, reduction_indices: int32",
        "output: T",
        "T: type",
        "keep_dims: bool = b: 0",
        "out_type: type = type: DT_INT32",
    )
    + op("Blend", "x: float, y: float", "z: float")
    + op("Assign", "ref: ref float", "")
    + op("Old", "x: float", "y: float")
)
BASE = api_def(
    "Sum", 'summary: "Adds up."', 'description: "Set `keep_dims` to keep `reduction_indices`."'
) + api_def("Blend", 'summary: "Blends."', 'description: "The shared text."')
PYTHON = (
    api_def("Sum", 'endpoint { name: "math.reduce_sum" }')
    + api_def("Old", "visibility: HIDDEN")
    + api_def("Assign", 'in_arg { name: "ref" rename_to: "variable" }')
)
JAVA = (
    api_def(
        "Sum",
        'endpoint { name: "math.TotalUp" } endpoint { name: "Total" deprecated: true }',
        'in_arg { name: "reduction_indices" rename_to: "axis" }',
    )
    + api_def("Blend", 'description: "The text for Java." arg_order: ["y", "x"]')
    + api_def("Old", "visibility: SKIP")
)
CONFIG = f"""
ops: ops.pbtxt
layers: [base, python/api]
stubs: {{}}
docs: {{out: site}}
targets:
  cpp: {{layers: [base]}}
  java: {{layers: [base, java/api], templates: '{ROOT}/examples/java', package: org.acme}}
releases: [{{name: "1.0", ops: first.pbtxt}}]
"""
SITE = Path("build/site")


@pytest.fixture(scope="module")
def site(tmp_path_factory, host):
    project = Workspace(tmp_path_factory.mktemp("languages"))
    for name, text in {
        "ops.pbtxt": OPS,
        "first.pbtxt": OPS[OPS.index('op {\n  name: "Blend"') :],
        "base/defs.pbtxt": BASE,
        "python/api/defs.pbtxt": PYTHON,
        "java/api/defs.pbtxt": JAVA,
        "apidefgen.yaml": CONFIG,
    }.items():
        project.write(name, text)
    run_cli("generate", "docs", "--config", project.path / "apidefgen.yaml")
    with host(project.path / "site") as served:
        yield served


@pytest.fixture
def open_in(visit, site):
    """Return a function that opens a page and selects a language."""

    def open_page(language, address, **options):
        page = visit(f"{site.url}/{address}", **options)
        page.get_by_role("tab", name=language).click()
        return page

    return open_page


def shown(page, selector="main"):
    page.wait_for_load_state()  # A click on a link returns before the new page is complete.
    return " ".join(page.locator(selector).inner_text().split())


def test_links_resolve_and_anchors_are_unique(site):
    pages = read_site(site.folder)
    assert broken_links(pages) == []
    assert [path for path, page in pages.items() if len(set(page.ids)) < len(page.ids)] == []
    assert Page.at(site.folder / "python/math/reduce_sum/index.html").links == [
        "../../../ops/sum/index.html"
    ]


def test_names_and_parameters_follow_the_tab(open_in):
    page = open_in("Python", "ops/sum/")
    assert "def reduce_sum(" in shown(page)
    assert "Set keep_dims to keep reduction_indices." in shown(page)
    assert not re.search("keepDims|tfops::", shown(page, "body"))

    page.keyboard.press("ArrowRight")
    assert "tfops::sum(" in shown(page)
    assert "The default is int32." in shown(page)
    assert page.evaluate(COPIED)[1:] == [
        '#include "tfops/top-level.h"\nauto result = tfops::sum(input, reduction_indices);',
        "import org.acme.math.TotalUp;\nTotalUp result = TotalUp.create(scope, input, axis);",
    ]

    page.get_by_role("tab", name="Java").click()
    text = shown(page)
    assert "TotalUp tf.math.totalUp(" in text
    assert "Also at org.acme.core.total deprecated" in text
    assert "Set keepDims to keep axis." in text
    assert "Its graph name is keep_dims." in text
    assert not re.search("reduce_sum|TensorLike|tfops", text)
    assert page.locator(".adg-members dt > a").all_inner_texts()[:3] == [
        "input",
        "axis",
        "keepDims",
    ]
    assert shown(page, ".functions:visible") == "org.acme.math totalUp"


def test_shared_docs_are_on_the_page_once(site):
    assert (site.folder / "ops/sum/index.html").read_text("utf-8").count("<p>Set ") == 1


def test_docs_and_order_that_a_layer_overrides_follow_the_tab(open_in):
    page = open_in("C++", "ops/blend/")
    assert re.search("The shared text. Inputs x .* y ", shown(page))
    assert "for Java" not in shown(page)
    page.get_by_role("tab", name="Java").click()
    assert re.search("The text for Java. Inputs y .* x ", shown(page))
    assert "shared text" not in shown(page)
    page.locator(".page-nav").get_by_role("link", name="Inputs").click()
    expect(page.locator(":target")).to_have_id("java-inputs")

    page.goto(page.url.replace("java-inputs", "param-x"))
    expect(page.locator("#param-x")).to_be_visible()


def test_origins_follow_the_tab_and_tell_layers_of_one_name_apart(open_in):
    page = open_in("Python", "ops/sum/#origins")
    assert "math.reduce_sum from python/api, defs.pbtxt" in shown(page, "#origins")
    assert "java" not in shown(page, "#origins")
    assert "keep_dims False from OpDef" in shown(page, "#origins")
    page.get_by_role("tab", name="Java").click()
    assert "Name of the input axis axis from java/api" in shown(page, "#origins")
    assert "keepDims false from OpDef" in shown(page, "#origins")
    assert "Adds up. from base," in shown(page, "#origins")


def test_a_language_without_the_op_says_why(open_in):
    text = shown(open_in("C++", "ops/assign/"))
    assert "This op has no C++ function, because it works on reference tensors" in text
    assert "variable" not in text
    assert "no Java function, because it is skipped" in shown(open_in("Java", "ops/old/"))


def test_the_choice_is_remembered(open_in, site):
    page = open_in("Java", "ops/sum/")
    page.goto(f"{site.url}/ops/blend/")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Java")
    page.get_by_role("tab", name="C++").click()
    page.go_back(wait_until="commit")
    expect(page.get_by_role("tab", selected=True)).to_have_text("C++")


def test_without_javascript_every_language_is_shown(visit, site):
    page = visit(f"{site.url}/ops/sum/", java_script_enabled=False)
    expect(page.locator(".adg-signature:visible")).to_have_count(3)
    expect(page.locator(".adg-tabs")).to_be_hidden()
    assert "Set keep_dims to keep reduction_indices." in shown(page)


def test_each_language_has_its_indexes(open_in):
    page = open_in("Java", "")
    assert "Java API org.acme: " in shown(page)
    page.get_by_role("link", name="org.acme.math").click()
    assert "totalUp Sum Adds up." in shown(page)
    page.get_by_role("navigation", name="Language").get_by_role("link", name="Python").click()
    expect(page.locator("h1")).to_have_text("tfops.math")

    page.get_by_role("link", name="A to Z").click()
    assert "Sum math.reduce_sum" in shown(page)
    assert "Old" not in shown(page)  # It is hidden in Python only.
    page.get_by_role("tab", name="C++").click()
    assert "Old old" in shown(page)
    assert "Assign" not in shown(page)


def test_badges_and_the_filter_follow_the_tab(open_in):
    page = open_in("Python", "ops/old/")
    expect(page.locator(".adg-badge:visible")).to_have_text(["hidden"])
    page.get_by_role("tab", name="C++").click()
    expect(page.locator(".adg-badge:visible")).to_have_count(0)

    page.get_by_role("link", name="A to Z").click()
    rows = page.locator(".adg-entries dt > a:visible")
    for query, language in (("reduce", "Python"), ("totalUp", "Java")):
        page.get_by_role("tab", name="C++").click()
        page.get_by_role("searchbox", name="Filter").fill(query)
        expect(rows).to_have_count(0)
        page.get_by_role("tab", name=language).click()
        expect(rows).to_have_text(["Sum"])


def test_each_language_has_its_deprecated_names_and_release_notes(open_in):
    page = open_in("Python", "deprecated/")
    assert "No Python name is deprecated." in shown(page)
    page.get_by_role("tab", name="Java").click()
    assert "org.acme.core.total Sum Use org.acme.math.totalUp instead." in shown(page)
    page.get_by_role("link", name="Changes").click()
    page.get_by_role("link", name="Unreleased").click()
    assert "Added org.acme.math.totalUp" in shown(page)
    page.get_by_role("tab", name="C++").click()
    assert "Added tfops::sum" in shown(page)
    assert "totalUp" not in shown(page)


def test_search_and_the_inventory_know_each_spelling(visit, site):
    page = visit(f"{site.url}/")
    for query in ("tfops.math.reduce_sum", "tfops::sum", "org.acme.math.totalUp", "totalUp"):
        assert names_found(page, query)[0] == "Sum", query
    objects = sphobjinv.Inventory(site.folder / "objects.inv").objects
    assert ("tfops::sum", "cpp", "ops/sum/index.html") in [
        (each.name, each.domain, each.uri_expanded) for each in objects
    ]


def test_tabs_are_readable_on_a_phone(open_in):
    for address in ("ops/sum/", "ops/"):
        page = open_in("C++", address, viewport=PHONE)
        assert page.evaluate(LAYOUT_PROBLEMS) == []
        assert page.evaluate(LEAST_CONTRAST) >= 4.5


@pytest.mark.slow
def test_tabs_work_with_materials_instant_navigation(site, workspace, visit, host):
    with host(workspace.path / "site") as served:
        config = {
            "site_name": "Mine",
            "site_url": served.url,
            "theme": {"name": "material", "font": False, "features": ["navigation.instant"]},
            "plugins": [{"apidefgen": {"config": str(site.folder.parent / "apidefgen.yaml")}}],
        }
        workspace.write("mkdocs.yml", json.dumps(config))
        workspace.write("docs/index.md", "# Mine")
        run_process(sys.executable, "-m", "mkdocs", "build", "--strict")
        page = visit(f"{served.url}/ops/")
        page.get_by_role("tab", name="Java").click()
        page.get_by_role("searchbox", name="Filter").fill("total")
        expect(page.locator(".adg-entries dt > a:visible")).to_have_text(["Sum"])
        page.evaluate("window.wasKept = true")
        page.get_by_role("link", name="Sum", exact=True).click()
        expect(page.locator(".adg-signature:visible")).to_contain_text("tf.math.totalUp(")
        page.get_by_role("tab", name="C++").click()
        expect(page.locator(".adg-signature:visible")).to_contain_text("tfops::sum(")
        assert page.evaluate("window.wasKept")


def test_a_project_with_only_cpp_has_no_python_in_its_site(workspace):
    hidden = api_def("Old", "visibility: HIDDEN")
    workspace.project(OPS, BASE + hidden, config="targets: {cpp: {}}").run("generate", "docs")
    assert "tfops::sum(" in words(SITE / "ops/sum/index.html")
    assert "Hidden ops are in tfops::internal" in words(SITE / "cpp/internal/index.html")
    assert broken_links(read_site(SITE)) == []
    python = re.compile(rb"(?i)python|\bdef\b|\bNone\b|tfops\.\w|adg-tabs")
    pages = {name: text for name, text in read_tree(SITE).items() if name.endswith(".html")}
    assert [name for name, text in pages.items() if python.search(text)] == []


def test_a_target_that_is_named_like_a_part_of_the_site_gets_another_folder(workspace):
    targets = f"targets: {{ops: {{templates: '{ROOT}/examples/java'}}}}"
    workspace.project(OPS, BASE, config=targets).run("generate", "docs")
    assert "Ops from A to Z" in words(SITE / "ops/index.html")
    assert "blend Blend" in words(SITE / "ops-api/core/index.html")
