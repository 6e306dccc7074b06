"""What the generated source says. `runtime/` runs it."""

import ast
import builtins
import inspect
import math
import sys
import typing
from operator import attrgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import apidefgen
from tests.strategies import MIXED
from tests.support import ROOT, SUB, api_def, op, quote, read_tree, run_process


def parameters(function):
    return {name: each.default for name, each in inspect.signature(function).parameters.items()}


def test_the_order_of_parameters(workspace):
    layer = api_def(
        "Mixed", 'arg_order: ["c", "a", "b"]', 'attr { name: "size" default_value { i: 0 } }'
    )
    found = parameters(workspace.project(MIXED, layer).package().mixed)
    assert list(found) == ["c", "a", "b", "mode", "size", "scale", "flags", "name"]
    assert list(found.values())[4:] == [0, 0.5, (1, 2), None]


def test_names_that_python_or_tensorflow_claims(workspace):
    ops = op("Lambda", "async: float, ctx: float", "", "lambda: int", "name: string") + op("Print")
    package = workspace.project(ops).package()
    assert list(parameters(package.lambda_)) == ["async_", "ctx", "lambda_", "name_", "name"]
    assert package.__all__ == ["lambda_", "print"]


def test_ops_may_be_called_like_the_types_in_signatures(workspace):
    attrs = ["a: list(int)", "b: float = f: inf", "float: bool"]
    ops = "".join(
        op(name, "x: float", "y: float", *attrs) for name in ("Float", "Int", "Str", "Bool")
    )
    function = workspace.project(ops).package().float
    assert typing.get_type_hints(function)["b"] == float | None
    assert parameters(function)["b"] == math.inf


@pytest.mark.parametrize("suffix", ["", ".inner"])
def test_no_name_clashes_with_what_a_module_needs(workspace, suffix):
    names = [name for name in dir(builtins) if name.islower() and name[0] != "_"] + ["annotations"]
    layer = api_def("A", *(f'endpoint {{ name: "{name}{suffix}" }}' for name in names))
    ops = op("A", "outputs: float", "y: float, z: N * float", "N: int", "f: float = f: inf")
    package = workspace.project(ops + SUB, layer).package()
    assert all(callable(attrgetter(name + suffix)(package)) for name in names)
    run_process(sys.executable, "-m", "mypy", "--strict", "--no-site-packages", *package.__path__)


@pytest.mark.parametrize(
    ("attr", "default"),
    [
        ("float = f: 0.123456789", 0.12345679),
        ("float = f: 1e-4", 0.0001),
        ("float = f: -inf", -math.inf),
        ("bool = b: false", False),
        ("string = s: '\\377'", b"\xff"),
        ("list(string) = list { s: 'a' }", ("a",)),
        ("list(int) = list {}", ()),
        ("type = type: DT_HALF", "float16"),
        ("shape = shape { dim { size: -1 } dim { size: 2 } }", (None, 2)),
        ("shape = shape { unknown_rank: true }", None),
    ],
)
def test_defaults(workspace, attr, default):
    assert parameters(workspace.project(op("A", "", "", f"k: {attr}")).package().a)["k"] == default


def test_the_docstring_has_every_part(workspace):
    layer = api_def(
        "Mixed",
        'deprecation_message: "Use other."',
        'in_arg { name: "c" description: "= Any count." }',
        'out_arg { name: "second" rename_to: "count" description: "How many." }',
    )
    doc = inspect.getdoc(workspace.project(MIXED, layer).package().mixed)
    assert doc.startswith("Mixes `a`.\n\nDeprecated:\n    Use other.\n\nSee `Mixed`")
    assert "    c: Any count.\n" in doc
    assert '    mode: A string: `"up"` or `"down"`.\n' in doc
    assert "    count: A tensor of type `int32`. How many." in doc


def test_a_description_without_a_summary_is_kept(workspace):
    package = workspace.project(SUB, api_def("Sub", 'description: "Only this."')).package()
    assert "Only this." in package.sub.__doc__


hostile_texts = st.lists(
    st.sampled_from(
        ['"""', '"', "'", "\\", "\n", "\r", "\0", "\x0c", "\u2028", "\\N", "{{ x }}", "a"]
    ),
    min_size=1,
    max_size=6,
).map("".join)


@settings(max_examples=200)
@given(text=hostile_texts)
def test_text_stays_text(workspace, text):
    written = quote(f"<{text}>")
    lines = [f"{field}: {written}" for field in ("summary", "description", "deprecation_message")]
    lines += [f'attr {{ name: "k" description: {written} default_value {{ s: {quote(text)} }} }}']
    workspace.project(op("A", "", "", "k: string"), api_def("A", *lines))
    module = ast.parse(apidefgen.load_config("apidefgen.yaml").render_stubs()["__init__.py"])
    (function,) = (node for node in module.body if isinstance(node, ast.FunctionDef))
    assert len(function.body) == 2
    assert ast.literal_eval(function.args.defaults[0]) == text
    assert "".join(f"<{text}>".split()) in "".join(ast.get_docstring(function).split())


def test_the_api_version_leaves_out_what_has_expired(workspace):
    endpoints = [f'endpoint {{ name: "v{n}" deprecation_version: {n} }}' for n in (0, 1, 2, 3)]
    layer = api_def("Sub", *endpoints) + api_def("Old", "deprecation_version: 2")
    workspace.project(SUB + op("Old"), layer)
    assert workspace.package().__all__ == ["old", "v0", "v1", "v2", "v3"]
    assert workspace.package("--api-version", 2).__all__ == ["v0", "v3"]


def test_only_and_exclude_take_op_names_and_python_names(workspace):
    workspace.project(op("MatMul") + op("MatAdd") + SUB)
    assert workspace.package("--only", "Mat*", "--exclude", "*_add").__all__ == ["mat_mul"]
    assert "did you mean" in workspace.run("generate", "--only", "MatMull", code=2).stderr


def test_raw_ops_has_every_op_that_is_not_skipped(workspace):
    layer = api_def("Sub", "visibility: HIDDEN") + api_def("Gone", "visibility: SKIP")
    raw_ops = (
        workspace.project(SUB + op("Gone") + op("IO>Read"), layer).package("--raw-ops").raw_ops
    )
    assert raw_ops.__all__ == ["IO_Read", "Sub"]
    assert inspect.getfullargspec(raw_ops.Sub).kwonlyargs == ["x", "y", "name"]


def test_prefixes_from_the_config(workspace):
    workspace.project(op("IO>ReadFile") + op("Text>Trim"), config="prefixes: {IO: io, Text: ''}")
    package = workspace.package()
    assert (package.__all__, package.io.__all__) == (["io", "trim"], ["read_file"])


def test_the_order_of_inputs_does_not_show(workspace):
    workspace.project(SUB + MIXED).run("generate", "stubs", "--out", "one")
    workspace.project(MIXED + SUB).run("generate", "stubs", "--out", "two")
    assert read_tree("one") == read_tree("two")


def test_a_template_can_be_overridden_alone(workspace):
    macro = "{% macro document(function) %}Ours: {{ function.op_name }}{% endmacro %}"
    workspace.project(SUB).write("mine/python/docstring.jinja", macro)
    assert workspace.package("--templates", "mine").sub.__doc__ == "Ours: Sub"


def test_a_mistake_in_a_template_has_its_location(workspace):
    workspace.project(SUB).write("mine/python/module.py.jinja", "\n{{ module.nope }}")
    stderr = workspace.run("generate", "stubs", "--templates", "mine", code=1).stderr
    assert stderr.startswith("mine/python/module.py.jinja:2:1: error")


def test_graph_names_stay_text(workspace):
    odd = "head/boxes:0"
    ops = op("A", "x: float", "y: float", "k: int = i: 1")
    ops = ops.replace('"x"', quote(odd)).replace('"k"', quote(f"k{odd}"))
    renames = [f'in_arg {{ name: {quote(odd)} rename_to: "x" }}']
    renames += [f'attr {{ name: {quote(f"k{odd}")} rename_to: "k" }}']
    workspace.project(ops, api_def("A", *renames))
    for flags in ([], ["--templates", ROOT / "tests/released/templates"]):
        package = workspace.package(*flags)
        assert list(parameters(package.a)) == ["x", "k", "name"]
        assert f'"k{odd}"' in inspect.getsource(package.a)
        assert package._runtime._GENERATED_FOR["A"] == ([odd], {f"k{odd}": 1})


@pytest.mark.parametrize(("version", "word"), [(25, "Removed"), (99999, "Deprecated")])
def test_an_op_that_tensorflow_no_longer_runs_is_called_removed(workspace, version, word):
    extra = f'deprecation {{ version: {version} explanation: "Use B" }}'
    package = workspace.project(op("A", extra=extra)).package("--raw-ops")
    assert f"\n\n{word}:\n    Use B." in inspect.getdoc(package.a)
    assert word.lower() in package.a.__deprecated__
    assert ("Removed:" in package.raw_ops.A.__doc__) == (word == "Removed")


def test_copies_of_the_released_templates_give_the_same_bytes(workspace):
    stateful = op("Calls", "", "ys: *Ts", "Ts: list(type)", extra="is_stateful: true")
    removed = op("Old", "r: ref float", extra="deprecation { version: 1 }")
    workspace.write("more.pbtxt", stateful + removed + op("Annotations"))
    workspace.write("my.so", "")
    example = ROOT / "api_defs"
    config = f"""
        ops: [{example}/ops.pbtxt, more.pbtxt]
        layers: [{example}/base_api, {example}/python_api]
        libraries: my.so
        stubs: {{raw_ops: true, keyword_aliases: {{MatrixInverse: {{old: adjoint}}}}}}
    """
    workspace.write("apidefgen.yaml", config)
    workspace.run("generate", "stubs")
    copies = ROOT / "tests/released/package_templates"
    workspace.run("generate", "stubs", "--templates", copies, "--check")
