"""Our verdict on damaged graphs, against that of `import_graph_def`."""

import random
from collections import Counter

import pytest
from google.protobuf import text_format

import apidefgen
from tests.usage.damage import compare_verdicts
from tests.usage.graphs import FLOAT, function, library, node


@pytest.fixture(scope="module")
def graphs(tf):
    """Two graphs of our own: one with refs and TensorFlow 1's loops, and one with functions."""
    with tf.Graph().as_default() as old:
        x = tf.compat.v1.placeholder(tf.float32)
        weights = tf.raw_ops.VariableV2(shape=None, dtype=tf.float32)
        tf.raw_ops.Assign(ref=weights, value=x)
        parts = tf.split(tf.nn.bias_add(tf.nn.leaky_relu(tf.matmul(x, weights)), x), 2)
        tf.raw_ops.Merge(inputs=tf.raw_ops.Switch(data=tf.add_n(parts), pred=x > 0))
        tf.strings.join([tf.as_string(tf.argmax(tf.cumsum(x)))] * 2)
        tf.identity_n(
            [tf.raw_ops.MirrorPad(input=x, paddings=tf.cast(x, tf.int32), mode="REFLECT"), x > 1]
        )

    @tf.function
    def inner(x):
        return tf.reduce_sum(tf.concat([tf.nn.relu(x), tf.tanh(x)], 0))

    outer = tf.function(lambda x: tf.math.top_k(inner(x) * x).values)
    new = outer.get_concrete_function(tf.TensorSpec(None)).graph
    return [old.as_graph_def(), new.as_graph_def()]


def test_random_damage_to_our_own_graphs(graphs, installed_ops, tmp_path):
    outcomes = Counter()
    for graph in graphs:
        outcomes += compare_verdicts(graph, installed_ops, random.Random(1), 200, tmp_path)
    assert outcomes.keys() <= {"both load", "both refuse", "shapes", "fails when run"}, outcomes
    assert min(outcomes["both load"], outcomes["both refuse"]) > 50


@pytest.mark.parametrize("name", ["haskell_mnist.pb", "cppflow_frozen.pb"])
def test_random_damage_to_real_graphs(name, models, installed_ops, tf, tmp_path):
    graph = tf.compat.v1.GraphDef.FromString((models / "graphdef" / name).read_bytes())
    outcomes = compare_verdicts(graph, installed_ops, random.Random(2), 100, tmp_path)
    assert outcomes.keys() <= {"both load", "both refuse", "shapes"}, outcomes
    assert min(outcomes["both load"], outcomes["both refuse"]) > 10


@pytest.mark.parametrize(
    "faulty",
    [
        node("y", "NoSuchOp", "a"),
        node("y", "BiasAddGrad", "a", T=FLOAT, data_format='s: "sideways"'),
        node("y", "BatchMatrixInverse", "a", T=FLOAT),
    ],
)
def test_a_fault_in_a_branch_imports_and_cannot_run_so_it_is_an_error(
    faulty, installed_ops, tf, tmp_path
):
    name = 'func { name: "f" }'
    floats = f"list {{ {FLOAT} }}"
    branch = function("f", faulty).replace("} }", f'}} output_arg {{ name: "r" {FLOAT} }} }}', 1)
    branch = branch.rstrip()[:-1] + 'ret { key: "r" value: "y:output:0" } }'
    attrs = {
        "Tcond": FLOAT,
        "Tin": floats,
        "Tout": floats,
        "then_branch": name,
        "else_branch": name,
    }
    text = node("x", "Placeholder", dtype=FLOAT) + node("if", "If", "x", "x", **attrs)
    text += library(branch) + "versions { producer: 1000 }"
    with tf.Graph().as_default():
        tf.import_graph_def(text_format.Parse(text, tf.compat.v1.GraphDef()), name="")
        with pytest.raises(tf.errors.OpError, match=r"NoSuchOp|sideways|has been removed"):
            tf.compat.v1.Session().run("if:0", {"x:0": [[1.0]]})
    (tmp_path / "graph").write_text(text)
    assert apidefgen.model_usage(tmp_path / "graph", installed_ops).models[0].loads is False
