"""Overrides, as a caller meets them on a real TensorFlow."""

import doctest
import inspect
import warnings

import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.framework import op_def_registry

from tests.support import ROOT, SUB, api_def, op


def installed(*names):
    return "".join(f"op {{ {text_format.MessageToString(op_def_registry.get(n))} }}" for n in names)


def test_arg_order_keeps_the_meaning_of_each_input(workspace):
    sub = workspace.project(SUB, api_def("Sub", 'arg_order: ["y", "x"]')).package().sub
    for function in (sub, tf.function(sub)):
        assert function(x=5, y=3) == function(3, 5) == function(tf.constant(3), tf.constant(5)) == 2


def test_an_overridden_default_is_used_also_for_none(workspace):
    layer = api_def(
        "LeakyRelu", 'attr { name: "alpha" rename_to: "name" default_value { f: 0.5 } }'
    )
    leaky_relu = workspace.project(installed("LeakyRelu"), layer).package().leaky_relu
    for function in (leaky_relu, tf.function(leaky_relu)):
        assert function(-2.0) == function(-2.0, name_=None) == -1
        assert function(-2.0, name_=0.0) == 0


def test_results_are_a_named_tuple_with_the_renamed_names(workspace):
    layer = api_def("UniqueWithCounts", 'out_arg { name: "y" rename_to: "values" }')
    package = workspace.project(installed("UniqueWithCounts"), layer).package()
    result = package.unique_with_counts([7, 7])
    assert (result._fields, result.values, result.count) == (("values", "idx", "count"), [7], [2])


def test_no_output_gives_the_operation_in_a_graph(workspace):
    no_op = workspace.project(installed("NoOp")).package().no_op
    assert no_op() is None
    with tf.Graph().as_default():
        assert no_op(name="mine").name == "mine"


def test_a_tensor_attr_takes_a_plain_value_and_its_default(workspace):
    layer = api_def(
        "Const", 'attr { name: "value" default_value { tensor { dtype: DT_INT32 int_val: 4 } } }'
    )
    const = tf.function(workspace.project(installed("Const"), layer).package().const)
    assert (const(tf.int32), const(tf.int32, 9)) == (4, 9)


def test_ref_ops_need_a_graph(workspace):
    package = workspace.project(installed("VariableV2", "Assign")).package()
    with pytest.raises(RuntimeError, match="exist only in a graph"):
        package.variable_v2([], tf.int32)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        assert session.run(package.assign(package.variable_v2([], tf.int32), 3)) == 3


def test_a_deprecated_name_warns_at_the_callers_line_and_the_others_stay_quiet(workspace):
    layer = api_def("Sub", 'endpoint { name: "new" }', 'endpoint { name: "old" deprecated: true }')
    package = workspace.project(SUB, layer).package()
    package.new(1, 1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert package.new(2, 1) == package.old(2, 1) == 1
    assert [(each.category, each.filename) for each in caught] == [(DeprecationWarning, __file__)]
    assert f"Use {package.__name__}.new instead" in str(caught[0].message)


@pytest.mark.parametrize(
    ("ops", "layer"),
    [
        (SUB, api_def("Sub", 'deprecation_message: "Use minus"')),
        (SUB.replace("}\n}", '}\n deprecation { version: 9999 explanation: "Use minus" } }'), ""),
    ],
)
def test_a_deprecated_op_warns_with_its_message(workspace, ops, layer):
    with pytest.warns(DeprecationWarning, match="Use minus"):
        workspace.project(ops, layer).package().sub(2, 1)


def test_an_op_that_tensorflow_lacks_says_so_at_the_call(workspace):
    package = workspace.project(op("Invented") + op("Sub", "a: float", "z: float")).package()
    with pytest.raises(RuntimeError, match="Invented is neither in TensorFlow"):
        package.invented()
    with pytest.raises(RuntimeError, match="the installed op Sub differs"):
        package.sub(1.0)


def test_the_example_runs(workspace):
    tfops = workspace.package("--config", ROOT / "apidefgen.yaml")
    assert [piece.numpy().tolist() for piece in tfops.split([1, 2], 0, 2)] == [[1], [2]]
    assert tfops.math.argmax([1, 5, 2], axis=0).dtype == tf.int32
    assert tfops.strings.join(["a", "b"], "-") == "a-b"
    example = doctest.DocTestParser().get_doctest(
        tfops.math.cumsum.__doc__, {"tfops": tfops}, "", "", 0
    )
    assert doctest.DocTestRunner().run(example) == (0, 1)


NEWER_ATTRS = [
    ("string = s: 'a'", b"a", "b"),
    ("bool = b: false", False, True),
    ("float = f: 0.1", 0.1, 0.2),
    ("type = type: DT_INT32", tf.int32, tf.int64),
    ("list(int) = list { i: 1 }", [1], [1, 1]),
    ("shape = shape { dim { size: -1 } }", tf.TensorShape([None]), [2]),
]


@pytest.mark.parametrize(("attr", "same", "other"), NEWER_ATTRS, ids=[a[0] for a in NEWER_ATTRS])
def test_an_attr_that_tensorflow_lacks_is_left_out_at_its_default(workspace, attr, same, other):
    newer = op("Sub", "x: T, y: T", "z: T", "T: type", f"newer: {attr}")
    sub = workspace.project(newer).package().sub
    for function in (sub, lambda *a, **k: tf.function(lambda: sub(*a, **k), autograph=False)()):
        assert function(3, 1) == function(3, 1, newer=None) == function(3, 1, newer=same) == 2
        with pytest.raises(RuntimeError, match="the installed op Sub differs in newer"):
            function(3, 1, newer=other)


def test_an_overridden_default_of_such_an_attr_is_not_dropped(workspace):
    newer = op("Sub", "x: T, y: T", "z: T", "T: type", "newer: int = i: 0")
    layer = api_def("Sub", 'attr { name: "newer" default_value { i: 1 } }')
    sub = workspace.project(newer, layer).package().sub
    assert sub(3, 1, newer=0) == 2
    with pytest.raises(RuntimeError, match="differs in newer"):
        sub(3, 1)


def test_a_gradient_sees_the_attrs_that_tensorflow_has_gained(workspace):
    older = op("LeakyRelu", "features: T", "activations: T", "T: type")
    x = tf.Variable(-1.0)
    with tf.GradientTape() as tape:
        y = workspace.project(older).package().leaky_relu(x)
    assert tape.gradient(y, x) == tf.constant(0.2)


def test_the_templates_of_version_0_1_0_still_give_a_working_package(workspace):
    ops = installed("UniqueWithCounts", "Split", "NoOp", "Cast") + SUB
    layer = api_def("Sub", 'arg_order: ["y", "x"]', 'deprecation_message: "Use minus."')
    workspace.project(ops, layer, config="stubs: {keyword_aliases: {Sub: {a: x}}}")
    package = workspace.package("--templates", ROOT / "tests/released/templates")
    assert "inputs=" in inspect.getsource(package.cast)
    assert package.unique_with_counts([7, 7]).count == [2]
    assert package.split(0, [1, 2], 2) == [1, 2]
    assert package.cast(1, "float64").dtype == tf.float64
    assert package.no_op() is None
    with pytest.warns(DeprecationWarning, match="is deprecated") as caught:
        assert tf.function(package.sub)(3, 5) == package.sub(3, a=5) == 2
    assert [each.filename for each in caught[-2:]] == [__file__] * 2
