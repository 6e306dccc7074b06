"""Which files on disk a project follows."""

import os

from apidefgen.project.loading import read_settings
from apidefgen.project.watcher import InputPaths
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
