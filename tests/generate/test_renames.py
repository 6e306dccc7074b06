"""After `package` is renamed, the output is that of a clean run, and nothing else is touched."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support import SUB, api_def, read_tree

LAYER = api_def("Sub", 'endpoint { name: "ops.sub" }')
WHEEL = "distribution: {version: '1'}"


def configure(workspace, package, stubs="", out="out", at="."):
    config = f"package: {package}\nstubs:\n  out: {out}\n  {stubs}"
    return workspace.project(SUB, LAYER, config=config, at=at)


@pytest.mark.parametrize(
    ("old", "new"), [("a", "b"), ("a.b.c", "d"), ("a", "a.ops"), ("a.ops", "a"), ("a.b", "a.c")]
)
@pytest.mark.parametrize(("before", "after"), [("", ""), (WHEEL, WHEEL), (WHEEL, "")])
def test_the_old_package_is_removed(workspace, old, new, before, after):
    configure(workspace, old, before).run("generate")
    workspace.write(f"out/{old.replace('.', '/')}/__pycache__/ops.pyc", "")
    stale = configure(workspace, new, after).run("generate", "--check", code=1).stderr
    assert f"stale: out/{old.replace('.', '/')}/__init__.py" in stale
    workspace.run("generate")
    workspace.run("generate", "--check")
    workspace.run("generate", "stubs", "--out", "clean")
    assert read_tree("out") == read_tree("clean")
    assert sorted(os.listdir("out")) == sorted(os.listdir("clean"))


def test_a_users_file_in_the_old_package_stays(workspace):
    configure(workspace, "a").run("generate")
    workspace.write("out/a/mine.py", "mine")
    configure(workspace, "b").run("generate")
    assert read_tree("out/a") == {"mine.py": b"mine"}


def test_a_rename_is_recognized_in_another_checkout(workspace):
    configure(workspace, "a", at="one").run("generate", "--config", "one/apidefgen.yaml")
    shutil.copytree("one", "two")
    configure(workspace, "b", at="two").run("generate", "--config", "two/apidefgen.yaml")
    assert (os.listdir("one/out"), os.listdir("two/out")) == (["a"], ["b"])


def test_the_packages_of_other_projects_and_of_flags_stay(workspace):
    configure(workspace, "other", out="../out", at="other")
    workspace.run("generate", "--config", "other/apidefgen.yaml")
    configure(workspace, "a").run("generate")
    workspace.run("generate", "--package", "flag")
    assert Path("out/a").exists()
    configure(workspace, "b").run("generate")
    assert sorted(os.listdir("out")) == ["b", "flag", "other"]
