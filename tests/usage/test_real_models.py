"""Real files, against TensorFlow's own counts and the expected values beside them."""

from collections import Counter
from pathlib import Path

import pytest

import apidefgen
from apidefgen.usage.runtimes import table
from tests.usage.graphs import by_op, usage

pytestmark = pytest.mark.usefixtures("workspace")


def model_file(path):
    """The SavedModels have no variables, so their files are checked and not their folders."""
    return next(path.glob("saved_model.pb*")) if path.is_dir() else path


@pytest.fixture(scope="module")
def stored(models, expected, installed_ops):
    """Our report on each of the 29 models, next to TensorFlow's."""
    theirs = expected("tensorflow")["models"]
    report = apidefgen.model_usage([model_file(models / name) for name in theirs], installed_ops)
    assert len(report.models) == 29
    return report, list(zip(report.models, theirs.values(), strict=True))


def test_counts_equal_tensorflows(stored):
    for ours, theirs in stored[1]:
        counts = Counter()
        for graph in theirs["graphs"]:
            counts += Counter(graph["graph_ops"]) + Counter(graph["function_ops"])
            for name in graph["ops_that_are_library_functions"]:
                del counts[name]
        assert {op.name: op.count for op in ours.ops} == counts, ours.path
        assert ours.format == theirs["message"]
        assert ours.functions == sum(graph["functions"] for graph in theirs["graphs"])


def test_verdicts_equal_tensorflows(stored):
    report, pairs = stored
    for ours, theirs in pairs:
        (graph,) = theirs["graphs"]
        loads = ours.loaders[0].loads if ours.loaders else ours.loads  # Python's comes first.
        assert loads == (graph["import_graph_def"] == "ok"), ours.path
        if "Node name contains invalid" in graph["import_graph_def"]:
            continue
        errors = (each for each in report.findings if each.severity == "error")
        errors = (each for each in errors if each.rule != "unavailable-device")
        found = [(each.rule, each.op) for each in errors if each.path == ours.path]
        assert found == [("unknown-graph-op", op) for op in graph["unregistered_ops"]]


def test_handles_are_as_many_as_tensorflow_finds(stored):
    for ours, theirs in stored[1]:
        (graph,) = theirs["graphs"]
        arguments = [each for each in ours.handles if each.kind == "argument" and each.function]
        assert len(arguments) == graph["resource_args"], ours.path
        assert sum(each.dtype is not None for each in arguments) == graph["args_with_handle_data"]


def test_verdicts_on_faulty_graphs_equal_tensorflows(models, expected, installed_ops):
    report = apidefgen.model_usage(models / "faulty", installed_ops)
    assert {model.path: model.loads for model in report.models} == {
        (models / name).as_posix(): verdict == "ok" for name, verdict in expected("faulty").items()
    }


def test_verdicts_on_loading_and_running_equal_tensorflows(models, expected):
    report = apidefgen.model_usage(models / "verdicts", runtime="2.21")
    assert {Path(model.path).name: (model.loads, model.runs) for model in report.models} == {
        name: (theirs["loads"], theirs["runs"]) for name, theirs in expected("verdicts").items()
    }


def test_no_sound_model_gets_an_error(models, expected):
    sound = [
        model_file(models / name)
        for name, theirs in expected("tensorflow")["models"].items()
        if theirs["graphs"][0]["import_graph_def"] == "ok"
    ]
    report = apidefgen.model_usage(sound, runtime="2.21")
    errors = [found for found in report.findings if found.severity == "error"]
    # That one is pinned to a GPU, which the C++ loader rejects.
    assert [Path(found.path).parent.name for found in errors] == ["serving_gpu_trt"]
    assert Counter(model.loads for model in report.models) == {True: 23, False: 1}
    # A model loads on the release that wrote it.
    releases = list(table.releases())
    for model in report.models:
        if model.produced_by in releases:
            assert releases.index(model.needs_tensorflow) <= releases.index(model.produced_by)


def test_a_search_finds_every_model_and_reports_folders_without_one(models):
    folders = ["savedmodel", "metagraph", "cost", "handles", "expected", "LICENSES"]
    report = usage(*(models / name for name in folders), code=1)
    assert Counter(model["format"] for model in report["models"]) == {
        "SavedModel": 13,
        "MetaGraphDef": 5,
        "GraphDef": 4,
        "RunMetadata": 5,
        "Events": 2,
        "CostGraphDef": 2,
        "HandleData": 4,
        "CppShapeInferenceResult": 2,
    }
    assert [found["message"] for found in report["findings"]] == ["this folder holds no model"] * 2


@pytest.mark.parametrize(
    "name",
    ["convnet_run_metadata.pb", "convnet_run_metadata.pbtxt", "events.out.tfevents.v1_filewriter"],
)
def test_time_by_op_from_a_cost_graph(name, models, expected):
    times = expected("cost")["cost/convnet_run_metadata.pb"]["compute_cost_us_by_op"]
    (model,) = usage(models / "cost" / name)["models"]
    assert model["cost"]["microseconds"] == sum(times.values())
    del times["(not in partition graph)"]
    assert {op: time for op, time in by_op(model, "microseconds").items() if time} == times


def test_time_by_op_from_step_stats(models, expected, workspace, tf):
    run = tf.compat.v1.RunMetadata.FromString(
        (models / "cost/convnet_run_metadata.pb").read_bytes()
    )
    times = expected("cost")["cost/convnet_run_metadata.pb"]["all_end_rel_micros_by_op"]
    del times["(not in partition graph)"]
    for field in ("cost_graph", "partition_graphs"):  # Without the graphs, labels name the ops.
        run.ClearField(field)
        (model,) = usage(workspace.write("run", run.SerializeToString()))["models"]
        assert {op: time for op, time in by_op(model, "microseconds").items() if time} == times


def test_a_gpus_streams_are_not_added_up(models):
    (model,) = usage(models / "cost/tfprof_run_meta")["models"]
    assert by_op(model, "microseconds") == {
        "Conv2D": 4508,
        "_Retval": 43,
        "VariableV2": 18,
        "Const": 5,
    }


@pytest.mark.parametrize("name", ["convnet_cost_graph.pb", "convnet_cost_graph.pbtxt"])
def test_a_bare_cost_graph_is_joined_to_its_graph(name, models):
    costs, graph = models / "cost" / name, models / "cost/convnet_graph.pb"
    report = usage(costs, models / "graphdef/haskell_mnist.pb", graph)
    run, stranger, stored = (by_op(model, "microseconds") for model in report["models"])
    assert run["Relu"] == stored["Relu"] == 5221
    assert set(stranger.values()) == {None}
    alone = usage(costs)
    assert [found["rule"] for found in alone["findings"]] == ["cost-without-graph"]
    assert alone["models"][0]["cost"]["slowest_nodes"][0]["name"].endswith("Conv2DBackpropFilter")


@pytest.mark.parametrize(
    "names",
    [["convnet_run_metadata.pb", "convnet_graph.pb"], ["events.out.tfevents.v1_filewriter"]],
)
def test_it_says_which_nodes_ran_as_another_op(names, models):
    cost = usage(*(models / "cost" / name for name in names))["models"][0]["cost"]
    assert sum(len(each["nodes"]) for each in cost["ran_as"]) == 14
    share = sum(each["microseconds"] for each in cost["ran_as"]) / cost["microseconds"]
    assert round(share, 2) == 0.84
    fused = {"op": "Relu", "ran_as": "_MklNativeFusedConv2D", "nodes": ["Relu", "Relu_1"]}
    assert fused | {"microseconds": 5221} in cost["ran_as"]


def test_traces_have_no_errors(models, installed_ops):
    report = apidefgen.model_usage([models / "cost", models / "handles"], installed_ops)
    assert [(found.rule, found.subject) for found in report.findings] == [
        ("missing-file", "variables")  # That SavedModel was copied without them.
    ]
    assert any(op.name == "_MklMatMul" for model in report.models for op in model.ops)


@pytest.mark.parametrize(
    ("name", "handles"),
    [
        ("handles/graph_add_shapes.pb", [("v", "float32", [3, 4])]),
        ("handles/graph_add_shapes.pbtxt", [("v", "float32", [3, 4])]),
        ("handles/handle_data_variable.pb", [("0", "float32", [3, 4])]),
        ("handles/handle_data_variable.pbtxt", [("0", "float32", [3, 4])]),
        ("handles/handle_data_tensor_list.pb", [("0", "float32", [-1, 5])]),
        ("handles/handle_data_tensor_list.pbtxt", [("0", "float32", [-1, 5])]),
        ("handles/shape_inference_result_variable.pb", [("0", "float32", [3, 4])]),
        ("handles/shape_inference_result_variable.pbtxt", [("0", "float32", [3, 4])]),
        ("handles/tf221_module", [("step", "int64", []), ("w", "float32", [4, 3])]),
        ("handles/tf221_module", [("map_while_input_6", "float32", [4, 3])]),
        ("handles/function_run_metadata.pb", [("assignaddvariableop_resource", "int64", [])]),
        (
            "cost/events.out.tfevents.v2_trace_export",
            [("matmul_readvariableop_resource", "float32", [8, 8])],
        ),
    ],
)
def test_handles(name, handles, models):
    (model,) = usage(models / name, "--shapes")["models"]
    names = {name for name, _, _ in handles}
    ours = [(each["name"], each["dtype"], each["shape"]) for each in model["handles"]]
    assert [each for each in ours if each[0] in names] == handles


def test_output_shapes_come_from_graphs_and_from_runs(models):
    graph, run = (
        by_op(usage(models / "cost" / name, "--shapes")["models"][0], "shapes")
        for name in ("convnet_graph.pb", "convnet_trace_only_run_metadata.pb")
    )
    assert graph["Conv2D"] == [[-1, 28, 28, 8], [-1, 14, 14, 16]]
    assert run["_MklNativeFusedMatMul"] == [[64, 10]]


def test_flat_graphs(models, expected):
    samples = expected("flatgraph")
    assert len(samples) == 44
    for name, theirs in samples.items():
        if theirs["schema"].startswith("2017"):
            (found,) = usage(models / name, code=1)["findings"]
            assert "layout of 2017" in found["message"]
            continue
        (ours,) = usage(models / name)["models"]
        assert ours["layout"] == {"old": "2018", "new": "current"}[theirs["schema"]]
        assert by_op(ours) == theirs["ops"], name
        assert len(ours["variables"]) == theirs["variables"]
        for field in ("placeholders", "loss_variables", "has_training_config", "updater_state"):
            assert ours[field] == theirs[field], (name, field)


def test_flat_graphs_variables_have_shapes(models):
    def variables(name):
        (model,) = usage(models / name)["models"]
        return {each["name"]: (each["dtype"], each["shape"]) for each in model["variables"]}

    trained = variables("flatgraph-2022/sameDiffExampleInference.fb")
    assert (trained["input"], trained["w0"]) == (("float32", [-1, 784]), ("float32", [784, 128]))
    # The same graph, written with shapes of 32 bits and of 64.
    narrow, wide = (variables(f"flatgraph-2018/simpleif_0{end}.fb") for end in ("_java", ""))
    assert narrow["input_0"] == wide["input_0"] == ("float32", [2, 2])


def test_flat_graphs_ops_get_a_guess_that_never_fails_a_check(models, installed_ops):
    folders = [models / f"flatgraph-{name}" for name in ("2018", "2022", "opname")]
    report = apidefgen.model_usage(folders, installed_ops, strict=True)
    guesses = {op.name: op.tensorflow_op for model in report.models for op in model.ops}
    assert report.findings == ()
    assert {name for name in guesses if not guesses[name]} == {
        "lstmLayer",
        "softmax_cross_entropy_loss",
    }
    wanted = {"stack": "Pack", "mmul": "MatMul", "LessThan": "Less", "reduce_sum": "Sum"}
    assert wanted.items() <= guesses.items()


def test_every_guess_is_an_op_of_tensorflows(installed_ops):
    from apidefgen.usage.graphs.nd4j_ops import _tensorflow_ops

    # TensorFlow has dropped this one since nd4j copied it.
    assert set(_tensorflow_ops().values()) - set(installed_ops.op_names) == {"CompareAndBitpack"}
