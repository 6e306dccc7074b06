"""Editing users' files: no edit of theirs is lost, and a failure changes nothing."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from apidefgen.errors import RunError
from apidefgen.output import EditedFile, edit_in_place, in_place, replace_files, staging
from tests.support import SUB, read_tree, run_process

REDUNDANT = 'op { graph_op_name: "Sub" arg_order: ["x", "y"] }'


@pytest.fixture
def after_staging(monkeypatch):
    """Registers a function to call once, when all files are staged and none is replaced yet."""

    def register(action):
        def act_and_move(*arguments):
            monkeypatch.setattr(in_place, "move_into_place", staging.move_into_place)
            action()
            staging.move_into_place(*arguments)

        monkeypatch.setattr(in_place, "move_into_place", act_and_move)

    return register


def edits(workspace, *names):
    return [EditedFile(str(workspace.write(name, "old")), b"old", b"new") for name in names]


def test_a_file_that_is_saved_or_removed_at_the_last_moment_is_left_alone(workspace, after_staging):
    saved, removed, same = edits(workspace, "saved", "removed", "same")
    after_staging(lambda: (workspace.write("saved", "own"), os.remove("removed")))
    assert edit_in_place([saved, removed, same]) == ([same], [saved, removed])
    assert read_tree(".") == {"saved": b"own", "same": b"new"}


def test_a_removed_folder_does_not_come_back(workspace):
    files = edits(workspace, "in/a")
    shutil.rmtree("in")
    assert edit_in_place(files).skipped == files
    assert os.listdir() == []


@pytest.mark.parametrize("command", [["fmt"], ["lint", "--fix"]])
def test_a_command_names_the_file_that_it_left_alone(workspace, after_staging, command):
    workspace.project(SUB, REDUNDANT, REDUNDANT)
    after_staging(lambda: workspace.write("layer0/defs.pbtxt", "# Mine."))
    assert "left alone: layer0/defs.pbtxt\n" in workspace.run(*command, code=2).stderr
    assert Path("layer0/defs.pbtxt").read_text() == "# Mine."
    assert Path("layer1/defs.pbtxt").read_text() != REDUNDANT


def test_new_leaves_a_file_that_appears_at_the_last_moment(workspace, after_staging):
    workspace.project(SUB, "")
    after_staging(lambda: workspace.write("layer0/api_def_Sub.pbtxt", "# Mine."))
    assert "0 ApiDefs written" in workspace.run("new", "Sub").stderr
    assert Path("layer0/api_def_Sub.pbtxt").read_text() == "# Mine."


def test_init_leaves_a_config_that_appears_at_the_last_moment(workspace, after_staging):
    workspace.write("ops.cc", 'REGISTER_OP("Scale");')
    after_staging(lambda: workspace.write("apidefgen.yaml", "# Mine."))
    assert "already exists" in workspace.run("init", code=2).stderr
    assert Path("apidefgen.yaml").read_text() == "# Mine."


def test_another_run_in_the_same_folder_disturbs_nothing(workspace, after_staging):
    files = edits(workspace, "a", "b")
    after_staging(lambda: replace_files({workspace.path / "c": b"other"}))
    assert edit_in_place(files).edited == files
    assert read_tree(".") == {"a": b"new", "b": b"new", "c": b"other"}


def test_links_to_one_file_are_all_edited(workspace):
    [file] = edits(workspace, "a")
    os.link("a", "hard")
    os.symlink("a", "soft")
    files = [file, file._replace(path="hard"), file._replace(path="soft")]
    assert edit_in_place(files).edited == files
    assert Path("soft").is_symlink()
    assert set(read_tree(".").values()) == {b"new"}


def test_a_failure_in_the_last_folder_changes_no_file(workspace):
    files = edits(workspace, "a/file", "b/file")
    workspace.write("b/.apidefgen.tmp", "in the way")
    before = read_tree(".")
    with pytest.raises(RunError, match="cannot write"):
        edit_in_place(files)
    assert read_tree(".") == before


def test_more_folders_than_open_files(workspace):
    paths = [workspace.write(f"in{number}/a.pbtxt", REDUNDANT) for number in range(100)]
    limited = 'ulimit -n 32; exec "$0" -m apidefgen fmt "$@"'
    done = run_process("bash", "-c", limited, sys.executable, *paths)
    assert "100 files reformatted" in done.stderr
    assert len(read_tree(".")) == 100


def test_what_a_killed_run_left_beside_a_single_file_is_cleared(tmp_path):
    staging.stage(tmp_path, {tmp_path / "a": b"old", tmp_path / "b": b"old"})
    replace_files({tmp_path / "a": b"new"})
    assert read_tree(tmp_path) == {"a": b"new"}


def test_a_replaced_file_keeps_its_hard_links(tmp_path):
    (tmp_path / "a").write_bytes(b"a long text")
    os.link(tmp_path / "a", tmp_path / "b")
    replace_files({tmp_path / "a": b"short"})
    assert read_tree(tmp_path) == {"a": b"short", "b": b"short"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    os.chown(path, 1234, 5678)
    replace_files({path: b"new"})
    assert (path.read_bytes(), path.stat().st_uid, path.stat().st_gid) == (b"new", 1234, 5678)


@pytest.mark.parametrize("command", [["fmt"], ["lint", "--fix"]])
def test_a_read_only_file_is_reported_and_nothing_is_written(workspace, command):
    workspace.project(SUB, REDUNDANT, REDUNDANT)
    Path("layer1/defs.pbtxt").chmod(0o444)
    before = read_tree(".")
    assert "read-only files: layer1/defs.pbtxt" in workspace.run(*command, code=2).stderr
    assert read_tree(".") == before
