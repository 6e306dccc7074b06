import shutil

import pytest

from tests.support import ROOT, run_process


@pytest.fixture(scope="session")
def compile_library(tmp_path_factory, tf):
    if not shutil.which("g++"):
        pytest.skip("g++ is not installed")
    flags = [*tf.sysconfig.get_compile_flags(), *tf.sysconfig.get_link_flags()]

    def compile_source(source):
        library = tmp_path_factory.mktemp("library") / "ops.so"
        run_process(
            "g++", "-shared", "-fPIC", "-w", "-x", "c++", "-", "-o", library, *flags, input=source
        )
        return library

    return compile_source


@pytest.fixture(scope="session")
def blend_library(compile_library):
    return compile_library((ROOT / "examples/signal_ops/signal_ops.cc").read_text())
