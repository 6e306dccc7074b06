"""Review of changes to the C++ that registers ops."""

import shutil

import pytest

from tests.support import api_def, op

SCALE = 'REGISTER_OP("Scale")\n    .Input("x: float")\n    .Output("y: float");\n'
SHIFT = SCALE.replace("Scale", "Shift")
LISTED = op("Scale", "x: float", "y: float") + op("Shift", "x: float", "y: float")
LOOP = (
    'const char* kNames[] = {"Scale"};\n'
    'void f() { for (auto n : kNames) REGISTER_OP(n).Input("x: float").Output("y: float"); }\n'
)


def with_attr(source, spec='"factor: float"'):
    return source.replace(";", f"\n    .Attr({spec});", 1)


def found(workspace, *flags, code):
    findings = workspace.findings("review", *(flags or ("--base", "main")), code=code)
    return [(each["rule"], each["op"]) for each in findings if each["rule"] != "op-uncovered"]


def start(workspace, config, source=SCALE + SHIFT):
    workspace.write("apidefgen.yaml", config)
    workspace.write("ops.pbtxt", LISTED)
    workspace.write("cc/ops.cc", source)
    workspace.commit()


CONFIGS = pytest.mark.parametrize(
    "config", ["op_sources: cc", "op_sources: cc\nops: ops.pbtxt", "ops: ops.pbtxt"]
)


@CONFIGS
def test_an_edit_is_judged_at_its_line_although_the_op_list_is_stale(workspace, config):
    start(workspace, config)
    shutil.copytree(workspace.path, before := workspace.path.with_suffix(".before"))
    workspace.write("cc/ops.cc", with_attr(SCALE) + SHIFT)
    expected = [("required-parameter-added", "Scale")]
    assert found(workspace, code=1) == expected
    assert found(workspace, "--base-dir", before, code=1) == expected
    annotations = workspace.run("review", "--base", "main", "--format", "github", code=1).stdout
    assert "file=cc/ops.cc,line=4," in annotations
    workspace.commit()
    assert found(workspace, "--base", "HEAD~", "--head", "HEAD", code=1) == expected


@CONFIGS
def test_ops_are_added_removed_and_moved(workspace, config):
    start(workspace, config)
    workspace.write("cc/ops.cc", SCALE)
    assert found(workspace, code=1) == [("op-removed", "Shift")]
    workspace.write("cc/shift.cc", SHIFT)
    assert found(workspace, code=0) == []
    workspace.write("cc/new.cc", SCALE.replace("Scale", "Blur"))
    assert found(workspace, code=0) == [("op-added", "Blur")]


@CONFIGS
def test_an_edit_to_a_header_is_judged(workspace, config):
    workspace.write("include/specs.h", '#define X "x: float"\n#define OP(n) REGISTER_OP(n)')
    source = '#include "specs.h"\n' + SCALE.replace('"x: float"', "X").replace("REGISTER_", "")
    workspace.write("cc/shift.cc", SHIFT)
    start(workspace, config, source)
    workspace.write("include/specs.h", '#define X "x: int32"\n#define OP(n) REGISTER_OP(n)')
    assert found(workspace, code=1) == [("parameter-retyped", "Scale")]


def test_an_api_def_may_describe_an_attr_that_only_the_source_has_yet(workspace):
    workspace.write("layer/defs.pbtxt", api_def("Scale"))
    start(workspace, "ops: ops.pbtxt\nlayers: layer")
    workspace.write("cc/ops.cc", with_attr(SCALE, '"n: int = 1"') + SHIFT)
    workspace.write("layer/defs.pbtxt", api_def("Scale", 'attr { name: "n" description: "N." }'))
    report = workspace.run("review", "--base", "main").stdout
    assert "The OpList does not show the edit to 1 op" in report
    assert "No changes" not in report


def test_other_code_is_not_the_projects(workspace):
    workspace.write("vendor/other.cc", SCALE.replace("Scale", "Other"))
    workspace.write("cc/copy.cc", SHIFT)
    start(workspace, "ops: ops.pbtxt")
    workspace.write("vendor/other.cc", with_attr(SCALE.replace("Scale", "Other")))
    workspace.write("env/lib/site-packages/acme/ops.h", with_attr(SCALE))
    workspace.write("cc/ops_test.cc", with_attr(SCALE))
    workspace.write("cc/copy.cc", "// Shift is still registered in ops.cc.")
    assert "No changes" in workspace.run("review", "--base", "main").stdout


def test_a_registration_outside_op_sources_is_mentioned(workspace):
    start(workspace, "op_sources: cc")
    workspace.write("gpu/ops.cc", SCALE.replace("Scale", "Blur"))
    assert "gpu/ops.cc are not reviewed" in workspace.run("review", "--base", "main").stdout


@CONFIGS
@pytest.mark.parametrize(
    ("before", "old", "new", "name", "line"),
    [
        (LOOP, '"Scale"}', '"Scale2"}', "ops.cc", 2),
        (LOOP, "x: float", "x: int32", "ops.cc", 2),
        (with_attr(SCALE, "Make(1)"), "Make(1)", "Make(2)", "Scale", 1),
        (SCALE, '"x: float"', "Make()", "Scale", 1),
    ],
)
def test_an_edit_that_cannot_be_read_fails(workspace, config, before, old, new, name, line):
    start(workspace, config, before + SHIFT)
    workspace.write("cc/ops.cc", before.replace(old, new) + SHIFT)
    assert set(found(workspace, code=1)) == {("unreviewed-registration", name)}
    assert f"cc/ops.cc:{line}:" in workspace.run("review", "--base", "main", code=1).stdout
    entry = f"{{rule: unreviewed-registration, op: {name}, reason: Checked.}}"
    workspace.write("apidefgen.yaml", f"{config}\nreview: {{accept: [{entry}]}}")
    workspace.run("review", "--base", "main")


def test_an_unreadable_registration_passes_if_it_is_unchanged_or_the_op_list_shows_it(workspace):
    unreadable = SCALE.replace('"x: float"', "Make(1)")
    start(workspace, "op_sources: cc\nops: ops.pbtxt", unreadable + SHIFT)
    workspace.write("cc/ops.cc", "// Moved.\n" + SHIFT + unreadable.replace(";", ".SetShapeFn(f);"))
    assert found(workspace, code=0) == []
    workspace.write("cc/ops.cc", unreadable.replace("1", "2") + SHIFT)
    workspace.write("ops.pbtxt", LISTED.replace("DT_FLOAT", "DT_INT32", 1))
    assert found(workspace, code=1) == [("parameter-retyped", "Scale")]


def test_another_releases_dtypes_are_not_a_change(workspace):
    workspace.write("cc/ops.cc", 'REGISTER_OP("A").Input("x: T").Attr("T: numbertype");')
    workspace.write("apidefgen.yaml", "op_sources: cc\nruntime: '2.8'")
    workspace.run("extract", "--out", "ops.pbtxt")
    workspace.commit()
    workspace.write("apidefgen.yaml", "op_sources: cc")
    assert found(workspace, code=0) == []
    workspace.commit()
    workspace.write("apidefgen.yaml", "ops: ops.pbtxt")
    assert found(workspace, code=0) == []
    workspace.commit()
    workspace.write("apidefgen.yaml", "op_sources: cc")
    assert found(workspace, code=0) == []


def test_a_base_without_a_config_is_read_where_it_had_its_files(workspace):
    workspace.write("ops/scale.cc", SCALE)
    workspace.write("old/shift.cc", SHIFT)
    workspace.write("left_out/other.cc", SCALE.replace("Scale", "Other"))
    workspace.commit()
    workspace.git("rm", "-r", "ops", "old")
    workspace.write("src/cc/all.cc", "// Rewritten.\n" * 50 + SCALE)
    workspace.write("apidefgen.yaml", "op_sources: src/cc")
    assert found(workspace, code=1) == [("op-removed", "Shift")]


def test_two_revisions_from_before_the_config_are_read_with_the_work_trees(workspace):
    workspace.write("old/ops.cc", SCALE + SHIFT)
    workspace.commit()
    workspace.write("old/ops.cc", SCALE)
    workspace.commit()
    workspace.git("mv", "old", "cc")
    workspace.commit()
    workspace.run("init")
    flags = "--base", "HEAD~2", "--head", "HEAD~1"
    assert found(workspace, *flags, code=1) == [("op-removed", "Shift")]
