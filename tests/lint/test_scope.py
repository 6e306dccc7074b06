"""`lint PATH...`, `--only` and `--base`."""

import shutil
from pathlib import Path

import pytest

from tests.support import SUB, api_def, op

OPS = "".join(op(name, extra='summary: "Does it."') for name in ("Abs", "Add", "Cos"))
KEYWORD = 'endpoint { name: "If" }'
NO_MESSAGE = "deprecation_version: 2"


@pytest.fixture
def project(workspace):
    workspace.project(OPS, "", "")
    workspace.write("layer0/abs.pbtxt", api_def("Abs", KEYWORD))
    workspace.write("layer1/add.pbtxt", api_def("Add", NO_MESSAGE, 'endpoint { name: "math.add" }'))
    return workspace


def reported(project, *arguments, code=None):
    return [(each["op"], each["rule"]) for each in project.findings("lint", *arguments, code=code)]


@pytest.mark.parametrize(
    "arguments",
    [
        ["layer1/add.pbtxt"],
        ["./layer0/../layer1/"],
        ["--only", "Add"],
        ["--only", "math.*"],
        ["--only", "A*", "layer1"],
    ],
)
def test_paths_and_globs_choose_findings(project, arguments):
    assert reported(project, *arguments) == [("Add", "version-without-message")]


def test_only_what_is_reported_decides_the_exit_code(project):
    project.write("layer1/bad.pbtxt", api_def("Abs", "sumary: ''"))
    assert reported(project, "--strict", "--only", "Cos", code=0) == []
    assert reported(project, "--strict", "layer0/defs.pbtxt", code=0) == []
    assert (None, "unknown-field") in reported(project, "--only", "Abs", code=1)


@pytest.mark.parametrize(
    "arguments", [["layer1/add.pbtxt"], ["layer1/cos.pbtxt"], ["--only", "Add"], ["--only", "Cos"]]
)
def test_a_collision_concerns_both_parties(project, arguments):
    project.write("layer1/cos.pbtxt", api_def("Cos", 'endpoint { name: "math.add" }'))
    assert ("Cos", "endpoint-collision") in reported(project, *arguments, code=1)


@pytest.mark.parametrize("arguments", [["layer0/defs.pbtxt"], ["--only", "Cos"]])
def test_an_op_list_that_cannot_be_read_concerns_everything(project, arguments):
    project.write("ops.pbtxt", b"\xff\xfe")
    assert reported(project, *arguments, code=1) == [(None, "unreadable-file")]


def test_a_file_that_cannot_be_read_may_hold_any_op(project):
    project.write("layer1/other.pbtxt", b"\xff\xfe")
    assert reported(project, "--only", "Cos", code=1) == [(None, "unreadable-file")]


def test_only_takes_an_op_that_no_op_list_has(project):
    project.write("layer1/tan.pbtxt", api_def("Tan"))
    assert reported(project, "--only", "Tan") == [("Tan", "unknown-op")]


def test_only_reaches_beyond_the_configs_only(project):
    project.write("apidefgen.yaml", "{ops: ops.pbtxt, layers: [layer0, layer1], only: [Abs]}")
    assert reported(project, "--only", "Add") == [("Add", "version-without-message")]


def test_a_path_leads_to_its_project(workspace):
    workspace.project(OPS, api_def("Abs", KEYWORD), at="inner")
    assert reported(workspace, "inner/layer0/defs.pbtxt") == [("Abs", "respelt-name")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["layer1/notes.txt"], "none of the project's inputs"),
        (["layer1/gone.pbtxt"], "does not exist"),
        (["--only", "Coss"], "did you mean 'Cos'"),
        (["--base", "nowhere"], "nowhere"),
        (["--only", "Cos", "--baseline", "known.json", "--write-baseline"], "cannot be used with"),
        (["--unsafe-fixes"], "needs --fix"),
    ],
)
def test_what_names_nothing_does_not_pass(project, arguments, cause):
    project.write("layer1/notes.txt", "")
    project.commit()
    assert cause in project.run("lint", *arguments, code=2).stderr


def test_base_reports_what_a_change_brings(project):
    project.commit()
    assert reported(project, "--base", "HEAD", "--strict", code=0) == []
    Path("layer0/abs.pbtxt").unlink()
    project.write("layer0/moved.pbtxt", "\n\n" + api_def("Abs", NO_MESSAGE, KEYWORD))
    assert reported(project, "--base", "HEAD") == [("Abs", "version-without-message")]


def test_base_reports_what_a_change_causes_in_another_file(project):
    project.commit()
    project.write("layer0/add.pbtxt", api_def("Add", 'endpoint { name: "math.add" }'))
    (found,) = project.findings("lint", "--base", "HEAD")
    assert (found["rule"], found["path"]) == ("redundant-override", "layer1/add.pbtxt")
    project.run("lint", "--base", "HEAD", "--fix")
    assert Path("layer1/add.pbtxt").read_text() == api_def("Add", NO_MESSAGE)


def test_base_tells_a_new_finding_from_an_old_one_that_is_alike(project):
    old, new = "Old (a)[https://example.org/a]", "New (b)[https://example.org/b]"
    project.write("layer0/cos.pbtxt", api_def("Cos", f"description: <<END\n{old}\nEND"))
    project.commit()
    project.write("layer0/cos.pbtxt", api_def("Cos", f"description: <<END\n{new}\n\n{old}\nEND"))
    assert [each["line"] for each in project.findings("lint", "--base", "HEAD")] == [4]


def test_base_is_where_the_branch_began(project):
    project.commit()
    project.git("branch", "topic")
    project.write("layer0/abs.pbtxt", "")
    project.commit()
    project.git("switch", "--quiet", "topic")
    assert reported(project, "--base", "main") == []


def test_three_edits_to_the_corpus_give_three_findings(workspace, corpus):
    shutil.copyfile(corpus.ops, "ops.pbtxt")
    for name in ("base_api", "python_api"):
        shutil.copytree(corpus.layer(name), name, copy_function=shutil.copyfile)
        Path(name).chmod(0o755)
    workspace.write("apidefgen.yaml", "{ops: ops.pbtxt, layers: [base_api, python_api]}")
    workspace.commit()
    edits = {"Acosh": 'in_arg { name: "y" }', "Asinh": KEYWORD, "Atanh": NO_MESSAGE}
    for name, line in edits.items():
        workspace.write(f"python_api/api_def_{name}.pbtxt", api_def(name, line))
    assert reported(workspace, "--base", "HEAD", code=1) == [
        ("Acosh", "unknown-arg"),
        ("Asinh", "respelt-name"),
        ("Atanh", "version-without-message"),
    ]


@pytest.mark.parametrize("command", ["lint", "review"])
def test_a_base_that_names_a_tag_and_a_branch_is_rejected(workspace, command):
    workspace.project(SUB, "").commit()
    workspace.git("tag", "main")
    workspace.commit()
    for base in ("main", "main~0"):
        error = workspace.run(command, "--base", base, code=2).stderr
        assert "refs/heads/main or refs/tags/main" in error
    workspace.run(command, "--base", "refs/heads/main")
