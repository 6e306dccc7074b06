"""The report as text, Markdown and JSON, and through the Python API."""

import json
from dataclasses import asdict

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import apidefgen
from apidefgen.cli import main
from tests.support import quote
from tests.usage.graphs import GRAPH, OPS, node, usage

COSTS = """
node { name: "x" compute_cost: 25 output_info { size: 100 alias_input_port: -1 } }
node { name: "y" compute_cost: 75 temporary_memory_size: 300 output_info { size: 100 } }
"""
HOSTILE = "\x1b[2J<img src=x> | `a` [b](c) @d\n::error::e"


@pytest.fixture
def project(workspace):
    workspace.project(OPS)
    workspace.write("graph", GRAPH)
    workspace.write("costs", COSTS)
    return workspace


def test_time_and_memory_are_ranked_with_bars(project):
    text = project.run("usage", "costs", "graph").stdout
    assert f"Relu   75 µs  75.0%  {'█' * 15}\n  Input  25 µs  25.0%  {'█' * 5}\n" in text
    # An output that is an alias of an input takes no memory.
    assert f"Relu    300 B  75.0%  {'█' * 15}\n" in text


def test_a_gpus_kernels_count_once_where_they_outlast_the_host(workspace):
    def device(name, label, *times):
        stats = (f"node_stats {{ {label} all_end_rel_micros: {time} }}" for time in times)
        return f'dev_stats {{ device: "{name}" {" ".join(stats)} }}'

    devices = device("/device:GPU:0", 'node_name: "y" timeline_label: "[a 1B] y = Relu(x)"', 5)
    for name in ("stream:all", "stream:7", "memcpy"):
        devices += device(f"/device:GPU:0/{name}", 'node_name: "y:Relu"', 30, 40)
    devices += device("/device:GPU:0/sync", 'node_name: "y" timeline_label: "y = Relu(x)"', 70)
    (model,) = usage(workspace.write("run", f"step_stats {{ {devices} }}"))["models"]
    assert [(op["name"], op["count"], op["microseconds"]) for op in model["ops"]] == [
        ("Relu", 1, 70)
    ]


def test_names_stay_text(project):
    name = quote(HOSTILE)[1:-1]
    variable = node(name, "VarHandleOp", dtype="type: DT_FLOAT")
    project.write("graph", variable + node("a", name) + node("b", "Pad", name, **{name: "i: 1"}))
    text = CliRunner().invoke(main, ["usage", "graph", "--shapes"], color=True).stdout
    assert text.count("\\x1b[2J") >= 4
    assert "\x1b[2J" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    markdown = project.run("usage", "graph", "--shapes", "--format", "markdown", code=1).stdout
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert [tag for tag in ("<img", "<a ", "<code>a", "@d") if tag in html] == []
    assert html.count("<td>\\x1b[2J&lt;img src=x&gt; | `a` [b](c)") == 2
    assert HOSTILE in [op["name"] for op in usage("graph", code=1)["models"][0]["ops"]]


def test_findings_have_lints_fields(project):
    project.write("layer.pbtxt", 'op { graph_op_name: "Gone" }')
    project.write("graph", node("y", "Nope"))
    linted = project.findings("lint", "--layer", "layer.pbtxt")[0]
    assert usage("graph", code=1)["findings"][0].keys() == linted.keys()


def test_the_python_api_agrees_with_the_command_line(project):
    project.write("graph", GRAPH + node("z", "Nope"))
    printed = usage("costs", "graph", "--shapes", code=1)
    report = apidefgen.model_usage(["costs", "graph"], apidefgen.load_api("ops.pbtxt"), shapes=True)
    returned = json.loads(json.dumps(asdict(report)))
    assert returned["models"] == [model | {"flat_graph": None} for model in printed["models"]]
    assert returned["findings"][0].items() <= printed["findings"][0].items()
    assert apidefgen.model_usage("graph").models[0].loads is None
    with pytest.raises(apidefgen.RunError, match="no such model"):
        apidefgen.model_usage("gone")
