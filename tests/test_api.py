"""The public Python API."""

import pytest

import apidefgen
from tests.support import SUB, api_def, read_tree


def test_it_is_small_and_explicit():
    assert sorted(name for name in apidefgen.__all__ if getattr(apidefgen, name)) == [
        *("Api", "ApiDefGenError", "InputError", "Model", "ModelArg", "ModelAttr"),
        *("ModelDeprecation", "ModelEndpoint", "ModelOp", "Op", "RunError", "Usage"),
        *("load_api", "load_config", "model_usage"),
    ]


def test_it_agrees_with_the_command_line(workspace):
    layer = api_def("Sub", 'endpoint { name: "minus" }', 'arg_order: ["y", "x"]') + api_def("Gone")
    workspace.project(SUB, layer).run("generate", "stubs")
    api = apidefgen.load_api("ops.pbtxt", ["layer0"])
    assert (api.op_names, api.op("minus").parameters) == (("Sub",), ("y", "x"))
    assert api.resolve().decode() == workspace.run("resolve").stdout
    assert api.render_stubs().items() < read_tree("build/python/tfops").items()
    assert api.warnings[0].startswith("layer0/defs.pbtxt:7:3: warning:")


def test_errors(workspace):
    workspace.project(SUB, api_def("Sub", "a: 1", "b: 2"))
    with pytest.raises(apidefgen.InputError) as caught:
        apidefgen.load_config("apidefgen.yaml")
    assert len(caught.value.diagnostics) == 2
    with pytest.raises(apidefgen.RunError, match="did you mean 'Sub'"):
        apidefgen.load_api("ops.pbtxt").op("Subb")
