"""What type checkers make of the example's package, with every feature that shapes its types."""

import pytest

from tests.support import ROOT, Workspace, run_cli
from tests.targets.python.type_checkers import mypy, pyright

CONFIG = f"""
ops: {ROOT}/api_defs/ops.pbtxt
layers: [{ROOT}/api_defs/base_api, {ROOT}/api_defs/python_api]
package: acme.ops
stubs:
  out: .
  raw_ops: true
  modules: mine
  keyword_aliases:
    Range: {{end: stop, by: step}}
    Cumsum: {{backwards: reverse}}
    MatrixInverse: {{conjugated: adjoint}}
"""
WRAPPER = """
from .. import Tensor, TensorLike
from . import cumsum

__all__ = ["running_total"]


def running_total(x: TensorLike) -> Tensor:
    return cumsum(x, 0)
"""
# Each line that ends in a comment is an error, whose message holds the comment's text.
CALLS = """
import numpy as np
import tensorflow as tf
from acme import ops
from acme.ops import DTypeLike, ShapeLike, TensorLike


def double(x: TensorLike, dtype: DTypeLike, shape: ShapeLike) -> tf.Tensor:
    return ops.cast(ops.math.add(x, x), dtype)


v = tf.Variable(tf.constant([1.0]))
with tf.GradientTape() as tape:
    y = double(v, np.float32, [None])
ops.abs(tape.gradient(y, v))
pieces: list[tf.Tensor] = ops.split(np.ones(2), 0, 2)
total: tf.Tensor = ops.math.running_total([1, 2])
ops.range(0, 5, step=1)
ops.raw_ops.Range(start=0, stop=5, step=1)
ops.math.cumsum([1], 0, True, True)
ops.range(0, end=5, step=1)  # The keyword 'end'
ops.range(0, end=5, by=1)  # The keyword 'end'
ops.range(0, 5, by=1)  # The keyword 'by'
ops.math.cumsum([1], 0, backwards=True)  # The keyword 'backwards'
ops.range(0, 5, end=5, step=1)  # overload
ops.range(0, step=1)  # overload
ops.matrix_inverse([[1.0]])  # is deprecated
ops.mirror_pad([1], [[1, 1]], mode="REFLEKT")  # REFLEKT
ops.math.running_total({})  # dict
"""


@pytest.fixture(scope="module", params=["false", "true", "warn"])
def folder(request, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("types"))
    config = workspace.write("apidefgen.yaml", f"{CONFIG}  keyword_only: {request.param}\n")
    workspace.write("mine/math/totals.py", WRAPPER)
    workspace.write("acme/__init__.py", "")
    comment = {"false": "", "true": "  # overload", "warn": "  # by position"}[request.param]
    calls = CALLS.replace("True, True)", f"True, True){comment}")
    if request.param == "warn":  # Every function then has overloads.
        calls = calls.replace("# REFLEKT", "# overload")
    workspace.write("calls.py", calls)
    run_cli("generate", "stubs", "--config", config)
    return workspace.path


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_exactly_the_wrong_and_deprecated_calls_are_flagged(folder, checker):
    lines = (folder / "calls.py").read_text().splitlines()
    expected = {
        ("calls.py", number): line.partition("  # ")[2]
        for number, line in enumerate(lines, 1)
        if "  # " in line
    }
    errors = checker(folder, "acme", "calls.py")
    assert {(name, number) for name, number, _ in errors} == set(expected), errors
    for location, words in expected.items():
        assert any(words in message for *at, message in errors if tuple(at) == location), errors
