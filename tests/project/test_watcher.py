"""Which files on disk a project follows."""

import os

from apidefgen.project.loading import read_settings
from apidefgen.project.watcher import InputPaths, WatchedFiles
from tests.support import SUB


def watched(workspace, config):
    workspace.project(SUB, config=config)
    state = InputPaths.of(read_settings(workspace.path / "apidefgen.yaml")).disk_state()
    return {os.path.relpath(path) for path in state} - {"apidefgen.yaml", "ops.pbtxt"}


def test_every_folder_of_a_tree_is_watched_once(workspace):
    names = {f"mine/in{number}/a.py" for number in range(300)}
    for name in (*names, "mine/.a.py.swp", "mine/__pycache__/a.pyc"):
        workspace.write(name, "")
    os.symlink("..", "mine/in0/loop")
    assert watched(workspace, "stubs: {modules: mine}") == names


def test_only_code_that_is_read_is_watched_in_a_librarys_own_folders(workspace):
    code = {"acme/a.py", "acme/cc/ops.cc", "acme/cc/more/ops.h", ".gitignore"}
    others = [
        "acme/ops.so",
        "acme/_ops.pyi",
        "acme/ops/__init__.py",
        "acme/build/a.py",
        "build/a.h",
    ]
    for name in (*code, *others):
        workspace.write(name, "build/")
    workspace.commit()
    config = "op_sources: '**/*.cc'\npackage: acme.ops\nstubs: {out: .}\npython: {source: acme}"
    assert watched(workspace, config) == code


def test_a_header_that_is_saved_while_it_is_read_counts_as_changed(workspace):
    files = WatchedFiles(InputPaths(frozenset()))
    old, new = workspace.write("old.h", ""), workspace.write("new.h", "")
    files.add_sources(frozenset([str(old)]), read_after_ns=old.stat().st_ctime_ns + 1)
    files.add_sources(frozenset([str(new)]), read_after_ns=new.stat().st_ctime_ns)
    assert files.changes(files.paths.disk_state()) == [new]
