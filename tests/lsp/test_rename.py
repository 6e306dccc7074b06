"""Rename, checked with the real `review` against a commit."""

from pathlib import Path

import pytest
import yaml
from pygls.exceptions import JsonRpcException

from tests.lsp.editor import BASE, CURSOR, OPS, text_in
from tests.support import api_def, op

pytestmark = pytest.mark.asyncio(loop_scope="module")

PATH = "layer1/defs.pbtxt"
INPUTS = "ops: ops.pbtxt\nlayers: [layer0, layer1]\n"
PARAMETER = api_def("Scale", 'attr { name: "axis" rename_to: "d|im" }')
SPLIT = op("Split", "x: float", "left: float, right: float")


def scale(*lines):
    return api_def("Scale", *lines)


@pytest.fixture
def committed(project, open_file):
    """Return a function that commits a project with a text in its last layer, and opens that."""

    def commit_and_open(text, config=INPUTS):
        project.write("ops.pbtxt", OPS + SPLIT)
        project.write("apidefgen.yaml", config)
        project.write(PATH, text.replace(CURSOR, ""))
        project.commit()
        return open_file(text, PATH)

    return commit_and_open


def reviewed(project):
    """Return the rules of review's findings. Fail unless review passes."""
    return {each["rule"] for each in project.findings("review", "--base", "HEAD", code=0)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            ['endpoint { name: "gr|ow" }'],
            ['endpoint { name: "math.new" }', 'endpoint { name: "grow" deprecated: true }'],
        ),
        (
            ["# Why.", "endp|oint {", '  name: "grow"  # Short.', "}"],
            [
                *("endpoint {", '  name: "math.new"', "}", "# Why.", "endpoint {"),
                *('  name: "grow"  # Short.', "  deprecated: true", "}"),
            ],
        ),
        (
            ['endpoint { name: "a" }', 'endpoint { name: "b|" deprecated: false }'],
            [
                'endpoint { name: "a" }',
                'endpoint { name: "math.new" }',
                'endpoint { name: "b" deprecated: true }',
            ],
        ),
        (
            ['endpoint: [{ name: "a" }, { name: "b|" }]'],
            ['endpoint: [{ name: "a" }, { name: "math.new" }, { name: "b" deprecated: true }]'],
        ),
        (
            ['endpoint: [{ name: "a" }, { name: "b|" }, { name: "math.new" deprecated: true }]'],
            ['endpoint: [{ name: "a" }, { name: "b" deprecated: true }, { name: "math.new" }]'],
        ),
        (
            ['endpoint { name: "a|" }', 'endpoint { name: "math.new" deprecated: true }'],
            ['endpoint { name: "math.new" }', 'endpoint { name: "a" deprecated: true }'],
        ),
        (
            ['endpoint: [{ name: "a|" }]'],
            ['endpoint { name: "math.new" }', 'endpoint: [{ name: "a" deprecated: true }]'],
        ),
    ],
    ids=[
        "one line",
        "comments",
        "an alias",
        "listed alias",
        "former alias",
        "back again",
        "a list",
    ],
)
async def test_an_endpoint_keeps_its_old_name_as_deprecated(project, committed, before, after):
    buffer = committed(scale(*before), INPUTS + "stubs: {}\ntargets: {cpp: {}}")
    await buffer.rename("math.new")
    assert buffer.text == scale(*after)
    assert reviewed(project)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "stubs:\n  keyword_aliases:\n    Scale:\n      dim: along\ndocs: {}\n"),
        (
            "stubs:  # Ours.\n    out: o  # Here.\n\n# The site.\ndocs: {}\n",
            "stubs:  # Ours.\n    out: o  # Here.\n    keyword_aliases:\n      Scale:\n"
            "        dim: along\n\n# The site.\ndocs: {}\n",
        ),
        ("stubs: {}  # A", "stubs: {keyword_aliases: {Scale: {dim: along}}}  # A"),
        ("stubs:\n", "stubs: {keyword_aliases: {Scale: {dim: along}}}\n"),
        (
            "stubs:\n\tkeyword_aliases:\n\t\tScale: {axis: dim}\n",
            "stubs:\n\tkeyword_aliases:\n\t\tScale: {axis: along, dim: along}\n",
        ),
        (
            "stubs:\r\n  keyword_aliases:\r\n    Scale:\r\n      factor: by\r\n",
            "stubs:\r\n  keyword_aliases:\r\n    Scale:\r\n      factor: by\r\n"
            "      dim: along\r\n",
        ),
        (
            "stubs: {keyword_aliases: {Scale: {along: dim}}}",
            "stubs: {keyword_aliases: {Scale: {dim: along}}}",
        ),
    ],
    ids=["no section", "comments", "empty", "null", "tabs, renamed before", "CRLF", "back again"],
)
async def test_a_parameter_keeps_its_old_keyword(project, committed, before, after):
    buffer = committed(PARAMETER, INPUTS + before)
    await buffer.rename("along")
    assert buffer.text == scale('attr { name: "axis" rename_to: "along" }')
    assert Path("apidefgen.yaml").read_bytes().decode() == INPUTS + after
    assert reviewed(project)


@pytest.mark.parametrize(
    ("before", "after", "keyword"),
    [
        (['attr { name: "a|xis" }'], ['attr { name: "axis" rename_to: "new" }'], "axis"),
        (
            ["attr {", '  name: "axis"', '  description: "T|he `axis`."', "}"],
            ["attr {", '  name: "axis"', '  rename_to: "new"', '  description: "The `new`."', "}"],
            "axis",
        ),
        (['in_arg { name: "f|actor" }'], ['in_arg { name: "factor" rename_to: "new" }'], "by"),
        (
            ['arg_order: ["factor", "in|put"]'],
            [
                *("in_arg {", '  name: "input"', '  rename_to: "new"', "}"),
                'arg_order: ["factor", "input"]',
            ],
            "input",
        ),
    ],
    ids=["one line", "with docs", "renamed by an earlier layer", "no entry"],
)
async def test_a_parameter_gets_a_rename_to(project, committed, before, after, keyword):
    buffer = committed(scale(*before))
    assert (await buffer.prepare_rename()).placeholder == keyword
    await buffer.rename("new")
    assert buffer.text == scale(*after)
    config = yaml.safe_load(Path("apidefgen.yaml").read_text())
    assert config["stubs"]["keyword_aliases"] == {"Scale": {keyword: "new"}}
    assert reviewed(project)


async def test_going_back_to_the_op_defs_name_removes_the_rename_to(committed):
    buffer = committed(PARAMETER)
    await buffer.rename("axis")
    assert buffer.text == scale('attr { name: "axis" }')


async def test_the_docs_of_every_layer_follow_a_rename(project, committed):
    project.write("layer0/more.pbtxt", scale('description: "Along `dim`, or `axis`."'))
    docs = 'summary: "`{0}`, `{0} > 0`, `x.dim`, `dims`, `f(dim=1)` and dim."'
    buffer = committed(scale('attr { name: "axis" rename_to: "d|im" }', docs.format("dim")))
    await buffer.rename("along")
    assert buffer.text == scale('attr { name: "axis" rename_to: "along" }', docs.format("along"))
    assert "Along `along`, or `axis`." in Path("layer0/more.pbtxt").read_text()


async def test_docs_that_another_target_shares_get_the_op_defs_name(project, committed):
    project.write("layer0/more.pbtxt", scale('description: "Along `dim`."'))
    await committed(PARAMETER, INPUTS + "stubs: {}\ntargets: {cpp: {layers: layer0}}").rename("to")
    assert "Along `axis`." in Path("layer0/more.pbtxt").read_text()


async def test_an_alias_is_in_pythons_spelling(project, committed):
    await committed(scale('attr { name: "axis" rename_to: "i|n" }')).rename("lambda")
    config = yaml.safe_load(Path("apidefgen.yaml").read_text())
    assert config["stubs"]["keyword_aliases"] == {"Scale": {"in_": "lambda_"}}
    assert reviewed(project)


async def test_a_name_that_is_no_keyword_needs_no_alias(project, committed):
    await committed(scale('out_arg { name: "output" rename_to: "y|" }')).rename("z")
    assert Path("apidefgen.yaml").read_text() == INPUTS
    assert 'rename_to: "z"' in Path(PATH).read_text()
    reviewed(project)


@pytest.mark.parametrize(
    ("text", "config", "new_name", "reason"),
    [
        (scale('endpoint { name: "a|" }'), "", "shift", "Shift.*endpoint-collision"),
        (scale('endpoint { name: "a|" }'), "", "shift.a", "a function for Shift, and a module"),
        (scale('endpoint { name: "a|" }'), "", 'a "b"', "invalid-"),
        (scale('endpoint { name: "a|" }'), "", " ", "empty"),
        (scale('endpoint: [{ name: "a|" }, { name: "b" }]'), "", "b", "format the file"),
        (PARAMETER, "", "mode", "'mode'"),
        (PARAMETER, "review: {fail_on: never}", "mode", "'mode'"),
        (PARAMETER, "stubs: {}\ntargets: {cpp: {}}", "along", "break cpp callers: .*renamed"),
        (api_def("Split", 'out_arg { name: "left" rename_to: "a|" }'), "", "b", "renamed"),
        (scale('summary: "S|."'), "", "b", "only an endpoint, an arg or an attr"),
        (api_def("Unknown", 'endpoint { name: "a|" }'), "", "b", "known op"),
        (PARAMETER + "op {", "", "along", "fix this error first"),
        (PARAMETER, "oops: 1", "along", "config has errors"),
    ],
)
async def test_a_harmful_rename_is_rejected(project, open_file, text, config, new_name, reason):
    project.write("ops.pbtxt", OPS + SPLIT)
    project.write("apidefgen.yaml", INPUTS + config)
    with pytest.raises(JsonRpcException, match=reason):
        await open_file(text, PATH).rename(new_name)


async def test_a_name_that_a_later_layer_overrides_is_rejected(project, open_file):
    project.write(PATH, scale('in_arg { name: "factor" rename_to: "times" }'))
    with pytest.raises(JsonRpcException, match=r"no effect.*layer1.defs\.pbtxt:3"):
        await open_file(BASE.replace('"by"', '"b|y"'), "layer0/defs.pbtxt").prepare_rename()


async def test_the_editor_is_told_the_old_name(open_file):
    buffer = open_file(PARAMETER)
    prepared = await buffer.prepare_rename()
    assert (prepared.placeholder, text_in(buffer.text, prepared.range)) == ("dim", '"dim"')
