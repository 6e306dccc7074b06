import re
import sys
from pathlib import Path

import pytest

from apidefgen.extract.symbols import missing_symbol_error
from tests.support import read_tree, run_process

TWO_OPS = """
#include "tensorflow/core/framework/op.h"
REGISTER_OP("Zulu").Doc("Comes last.");
REGISTER_OP("Alpha");
"""


@pytest.mark.parametrize("out", ["ops.pbtxt", "ops.pb"])
def test_several_libraries_give_one_sorted_op_list_with_docs(
    workspace, compile_library, blend_library, out
):
    libraries = [compile_library(TWO_OPS), blend_library, blend_library]
    workspace.run("extract", *(f"--library={each}" for each in libraries), "--out", out)
    content = re.sub(rb"# apidefgen.*\n", b"", Path(out).read_bytes())
    assert content.index(b"Acme>Blend") < content.index(b"Alpha") < content.index(b"Zulu")
    assert "Comes last." in workspace.run("explain", "Zulu", "--ops", out).stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("int nothing;", "registers no ops"),
        ("#include <csignal>\nint crash = std::raise(SIGSEGV);", "crashed while TensorFlow"),
        ("namespace tensorflow { int old(); } int value = tensorflow::old();", "another ABI"),
        ('extern "C" int cudaFree(void*); int value = cudaFree(0);', "needs libcudart"),
    ],
)
def test_a_bad_library_is_named_with_the_cause(workspace, compile_library, source, cause):
    workspace.write("ops.pbtxt", "earlier")
    result = workspace.run(
        "extract", "--library", compile_library(source), "--out", "ops.pbtxt", code=2
    )
    assert cause in result.stderr
    assert read_tree(".") == {"ops.pbtxt": b"earlier"}


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("undefined symbol: __cudaRegisterFatBinary", "needs libcudart"),
        ("undefined symbol: cuInit, version 1", "needs libcuda,"),
        ("Symbol not found: _cudnnCreate", "needs libcudnn"),
        ("undefined symbol: _ZN10tensorflow12GetGpuStreamEPNS_15OpKernelContextE", "a GPU build"),
        ("undefined symbol: _ZN4acme6LaunchEPN10tensorflow6TensorE", "none of the loaded"),
        ("undefined symbol: _ZTIN10tensorflow8OpKernelE", "another ABI"),
    ],
)
def test_a_missing_symbol_says_what_is_missing(said, cause):
    error = missing_symbol_error("ops.so", "TensorFlow 2.21", f"ops.so: {said}", has_gpu=False)
    assert cause in error.message


def test_a_file_that_is_no_library(workspace):
    workspace.write("ops.cc", TWO_OPS)
    assert "not a shared library" in workspace.run("init", "--library", "ops.cc", code=2).stderr
    assert list(read_tree(".")) == ["ops.cc"]


def test_an_environment_without_tensorflow(workspace):
    run_process(sys.executable, "-m", "venv", "--without-pip", "bare")
    result = workspace.run("extract", "--installed", "--python", "bare/bin/python", code=2)
    assert "needs TensorFlow" in result.stderr
    assert (
        "cannot run" in workspace.run("extract", "--installed", "--python", "nope", code=2).stderr
    )
