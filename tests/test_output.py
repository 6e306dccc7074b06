"""Output folders: only our own files change, and a failure changes none."""

import errno
import json
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from apidefgen.output import plan_output, replace_files, staging
from tests.support import ROOT, SUB, api_def, read_tree, run_process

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
        "product": "package",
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

    monkeypatch.setattr(staging, "open", fail_at_the_third, raising=False)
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


@pytest.mark.parametrize(
    ("product", "out"), [("docs", PACKAGE), ("docs", PACKAGE / "deep"), ("stubs", "build/docs")]
)
def test_one_product_never_takes_the_folder_of_another(generated, product, out):
    generated.run("generate", "docs", "--out", "build/docs/tfops")
    before = read_tree("build")
    generated.run("generate", product, "--out", out, code=2)
    assert read_tree("build") == before


@pytest.mark.parametrize("given", [PACKAGE / "_libraries/my.so", "link.so"])
def test_a_copied_library_that_becomes_the_input_is_kept(generated, given):
    generated.write("my.so", b"\0code")
    generated.run("generate", "stubs", "--library", "my.so")
    os.remove("my.so")
    os.symlink(PACKAGE / "_libraries/my.so", "link.so")
    generated.run("generate", "stubs", "--library", given)
    generated.run("generate", "stubs", "--library", given, "--check")
    generated.run("generate", "stubs")
    assert (PACKAGE / "_libraries/my.so").read_bytes() == b"\0code"


def test_an_input_is_never_replaced(generated):
    generated.write(PACKAGE / "py.typed", SUB)
    refused = generated.run("generate", "stubs", "--ops", PACKAGE / "py.typed", code=2)
    assert "py.typed is an input" in refused.stderr
    assert (PACKAGE / "py.typed").read_text() == SUB


@pytest.mark.parametrize("theirs", ["deep/er/__init__.py", "deep/er.abi3.so", "deep.py"])
@pytest.mark.parametrize("flags", [[], ["--check"]])
def test_two_modules_of_one_name_are_refused(generated, theirs, flags):
    generated.write(PACKAGE / theirs, "")
    assert theirs in generated.run("generate", "stubs", *flags, code=2).stderr


def test_a_checkout_with_autocrlf_is_up_to_date(generated):
    generated.commit()
    generated.git("clone", "--quiet", "--config", "core.autocrlf=true", ".", "clone")
    assert b"\r\n" in ("clone" / PACKAGE / "__init__.py").read_bytes()
    generated.run("generate", "--check", "--config", "clone/apidefgen.yaml")


def test_line_ends_count_in_a_binary(tmp_path):
    plan_output(tmp_path, {"a": b"\0\r\n"}, product="test").apply()
    assert plan_output(tmp_path, {"a": b"\0\n"}, product="test").is_stale


KILLED_AT_A_MOVE = """
import os, signal, sys
from apidefgen.cli import main

moves, replace = iter(range(int(sys.argv.pop(1)))), os.replace
def replace_or_die(*paths):
    if next(moves, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*paths)
os.replace = replace_or_die
main()
"""


@pytest.mark.parametrize(("product", "moves"), [("docs", 0), ("docs", 3), ("stubs", 2)])
def test_the_run_after_a_killed_first_run_succeeds_and_clears_up(workspace, product, moves):
    workspace.project(SUB, NESTED).run("generate", product, "--out", "clean")
    command = ["generate", product, "--out", "out"]
    run_process(sys.executable, "-c", KILLED_AT_A_MOVE, moves, *command, code=-signal.SIGKILL)
    workspace.run(*command)
    assert read_tree("out") == read_tree("clean")


def test_what_a_killed_run_left_beside_a_single_file_is_cleared(tmp_path):
    staging.stage(tmp_path, {tmp_path / "a": b"old", tmp_path / "b": b"old"})
    replace_files({tmp_path / "a": b"new"})
    assert read_tree(tmp_path) == {"a": b"new"}


def test_first_runs_at_once_leave_one_whole_output(tmp_path):
    generations = [{f"in/{n + shift}": b"%d" % shift for n in range(50)} for shift in range(4)]
    plans = [plan_output(tmp_path / "out", files, product="test") for files in generations]
    with ThreadPoolExecutor(len(plans)) as pool:
        list(pool.map(lambda plan: plan.apply(), plans))
    found = read_tree(tmp_path / "out")
    assert json.loads(found.pop(".apidefgen.json"))["files"] == sorted(found)
    assert found in generations


@pytest.mark.parametrize(
    "record",
    [
        "[" * 100_000,
        '{"format": 2, "files": []}',
        '{"format": 1, "files": [1]}',
        r'{"format": 1, "files": ["a\u0000/b"]}',
        r'{"format": 1, "files": ["\ud800/b"]}',
    ],
    ids=["nested", "newer", "number", "nul", "surrogate"],
)
def test_a_damaged_record_is_named(generated, record):
    generated.write(PACKAGE / ".apidefgen.json", record)
    assert ".apidefgen.json is damaged" in generated.run("generate", "stubs", code=2).stderr


def test_records_of_version_0_1_0_keep_their_meaning(workspace):
    workspace.project(SUB)
    for folder, name in [(PACKAGE, "package"), (Path("build/site"), "site")]:
        record = (ROOT / f"tests/released/records/{name}.json").read_text()
        workspace.write(folder / ".apidefgen.json", record)
        for file_name in json.loads(record)["files"]:
            workspace.write(folder / file_name, "old")
    workspace.run("generate", "docs", "--out", PACKAGE, code=2)
    workspace.run("generate")
    assert not (PACKAGE / "deep").exists()
    assert b"old" not in read_tree("build").values()
