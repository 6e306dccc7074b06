"""Output folders: only our own files change, and a failure changes none."""

import errno
import json
import os
import sys
from pathlib import Path

import pytest

from apidefgen import output
from tests.support import SUB, api_def, read_tree, run_process

NESTED = api_def("Sub", 'endpoint { name: "deep.er.sub" }', 'endpoint { name: "sub" }')
PACKAGE = Path("build/python/tfops")


@pytest.fixture
def generated(workspace):
    workspace.project(SUB, NESTED).run("generate")
    return workspace


def test_unchanged_files_are_not_written(generated):
    before = (PACKAGE / "__init__.py").stat()
    assert generated.run("generate").stderr.count("0 files written") == 2
    assert (PACKAGE / "__init__.py").stat().st_ino == before.st_ino


def test_only_files_of_an_earlier_run_are_removed(generated):
    generated.write(PACKAGE / "mine.py", "")
    generated.write(PACKAGE / "deep/__pycache__/er.pyc", "")
    generated.project(SUB, "").run("generate")
    assert sorted(os.listdir(PACKAGE)) == [
        ".apidefgen.json",
        "__init__.py",
        "_runtime.py",
        "mine.py",
        "py.typed",
    ]
    assert json.loads((PACKAGE / ".apidefgen.json").read_text()) == {
        "format": 1,
        "files": ["__init__.py", "_runtime.py", "py.typed"],
    }


def test_check_finds_stale_output_and_writes_nothing(generated):
    generated.run("generate", "--check")
    before = read_tree("build")
    assert (
        "deep/er.py"
        in generated.project(SUB, "").run("generate", "stubs", "--check", code=1).stderr
    )
    assert read_tree("build") == before


@pytest.mark.parametrize(
    ("product", "theirs"), [("stubs", "out/tfops/__init__.py"), ("docs", "out/notes.txt")]
)
def test_someone_elses_files_are_never_replaced(workspace, product, theirs):
    workspace.project(SUB).write(theirs, "mine")
    workspace.run("generate", product, "--out", "out", code=2)
    assert list(read_tree("out").values()) == [b"mine"]


def test_an_input_error_leaves_the_output_whole(generated):
    before = read_tree("build")
    generated.project(SUB, "op {").run("generate", code=1)
    assert read_tree("build") == before


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (OSError(errno.ENOSPC, "No space left"), 2),
        (OSError(errno.EROFS, "Read-only"), 2),
        (KeyboardInterrupt(), 130),
    ],
)
def test_a_failure_while_writing_leaves_the_output_whole(generated, monkeypatch, error, code):
    before, opened = read_tree("build"), []

    def fail_at_the_third(*arguments):
        opened.append(arguments)
        if len(opened) == 3:
            raise error
        return open(*arguments)

    monkeypatch.setattr(output, "open", fail_at_the_third, raising=False)
    generated.project(SUB, NESTED + api_def("Sub", 'summary: "New."')).run("generate", code=code)
    assert read_tree("build") == before


def test_a_real_write_failure_leaves_the_output_whole(generated):
    before = read_tree("build")
    generated.write("layer0/long.pbtxt", api_def("Sub", f'description: "{"word " * 1000}"'))
    limited = 'ulimit -f 2; exec "$0" -B -m apidefgen generate stubs'
    assert "File too large" in run_process("bash", "-c", limited, sys.executable, code=2).stderr
    assert read_tree("build") == before


@pytest.mark.parametrize("name", ["../../../ops.pbtxt", "link/ops.pbtxt"])
def test_the_record_cannot_lead_outside(generated, name):
    os.symlink(generated.path, PACKAGE / "link")
    generated.write(PACKAGE / ".apidefgen.json", json.dumps({"format": 1, "files": [name]}))
    assert "outside the output folder" in generated.run("generate", "stubs", code=2).stderr
    assert Path("ops.pbtxt").exists()


def test_the_package_and_the_site_cannot_share_a_folder(workspace):
    workspace.project(SUB, config="stubs: {out: o}\ndocs: {out: o/tfops}").run("generate", code=2)
    assert not Path("o").exists()
