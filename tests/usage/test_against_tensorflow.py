"""Our verdict on damaged graphs, against that of `import_graph_def`."""

import random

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


@pytest.mark.parametrize("rounds", [50, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.parametrize("index", [0, 1])
def test_random_damage_to_our_own_graphs(index, rounds, graphs, release, tmp_path):
    outcomes = compare_verdicts(graphs[index], release, random.Random(rounds), rounds, tmp_path)
    assert {"both load", "both reject"} == outcomes.keys() - {"shapes"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["graphdef/haskell_mnist.pb", "graphdef/cppflow_frozen.pb", "handles/graph_add_shapes.pb"],
)
def test_random_damage_to_real_graphs(name, models, tf, release, tmp_path):
    graph = tf.compat.v1.GraphDef.FromString((models / name).read_bytes())
    outcomes = compare_verdicts(graph, release, random.Random(2), 300, tmp_path)
    assert {"both load", "both reject"} == outcomes.keys() - {"shapes"}


@pytest.mark.parametrize(
    "broken",
    [
        node("y", "NoSuchOp", "a"),
        node("y", "BiasAddGrad", "a", T=FLOAT, data_format='s: "sideways"'),
        node("y", "BatchMatrixInverse", "a", T=FLOAT),
    ],
)
def test_a_graph_with_an_error_in_a_branch_loads_and_does_not_run(
    broken, installed_ops, tf, tmp_path
):
    name = 'func { name: "f" }'
    floats = f"list {{ {FLOAT} }}"
    branch = function("f", broken).replace("} }", f'}} output_arg {{ name: "r" {FLOAT} }} }}', 1)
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
    (ours,) = apidefgen.model_usage(tmp_path / "graph", installed_ops).models
    assert (ours.loads, ours.runs) == (True, False)
