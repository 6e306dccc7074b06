"""Review of C++ edits that change an op from outside its registration, and of those that do not."""

import pytest

from tests.review.test_op_sources import CONFIGS, LISTED, SCALE, SHIFT, found, start, with_attr

UNREVIEWED = {("unreviewed-registration", "Scale")}
VARYING = SCALE.replace(";", '\n#ifdef A\n.Attr("n: int")\n#endif\n;')
USES_MAKE = "std::string Make(int n);\n" + SCALE.replace('"x: float"', "Make(1)")


def replace_in(workspace, path, old, new):
    text = (workspace.path / path).read_text()
    assert old in text
    workspace.write(path, text.replace(old, new))


@pytest.mark.parametrize(
    "constant", ["enum { kA, kN = 1 };", "enum E : int { kN = 1 };", "const int kA = 0, kN = 1;"]
)
def test_an_edit_to_a_constant_that_cannot_be_read_fails(workspace, constant):
    start(workspace, "op_sources: cc", constant + with_attr(SCALE, 'StrCat("n: int = ", kN)'))
    replace_in(workspace, "cc/ops.cc", "kN = 1", "kN = 2")
    assert set(found(workspace, code=1)) == UNREVIEWED


@CONFIGS
def test_the_callers_of_a_registering_function_count(workspace, config):
    function = "bool Register(const char* name) {\n" + SCALE.replace('"Scale"', "name") + "}\n"
    call = 'static bool shift = Register("Shift");\n'
    start(workspace, config, function + 'static bool scale = Register("Scale");\n' + call)
    replace_in(workspace, "cc/ops.cc", call, "")
    assert set(found(workspace, code=1)) == {("unreviewed-registration", "ops.cc")}


@CONFIGS
@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        (f"/*1*/\n{SCALE}/*2*/\n", f"/*1*/\n{SCALE}", f"#ifdef GPU\n{SCALE}#endif\n"),
        (f"#define ON 1\n#if ON\n{SCALE}#endif\n", "ON 1", "ON 0"),
        (f"#define ON\n#ifdef ON\n{SCALE}#endif\n", "#define ON", ""),
        (f"#if V > 1\n#else\n{SCALE}#endif\n", "V > 1", "V > 0"),
        (VARYING, "ifdef", "ifndef"),
        (
            '#ifdef A\n#define X "x: float"\n#else\n#define X "x: half"\n#endif\n'
            + SCALE.replace('"x: float"', "X"),
            "ifdef",
            "ifndef",
        ),
    ],
)
def test_an_edit_to_a_condition_fails(workspace, config, before, old, new):
    start(workspace, config, before + SHIFT)
    replace_in(workspace, "cc/ops.cc", old, new)
    assert set(found(workspace, code=1)) == UNREVIEWED


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"#ifdef A\n{SCALE}#endif\n", SCALE),
        (VARYING, VARYING.replace(";", ".SetShapeFn([] {\n#ifdef B\nf();\n#endif\n});")),
        (f"#ifdef A\n{SCALE}#endif\n", f"#if defined(A)\n{SCALE}#endif\n"),
        (SCALE, f"#ifndef OPS_H_\n#define OPS_H_\n{SCALE}#endif\n"),
        (SCALE, SCALE.replace(";", ".SetShapeFn([] {\n#ifdef A\nf();\n#endif\n});")),
    ],
)
def test_conditions_that_cannot_remove_an_op_pass(workspace, before, after):
    start(workspace, "op_sources: cc", before + SHIFT)
    workspace.write("cc/ops.cc", after + SHIFT)
    assert found(workspace, code=0) == []


def test_an_op_that_leaves_op_sources_is_still_judged(workspace):
    start(workspace, "op_sources: cc\nops: ops.pbtxt")
    workspace.write("cc/ops.cc", SHIFT)
    workspace.write("gpu/scale.cc", SCALE)
    assert found(workspace, code=0) == []
    workspace.write("gpu/scale.cc", with_attr(SCALE))
    assert found(workspace, code=1) == [("required-parameter-added", "Scale")]


@CONFIGS
def test_an_example_with_the_same_name_is_not_the_op(workspace, config):
    workspace.write("examples/demo.cc", with_attr(SCALE, '"demo: int"'))
    start(workspace, config)
    replace_in(workspace, "examples/demo.cc", "demo: int", "demo: float")
    assert found(workspace, code=0) == []
    workspace.write("cc/ops.cc", with_attr(SCALE) + SHIFT)
    assert found(workspace, code=1) == [("required-parameter-added", "Scale")]
    workspace.write("cc/ops.cc", SHIFT)
    assert found(workspace, code=1) == [("op-removed", "Scale")]


def test_an_op_list_that_drops_an_unreadable_op_does_not_hide_it(workspace):
    start(workspace, "op_sources: cc\nops: ops.pbtxt")
    workspace.write("cc/ops.cc", USES_MAKE + SHIFT)
    workspace.write("ops.pbtxt", LISTED.replace("Scale", "Shift"))
    assert set(found(workspace, code=1)) == UNREVIEWED


def test_a_loop_over_other_ops_is_not_the_projects(workspace):
    loop = 'void f() { for (auto n : {"Blur"}) REGISTER_OP(n).Input("x: float"); }\n'
    workspace.write("vendor/loop.cc", loop)
    start(workspace, "ops: ops.pbtxt", SHIFT)
    replace_in(workspace, "vendor/loop.cc", "float", "int32")
    assert found(workspace, code=0) == []


def test_extract_check_knows_which_ops_a_list_may_have_or_lack(workspace):
    workspace.write("tpu/shift.cc", SHIFT)
    optional = f"#ifdef MKL\n{SCALE.replace('Scale', 'Blur')}#endif\n"
    start(workspace, "op_sources: cc\nops: ops.pbtxt", SCALE + optional)
    assert "matches the C++. It lacks Blur," in workspace.run("extract", "--check").stderr
    workspace.write("tpu/shift.cc", "")
    assert "differs from the C++ in Shift:" in workspace.run("extract", "--check", code=1).stderr
    workspace.write("cc/ops.cc", f"{SHIFT}#ifdef MKL\n{SCALE}{optional.partition('MKL')[2]}")
    assert "differs from the C++ in Blur:" in workspace.run("extract", "--check", code=1).stderr
