"""Each call runs in a process of its own, because a library can never be unloaded."""

import os
import re
import shutil
import sys

import jedi
import pytest

from tests.support import ROOT, api_def, op, run_cli, run_process

CALL = "import acme; print(acme.acme_blend([[1.0], [2.0]], lambda_=2).blend.numpy())"
THREADS = """
from concurrent.futures import ThreadPoolExecutor
import tensorflow as tf
import acme

loads, load = [], tf.load_library
tf.load_library = lambda path: (loads.append(path), load(path))
with ThreadPoolExecutor(8) as pool:
    peaks = list(pool.map(lambda n: int(acme.acme_blend([[float(n)]]).peak), range(8)))
print(peaks, len(loads))
"""


@pytest.fixture(scope="module")
def generated(blend_library, tmp_path_factory):
    out = tmp_path_factory.mktemp("generated")
    run_cli("extract", "--library", blend_library, "--out", out / "ops.pbtxt")
    flags = ["--ops", out / "ops.pbtxt", "--library", blend_library]
    run_cli("generate", "stubs", *flags, "--out", out, "--package", "acme")
    return out


def python(script, code=0):
    return run_process(sys.executable, "-c", script, code=code)


def test_a_moved_package_loads_its_library_once_under_threads(workspace, generated):
    shutil.copytree(generated / "acme", "acme")
    assert python(THREADS).stdout == "[0, 1, 2, 3, 4, 5, 6, 7] 1\n"


def test_a_library_alone_is_enough_and_need_not_be_copied(workspace, blend_library, monkeypatch):
    workspace.write("one/lib/ops.so", blend_library.read_bytes())
    flags = ["--library", "one/lib/ops.so", "--no-copy-libraries"]
    workspace.run("generate", "stubs", *flags, "--out", "one", "--package", "acme")
    os.rename("one", "two")
    monkeypatch.chdir("two")
    assert not os.path.exists("acme/_libraries")
    assert python(CALL).stdout == "[6.]\n"


def test_a_missing_library_is_named_at_the_call(workspace, generated):
    shutil.copytree(generated / "acme", "acme", ignore=shutil.ignore_patterns("*.so"))
    assert "the op library of acme is missing" in python(CALL, code=1).stderr


def test_a_library_that_lacks_the_op_is_named_at_the_call(workspace, blend_library):
    workspace.project(op("Absent"), config=f"package: acme\nlibraries: {blend_library}")
    workspace.run("generate", "stubs", "--out", ".")
    assert "nor in a loaded library" in python("import acme; acme.absent()", code=1).stderr


def test_the_manuals_wrapper_runs(workspace, generated, blend_library):
    page = (ROOT / "docs/modules.md").read_text("utf-8")
    workspace.write("mine/means.py", re.search(r"(from \. import .*?)```", page, re.DOTALL)[1])
    config = f"package: acme\nlibraries: {blend_library}\nstubs: {{modules: mine, out: .}}"
    hidden = api_def("Acme>Blend", "visibility: HIDDEN")
    workspace.project((generated / "ops.pbtxt").read_text(), hidden, config=config).run("generate")
    assert python("import acme; print(acme.mean_signal([[1.], [3.]]).numpy())").stdout == "[2.]\n"


def test_an_editor_sees_the_function_without_loading_anything(workspace, generated):
    shutil.copytree(generated / "acme", "acme", ignore=shutil.ignore_patterns("*.so"))
    project = jedi.Project(workspace.path)
    assert [
        each.name for each in jedi.Script("import acme\nacme.acme_b", project=project).complete()
    ] == ["acme_blend"]
    (signature,) = jedi.Script("import acme\nacme.acme_blend(", project=project).get_signatures()
    assert [each.name for each in signature.params] == ["signals", "lambda_", "name"]
    assert "Adds signals up" in signature.docstring()


ODD_NAMES = """
#include "tensorflow/core/framework/op_kernel.h"
using namespace tensorflow;

REGISTER_OP("_Odd").Input("async: int32").Input("ctx: int32").Output("y: int32").Attr("name: int");

struct Odd : OpKernel {
  explicit Odd(OpKernelConstruction* c) : OpKernel(c) { c->GetAttr("name", &which).IgnoreError(); }
  void Compute(OpKernelContext* c) override { c->set_output(0, c->input(which)); }
  int which;
};
REGISTER_KERNEL_BUILDER(Name("_Odd").Device(DEVICE_CPU), Odd);
"""


def test_names_that_python_or_tensorflow_claims_run(workspace, compile_library):
    library = compile_library(ODD_NAMES)
    workspace.run(
        "generate", "stubs", "--library", library, "--out", ".", "--package", "odd", "--raw-ops"
    )
    script = (
        "import odd, tensorflow as tf\n"
        "def call(): return odd.raw_ops._Odd(async_=5, ctx=7, name_=1)\n"
        "print(int(call()), int(tf.function(call, autograph=False)()))"
    )
    assert python(script).stdout == "7 7\n"
