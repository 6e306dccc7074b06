"""Review of edits to C++ that a registration uses from other files."""

import shutil

import pytest

from tests.review.test_indirect_cpp_edits import UNREVIEWED, USES_MAKE, replace_in
from tests.review.test_op_sources import CONFIGS, SCALE, SHIFT, found, start, with_attr

MAKE = 'std::string Make(int n) {\n  return n ? "x: float" : "x: half";\n}\n'


@CONFIGS
def test_an_edit_to_a_helper_in_another_file_fails(workspace, config):
    workspace.write("util/specs.cc", MAKE + "int Other() { return 1; }\n")
    workspace.write("util/private.cc", "static " + MAKE)
    start(workspace, config, USES_MAKE + SHIFT)
    shutil.copytree(workspace.path, before := workspace.path.with_suffix(".before"))
    replace_in(workspace, "util/specs.cc", "return 1", "return 2")
    replace_in(workspace, "util/private.cc", "float", "int32")
    assert found(workspace, code=0) == []
    replace_in(workspace, "util/specs.cc", "float", "int32")
    assert set(found(workspace, code=1)) == UNREVIEWED
    assert set(found(workspace, "--base-dir", before, code=1)) == UNREVIEWED
    assert "util/specs.cc:1:" in workspace.run("review", "--base", "main", code=1).stdout


@pytest.mark.parametrize("edited", ["util/dtype.cc", "util/prefix.h"])
def test_a_helpers_own_dependencies_count(workspace, edited):
    helper = '#include "prefix.h"\nstd::string Make(int n) { return kPrefix + Dtype(n); }\n'
    workspace.write("util/specs.cc", helper)
    workspace.write("util/prefix.h", 'const char kPrefix[] = "x: ";\nstd::string Dtype(int);\n')
    workspace.write("util/dtype.cc", 'std::string Dtype(int n) { return "x"; }\n')
    start(workspace, "op_sources: cc", USES_MAKE + SHIFT)
    replace_in(workspace, edited, '"x', '"y')
    assert set(found(workspace, code=1)) == UNREVIEWED


@CONFIGS
def test_a_macro_in_a_header_that_is_not_found_counts(workspace, config):
    workspace.write("api/public/specs.h", '#define X "x: float"\n')
    start(workspace, config, '#include "specs.h"\n' + SCALE.replace('"x: float"', "X") + SHIFT)
    replace_in(workspace, "api/public/specs.h", "float", "int32")
    assert {op for _, op in found(workspace, code=1)} == {"Scale"}


@CONFIGS
def test_an_edit_to_one_of_tensorflows_helpers_fails(workspace, config):
    helper = "string GetPaddingAttrString() { return \"padding: {'SAME', 'VALID'}\"; }\n"
    workspace.write("util/padding.cc", helper)
    start(workspace, config, with_attr(SCALE, "GetPaddingAttrString()") + SHIFT)
    replace_in(workspace, "util/padding.cc", "string Get", "std::string Get")
    assert found(workspace, code=0) == []
    replace_in(workspace, "util/padding.cc", "'SAME', ", "")
    assert set(found(workspace, code=1)) == UNREVIEWED


@CONFIGS
def test_a_constant_behind_a_registering_macro_counts(workspace, config):
    workspace.write("cc/dtypes.h", '#define X "x: float"\n')
    macro = '#define OP(name) \\\n  REGISTER_OP(name).Input(X).Output("y: float")\n'
    workspace.write("cc/macros.h", macro)
    workspace.write("cc/common.h", '#include "dtypes.h"\n#include "macros.h"\n')
    workspace.write("cc/shift.cc", SHIFT)
    start(workspace, config, '#include "common.h"\nOP("Scale");\n')
    replace_in(workspace, "cc/dtypes.h", "float", "int32")
    assert found(workspace, code=1) == [("parameter-retyped", "Scale")]
