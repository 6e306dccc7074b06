"""The package of all of TensorFlow's ops."""

import inspect
import sys

import pytest

from tests.oracle import parse_op_list
from tests.support import ROOT, import_from, run_cli, run_process
from tests.targets.python.type_checkers import mypy, pyright

GOOD_CALLS = """
import numpy as np
import tensorflow as tf
import corpus_ops as ops

x: tf.Tensor = ops.math.cos(tf.constant([1.0]))
ops.math.cos(tf.Variable(x))
ops.math.cos(np.ones(3))
ops.math.cos(np.float32(1))
ops.math.cos([[1.0], [2.0]])
ops.math.cos(1)
pieces: list[tf.Tensor] = ops._internal.split(0, x, num_split=2)
counts: tf.Tensor = ops._internal.unique_with_counts(x, out_idx=tf.int64).count
ops._internal.mirror_pad(x, [[1, 1]], mode="REFLECT")
ops._internal.cast(x, np.int32)
ops.raw_ops.MatMul(a=x, b=x, transpose_a=None)
"""
BAD_CALLS = """import corpus_ops as ops
ops._internal.mat_mul([1], [1], transpose=True)
ops._internal.mirror_pad([1], [[1, 1]], mode="REFLEKT")
ops._internal.unique([1]).index_
ops._internal.add_n(1)
ops.math.cos({})
ops.matrix_inverse([[1.0]])
"""


@pytest.fixture(scope="module")
def folder(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("corpus")
    run_cli(
        "generate", "stubs", *corpus.flags(), "--out", out, "--package", "corpus_ops", "--raw-ops"
    )
    (out / "good.py").write_text(GOOD_CALLS)
    (out / "bad.py").write_text(BAD_CALLS)
    return out


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """An environment with neither TensorFlow nor its stubs."""
    environment = tmp_path_factory.mktemp("bare")
    run_process(sys.executable, "-m", "venv", "--without-pip", environment)
    return environment / "bin/python"


def test_parameters_equal_those_of_tf_raw_ops(folder, corpus, tf):
    from tensorflow.python.framework import op_def_registry

    ours = import_from(folder, "corpus_ops").raw_ops
    ops = {op.name: op for op in parse_op_list(corpus.ops.read_text("utf-8")).op}
    shared = [name for name in ours.__all__ if hasattr(tf.raw_ops, name)]
    assert len(shared) > 1400
    for name in shared:
        # The installed TensorFlow may be newer than the corpus, and its op may have gained attrs.
        gained = {attr.name for attr in op_def_registry.get(name).attr}
        gained -= {attr.name for attr in ops[name].attr}
        theirs = [each for each in outline(getattr(tf.raw_ops, name)) if each[0] not in gained]
        assert outline(getattr(ours, name)) == theirs, name


def outline(function):
    parameters = inspect.signature(function).parameters.values()
    return [(each.name, each.default is each.empty) for each in parameters]


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_a_type_checker_accepts_the_package_and_catches_each_mistake(folder, checker):
    errors = checker(folder, "corpus_ops", "good.py", "bad.py")
    assert {(name, line) for name, line, _ in errors} == {("bad.py", n) for n in range(2, 8)}


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_a_type_checker_accepts_it_without_tensorflows_stubs(folder, bare_python, checker):
    assert checker(folder, "corpus_ops", python=bare_python) == []


def test_copies_of_the_released_templates_give_the_same_bytes(folder, corpus):
    flags = ["--out", folder, "--package", "corpus_ops", "--raw-ops", "--check"]
    copies = ROOT / "tests/released/package_templates"
    run_cli("generate", "stubs", *corpus.flags(), *flags, "--templates", copies)


def test_imports_without_tensorflow_and_a_call_says_what_to_install(folder, bare_python):
    script = "import corpus_ops; print('imported'); corpus_ops.math.cos(1.0)"
    done = run_process(bare_python, "-c", script, cwd=folder, code=1)
    assert done.stdout == "imported\n"
    assert "needs TensorFlow: pip install tensorflow" in done.stderr
