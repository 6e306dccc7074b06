"""Profiles as TensorFlow writes them: the profiler's traces, loops, and large event files."""

import tracemalloc
from pathlib import Path

import pytest

import apidefgen
from apidefgen.schema import new_message
from tests.usage.graphs import GRAPH, binary, by_op, records, usage

pytestmark = pytest.mark.usefixtures("workspace")


def loop(tf, x):
    return tf.while_loop(lambda i, _: i < 5, lambda i, y: (i + 1, tf.tanh(y @ y)), (0, x))[1]


def event(**fields):
    return type(new_message("Event"))(**fields).SerializeToString()


def test_the_profilers_trace_is_joined_to_its_saved_model(tf, release):
    module = tf.Module()
    module.f = tf.function(lambda x: loop(tf, x), input_signature=[tf.TensorSpec([200, 200])])
    tf.saved_model.save(module, "model", signatures=module.f)
    with tf.profiler.experimental.Profile("logs"):
        module.f(tf.ones([200, 200]))
    report = usage("logs", "model", "--runtime", release)
    trace, model = report["models"]
    assert (trace["format"], report["findings"]) == ("XSpace", [])
    assert by_op(model, "microseconds")["MatMul"] > 0


def test_a_run_with_a_loop_is_joined_to_its_graph(tf, workspace):
    v1, run = tf.compat.v1, tf.compat.v1.RunMetadata()
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x = v1.placeholder(tf.float32, [200, 200])
        options = v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE)
        session.run(loop(tf, x), {x: [[0.5] * 200] * 200}, options=options, run_metadata=run)
    workspace.write("run", run.SerializeToString())
    workspace.write("graph", graph.as_graph_def().SerializeToString())
    executions = [each for device in run.step_stats.dev_stats for each in device.node_stats]
    times = [each.all_end_rel_micros for each in executions if each.node_name.endswith("/matmul")]
    assert len(times) == 5
    assert by_op(usage("run", "graph")["models"][1], "microseconds")["MatMul"] == sum(times)
    (found,) = usage("run", workspace.write("other", GRAPH))["findings"]
    assert found["rule"] == "unjoined-run"


def test_a_gpus_kernels_in_a_trace_count_for_the_node_that_launched_them(workspace):
    kernel = "events { metadata_id: 1 duration_ps: 7000000 stats { metadata_id: 2 ref_value: 3 } }"
    plane = f"""name: "/device:GPU:0"
        lines {{ name: "Stream #1" {kernel} {kernel} }} lines {{ name: "TensorFlow Ops" {kernel} }}
        stat_metadata {{ key: 2 value {{ name: "tf_op" }} }}
        stat_metadata {{ key: 3 value {{ name: "y:Relu" }} }}"""
    (model,) = usage(workspace.write("a", binary(f"planes {{ {plane} }}", "XSpace")))["models"]
    assert by_op(model, "microseconds") == {"Relu": 14}
    assert "Cost: 14 µs, from" in workspace.run("usage", "a").stdout


@pytest.mark.parametrize("kept", [3, 14, -1])
def test_an_event_file_that_is_being_written_is_used_with_a_warning(kept, workspace):
    content = records(event(graph_def=binary(GRAPH))) + records(event(graph_def=b"later"))[:kept]
    report = usage(workspace.write("events.tfevents", content))
    assert by_op(report["models"][0]) == {"Input": 1, "Relu": 1}
    assert [found["severity"] for found in report["findings"]] == ["warning"]


def test_a_large_event_file_is_streamed_with_progress(workspace):
    stats = f'node_stats {{ node_name: "y" timeline_label: "y = Relu({"x" * 200_000})" }}'
    run = binary(f"step_stats {{ dev_stats {{ {stats} }} }}", "RunMetadata")
    runs = (event(tagged_run_metadata={"tag": str(n), "run_metadata": run}) for n in range(100))
    Path("events").write_bytes(records(*runs))
    result = workspace.run("usage", "events")
    assert "Reading 20 MB of events" in result.stderr
    assert "of the run '99'" in result.stdout
    tracemalloc.start()
    try:
        apidefgen.model_usage("events")
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()
