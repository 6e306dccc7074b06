"""A SavedModel is judged as it is served: by its tags, its signatures and its files."""

import os
import shutil
from pathlib import Path

import pytest

from tests.usage.graphs import FLOAT, X, binary, node, usage

pytestmark = pytest.mark.usefixtures("workspace")


@pytest.fixture(scope="module")
def original(tf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "words.txt").write_text("a\nb\n")
    module = tf.Module()
    module.offset = tf.Variable(1, dtype=tf.int64)
    words = tf.lookup.TextFileInitializer(str(folder / "words.txt"), tf.string, -2, tf.int64, -1)
    module.table = tf.lookup.StaticHashTable(words, -1)
    serve = tf.function(lambda word: {"id": module.table.lookup(word) + module.offset})
    signature = serve.get_concrete_function(tf.TensorSpec([None], tf.string))
    tf.saved_model.save(module, str(folder / "model"), signatures=signature)
    return folder / "model"


@pytest.fixture
def saved(original, workspace):
    return Path(shutil.copytree(original, "model"))


def test_its_signatures_are_listed_and_its_own_file_code_gets_no_warning(saved, release, workspace):
    report = usage(saved, "--runtime", release)
    (model,) = report["models"]
    assert (model["runs"], model["tags"], report["findings"]) == (True, [["serve"]], [])
    assert model["not_checked"] == ["shapes", "weights"]
    assert "serving_default  output  id    int64   [?]" in workspace.run("usage", saved).stdout


@pytest.mark.parametrize(
    "name",
    ["variables/variables.index", "variables/variables.data-00000-of-00001", "assets/words.txt"],
)
def test_a_missing_file_is_an_error_only_if_the_folder_is_given(name, saved, tf, release):
    os.remove(saved / name)
    with pytest.raises((OSError, tf.errors.OpError)):
        tf.saved_model.load(str(saved))
    report = usage(saved, "--runtime", release, code=1)
    (found,) = report["findings"]
    assert (found["rule"], report["models"][0]["loads"]) == ("missing-file", False)
    assert Path(name).name in found["message"]
    (model,) = usage(saved / "saved_model.pb", "--runtime", release)["models"]
    assert "that the variables and assets exist" in model["not_checked"]


def test_other_tags_are_offered(saved):
    (found,) = usage(saved, "--runtime", "2.21", "--tags", "serve,gpu", code=1)["findings"]
    assert found["suggestion"] == "pass --tags 'serve'"


def test_a_renamed_frozen_graph_is_no_saved_model(workspace):
    workspace.write("model/saved_model.pb", binary(X))
    report = usage("model", "--runtime", "2.21", code=1)
    assert report["models"][0]["loads"] is False
    assert "holds a GraphDef" in report["findings"][0]["message"]
    assert report["models"][0]["needs_tensorflow"] is None
    assert usage("model", "--as", "GraphDef")["models"][0]["needs_tensorflow"] == "1.12"


@pytest.mark.parametrize(
    ("object_graph", "advice"), [("", "clear_devices"), ("object_graph_def { }", "tf.device")]
)
def test_the_advice_on_a_pinned_node_fits_the_exporter(object_graph, advice, workspace):
    graph = X.replace('name: "x"', 'name: "x" device: "/gpu:0"')
    meta = f'meta_info_def {{ tags: "serve" }} {object_graph}'
    workspace.write("saved_model.pbtxt", f"meta_graphs {{ {meta} graph_def {{ {graph} }} }}")
    findings = usage(".", "--runtime", "2.21", code=1)["findings"]
    (found,) = (each for each in findings if each["rule"] == "unavailable-device")
    assert advice in found["suggestion"]


def test_a_chunked_saved_model_is_named(workspace):
    workspace.write("model/saved_model.cpb", b"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f\0\0")
    assert "chunked SavedModel" in usage("model", code=1)["findings"][0]["message"]


@pytest.mark.parametrize(("output", "runs"), [("y:0", True), ("callback:0", False)])
def test_only_what_a_signature_reaches_must_run(output, runs, workspace):
    floats = "list { type: DT_FLOAT }"
    graph = X + node("y", "Neg", "x", T=FLOAT)
    graph += node("callback", "PyFunc", "x", token='s: "a"', Tin=floats, Tout=floats)
    outputs = f'outputs {{ key: "y" value {{ name: "{output}" }} }}'
    signature = f'key: "s" value {{ inputs {{ key: "x" value {{ name: "x:0" }} }} {outputs} }}'
    meta = f'meta_info_def {{ tags: "serve" }} signature_def {{ {signature} }}'
    workspace.write("saved_model.pbtxt", f"meta_graphs {{ {meta} graph_def {{ {graph} }} }}")
    assert usage(".", "--runtime", "2.21", code=int(not runs))["models"][0]["runs"] is runs
