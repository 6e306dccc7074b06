"""Generated functions compute what `tf.raw_ops` does, on whichever TensorFlow is installed."""

import inspect

import numpy as np
import pytest
import tensorflow as tf

from apidefgen.targets.python.names import identifier, snake_case
from tests.support import import_from, run_cli

VECTOR = [3.0, -1.0, 2.0, 2.0]
MATRIX = [[4.0, 1.0], [2.0, 3.0]]
IMAGE = np.arange(16, dtype=np.float32).reshape(1, 4, 4, 1)
SCALAR = tf.TensorSpec([], tf.float32)


def traced(function, *specs):
    return tf.function(function, autograph=False).get_concrete_function(*specs)


DOUBLE, NEGATE = traced(lambda x: x * 2, SCALAR), traced(lambda x: -x, SCALAR)
IS_SMALL = traced(lambda x: x < 10, SCALAR)
NOTHING = traced(lambda: None)
EXAMPLE = tf.train.Example()
EXAMPLE.features.feature["k"].float_list.value.extend([1.0, 2.0])

# Positional arguments, and perhaps a dict of keywords.
CALLS = [
    ("Abs", VECTOR),
    ("AddN", [VECTOR, tf.constant(VECTOR), np.float32(VECTOR)]),
    ("AddV2", 1, 2),
    ("AddV2", tf.constant(2.5, tf.float64), 1),
    ("All", [True, False], 0),
    ("ApproximateEqual", 1.0, 1.05, {"tolerance": 0.1}),
    ("ArgMax", VECTOR, 0),
    ("ArgMin", VECTOR, 0, {"output_type": tf.int32}),
    ("AsString", [1.5], {"precision": 3, "fill": "0", "width": 8}),
    ("Assert", True, ["fine", 1]),
    ("AvgPool", IMAGE, [1, 2, 2, 1], (1, 2, 2, 1), "VALID"),
    ("BatchMatMulV2", [MATRIX], [MATRIX], {"adj_y": True}),
    ("BiasAdd", MATRIX, [1, 2]),
    ("Bitcast", VECTOR, tf.int32),
    ("BroadcastArgs", [2, 1], [3]),
    ("Bucketize", VECTOR, [0, 2.5]),
    ("Case", 1, [5.0], [tf.float32], [DOUBLE, NEGATE]),
    ("Case", 0, [5.0], ["float32"], [DOUBLE.name, NEGATE.name]),
    ("Cast", VECTOR, np.int64),
    ("Cast", VECTOR, "float16", {"Truncate": None}),
    ("Complex", 1.0, 2.0),
    ("ConcatOffset", 0, [[1, 2], [3, 2]]),
    ("ConcatV2", [VECTOR, [1.0]], 0),
    ("Conv2D", IMAGE, np.ones((2, 2, 1, 1), np.float32), [1, 1, 1, 1], "SAME"),
    ("Cumsum", VECTOR, 0, True),
    ("DecodeCSV", ["1,x"], [[0], ["-"]]),
    ("DecodeRaw", b"\x01\xff", tf.uint8),
    ("DynamicPartition", VECTOR, [0, 1, 0, 1], 2),
    ("DynamicStitch", [[0], [1]], [[5.0], [6.0]]),
    ("EnsureShape", MATRIX, [None, 2]),
    ("EnsureShape", 1, tf.TensorShape([])),
    ("Equal", ["a", "b"], "a"),
    ("ExpandDims", VECTOR, -1),
    ("FFT", np.complex64(VECTOR)),
    ("Fill", [2], 7),
    ("FloorMod", 7, [2, 4]),
    ("GatherV2", MATRIX, [1], 1),
    ("IdentityN", [1, "a", [2.0]]),
    ("If", True, [4.0], [tf.float32], DOUBLE, NEGATE, {"output_shapes": [[]]}),
    ("LeakyRelu", VECTOR),
    ("LeakyRelu", VECTOR, {"alpha": 1}),
    ("MatMul", MATRIX, MATRIX, {"transpose_a": True}),
    ("MatrixInverse", MATRIX),
    ("MaxPool", IMAGE, [1, 2, 2, 1], [1, 1, 1, 1], "VALID"),
    ("Mean", MATRIX, [0], {"keep_dims": True}),
    ("MirrorPad", VECTOR, [[1, 2]], "REFLECT"),
    ("NoOp",),
    ("OneHot", [0, 2], 3, 1.0, 0.0),
    ("Pack", [1, 2, tf.constant(3, tf.int64)]),
    ("ParseSingleExample", EXAMPLE.SerializeToString(), [[0.0, 0.0]], 0, [], ["k"], [], [[2]]),
    ("PartitionedCall", [3.0], [tf.float32], DOUBLE),
    ("PartitionedCall", [3.0], [tf.float32], DOUBLE.name),
    ("Qr", MATRIX),
    ("QuantizeV2", VECTOR, -4.0, 4.0, tf.quint8),
    ("Range", 0, 5, 2),
    ("Reshape", VECTOR, [2, -1]),
    ("SelectV2", [True, False], 1, 2),
    ("ShapeN", [VECTOR, MATRIX], {"out_type": tf.int64}),
    ("Slice", MATRIX, [0, 1], [2, 1]),
    ("Softmax", MATRIX),
    ("Split", 0, VECTOR, 2),
    ("Split", 0, VECTOR, 1),
    ("Squeeze", [[1]], [0]),
    ("StatefulPartitionedCall", [], [], NOTHING),
    ("StatelessRandomUniform", [2], [1, 2]),
    ("StridedSlice", VECTOR, [0], [4], [2], {"end_mask": 1}),
    ("StringFormat", [], {"template": "plain"}),
    ("StringJoin", ["a", "é"], "-"),
    ("StringSplitV2", ["a b"], " "),
    ("Sum", MATRIX, [0, 1]),
    ("Svd", MATRIX),
    ("Tile", [1], [3]),
    ("TopKV2", VECTOR, 2),
    ("Transpose", tf.Variable(MATRIX), [1, 0]),
    ("UniqueWithCounts", VECTOR),
    ("Unpack", MATRIX, 2, {"axis": 1}),
    ("While", [1.0], IS_SMALL, DOUBLE),
]
CONST = "Const", tf.make_tensor_proto([1, 2]), tf.int32


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run_cli("extract", "--installed", "--out", folder / "ops.pb")
    only = [f"--only={name}" for name, *_ in [*CALLS, CONST]]
    run_cli(
        "generate", "stubs", "--ops", folder / "ops.pb", "--out", folder, "--package", "live", *only
    )
    return import_from(folder, "live")


def both(package, name, *arguments):
    """Ours and TensorFlow's, which takes keywords only, and some under other names."""
    keywords = arguments[-1] if arguments and isinstance(arguments[-1], dict) else {}
    positional = arguments[: len(arguments) - bool(keywords)]
    ours, theirs = getattr(package, identifier(snake_case(name))), getattr(tf.raw_ops, name)
    named = dict(zip(inspect.signature(theirs).parameters, positional, strict=False))
    return lambda: ours(*positional, **keywords), lambda: theirs(**named, **keywords)


def plain(result):
    if isinstance(result, tuple):
        return dict(zip(result._fields, map(plain, result), strict=True))
    if isinstance(result, list):
        return list(map(plain, result))
    return result if result is None else (result.dtype, np.asarray(result).tolist())


def in_graph(call):
    def build():
        for function in (DOUBLE, NEGATE, IS_SMALL, NOTHING):
            function.add_to_graph()
        result = call()
        return None if isinstance(result, tf.Operation) else result

    return tf.function(build, autograph=False)()


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call[0])
@pytest.mark.parametrize("mode", [lambda call: call(), in_graph], ids=["eager", "graph"])
def test_values_and_dtypes(package, call, mode):
    for function in (DOUBLE, NEGATE, IS_SMALL, NOTHING):
        function.add_to_graph()
    ours, theirs = both(package, *call)
    assert plain(mode(ours)) == plain(mode(theirs))


def test_a_tensor_attr_works_in_a_graph(package):
    ours, theirs = both(package, *CONST)
    assert plain(in_graph(ours)) == plain(in_graph(theirs))
    with pytest.raises(RuntimeError, match="only in a graph"):
        ours()


@pytest.mark.parametrize("value", [1.5, np.float32(1.5), "dtype: DT_DOUBLE double_val: 1.5"])
def test_a_constant_gets_the_dtype_beside_it(package, value):
    assert plain(in_graph(lambda: package.const(value, "float64") + 1)) == (tf.float64, 2.5)


def test_a_tensor_proto_of_another_dtype_is_rejected(package):
    with pytest.raises(TypeError, match="of type float32, but its dtype is float64"):
        in_graph(lambda: package.const(tf.make_tensor_proto(1.5), "float64") + 1)


@pytest.mark.parametrize("mode", [lambda call: call(), in_graph], ids=["eager", "graph"])
def test_minus_one_is_an_unknown_size(package, mode):
    assert plain(mode(lambda: package.ensure_shape(MATRIX, [-1, 2]))) == (tf.float32, MATRIX)
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError)):
        mode(lambda: package.ensure_shape(MATRIX, [-1, 3]))


def test_a_session_runs_a_stateful_op_that_returns_nothing(package):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        counter = tf.Variable(0)

        def count():
            counter.assign_add(1)

        function = traced(count)
        session.run(counter.initializer)
        session.run(package.stateful_partitioned_call(function.captured_inputs, [], function))
        assert session.run(counter) == 1


def test_a_sparse_gradient_is_an_input(package):
    x = tf.Variable(MATRIX)
    with tf.GradientTape() as tape:
        y = tf.gather(x, [1])
    gradient = tape.gradient(y, x)
    assert isinstance(gradient, tf.IndexedSlices)
    assert plain(package.abs(gradient)) == (tf.float32, [[0, 0], [1, 1]])


DIFFERENTIABLE = [
    lambda x: ("Softmax", x),
    lambda x: ("AddV2", x, 1),
    lambda x: ("MatMul", x, MATRIX, True),
    lambda x: ("AddN", [x, MATRIX, x]),
    lambda x: ("ConcatV2", [x, MATRIX], 1),
    lambda x: ("Split", 0, x, 2),
    lambda x: ("TopKV2", x, 1),
    lambda x: ("LeakyRelu", -x, 0.3),
    lambda x: ("MirrorPad", x, [[1, 0], [0, 1]], "SYMMETRIC"),
    lambda x: ("Cast", x, "float64"),
    lambda x: ("IdentityN", [x, [1]]),
    lambda x: ("EnsureShape", x, [None, 2]),
    lambda x: ("BiasAdd", x, [1, 2]),
]


@pytest.mark.parametrize("call", DIFFERENTIABLE, ids=lambda call: call(tf.ones([2, 2]))[0])
@pytest.mark.parametrize("mode", [lambda call: call(), in_graph], ids=["eager", "graph"])
def test_gradients(package, call, mode):
    def gradient(which):
        x = tf.constant(MATRIX)
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = tf.reduce_sum(tf.nest.flatten(both(package, *call(x))[which]())[0] ** 2)
        return tape.gradient(loss, x)

    assert plain(mode(lambda: gradient(0))) == plain(mode(lambda: gradient(1)))


@pytest.mark.parametrize(
    "call",
    [
        ("AddV2", tf.constant(1), tf.constant(1.0)),
        ("MatrixInverse", [[0.0]]),
        ("MirrorPad", VECTOR, [[1, 1]], "NEITHER"),
        ("AddN", 1),
        ("Cumsum", VECTOR, 0, "yes"),
        ("DynamicStitch", [[0]], [[1.0], [2.0]]),
    ],
    ids=lambda call: call[0],
)
def test_a_wrong_call_raises_what_tensorflow_does(package, call):
    ours, theirs = both(package, *call)
    with pytest.raises((TypeError, ValueError, tf.errors.OpError)) as expected:
        theirs()
    with pytest.raises(expected.type):
        ours()
