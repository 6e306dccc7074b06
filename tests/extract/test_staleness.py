"""`extract --check`, and `generate` on a project whose library has been built again."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from apidefgen.extract import run_extraction
from apidefgen.extract.records import records_in
from tests.support import SUB, Workspace, read_tree, run_cli

CONFIG = "ops: [ops.pbtxt, others.pbtxt]\nlibraries: ops.so\nkernels: kernels.pb"


@pytest.fixture(scope="module")
def extracted(tmp_path_factory, blend_library):
    folder = Workspace(tmp_path_factory.mktemp("extracted"))
    shutil.copy(blend_library, folder.path / "ops.so")
    folder.write("others.pbtxt", SUB)
    outputs = "--out", folder.path / "ops.pbtxt", "--kernels", folder.path / "kernels.pb"
    run_cli("extract", "--config", folder.write("apidefgen.yaml", CONFIG), *outputs)
    return folder.path


@pytest.fixture(scope="module")
def extract_each_build_once():
    """Asking TensorFlow takes seconds, and its answer depends only on the library's bytes."""
    answers = {}

    def extract(libraries, **options):
        key = sys.executable, *(library.read_bytes() for library in libraries)
        if key not in answers:
            answers[key] = run_extraction(libraries, **options)
        return answers[key]

    return extract


@pytest.fixture
def project(workspace, extracted, extract_each_build_once, monkeypatch):
    for module in ("apidefgen.extract", "apidefgen.changes.staleness"):
        monkeypatch.setattr(f"{module}.run_extraction", extract_each_build_once)
    shutil.copytree(extracted, ".", dirs_exist_ok=True)
    return workspace


def rebuild(old, new):
    """Changes a string in the library, as compiling an edited source would."""
    content = Path("ops.so").read_bytes()
    assert old in content
    Path("ops.so").write_bytes(content.replace(old, new))


def test_the_op_list_records_its_library(project, tf):
    (record,) = records_in(Path("ops.pbtxt").read_bytes())
    assert (record.name, record.tensorflow) == ("ops.so", tf.__version__)
    assert record.ops == ("Acme>Blend",)
    assert record.describes(Path("ops.so"))


def test_an_unchanged_library_needs_no_tensorflow(project, monkeypatch):
    monkeypatch.setattr("sys.executable", "no-such-python")
    os.utime("ops.so")
    assert "stale" not in project.run("generate", "stubs").stderr
    # Where it has changed and TensorFlow cannot say how, that is a warning and no more.
    rebuild(b"= 1.0", b"= 2.0")
    assert "the OpList may be stale" in project.run("generate", "stubs").stderr
    project.run("generate", "stubs", "--check")


def test_a_library_that_is_only_built_again_makes_nothing_stale(project):
    Path("ops.so").write_bytes(Path("ops.so").read_bytes() + b"another build")
    assert "stale" not in project.run("generate", "stubs").stderr
    result = project.run("extract", "--check")
    assert result.stderr == "ops.pbtxt is up to date.\nkernels.pb is up to date.\n"


def test_check_shows_a_new_default_and_a_lost_kernel(project):
    rebuild(b"lambda: float = 1.0", b"lambda: float = 2.0")
    Path("kernels.pb").write_bytes(Path("kernels.pb").read_bytes().replace(b"CPU", b"GPU"))
    before = read_tree(".")
    result = project.run("extract", "--check", code=1)
    rules = re.findall(r"Acme>Blend: .* \[(.*)\]", result.stdout)
    assert rules == ["default-changed", "kernel-removed", "kernel-added"]
    assert "(signals, lambda_=2.0, name=None)" in result.stdout
    assert "ops.pbtxt is stale in Acme>Blend" in result.stderr
    assert "kernels.pb is stale in Acme>Blend" in result.stderr
    assert read_tree(".") == before


@pytest.mark.parametrize("is_recorded", [True, False])
def test_generate_says_that_a_default_is_stale(project, is_recorded):
    if not is_recorded:  # As in a file from an earlier release.
        project.write("ops.pbtxt", Path("ops.pbtxt").read_text().partition("\n")[2])
        os.utime("ops.pbtxt", (0, 0))
    rebuild(b"lambda: float = 1.0", b"lambda: float = 2.0")
    Path("kernels.pb").write_bytes(Path("kernels.pb").read_bytes().replace(b"CPU", b"GPU"))
    warning = "it differs from ops.so in Acme>Blend [stale-op-list]"
    messages = project.run("generate", "stubs").stderr
    assert warning in messages
    assert "the kernel list is stale" in messages
    if is_recorded:
        assert "up to date" not in project.run("generate", "stubs", "--check", code=1).stderr


def test_check_does_not_pass_what_it_cannot_read(project):
    project.write("ops.pbtxt", "op {")
    assert "no closing" in project.run("extract", "--check", code=1).stderr
    assert "no such file" in project.run("extract", "--check", "--out", "absent", code=2).stderr
    project.write("apidefgen.yaml", "libraries: ops.so")
    assert "no OpList to check" in project.run("extract", "--check", code=2).stderr
