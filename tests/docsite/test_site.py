import sys
from pathlib import Path

import pytest
import sphobjinv

from tests.docsite.pages import Page, broken_links, read_site
from tests.strategies import MIXED
from tests.support import ROOT, SUB, api_def, op, quote, read_tree, run_process

LAYER = api_def(
    "Mixed",
    'endpoint { name: "mix.Up" }',
    'endpoint { name: "old" deprecated: true }',
    'attr { name: "scale" rename_to: "gain" description: "One.\\n\\n* A list" }',
    'in_arg { name: "a" description: "```\\nunclosed" }',
    'attr { name: "T" description: "Floats are fastest." }',
    'description: "Unlike `Sub`."',
) + api_def("Sub", "visibility: HIDDEN")
SITE = Path("build/site")


def words(path):
    return " ".join(Page.at(path).text.split())


def test_an_ops_page(workspace):
    config = "docs: {repo_url: 'https://example.org/blob/main/'}"
    workspace.project(MIXED + SUB, LAYER, config=config).run("generate")
    path = SITE / "ops/mixed/index.html"
    for expected in [
        "from tfops.mix import up",
        "gain: float | None = 0.5, flags:",
        "Also at tfops.old deprecated",
        "inferredFloats are fastest.",
        'A string: "up" or "down".',
        "The default is 0.5. Its graph name is scale.",
    ]:
        assert expected in words(path)
    page = Page.at(path)
    assert "https://example.org/blob/main/layer0/defs.pbtxt#L5" in page.links
    assert "../../ops/sub/index.html" in page.links
    assert "A tensor of the same type as" in page.prose  # The unclosed fence stays in its field.
    assert broken_links(read_site(SITE)) == []


def test_indexes_and_addresses(workspace):
    layer = LAYER + api_def("Gone", "visibility: SKIP")
    workspace.project(MIXED + SUB + op("Gone"), layer).run("generate", "docs")
    assert sorted(path.parent.name for path in SITE.glob("ops/*/index.html")) == ["mixed", "sub"]
    assert "tfops.old Mixed" in words(SITE / "deprecated/index.html")
    assert "Use tfops.mix.up instead." in words(SITE / "deprecated/index.html")
    assert Page.at(SITE / "python/mix/up/index.html").links == ["../../../ops/mixed/index.html"]
    assert "M Mixed mix.upMixes a. S Sub hidden" in words(SITE / "ops/index.html")
    inventory = {
        each.name: each.uri_expanded for each in sphobjinv.Inventory(SITE / "objects.inv").objects
    }
    assert inventory["tfops.mix.up"] == inventory["tfops.old"] == "ops/mixed/index.html"


def test_hidden_ops_can_be_left_out(workspace):
    workspace.project(MIXED + SUB, LAYER).run("generate", "docs", "--no-hidden")
    assert not [name for name, content in read_tree(SITE).items() if b"ops/sub" in content]
    assert broken_links(read_site(SITE)) == []


def test_text_stays_text_in_every_place(workspace):
    hostile = quote("<script>alert(1)</script>")
    fields = [f"{field}: {hostile}" for field in ("summary", "description", "deprecation_message")]
    ops = op("A", "", "", f"k: string in s: {hostile} = s: {hostile}")
    workspace.project(ops, api_def("A", *fields)).run("generate", "docs", "--title", "<script>x")
    assert not [
        name
        for name, content in read_tree(SITE).items()
        if name.endswith(".html") and b"<script>" in content
    ]


def test_the_same_bytes_from_any_folder(workspace):
    for name in ("one", "two/deeper"):
        workspace.project(MIXED + SUB, LAYER, at=name)
        workspace.run("generate", "docs", "--config", workspace.path / name / "apidefgen.yaml")
    assert read_tree("one/build") == read_tree("two/deeper/build")


def mkdocs(*arguments, code=0):
    return run_process(sys.executable, "-m", "mkdocs", "build", "--strict", *arguments, code=code)


def test_the_manual_builds_strictly_with_the_examples_reference(tmp_path):
    mkdocs("-f", ROOT / "site/mkdocs.yml", "--site-dir", tmp_path)
    assert (tmp_path / "example/ops/mat_mul/index.html").is_file()
    assert broken_links(read_site(tmp_path)) == []


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_the_plugin_under_another_theme(workspace, theme):
    workspace.project(MIXED + SUB, LAYER)
    workspace.write("mkdocs.yml", f"site_name: Mine\ntheme: {theme}\nplugins: [search, apidefgen]")
    workspace.write("docs/index.md", "# Mine\n\n[Mixed](ops/mixed/index.md#inputs)")
    mkdocs()
    assert {"ops/mixed/#inputs", "reference/"} <= set(Page.at("site/index.html").links)
    assert "from tfops.mix import up" in words("site/ops/mixed/index.html")
    workspace.write("docs/index.md", "[Gone](ops/gone/index.md)")
    mkdocs(code=1)


def test_the_plugin_reports_input_errors_without_a_traceback(workspace):
    workspace.project(SUB, "op {").write("mkdocs.yml", "site_name: Mine\nplugins: [apidefgen]")
    workspace.write("docs/index.md", "")
    stderr = mkdocs(code=1).stderr
    assert "defs.pbtxt:1:4" in stderr
    assert "Traceback" not in stderr
