"""Compiles the generated headers."""

import re
import shutil
import sys
from pathlib import Path

import pytest

import apidefgen
from apidefgen.load.files import DISK
from apidefgen.targets.templated.folder import TemplateFolder
from tests.support import ROOT, SUB, api_def, op, quote, read_tree, run_cli, run_process
from tests.targets.cpp.compiling import WHEEL, needs
from tests.targets.support import code_blocks

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
ALL = '#include "tfops/tfops.h"\n'


each_compiler = pytest.mark.parametrize(
    "compiler", [pytest.param(name, marks=needs(name)) for name in ("g++", "clang++")]
)


def compile_source(compiler, folder, source, *flags, code=0):
    includes = f"-I{folder}", f"-I{WHEEL}/include"
    command = compiler, "-std=gnu++20", *WARNINGS, *includes, *(flags or ["-fsyntax-only"])
    return run_process(*command, "-xc++", "-", input=source, code=code)


@pytest.fixture(scope="module")
def corpus_headers(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    run_cli("generate", "cpp", *corpus.flags(), "--out", folder)
    return folder


@each_compiler
def test_the_corpus_compiles_without_a_warning(corpus_headers, compiler):
    compile_source(compiler, corpus_headers, ALL)


@needs("g++")
def test_a_header_compiles_alone_and_a_deprecated_name_warns(corpus_headers):
    source = '#include "tfops/dtypes.h"\nauto text = tfops::dtypes::as_string(1, {.width = 2});'
    errors = compile_source("g++", corpus_headers, source, code=1).stderr
    (error,) = re.findall("error: (.*)", errors)
    assert "is deprecated: Use `tfops::strings::as_string` instead." in error


def test_every_op_has_a_function_or_is_listed(corpus, corpus_headers):
    text = b"".join(read_tree(corpus_headers / "tfops").values()).decode()
    called = set(re.findall(r'Call _call\("(\w+)"\)', text))
    listed = set(re.findall(r"`(\w+)`", (corpus_headers / "LEFT_OUT.md").read_text()))
    api = apidefgen.load_api(corpus.ops, corpus.flags()[3::2])
    assert called ^ listed == {each.name for each in api.model().ops if each.visibility != "SKIP"}
    assert {"Assign", "BatchFFT", "Placeholder"} <= listed


@each_compiler
def test_a_name_that_is_a_macro_is_escaped(workspace, compiler):
    workspace.project(SUB).run("generate", "cpp")
    source = f"{ALL}#include <cassert>\n#include <cstdarg>\n#include <csetjmp>\n"
    definitions = compile_source(compiler, "build/cpp", source, "-E", "-dM").stdout
    macros = re.findall(r"^#define ([A-Za-z]\w*)", definitions, re.MULTILINE)
    assert {"errno", "assert", "linux", "NULL"} <= set(macros)
    ops = [op(f"Op{n}", "", "", f"{name}: int = i: 0") for n, name in enumerate(macros)]
    layer = [
        api_def(f"Op{n}", f'endpoint {{ name: "{name}" }}')
        for n, name in enumerate(macros)
        if name.islower()
    ]
    workspace.project("".join(ops), "".join(layer)).run("generate", "cpp")
    compile_source(compiler, "build/cpp", f"#include <cassert>\n#include <csetjmp>\n{ALL}")


@needs("g++")
def test_a_package_that_is_the_name_of_a_global_is_rejected(workspace):
    workspace.project(SUB).run("generate", "cpp")
    reserved = TemplateFolder(ROOT / "templates/cpp", DISK).manifest.reserved
    words = set(re.findall(r"\b[^\W\d]\w*", compile_source("g++", "build/cpp", ALL, "-E").stdout))
    assert {"index", "time", "FILE", "size"} <= words
    allowed = sorted(word for word in words if not reserved.in_package(word))
    assert {"size", "data", "tfops"} <= set(allowed)
    namespaces = "".join(f"namespace {word} {{}}\n" for word in allowed)
    compile_source("g++", "build/cpp", ALL + namespaces, "-fsyntax-only", "-w")


@pytest.mark.parametrize("package", ["index", "time.ops", "acme.std", "tensorflow"])
def test_an_unusable_package_is_an_error(workspace, package):
    workspace.project(SUB, config=f"targets: {{cpp: {{package: {package}}}}}")
    assert f"'{package}' cannot be the package" in workspace.run("generate", code=1).stderr


TEXTS = [
    "*/ int x; /* /*",
    "a backslash \\",
    "*\\\n/ ??/\n??= \\ \n",
    '"); \0 \x1b \r #error \u2028 \u202e é 😀',
    '@include absent\n\\endcode <b> #nothing "\n```',
    "```\ncode",
]


@pytest.fixture
def awkward_headers(workspace):
    """Generate headers with each text in every field, and with names that the headers use."""
    ops, layer = "", ""
    for number, text in enumerate(map(quote, TEXTS)):
        attrs = f"s: string in s: {text} = s: {text}", "options: int", "Tensor: bool = b: true"
        ops += op(f"Op{number}", "std: int32, detail: int32", "class: int32, Shape: int32", *attrs)
        layer += api_def(
            f"Op{number}",
            f"summary: {text} description: {text} deprecation_message: {text}",
            f'attr {{ name: "options" description: {text} }}',
            f'out_arg {{ name: "class" description: {text} }}',
            f'endpoint {{ name: "detail.std.Op{number}" }} endpoint {{ name: "Op{number}" }}',
        )
    ops += op("LoadLibrary") + op("Context") + op("_Arg") + op("Acme>Foo", "", "a: bool, b: bool")
    ops += op("Foo", "", "FooResult: bool, b: bool", "FooOptions: int", "k: int = i: 0")
    ops += op("Bar", "BarResult: bool", "a: bool, b: bool", "BarOptions: int = i: 0")
    ops += op("TF_Session", "Variable: bool, Error: bool", "", "Runtime: int = i: 0")
    ops += op("RunBinary") + op("Cast") + op("Describe") + op("SavedModel") + op("Runtime")
    workspace.project(ops, layer).run("generate", "cpp", "--package", "acme.ops")
    return workspace.path / "build/cpp"


@each_compiler
def test_awkward_texts_and_names_compile(awkward_headers, compiler):
    source = '#include "acme/ops/top-level.h"\n#include "acme/ops/ops.h"\n'
    source += "void show(std::ostream& out) { out << -acme::ops::acme_foo().b * 2; }"
    flags = "-fsyntax-only", "-Wconversion", "-Wsign-conversion", "-isystem", WHEEL / "include"
    compile_source(compiler, awkward_headers, source, *flags)


@needs("doxygen")
def test_doxygen_finds_no_command_in_users_texts(awkward_headers):
    settings = "RECURSIVE=YES", "GENERATE_LATEX=NO", "HAVE_DOT=NO", "EXTRACT_ALL=YES"
    done = run_process("doxygen", "-", input="\n".join([*settings, "INPUT=build/cpp/acme"]))
    assert done.stderr == ""
    assert "@include absent" in Path("html/namespaceacme_1_1ops.html").read_text()


def test_a_copy_of_our_folder_gives_the_same_files(workspace):
    shutil.copytree(ROOT / "templates/cpp", "mine")
    workspace.project(SUB, config="targets: {cpp: {}, mine: {templates: mine}}").run("generate")
    ours, theirs = read_tree("build/cpp"), read_tree("build/mine")
    del ours[".apidefgen.json"], theirs[".apidefgen.json"]
    assert ours == theirs


@needs("cmake")
def test_the_manual_s_program_builds_with_cmake_and_runs(workspace):
    run_cli("generate", "cpp", "--config", ROOT / "apidefgen.yaml", "--out", "build/cpp")
    workspace.write("main.cc", code_blocks("cpp.md", "cpp")[0])
    start = (
        "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nadd_executable(my_program main.cc)\n"
    )
    workspace.write("CMakeLists.txt", start + code_blocks("cpp.md", "cmake")[0])
    run_process("cmake", "-B", "made", f"-DPython3_EXECUTABLE={sys.executable}")
    run_process("cmake", "--build", "made")
    assert run_process("made/my_program").stdout == "TF_FLOAT [2, 2] [[5, 7], [7, 10]]\n"
