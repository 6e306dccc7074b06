"""Output folders: only our own files change, and a failure changes none."""

import errno
import itertools
import json
import os
import shutil
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from apidefgen.errors import RunError
from apidefgen.output import RECORD, plan_file, plan_output, read_record, staging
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
        "config": "../../../apidefgen.yaml",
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
    rejected = generated.run("generate", "stubs", "--ops", PACKAGE / "py.typed", code=2)
    assert "py.typed is an input" in rejected.stderr
    assert (PACKAGE / "py.typed").read_text() == SUB


@pytest.mark.parametrize("theirs", ["deep/er/__init__.py", "deep/er.abi3.so", "deep.py"])
@pytest.mark.parametrize("flags", [[], ["--check"]])
def test_two_modules_of_one_name_are_rejected(generated, theirs, flags):
    generated.write(PACKAGE / theirs, "")
    assert theirs in generated.run("generate", "stubs", *flags, code=2).stderr


def test_a_checkout_with_autocrlf_is_up_to_date(generated):
    generated.commit()
    generated.git("clone", "--quiet", "--config", "core.autocrlf=true", ".", "clone")
    assert b"\r\n" in ("clone" / PACKAGE / "__init__.py").read_bytes()
    generated.run("generate", "--check", "--config", "clone/apidefgen.yaml")


def test_line_ends_count_in_a_copied_file(workspace):
    workspace.project(SUB, config="stubs: {modules: mine}")
    for content in (b"a\r\n", b"a\n", b"a\r\n"):
        workspace.write("mine/words.txt", content)
        workspace.run("generate", "--check", code=1)
        workspace.run("generate")
        assert (PACKAGE / "words.txt").read_bytes() == content


def test_a_file_becomes_a_folder_and_a_file_again(tmp_path):
    for files in ({"a": b"1"}, {"a/b/c": b"2", "a/d": b"3"}, {"a/b": b"4"}, {"a": b"5"}):
        plan_output(tmp_path, files, product="test").apply()
        assert read_tree(tmp_path) == files | {RECORD: mock.ANY}
        assert read_record(tmp_path).files == files.keys()


@pytest.mark.parametrize(("theirs", "wanted"), [("a/mine", "a"), ("b", "b/c")])
def test_a_users_file_stops_a_change_between_file_and_folder(workspace, theirs, wanted):
    plan_output(workspace.path, {"a/old": b""}, product="test").apply()
    workspace.write(theirs, "mine")
    before = read_tree(".")
    with pytest.raises(RunError, match=f"{theirs} was not written by apidefgen"):
        plan_output(workspace.path, {wanted: b""}, product="test").apply()
    assert read_tree(".") == before


def test_a_single_file_is_replaced_only_if_it_has_the_marker(workspace):
    def plan(content):
        return plan_file(Path("in/ops.pyi"), content, product="stub", marker=b"# Ours.")

    for content in (b"# Ours.\n1", b"# Ours.\n2"):
        assert plan(content).apply().to_write == ["ops.pyi"]
        assert read_tree(".") == {"in/ops.pyi": content}
        assert not plan(content).is_stale
    planned = plan(b"# Ours.\n3")
    workspace.write("in/ops.pyi", "# Mine.")
    with pytest.raises(RunError, match="in the way"):
        planned.apply()
    assert read_tree(".") == {"in/ops.pyi": b"# Mine."}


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


@pytest.mark.parametrize("readme", ["", ", readme: PYPI.md"])
def test_a_readme_that_a_released_record_lists_is_kept(workspace, readme):
    workspace.project(SUB, config=f"stubs: {{out: ., distribution: {{version: '1'{readme}}}}}")
    shutil.copy(ROOT / "tests/released/records/wheel_project.json", ".apidefgen.json")
    workspace.write("README.md", "mine")
    workspace.write("PYPI.md", "other")
    workspace.run("generate", "stubs", code=None)
    workspace.project(SUB, config="stubs: {out: .}").run("generate", "stubs")
    assert Path("README.md").read_text() == "mine"
    assert not Path("pyproject.toml").exists()


@pytest.mark.parametrize("spelling", ["./nn.py", "link/nn.py", "NN.py"])
def test_another_spelling_of_a_kept_file_is_not_removed(tmp_path, spelling):
    plan_output(tmp_path, {"nn.py": b"old"}, product="test").apply()
    os.symlink(".", tmp_path / "link")
    if not (tmp_path / "NN.py").exists():  # Imitates a case-insensitive disk.
        os.link(tmp_path / "nn.py", tmp_path / "NN.py")
    for names, content in [([spelling, "nn.py"], b"old"), ([spelling], b"new")]:
        (tmp_path / RECORD).write_text(json.dumps({"format": 1, "product": "test", "files": names}))
        assert plan_output(tmp_path, {"nn.py": content}, product="test").apply().to_remove == []
        assert (tmp_path / "nn.py").read_bytes() == content
        assert read_record(tmp_path).files == {"nn.py"}


def test_another_spelling_of_an_input_is_not_removed(tmp_path):
    (tmp_path / "ops.pbtxt").write_text("mine")
    (tmp_path / RECORD).write_text('{"format": 1, "product": "test", "files": ["./ops.pbtxt"]}')
    plan_output(tmp_path, {}, product="test", inputs=[tmp_path / "ops.pbtxt"]).apply()
    assert read_tree(tmp_path) == {"ops.pbtxt": b"mine"}


def failing_move(number):
    """Patches `os.replace` so that one call fails, counting from 0."""
    calls, replace = itertools.count(), os.replace

    def replace_or_fail(*paths):
        if next(calls) == number:
            raise OSError(errno.EIO, "Input/output error")
        replace(*paths)

    return mock.patch("os.replace", replace_or_fail)


def test_a_failure_halfway_is_explained_and_the_next_run_repairs_it(generated):
    generated.project(SUB, api_def("Sub", 'endpoint { name: "other.sub" }'))
    generated.run("generate", "stubs", "--out", "clean/python")
    with failing_move(2):
        assert "files are now mixed" in generated.run("generate", "stubs", code=2).stderr
    generated.run("generate", "stubs")
    assert read_tree("build/python") == read_tree("clean/python")


NAMES = st.sampled_from(["a", "b", "in/a", "in/b", "in/deep/a"])
CONTENTS = st.sampled_from([b"", b"one", b"two"])


class OutputFolder(RuleBasedStateMachine):
    """A user and runs with random files and inputs take turns in one folder."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        #: The files that no run may change: those of the user, and all that were ever inputs.
        self.theirs = {}

    def teardown(self):
        shutil.rmtree(self.folder)

    @rule(name=NAMES, content=CONTENTS)
    def user_adds_a_file(self, name, content):
        path = self.folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            self.theirs[name] = content

    @rule(name=NAMES)
    def user_removes_a_file(self, name):
        if self.theirs.pop(name, None) is not None:
            (self.folder / name).unlink()

    @rule(
        files=st.dictionaries(NAMES, CONTENTS),
        inputs=st.sets(NAMES | st.just("in/deep"), max_size=2),
        failure=st.none() | st.integers(0, 3),
    )
    def generate(self, files, inputs, failure):
        before = read_tree(self.folder)
        before.pop(RECORD, None)
        read = {name: before[name] for name in before if {name, os.path.dirname(name)} & inputs}
        paths = [self.folder / name for name in inputs if (self.folder / name).exists()]
        try:
            with failing_move(failure):
                plan_output(self.folder, files, product="test", inputs=paths).apply()
        except RunError:
            is_blocked = any(files.get(name, each) != each for name, each in self.theirs.items())
            assert is_blocked or paths or failure is not None
            assert read.items() <= read_tree(self.folder).items()
            # A run that fails while writing may already have taken its inputs out of the record.
            recorded = getattr(read_record(self.folder), "files", ())
            self.theirs |= {name: read[name] for name in read if name not in recorded}
            return
        self.theirs |= read
        after = read_tree(self.folder)
        recorded = json.loads(after.pop(RECORD, '{"files": []}'))["files"]
        assert after == self.theirs | files
        assert set(recorded) == files.keys() - self.theirs.keys()

    @invariant()
    def no_file_that_we_did_not_write_changes(self):
        assert self.theirs.items() <= read_tree(self.folder).items()


TestOutputFolder = OutputFolder.TestCase
TestOutputFolder.settings = settings(max_examples=60, stateful_step_count=12)
