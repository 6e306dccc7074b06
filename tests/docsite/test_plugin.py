"""The MkDocs plugin: in the manual, under other themes, and beside other plugins."""

import sys

import pytest
import sphobjinv
from playwright.sync_api import expect

from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, PHONE, names_found
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.strategies import MIXED
from tests.support import ROOT, SUB, api_def, run_process

LAYER = api_def("Mixed", 'endpoint { name: "mix.Up" }', 'description: "Unlike `Sub`."')


def mkdocs(*arguments, code=0):
    return run_process(sys.executable, "-m", "mkdocs", "build", "--strict", *arguments, code=code)


@pytest.fixture(scope="module")
def manual(tmp_path_factory, host):
    folder = tmp_path_factory.mktemp("manual")
    mkdocs("-f", ROOT / "site/mkdocs.yml", "--site-dir", folder)
    with host(folder) as served:
        yield served


def test_the_manual_builds_strictly_with_the_examples_reference(manual):
    assert (manual.folder / "example/ops/mat_mul/index.html").is_file()
    assert broken_links(read_site(manual.folder)) == []


def test_the_manuals_search_finds_sections_rules_and_ops(manual, visit):
    page = visit(f"{manual.url}/no/such/page/")
    assert names_found(page, "tf.matmul")[0] == "MatMul"
    for query, anchor in (("baseline", "baselines"), ("unknown-arg", "unknown-arg")):
        names_found(page, query)
        page.keyboard.press("Enter")
        expect(page.locator(":target")).to_have_id(anchor)
        page.wait_for_load_state()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("link", name="Previous")).to_contain_text("Lint")


def test_the_manual_fits_a_phone_and_its_commands_can_be_copied(manual, visit):
    page = visit(f"{manual.url}/tutorial/", viewport=PHONE)
    assert any("\\\n    $(python" in text for text in page.evaluate(COPIED))
    for source in (ROOT / "docs").glob("*.md"):
        page.goto(f"{manual.url}/{source.stem}/".replace("/index/", "/"))
        assert page.evaluate(LAYOUT_PROBLEMS) == [], source.name


@pytest.fixture
def own_site(workspace):
    def write(config, home="# Mine"):
        workspace.project(MIXED + SUB, LAYER)
        workspace.write("mkdocs.yml", f"site_name: Mine\n{config}")
        workspace.write("docs/index.md", home)

    return write


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_under_another_theme(workspace, own_site, theme):
    own_site(f"theme: {theme}\nplugins: [search, apidefgen]", "[Mixed](ops/mixed/index.md#inputs)")
    mkdocs()
    assert {"ops/mixed/#inputs", "reference/"} <= set(Page.at("site/index.html").links)
    assert "from tfops.mix import up" in words("site/ops/mixed/index.html")
    assert (workspace.path / "site/.nojekyll").is_file()
    assert "ops/mixed/#inputs" in (workspace.path / "site/search/search_index.json").read_text()
    workspace.write("docs/index.md", "[Gone](ops/gone/index.md)")
    mkdocs(code=1)


def test_input_errors_come_without_a_traceback(workspace, own_site):
    own_site("plugins: [apidefgen]")
    workspace.write("layer0/defs.pbtxt", "op {")
    stderr = mkdocs(code=1).stderr
    assert "defs.pbtxt:1:4" in stderr
    assert "Traceback" not in stderr


def inventory():
    return {
        each.name: each.uri_expanded for each in sphobjinv.Inventory("site/objects.inv").objects
    }


def test_the_sites_own_inventory_is_kept_beside_ours(workspace, own_site):
    own_site("plugins: [apidefgen, mkdocstrings]", "::: mine")
    workspace.write("mine.py", 'def helper():\n    """Helps."""')
    mkdocs()
    both = {"mine.helper": "#mine.helper", "tfops.mix.up": "ops/mixed/"}
    assert both.items() <= inventory().items()

    workspace.write("docs/objects.inv", (workspace.path / "site/objects.inv").read_bytes())
    own_site("plugins: [apidefgen]")
    workspace.write("layer0/defs.pbtxt", api_def("Sub", 'endpoint { name: "minus" }'))
    mkdocs()
    assert (both | {"tfops.minus": "ops/sub/"}).items() <= inventory().items()


def test_each_language_of_a_translated_site_gets_the_reference(workspace, own_site):
    languages = "[{locale: en, name: English, default: true}, {locale: fr, name: French}]"
    theme = "theme: {name: material, font: false}\nsite_url: https://example.org/"
    own_site(f"{theme}\nplugins: [apidefgen, {{i18n: {{languages: {languages}}}}}]")
    workspace.write("docs/index.fr.md", "[Mixed](ops/mixed/index.md)")
    mkdocs()
    assert "ops/mixed/" in Page.at("site/fr/index.html").links
    for folder, language in (("site", "en"), ("site/fr", "fr")):
        assert ("lang", language) in Page.at(f"{folder}/ops/mixed/index.html").attributes
        assert (workspace.path / folder / "python/mix/up/index.html").is_file()


def test_search_and_copying_survive_materials_instant_navigation(workspace, own_site, host, visit):
    with host(workspace.path / "site") as site:
        theme = "theme: {name: material, font: false, features: [navigation.instant]}"
        own_site(f"{theme}\nsite_url: {site.url}/\nplugins: [search, apidefgen]")
        mkdocs()
        page = visit(f"{site.url}/ops/mixed/")
        page.wait_for_load_state("networkidle")
        page.evaluate("window.wasNotReloaded = true")
        page.locator(".adg").get_by_role("link", name="Sub", exact=True).click()
        expect(page.locator("h1")).to_have_text("Sub")
        assert page.evaluate("window.wasNotReloaded")
        expect(page.locator(".adg-copy")).to_have_count(1)
        page.locator(".adg-search input").fill("mixed")
        page.locator(".adg-results a").first.click()
        expect(page.locator("h1")).to_have_text("Mixed")
