"""`generate --watch`, as a process, while its files are edited."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import SUB, api_def, op, read_tree

pytestmark = pytest.mark.timeout(120)

OLD = op("Old", "x: float", "y: float, z: float", extra="")
USE_SUB = api_def("Old", 'deprecation_message: "Use Sub instead."')
EVERYTHING = "stubs: {modules: mine}\ndocs:\ntargets: {cpp: {}}"


@contextmanager
def watching(*arguments):
    """Give a function that waits for a line with some text, and returns all that was printed."""
    command = [sys.executable, "-m", "apidefgen", "generate", *arguments, "--watch"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:

        def wait_for(text):
            printed = ""
            for line in process.stderr:
                printed += line
                if text in line:
                    return printed
            raise AssertionError(f"it ended after: {printed}")

        try:
            wait_for("Watching")
            yield wait_for
        finally:
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def save(workspace, name, text):
    """Replace a file in one step, so that the watcher never sees half of an edit."""
    workspace.write("unsaved", text).replace(name)


def test_each_edit_gives_the_files_of_a_cold_run(workspace):
    workspace.project(SUB + OLD, USE_SUB, config=EVERYTHING).write("mine/extra.py", "")
    edits = [
        ("layer0/sub.pbtxt", api_def("Sub", 'summary: "Subtracts."')),
        # This changes the advice in another op's docstring and page.
        ("layer0/sub.pbtxt", api_def("Sub", 'endpoint { name: "math.Minus" }')),
        # This changes how another function of the same module spells `float`.
        ("layer0/sub.pbtxt", api_def("Sub", 'endpoint { name: "float" }')),
        ("mine/extra.py", "def twice(x):\n    return x + x\n"),
        ("ops.pbtxt", SUB + OLD + op("New")),
        ("apidefgen.yaml", f"ops: ops.pbtxt\nlayers: layer0\npackage: acme\n{EVERYTHING}"),
    ]
    with watching() as wait_for:
        for name, text in edits:
            before = read_tree("build")
            save(workspace, name, text)
            wait_for("build/site:")
            assert read_tree("build") != before
            workspace.run("generate", "--check")


@pytest.mark.parametrize(
    ("name", "broken", "message"),
    [
        ("layer0/defs.pbtxt", "op {", "layer0/defs.pbtxt:1:4: error"),
        ("mine/extra.py", "\ndef f(:", "mine/extra.py:2:"),
        ("apidefgen.yaml", "opz: 1", "apidefgen.yaml:1:1: error"),
    ],
)
def test_an_error_keeps_the_last_good_output(workspace, name, broken, message):
    workspace.project(SUB, "", config="stubs: {modules: mine}").write("mine/extra.py", "")
    good = (workspace.path / name).read_text()
    with watching("stubs") as wait_for:
        before = read_tree("build")
        save(workspace, name, broken)
        assert message in wait_for("The output stays as it was.")
        assert read_tree("build") == before
        save(workspace, name, good)
        wait_for("0 files written")
        save(workspace, "layer0/defs.pbtxt", api_def("Sub", 'summary: "Subtracts."'))
        wait_for("1 file written")
    assert b"Subtracts." in read_tree("build")["python/tfops/__init__.py"]


def test_a_layer_that_is_removed_and_restored_is_followed(workspace):
    workspace.project(SUB, "")
    with watching("cpp") as wait_for:
        shutil.move("layer0", "elsewhere")
        assert "no such file or folder: layer0" in wait_for("The output stays as it was.")
        workspace.write("elsewhere/defs.pbtxt", api_def("Sub", 'summary: "Subtracts."'))
        shutil.move("elsewhere", "layer0")
        wait_for("written")
    assert any(b"Subtracts." in content for content in read_tree("build").values())


def registration(name, attr='"k: int = 1"'):
    return f'#include "common/attrs.h"\nREGISTER_OP("{name}").Input("x: float").Attr({attr});\n'


def test_edits_of_a_librarys_own_source_are_followed(workspace):
    config = "package: acme\nop_sources: cc/**/*.cc\npython: {source: acme}"
    workspace.write("apidefgen.yaml", config)
    workspace.write("cc/a.cc", registration("One", "ATTR"))
    workspace.write("cc/in/empty.cc", "")
    workspace.write("common/attrs.h", '#define ATTR "from_header: int"')
    workspace.write("acme/__init__.py", "")
    workspace.commit()
    edits = [
        ("common/attrs.h", '#define ATTR "edited_in_header: int"', b"edited_in_header"),
        ("cc/in/new.cc", registration("InNewFile"), b"InNewFile"),
        ("cc/a.cc", registration("Edited", "ATTR"), b"Edited"),
        ("acme/maths.py", "def hand_written(x): ...", b"hand_written"),
    ]
    with watching("docs") as wait_for:
        for name, text, shown in edits:
            save(workspace, name, text)
            wait_for("build/site:")
            assert any(shown in content for content in read_tree("build").values())
        os.rename("common/attrs.h", "elsewhere")
        wait_for("build/site:")
        os.rename("elsewhere", "common/attrs.h")
        wait_for("build/site:")
        workspace.run("generate", "docs", "--check")


def test_watch_does_not_go_with_check(workspace):
    workspace.project(SUB)
    assert "not both" in workspace.run("generate", "--watch", "--check", code=2).stderr
