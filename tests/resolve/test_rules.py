"""Rules that cannot be compared with TensorFlow: errors, and cases that it gets wrong."""

import json

import pytest

from tests.strategies import MIXED
from tests.support import SUB, api_def, op


def resolved(workspace):
    return json.loads(workspace.run("resolve", "--format", "json").stdout)["op"][0]


def test_swapped_names_swap_in_the_docs(workspace):
    swap = ['in_arg { name: "x" rename_to: "y" }', 'in_arg { name: "y" rename_to: "x" }']
    workspace.project(SUB, api_def("Sub", 'summary: "`x` minus `y`"', *swap))
    assert resolved(workspace)["summary"] == "`y` minus `x`"


def test_deprecation_fields_are_kept_and_replaced(workspace):
    first = api_def("Sub", 'deprecation_message: "Old."', "deprecation_version: 2")
    result = resolved(workspace.project(SUB, first, api_def("Sub", 'deprecation_message: "New."')))
    assert (result["deprecation_message"], result["deprecation_version"]) == ("New.", 2)


def test_prefixes_and_suffixes_add_up_until_a_new_description(workspace):
    def layer(number, *more):
        additions = [f'description_prefix: "<{number}"', f'description_suffix: "{number}>"']
        return api_def("Sub", *additions, *more)

    workspace.project(SUB, layer(0), layer(1, 'description: "D"'), layer(2))
    assert resolved(workspace)["description"] == "<2\n<1\nD\n1>\n2>"


def test_a_misspelt_op_is_a_warning_with_the_nearest_name(workspace):
    result = workspace.project(MIXED, api_def("Mixd", "visibility: SKIP")).run("resolve")
    assert "defs.pbtxt:2:3: warning" in result.stderr
    assert "did you mean 'Mixed'?" in result.stderr
    assert "visibility: VISIBLE" in result.stdout


@pytest.mark.parametrize(
    ("line", "rule", "words"),
    [
        ('attr { name: "flag" default_value { s: "true" } }', "invalid-default", "b: ..."),
        ('attr { name: "rate" default_value { s: "1" } }', "invalid-default", "f: ..."),
        ('attr { name: "rate" default_value { list { f: 1 } } }', "invalid-default", "list(float)"),
        ('attr { name: "mode" default_value { s: "c" } }', "invalid-default", "choose from a, b"),
        ('attr { name: "size" default_value { i: 0 } }', "invalid-default", "minimum of 1"),
        ('attr { name: "dims" default_value { list {} } }', "invalid-default", "minimum length"),
        ('attr { name: "rat" }', "unknown-arg", "did you mean 'rate'?"),
        ('attr { name: "x" }', "unknown-arg", "write in_arg"),
        ('in_arg { name: "value" }', "unknown-arg", "that is a rename"),
        ('arg_order: ["x"]', "invalid-arg-order", "x, y"),
        ('arg_order: ["x", "x"]', "invalid-arg-order", "x, y"),
        ('arg_order: ["y", "value"]', "invalid-arg-order", "x, y"),
        ('in_arg { name: "y" rename_to: "a b" }', "invalid-name", "not a valid name"),
        ('endpoint { name: "../up" }', "invalid-name", "not a valid endpoint"),
        ('endpoint { name: "a..b" }', "invalid-name", "not a valid endpoint"),
    ],
)
def test_an_invalid_override_is_an_error_at_its_line(workspace, line, rule, words):
    attrs = ["flag: bool", "rate: float", "mode: string in s: ['a', 'b']"]
    attrs += ["size: int >= 1", "dims: list(int) >= 1"]
    rename = api_def("A", 'in_arg { name: "x" rename_to: "value" }')
    workspace.project(op("A", "x: float, y: float", "", *attrs), rename, api_def("A", line))
    stderr = workspace.run("resolve", code=1).stderr
    assert stderr.startswith("layer1/defs.pbtxt:3:")
    assert f"[{rule}]" in stderr
    assert words in stderr
    assert f"3 |   {line}" in stderr


def test_too_many_endpoints_are_rejected(workspace):
    layer = api_def("Sub", *(f'endpoint {{ name: "n{number}" }}' for number in range(101)))
    assert "at most 100" in workspace.project(SUB, layer).run("resolve", code=1).stderr


def test_every_error_of_a_run_is_reported(workspace):
    workspace.project(SUB, api_def("Sub", "bad: 1"), api_def("Sub", 'attr { name: "U" }') + "op {")
    assert "Stopped: 3 errors." in workspace.run("resolve", code=1).stderr
