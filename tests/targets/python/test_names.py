import pytest

import apidefgen
from apidefgen.targets.python.names import endpoint_path
from tests.support import SUB, api_def, op


@pytest.mark.parametrize(
    ("endpoint", "python_name"),
    [
        ("Conv2D", "conv2d"),
        ("LRNGrad", "lrn_grad"),
        ("BatchToSpaceND", "batch_to_space_nd"),
        ("Acme>Foo", "acme_foo"),
        ("linalg.Inv", "linalg.inv"),
        ("Lambda", "lambda_"),
        ("async.Print", "async_.print"),
        ("IO>ReadFile", "io.read_file"),
        ("IO>Audio>Decode", "io.audio_decode"),
        ("TFText>Foo", "foo"),
    ],
)
def test_python_names(endpoint, python_name):
    assert ".".join(endpoint_path(endpoint, {"IO": "io", "TFText": ""})) == python_name


@pytest.mark.parametrize(
    ("layers", "names"),
    [
        ([], ("sub",)),
        (['endpoint { name: "a.B" } endpoint { name: "c" }'], ("a.b", "c")),
        (['endpoint { name: "a" }', 'endpoint { name: "b" }'], ("b",)),
        (['endpoint { name: "TwoWords" } endpoint { name: "two_words" }'], ("two_words",)),
        (['visibility: HIDDEN endpoint { name: "a" }'], ("_internal.sub",)),
        (["visibility: SKIP"], ()),
        (["visibility: SKIP", "visibility: VISIBLE"], ("sub",)),
    ],
)
def test_the_names_of_an_op(workspace, layers, names):
    workspace.project(SUB, *(api_def("Sub", layer) for layer in layers))
    assert apidefgen.load_config("apidefgen.yaml").op("Sub").python_names == names


@pytest.mark.parametrize(
    ("ops", "layer", "message"),
    [
        (op("Acme>Foo") + op("AcmeFoo"), "", "are both at the Python name acme_foo"),
        (SUB + op("A"), api_def("A", 'endpoint { name: "sub" }'), "both at the Python name sub"),
        (
            SUB + op("A"),
            api_def("A", 'endpoint { name: "sub.a" }'),
            "a function for Sub, and a module",
        ),
        (SUB, api_def("Sub", 'in_arg { name: "x" rename_to: "y" }'), "two parameters"),
        (
            op("A", "", "a: float, b: float"),
            api_def("A", 'out_arg { name: "a" rename_to: "b" }'),
            "two results",
        ),
    ],
)
def test_a_collision_is_an_error_that_shows_both_locations(workspace, ops, layer, message):
    stderr = workspace.project(ops, layer).run("generate", "stubs", code=1).stderr
    assert message in stderr
    assert "note: the other one is here" in stderr
    assert stderr.startswith("layer0/defs.pbtxt:3" if layer else "ops.pbtxt")


def test_an_endpoint_cannot_take_a_name_that_the_package_needs(workspace):
    workspace.project(SUB, api_def("Sub", 'endpoint { name: "_runtime" }'))
    assert "the package needs" in workspace.run("generate", "stubs", code=1).stderr
