"""What review says about ops that a library's own package loads, exports and calls."""

import pytest

from tests.support import api_def, op

LOADER = "import tensorflow as tf\n_lib = tf.load_op_library('acme.so')\n"
EXPORTS = {
    "assignment": {"__init__.py": LOADER + "scale = _lib.scale"},
    "globals": {
        "__init__.py": "from ._gen import *",
        "_gen.py": LOADER + "globals().update(vars(_lib))\n__all__ = ['scale']",
    },
}
IN_PLACE = "package: acme\npython: {source: acme}"
GENERATED = "package: acme.ops\npython: {source: acme}\nstubs: {}"
FACTOR = "factor: float = f: 1"


def scale(*attrs, inputs="x: T", types="DT_FLOAT, DT_INT32"):
    return op("Scale", inputs, "y: T", f"T: type in type: [{types}]", *attrs)


def write(workspace, at, ops, files, config=IN_PLACE, layer=""):
    workspace.project(ops, layer, config=config, at=at)
    for name, text in files.items():
        workspace.write(f"{at}/acme/{name}", text)


def review(workspace):
    found = workspace.findings("review", "--base-dir", "old")
    return [" ".join([each["rule"], each["severity"], *each["hurts"]]) for each in found]


EDITS = {
    "input renamed": (scale(FACTOR, inputs="values: T"), ["parameter-renamed error python"], []),
    "default": (
        scale("factor: float = f: 2"),
        ["default-changed error python graphs"],
        ["default-changed error graphs"],
    ),
    "dtype": (
        scale(FACTOR, types="DT_FLOAT"),
        ["values-narrowed error python graphs"],
        ["values-narrowed error graphs"],
    ),
    "attr inserted": (
        scale("n: int = i: 0", FACTOR),
        ["optional-parameter-inserted error python"],
        [],
    ),
}


@pytest.mark.parametrize(("new", "exported", "private"), EDITS.values(), ids=EDITS)
def test_only_an_exported_op_has_python_callers(workspace, new, exported, private):
    for files in [{"__init__.py": LOADER}, *EXPORTS.values()]:
        write(workspace, "old", scale(FACTOR), files)
        write(workspace, ".", new, files)
        assert review(workspace) == (exported if files in EXPORTS.values() else private)
    assert "- **`acme.scale`**" in workspace.run("changelog", "--base-dir", "old").stdout


@pytest.mark.parametrize(
    ("wrapper", "rule"),
    [
        ("def f(a): return _lib.scale(x=a)", "invalid-call"),
        ("def f(**kwargs): return _lib.scale(**kwargs)", "not-compared"),
        ("f = tf.function(_lib.scale)", "not-compared"),
        ("f = getattr(_lib, 'scale')", "not-compared"),
        ("class C:\n f = staticmethod(_lib.scale)", "not-compared"),
        ("def __getattr__(name): return getattr(_lib, name)", "not-compared"),
        ("globals().update(vars(_lib))", "not-compared"),
    ],
)
def test_an_op_that_is_not_exported_can_break_a_wrapper(workspace, wrapper, rule):
    write(workspace, "old", scale(), {"__init__.py": LOADER + wrapper})
    write(workspace, ".", scale(inputs="values: T"), {"__init__.py": LOADER + wrapper})
    assert review(workspace) == [f"{rule} error"]


@pytest.mark.parametrize("files", EXPORTS.values(), ids=EXPORTS)
@pytest.mark.parametrize("first", ["x", "values"])
def test_generated_code_can_replace_a_loader_if_users_lose_nothing(workspace, files, first):
    layer = api_def("Scale", f'in_arg {{ name: "x" rename_to: "{first}" }}')
    write(workspace, "old", scale(FACTOR), files)
    write(
        workspace, ".", scale(FACTOR), {"__init__.py": "from .ops import scale"}, GENERATED, layer
    )
    errors = [each for each in review(workspace) if " error" in each]
    assert errors == ([] if first == "x" else ["parameter-renamed error python"])


def test_a_hidden_op_that_a_module_exports_is_public(workspace):
    files, layer = (
        {"__init__.py": "from .ops._internal import scale"},
        api_def("Scale", "visibility: HIDDEN"),
    )
    write(workspace, "old", scale(), files, GENERATED, layer)
    write(workspace, ".", scale(inputs="values: T"), files, GENERATED, layer)
    assert review(workspace) == ["parameter-renamed error python"]


def test_moving_a_module_is_a_break(workspace):
    code = "__all__ = ['norm']\ndef norm(x): ..."
    write(workspace, "old", scale(), {"__init__.py": "", "maths.py": code})
    write(workspace, ".", scale(), {"__init__.py": "", "algebra.py": code})
    assert "export-removed error python" in review(workspace)
    notes = workspace.run("changelog", "--base-dir", "old").stdout
    assert "- **`acme.maths`**: Removed." in notes
    assert "- **`acme.algebra`**: A new module. It has `norm`." in notes


@pytest.mark.parametrize(
    ("code", "callee"),
    [
        ("f = tf.function(_lib.scale)", "f"),
        ("def __getattr__(name): return getattr(_lib, name)", "scale"),
        ("lib = tf.load_op_library('acme.so')", "lib.scale"),
    ],
)
def test_migrate_reports_a_changed_op_that_has_no_function_of_its_own(workspace, code, callee):
    write(workspace, "old", scale(FACTOR), {"__init__.py": LOADER + code})
    write(workspace, ".", scale("factor: float = f: 2"), {"__init__.py": LOADER + code})
    workspace.write("app.py", f"import acme\nacme.{callee}(x)")
    [found] = workspace.findings("migrate", "app.py", "--base-dir", "old")
    assert (found["rule"], found["subject"]) == ("changed-behavior", f"acme.{callee}")
