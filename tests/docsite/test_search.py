"""The site's search, in a real browser."""

import sys
import traceback

import pytest
from playwright.sync_api import expect

from apidefgen.docsite.reference import Reference
from apidefgen.docsite.search_index import SearchEntry, search_index
from apidefgen.project.loading import load_project, read_settings
from apidefgen.resources import THEME
from apidefgen.templating import Templates
from tests.docsite.browsers import names_found
from tests.support import ROOT, Workspace, api_def, op, run_cli, run_process

JAVA = f"templates: '{ROOT}/examples/java', package: org.acme"


def search_page(folder, index):
    """Write a page that has only the search box, and return its address."""
    for script in (THEME / "assets/apidefgen").glob("search*.js"):
        (folder / script.name).write_bytes(script.read_bytes())
    (folder / "search-index.js").write_bytes(index)
    (folder / "index.html").write_text(
        '<meta charset="utf-8"><div class="adg-search" data-root=""></div>'
        '<script src="search-box.js"></script>'
    )
    return (folder / "index.html").as_uri()


def choose(page, language):
    page.evaluate("(name) => (document.documentElement.dataset.adgLanguage = name)", language)


@pytest.fixture
def example(visit, example_site):
    return lambda address="": visit(f"{example_site.url}/{address}")


def test_it_finds_what_people_type(example):
    page = example()
    for query, first in [
        ("matmul", "MatMul"),
        ("tf.matmul", "MatMul"),
        ("tf.raw_ops.TopKV2", "TopKV2"),
        ("tfops.raw_ops.Inv", "Inv"),
        ("tf.linalg.inv", "MatrixInverse"),
        ("tfops.linalg.inv(x)", "MatrixInverse"),
        ("from tfops.linalg import inv", "MatrixInverse"),
        ("tf.keras.activations.softmax", "Softmax"),
        ("tfops.linalg", "tfops.linalg"),
        ("sofmax", "Softmax"),
        ("cumusm", "Cumsum"),
        ("mirorr_pad", "MirrorPad"),
        ("matrix multiplication", "MatMul"),
        ("inverse matirx", "MatrixInverse"),
        ("bad shapes [Op:MatMul] name: ", "MatMul"),
        ("{{node model/dense/MatMul_2}}", "MatMul"),
        ("_FusedMatMul", "MatMul"),
        ("No OpKernel was registered to support Op '_MklNativeFusedMatMul'", "MatMul"),
        ("FlexCumsum", "Cumsum"),
        ("model/Softmax:0", "Softmax"),
        ("auto y = ops::Cumsum(scope, x, 0);", "Cumsum"),
        ("y = tf.nn.softmax(tf.matmul(a, b))", "Softmax"),
        ("cannot compute AddV2 as input #1(zero-based) was expected to be a float", "AddV2"),
    ]:
        assert names_found(page, query)[:1] == [first], query
    assert names_found(page, "zzzz") == []
    expect(page.get_by_role("status")).to_have_text("No results")


def test_it_says_when_nothing_has_exactly_the_name(example):
    page = example()
    note = page.locator(".adg-inexact")
    assert names_found(page, "tf.keras.activations.softmax(x)")[0] == "Softmax"
    expect(note).to_have_text(
        "No function here has exactly the name tf.keras.activations.softmax. "
        "These results are related."
    )
    assert names_found(page, "<b>failed</b> [Op:Zzzz]") == []
    expect(note).to_have_text("No op here has exactly the name Zzzz.")
    for query in ("tf.nn.softmax", "softmax", "[Op:Softmax]", "matrix inverse"):
        names_found(page, query)
        expect(note).to_be_hidden()


def test_a_plain_op_comes_before_its_variants(workspace, visit):
    names = ("UniformQuantizedConvolution", "Conv2DBackpropInput", "QuantizedConv2D", "Conv2D")
    ops = "".join(op(name, extra='summary: "Computes a convolution."') for name in names)
    workspace.project(ops + op("Convert")).run("generate", "docs")
    page = visit((workspace.path / "build/site/index.html").as_uri())
    found = names_found(page, "convolution")
    assert (found[0], len(found)) == ("Conv2D", 4)


def test_it_knows_every_language_and_hand_written_names(visit, tmp_path):
    packages = {"python": "shop", "cpp": "shop::v2", "java": "org.shop.op"}
    spellings = {
        "python": ["shop.text.split_words"],
        "cpp": ["shop::v2::text::cut"],
        "java": ["org.shop.op.text.wordsOf"],
    }
    tokenizer, method = {"python": ["shop.Tokenizer"]}, "shop.Tokenizer.detokenize"
    inherited = "shop.A.detokenize"
    entries = [
        SearchEntry("op", "Shop>Split", "a", names=spellings),
        SearchEntry(
            "op", "Ngrams", "b", names={"cpp": ["shop::v2::ngrams"]}, badges={"cpp": "hidden"}
        ),
        SearchEntry("function", "shop.ngrams", "c", names={"python": ["shop.ngrams"]}),
        SearchEntry("class", "shop.Tokenizer", "d", text="Needs a vocabulary.", names=tokenizer),
        SearchEntry("namespace", "shop::v2::text", "f", names={"cpp": ["shop::v2::text"]}),
        SearchEntry("member", inherited, "g", names={"python": [inherited]}, is_inherited=True),
        SearchEntry("class", "shop.a.BertLayer", "h", names={"python": ["shop.a.BertLayer"]}),
        SearchEntry("member", method, "e", names={"python": [method]}),
    ]
    page = visit(search_page(tmp_path, search_index(packages, entries)))
    choose(page, "java")
    for query, first, detail in [
        ("auto words = shop::v2::text::cut(x);", "Shop>Split", "text::cut"),
        ('#include "shop/v2/text.h"', "shop::v2::text", "text"),
        ("org.shop.op.text.wordsOf", "Shop>Split", "text.wordsOf"),
        ("shop.text.split_words", "Shop>Split", "text.split_words"),
        ("[Op:Shop>Split]", "Shop>Split", "text.wordsOf"),
        ("shop.raw_ops.Shop_Split", "Shop>Split", "text.wordsOf"),
        ("shop::v2::ngrams", "Ngrams", "ngrams"),
        ("[Op:Ngrams]", "Ngrams", "ngrams"),
        ("shop.ngrams", "shop.ngrams", "ngrams"),
        ("ngrams", "shop.ngrams", "ngrams"),
        ("t = sh.Tokenizer()", "shop.Tokenizer", "Tokenizer"),
        ("detokenize", method, "Tokenizer.detokenize"),
        ("words = tokenizer.detokenize(ids)", method, "Tokenizer.detokenize"),
        ("A.detokenize", inherited, "A.detokenize"),
        (
            "Error in layer (type BertLayer): got x=tf.Tensor(1) and not a text",
            "shop.a.BertLayer",
            "a.BertLayer",
        ),
        ("Tokenizer", "shop.Tokenizer", "Tokenizer"),
        ("vocabulary", "shop.Tokenizer", "Tokenizer"),
    ]:
        assert names_found(page, query)[:1] == [first], query
        assert page.locator("[role=option] samp").first.inner_text() == detail, query
        expect(page.locator(".adg-inexact")).to_be_empty()
    for in_another_language in ("tf.text.cut", "shop.text.cut", "shop::v2::text::split_words"):
        assert names_found(page, in_another_language)[0] == "Shop>Split"
        expect(page.locator(".adg-inexact")).to_contain_text(in_another_language)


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


def test_it_says_that_it_is_loading_and_tries_again(example):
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


WRAPPERS = '''
__all__ = ["Splitter"]

class Splitter:
    """Splits text."""

    def split_with_offsets(self, text):
        """Also returns byte positions."""
'''


@pytest.fixture(scope="module")
def library(tmp_path_factory, host):
    """A site in Python and Java. Its next release replaces `inv` by `reciprocal`."""
    project = Workspace(tmp_path_factory.mktemp("library"))
    ops = op("Reciprocal") + op("MatrixInverse") + op("Scale")
    others = api_def("MatrixInverse", 'endpoint { name: "linalg.inv" }')
    others += api_def("Scale", "visibility: HIDDEN")
    old_name = 'endpoint { name: "reciprocal" } endpoint { name: "inv" deprecated: true }'
    config = f"""stubs: {{modules: modules}}
docs: {{out: site}}
targets: {{java: {{layers: [java], {JAVA}}}}}
releases: [{{name: "1.0", tag: v1}}]"""
    project.write("modules/splitting.py", WRAPPERS)
    project.write("java/defs.pbtxt", api_def("MatrixInverse", 'endpoint { name: "linalg.Inv" }'))
    project.project(ops, others + api_def("Reciprocal", old_name), config=config).commit()
    project.git("tag", "v1")
    project.project(ops, others, config=config)
    run_cli("generate", "docs", "--config", project.path / "apidefgen.yaml")
    with host(project.path / "site") as served:
        yield served


def open_first(page, query):
    names_found(page, query)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_method_is_where_search_lands(visit, library):
    for query in ("split_with_offsets", "s.split_with_offsets(x)", "byte positions"):
        page = visit(f"{library.url}/")
        open_first(page, query)
        expect(page.locator(":target")).to_contain_text("split_with_offsets")


def test_a_removed_name_leads_to_its_release_note(visit, library):
    page = visit(f"{library.url}/")
    assert names_found(page, "y = tfops.inv(x)") == ["tfops.inv", "Reciprocal"]
    expect(page.locator(".adg-inexact")).to_be_empty()
    open_first(page, "tfops.inv")
    assert "/changes/unreleased/" in page.url
    expect(page.locator(":target")).to_contain_text("tfops.reciprocal")


def test_search_follows_the_chosen_language(visit, library):
    page = visit(f"{library.url}/ops/scale/")
    badge = page.locator("[role=option]").first.locator(".adg-badge")
    names_found(page, "Scale")
    expect(badge).to_have_text("hidden")
    page.get_by_role("combobox").blur()
    page.get_by_role("tab", name="Java").click()
    names_found(page, "scale")
    expect(badge).to_have_count(0)
    open_first(page, "linalg")
    assert page.url.endswith(("/java/linalg/", "/java/linalg/index.html"))
    # A page that has no tabs still knows the choice.
    page.goto(f"{library.url}/no/such/page/")
    assert names_found(page, "linalg")[0] == "org.acme.linalg"
    assert names_found(page, "tfops.linalg")[0] == "tfops.linalg"


def test_the_manual_finds_the_rule_of_a_finding(visit, host, workspace):
    workspace.project(op("MatMul"), api_def("MatMull", 'summary: "Multiplies."'))
    finding = workspace.run("lint", code=None).stdout
    assert "[unknown-op]" in finding
    command = [sys.executable, "-m", "mkdocs", "build", "-f", ROOT / "site/mkdocs.yml"]
    run_process(*command, "--site-dir", workspace.path / "manual")
    with host(workspace.path / "manual") as manual:
        for query, row in [
            ("unknown-op", "An ApiDef is ignored"),
            (finding, "An ApiDef is ignored"),
            ("# apidefgen: ignore unknown-name", "error, fixed"),
            ("a.pbtxt:1:4: error: expected ':' after tf.name [syntax]", "error, fixed"),
        ]:
            page = visit(f"{manual.url}/tutorial/")
            open_first(page, query)
            expect(page.locator(":target")).to_contain_text(row)


@pytest.fixture(scope="module")
def corpus_site(corpus, tmp_path_factory):
    """The search of TensorFlow's ops in three languages, without the pages."""
    folder = tmp_path_factory.mktemp("corpus")
    base, python, java = (f"'{corpus.layer(f'{name}_api')}'" for name in ("base", "python", "java"))
    (folder / "apidefgen.yaml").write_text(
        f"ops: '{corpus.ops}'\nlayers: [{base}, {python}]\nstubs: {{}}\ntargets:\n"
        f"  cpp: {{layers: [{base}]}}\n  java: {{layers: [{base}, {java}], {JAVA}}}\n"
    )
    project = load_project(read_settings(folder / "apidefgen.yaml"))
    reference = Reference(project, Templates(None), {}, home="", index_name="")
    return search_page(folder, reference.search_index())


def test_the_op_that_is_called_comes_first(visit, corpus_site):
    page = visit(corpus_site)
    for query, first in [
        ("tfops::Tensor y = tfops::mat_mul(a, b);", "MatMul"),
        ("auto y = tfops::cast<float>(tfops::Tensor({1}));", "Cast"),
        ("y: tf.Tensor = tf.matmul(a, b)", "MatMul"),
        ("def f(x: tf.float32): return tf.function(tf.sqrt)(x)", "Sqrt"),
        ("MatMul.create(scope, a, b)", "MatMul"),
        ("Concat.create(scope, values, tf.zerosLike(axis))", "ConcatV2"),
        ("import org.acme.linalg.MatMul;", "MatMul"),
        ("import org.acme.core.If;", "If"),
        ("Operand y = tf.linalg.matMul(a, b);", "MatMul"),
        ("rms = tf.sqrt(total/size)", "Sqrt"),
        ('tf.io.read_file("data/train")', "ReadFile"),
    ]:
        assert names_found(page, query)[:1] == [first], query
        # In Python, TensorFlow writes these functions by hand.
        is_op = not any(f"tf.{name}" in query for name in ("matmul", "sqrt", "io.read_file"))
        assert page.locator(".adg-inexact").is_hidden() == is_op, query
    choose(page, "java")
    assert names_found(page, "tf.stack(values)")[0] == "Pack"
    assert page.locator(".adg-inexact").is_hidden()


def test_names_among_all_of_tensorflows_ops(visit, corpus_site):
    page = visit(corpus_site)
    for query, first, is_exact in [
        ("ops::Conv2D", ["Conv2D"], True),
        ("y = tf.nn.relu(x)", ["Relu"], True),
        ("top_k", ["TopKV2", "TopK"], True),
        ("TopK", ["TopK", "TopKV2"], True),
        ("batch_cholesky", ["Cholesky", "BatchCholesky"], True),
        ("max_pool2d", ["MaxPool"], True),
        ("tf.nn.max_pool2d", ["MaxPool"], False),
        ("tf.math.top_k", ["TopKV2", "TopK"], False),
        ("tf.stack", ["Pack"], False),
        ("tf.stack([tf.abs(x)])", ["Pack", "Abs"], False),
        ("tf.divide", ["Div", "RealDiv"], False),
        ("tf.strings.split", ["StringSplit", "StringSplitV2"], False),
        ("tf.image.resize", ["ResizeArea", "ResizeBicubic", "ResizeBilinear"], False),
    ]:
        assert names_found(page, query)[: len(first)] == first, query
        assert page.locator(".adg-inexact").is_hidden() == is_exact, query
    assert "MaxPool3D" not in names_found(page, "max_pool2d")


@pytest.mark.slow
def test_every_op_is_found_by_the_end_of_its_errors(visit, corpus_site):
    page = visit(corpus_site)
    names_found(page, "load the index")
    firsts = page.evaluate("""() => {
      const search = apidefgenSearch(apidefgenIndex);
      const ops = apidefgenIndex.entries.filter(({ kind }) => kind === "op");
      return ops.map(({ name }) => [name, search(`[Op:${name}]`).results[0]?.name]);
    }""")
    assert len(firsts) >= 1562
    assert [name for name, first in firsts if first != name] == []


def test_real_error_messages(visit, corpus_site, tf):
    def in_graph(function, **options):
        signature = [tf.TensorSpec([None, None])]
        return tf.function(function, signature, autograph=False, **options)(tf.ones([2, 3]))

    def dense(x):
        with tf.name_scope("model/dense"):
            return tf.matmul(x, x)

    def without_kernel():
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            session.run(
                tf.raw_ops.NcclAllReduce(
                    input=[1.0], reduction="sum", num_devices=1, shared_name="a"
                )
            )

    def encode(labels, depth=3):
        return tf.one_hot(labels, depth)

    def read(path):
        return next(iter(tf.data.Dataset.from_tensors(path).map(tf.io.read_file)))

    page = visit(corpus_site)
    for name, fail in [
        ("OneHot", lambda: tf.function(encode)(tf.constant([1.5]))),
        ("OneHot", lambda: tf.function(encode)(tf.constant([1]), tf.constant(-3))),
        ("OneHot", lambda: tf.function(encode)(tf.constant([1]), -3)),
        ("ReadFile", lambda: read("no/such/train")),
        ("ConcatV2", lambda: tf.concat([tf.ones([2, 2]), tf.ones([3, 3])], 0)),
        ("AddV2", lambda: tf.ones([2]) + tf.ones([2], tf.int32)),
        ("Relu", lambda: tf.raw_ops.Relu(features=["a"])),
        ("GatherV2", lambda: tf.gather([1, 2], [5])),
        ("Cast", lambda: tf.cast(["a"], tf.float32)),
        ("TopK", lambda: tf.raw_ops.TopK(input=[1.0], k=1)),
        ("Conv2D", lambda: tf.raw_ops.Conv2D(input=1.0, filter=1.0, strides="a", padding="SAME")),
        ("MatMul", lambda: in_graph(dense)),
        ("MatrixInverse", lambda: in_graph(tf.linalg.inv)),
        ("Pack", lambda: in_graph(lambda x: tf.stack([tf.ones([1]), tf.ones([2])]))),
        ("Sub", lambda: in_graph(lambda x: tf.raw_ops.Sub(x=x, y=tf.constant(1)))),
        ("NcclAllReduce", without_kernel),
    ]:
        with pytest.raises((tf.errors.OpError, TypeError, ValueError)) as raised:
            fail()
        whole = "".join(traceback.format_exception(raised.value))
        for message in (f"{raised.typename}: {raised.value}", whole):
            assert names_found(page, message)[:1] == [name], message


def test_the_line_that_failed_in_a_notebook_comes_first(visit, corpus_site):
    text = """TypeError    Traceback (most recent call last)
Cell In[2], line 3
      2 x = tf.constant([1.5])
----> 3 encode(tf.abs(x))

Cell In[1], line 3, in encode(x)
      2     x = tf.squeeze(x)
----> 3     return tf.one_hot(x, 3)

TypeError: Value passed to parameter 'indices' has DataType float32"""
    assert names_found(visit(corpus_site), text)[0] == "OneHot"
