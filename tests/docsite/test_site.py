import re
import sys
from pathlib import Path

import pytest
import sphobjinv

from apidefgen.docsite.standalone import Site
from apidefgen.project.loading import load_project, read_settings
from apidefgen.templating import Templates
from tests.docsite.pages import Page, broken_links, read_site, words
from tests.docsite.test_hand_written import FILTERS, INIT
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


def test_text_stays_text_everywhere(workspace):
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


def test_ops_whose_names_are_spelled_alike_each_get_a_page(workspace):
    names = ["Shop>Scale", "ShopScale", "ShopSCALE"]
    layer = "".join(api_def(name, f'endpoint {{ name: "at{n}" }}') for n, name in enumerate(names))
    workspace.project("".join(map(op, names[:2])), layer).run("generate", "docs")
    assert "ShopScale ·" in words(SITE / "ops/shop_scale/index.html")
    assert "Shop>Scale ·" in words(SITE / "ops/shop-scale/index.html")
    workspace.project("".join(map(op, names)), layer).run("generate", "docs")
    targets = {Page.at(SITE / f"python/at{n}/index.html").links[0] for n in range(3)}
    assert len(targets) == 3
    assert broken_links(read_site(SITE)) == []


def test_a_removed_op_says_so_and_links_to_its_replacement(workspace):
    def retired(name, version, advice):
        return op(name, extra=f'deprecation {{ version: {version} explanation: "{advice}" }}')

    ops = retired("Gone", 13, "Use Sub") + retired("Going", 9999, "Use tf.sub") + SUB
    workspace.project(ops).run("generate", "docs")
    assert "Gone removed Removed Use tfops.sub." in words(SITE / "ops/gone/index.html")
    assert "Going deprecated Deprecated Use tf.sub." in words(SITE / "ops/going/index.html")
    assert "Gone removed" in words(SITE / "ops/index.html")
    assert Page.at(SITE / "deprecated/index.html").links.count("../ops/sub/index.html") == 2


def test_a_wholly_deprecated_namespace_comes_last_and_says_so(workspace):
    layer = api_def("Sub", 'endpoint { name: "z.f" } endpoint { name: "a.f" deprecated: true }')
    workspace.project(SUB, layer).run("generate", "docs")
    assert "tfops.z 1 function f tfops.a 1 function deprecated f" in words(SITE / "index.html")
    assert "Every function here is deprecated" in words(SITE / "python/a/index.html")
    # The row already links to the op's page, which is the replacement's page too.
    advice = "Use <code>tfops.z.f</code> instead"
    assert advice in (SITE / "deprecated/index.html").read_text("utf-8")


def test_a_hidden_op_says_what_that_means_and_reaches_github_pages(workspace):
    workspace.project(MIXED + SUB, LAYER, config="stubs: {raw_ops: true}").run("generate", "docs")
    assert "is not public API. It is also at tfops.raw_ops.Sub" in words(
        SITE / "ops/sub/index.html"
    )
    assert (SITE / ".nojekyll").is_file()


def test_keyword_only_parameters_and_former_keywords(workspace):
    config = "stubs: {keyword_only: true, keyword_aliases: {Mixed: {factor: gain}}}"
    workspace.project(MIXED + SUB, LAYER, config=config).run("generate", "docs")
    text = words(SITE / "ops/mixed/index.html")
    assert re.search(r"\*, (\w+: [^,]*, )*gain: float", text)
    assert "gain float | None, keyword only" in text
    assert "Its former keyword factor still works" in text


def test_origins_are_in_plain_words_and_python_names(workspace):
    base = api_def("Sub", r"""in_arg { name: "x" description: "Like `y`, \\\\(x^2\\\\). More." }""")
    renames = api_def(
        "Sub", 'in_arg { name: "x" rename_to: "a" } in_arg { name: "y" rename_to: "b" }'
    )
    workspace.project(SUB, base, renames).run("generate", "docs")
    origins = words(SITE / "ops/sub/index.html").partition("Which layer set what")[2]
    assert "Name of the input a a from layer1, defs.pbtxt:3 instead of x from OpDef" in origins
    assert "Description of the input a Like b, x2. … from layer0" in origins


RELEASED = sorted((ROOT / "tests/released/site_templates/docs").iterdir())


@pytest.mark.parametrize(
    "templates",
    [
        pytest.param(RELEASED, id="all"),
        *(pytest.param([each], id=each.stem, marks=pytest.mark.slow) for each in RELEASED),
    ],
)
def test_copies_of_the_released_templates_still_work(workspace, templates):
    for path in templates:
        workspace.write(f"mine/docs/{path.name}", path.read_bytes())
    workspace.write("first.pbtxt", SUB)
    workspace.write("modules/__init__.py", INIT)
    workspace.write("modules/filters.py", FILTERS)
    config = "templates: mine\nreleases: [{name: one, ops: first.pbtxt}]\nstubs: {modules: modules}"
    workspace.project(MIXED + SUB, LAYER, config=config).run("generate", "docs")
    assert broken_links(read_site(SITE)) == []
    assert "from tfops.mix import up" in words(SITE / "ops/mixed/index.html")
    assert "def apply(x) Applies it." in words(SITE / "python/Smoother/index.html")
    assert "Added tfops.mix.up" in words(SITE / "changes/unreleased/index.html")


def test_a_site_built_on_several_cores_is_the_same_and_fails_the_same(workspace):
    ops = "".join(op(f"Op{number}") for number in range(300))
    command = [sys.executable, "-m", "apidefgen", "generate", "docs"]
    workspace.project(ops)
    run_process(*command)
    settings = read_settings(Path("apidefgen.yaml"))
    site = Site(load_project(settings), Templates(None), {})
    written = read_tree(SITE)
    assert [name for name in site.names if written[name] != site.render(name)] == []
    workspace.write("mine/docs/op.html.jinja", "\n{{ 1 // (op.name != 'Op250') }}")
    assert "op.html.jinja:2:1" in run_process(*command, "--templates", "mine", code=1).stderr


def test_which_device_runs_which_dtype(workspace):
    ops = op("A", "x: T", "", "T: type in type: [DT_FLOAT, DT_INT32, DT_HALF]") + op("B")
    limited = 'constraint { name: "T" allowed_values { list { type: [DT_FLOAT, DT_HALF] } } }'
    build = (
        '{"tensorflow": "2.21.0", "has_gpu": false, "libraries": [], "ops_without_kernels": ["B"]}'
    )
    kernel = f'kernel {{ op: "A" device_type: "CPU" {limited} }}'
    workspace.write("kernels.pbtxt", f"# apidefgen build: {build}\n{kernel}")
    workspace.project(ops, config="kernels: kernels.pbtxt").run("generate", "docs")
    page = words(SITE / "ops/a/index.html")
    assert "CPU Registered for x of type float16 or float32. No kernel for int32." in page
    assert "GPU kernels are not listed." in page
    assert "no kernel in TensorFlow 2.21.0 (CPU build)" in words(SITE / "ops/b/index.html")
