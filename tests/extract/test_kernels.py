"""Kernel lists, and what docstrings and lint make of them."""

import itertools
from pathlib import Path

import pytest

from apidefgen.config.settings import Settings
from apidefgen.project.loading import load_project
from apidefgen.targets.kernel_docs import kernel_docs, kernel_sentence
from tests.extract.kernel_lists import FLOATS, ROOT_OP, kernel, note
from tests.support import api_def, op, run_cli

CAST = op("Cast", "x: From", "y: To", f"From: type in {FLOATS}", "To: type")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The settings of a project of the installed TensorFlow's ops and kernels."""
    ops, kernels = (tmp_path_factory.mktemp("installed") / name for name in ("o.pb", "k.pbtxt"))
    run_cli("extract", "--installed", "--out", ops, "--kernels", kernels)
    return Settings(ops=(ops,), kernels=kernels)


def test_every_dtype_runs_where_tensorflow_finds_a_kernel(installed, tf):
    from tensorflow.core.framework.types_pb2 import DataType
    from tensorflow.python.util._pywrap_kernel_registry import TryFindKernelClass

    def is_found(name, dtypes):
        node = tf.compat.v1.NodeDef(name="node", op=name, device="/device:CPU:0")
        for attr, dtype in dtypes.items():
            node.attr[attr].type = DataType.Value(dtype)
        return bool(TryFindKernelClass(node.SerializeToString()))

    compared = 0
    for name, resolved in load_project(installed).resolved.ops.items():
        kernels = resolved.kernels
        attrs = [attr for attr in resolved.op_def.attrs.values() if str(attr.type) == "type"]
        choices = {attr.name: attr.allowed for attr in attrs if attr.allowed}
        limited = {name for each in kernels.registered for name in each.constraints}
        if not limited <= choices.keys() or len(choices) > 3:
            continue
        nodes = (
            dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())
        )
        found = [dtypes for dtypes in nodes if is_found(name, dtypes)]
        on_cpu = [each for each in kernels.devices if each.device == "CPU"]
        assert bool(on_cpu) == bool(found), name
        for attr in choices if found else ():
            assert set(on_cpu[0].dtypes[attr]) == {dtypes[attr] for dtypes in found}, name
        compared += 1
    assert compared > 1000


@pytest.mark.parametrize(("other", "covers_gpu"), [("XLA_CPU_JIT", False), ("GPU", True)])
def test_a_list_without_a_note_shows_which_build_made_it(workspace, other, covers_gpu):
    kernels = kernel("Conv2D", "CPU") + kernel("Conv2D", other) + kernel("Const", "GPU")
    paths = workspace.write("ops.pbtxt", op("Conv2D")), workspace.write("kernels.pbtxt", kernels)
    project = load_project(Settings(ops=paths[:1], kernels=paths[1]))
    assert project.resolved.ops["Conv2D"].kernels.build.covers("GPU") == covers_gpu


def test_tensorflow_reads_the_file_and_we_read_tensorflows(installed, tf, tmp_path):
    from google.protobuf import text_format
    from tensorflow.python.framework.kernels import get_all_registered_kernels

    theirs = get_all_registered_kernels()
    ours = text_format.Parse(installed.kernels.read_text(), type(theirs)())
    assert {each.SerializeToString() for each in ours.kernel if each.op == "MatMul"} == {
        each.SerializeToString()
        for each in theirs.kernel
        if each.op == "MatMul" and not each.device_type.endswith("_JIT")
    }
    (tmp_path / "plain.pb").write_bytes(theirs.SerializeToString())
    project = load_project(Settings(ops=installed.ops, kernels=tmp_path / "plain.pb"))
    cholesky = project.resolved.ops["Cholesky"].kernels
    assert cholesky.missing_dtypes == {"T": ("DT_HALF",)}
    assert cholesky.build.covers("GPU") == tf.test.is_built_with_gpu_support()


def python_op(workspace, ops, kernels, *layers):
    workspace.project(ops, *layers).write("kernels.pbtxt", kernels)
    layers = (Path("layer0"),) if layers else ()
    settings = Settings(ops=(Path("ops.pbtxt"),), layers=layers, kernels=Path("kernels.pbtxt"))
    (only,) = load_project(settings).python.api.ops.values()
    return only


@pytest.mark.parametrize(
    ("ops", "kernels", "sentence"),
    [
        (
            ROOT_OP,
            note() + kernel("Root", "CPU") + kernel("Root", "GPU"),
            "In TensorFlow 2.21.0 (CPU build), it runs on CPU.",
        ),
        (
            ROOT_OP,
            note(has_gpu=True) + kernel("Root", "DEFAULT"),
            "In TensorFlow 2.21.0 (GPU build), it runs on CPU and GPU.",
        ),
        (
            ROOT_OP,
            note(libraries=["a.so"])
            + kernel("Root", "CPU", T="DT_DOUBLE, DT_FLOAT, DT_INT32")
            + kernel("Root", "GPU", T="DT_HALF"),
            "In the build of a.so for TensorFlow 2.21.0, it runs on CPU with `x` of type "
            "`float32` or `float64`; and on GPU with `x` of type `float16`.",
        ),
        (
            CAST,
            kernel("Cast", "CPU", From="DT_FLOAT, DT_HALF", To="DT_INT16")
            + kernel("Cast", "CPU", From="DT_DOUBLE", To="DT_INT8"),
            "In the build recorded in kernels.pbtxt, it runs on CPU with `To` of type `int8` or "
            "`int16` (not every mix of dtypes).",
        ),
        (
            ROOT_OP,
            note() + 'kernel { op: "Root" device_type: "CPU" label: "special" }',
            "It has no kernel in TensorFlow 2.21.0 (CPU build), though XLA or another build may "
            "run it.",
        ),
        (ROOT_OP, note() + kernel("Other", "CPU"), ""),
    ],
)
def test_the_sentence_names_the_build_and_the_limits(workspace, ops, kernels, sentence):
    assert kernel_sentence(python_op(workspace, ops, kernels)) == sentence


def test_a_page_gets_the_python_name_and_what_is_missing(workspace):
    rename = api_def("Root", 'in_arg { name: "x" rename_to: "value" }')
    kernels = note() + kernel("Root", "CPU", T="DT_FLOAT")
    docs = kernel_docs(python_op(workspace, ROOT_OP, kernels, rename))
    assert docs.rows == (("CPU", (("value", ("float32",), ("float16", "float64")),), True),)
    assert "GPU" in docs.caveat


def test_lint_warns_of_what_cannot_run_and_of_what_it_cannot_check(workspace):
    removed = op("Removed", extra="deprecation { version: 3 }")
    ops = ROOT_OP + op("Bare") + op("Fine") + op("Newer") + op("Skipped") + removed
    workspace.project(ops, api_def("Skipped", "visibility: SKIP"), config="kernels: kernels.pbtxt")
    kernels = kernel("Root", "CPU", T="DT_FLOAT") + kernel("Root", "GPU", T="DT_DOUBLE")
    without = ["Bare", "Removed", "Skipped"]
    build = note(has_gpu=True, ops_without_kernels=without)
    workspace.write("kernels.pbtxt", build + kernels + kernel("Fine", "CPU"))
    findings = [each for each in workspace.findings("lint", code=0) if each["rule"] == "no-kernel"]
    assert [
        each["message"].replace("TensorFlow 2.21.0 (GPU build)", "it") for each in findings
    ] == [
        "the kernels of 1 op are not checked, because it lacks Newer",
        "Root allows float16 for 'T', with no kernel in it",
        "Bare has no kernel in it",
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("k.pbtxt", ROOT_OP, "not a KernelList"),
        ("k.pbtxt", "", "has no kernels"),
        ("k.pbtxt", "kernel {", "no closing"),
        ("k.pbtxt", '# apidefgen build: {"tens\n' + kernel("Root", "CPU"), "is damaged"),
        ("k.pb", kernel("Root", "CPU"), "not a binary KernelList"),
    ],
)
def test_a_bad_kernel_list_is_an_error(workspace, name, content, cause):
    workspace.project(ROOT_OP).write(name, content)
    assert cause in workspace.run("lint", "--kernels", name, code=1).stdout
    assert "no such file" in workspace.run("lint", "--kernels", "absent", code=2).stderr


def test_a_kernel_list_saved_on_windows_keeps_its_build(workspace):
    saved = "\ufeff" + (note() + kernel("Root", "CPU")).replace("\n", "\r\n")
    assert "TensorFlow 2.21.0" in kernel_sentence(python_op(workspace, ROOT_OP, saved))
