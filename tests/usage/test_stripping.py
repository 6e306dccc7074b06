"""`--strip-default-attrs` writes a copy that an older runtime loads, and that does the same."""

import gzip
import os
from pathlib import Path

import pytest
from google.protobuf import text_format

from tests.usage.graphs import FLOAT, X, binary, check, matmul, node, usage

pytestmark = pytest.mark.usefixtures("workspace")

GRAPH = X + matmul(grad_a="b: false")
ENTRY = 'key: "grad_a" value { b: false }'
TYPE = f'key: "T" value {{ {FLOAT} }}'
STRIP = "--runtime", "2.3", "--strip-default-attrs"


def test_it_is_suggested_only_where_it_fixes_the_model():
    assert "--strip-default-attrs" in check(GRAPH, "2.3", code=1)[1][0]["suggestion"]
    _, findings = check(GRAPH + node("y", "NoSuchOp"), "2.3", code=1)
    assert not any("strip" in found["suggestion"] for found in findings)


@pytest.mark.parametrize(
    "attrs",
    [
        f"attr {{ {ENTRY} }}\r\n attr {{ {TYPE} }}",
        f"attr {{ {TYPE} }}, attr: < {ENTRY} > # A comment; with marks,\n;",
        f"attr: [{{ {ENTRY} }}, {{ {TYPE} }}]",
        f"attr: [{{ {TYPE} }}, {{ {ENTRY} }}]",
        f"attr: [{{ {ENTRY} }}] attr {{ {TYPE} }}",
    ],
)
def test_a_text_stays_valid_for_tensorflow(attrs, workspace, tf):
    workspace.write(
        "in", f'# Kept.\n{X} node {{ name: "m" op: "MatMul" input: ["x", "x"] {attrs} }}'
    )
    assert usage("in", *STRIP, "out")["models"][0]["runs"] is True
    copy = Path("out").read_text()
    assert copy.startswith("# Kept.")
    assert list(text_format.Parse(copy, tf.compat.v1.GraphDef()).node[1].attr) == ["T"]


def test_a_saved_model_is_copied_with_only_those_attrs_changed(tf):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [1, 1])
        y = tf.matmul(x, v1.Variable([[3.0]], use_resource=False))
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, "in", {"x": x}, {"y": y})
    original = Path("in/saved_model.pb").read_bytes()
    found = usage("in", "--runtime", "2.3", code=1)["findings"][0]
    assert "TensorFlow Serving do not" in found["message"]
    assert "--strip-default-attrs" in found["suggestion"]
    assert usage("in", *STRIP, "new/out", "--strict")["models"][0]["runs"] is True
    assert Path("in/saved_model.pb").read_bytes() == original
    expected = SavedModel.FromString(original)
    for each in expected.meta_graphs[0].graph_def.node:
        for name in ("grad_a", "grad_b", "allow_missing_files"):
            each.attr.pop(name, None)
    assert SavedModel.FromString(Path("new/out/saved_model.pb").read_bytes()) == expected
    serve = tf.saved_model.load("new/out").signatures["serving_default"]
    assert serve(x=tf.constant([[2.0]]))["y"] == 6


def test_gzip_follows_the_name_of_the_copy(workspace):
    usage(workspace.write("in.gz", gzip.compress(binary(GRAPH))), *STRIP, "out.gz")
    assert gzip.decompress(Path("out.gz").read_bytes()) == binary(X + matmul())


@pytest.mark.parametrize(
    ("attrs", "reason"),
    [
        ({"grad_a": "b: true"}, "is true in the node 'm', and its default is false"),
        ({"never_heard_of": "b: false"}, "has no known default"),
    ],
)
def test_nothing_is_written_if_the_copy_could_behave_differently(attrs, reason, workspace):
    workspace.write("in", X + matmul(**attrs))
    assert reason in workspace.run("usage", "in", *STRIP, "out", code=1).output
    assert os.listdir() == ["in"]


def test_nothing_is_overwritten(workspace):
    workspace.write("folder/in", GRAPH)
    os.symlink("folder/in", "link")
    for out in ("folder/in", "link", "folder", "new/../folder/in"):
        assert "already exists" in workspace.run("usage", "folder/in", *STRIP, out, code=2).stderr
    assert "give one" in workspace.run("usage", "folder", *STRIP, "out", code=2).stderr
    assert Path("folder/in").read_text() == GRAPH


def saved_model(workspace, folder):
    meta_graph = f'meta_info_def {{ tags: "serve" }} graph_def {{ {GRAPH} }}'
    return workspace.write(f"{folder}/saved_model.pbtxt", f"meta_graphs {{ {meta_graph} }}")


def test_a_private_model_stays_private(workspace):
    saved_model(workspace, "in").chmod(0o600)
    os.chmod("in", 0o700)
    usage("in", *STRIP, "out")
    usage("in/saved_model.pbtxt", *STRIP, "file")
    modes = [os.stat(name).st_mode & 0o777 for name in ("out", "out/saved_model.pbtxt", "file")]
    assert modes == [0o700, 0o600, 0o600]


def test_a_link_to_a_parent_folder_is_named(workspace):
    saved_model(workspace, "models/in")
    os.symlink("..", "models/in/versions")
    assert "in/versions" in workspace.run("usage", "models/in", *STRIP, "models/out", code=2).stderr
    assert os.listdir("models") == ["in"]
