import os
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Workspace, run_process

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

# A shell starts background jobs with SIGINT ignored, and the commands that tests start and then
# interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Corpus(NamedTuple):
    root: Path

    @property
    def ops(self):
        return self.root / "tensorflow/core/ops/ops.pbtxt"

    def layer(self, name):
        return self.root / "tensorflow/core/api_def" / name

    def flags(self, language="python_api"):
        layers = ["--layer", self.layer("base_api"), "--layer", self.layer(language)]
        return ["--ops", self.ops, *layers]


def _folder_from(variable, purpose):
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to {purpose}")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def corpus():
    return Corpus(_folder_from("TENSORFLOW_SRC", "a TensorFlow checkout"))


@pytest.fixture(scope="session")
def test_data():
    return _folder_from("APIDEFGEN_TEST_DATA", "the folder that holds history/ and corpus/")


@pytest.fixture(scope="session")
def tf():
    import tensorflow

    return tensorflow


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


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return Workspace(tmp_path)
