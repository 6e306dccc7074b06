"""The neutral model, as JSON and as typed objects."""

import base64
import json
import math
from dataclasses import fields

import jsonschema
import pytest

import apidefgen
from tests.support import SUB, api_def, op, run_cli


@pytest.fixture(scope="module")
def schema():
    return json.loads(run_cli("schema", "model").stdout)


def model(*flags):
    return json.loads(run_cli("resolve", "--format", "model", *flags).stdout)


def test_the_schema_and_the_classes_have_the_same_fields(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    for part in ("op", "endpoint", "deprecation", "arg", "attr"):
        names = [field.name for field in fields(getattr(apidefgen, f"Model{part.title()}"))]
        assert list(schema["$defs"][part]["properties"]) == names
        assert schema["$defs"][part]["required"] == names


def test_it_has_the_overrides_and_keeps_the_graph_s_names_and_order(workspace, schema):
    attrs = "T: type in type: [DT_FLOAT, DT_INT32]", "N: int >= 1", "k: int = i: 1", "m: int = i: 1"
    layer = api_def(
        "Join",
        'endpoint { name: "a.Join" } endpoint { name: "Old" deprecation_version: 3 }',
        'arg_order: ["axis", "xs"] summary: "Joins `xs`." deprecation_message: "No."',
        'in_arg { name: "xs" rename_to: "lambda" description: "= Any." }',
        'attr { name: "k" rename_to: "name" default_value { i: 2 } }',
    )
    workspace.project(op("Join", "xs: N * T, axis: int32", "y: ref T", *attrs), layer)
    printed = model()
    jsonschema.validate(printed, schema)
    (join,) = printed["ops"]

    def column(group, *keys):
        return [tuple(each[key] for key in keys) for each in join[group]]

    assert (printed["format"], join["summary"]) == (1, "Joins `lambda`.")
    assert join["deprecation"] == {"message": "No.", "graph_version": None, "removed": False}
    assert column("endpoints", "name", "deprecated", "deprecation_version") == [
        ("a.Join", False, None),
        ("Old", True, 3),
    ]
    assert column("inputs", "name", "graph_name", "index", "description", "is_list", "allowed") == [
        ("axis", "axis", 1, "", False, ["DT_INT32"]),
        ("lambda", "xs", 0, "Any.", True, ["DT_FLOAT", "DT_INT32"]),
    ]
    assert column("attrs", "name", "inferred", "default", "default_is_overridden", "minimum") == [
        ("T", True, None, False, None),
        ("N", True, None, False, 1),
        ("name", False, 2, True, None),
        ("m", False, 1, False, None),
    ]
    assert column("outputs", "dtype", "type_attr", "is_ref") == [(None, "T", True)]


def serialized(content):
    return {"base64": base64.b64encode(content).decode()}


@pytest.mark.parametrize(
    ("attr", "in_json", "in_python"),
    [
        ('string = s: "é\\033"', "é\x1b", "é\x1b"),
        ('string = s: "\\377"', serialized(b"\xff"), b"\xff"),
        ("int = i: -9223372036854775808", -(2**63), -(2**63)),
        ("float = f: 0.123456789", 0.12345679, 0.12345679),
        ("float = f: -inf", "-inf", -math.inf),
        ("bool = b: false", False, False),
        ("type = type: DT_HALF", "DT_HALF", "DT_HALF"),
        ("type = type: 99", "99", "99"),
        ("shape = shape { dim { size: -1 } dim { size: 2 } }", [-1, 2], (-1, 2)),
        ("shape = shape { unknown_rank: true }", None, None),
        ("tensor = tensor { dtype: DT_FLOAT }", serialized(b"\x08\x01"), b"\x08\x01"),
        ('func = func { name: "f" }', "f", "f"),
        ("list(int) = list {}", [], ()),
        ("list(shape) = list { shape {} }", [[]], ((),)),
    ],
)
def test_values(workspace, schema, attr, in_json, in_python):
    workspace.project(op("A", "", "", f"a: {attr}"))
    printed = model()
    jsonschema.validate(printed, schema)
    assert printed["ops"][0]["attrs"][0]["default"] == in_json
    (typed,) = apidefgen.load_api("ops.pbtxt").model().ops[0].attrs
    assert (typed.has_default, typed.default) == (True, in_python)
    assert type(typed.default) is type(in_python)


def test_the_schema_rejects_a_wrong_model(workspace, schema):
    workspace.project(SUB)
    printed = model()
    printed["ops"][0]["inputs"][0]["dtype"] = "float"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(printed, schema)


def test_a_target_s_layers_apply_even_if_python_rejects_them(workspace):
    config = "targets: {java: {templates: java, layers: java.pbtxt}}"
    workspace.project(SUB + op("Neg"), api_def("Sub", "typo: 1"), config=config)
    layer = api_def("Sub", 'endpoint { name: "neg" }') + api_def("Neg", "visibility: SKIP")
    workspace.write("java.pbtxt", layer)
    ops = model("--target", "java")["ops"]
    assert [(each["visibility"], each["endpoints"][0]["name"]) for each in ops] == [
        ("SKIP", "Neg"),
        ("VISIBLE", "neg"),
    ]
    assert "did you mean 'java'" in workspace.run("resolve", "--target", "jav", code=2).stderr


def test_the_corpus_under_java_s_layers(corpus, schema):
    printed = model(*corpus.flags("java_api"))
    assert len(printed["ops"]) == corpus.ops.read_text().count("\nop {") + 1
    # Validating every op would take longer than all the rest of this file.
    jsonschema.validate(printed | {"ops": printed["ops"][::10]}, schema)
