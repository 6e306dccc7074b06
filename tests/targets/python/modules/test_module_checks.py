"""Mistakes in hand-written modules that would otherwise fail only at run time."""

import importlib
import inspect
import sys
from itertools import product

import pytest

from tests.support import SUB, api_def, op, read_tree, run_process

OPS = (
    SUB
    + op("Identity", "input: T", "output: T", "T: type")
    + op("Range", "n: T", "y: T", "T: type")
)
HIDDEN = api_def("Identity", "visibility: HIDDEN")
LAYER = HIDDEN + api_def("Sub", 'endpoint { name: "subtract" }')
CONFIG = "stubs: {modules: mine}"


def findings(workspace, code):
    workspace.write("mine/m.py", code)
    return [each for each in workspace.findings("lint") if each["path"].startswith("mine")]


@pytest.mark.parametrize(
    ("code", "rule", "line", "words"),
    [
        ("from . import subtrakt", "unknown-name", 1, "did you mean 'subtract'"),
        ("from . import sub\nsub(1, 2)", "unknown-name", 1, "function of Sub is tfops.subtract"),
        ("import tfops as t\ndef f():\n t.identity(1)", "unknown-name", 3, "_internal.identity"),
        ("def f():\n from .nn import relu", "unknown-name", 2, "tfops.nn does not exist"),
        ("from .other import g", "unknown-name", 1, "tfops.other.g does not exist"),
        ("from . import other\nother.h.x", "unknown-name", 2, "tfops.other.h does not exist"),
        (
            "import typing\nif typing.TYPE_CHECKING:\n from .other import minus\n"
            "__all__ = ['minus']",
            "unknown-name",
            4,
            "outside 'if TYPE_CHECKING:'",
        ),
        (
            "class C0: ...\n" + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(60)),
            "invalid-module",
            52,
            "the limit of 50 classes",
        ),
        ("__all__ = [\n'f']", "unknown-name", 2, "does not define"),
        ("from . import _internal\n_internal.identity(imput=1)", "invalid-call", 2, "mean 'input'"),
        ("from .other import minus\nminus(1)", "invalid-call", 2, "needs 'y'"),
        ("from .other import *\nminus(1, 2, x=3)", "invalid-call", 2, "gets 'x' twice"),
        (
            "import tensorflow as tf\n@tf.RegisterGradient('Rnage')\ndef _(): ...",
            "unknown-gradient-op",
            2,
            "mean 'Range'",
        ),
    ],
)
def test_a_mistake_is_reported_at_its_line(workspace, code, rule, line, words):
    workspace.project(OPS, LAYER, config=CONFIG)
    workspace.write("mine/other.py", "from . import subtract as minus")
    (found,) = findings(workspace, code)
    assert (found["rule"], found["path"], found["line"]) == (rule, "mine/m.py", line)
    assert words in f"{found['message']} {found['suggestion']}"
    assert found["severity"] == ("warning" if rule == "unknown-gradient-op" else "error")


def test_code_that_only_looks_wrong_is_accepted(workspace):
    code = """
import tensorflow as tf
from . import Tensor, __version__, _internal, _runtime, native, subtract
from .data.native import anything
from .dynamic import whatever
try:
    from . import newer
except ImportError:
    newer = None
first, second = 1, 2
__all__ = ["first"]
def shadowing(_internal, arguments):
    _internal.missing(), subtract(*arguments), subtract(1, **arguments)
    return [subtract.__name__, lambda subtract: subtract(1)]
def other_library(): return tf.load_op_library('other.so').its_own_op()
class Holder:
    def subtract(self): return subtract(1, y=2, name="difference")
"""
    workspace.project(OPS, LAYER, config=CONFIG)
    workspace.write("mine/native.cpython-311-x86_64-linux-gnu.so", "")
    workspace.write("mine/data/native.so", "")
    workspace.write("mine/dynamic.py", "from numpy import *")
    assert findings(workspace, code) == []


@pytest.mark.parametrize("keyword_only", ["true", "false", "warn"])
def test_exactly_the_calls_that_python_rejects_are_reported(workspace, keyword_only):
    ops = op("F", "a: T", "y: T", "T: type", "b: int", "c: int = i: 1")
    workspace.project(ops, config=f"stubs: {{modules: mine, keyword_only: {keyword_only}}}")
    workspace.write("mine/m.py", "")
    signature = inspect.signature(workspace.package().f)
    keywords = [(), ("a",), ("b",), ("a", "b"), ("b", "c"), ("name",), ("d",)]
    calls = list(product(range(6), keywords))
    lines, rejected = ["from . import f"], set()
    for count, names in calls:
        lines.append(f"f({', '.join(['0'] * count + [f'{name}=0' for name in names])})")
        try:
            signature.bind(*range(count), **dict.fromkeys(names))
        except TypeError:
            rejected.add(len(lines))
    assert 0 < len(rejected) < len(calls)
    assert {each["line"] for each in findings(workspace, "\n".join(lines))} == rejected


def test_skipping_an_op_that_a_wrapper_calls_fails_review(workspace):
    workspace.project(OPS, HIDDEN + api_def("Range", "visibility: HIDDEN"), config=CONFIG)
    workspace.write("mine/m.py", "from . import _internal\ndef f(x): return _internal.identity(x)")
    base = workspace.commit()
    skipped = api_def("Identity", "visibility: SKIP") + api_def("Range", "visibility: HIDDEN")
    workspace.write("layer0/defs.pbtxt", skipped)
    found = {each["rule"]: each for each in workspace.findings("review", "--base", base, code=1)}
    assert "Identity has visibility SKIP" in found["unknown-name"]["suggestion"]


def test_an_op_that_is_not_selected_is_missing_but_may_have_a_gradient(workspace):
    workspace.project(OPS, LAYER, config=f"{CONFIG}\nexclude: [Sub]")
    (found,) = findings(workspace, "from . import subtract\ntf.no_gradient('Sub')")
    assert found["suggestion"] == "'only' or 'exclude' leaves out Sub"


@pytest.mark.parametrize(
    "broken",
    [
        b"x = 1\ndef f(:\n",
        b"x = 1\r\ny = '\xe9'\r\n",
        b"x = 1\n<<<<<<< HEAD\n",
        b"\ndef f(a, a): ...",
    ],
)
def test_a_syntax_error_is_reported_at_its_line_and_keeps_the_last_output(workspace, broken):
    workspace.project(OPS, LAYER, config=CONFIG)
    workspace.write("mine/m.py", "x = 1")
    workspace.write("mine/user.py", "from .m import x")
    workspace.run("generate", "stubs")
    before = read_tree("build")
    (found,) = findings(workspace, broken)
    assert (found["rule"], found["line"]) == ("invalid-module", 2)
    assert workspace.run("generate", code=1).stderr.startswith("mine/m.py:2:")
    assert read_tree("build") == before


def test_an_encoding_that_the_module_declares_is_used(workspace):
    workspace.project(OPS, LAYER, config=CONFIG)
    assert findings(workspace, b"# coding: latin-1\n'Caf\xe9.'\r\n") == []
    assert importlib.import_module(".m", workspace.package().__name__).__doc__ == "Café."


def test_modules_that_another_process_compiles_give_the_same_findings(workspace):
    workspace.project(OPS, LAYER, config=CONFIG).write("mine/m.py", "# Long.\n" * 20_000 + "return")
    for number in range(40):
        workspace.write(f"mine/m{number}.py", f"from . import missing{number}\nclass C: ...")
    # Unlike this process, a new one has no threads, and so it can fork.
    forked = run_process(sys.executable, "-m", "apidefgen", "lint", code=1).stdout
    assert forked == workspace.run("lint", code=1).stdout
    assert forked.count("[unknown-name]") == 40
    assert "m.py:20001:1: error" in forked
