"""`python.ops_stub`: the types of a library that loads its own ops."""

import ast
import inspect
import sys
from pathlib import Path

import pytest

from tests.support import Workspace
from tests.targets.python.type_checkers import mypy, pyright

SOURCE = """
#include "tensorflow/core/framework/op.h"

REGISTER_OP("ZeroOut").Input("to_zero: int32").Output("zeroed: int32").Attr("keep: int = 1")
    .Doc("Sets all but the first values to zero.");
REGISTER_OP("Acme>SplitAt")
    .Input("in: N * T").Output("head: T").Output("count: int32")
    .Attr("N: int >= 1").Attr("T: type").Attr("at: list(int)")
    .Attr("side: {'left', 'right'} = 'left'").Attr("scale: float = 0.5");
// These have the names of types that the stub uses.
REGISTER_OP("Int").Input("x: float").Attr("k: int = 2");
REGISTER_OP("Tensor").Output("y: float");
"""
CONFIG = "package: acme\nop_sources: ops.cc\npython: {source: acme, ops_stub: acme/_ops.pyi}\n"
#: Each of the usual loaders, with the three lines that are edited for it.
LOADERS = {
    "direct": """
import tensorflow as tf
from typing import TYPE_CHECKING
if TYPE_CHECKING: from acme._ops import OpLibrary
lib: "OpLibrary" = tf.load_op_library("ops.so")
zero_out = lib.zero_out
""",
    "lazy": """
import tensorflow as tf
from typing import TYPE_CHECKING
if TYPE_CHECKING: from acme._ops import OpLibrary
class LazyLibrary:
    @property
    def ops(self) -> "OpLibrary":
        return tf.load_op_library("ops.so")  # type: ignore[no-any-return,unused-ignore]
so = LazyLibrary()
""",
    "updated": """
import tensorflow as tf
from typing import TYPE_CHECKING
if TYPE_CHECKING: from acme._ops import *
lib = tf.load_op_library("ops.so")
globals().update({name: getattr(lib, name) for name in dir(lib) if name[0] != "_"})
__all__ = ["acme_split_at", "zero_out"]
""",
}
# The lines that end in a comment are wrong.
CALLS = """
import tensorflow as tf
from acme import direct, lazy, updated

x = tf.constant([1])
zeroed: tf.Tensor = direct.zero_out(x, keep=2)
direct.zero_out(x, kept=2)  #
direct.lib.ZeroOut(to_zero=x)
direct.lib.ZeroOut(x)  #
direct.lib.zero_in(x)  #
head: tf.Tensor = lazy.so.ops.acme_split_at(in_=[x], at=[1], side="right").head
lazy.so.ops.acme_split_at([x], [1], side="up")  #
lazy.so.ops.int(x, k=1)
lazy.so.ops.int(x, k="1")  #
updated.zero_out(x, 1)
text: str = updated.zero_out(x)  #
"""


def write_library(workspace):
    for name, text in {"apidefgen.yaml": CONFIG, "ops.cc": SOURCE, "acme/__init__.py": ""}.items():
        workspace.write(name, text)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Workspace(tmp_path_factory.mktemp("ops_stub"))
    write_library(project)
    project.write("calls.py", CALLS)
    for name, text in LOADERS.items():
        project.write(f"acme/{name}.py", text)
    project.run("generate", "stubs", "--config", project.path / "apidefgen.yaml")
    return project.path


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_each_loader_gives_typed_calls(project, checker):
    wrong = {number for number, line in enumerate(CALLS.split("\n"), 1) if line.endswith("#")}
    errors = checker(project, "calls.py", "acme")
    assert {(name, line) for name, line, _ in errors} == {("calls.py", line) for line in wrong}


def test_the_typed_loaders_are_still_recognized(project):
    assert Workspace(project).findings("lint", "--config", project / "apidefgen.yaml") == []


def declared_functions(stub):
    """Return the signature of each function of a stub, as `inspect` shows it without types."""
    (library,) = (each for each in ast.parse(stub).body if getattr(each, "name", "") == "OpLibrary")
    functions = {}
    for node in library.body[1:]:
        for each in (*node.args.args, *node.args.kwonlyargs):
            each.annotation = None
        functions[node.name] = inspect.signature(eval(f"lambda {ast.unparse(node.args)}: 0"))
    return functions


def assert_describes(stub, library):
    """Check a stub's functions against those of a library that TensorFlow has loaded."""
    declared = declared_functions(stub)
    real = {
        name: inspect.signature(value)
        for name, value in vars(library).items()
        if inspect.isfunction(value) and value.__doc__ and "name:" in value.__doc__
    }
    assert real
    for name, signature in real.items():
        assert list(declared[name].parameters) == list(signature.parameters), name
        for theirs in signature.parameters.values():
            ours = declared[name].parameters[theirs.name]
            assert (ours.default is ours.empty) == (theirs.default is theirs.empty), name
            if isinstance(theirs.default, int | float | str | None):
                assert ours.default == pytest.approx(theirs.default), name
    return set(real)


@pytest.mark.slow
def test_it_equals_what_tensorflow_loads(project, compile_library, tf):
    library = tf.load_op_library(str(compile_library(SOURCE)))
    stub = (project / "acme/_ops.pyi").read_text()
    assert assert_describes(stub, library) == set(declared_functions(stub))
    assert library._Acme_SplitAtOutput._fields == ("head", "count")


@pytest.mark.slow
def test_it_equals_the_libraries_of_tensorflow_text(workspace, tf):
    text = pytest.importorskip("tensorflow_text")
    libraries = Path(text.__file__).parent / "python"
    workspace.write("apidefgen.yaml", f"libraries: {libraries}/*/*.so\npython: {{ops_stub: a.pyi}}")
    workspace.run("generate", "stubs", "--no-copy-libraries")
    stub, loaded = Path("a.pyi").read_text(), set()
    for name, module in list(sys.modules.items()):
        if name.startswith("tensorflow_text."):
            for value in vars(module).values():
                if getattr(value, "_IS_TENSORFLOW_PLUGIN", False) and len(vars(value)) > 25:
                    loaded |= assert_describes(stub, value)
    assert loaded == set(declared_functions(stub))


def test_check_keeps_it_current(workspace):
    write_library(workspace)
    workspace.run("generate", "stubs", "--check", code=1)
    workspace.run("generate")
    assert sorted(each.name for each in Path("acme").iterdir()) == ["__init__.py", "_ops.pyi"]
    assert "Sets all but the first values to zero." in Path("acme/_ops.pyi").read_text()
    workspace.run("generate", "--check")
    workspace.write("ops.cc", SOURCE.replace("keep: int = 1", "keep: int = 2"))
    assert "stale: acme/_ops.pyi" in workspace.run("generate", "--check", code=1).stderr


def test_a_stub_of_the_users_is_never_replaced(workspace):
    write_library(workspace)
    workspace.write("acme/_ops.pyi", "def mine() -> None: ...\n")
    assert "acme/_ops.pyi" in workspace.run("generate", "stubs", code=2).stderr
    assert Path("acme/_ops.pyi").read_text() == "def mine() -> None: ...\n"
