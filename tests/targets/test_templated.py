"""Generating a target from a folder of templates."""

import json
import shutil

import jsonschema
import pytest
import yaml

from apidefgen.project.loading import load_project, read_settings
from tests.support import ROOT, SUB, api_def, op, read_tree, run_process
from tests.targets.support import CAMEL_CASE, ONE_FILE, code_blocks, with_target

FUNCTIONS = "{% for op in ops %}{{ op.functions | join(' ') }};{% endfor %}"


def written():
    files = read_tree("out")
    return {name: text.decode() for name, text in files.items() if not name.startswith(".")}


def test_files_are_written_once_per_namespace_and_per_op(workspace):
    manifest = """
files:
  - {template: main.jinja, path: "{{ package }}.txt"}
  - {template: space.jinja, path: "{{ (namespace.path + ('all',)) | join('/') }}", each: namespace}
  - {template: op.jinja, path: "ops/{{ op.name | snake_case }}", each: op}
"""
    layer = api_def("Sub", 'endpoint { name: "a.b.Minus" } endpoint { name: "Sub" }')
    ops = SUB + op("Acme>Neg") + op("Gone")
    layer += api_def("Gone", "visibility: SKIP")
    with_target(workspace, ops, layer, manifest=manifest, template=FUNCTIONS)
    workspace.write(
        "lang/space.jinja", "{{ namespace(all=namespace.functions).all | join(' ', 'name') }}"
    )
    workspace.write("lang/op.jinja", "{{ op.type_name }}")
    workspace.run("generate", "target", "lang")
    assert written() == {
        "tfops.txt": "Acme_Neg;a.b.Minus Sub;",
        "all": "Acme_Neg Sub",
        "a/b/all": "Minus",
        "ops/acme_neg": "AcmeNeg",
        "ops/sub": "Sub",
    }


def test_names_follow_the_manifest_and_the_config(workspace):
    manifest = ONE_FILE + CAMEL_CASE.replace("}", ", hidden_namespace: impl}")
    manifest += "reserved: {words: if true, pattern: 'x.*', functions: [main]}"
    ops = op("If", "true: bool, main: bool, xs: bool", "", "keep_dims: bool") + op("Main")
    ops += op("IO>ReadFile") + op("_Secret") + op("Old")
    layer = api_def("If", 'summary: "Uses `keep_dims`."') + api_def("_Secret", "visibility: HIDDEN")
    layer += api_def("Old", 'deprecation_version: 2 deprecation_message: "No."')
    template = FUNCTIONS + "{{ ops[1].parameters | join(' ', 'name') }};{{ ops[1].summary }}"
    config = "prefixes: {IO: io}\napi_version: 2"
    with_target(workspace, ops, layer, manifest=manifest, template=template, config=config)
    workspace.run("generate", "target", "lang")
    assert written()["main.txt"].split(";") == [
        *("io.readFile", "if_", "main_", "impl._secret"),
        *("true_ main xs_ keepDims", "Uses `keepDims`."),
    ]


def test_names_like_those_of_tensorflow_java(workspace):
    manifest = """
files:
  - template: main.jinja
    each: function
    path: "{{ function.namespace[0] }}/{{ function.written_name }}"
names: {functions: lowerFirst, default_namespace: core, hidden_keep_endpoints: true}
reserved: {words: if, escape: "{}Op"}
"""
    ops = op("If") + op("IO>CSVDataset") + op("LSTM") + op("Gone")
    layer = api_def(
        "LSTM", 'visibility: HIDDEN endpoint { name: "nn.BlockLSTM" } endpoint { name: "Old" }'
    )
    layer += api_def("Gone", "visibility: SKIP")
    template = "{{ function.name }} {{ op.name }}{{ ' hidden' if function.hidden }}"
    with_target(
        workspace, ops, layer, manifest=manifest, template=template, config="prefixes: {IO: io}"
    )
    workspace.run("generate")
    assert written() == {
        "core/If": "ifOp If",
        "core/Old": "old LSTM hidden",
        "io/CSVDataset": "cSVDataset IO>CSVDataset",
        "nn/BlockLSTM": "blockLSTM LSTM hidden",
    }


def test_an_escape_need_not_be_an_identifier_but_can_collide(workspace):
    template = "{{ ops[0].inputs[0].name }}"
    manifest = ONE_FILE + "reserved: {words: type, escape: 'r#{}'}"
    with_target(workspace, op("A", "type: bool"), manifest=manifest, template=template)
    workspace.run("generate")
    assert written()["main.txt"] == "r#type"
    manifest = manifest.replace("r#", "r")
    with_target(workspace, op("A", "type: bool, rtype: bool"), manifest=manifest)
    assert "two parameters of A are called 'rtype'" in workspace.run("generate", code=1).stderr


def top_k_in(workspace, folder):
    """Build a target's API for one op, and return it with the op's symbol."""
    ops = op(
        "TopK", "input: float, k: int32", "a: float, b: int32", "n: int", "sorted: bool = b: true"
    )
    config = f"targets: {{lang: {{templates: '{folder}', package: acme.ops}}}}"
    workspace.project(ops, api_def("TopK", 'endpoint { name: "nn.TopK" }'), config=config)
    (target,) = load_project(read_settings(workspace.path / "apidefgen.yaml")).targets
    return target.api, target.api.ops["TopK"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", "acme.ops.nn.TopK(input, k, n, sorted=true)"),
        ("names: {separator: '::'}", "acme::ops::nn::TopK(input, k, n, sorted=true)"),
        ("signature: fn {{ function.name }} in {{ package }}", "fn TopK in acme.ops"),
        ("signature: main.jinja", "TopK!"),
    ],
)
def test_signatures(workspace, keys, expected):
    workspace.write("lang/target.yaml", f"files: []\n{keys}")
    workspace.write("lang/main.jinja", "{{ op.name }}!\n")
    api, symbol = top_k_in(workspace, "lang")
    assert api.brief(symbol) == expected


@pytest.mark.parametrize(
    ("folder", "signature", "import_line"),
    [
        (
            "templates/cpp",
            "TopKResult acme::ops::nn::top_k(const Tensor& input, const Tensor& k, "
            "std::int64_t n, const TopKOptions& options = {.sorted = true})",
            '#include "acme/ops/nn.h"',
        ),
        (
            "examples/java",
            "TopK tf.nn.topK(Operand input, Operand k, Long n, TopK.Options... options)",
            "import acme.ops.nn.TopK;",
        ),
    ],
)
def test_the_signatures_of_our_targets(workspace, folder, signature, import_line):
    api, symbol = top_k_in(workspace, ROOT / folder)
    assert max(map(len, api.spelling.signature(symbol, symbol.names[0]).splitlines())) <= 80
    assert api.brief(symbol) == signature
    assert api.spelling.import_line(symbol, symbol.names[0]) == import_line


def test_the_type_table(workspace):
    table = "{input: In, output: Out, int: I, bool: B, list(int): Ints, list: '[{}]', DT_BOOL: b}"
    template = "{{ (ops[0].parameters + ops[0].outputs) | map('type') | join(' ') }} "
    template += "{{ ops[0].inputs[0].dtype | type }}"
    ops = op("A", "x: bool, y: N * bool", "z: bool", "N: int", "i: list(int)", "b: list(bool)")
    with_target(workspace, ops, manifest=f"{ONE_FILE}types: {table}", template=template)
    workspace.run("generate", "target", "lang")
    assert written()["main.txt"] == "In [In] Ints [B] Out b"


def test_an_op_that_is_left_out_is_listed_and_collides_with_nothing(workspace):
    manifest = ONE_FILE + "leave_out: [{when: not op.inputs, reason: it takes nothing}]"
    template = FUNCTIONS + "{{ left_out[0].name }}: {{ left_out[0].reason }}"
    layer = api_def("Sub", 'endpoint { name: "Zero" }')
    with_target(workspace, SUB + op("Zero"), layer, manifest=manifest, template=template)
    assert "lang leaves out Zero: it takes nothing." in workspace.run("generate").stderr
    assert written()["main.txt"] == "Zero;Zero: it takes nothing"


def test_check_and_safe_writing(workspace):
    manifest = "files: [{template: main.jinja, path: '{{ op.name }}', each: op}]"
    with_target(workspace, SUB + op("Neg"), manifest=manifest, template="one")
    workspace.run("generate", "--check", code=1)
    workspace.write("out/Neg", "theirs")
    assert "in the way" in workspace.run("generate", code=2).stderr
    workspace.run("generate", "--exclude", "Neg")
    workspace.run("generate", "--exclude", "Neg", "--check")
    workspace.write("lang/main.jinja", "two{{ typo if op.name == 'Sub' }}")
    workspace.run("generate", code=1)
    assert written() == {"Neg": "theirs", "Sub": "one"}


def test_each_command_makes_only_its_own(workspace):
    with_target(workspace, SUB, config="stubs: {out: py}")
    for command, folders in [
        (["stubs"], {"py"}),
        (["target", "lang"], {"out"}),
        ([], {"py", "out"}),
    ]:
        workspace.run("generate", *command)
        assert {
            name for name in ("py", "out", "build") if (workspace.path / name).exists()
        } == folders
        for name in folders:
            shutil.rmtree(name)


def test_two_targets_cannot_share_a_folder(workspace):
    workspace.project(SUB, config="targets: {cpp: {out: o}, b: {templates: b, out: o}}")
    workspace.write("b/target.yaml", "files: []")
    assert "are both in o" in workspace.run("generate", code=2).stderr


def test_flags_replace_a_target_s_keys_and_need_no_config(workspace):
    with_target(workspace, SUB, api_def("Sub", "typo: 1"), template="{{ package }} " + FUNCTIONS)
    workspace.write("other.pbtxt", api_def("Sub", 'endpoint { name: "Minus" }'))
    workspace.run("generate", "target", "lang", "--layer", "other.pbtxt", "--package", "org.tf")
    assert written()["main.txt"] == "org.tf Minus;"
    (workspace.path / "apidefgen.yaml").unlink()
    workspace.run("generate", "target", "new", "--ops", "ops.pbtxt", "--templates", "lang")
    assert read_tree("build/new")["main.txt"] == b"tfops Sub;"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ ops[0].nmae }}", "'Op object' has no attribute 'nmae', while writing main.txt"),
        ("{% if %}", "Expected an expression"),
        ("{{ 1 | camel }}", "No filter named 'camel'"),
        ("{{ 1 // 0 }}", "ZeroDivisionError"),
        ("{{ ops[0].inputs[0] | type }}", "'types' in target.yaml has no entry for 'input'"),
        ("{% include 'absent' %}", "has no template 'absent'"),
        ("{% include 'part.jinja' %}", "RecursionError"),
        # What the sandbox rejects
        ("{% include '../ops.pbtxt' %}", "has no template '../ops.pbtxt'"),
        ("{{ ops[0].__class__.__mro__ }}", "is unsafe"),
        ("{{ ops[0].functions[0]._name.location }}", "is unsafe"),
        ("{{ range(10**9) }}", "Range too big"),
    ],
)
def test_an_error_is_at_the_template_s_line(workspace, template, message):
    with_target(workspace, SUB, template="{% include 'part.jinja' %}")
    workspace.write("lang/part.jinja", f"\ufeffone\r\ntwo\r\n{template}\r\n")
    error = workspace.run("generate", "target", "lang", code=1).stderr
    assert error.startswith("lang/part.jinja:3:1: error: ")
    assert message in error.splitlines()[0]


def test_a_link_cannot_lead_out_of_the_folder(workspace):
    with_target(workspace, SUB, template="{% include 'link' %}")
    (workspace.path / "lang/link").symlink_to("../ops.pbtxt")
    assert "leads outside" in workspace.run("generate", "target", "lang", code=2).stderr


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("../x", "leads outside the output folder"),
        ("/x", "leads outside the output folder"),
        ("a\\..\\..\\x", "has a character"),
        ("C:x", "has a character"),
        ("a//x", "has a part that is empty"),
        (".GIT/config", "belongs to git"),
        (".apidefgen.json", "belongs to git or to apidefgen"),
        ('{{ "x" * 300 }}', "is too long"),
        ("same", "the path of the op Sub, 'same', collides with that of the op SUB"),
        ("{{ op.name }}", "collides"),
        ('x{{ "/y" if op.name == "Sub" }}', "collides"),
        ("{{ opp }}", "'opp' is undefined, in the path of the op SUB"),
    ],
)
def test_a_bad_path_is_rejected_at_the_manifest(workspace, path, message):
    manifest = f"files:\n  - {{template: main.jinja, each: op, path: '{path}'}}"
    with_target(workspace, SUB + op("SUB"), manifest=manifest)
    error = workspace.run("generate", "target", "lang", code=1).stderr
    assert error.startswith("lang/target.yaml:2:5: error: ")
    assert message in error
    assert not (workspace.path / "out").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("names: {functions: camelcase}", "did you mean 'camelCase'?"),
        ("reserve: {}", "did you mean 'reserved'?"),
        ("reserved: {pattern: '('}", "not a regular expression"),
        ("reserved: {escape: Op}", "needs one {} for the name"),
        ("reserved: {escape: '{}'}", "with a prefix or a suffix"),
        ("names: {hidden_keep_endpoints: true, hidden_namespace: a}", "cannot both keep"),
        ("signature: '{{ function.typo }}'", "no attribute 'typo', in the signature of Sub"),
        ("import_line: absent.jinja", "has no template 'absent.jinja'"),
        ("leave_out: [{when: op.(, reason: r}]", "expected name"),
        ("leave_out: [{when: op.typo, reason: r}]", "no attribute 'typo', for the op Sub"),
    ],
)
def test_a_bad_manifest(workspace, line, message):
    with_target(workspace, SUB, manifest=ONE_FILE + line)
    error = workspace.run("generate", "target", "lang", code=1).stderr
    assert error.startswith("lang/target.yaml:2:")
    assert message in error


@pytest.mark.parametrize(
    ("target", "code", "message"),
    [
        ("{a: {}}", 1, "apidefgen.yaml:3:11: error: the target 'a' needs the key 'templates'"),
        ("{a: {templates: absent}}", 2, "no such file: absent/target.yaml"),
        ("{cpp: {layers: absent}}", 2, "no such file or folder: absent"),
        ("{cpp: {package: new}}", 1, "'new' cannot be the package: cpp reserves 'new'"),
        ("{cpp: {package: a/../b}}", 1, "'a/../b' cannot be the package"),
    ],
)
def test_a_bad_target_in_the_config(workspace, target, code, message):
    workspace.project(SUB, config=f"targets: {target}")
    assert message in workspace.run("generate", code=code).stderr


@pytest.mark.parametrize("folder", ["templates/cpp", "examples/java"])
def test_our_manifests_fit_the_schema(workspace, folder):
    schema = json.loads(workspace.run("schema", "target").stdout)
    jsonschema.validate(yaml.safe_load((ROOT / folder / "target.yaml").read_bytes()), schema)


@pytest.mark.skipif(not shutil.which("tsc"), reason="tsc is not installed")
def test_the_guide_s_target_compiles_for_the_corpus(workspace, corpus):
    workspace.write("typescript/target.yaml", code_blocks("targets.md", "yaml")[0])
    workspace.write("typescript/index.d.ts.jinja", code_blocks("targets.md", "jinja")[0])
    flags = "--templates", "typescript", "--out", ".", *corpus.flags("java_api")
    workspace.run("generate", "target", "typescript", *flags, "--exclude", "Inv")
    workspace.write(
        "use.ts",
        """
import { matMul } from "tfops/linalg";
import { topK } from "tfops/nn";
declare const x: Tensor;
export const best: Tensor = topK(matMul(x, x, { transposeA: true }), x).indices;
// @ts-expect-error
matMul(x, x, { transpose_a: true });
""",
    )
    run_process("tsc", "--strict", "--noEmit", "--lib", "es5", "index.d.ts", "use.ts")
