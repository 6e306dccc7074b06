import pytest

from tests.support import ROOT


@pytest.fixture(scope="session")
def blend_library(compile_library):
    return compile_library((ROOT / "examples/signal_ops/signal_ops.cc").read_text())
