"""What the reader makes of C++ as people write it."""

import codecs
import re
import sys

import pytest

from tests.load.registrations.support import read
from tests.support import op, run_process

PLAIN = 'REGISTER_OP("Scale").Input("x: T").Attr("T: {float, int32}");\n'
ATTR = '.Attr("T: {float, int32}");\n'


def with_input(argument, before=""):
    return f'{before}\nREGISTER_OP("Scale").Input({argument}){ATTR}'


SAME_OP = {
    "system op": PLAIN.replace("REGISTER_OP", "REGISTER_SYSTEM_OP"),
    "adjacent and raw strings": with_input('"x" /* ) */ R"a(: T)a" // "\n'),
    "escapes": with_input('"\\x78:\\\n\\040T"'),
    "comments": f'// REGISTER_OP("A");\n/* REGISTER_OP("B"); */ auto s = "REGISTER_OP(";{PLAIN}',
    "continued comment": f'// \\\nREGISTER_OP("A");\n{PLAIN}',
    "characters and numbers": f"char a = '\"'; int b = 1'000; char c = '\\'';\n{PLAIN}",
    "shape function": PLAIN.replace(";", ".SetShapeFn([](C* c) { f(\";\", ')'); return {}; });"),
    "internal op": f'REGISTER_OP("_Fused").Attr(Unknown());{PLAIN}',
    "constant": with_input("kX", 'namespace { constexpr char kX[] = "x: T"; }'),
    "constructed constant": with_input("kX.c_str()", 'static const std::string kX{"x: T"};'),
    "qualified constant": with_input(
        "a::kX", 'namespace a { const char* kX = "x: T"; } namespace b { const char* kX = ""; }'
    ),
    "member constant": with_input("A::kX", 'struct A { static constexpr auto kX = "x: T"; };'),
    "local of another function": with_input(
        "kX", 'void f() { const char* kX = "y: T"; } const char* kX = "x: T";'
    ),
    "function": with_input("X()", 'inline std::string X() { return std::string("x") + ": T"; }'),
    "method macro": f'#define UNARY() \\\n  Input("x: T")\nREGISTER_OP("Scale").UNARY(){ATTR}',
    "string macro": with_input("ARG(x)", '#define TYPE "T"\n#define ARG(n) #n ": " TYPE'),
    "registering macro": (
        "#define STR(x) #x\n#define OP(a, b, ...) REGISTER_OP(STR(a##b)).Input(__VA_ARGS__)\n"
        f'#define ALIAS OP\nALIAS(Sca, le, "x: T"){ATTR}'
    ),
    "redefined macro": with_input("X", '#define X "y: T"\n#undef X\n#define X "x: T"'),
    "another meaning": f"{PLAIN}#undef REGISTER_OP\n#define REGISTER_OP(T) f<T>\nREGISTER_OP(int);",
    "if 0": f'#if 0\nit\'s REGISTER_OP("A");\n#if X\n#endif\n#else\n{PLAIN}#endif',
    "if 1": f'#if 1\n{PLAIN}#else\nREGISTER_OP("A");\n#endif',
    "one branch": f"#ifdef GPU\n{PLAIN}#endif",
    "branches that agree": f"#if A\n{PLAIN}#elif B\n{PLAIN}#else\n#endif",
    "macro of its branch": (
        f'#if A\n#define X "y: T"\n#else\n#define X "x: T"\n{with_input("X")}#endif'
    ),
    "if in a shape function": PLAIN.replace(
        ";", ".SetShapeFn([] {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}});"
    ),
    "in a function": f"void Register() {{ {PLAIN} }}",
    "crlf and bom": codecs.BOM_UTF8
    + with_input("X", '#define X \\\n"x: T"').encode().replace(b"\n", b"\r\n"),
    "latin-1 comment": f"// Café\n{PLAIN}".encode("latin-1"),
}


@pytest.mark.parametrize("case", SAME_OP)
def test_reads_the_same_op(case):
    registry = read(SAME_OP[case])
    assert registry.diagnostics == ()
    assert registry.ops == read(PLAIN).ops
    assert list(registry.ops) == ["Scale"]


BRANCHES = '#ifdef A\n#define X "x: T"\n#else\n#define X "y: T"\n#endif'
DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
UNREADABLE = {
    "unknown function": (with_input("Make()"), "Scale", "'Make' is not defined"),
    "function with logic": (
        with_input("X()", 'string X() { if (a) return "x: T"; return "y: T"; }'),
        "Scale",
        "neither a constant",
    ),
    "variable": (with_input("x", 'string x = "x: T";'), "Scale", "neither a constant"),
    "parameter": (
        'const char* x = "x: T"; void f(string x) { REGISTER_OP("Scale").Input(x); }',
        "Scale",
        "when a function runs",
    ),
    "loop": ("void f() { for (auto n : names) REGISTER_OP(n); }", None, "when a function runs"),
    "unknown macro": ('REGISTER_OP("Scale").UNARY();', "Scale", "'UNARY' is not a known method"),
    "unknown caller": ("#define R(T) REGISTER_OP(#T);\nTF_CALL_ALL(R)", None, "an unknown macro"),
    "branches that disagree": (
        f"#if A\n{PLAIN}#else\n{PLAIN.replace('x:', 'y:')}#endif",
        "Scale",
        "two different definitions",
    ),
    "optional call": (
        'REGISTER_OP("Scale")\n#if A\n.Attr("a: int")\n#endif\n;',
        "Scale",
        "depends on an '#if'",
    ),
    "macro of two branches": (with_input("X", BRANCHES), "Scale", "depends on an '#if'"),
    "constant of two branches": (
        with_input(
            "kX", '#if A\nconst char* kX = "x: T";\n#else\nconst char* kX = "y: T";\n#endif'
        ),
        "Scale",
        "more than one way",
    ),
    "half typed": ('REGISTER_OP("Scale").Input("x: T)\n', "Scale", "a complete call"),
    "C API": ('void f() { auto* b = TF_NewOpDefinitionBuilder("Scale"); }', "Scale", "the C API"),
    "latin-1": (PLAIN.replace(";", '.Doc("Café");').encode("latin-1"), "Scale", "not saved as"),
    "endless constant": (with_input("kX", "const string kX = kX + kX;"), "Scale", "200 parts"),
    "endless macros": (f"{DOUBLING}M40 {PLAIN}", None, "the limit of 1,000,000 tokens"),
    "many branches": (
        'REGISTER_OP("Scale")' + "\n#if A\n.SetIsStateful()\n#endif\n" * 40 + ";",
        "Scale",
        "too many '#if's",
    ),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_what_is_not_certain_is_reported_and_not_guessed(case):
    text, name, reason = UNREADABLE[case]
    registry = read(text)
    (finding,) = registry.diagnostics
    assert (finding.rule, finding.op) == ("unreadable-registration", name)
    assert reason in finding.message
    assert registry.ops == {}


@pytest.mark.parametrize(
    ("call", "marked", "message"),
    [
        ('Attr("T: {float, flaot}")', "flaot", "unknown dtype 'flaot'"),
        ('Attr("s: {\\"a\\"} = " "b")', 'b")', "expected a string in quotes"),
        ('Attr("n: int >= 2 = 1")', '"n:', "below the minimum of 2"),
        ('Input("x: T")', 'T")', "'T' is neither a dtype nor an attr"),
        ('Doc(R"(\nSummary.\n\nNote: this\n)")', "Note", "the doc describes 'Note'"),
        ('Input("x: float").Output("x: int32")', '"x: int32', "same name as an input"),
        ("SetShapeFn(a) .SetShapeFn(b)", "SetShapeFn(b)", "called twice"),
    ],
)
def test_an_invalid_spec_is_an_error_at_its_line_and_column(call, marked, message):
    text = f'REGISTER_OP("Bad")\n  .{call};\n{PLAIN}'
    registry = read(text)
    (error,) = registry.diagnostics
    assert (error.rule, error.op, error.location.offset) == (
        "invalid-op",
        "Bad",
        text.index(marked),
    )
    assert message in error.message
    assert list(registry.ops) == ["Scale"]


def test_an_op_is_located_where_its_macro_is_used():
    header = '#define NAME(n) "Acme>" #n\n#define OP(n) REGISTER_OP(NAME(n))'
    ops = read('#include "a.h"\nREGISTER_OP(NAME(A));\n\nOP(B);', {"a.h": header}).ops
    assert [str(each.location) for each in ops.values()] == ["ops.cc:2:1", "ops.cc:4:1"]


def test_a_file_in_utf_16_is_an_error():
    assert [found.rule for found in read(PLAIN.encode("utf-16")).diagnostics] == ["unreadable-file"]


def test_an_op_knows_whether_it_has_a_shape_function():
    assert read(PLAIN).ops["Scale"].has_shape_function is False
    assert read(SAME_OP["shape function"]).ops["Scale"].has_shape_function is True


SHIM_HEADER = """
#pragma once
namespace acme {
template <tflite::shim::Runtime Rt, typename T = int>
class ScaleOp : public tflite::shim::OpKernelShim<ScaleOp, Rt, T> {
 private:
  enum Inputs { kX = 0 };
  static const char kName[];
 public:
  ScaleOp() = default;
  static constexpr char kOpName[] = "Scale";
  static constexpr char kDoc[] = R"doc(
Scales.)doc";
  static const char* OpName() { return kOpName; }
  static std::vector<std::string> Attrs();
  static std::vector<std::string> Inputs() { return {"x: T",}; }
  static std::vector<std::string> Outputs() { return {}; }
};
class Other { static constexpr char kOpName[] = "Other"; };
template <Runtime Rt, typename T> const char ScaleOp<Rt, T>::kName[] = "T";
template <Runtime Rt, typename T> std::vector<std::string> ScaleOp<Rt, T>::Attrs() {
  return {absl::StrCat(kName, ": {float, int32}")};
}
template <typename T> class ScaleKernel : public tflite::shim::TfOpKernel<ScaleOp, T> {};
}
"""


def test_a_shim_is_read_from_its_class():
    text = (
        '#include "scale.h"\nusing Kernel = acme::ScaleKernel<int>;\nREGISTER_TF_OP_SHIM(Kernel);'
    )
    registry = read(text, {"scale.h": SHIM_HEADER})
    assert registry.diagnostics == ()
    assert registry.ops == read(PLAIN.replace(";", '.Doc("Scales.");')).ops
    assert registry.ops["Scale"].location.path == "scale.h"
    assert [found.rule for found in read(text).diagnostics] == ["unreadable-registration"]


def op_names(workspace, *entries, code=0):
    flags = [part for entry in entries for part in ("--op-source", entry)]
    printed = workspace.run("extract", *flags, code=code)
    lines = printed.stdout.splitlines()
    return printed.stderr if code else [each[9:-1] for each in lines if each.startswith("  name")]


def test_folders_and_globs_skip_tests_and_what_git_ignores(workspace):
    for name in "a.cc", "x/b.cu.cc", "x/c_test.cc", "tests/d.cc", "out/e.cc", "f.txt", "x/g.cpp":
        workspace.write(f"src/{name}", f'REGISTER_OP("{name.split("/")[-1][0].upper()}");')
    workspace.write(".gitignore", "out/\n")
    (workspace.path / "src/bazel-out").symlink_to("out")
    workspace.git("init")
    assert op_names(workspace, "src") == ["A", "B", "G"]
    assert op_names(workspace, "src/**/*.cc") == ["A", "B"]
    assert op_names(workspace, "src/*.cc", "src/x/c_test.cc", "src/out") == ["A", "C", "E"]
    assert "no such file or folder: src/*.cxx" in op_names(workspace, "src/*.cxx", code=2)
    workspace.write("empty/kernel.cc", "int main();")
    assert "no C++ source registers an op" in op_names(workspace, "empty", code=1)


def test_headers_are_found_anywhere_in_the_project_but_not_outside(workspace, monkeypatch):
    workspace.write("lib/include/acme/ops.h", '#include "name.h"\n#define OP REGISTER_OP(NAME)')
    workspace.write("lib/include/acme/name.h", '#include "ops.h"\n#define NAME "A"')
    workspace.write("lib/cc/a.cc", "#include <acme/ops.h>\nOP;")
    workspace.write("lib/cc/each.inc", "REGISTER_OP(N);\n#undef N")
    twice = '#define N "B"\n#include "each.inc"\n#define N "C"\n#include "cc/each.inc"'
    workspace.write("lib/cc/b.cc", twice)
    monkeypatch.chdir("lib")
    assert op_names(workspace, "cc") == ["A", "B", "C"]
    workspace.write("outside.h", '#define NAME "D"')
    workspace.write("lib/cc/d.cc", '#include "../../outside.h"\nREGISTER_OP(NAME);')
    assert "'NAME' is not defined" in op_names(workspace, "cc", code=1)


def test_the_source_decides_its_ops_and_the_op_list_supplies_the_rest(workspace):
    listed = op("Scale", "old: float") + op("Built", "x: float") + op("Rest", "y: float")
    workspace.project(listed, config="op_sources: ops.cc")
    workspace.write("ops.cc", PLAIN + 'REGISTER_OP("Built").Input(Make());')
    workspace.run("generate", "stubs")
    code = "".join(path.read_text() for path in workspace.path.glob("build/python/**/*.py"))
    assert all(f"def {name}(" in code for name in ("scale", "built", "rest"))
    assert "old" not in workspace.run("explain", "Scale").stdout
    findings = [each for each in workspace.findings("lint") if each["op"] == "Built"]
    assert "unreadable-registration" in [each["rule"] for each in findings]


def test_extract_checks_an_op_list_against_the_source(workspace):
    workspace.write("ops.cc", 'REGISTER_OP("A").Attr("T: numbertype");')
    workspace.write("apidefgen.yaml", "op_sources: ops.cc\nruntime: '2.8'")
    workspace.run("extract", "--out", "ops.pb")
    workspace.write("apidefgen.yaml", "op_sources: ops.cc\nops: ops.pb")
    assert "ops.pb matches the C++" in workspace.run("extract", "--check").stderr
    workspace.write("ops.cc", 'REGISTER_OP("A").Attr("T: realnumbertype");')
    assert "ops.pb differs from the C++ in A" in workspace.run("extract", "--check", code=1).stderr


def test_a_project_without_sources_does_not_import_the_reader(workspace):
    workspace.project(op("A")).commit()
    command = sys.executable, "-X", "importtime", "-m", "apidefgen", "review", "--base", "main"
    imports = run_process(*command).stderr
    assert "apidefgen.load.registry" in imports
    assert "apidefgen.load.registrations" not in imports


def test_a_finding_about_docs_is_in_the_doc(workspace):
    doc = '\n.Doc(R"(\nScales.\n\nx: The `input.\n)");'
    workspace.write("ops.cc", PLAIN.replace(";", doc))
    report = workspace.run("lint", "--op-source", "ops.cc", code=None).stdout
    assert re.search(r"ops.cc:[25]:\d+: .*stray-backtick", report), report


def test_a_resource_handle_op_is_read():
    written = (
        'REGISTER_OP("TableHandleOp").Attr("container: string = \'\'")'
        '.Attr("shared_name: string = \'\'").Output("resource: resource");'
    )
    assert read("REGISTER_RESOURCE_HANDLE_OP(Table);").ops == read(written).ops != {}


def test_a_missing_header_inside_a_registration_makes_it_unreadable():
    registry = read(PLAIN.replace(";", '\n#include "generated_attrs.inc"\n;'))
    assert registry.registered["Scale"].is_unreadable
    assert read(f'SOME_MACRO(x)\n#include "missing.h"\n{PLAIN}').ops == read(PLAIN).ops
