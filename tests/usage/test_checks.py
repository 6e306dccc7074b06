"""What is reported of a model that would not load."""

import pytest

from tests.support import api_def, op
from tests.usage.graphs import GRAPH, INPUT, OPS, by_op, call, function, library, node, usage

STRING = "type: DT_STRING"


@pytest.fixture
def check(workspace):
    workspace.project(OPS)

    def findings(text, *flags, code=1):
        return usage(workspace.write("model", text).name, *flags, code=code)["findings"]

    return findings


@pytest.mark.parametrize(
    ("nodes", "rule", "message"),
    [
        (node("y", "Rellu"), "unknown-graph-op", "unknown op 'Rellu', in 1 node ('y')"),
        (node("y", "Relu", "x"), "missing-attr", "missing the attr 'T'"),
        (node("y", "Relu", "x", T=STRING), "invalid-attr", "is string, which is not an allowed"),
        (node("y", "Relu", "x", T="i: 1"), "invalid-attr", "is of type int, not of type type"),
        (node("y", "Input", dtype="type: DT_INVALID"), "invalid-attr", "not the dtype of a tensor"),
        (node("y", "Input", dtype="type: 77"), "invalid-attr", "is dtype 77, which"),
        (node("y", "Pad", "x", mode='s: "c"'), "invalid-attr", 'is "c", which is not an allowed'),
        (node("y", "AddN", N="i: 0"), "invalid-attr", "below the minimum of 1"),
        (node("y", "Old") + "versions { producer: 7 }", "removed-op", "removed in graph version 7"),
        ("versions { min_consumer: 2475 }", "graph-version", "min_consumer is 2475"),
        ("versions { bad_consumers: 2474 }", "graph-version", "among its bad_consumers"),
        (node("y", "Pad"), "invalid-input", "takes 1 input, and is given 0"),
        (node("y", "AddN", "x", N=f"i: {2**62}"), "invalid-input", "and is given 1"),
        (node("y", "Pad", "z"), "invalid-input", "does not exist"),
        (node("y", "Pad", "x:1"), "invalid-input", "does not exist"),
        (node("y", "Pad", "x", "^z"), "invalid-input", "does not exist"),
        (
            node("y", "Relu", "x", T="type: DT_INT32"),
            "invalid-input",
            "int32 as 'x', and is given float32",
        ),
        (node("y", "Assign", "x"), "invalid-input", "takes a ref to float32"),
        (node("y", "Pad", "z") + node("z", "Pad", "y"), "invalid-input", "a cycle, in 2 nodes"),
        (node("y", "f") + library(function("f")), "invalid-input", "op 'f' takes 1 input"),
        (
            call("y", "f")
            + library(function("f", node("z", "Pad", "a"), 'ret { value: "z:w:0" }')),
            "invalid-input",
            "a function returns does not exist, in 1 node ('z:w:0@f')",
        ),
        (INPUT, "duplicate-node", "taken twice, in 1 node ('x')"),
    ],
)
def test_errors(nodes, rule, message, check):
    (found,) = check(INPUT + nodes)
    assert (found["rule"], found["severity"], found["path"]) == (rule, "error", "model")
    assert message in found["message"]


@pytest.mark.parametrize(
    "nodes",
    [
        node("y", "Pad", "x:0", "^x"),
        node("y", "AddN", "x", "x", N="i: 2"),
        node("y", "Pad", "x", mode=""),
        node("y", "Pad", "x", _class='s: "any"'),
        node("y", "Old") + "versions { producer: 6 min_consumer: 2474 }",
        library(function("", node("z", "Pad", "a"))),
        node("y", "_Send", "x") + node("z", "Pad", "y:3"),
        node("y", "f", "x")
        + library(function("f", node("z", "Pad", "a"), node("w", "Pad", "z:y:0"))),
        call("y", "f") + library(function("f", node("z", "Relu", "a", T='placeholder: "T"'))),
    ],
)
def test_valid_graphs(nodes, check):
    assert check(INPUT + nodes, "--strict", code=0) == []


def test_every_problem_is_reported_at_once_grouped_by_op(check):
    nodes = [node(f"n{index}", "Nope", k=f"i: {index}") for index in range(5)]
    findings = check(node("r", "Relu") + "".join(nodes) + node("a", "AddN", N="i: 0", T="i: 1"))
    assert [(found["op"], found["subject"]) for found in findings] == [
        *(("AddN", "N"), ("AddN", "T"), ("Nope", ""), ("Relu", "T"))
    ]
    assert findings[2]["message"].endswith("in 5 nodes ('n0', 'n1', 'n2', ...)")


def test_a_problem_in_a_function_is_an_error_only_if_the_graph_reaches_it(check):
    functions = library(
        function("f", call("again", "f"), call("c", "g")), function("g", node("y", "Nope"))
    )
    (reached,) = check(call("c", "f") + functions)
    assert reached["message"] == "unknown op 'Nope', in 1 node ('y@g')"
    (unreached,) = check(INPUT + functions, code=0)
    assert unreached["severity"] == "warning"
    assert "never calls" in unreached["message"]
    check(INPUT + functions, "--strict")


def test_an_unknown_attr_fails_only_under_strict(check):
    graph = INPUT + node("y", "Pad", "x", mod="i: 1")
    (found,) = check(graph, code=0)
    assert (found["rule"], found["severity"]) == ("unknown-attr", "warning")
    assert "did you mean 'mode'?" in found["suggestion"]
    assert usage("model", "--strict", code=1)["models"][0]["loads"] is False


@pytest.mark.parametrize(("value", "is_cured"), [("i: 1", True), ("i: 2", False)])
def test_it_says_when_stripping_defaults_would_cure_an_unknown_attr(value, is_cured, check):
    producer = op("Pad", "x: float", "y: float", "fast: int = i: 1")
    graph = INPUT + node("y", "Pad", "x", fast=value)
    meta_graph = f"meta_info_def {{ stripped_op_list {{ {producer} }} }} graph_def {{ {graph} }}"
    (found,) = check(meta_graph, code=0)
    assert ("stripping default attrs" in found["suggestion"]) is is_cured


def test_each_graph_of_a_saved_model_has_its_own_version(check):
    graphs = "".join(
        f'meta_graphs {{ meta_info_def {{ tags: "v{n}" }} '
        f"graph_def {{ {node(f'at{n}', 'Old')} versions {{ producer: {n} }} }} }}"
        for n in (6, 7)
    )
    assert check(graphs, "--tags", "v6", code=0) == []
    (found,) = check(graphs, "--tags", "v7")
    assert found["message"].endswith("('at7')")
    assert by_op(usage("model", code=1)["models"][0]) == {"Old": 2}


def test_an_older_runtime(check):
    check(GRAPH + "versions { min_consumer: 30 }", "--graph-version", "30", code=0)
    check(GRAPH + "versions { min_consumer: 30 }", "--graph-version", "29")


def test_step_stats_are_checked_for_their_ops(check):
    stats = (
        f'node_stats {{ node_name: "{op}" timeline_label: "{op} = {op}()" }}'
        for op in ("Pad", "_Recv", "Nope")
    )
    (found,) = check(f"step_stats {{ dev_stats {{ {' '.join(stats)} }} }}")
    assert found["op"] == "Nope"


def test_without_ops_nothing_is_said_to_load(workspace):
    workspace.write("model", node("y", "Nope"))
    result = workspace.run("usage", "model")
    assert "Nothing was checked" in result.stderr
    assert "load" not in result.stdout
    assert "no ops are given" in workspace.run("usage", "model", "--strict", code=2).stderr


def test_a_project_adds_names_deprecation_and_sources(workspace):
    layer = api_def(
        "Relu", 'endpoint { name: "relu" deprecated: true }', 'endpoint { name: "nn.relu" }'
    )
    layer += api_def("Pad", 'deprecation_message: "No."') + api_def("Input", "visibility: SKIP")
    record = '{"name": "libmy.so", "tensorflow": "2.21.0", "sha256": "", "ops": ["Mine"]}'
    workspace.write("mine.pbtxt", f"# apidefgen library: {record}\n{op('Mine')}")
    workspace.project(OPS, layer)
    workspace.write(
        "apidefgen.yaml",
        "ops: [ops.pbtxt, mine.pbtxt]\nlayers: [layer0]\nexclude: [AddN]\nmodels: [model]",
    )
    workspace.write(
        "model",
        GRAPH + node("p", "Pad", "x") + node("m", "Mine") + node("s", "AddN", "x", N="i: 1"),
    )
    (model,) = usage()["models"]
    fields = ("python_name", "deprecated", "op_list", "library", "dtypes")
    assert {op["name"]: tuple(map(op.get, fields)) for op in model["ops"]} == {
        "AddN": (None, False, "ops.pbtxt", None, ["float32"]),
        "Input": (None, False, "ops.pbtxt", None, ["float32"]),
        "Mine": ("tfops.mine", False, "mine.pbtxt", "libmy.so", []),
        "Pad": ("tfops.pad", True, "ops.pbtxt", None, []),
        "Relu": ("tfops.nn.relu", False, "ops.pbtxt", None, ["float32"]),
    }
    assert "Needs: ops.pbtxt (4 ops), libmy.so (1 op)" in workspace.run("usage").stdout
