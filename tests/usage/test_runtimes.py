"""Whether a model loads and runs on a built-in release, or on an extracted one."""

import json
import tarfile
from pathlib import Path

import pytest

import apidefgen
from apidefgen.extract.records import RuntimeRecord, encode_runtime_record
from tests.support import op
from tests.usage.graphs import FLOAT, X, binary, check, function, library, matmul, node, usage

pytestmark = pytest.mark.usefixtures("workspace")

RECORDED = Path(__file__).with_name("recorded")
HALF = "type: DT_HALF"
CHOLESKY = node("h", "Placeholder", dtype=HALF) + node("c", "Cholesky", "h", T=HALF)
MINE = op("Mine", "x: float", "y: float")


@pytest.fixture(scope="module")
def recorded_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with tarfile.open(RECORDED / "models.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "models"


@pytest.mark.parametrize(
    "runtime",
    ["2.3", *(pytest.param(it, marks=pytest.mark.slow) for it in ("1.15", "2.16", "2.22"))],
)
def test_verdicts_equal_what_the_real_runtime_did(runtime, recorded_models):
    results = map(json.loads, (RECORDED / "verdicts.jsonl").read_text().splitlines())
    theirs = {it["model"]: (it["loads"], it["runs"]) for it in results if it["runtime"] == runtime}
    report = apidefgen.model_usage([recorded_models / name for name in theirs], runtime=runtime)
    # The recorded verdicts are those of Python's loader, which comes first.
    verdicts = (model.loaders[0] if model.loaders else model for model in report.models)
    ours = [(each.loads, each.runs) for each in verdicts]
    assert dict(zip(theirs, ours, strict=True)) == theirs
    assert {(True, True), (True, False)} <= set(ours)


def test_the_sentence_says_what_was_not_checked(workspace):
    workspace.write("model", X)
    text = workspace.run("usage", "model", "--runtime", "2.8.4").stdout
    assert "It would load and run on TensorFlow 2.8 (not checked: shapes; weights)." in text
    model, _ = check(X, "2.8", "--device", "gpu")
    assert (model["runs"], model["not_checked"][0]) == (None, "GPU kernels")
    text = workspace.run("usage", "model", "--runtime", "2.8", "--device", "gpu").stdout
    assert "but whether it would run is unknown (not checked: GPU kernels;" in text


def test_the_config_names_the_runtime_and_the_flag_replaces_it(workspace):
    workspace.write("apidefgen.yaml", "runtime: 2.10\nmodels: [model]")
    workspace.write("model", X)
    assert usage()["models"][0]["runtime"] == "2.10"
    assert usage("--runtime", "1.15")["models"][0]["runtime"] == "1.15"
    assert "from 1.12 to 2." in workspace.run("usage", "--runtime", "2", code=2).stderr


def test_a_runtime_that_is_too_old_is_named_as_the_cause():
    graph = X + node("y", "AddV2", "x", "x", T=FLOAT) + node("z", "Ndtri", "y", T=FLOAT)
    model, (found,) = check(graph + "versions { producer: 1575 }", "1.15", code=1)
    assert found["suggestion"] == "TensorFlow 1.15 is too old: the op was added in 2.1"
    fields = "produced_by", "needs_tensorflow", "needs_tensorflow_because", "loads", "runs"
    assert [model[name] for name in fields] == ["2.14", "2.1", "the op Ndtri", False, False]


def test_old_releases_reject_an_unknown_attr_and_new_ones_ignore_it():
    graph = X + matmul(grad_a="b: true")
    assert check(graph, "2.4", code=1)[0]["loads"] is False
    model, (found,) = check(graph, "2.5")
    assert (model["runs"], found["severity"]) == (True, "warning")
    assert found["suggestion"] == (
        "the attr was added in 2.16, and TensorFlow 2.5 runs the op without it"
    )


def test_a_missing_kernel_names_a_release_or_the_dtypes_that_have_one():
    model, (found,) = check(X + CHOLESKY, "2.21", code=1)
    assert (model["loads"], model["runs"], found["rule"]) == (True, False, "missing-kernel")
    assert "float32, float64" in found["suggestion"]


def test_a_deprecated_op_without_a_kernel_names_its_replacement():
    _, (found,) = check(X + node("y", "TopK", "x", k="i: 1", T=FLOAT), "2.21", code=1)
    assert found["suggestion"] == "the op is deprecated: Use TopKV2 instead"


@pytest.mark.parametrize(
    ("source", "target", "advice"),
    [("FLOAT", "STRING", "as_string"), ("STRING", "INT32", "to_number"), ("STRING", "STRING", "")],
)
def test_a_cast_to_or_from_strings_does_not_run(source, target, advice):
    source, target = f"type: DT_{source}", f"type: DT_{target}"
    graph = node("x", "Placeholder", dtype=source) + node(
        "y", "Cast", "x", SrcT=source, DstT=target
    )
    model, findings = check(graph, "2.21", code=int(bool(advice)))
    assert (model["loads"], model["runs"]) == (True, not advice)
    assert [it["suggestion"] for it in findings] == [f"use tf.strings.{advice}"] * bool(advice)


def test_what_is_rewritten_or_pruned_needs_no_kernel():
    rewritten = node("s", "AccumulateNV2", "x", N="i: 1", T=FLOAT, shape="shape { }")
    assert check(X + rewritten, "2.21")[0]["runs"] is True
    unused = node("h", "Cast", "a", SrcT=FLOAT, DstT=HALF) + node("c", "Cholesky", "h:y:0", T=HALF)
    body = function("f", *unused.splitlines())
    assert check(X + node("call", "f", "x") + library(body), "2.21")[0]["runs"] is True


def test_a_projects_ops_add_to_the_runtime(workspace):
    workspace.project(MINE + op("Ndtri", "x: float", "y: float"))
    model, _ = check(X + node("y", "Mine", "x"), "1.15")
    assert (model["loads"], model["runs"]) == (True, None)
    assert model["not_checked"][0] == "the kernels of Mine"
    workspace.write("kernels.pbtxt", 'kernel { op: "Mine" device_type: "CPU" }')
    assert check(X + node("y", "Mine", "x"), "1.15", "--kernels", "kernels.pbtxt")[0]["runs"]
    # The project's copy of one of TensorFlow's ops does not make the runtime newer.
    assert check(X + node("y", "Ndtri", "x"), "1.15", code=1)[0]["loads"] is False


def test_a_library_project_without_a_runtime_gets_one_finding(workspace):
    workspace.project(MINE)
    report = usage(workspace.write("model", X + matmul() + node("y", "Mine", "x")), code=1)
    (found,) = report["findings"]
    assert (found["rule"], report["models"][0]["loads"]) == ("runtime-needed", None)
    assert "MatMul, Placeholder" in found["message"]
    assert "--runtime" in found["suggestion"]


@pytest.mark.parametrize("name", ["ops.pbtxt", "ops.pb"])
def test_an_extracted_runtime_brings_its_release_and_graph_version(name, workspace):
    is_binary, ops = name.endswith(".pb"), op("NoOp")
    record = RuntimeRecord("2.3.4", 440, False, 23, 0, ("_Own",))
    content = binary(ops, "OpList") if is_binary else ops.encode()
    workspace.write(name, encode_runtime_record(record, binary=is_binary) + content)
    workspace.write("apidefgen.yaml", "runtime: 2.21")
    graph = node("a", "NoOp", extra="i: 1") + node("b", "_Own") + node("c", "_Send")
    workspace.write("model", graph + "versions { min_consumer: 441 }")
    report = usage("model", "--ops", name, code=1)
    assert report["models"][0]["runtime"] == "2.3.4"
    assert [(it["rule"], it["op"], it["severity"]) for it in report["findings"]] == [
        ("graph-version", None, "error"),
        ("unknown-attr", "NoOp", "error"),
        ("unknown-graph-op", "_Send", "error"),
    ]


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("CaseFoldUTF8", "tensorflow-text"),
        ("IO>DecodeDICOMImage", "tensorflow-io"),
        ("Addons>Resampler", "tensorflow-addons"),
        ("Addons>OfAnotherRelease", "tensorflow-addons"),
        ("SimpleMLCreateModelResource", "tensorflow-decision-forests"),
    ],
)
def test_an_unknown_op_names_its_package(name, package):
    _, (found,) = check(node("y", name), "2.15", code=1)
    assert f"it is in {package}:" in found["suggestion"]


def test_an_engine_of_tensorrt_is_explained():
    assert (
        "converted for TensorRT"
        in check(node("y", "TRTEngineOp"), "2.21", code=1)[1][0]["suggestion"]
    )


def xla_module(version=5, platform="CPU"):
    attrs = {"module": 's: ""', "Sout": "list { }", "Tin": "list { }", "Tout": "list { }"}
    platforms = f'list {{ s: "{platform}" }}'
    return node("y", "XlaCallModule", version=f"i: {version}", platforms=platforms, **attrs)


def pinned(device):
    return X.replace('name: "x"', f'name: "x" device: "{device}"')


def pooling(data_format):
    ones = "list { i: [1, 1, 1, 1] }"
    attrs = {"ksize": ones, "strides": ones, "padding": 's: "SAME"'}
    return X + node("y", "MaxPool", "x", data_format=f's: "{data_format}"', **attrs)


PATH = node("p", "Placeholder", dtype="type: DT_STRING")


@pytest.mark.parametrize(
    ("graph", "rule", "runs"),
    [
        (pinned("/gpu:0"), "unavailable-device", None),
        (pinned("/job:ps/task:1"), "unavailable-device", None),
        (pinned("/job:localhost/replica:0/task:0/device:CPU:0"), None, True),
        (pooling("NCHW"), "channels-first", None),
        (pooling("NHWC"), None, True),
        (xla_module(platform="TPU"), "incompatible-xla-module", None),
        (xla_module(version=10), "incompatible-xla-module", None),
        (PATH + node("y", "ReadFile", "p"), "external-access", True),
        (PATH + node("y", "PrintV2", "p", output_stream='s: "file:///a"'), "external-access", True),
        (PATH + node("y", "PrintV2", "p"), None, True),
    ],
)
def test_warnings_about_portability_and_trust(graph, rule, runs):
    model, findings = check(graph, "2.16")
    assert [found["rule"] for found in findings] == [rule] * bool(rule)
    assert model["runs"] is runs


def test_channels_first_is_no_problem_on_a_gpu():
    assert check(pooling("NCHW"), "2.16", "--device", "gpu")[1] == []


def test_a_variable_is_traced_through_deep_and_repeated_calls():
    """Each function calls the next one twice, so there are 2 ** 1500 paths to the last."""

    def of_handle(name, *nodes):
        return function(name, *nodes).replace(FLOAT, "type: DT_RESOURCE", 1)

    calls = [
        of_handle(f"f{n}", node("one", f"f{n + 1}", "a"), node("two", f"f{n + 1}", "a"))
        for n in range(1500)
    ]
    last = of_handle("f1500", node("read", "ReadVariableOp", "a", dtype=FLOAT))
    graph = node("w", "VarHandleOp", dtype=FLOAT, shape="shape { }") + node("call", "f0", "w")
    graph += library(*calls, last)
    _, (found,) = check(graph, "2.21", code=1)
    assert (found["rule"], found["message"][-5:]) == ("uninitialized-state", "('w')")
    assert (
        check(X + graph + node("set", "AssignVariableOp", "w", "x", dtype=FLOAT), "2.21")[1] == []
    )


def test_a_node_may_have_thousands_of_outputs():
    dtypes = f"list {{ {'type: DT_FLOAT type: DT_HALF ' * 4000} }}"
    many = node("y", "IdentityN", *["x", "h"] * 4000, T=dtypes)
    readers = (node(f"r{n}", "Neg", f"y:{n}", T=FLOAT) for n in range(8000))
    graph = X + node("h", "Placeholder", dtype=HALF) + many + "".join(readers)
    _, (found,) = check(graph, "2.21", code=1)
    assert "is given float16, in 4,000 nodes" in found["message"]
