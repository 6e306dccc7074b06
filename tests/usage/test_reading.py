"""Detecting the format of a file, and naming it when it cannot be read."""

import gzip
import io
import json
import os
import sys
import zipfile

import flatbuffers
import pytest
from google.protobuf import text_format

from apidefgen.schema import new_message
from apidefgen.usage.graphs import files
from tests.support import run_process
from tests.usage.graphs import GRAPH, OPS, binary, by_op, function, library, node, records, usage

COUNTS = {"Input": 1, "Relu": 1}
META_GRAPH = f'meta_info_def {{ tags: "serve" }} graph_def {{ {GRAPH} }}'
TEXTS = {
    "GraphDef": GRAPH,
    "MetaGraphDef": META_GRAPH,
    "SavedModel": f"saved_model_schema_version: 1 meta_graphs {{ {META_GRAPH} }}",
    "RunMetadata": f"partition_graphs {{ {GRAPH} }}",
}
EVENTS = records(b"\x1a\x0dbrain.Event:2", b"\x22%c%s" % (len(binary(GRAPH)), binary(GRAPH)))


def only_model(workspace, content, *flags, name="model.pb"):
    (model,) = usage(workspace.write(name, content), *flags)["models"]
    return model


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, "{}")
    return buffer.getvalue()


@pytest.mark.parametrize("format", TEXTS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_content_decides_whatever_the_name(format, pack, workspace):
    for content, name in (
        (TEXTS[format].encode(), "model.pb"),
        (binary(TEXTS[format], format), "a.pbtxt"),
    ):
        for flags in [], ["--as", format.lower()]:
            model = only_model(workspace, pack(content), *flags, name=name)
            assert (model["format"], by_op(model)) == (format, COUNTS)


def test_as_settles_what_content_cannot(workspace):
    both = binary('node { name: "n" device: "CPU" }', "CostGraphDef")
    assert by_op(only_model(workspace, both)) == {"CPU": 1}
    assert by_op(only_model(workspace, EVENTS, "--as", "events")) == COUNTS
    (found,) = usage(workspace.write("a", binary(GRAPH)), "--as", "SavedModel", code=1)["findings"]
    assert "holds no SavedModel" in found["message"]
    assert "choose from SavedModel" in workspace.run("usage", "a", "--as", "onnx", code=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GRAPH.replace("\n", "\r\n"),
        '# A comment, with { and "\n' * 500 + GRAPH,
        GRAPH.replace("{", "<").replace("}", ">").replace('"', "'"),
        GRAPH.replace(" {", ": {").replace("}\n", "};\n").replace('" ', '", '),
        'node: [{name: "x" op: "In" "put"}, {name: "y" op: "\\122el\\x75" input: ["x", "x"]}]',
        GRAPH.replace(
            "type: DT_FLOAT", 'tensor { tensor_content: "}\\"\\\\" string_val: \'{\' # }\n }'
        ),
        GRAPH.replace(
            "type: DT_FLOAT", 'func { name: "f" attr { key: "a" value { list { i: [1, -2] } } } }'
        ),
    ],
)
def test_text_as_people_write_it(text, workspace, tf):
    theirs = text_format.Parse(text.removeprefix("\ufeff"), tf.compat.v1.GraphDef())
    ours = only_model(workspace, text)
    assert by_op(ours) == COUNTS
    assert ours == only_model(workspace, theirs.SerializeToString())


def test_what_is_not_needed_is_skipped(workspace):
    extra = "collection_def { value { any_list { value { [type.googleapis.com/a.B] { c: 1 } } } } }"
    assert by_op(only_model(workspace, META_GRAPH + extra)) == COUNTS


def test_an_unknown_field_of_a_text_is_a_warning(workspace):
    report = usage(workspace.write("a", GRAPH + 'node { name: "z" op: "Relu" inptu: "x" }'))
    (found,) = report["findings"]
    assert (found["line"], found["suggestion"]) == (3, "did you mean 'input'?")


def test_calls_by_name_are_no_ops_and_uncalled_functions_count(workspace):
    functions = library(
        function("f", node("z", "Relu")), function("g", node("c", "f"), node("w", "Pad"))
    )
    model = only_model(workspace, GRAPH + node("c", "f") + functions)
    assert (by_op(model), model["functions"]) == ({"Relu": 2, "Input": 1, "Pad": 1}, 2)


NESTED = 'node { name: "x" op: "A" attr { value { ' + "func { attr { value { " * 40


def nested_binary():
    graph = text_format.Parse(GRAPH, new_message("GraphDef"))
    value = graph.node[0].attr[0].value
    for _ in range(40):
        value = value.func.attr["f"]
    return graph.SerializeToString()


BAD_FILES = {
    "empty.pb": (b"", "is empty"),
    "cut.pb": (binary(GRAPH)[:-3], "truncated"),
    "cut_saved_model.pb": (binary(TEXTS["SavedModel"], "SavedModel")[:-9], "truncated"),
    "cut.pbtxt": (GRAPH[:-3], "truncated"),
    "cut_in_string.pbtxt": (GRAPH[:15], "truncated"),
    "cut_in_word.pbtxt": (GRAPH[:-12], "truncated"),
    "cut.pb.gz": (gzip.compress(GRAPH.encode())[:-12], "gzip file is truncated"),
    "bad.pb.gz": (gzip.compress(GRAPH.encode())[:10] + b"\xff" * 20, "gzip file is damaged"),
    "cut.tfevents": (EVENTS[:-5], "event file is truncated"),
    "bad.tfevents": (EVENTS.replace(b"Relu", b"Relv"), "fails its checksum"),
    "scalars.tfevents": (records(b"\x10\x01"), "neither a graph nor"),
    "pointer.pb": ("version https://git-lfs.github.com/spec/v1\nsize 1\n", "Git LFS pointer"),
    "checkpoint": ('model_checkpoint_path: "a"\n', "checkpoint"),
    "a.keras": (zipped("config.json"), "Keras archive"),
    "a.zip": (zipped("saved_model.pb"), "zip archive"),
    "a.h5": (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
    "lite.pb": (b"\x1c\0\0\0TFL3\0\0", "TensorFlow Lite"),
    "onnx.pb": (b"\x08\x08\x12\x07pytorch\x3a\x04\x12\x02ab\x42\x02\x10\x11", "ONNX"),
    "ops.pbtxt": (OPS, "OpList"),
    "ops.pb": (binary(OPS, "OpList"), "OpList"),
    "noise.pb": (bytes(range(7, 256)), "not a model of a known format"),
    "labels.pbtxt": ("item { id: 1 }", "not a model"),
    "utf16.pbtxt": (GRAPH.encode("utf-16"), "UTF-16"),
    "latin1.pbtxt": (GRAPH.replace('"y"', '"\xe9"').encode("latin-1"), "Latin-1"),
    "conflict.pbtxt": (f"{GRAPH}<<<<<<< ours\n", "merge conflict"),
    "dtype.pbtxt": (GRAPH.replace("DT_FLOAT", "DT_FLAOT"), "unknown type 'DT_FLAOT'"),
    "open.pbtxt": (GRAPH.replace('"x" op', '"x\n op'), "string is never closed"),
    "deep.pbtxt": (NESTED + "} " * 123, "nested more than 100 deep"),
    "deep.pb": (nested_binary(), "nested more than 100 deep"),
    "noise.fb": (b"\xff" * 40, "not a FlatGraph"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_the_others_are_still_reported(name, workspace):
    content, message = BAD_FILES[name]
    report = usage(workspace.write(name, content).name, workspace.write("good", GRAPH).name, code=1)
    assert [model["path"] for model in report["models"]] == ["good"]
    (found,) = report["findings"]
    assert (found["path"], found["severity"]) == (name, "error")
    assert message in found["message"]


def test_a_graph_with_a_flat_graphs_name_is_read_on_request(workspace):
    graph = workspace.write("graph.fb", binary(GRAPH, "GraphDef"))
    assert "--as GraphDef" in usage(graph, code=1)["findings"][0]["suggestion"]
    assert usage(graph, "--as", "GraphDef")["models"][0]["format"] == "GraphDef"


def test_tensorflows_own_checkpoints_and_lite_models_are_named(workspace, tf):
    tf.train.Checkpoint(v=tf.Variable([1.0])).save("saved/a")
    for name in os.listdir("saved"):
        assert "checkpoint" in usage(f"saved/{name}", code=1)["findings"][0]["message"]
    assert "checkpoint" in usage("saved", code=1)["findings"][0]["message"]


def test_a_saved_model_that_tensorflow_writes_with_a_loop(workspace, tf):
    module = tf.Module()
    module.f = tf.function(
        lambda n: tf.while_loop(lambda i: i < n, lambda i: [tf.math.floormod(i, 3) + n], [0]),
        input_signature=[tf.TensorSpec([], tf.int32)],
    )
    tf.saved_model.save(module, "serving/1")
    for given, path in ("serving", "serving/1"), ("serving/1/saved_model.pb",) * 2:
        report = usage(given)
        assert (report["findings"], [model["path"] for model in report["models"]]) == ([], [path])
        assert by_op(report["models"][0])["FloorMod"] == 1


def test_a_search_skips_what_is_no_model_and_reports_what_should_be_one(workspace):
    for name in (
        "cut.pb",
        "pointer.pb",
        "a.keras",
        "checkpoint",
        "ops.pbtxt",
        "labels.pbtxt",
        "a.zip",
    ):
        workspace.write(f"all/{name}", BAD_FILES[name][0])
    workspace.write("all/notes.txt", "node: this is prose")
    workspace.write("all/.git/graph.pb", GRAPH)
    workspace.write("all/deep/misnamed.bin", binary(GRAPH))
    workspace.write("all/saved/saved_model.pbtxt", TEXTS["SavedModel"])
    workspace.write("all/saved/assets/graph.pb", GRAPH)
    os.symlink("..", "all/deep/circle")
    os.symlink("nowhere", "all/dangling.pb")
    report = usage("all", "all/deep/misnamed.bin", code=1)
    assert [model["path"] for model in report["models"]] == ["all/deep/misnamed.bin", "all/saved"]
    assert {found["path"]: found["severity"] for found in report["findings"]} == {
        "all/a.keras": "warning",
        **dict.fromkeys(["all/cut.pb", "all/dangling.pb", "all/pointer.pb"], "error"),
    }


def test_a_link_loop_or_an_unreadable_folder_is_a_finding_beside_the_models(workspace, monkeypatch):
    workspace.write("all/graph.pb", GRAPH)
    workspace.write("all/private/graph.pb", GRAPH)
    os.symlink("loop", "all/loop")
    scandir = os.scandir

    def scan_unless_private(path):  # Permissions would not stop root.
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scan_unless_private)
    report = usage("all", code=1)
    assert [model["path"] for model in report["models"]] == ["all/graph.pb"]
    assert [found["path"] for found in report["findings"]] == ["all/loop", "all/private"]


def test_a_missing_path_stops_the_run(workspace):
    assert "no such model: gone" in workspace.run("usage", "gone", code=2).stderr
    assert "no model is given" in workspace.run("usage", code=2).stderr


def test_limits_on_size(workspace, monkeypatch):
    with workspace.write("huge.pb", binary(GRAPH)).open("ab") as sparse:
        sparse.truncate(2**31 + 1)
    assert "limit of 2 GiB" in usage("huge.pb", code=1)["findings"][0]["message"]
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", len(GRAPH))
    usage(workspace.write("fits.gz", gzip.compress(GRAPH.encode())))
    bomb = workspace.write("bomb.gz", gzip.compress(f"{GRAPH} ".encode()))
    assert "unpacks to more than" in usage(bomb, code=1)["findings"][0]["message"]


def flat_graph(name_length, copies):
    """A FlatGraph whose list of nodes points at one node many times."""
    builder = flatbuffers.Builder()
    name = builder.CreateString("a" * name_length)
    builder.StartObject(17)
    builder.PrependUOffsetTRelativeSlot(16, name, 0)
    flat_node = builder.EndObject()
    builder.StartVector(4, copies, 4)
    for _ in range(copies):
        builder.PrependUOffsetTRelative(flat_node)
    nodes = builder.EndVector()
    builder.StartObject(3)
    builder.PrependUOffsetTRelativeSlot(2, nodes, 0)
    builder.Finish(builder.EndObject())
    return bytes(builder.Output())


def test_a_flat_graphs_variable_may_be_a_sequence(workspace):
    builder = flatbuffers.Builder()
    builder.StartObject(7)
    builder.PrependInt8Slot(6, 4, 0)
    variable = builder.EndObject()
    builder.StartVector(4, 1, 4)
    builder.PrependUOffsetTRelative(variable)
    variables = builder.EndVector()
    builder.StartVector(4, 0, 4)
    placeholders = builder.EndVector()
    builder.StartObject(6)
    builder.PrependUOffsetTRelativeSlot(1, variables, 0)
    builder.PrependUOffsetTRelativeSlot(5, placeholders, 0)
    builder.Finish(builder.EndObject())
    model = only_model(workspace, bytes(builder.Output()), name="a.fb")
    assert [each["kind"] for each in model["variables"]] == ["sequence"]


def test_a_flat_graph_cannot_expand_beyond_its_size(workspace):
    assert by_op(only_model(workspace, flat_graph(3, 2), "--as", "FlatGraph")) == {"aaa": 2}
    usage(workspace.write("bomb.fb", flat_graph(10_000, 10_000)), code=1)


@pytest.mark.parametrize("name", ["flatgraph-2022/tmp-bert-input.fb", "flatgraph-2018/conv_0.fb"])
def test_a_truncated_flat_graph_is_rejected(name, models, workspace):
    content = (models / name).read_bytes()
    for tenths in range(1, 10):
        cut = workspace.write("cut.fb", content[: len(content) * tenths // 10])
        assert "truncated" in usage(cut, code=1)["findings"][0]["message"]


def test_a_long_text_shows_progress(workspace):
    weights = f'tensor {{ tensor_content: "{"a" * 10_000_000}" }}'
    workspace.write("big", node("c", "Const", value=weights))
    assert "Reading 10 MB of text in big" in workspace.run("usage", "big").stderr
    assert "Reading" not in workspace.run("usage", workspace.write("small", GRAPH)).stderr


def test_the_pure_python_protobuf_gives_the_same_report(workspace):
    """Read as a cost graph, this file has a string that is not UTF-8."""
    attr = f'attr {{ name: "a" description: "{"x" * 200}" }}'
    op_list = f"stripped_op_list {{ op {{ {attr} }} }}"
    text = f"meta_info_def {{ {op_list} }} graph_def {{ {GRAPH} }}"
    workspace.write("model.meta", binary(text, "MetaGraphDef"))
    environment = os.environ | {"PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
    command = sys.executable, "-m", "apidefgen", "usage", "model.meta", "--format", "json"
    assert json.loads(run_process(*command, env=environment).stdout) == usage("model.meta")
