"""A before and an after for every kind of change, with the findings that review should give."""

import shutil
from typing import NamedTuple

from tests.support import api_def, op


class Tree(NamedTuple):
    ops: str
    layers: tuple = ()
    config: str = ""
    #: Further files, as pairs of a path and its text.
    files: tuple = ()


def tree(*attrs, inputs="x: float, y: float", outputs="z: float", extra="", layers=(), config=""):
    """One op, `A`. A layer is the lines of its ApiDef."""
    layers = [api_def("A", lines) if lines else "" for lines in (*layers, "", "")[:2]]
    return Tree(op("A", inputs, outputs, *attrs, extra=extra), tuple(layers), config)


def layered(*layers, **more):
    return tree("j: int", "k: int", "n: int = i: 1", layers=layers, **more)


def endpoints(*names):
    return " ".join(
        f'endpoint {{ name: "{n.split()[0]}" {" ".join(n.split()[1:])} }}' for n in names
    )


def default(name, value):
    return f'attr {{ name: "{name}" default_value {{ {value} }} }}'


def rename(group, name, to):
    return f'{group} {{ name: "{name}" rename_to: "{to}" }}'


def removed(version):
    return tree(extra=f'deprecation {{ version: {version} explanation: "No." }}')


def aliased(aliases, *layers):
    return tree(layers=layers, config=f"stubs: {{keyword_aliases: {{A: {aliases}}}}}")


def with_module(text, name="blocks.py"):
    return tree(config="stubs: {modules: mine}")._replace(files=((f"mine/{name}", text),))


def with_manifest(text, template=""):
    files = ("lang/target.yaml", text), ("lang/main.jinja", template)
    return tree(config="targets: {lang: {templates: lang}}")._replace(files=files)


def distributed_as(name):
    return tree(config=f"stubs: {{distribution: {{name: {name}, version: '1'}}}}")


ONE_FILE = "files: [{template: main.jinja, path: main.txt}]\n"
GRADIENT = "import tensorflow as tf\n@tf.RegisterGradient('A')\ndef _a(op, grad): ..."
KERAS = "import keras\n@keras.saving.register_keras_serializable('{}')\nclass Dense: ..."
KEYWORDS = "stubs: {keyword_only: true}"
PUBLIC = "review: {hidden_is_public: true}"
PLAIN, TWO = tree(), "u: float, v: int32"
A_AND_B = op("A") + op("B")
FLOATS = "T: type in type: [DT_FLOAT, DT_DOUBLE]"
HIDDEN, SKIP = "visibility: HIDDEN", "visibility: SKIP"

# Before, after, and each finding as "rule severity audiences".
CASES = [
    (PLAIN, tree(layers=['arg_order: ["y", "x"]']), ["parameter-moved error python"]),
    (PLAIN, tree(inputs="y: float, x: float"), ["parameter-moved error python graphs"]),
    (
        PLAIN,
        tree(inputs="y: float, x: float", layers=['arg_order: ["x", "y"]']),
        ["parameter-moved error graphs", "no-effect note"],
    ),
    (tree("j: int", "k: int"), tree("k: int", "j: int"), ["parameter-moved error python"]),
    (layered(), layered(default("n", "i: 2")), ["default-changed error python"]),
    (tree("n: int = i: 1"), tree("n: int = i: 2"), ["default-changed error python graphs"]),
    (tree("f: float = f: 0"), tree("f: float = f: -0.0"), ["default-changed error python graphs"]),
    (
        tree("n: int = i: 1"),
        tree("n: int = i: 2", layers=[default("n", "i: 1")]),
        ["default-changed error graphs", "no-effect note"],
    ),
    (
        tree("n: int = i: 1"),
        tree("m: int = i: 0", "n: int = i: 1"),
        ["optional-parameter-inserted error python"],
    ),
    (layered(), layered(default("j", "i: 0")), ["default-reorders error python"]),
    (
        Tree(A_AND_B, ("",)),
        Tree(A_AND_B, (api_def("A", endpoints("b")) + api_def("B", endpoints("a")),)),
        ["name-retargeted error python"] * 2,
    ),
    (tree(outputs=TWO), tree(outputs="v: int32, u: float"), ["output-moved error python graphs"]),
    (PLAIN, tree(outputs="z: double"), ["output-retyped error python graphs"]),
    (PLAIN, tree(config="package: other"), ["package-renamed error python"]),
    (tree(config="stubs:\ntargets: {cpp: {}}"), PLAIN, ["target-removed error cpp"]),
    (tree(config="stubs: {raw_ops: true}"), PLAIN, ["raw-ops-removed error python"]),
    (Tree(A_AND_B), Tree(op("B")), ["op-removed error python graphs"]),
    (Tree(A_AND_B, (api_def("A", SKIP),)), Tree(op("B"), ("",)), ["op-removed error graphs"]),
    (PLAIN, tree(layers=[SKIP]), ["op-skipped error python"]),
    (Tree(A_AND_B), Tree(A_AND_B, config="exclude: A"), ["op-skipped error python"]),
    (PLAIN, tree(layers=[HIDDEN + " " + rename("in_arg", "x", "w")]), ["op-hidden error python"]),
    (
        tree(layers=[endpoints("a", "b")]),
        tree(layers=[endpoints("a")]),
        ["endpoint-removed error python"],
    ),
    (
        Tree(op("IO>A")),
        Tree(op("IO>A"), config="prefixes: {IO: io}"),
        ["endpoint-removed error python", "endpoint-added note"],
    ),
    (
        tree(layers=[endpoints("a", "b")]),
        tree(layers=[endpoints("a", "b"), endpoints("a")]),
        ["endpoint-displaced error python"],
    ),
    (
        PLAIN,
        tree(layers=[endpoints("b")]),
        ["endpoint-displaced error python", "endpoint-added note"],
    ),
    (
        tree(layers=[endpoints("a", "b deprecation_version: 2")]),
        tree(layers=[endpoints("a", "b deprecation_version: 2")], config="api_version: 2"),
        ["endpoint-expired error python"],
    ),
    (PLAIN, tree(layers=[rename("in_arg", "x", "w")]), ["parameter-renamed error python"]),
    (PLAIN, tree(inputs="w: float, y: float"), ["parameter-renamed error python"]),
    (PLAIN, tree(inputs="y: float"), ["parameter-removed error python graphs"]),
    (layered(), tree("k: int", "n: int = i: 1"), ["parameter-removed error python graphs"]),
    (tree("k: int"), tree("k: float"), ["parameter-retyped error python graphs"]),
    (PLAIN, tree(inputs="x: int32, y: float"), ["parameter-retyped error python graphs"]),
    (
        tree("T: type"),
        tree("T: type", inputs="x: T, y: float"),
        ["parameter-inferred error python", "parameter-retyped error graphs"],
    ),
    (
        layered(),
        tree("i: int", "j: int", "k: int", "n: int = i: 1"),
        ["required-parameter-added error python graphs"],
    ),
    (
        PLAIN,
        tree(inputs="w: float, x: float, y: float"),
        ["required-parameter-added error python graphs"],
    ),
    (
        tree("m: int = i: 0", "n: int = i: 1"),
        tree("m: int = i: 0", "n: int"),
        ["default-removed error python graphs"],
    ),
    (layered(default("k", "i: 0")), layered(), ["default-removed error python"]),
    (
        tree("s: string in s: ['a', 'b']"),
        tree("s: string in s: 'a'"),
        ["values-narrowed error python graphs"],
    ),
    (
        tree("T: type", inputs="x: T"),
        tree(FLOATS, inputs="x: T"),
        ["values-narrowed error python graphs"],
    ),
    (tree("k: int"), tree("k: int >= 0"), ["minimum-raised error python graphs"]),
    (
        tree(inputs="x: float"),
        tree("N: int >= 0 = i: 1", inputs="x: N * float"),
        ["list-changed error python"],
    ),
    (tree("N: int", outputs="z: N * float"), tree("N: int"), ["list-changed error python graphs"]),
    (PLAIN, tree(inputs="x: ref float, y: float"), ["ref-added error python graphs"]),
    (PLAIN, tree(outputs="z: ref float"), ["ref-added error python"]),
    (tree(outputs="z: ref float"), PLAIN, ["ref-removed error python graphs"]),
    (PLAIN, tree(outputs="z: float, w: float"), ["output-added error python graphs"]),
    (tree(outputs=TWO), tree(outputs="v: int32"), ["output-removed error python graphs"]),
    (
        tree(outputs=TWO),
        tree(outputs=TWO, layers=[rename("out_arg", "u", "w")]),
        ["output-renamed error python"],
    ),
    (PLAIN, tree(outputs="w: float"), ["output-renamed error graphs"]),
    (
        PLAIN,
        tree("k: int", layers=[default("k", "i: 0")]),
        ["attr-added error graphs", "optional-parameter-appended warning"],
    ),
    (
        tree(FLOATS, inputs="x: T"),
        tree(inputs="x: float"),
        ["attr-removed error graphs", "parameter-retyped error python graphs"],
    ),
    (PLAIN, tree(layers=['deprecation_message: "No."']), ["deprecated warning"]),
    (PLAIN, removed(2475), ["deprecated warning"]),
    (PLAIN, removed(2474), ["op-removed error python graphs"]),
    (removed(2475), removed(9), ["op-removed error python graphs"]),
    (removed(9), removed(8), ["op-removed error graphs"]),
    (removed(3000), removed(2900), ["removal-brought-forward warning"]),
    (removed(8), removed(9), ["deprecation-eased note"]),
    (removed(8), PLAIN, ["deprecation-eased note"]),
    (
        tree(layers=[endpoints("a", "b")]),
        tree(layers=[endpoints("a", "b deprecated: true")]),
        ["deprecated warning"],
    ),
    (
        tree(layers=[endpoints("a deprecation_version: 3")]),
        tree(layers=[endpoints("a deprecation_version: 2")]),
        ["removal-brought-forward warning"],
    ),
    (
        tree(layers=[endpoints("a", "b")]),
        tree(layers=[endpoints("b", "a")]),
        ["canonical-changed warning"],
    ),
    (PLAIN, tree(extra="is_stateful: true"), ["statefulness-changed warning"]),
    (PLAIN, tree("n: int = i: 1"), ["optional-parameter-appended warning"]),
    (Tree(op("A"), ("",)), Tree(op("A"), (api_def("Later"),)), ["api-def-without-op warning"]),
    (Tree(op("A")), Tree(A_AND_B), ["op-added note", "op-uncovered note"]),
    (Tree(op("A"), ("", "")), Tree(A_AND_B, ("", api_def("B", HIDDEN))), ["op-added note"]),
    (
        Tree(op("A"), ("", "")),
        Tree(A_AND_B, ("", api_def("B", 'summary: "Docs decide nothing."'))),
        ["op-added note", "op-uncovered note"],
    ),
    (PLAIN, tree(layers=['description: "```"']), ["docs-edited warning", "lint-finding warning"]),
    # Any public name that leaves the package is a break.
    (
        tree(layers=[HIDDEN], config=PUBLIC),
        tree(config=PUBLIC),
        ["op-made-visible note", "endpoint-removed error python"],
    ),
    (
        Tree(op("TopK", "", TWO), (api_def("Top>K", endpoints("b")),)),
        Tree(op("TopK", "", TWO) + op("Top>K"), (api_def("Top>K", endpoints("b")),)),
        ["result-class-renamed error python", "op-added note"],
    ),
    (tree(config="libraries: a.so"), PLAIN, ["export-removed error python"]),
    (
        Tree(A_AND_B, (api_def("A", SKIP),)),
        Tree(op("A", "x: float") + op("B"), (api_def("A", SKIP),), "exclude: A"),
        ["required-parameter-added error graphs"],
    ),
    # Keyword-only options, and former keywords.
    (PLAIN, tree(config=KEYWORDS), ["made-keyword-only error python"]),
    (tree(config=KEYWORDS), PLAIN, ["keyword-only-lifted note"]),
    (
        tree("n: int = i: 1", config=KEYWORDS),
        tree("m: int = i: 0", "n: int = i: 1", config=KEYWORDS),
        ["optional-parameter-added note"],
    ),
    (
        tree("m: int = i: 0", "n: int = i: 1", config=KEYWORDS),
        tree("n: int = i: 1", "m: int = i: 0", config=KEYWORDS),
        [],
    ),
    (
        layered(config=KEYWORDS),
        layered(default("k", "i: 0"), config=KEYWORDS),
        ["made-keyword-only error python"],
    ),
    (PLAIN, aliased("{x: w}", rename("in_arg", "x", "w")), ["parameter-renamed warning"]),
    (PLAIN, aliased("{x: y}", rename("in_arg", "x", "w")), ["parameter-renamed error python"]),
    (aliased("{v: x}"), PLAIN, ["keyword-alias-removed error python"]),
    (aliased("{v: x}"), aliased("{v: y}"), ["keyword-alias-removed error python"]),
    (tree(layers=[HIDDEN]), PLAIN, ["op-made-visible note"]),
    (PLAIN, tree(layers=[endpoints("A", "more.A")]), ["endpoint-added note"]),
    (tree(layers=['deprecation_message: "No."']), PLAIN, ["deprecation-eased note"]),
    (layered(), layered(default("k", "i: 0")), ["default-added note"]),
    (tree(FLOATS, inputs="x: T"), tree("T: type", inputs="x: T"), ["values-widened note"]),
    (
        PLAIN,
        tree(f"{FLOATS} = type: DT_FLOAT", inputs="x: T, y: T", outputs="z: T"),
        ["values-widened note"] * 2,
    ),
    (tree("k: int >= 1"), tree("k: int >= 0"), ["minimum-lowered note"]),
    (PLAIN, tree(layers=[rename("out_arg", "z", "w")]), ["sole-output-renamed note"]),
    (PLAIN, tree(layers=['summary: "New."']), ["docs-edited note"]),
    (
        tree(extra='summary: "Of `z`."'),
        tree(extra='summary: "Of `z`."', layers=[rename("out_arg", "z", "w")]),
        ["sole-output-renamed note"],
    ),
    (tree(layers=["", HIDDEN]), tree(layers=[SKIP, HIDDEN]), ["no-effect note"]),
    (
        tree(layers=[endpoints("TwoWords")]),
        tree(layers=[endpoints("two_words")]),
        ["no-effect note"],
    ),
    (tree(layers=[HIDDEN]), tree(layers=[HIDDEN, endpoints("b")]), ["no-effect note"]),
    (
        tree("f: float = f: 0.1"),
        tree("f: float = f: 1e-1", layers=[default("f", "f: 0.10000000149")]),
        ["no-effect note"],
    ),
    (tree(layers=[HIDDEN]), tree(layers=[HIDDEN + " # why"]), ["no-effect note"]),
    # What was hidden already is private, but its stored graphs are not.
    (
        tree(layers=[HIDDEN]),
        tree(layers=[HIDDEN, rename("in_arg", "x", "w")]),
        ["parameter-renamed warning python"],
    ),
    (tree(layers=[HIDDEN]), tree(layers=[HIDDEN, SKIP]), ["op-skipped warning python"]),
    (
        tree(layers=[HIDDEN]),
        tree(
            layers=[HIDDEN, rename("in_arg", "x", "w")], config="review: {hidden_is_public: true}"
        ),
        ["parameter-renamed error python"],
    ),
    (
        tree(layers=[HIDDEN]),
        tree("k: int", layers=[HIDDEN]),
        ["required-parameter-added error python graphs"],
    ),
    (tree(layers=[SKIP]), tree("k: int", layers=[SKIP]), ["required-parameter-added error graphs"]),
    (tree(layers=[SKIP]), tree(layers=[SKIP, rename("in_arg", "x", "w")]), ["no-effect note"]),
    # The package as a whole, and what it holds besides the ops.
    (tree(config="stubs:\ndocs:"), tree(config="docs:"), ["target-removed error python"]),
    (distributed_as("one"), distributed_as("two"), ["distribution-renamed error python"]),
    (distributed_as("one_name"), distributed_as("One.Name"), []),
    (
        tree(config="libraries: [a.so, b.so]"),
        tree(config="libraries: a.so"),
        ["library-removed error python"],
    ),
    (
        with_module(GRADIENT, "gradients.py"),
        with_module("", "gradients.py"),
        ["gradient-removed error python"],
    ),
    (
        with_module(KERAS.format("One")),
        with_module(KERAS.format("Two")),
        ["keras-name-removed error python"],
    ),
    (
        with_module("def f(x): ..."),
        with_module("def f(x, /): ..."),
        ["made-positional-only error python"],
    ),
    (
        with_module("class C:\n  def size(self): ..."),
        with_module("class C:\n  @property\n  def size(self): ..."),
        ["kind-changed error python"],
    ),
    (with_module(""), with_module("def f(x): ..."), ["export-added note"]),
    (with_module(""), with_module("from numpy import *"), ["not-compared error"]),
    (with_module("N = 1"), with_module("N = 2"), ["value-changed warning"]),
    (with_module("N: int = 1"), with_module("N: float = 1"), ["annotation-changed warning"]),
    (
        with_module("class E(ValueError): ..."),
        with_module("class E(Exception): ..."),
        ["base-removed error python"],
    ),
    (
        with_module("import enum\nclass M(enum.Enum):\n  A = 1"),
        with_module("import enum\nclass M(enum.Enum):\n  A = 2"),
        ["enum-value-changed error python"],
    ),
    (
        with_module("import abc\nclass C(abc.ABC):\n  def f(self): ..."),
        with_module("import abc\nclass C(abc.ABC):\n  @abc.abstractmethod\n  def f(self): ..."),
        ["abstract-method-changed error python"],
    ),
    (
        with_module("def _a(): return 1\ndef _b(): return 2\nf = _a"),
        with_module("def _a(): return 1\ndef _b(): return 2\nf = _b"),
        ["definition-replaced error python"],
    ),
    (with_manifest(ONE_FILE), with_manifest(ONE_FILE, "new"), ["template-changed warning"]),
    (
        with_manifest(ONE_FILE),
        with_manifest(ONE_FILE.replace("main.txt", "all.txt")),
        ["file-moved error lang"],
    ),
]


COMPARISON = "--config", "after/apidefgen.yaml", "--base-dir", "before"


def write_both(workspace, before, after):
    for at, side in {"before": before, "after": after}.items():
        shutil.rmtree(workspace.path / at, ignore_errors=True)
        workspace.project(side.ops, *side.layers, config=side.config, at=at)
        for name, text in side.files:
            workspace.write(f"{at}/{name}", text)
