"""Files as people really save them."""

import codecs
import inspect
import os
import sys
from pathlib import Path

import pytest

from tests.oracle import parse_op_list
from tests.support import SUB, api_def, op, read_tree, run_process

LAYER = api_def("Sub", 'summary: "Café."', "description: <<END\nOne.\n\nTwo.\nEND")
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_gives_the_same_package_as_clean_files(workspace, saved_as):
    workspace.project(SUB, LAYER, config="stubs:\n  out: here").run("generate")
    clean = read_tree("here")
    for name in ("ops.pbtxt", "layer0/defs.pbtxt", "apidefgen.yaml"):
        workspace.write(name, SAVED_AS[saved_as]((workspace.path / name).read_text("utf-8")))
    workspace.run("generate")
    assert read_tree("here") == clean


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("layer0/defs.pbtxt", LAYER.encode("utf-16"), "UTF-16"),
        ("layer0/defs.pbtxt", LAYER.encode("utf-16-be"), "UTF-16"),
        ("layer0/defs.pbtxt", LAYER.encode("latin-1"), "defs.pbtxt:3:16: error: byte 0xE9"),
        ("layer0/defs.pbtxt", f"<<<<<<< HEAD\n{LAYER}=======\n", "merge conflict"),
        ("layer0/defs.pbtxt", SUB, "is an OpList, but is given as a layer"),
        ("ops.pbtxt", LAYER, "holds ApiDefs, but is given as an OpList"),
        ("ops.pbtxt", b"\x7fELF\x02\x01\x01\x00", "apidefgen extract"),
        (
            "ops.pbtxt",
            "version https://git-lfs.github.com/spec/v1\noid sha256:0",
            "Git LFS pointer",
        ),
        ("ops.pbtxt", op("A") + op("A", "x: float") + op("A", "x: int32"), "an ops_history file"),
        ("apidefgen.yaml", "ops: é".encode("utf-16"), "UTF-16"),
        ("apidefgen.yaml", "<<<<<<< HEAD\nops: a\n", "merge conflict"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(workspace, name, content, cause):
    workspace.project(SUB, LAYER).write(name, content)
    assert cause in workspace.run("resolve", code=1).stderr


def test_a_file_beyond_the_size_limit_is_rejected(workspace):
    os.truncate(workspace.project(SUB, "#").path / "layer0/defs.pbtxt", 64 * 2**20 + 1)
    assert "larger than the limit of 64 MiB" in workspace.run("resolve", code=1).stderr


def test_a_layer_is_its_pbtxt_files_in_name_order(workspace):
    workspace.project(SUB, "")
    workspace.write("layer0/b.pbtxt", api_def("Sub", 'summary: "Last."'))
    workspace.write("layer0/a.pbtxt", api_def("Sub", 'summary: "First."'))
    workspace.write("layer0/BUILD", "not text format")
    workspace.write("layer0/._b.pbtxt", b"\0\5\x16")
    assert 'summary: "Last."' in workspace.run("resolve").stdout


def test_a_layer_folder_without_files_is_named(workspace):
    workspace.project(SUB).write("empty/README", "")
    assert "has no .pbtxt files" in workspace.run("resolve", "--layer", "empty").stderr


def test_a_missing_input_cannot_run(workspace):
    result = workspace.project(SUB).run("resolve", "--layer", "typo", code=2)
    assert "no such file or folder: typo" in result.stderr


def test_paths_with_accents_and_spaces(workspace):
    workspace.project(SUB, LAYER, at="mes opérations")
    assert (
        "Café"
        in workspace.run("explain", "Sub", "--config", "mes opérations/apidefgen.yaml").stdout
    )


def test_binary_and_text_op_lists_give_the_same(workspace):
    other = op("Other", "", "y: float", "k: list(float) = list { f: [0.1, 2] }")
    workspace.write("all.pbtxt", SUB + other)
    workspace.write("sub.pbtxt", SUB)
    workspace.write("other.pb", parse_op_list(other).SerializeToString())
    split = workspace.run("resolve", "--ops", "other.pb", "--ops", "sub.pbtxt")
    assert split.stdout == workspace.run("resolve", "--ops", "all.pbtxt").stdout


def test_fields_and_dtypes_of_a_newer_tensorflow_do_not_stop_the_run(workspace):
    newer = op("New", "x: T", "", "T: type in type: [DT_FLOAT, DT_FLOAT3]", extra="novel { a: 1 }")
    assert "`float32` or `float3`" in workspace.project(newer).package().new.__doc__


@pytest.mark.parametrize(
    ("ops", "message"),
    [
        (op("../Up"), "not a valid op name"),
        (op("A", "x: T"), "has no attr 'T'"),
        (op("A", "x: float", "", "x: int"), "declares 'x' twice"),
        (op("A", "", "", "k: integer"), "unknown attr type"),
        (op("A", "", "", "k: int = s: 'x'"), "is of type string, not of type int"),
        pytest.param(
            op("A", "", "", *(f"k{n}: int" for n in range(501))), "limit of 500", id="large"
        ),
        (op("A") + op("A", "x: float"), "defined twice"),
    ],
)
def test_an_op_that_contradicts_itself_is_an_error(workspace, ops, message):
    assert message in workspace.project(ops).run("resolve", code=1).stderr


def test_what_is_unknown_in_a_binary_op_list_is_warned_of(workspace):
    op_list = parse_op_list(op("New", "x: float"))
    op_list.op[0].MergeFromString(b"\xf8\x07\x01")  # Field 127.
    op_list.op[0].input_arg[0].type = 77
    workspace.write("ops.pb", op_list.SerializeToString())
    found = workspace.findings("lint", "--ops", "ops.pb", code=0)
    assert [each["message"] for each in found if each["rule"] == "newer-schema"] == [
        "unknown field 127 of OpDef is ignored",
        "unknown DataType 77",
    ]


@pytest.mark.parametrize(
    ("ops", "override"), [(op("Bad", "x: U"), ""), (op("Bad"), 'in_arg { name: "nope" }')]
)
@pytest.mark.parametrize(
    ("line", "config"),
    [
        ("visibility: SKIP", ""),
        ("", "exclude: Bad"),
        ("", "only: sub"),
        ('endpoint { name: "old.bad" }', "exclude: old.*"),
    ],
)
def test_an_error_in_an_op_that_is_left_out_only_warns(workspace, ops, override, line, config):
    workspace.project(SUB + ops, api_def("Bad", override)).run("generate", "stubs", code=1)
    workspace.project(SUB + ops, api_def("Bad", override, line), config=config)
    stderr = workspace.run("generate", "stubs").stderr
    assert stderr.count("warning:") == 1


def test_a_graph_name_that_python_cannot_use_needs_a_rename(workspace):
    ops = op("Detect", extra='input_arg { name: "head/boxes" type: DT_FLOAT }')
    assert "rename_to" in workspace.project(ops, "").run("generate", code=1).stderr
    workspace.project(ops, api_def("Detect", 'in_arg { name: "head/boxes" rename_to: "boxes" }'))
    assert list(inspect.signature(workspace.package().detect).parameters) == ["boxes", "name"]
    workspace.run("generate", "docs")


@pytest.mark.parametrize(
    ("endpoint", "config"),
    [("raw_ops", "stubs: {raw_ops: true}"), ("load_libraries.sub", "libraries: a.so")],
)
def test_lint_and_review_report_a_name_that_the_package_needs(workspace, endpoint, config):
    workspace.project(SUB, "", config=config).commit()
    workspace.write("layer0/defs.pbtxt", api_def("Sub", f'endpoint {{ name: "{endpoint}" }}'))
    for command in (["generate"], ["lint"], ["review", "--base", "HEAD"]):
        assert "[endpoint-collision]" in workspace.run(*command, code=1).output


@pytest.mark.timeout(60)
@pytest.mark.parametrize("name", ["layer0/pipe.pbtxt", "ops.pbtxt", "apidefgen.yaml"])
def test_an_input_that_is_not_a_regular_file_is_a_finding(workspace, name):
    workspace.project(SUB, LAYER)
    Path(name).unlink(missing_ok=True)
    os.mkfifo(name)
    (found,) = workspace.findings("lint", "--config", "apidefgen.yaml", code=1)
    assert (found["rule"], found["path"]) == ("unreadable-file", name)
    assert "not a regular file" in found["message"]


def test_an_op_list_can_come_from_a_shell_pipe(workspace):
    command = sys.executable, "-m", "apidefgen", "resolve", "--ops", "/dev/stdin"
    assert 'graph_op_name: "Sub"' in run_process(*command, input=SUB).stdout
