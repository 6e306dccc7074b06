"""The Java example, compiled with javac and its checks of Javadoc."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, api_def, op, quote, read_tree, run_process

pytestmark = pytest.mark.skipif(not shutil.which("javac"), reason="javac is not installed")

GENERATE = "generate", "target", "java", "--templates", ROOT / "examples/java", "--out", "out"
TEXTS = [
    "*/ int x; /* \\u002a\\u002f \\unknown *\x00/",
    "@param x {@code <b> & &nbsp; &bad; a<b>c \x1b é 😀 \ufffe",
    "**a **b** c** <b>open <i>crossed</b></i> <b></b> <code>`x`</code> <ul><li>item</li></ul>",
    '[a](https://example.org/a|b#c#d) [b](../x.md) [](https://example.org) <a href="https://example.org/%zz">c</a>',
    "# Title\n\n###\n\n- a\n-\n\n  ```\n  @b */\n  ```\n\n>\n\n| a | |\n|-|-|\n| `1` | $$x$$ |",
    "```\n\n```\n\n@compatibility(numpy)\nSame.\n@end_compatibility\n\nArgs:\n  x: y\n\n```\nopen",
]
PROGRAM = """
import java.util.List;
import tfops.*;
import tfops.core.If;

public class Main {
  record Named(String name) implements Operand {}

  public static void main(String[] arguments) {
    Scope scope = (op, inputs, attrs) -> List.of(List.of(new Named(op + inputs + attrs)));
    Operand a = new Named("a"), b = new Named("b");
    System.out.println(new Ops(scope).ifOp(b, a, new If.Options().keepDims(true)).out());
    System.out.println(tfops.nn.BlockLSTM.create(scope).out());
  }
}
"""


def compile_java():
    sources = Path().rglob("*.java")
    run_process("javac", "-Xdoclint:html,syntax", "-Werror", "-d", "classes", *sources)


def test_awkward_texts_compile_and_the_bindings_run(workspace):
    ops = op("If", "a: bool, b: bool", "out: bool", "keep_dims: bool = b: false")
    ops += op("BlockLSTM", "", "out: bool")
    layer = api_def("If", 'arg_order: ["b", "a"]')
    layer += api_def("BlockLSTM", 'visibility: HIDDEN endpoint { name: "nn.BlockLSTM" }')
    for number, text in enumerate(map(quote, TEXTS)):
        ops += op(f"Op{number}", "class: bool", "wait: bool", "k: int = i: 0")
        layer += api_def(
            f"Op{number}",
            f"summary: {text} description: {text} deprecation_message: {text}",
            f'in_arg {{ name: "class" description: {text} }}',
            f'attr {{ name: "k" description: {text} }}',
        )
    workspace.project(ops, layer).run(*GENERATE)
    workspace.write("Main.java", PROGRAM)
    compile_java()
    assert run_process("java", "-cp", "classes", "Main").stdout.splitlines() == [
        "Named[name=If[[Named[name=a]], [Named[name=b]]]{keep_dims=true}]",
        "Named[name=BlockLSTM[]{}]",
    ]
    assert "blockLSTM" not in Path("out/tfops/NnOps.java").read_text()


@pytest.mark.slow
def test_the_corpus_has_the_names_of_tensorflow_java_and_compiles(workspace, corpus):
    workspace.run(*GENERATE, *corpus.flags("java_api"))
    files = read_tree("out/tfops")
    assert {"core/If.java", "core/BlockLSTM.java", "nn/Conv2d.java"} <= set(files)
    methods = re.findall(rb"public tfops\S+ (\w+)\(", b"".join(files.values()))
    assert {b"ifOp", b"whileOp", b"matMul", b"batchFft2d", b"tPUCompile"} <= set(methods)
    compile_java()
