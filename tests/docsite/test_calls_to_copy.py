"""The calls that the C++ and Java tabs offer compile, given variables of the declared types."""

import html
import json
import re
from pathlib import Path

import pytest

from tests.support import ROOT, api_def, op, run_process
from tests.targets.cpp.compiling import WHEEL, needs

pytestmark = pytest.mark.slow

AWKWARD = (
    op("Clash", "scope: float, result: float", "y: float")
    + op("Nothing")
    + op("Several", "xs: N * T", "a: T, b: int32", "N: int", "T: type", "k: int = i: 1")
    + op("Class", "new: float", "y: float", "sizes: list(int)", "dtype: type", "shape: shape")
    + op("Inner", "x: float", "y: float")
)
TEMPLATES = {"cpp": {}, "java": {"templates": ROOT / "examples/java"}}
LAYERS = {"cpp": ["base_api"], "java": ["base_api", "java_api"]}
#: One in this many of TensorFlow's ops is compiled.
SAMPLE = 10


@pytest.fixture(params=["awkward", "corpus"])
def pages(request, workspace):
    """Return a function that generates a target and its site, and returns the ops' pages."""

    def generate(target):
        ops, layers, step = "ops.pbtxt", ["layer0"], 1
        workspace.project(AWKWARD, api_def("Inner", "visibility: HIDDEN"))
        if request.param == "corpus":
            corpus = request.getfixturevalue("corpus")
            ops, layers, step = corpus.ops, list(map(corpus.layer, LAYERS[target])), SAMPLE
        config = {"ops": ops, "targets": {target: {"layers": layers, **TEMPLATES[target]}}}
        workspace.write("apidefgen.yaml", json.dumps(config, default=str))
        workspace.run("generate", "target", target, "--out", "out")
        workspace.run("generate", "docs")
        return sorted(Path("build/site/ops").glob("*/index.html"))[::step]

    return generate


def usage(page):
    """Return a page's import, its call, and the declaration of each variable in the call."""
    blocks = re.findall(r"<pre.*?</pre>", page.read_text("utf-8"), re.DOTALL)
    signature, copied = (html.unescape(re.sub("<[^>]*>", "", each)) for each in blocks[:2])
    import_line, call = copied.split("\n", 1)
    arguments = re.findall(r"\w+", call.partition("(")[2])
    declared = (re.search(rf"[(,]\s*([^(,]* {name})[,)]", signature) for name in arguments)
    return import_line, call, [found[1] for found in declared if found]


@needs("javac")
def test_java(pages, workspace):
    for number, page in enumerate(pages("java")):
        import_line, call, parameters = usage(page)
        scope = re.search(r"\(\s*(\w+)", call)[1]
        parameters = [f"Scope {scope}", *(each for each in parameters if each != "Scope scope")]
        workspace.write(
            f"calls/Call{number}.java",
            f"{import_line}\nimport java.util.List;\nimport tfops.Operand;\nimport tfops.Scope;\n"
            f"class Call{number} {{ void f({', '.join(parameters)}) {{ {call} }} }}",
        )
    run_process("javac", "-sourcepath", "out", "-d", "classes", *Path("calls").iterdir())


@needs("g++")
def test_cpp(pages, workspace):
    imports, functions = set(), []
    for number, page in enumerate(pages("cpp")):
        import_line, call, parameters = usage(page)
        imports.add(import_line)
        functions.append(f"void call{number}({', '.join(parameters)}) {{ {call} }}")
    assert len(functions) >= 5
    workspace.write("calls.cc", "\n".join([*imports, "using namespace tfops;", *functions]))
    run_process("g++", "-std=c++20", "-fsyntax-only", "-Iout", f"-I{WHEEL}/include", "calls.cc")
