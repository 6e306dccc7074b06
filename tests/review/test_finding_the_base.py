"""However the repository is set up, a rename of `x` fails the review, and no change passes it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, SUB, Workspace, api_def, op, run_process

RENAMED = op("Sub", "a: T, y: T", "z: T", "T: type")
needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="install git-lfs")


def rules(workspace, *flags, code):
    return [
        each["rule"] for each in workspace.findings("review", "--base", "HEAD", *flags, code=code)
    ]


def assert_sees_the_rename(workspace, ops="ops.pbtxt", *flags):
    assert rules(workspace, *flags, code=0) == []
    workspace.write(ops, RENAMED)
    assert rules(workspace, *flags, code=1) == ["parameter-renamed"]


@pytest.fixture
def in_lfs(workspace):
    workspace.commit()
    workspace.git("lfs", "install", "--local")
    workspace.git("lfs", "track", "ops.pbtxt")
    workspace.project(SUB, "").commit()
    assert workspace.git("show", "HEAD:ops.pbtxt").startswith("version https://git-lfs")
    return workspace


@needs_lfs
def test_an_op_list_in_lfs(in_lfs, monkeypatch):
    monkeypatch.setenv("GIT_LFS_SKIP_SMUDGE", "1")
    assert_sees_the_rename(in_lfs)


@needs_lfs
def test_an_object_that_lfs_lacks(in_lfs):
    shutil.rmtree(".git/lfs")
    assert rules(in_lfs, code=0) == []  # The work tree's file has the pointer's hash.
    in_lfs.write("ops.pbtxt", RENAMED)
    shutil.rmtree(".git/lfs", ignore_errors=True)
    assert "Git LFS" in in_lfs.run("review", "--base", "HEAD", code=2).stderr


@pytest.mark.parametrize("linked", [True, False])
def test_a_hook_that_changes_folder(workspace, linked):
    workspace.project(SUB, "", at="sub").commit()
    hook = f"#!/bin/sh\ncd sub && '{sys.executable}' -m apidefgen review --base HEAD\n"
    workspace.write(".git/hooks/pre-commit", hook).chmod(0o755)
    if linked:
        workspace.git("worktree", "add", "--quiet", "linked")
    tree = Workspace(workspace.path / "linked") if linked else workspace
    tree.write("sub/ops.pbtxt", RENAMED)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = run_process(
        "git", *identity, "commit", "-am", "x", cwd=tree.path, env=environment, code=1
    )
    assert "[parameter-renamed]" in done.stderr


@pytest.mark.parametrize("staged", [True, False])
def test_a_project_that_moves_while_git_sees_no_rename(workspace, monkeypatch, staged):
    workspace.project(SUB, "", at="old").project(op("Other"), at="other").commit()
    shutil.rmtree("old")
    workspace.write("new/all.pbtxt", "# Quite another text.\n" * 50 + RENAMED)
    workspace.write("new/apidefgen.yaml", "# Quite another text.\n" * 9 + "ops: [all.pbtxt]")
    if staged:
        workspace.git("add", "--all")
    monkeypatch.chdir("new")
    assert "parameter-renamed" in rules(workspace, code=1)


def test_two_configs_that_it_could_have_been(workspace):
    workspace.project(SUB, at="one").project(SUB, at="two").commit()
    shutil.rmtree("one")
    shutil.rmtree("two")
    assert (
        "cannot tell" in workspace.project(RENAMED).run("review", "--base", "HEAD", code=2).stderr
    )


def test_flags_that_name_a_moved_op_list(workspace):
    workspace.write("old/ops.pbtxt", SUB)
    workspace.commit()
    shutil.rmtree("old")
    workspace.write("new/ops.pbtxt", RENAMED)
    assert rules(workspace, "--ops", "new/ops.pbtxt", code=1) == ["parameter-renamed"]
    os.rename("new/ops.pbtxt", "new/all.pbtxt")
    failure = workspace.run("review", "--base", "HEAD", "--ops", "new/all.pbtxt", code=2).stderr
    assert "old/ops.pbtxt" in failure


def test_an_ignored_config(workspace):
    workspace.write(".gitignore", "apidefgen.yaml")
    workspace.project(SUB, "").commit()
    assert_sees_the_rename(workspace)


def test_a_base_with_ops_but_no_config(workspace):
    workspace.write("ops.pbtxt", SUB)
    workspace.commit()
    assert_sees_the_rename(workspace.project(SUB))


def test_a_first_adoption_passes(workspace):
    workspace.write("notes.pbtxt", api_def("Sub"))
    workspace.commit()
    os.remove("notes.pbtxt")
    workspace.project(SUB, api_def("Sub", "visibility: HIDDEN"))
    assert rules(workspace, code=0) == ["op-added"]


class TestOpsThatWereNeverCommitted:
    """The base had them, on somebody's disk, so it must not pass for a first adoption."""

    @pytest.fixture
    def hidden(self, workspace):
        workspace.project(SUB, api_def("Sub"))
        os.remove("ops.pbtxt")
        workspace.commit()
        return workspace.project(SUB, api_def("Sub", "visibility: HIDDEN"))

    @pytest.mark.parametrize("command", ["review", "changelog", "lint"])
    def test_an_untracked_op_list(self, hidden, command):
        failure = hidden.run(command, "--base", "HEAD", code=2).stderr
        assert "lacks ops.pbtxt, although its config names it" in failure

    def test_the_advice_to_ignore_it_works(self, hidden):
        hidden.write(".gitignore", "ops.pbtxt")
        assert rules(hidden, code=1) == ["op-hidden"]

    def test_flags_in_place_of_a_config(self, hidden):
        flags = "--ops", "ops.pbtxt", "--layer", "layer0"
        assert "an ApiDef for Sub" in hidden.run("review", "--base=HEAD", *flags, code=2).stderr

    def test_the_change_that_commits_it(self, hidden):
        hidden.commit()
        hidden.run("review", "--base=HEAD^", code=2)
        hidden.run("review", "--base=HEAD^", "--allow-unreadable-base")

    def test_an_ignored_op_list_that_is_renamed(self, hidden):
        hidden.write(".gitignore", "/*.pbtxt")
        os.rename("ops.pbtxt", "all.pbtxt")
        hidden.write("apidefgen.yaml", "ops: all.pbtxt\nlayers: layer0")
        hidden.run("review", "--base=HEAD", code=2)

    def test_a_second_op_list_is_only_new(self, workspace):
        workspace.project(SUB, "").commit()
        workspace.write("more.pbtxt", op("Other"))
        assert "op-added" in rules(workspace, "--ops=ops.pbtxt", "--ops=more.pbtxt", code=0)


@pytest.mark.parametrize(("ignored", "code"), [("", 1), ("apidefgen.yaml", 0)])
def test_a_first_config_does_not_loosen_its_own_review(workspace, ignored, code):
    workspace.write(".gitignore", ignored)
    workspace.write("ops.pbtxt", SUB)
    workspace.commit()
    workspace.project(RENAMED, config="review: {fail_on: never}")
    assert rules(workspace, code=code) == ["parameter-renamed"]
    assert rules(workspace, "--fail-on=never", code=0) == ["parameter-renamed"]


def test_an_op_list_that_git_stores_through_a_filter(workspace):
    workspace.commit()
    for step in ("clean", "smudge"):
        workspace.git("config", f"filter.rot13.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    workspace.write(".gitattributes", "ops.pbtxt filter=rot13")
    workspace.project(SUB, "").commit()
    assert "Sub" not in workspace.git("show", "HEAD:ops.pbtxt")
    assert_sees_the_rename(workspace)


def test_a_sparse_checkout(workspace):
    workspace.write("names/sub.pbtxt", api_def("Sub", 'endpoint { name: "minus" }'))
    workspace.project(SUB, api_def("Sub", 'in_arg { name: "y" rename_to: "b" }'))
    workspace.write("layer0/kept.pbtxt", "")
    workspace.write("apidefgen.yaml", "ops: ops.pbtxt\nlayers: [layer0, names]")
    workspace.commit()
    workspace.git("sparse-checkout", "set", "--no-cone", "/*", "!/names", "!/layer0/defs.pbtxt")
    assert not Path("names").exists()
    assert_sees_the_rename(workspace)


def test_an_op_list_in_a_submodule(workspace):
    vendor = Workspace(workspace.path / "vendor")
    vendor.write("ops.pbtxt", SUB)
    first = vendor.commit()
    workspace.write("apidefgen.yaml", "ops: vendor/ops.pbtxt")
    workspace.commit()
    assert first in workspace.git("ls-tree", "HEAD", "vendor")
    assert_sees_the_rename(workspace, "vendor/ops.pbtxt")
    shutil.rmtree("vendor/.git")
    vendor.commit()
    assert "submodule vendor" in workspace.run("review", "--base", "HEAD", code=2).stderr


class TestOnlyLibraries:
    """Extraction has its own tests, with TensorFlow. Here a library's bytes are its OpList."""

    @pytest.fixture(autouse=True)
    def extraction(self, monkeypatch):
        def read(libraries):
            return b"".join(library.read_bytes() for library in libraries)

        monkeypatch.setattr("apidefgen.extract.extract_op_list", read)

    @pytest.mark.parametrize("entry", ["lib/sub.so", "lib", "'lib/*.so'"])
    def test_a_committed_library(self, workspace, entry):
        workspace.write("lib/sub.so", SUB)
        workspace.write("apidefgen.yaml", f"libraries: {entry}")
        workspace.commit()
        assert_sees_the_rename(workspace, "lib/sub.so")
        workspace.commit()
        flags = "--base", "HEAD^", "--head", "HEAD"
        os.remove("lib/sub.so")
        assert "parameter-renamed" in workspace.run("review", *flags, code=1).stdout

    def test_a_library_that_leaves_a_folder(self, workspace):
        workspace.write("lib/sub.so", SUB)
        workspace.write("lib/other.so", op("Other"))
        workspace.write("apidefgen.yaml", "libraries: lib")
        workspace.commit()
        os.remove("lib/other.so")
        assert rules(workspace, code=1) == ["op-removed"]

    def test_a_library_that_was_never_committed(self, workspace):
        workspace.write("apidefgen.yaml", "libraries: sub.so")
        workspace.commit()
        workspace.write("sub.so", SUB)
        assert "lacks sub.so" in workspace.run("review", "--base", "HEAD", code=2).stderr

    def test_a_base_folder(self, workspace):
        workspace.write("old/sub.so", SUB)
        workspace.write("new/sub.so", RENAMED)
        workspace.write("new/apidefgen.yaml", "libraries: sub.so")
        workspace.run("review", "--base-dir", "old", "--config", "new/apidefgen.yaml", code=1)

    def test_an_ignored_library_and_nothing_else(self, workspace):
        workspace.write(".gitignore", "*.so")
        workspace.write("sub.so", SUB)
        workspace.write("apidefgen.yaml", "libraries: sub.so")
        workspace.commit()
        assert "no history" in workspace.run("review", "--base", "HEAD", code=2).stderr
