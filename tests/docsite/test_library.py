"""The site of a library that keeps its own C++ and its own Python package."""

import pytest
from playwright.sync_api import expect

from tests.docsite.browsers import COPIED, LAYOUT_PROBLEMS, PHONE, names_found
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.support import Workspace, run_cli

OPS = """
REGISTER_OP("Acme>Split").Input("text: string").Output("parts: string").SetShapeFn(Unknown);
REGISTER_OP("Fold").Input("x: float").Output("y: float").SetShapeFn(Same);
REGISTER_OP("ZeroOut")
    .Input("to_zero: int32")
    .Output("zeroed: int32")
    .Doc("Zeroes a tensor.");
"""
INIT = '''
"""Tools for text.

Start with `Splitter`.
"""
from acme import layers
from acme.python.library import zero_out
from acme.python.splitters import Base, Conv, Layer, Mode, Splitter, fetch, fold, old_fold, tokens
from acme.python.splitters import AVeryLongNameOfAClassThatIsWiderThanAPhonesScreen
from acme.python.splitters import a_very_long_name_of_a_function_that_is_wider_than_a_phone
'''
LIBRARY = """
import tensorflow as tf

lib = tf.load_op_library("ops.so")
zero_out = lib.zero_out
tf.no_gradient("Acme>Split")


@tf.RegisterGradient("Fold")
def _fold_gradient(op, gradient):
    return gradient
"""
SPLITTERS = '''
import enum
import os
import keras
from typing_extensions import deprecated
from acme.python.library import lib


class Base:
    """Anything that splits."""

    def reset_state(self):
        """Forgets the past."""

    def split(self, text):
        """Splits a text."""

    @deprecated("Use `Splitter.split`.")
    def cut(self, text):
        """Cuts."""


class Splitter(Base):
    """Splits at spaces.

    Call `split()`, or `ac.layers.Dense`, but neither `tf.layers.Dense` nor `fold`.
    Unlike `tokens`, it has a `Mode.FAST`.
    """

    if os.name == "nt":
        LINE_END = "crlf"
    else:
        LINE_END = "lf"
    LIMIT = 7

    def __init__(self, fold):
        self.fold = fold

    def split(self, text):
        return lib.acme_split(text)

    def pieces(self):
        """Iterates.

        Yields:
          Each piece.
        """
        yield


class Layer(keras.Layer): ...


class Mode(enum.Enum):
    FAST = 1
    """Skips the checks."""
    #: Checks everything.
    SAFE = 2


def tokens(text):
    """Splits a text with a new splitter."""
    return Splitter(False).split(text)


def fold(x, width=3, depth=2):
    """Folds.

    Args:
      width: Defaults to `3`.
      depth: Defaults to 20.
    """
    return lib.fold(x)


@deprecated("Use `fold`.")
def old_fold(x):
    """Folds too."""


async def fetch(url):
    """Downloads."""


def _conv_class(rank):
    class Conv: ...
    return Conv


Conv = _conv_class(2)


class AVeryLongNameOfAClassThatIsWiderThanAPhonesScreen: ...
def a_very_long_name_of_a_function_that_is_wider_than_a_phone(): ...
'''
GONE = '''

@deprecated("Use `acme.fold`.")
def crease(x):
    """Creases."""
'''
CONFIG = """
package: acme
op_sources: cc
python: {source: acme, private: ["acme.python.*"]}
docs: {repo_url: "https://example.org/blob/main"}
releases: [{name: "1.0", tag: v1}]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, host):
    project = Workspace(tmp_path_factory.mktemp("library"))
    files = {
        "apidefgen.yaml": CONFIG,
        "cc/ops.cc": OPS,
        "acme/__init__.py": INIT,
        "acme/python/__init__.py": "",
        "acme/python/library.py": LIBRARY,
        "acme/python/splitters.py": SPLITTERS,
        "acme/layers/__init__.py": "from acme.layers.dense import Dense",
        "acme/layers/dense.py": 'class Dense:\n  """A layer."""\nclass Helper: ...',
        "acme/compat.py": "from acme import old_fold\n__all__ = ['old_fold']",
    }
    released = {
        "cc/ops.cc": f'{OPS}REGISTER_OP("Crease").Input("x: float");',
        "acme/__init__.py": f"{INIT}from acme.python.splitters import crease",
        "acme/python/splitters.py": SPLITTERS + GONE,
    }
    for name, text in (files | released).items():
        project.write(name, text)
    project.git("tag", "v1", project.commit())
    for name in released:
        project.write(name, files[name])
    run_cli("generate", "docs", "--config", project.path / "apidefgen.yaml")
    with host(project.path / "build/site") as served:
        yield served


@pytest.fixture
def open_page(visit, site):
    return lambda address="", **options: visit(f"{site.url}/{address}", **options)


def text_of(site, address):
    return words(site.folder / address / "index.html")


def listed(page):
    return page.locator(".adg-entries dt > a:visible").all_inner_texts()


def test_links_resolve_and_anchors_are_unique(site):
    pages = read_site(site.folder)
    assert broken_links(pages) == []
    assert [path for path, page in pages.items() if len(set(page.ids)) < len(page.ids)] == []


def test_the_home_page_has_the_docstring_and_then_each_name_once(open_page):
    page = open_page()
    expect(page.locator("main p").first).to_have_text("Tools for text.")
    names = listed(page)
    assert {"Splitter", "Conv", "fold", "zero_out"} <= set(names)
    assert len(set(names)) == len(names)
    expect(page.locator(".adg-cards strong")).to_have_text(["acme.layers"])
    page.locator("p", has_text="Start with").get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Splitter")


def test_a_to_z_has_every_public_name_once(open_page):
    page = open_page("ops/")
    names = listed(page)
    assert {"Dense", "Helper", "Splitter", "old_fold", "ZeroOut"} <= set(names)
    assert len(set(names)) == len(names)
    page.get_by_role("searchbox", name="Filter").fill("zero_out")
    assert listed(page) == ["ZeroOut"]


def test_the_home_page_leads_to_the_ops_that_are_not_exported(open_page):
    page = open_page()
    page.get_by_role("link", name="2 hidden ops").click()
    expect(page.get_by_role("link", name="Acme>Split")).to_be_visible()


def test_long_names_break_between_their_words(open_page, site):
    lines = """(node) => {
      const pieces = [...node.childNodes].filter((each) => each.data).map((each) => {
        const range = new Range();
        range.selectNode(each);
        return range.getClientRects().length;
      });
      const lineHeight = parseFloat(getComputedStyle(node).lineHeight);
      return [Math.max(...pieces), node.offsetHeight / lineHeight];
    }"""
    page = open_page(viewport=PHONE)
    for name in (
        "AVeryLongNameOfAClassThatIsWiderThanAPhonesScreen",
        "a_very_long_name_of_a_function_that_is_wider_than_a_phone",
    ):
        page.goto(f"{site.url}/python/{name}/")
        lines_of_a_word, lines_of_the_name = page.locator("h1").evaluate(lines)
        assert (lines_of_a_word, lines_of_the_name > 1.5) == (1, True)
    for address in ("", "ops/", "python/Splitter/", "deprecated/"):
        page.goto(f"{site.url}/{address}")
        assert page.evaluate(LAYOUT_PROBLEMS) == [], address


def test_a_method_is_in_the_table_of_contents(open_page):
    page = open_page("python/Splitter/")
    page.get_by_role("navigation", name="This page").get_by_role("link", name="reset_state").click()
    expect(page.locator(":target")).to_have_text("reset_state")


def test_inherited_from_and_search_lead_to_the_method(open_page, site):
    page = open_page("python/Splitter/")
    page.locator("#member-reset_state + p").get_by_role("link", name="acme.Base").click()
    expect(page).to_have_url(f"{site.url}/python/Base/index.html#member-reset_state")
    assert names_found(page, "Splitter.pieces")[0] == "acme.Splitter.pieces"
    page.keyboard.press("Enter")
    expect(page.locator(":target")).to_have_text("pieces")


def test_names_in_backticks_link_only_to_what_they_name(open_page):
    links = open_page("python/Splitter/").locator("#description + p a")
    found = links.evaluate_all("(all) => all.map((a) => [a.textContent, a.getAttribute('href')])")
    assert found == [
        ["split()", "../../python/Splitter/index.html#member-split"],
        ["ac.layers.Dense", "../../python/layers/Dense/index.html"],
        ["tokens", "../../python/tokens/index.html"],
        ["Mode.FAST", "../../python/Mode/index.html#value-FAST"],
    ]


def test_inherited_docs_async_enum_members_and_values(open_page, site):
    page = open_page("python/Splitter/")
    split = page.locator("section", has=page.locator("#member-split"))
    expect(split).to_contain_text("Its docs are inherited from acme.Base.split.")
    expect(split).to_contain_text("Splits a text.")
    expect(page.locator("main")).to_contain_text("Yields Each piece.")
    expect(page.locator("#value-LIMIT")).to_contain_text("Its value is 7.")
    for name in ("LINE_END", "fold"):
        expect(page.locator(f"#value-{name}")).not_to_contain_text("Its value")
    assert "async def fetch(url)" in text_of(site, "python/fetch")
    page.goto(f"{site.url}/python/Mode/")
    expect(page.locator("#value-FAST")).to_contain_text("Skips the checks.")
    expect(page.locator("#value-SAFE")).to_contain_text("Checks everything.")


def test_deprecated_lists_methods_and_each_function_once(open_page):
    page = open_page("deprecated/")
    assert listed(page) == ["acme.Base.cut", "acme.old_fold"]
    page.get_by_role("link", name="Splitter.split").click()
    expect(page.locator(":target")).to_have_id("member-split")


def test_an_op_recommends_its_wrappers_and_not_their_callers(open_page, site):
    page = open_page("ops/acme_split/")
    expect(page.locator(".adg-call-out")).to_have_text("Use acme.Splitter instead.")
    expect(page.locator(".adg-callers p")).to_have_text("acme.tokens.")
    expect(page.locator("main")).to_contain_text("The package does not export this op.")
    assert page.evaluate(COPIED) == []
    assert "It calls the op Acme>Split." in text_of(site, "python/tokens")
    assert "It calls" not in text_of(site, "python/Base")


def test_an_exported_op_is_a_public_function(open_page):
    page = open_page("python/zero_out/")
    expect(page.locator("h1")).to_have_text("ZeroOut")
    expect(page.locator(".adg-badge")).to_have_count(0)
    assert page.evaluate(COPIED) == ["from acme import zero_out\nzero_out(to_zero=...)"]


def test_an_op_says_where_it_and_its_gradient_are_registered(site):
    assert "registers its gradient in library.py:9." in text_of(site, "ops/fold")
    assert "registers that it has no gradient, in library.py:6." in text_of(site, "ops/acme_split")
    assert "registers no gradient for it." in text_of(site, "ops/zero_out")
    assert {
        "https://example.org/blob/main/cc/ops.cc#L3",
        "https://example.org/blob/main/acme/python/library.py#L9",
    } <= set(Page.at(site.folder / "ops/fold/index.html").links)


def test_an_op_says_if_it_has_no_shape_function(site):
    assert "has no shape function" in text_of(site, "ops/zero_out")
    assert "shape function" not in text_of(site, "ops/fold")


def test_a_default_is_repeated_only_if_the_docs_do_not_give_it(site):
    text = text_of(site, "python/fold")
    assert "width Defaults to 3. depth Defaults to 20. The default is 2." in text


def test_an_unknown_constructor_gets_no_signature_and_no_call(site):
    assert "Layer(" not in text_of(site, "python/Layer")
    assert "from acme import Layer" in text_of(site, "python/Layer")


def test_a_factorys_product_links_to_the_factory(site):
    text = text_of(site, "python/Conv")
    assert "It is made by _conv_class, in splitters.py:" in text
    assert "its signature is known only at run time" in text
    line = SPLITTERS.split("\n").index("def _conv_class(rank):") + 1
    url = f"https://example.org/blob/main/acme/python/splitters.py#L{line}"
    assert url in Page.at(site.folder / "python/Conv/index.html").links


def test_a_removed_name_leads_to_its_release_note(open_page):
    page = open_page("python/crease/")
    expect(page.locator(":target dt")).to_have_text("acme.crease")
    page.locator(":target").get_by_role("link", name="acme.fold").click()
    expect(page.locator("h1")).to_have_text("fold")
    assert names_found(page, "acme.crease")[0] == "acme.crease"
    page.keyboard.press("Enter")
    expect(page.locator(":target dt")).to_have_text("acme.crease")
    expect(open_page("ops/crease/").locator(":target dt")).to_have_text("Crease")


def test_origins_link_to_the_lines_of_the_cpp(workspace):
    workspace.write("ops.cc", OPS)
    workspace.write("layer.pbtxt", 'op { graph_op_name: "ZeroOut" summary: "Clears." }')
    config = "op_sources: ops.cc\nlayers: layer.pbtxt\ndocs: {repo_url: 'https://example.org'}"
    workspace.write("apidefgen.yaml", config)
    workspace.run("generate", "docs")
    path = workspace.path / "build/site/ops/zero_out/index.html"
    origins = path.read_text("utf-8").partition('id="origins"')[2]
    assert "instead of Zeroes a tensor. from OpDef, ops.cc:" in words(path)
    assert "https://example.org/ops.cc#L4" in Page(origins).links
    assert "gradient" not in words(path)  # No Python was read, so that is unknown.
