"""Every op of the corpus becomes the same node through us and through `tf.raw_ops`."""

import inspect

import pytest
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.support import import_from, run_cli

_SAMPLES = {"string": "a", "float": 0.5, "bool": True, "shape": [None, 2]}


@pytest.fixture(scope="module")
def ours(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("every")
    flags = [*corpus.flags(), "--out", out, "--package", "every", "--raw-ops"]
    run_cli("generate", "stubs", *flags)
    return import_from(out, "every").raw_ops


@pytest.fixture(scope="module")
def function():
    return tf.function(lambda: tf.constant(1.0), autograph=False).get_concrete_function()


def sample_attr(attr, length, function):
    """A valid value. A list gets `length` items, or as many as it must have."""
    kind = attr.type.removeprefix("list(").removesuffix(")")
    allowed = attr.allowed_values.list
    if kind == "type":
        default = attr.default_value.type
        item = tf.as_dtype(default or (allowed.type[0] if allowed.type else tf.float32))
    elif kind == "int":
        item = max(length, attr.minimum) if attr.type == "int" else 1
    elif kind == "func":
        item = function
    elif kind == "tensor":
        item = tf.make_tensor_proto(1.5)
    else:
        item = allowed.s[0] if allowed.s else _SAMPLES[kind]
    return item if kind == attr.type else [item] * max(length, attr.minimum)


def sample_input(arg, attrs):
    """Tensors of unknown rank, which every shape function accepts.

    Scalars would not do. On one, TensorFlow's shape functions for BoostedTreesAggregateStats,
    ExampleDebugOutputs, Predict and TrainingPredict crash the process, through `tf.raw_ops` too.
    """

    def tensor(dtype):
        if arg.is_ref:
            return tf.raw_ops.VariableV2(shape=tf.TensorShape(None), dtype=dtype)
        return tf.raw_ops.Placeholder(dtype=dtype)

    if arg.type_list_attr:
        return [tensor(dtype) for dtype in attrs[arg.type_list_attr]]
    dtype = arg.type or attrs[arg.type_attr]
    if arg.number_attr:
        return [tensor(dtype) for _ in range(attrs[arg.number_attr])]
    return tensor(dtype)


def describe(result):
    if isinstance(result, tuple):
        return dict(zip(result._fields, map(describe, result), strict=True))
    if isinstance(result, list):
        return list(map(describe, result))
    if isinstance(result, tf.Operation):
        return "operation", result.name
    return "tensor", result.name, result.dtype, str(result.shape)


def required_keywords(call, op_def):
    """The required parameters, each with its name in the OpDef. `tf.raw_ops` renames some."""
    parameters = inspect.signature(call).parameters
    required = [name for name, each in parameters.items() if each.default is each.empty]
    inferred = {
        name
        for arg in op_def.input_arg
        for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)
    }
    members = [each.name for each in (*op_def.input_arg, *op_def.attr)]
    renamed = (name for name in members if name not in parameters and name not in inferred)
    return {name: name if name in members else next(renamed) for name in required}


def build(call, op_def, length, function):
    """The node that the call adds and what it returns, or the kind of its error."""
    keywords = required_keywords(call, op_def)
    with tf.Graph().as_default() as graph:
        attrs = {attr.name: sample_attr(attr, length, function) for attr in op_def.attr}
        values = {arg.name: sample_input(arg, attrs) for arg in op_def.input_arg}
        values |= attrs
        try:
            result = call(**{name: values[graph_name] for name, graph_name in keywords.items()})
        except (ValueError, TypeError, NotImplementedError, tf.errors.OpError) as error:
            return type(error)
        return graph.get_operations()[-1].node_def, describe(result)


@pytest.mark.parametrize("length", [0, 2], ids=["shortest lists", "lists of two"])
def test_nodes_and_results_equal_those_of_tf_raw_ops(ours, function, length):
    names = [name for name in ours.__all__ if hasattr(tf.raw_ops, name)]
    different, built = {}, 0
    for name in names:
        op_def = op_def_registry.get(name)
        expected = build(getattr(tf.raw_ops, name), op_def, length, function)
        found = build(getattr(ours, name), op_def, length, function)
        built += isinstance(expected, tuple)
        if found != expected:
            different[name] = found, expected
    assert different == {}
    # Most of the rest are removed ops, and ops whose attrs must agree with each other.
    assert built > 0.85 * len(names) > 1000
