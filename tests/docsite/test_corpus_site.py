"""The site of all of TensorFlow's ops. `benchmarks/site_quality.py` goes through every page."""

import ast
import importlib
import inspect
import re
import sys

import pytest

from tests.docsite.browsers import LAYOUT_PROBLEMS, PHONE, names_found
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.support import import_from, run_cli, run_process

RAW_MARKUP = re.compile(r"\\\\?[(\[]|\$\$|@compatibility|@end_compatibility|>>>")


@pytest.fixture(scope="module")
def site(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus") / "site"
    run_process(
        sys.executable, "-m", "apidefgen", "generate", "docs", *corpus.flags(), "--out", folder
    )
    return folder


def assert_is_sound(folder):
    pages = read_site(folder)
    assert broken_links(pages) == []
    assert [path.parent.name for path, page in pages.items() if RAW_MARKUP.search(page.prose)] == []
    assert [path for path, page in pages.items() if len(set(page.ids)) < len(page.ids)] == []


def test_every_op_has_a_sound_page(site):
    assert len(list(site.glob("ops/*/index.html"))) == 1562
    assert_is_sound(site)


@pytest.mark.slow
def test_every_call_to_copy_binds_to_the_real_function(corpus, site, tmp_path):
    run_cli("generate", "stubs", *corpus.flags(), "--out", tmp_path, "--package", "copied")
    import_from(tmp_path, "copied")
    paths = list(site.glob("ops/*/index.html"))
    assert paths
    for path in paths:
        block = re.search(r'<span class="k">from</span>.*?</code>', path.read_text("utf-8"), re.S)
        statement, expression = ast.parse(Page(block[0]).text).body
        module = importlib.import_module(statement.module.replace("tfops", "copied"))
        call = expression.value
        assert [each.name for each in statement.names] == [call.func.id]
        signature = inspect.signature(getattr(module, call.func.id))
        signature.bind(**dict.fromkeys(each.arg for each in call.keywords))


def test_no_deprecated_name_is_its_own_replacement(site):
    text = words(site / "deprecated/index.html")
    assert "tensor_scatter_nd_add TensorScatterAddThis is the name to use." in text
    assert not re.search(r"tfops\.([\w.]+) (removed )?\w+?Use (tfops\.)?\1 ", text)


def test_tensorflow_text_too(workspace, test_data):
    workspace.run("generate", "docs", "--ops", test_data / "corpus/tensorflow-text-2.21/ops.pbtxt")
    assert len(list(workspace.path.glob("build/site/ops/*/index.html"))) == 38
    assert_is_sound("build/site")


def test_advice_that_names_an_op_links_to_it(site):
    for page in ("deprecated", "ops/batch_cholesky"):
        html = (site / page / "index.html").read_text("utf-8")
        assert re.search(r'Use <a href="[./]*ops/cholesky/index.html">', html)


def test_a_large_namespace_has_letters_and_a_short_sidebar(site):
    assert "#functions-M" in Page.at(site / "python/_internal/index.html").links
    assert len(Page.at(site / "ops/mat_mul/index.html").links) < 100


def test_search_among_many_ops(visit, site):
    page = visit((site / "index.html").as_uri())
    for query, first in [
        ("conv2d", "Conv2D"),
        ("tf.matmul", "MatMul"),
        ("tf.math.add", "Add"),
        ("tf.raw_ops.TopKV2", "TopKV2"),
        ("tfops.linalg", "tfops.linalg"),
        ("ADD", "Add"),
        ("gathr_nd", "GatherNd"),
        ("sofmax", "Softmax"),
        ("matrix multiplication", "MatMul"),
        ("levenshtein", "EditDistance"),
    ]:
        assert names_found(page, query)[0] == first, query
    found = names_found(page, "convolution")
    assert "Conv2D" in found[:5]
    assert not re.search("Backprop|Quantized", " ".join(found[: found.index("Conv2D")]))


def test_the_widest_pages_fit_a_phone(visit, site, host):
    with host(site) as served:
        for name in ("fft", "conv2d", "matrix_solve_ls", "gather_nd", "apply_adam"):
            page = visit(f"{served.url}/ops/{name}/", viewport=PHONE)
            assert page.evaluate(LAYOUT_PROBLEMS) == [], name
