import pytest

from apidefgen.rules import RULES
from tests.support import ROOT, SUB, api_def, op

OPS = op("A", "x: float, y: float", "z: float", "k: int = i: 1", extra='summary: "Does A."')


def layer(*lines):
    return {"layer1/api_def_A.pbtxt": api_def("A", *lines)}


# The rule, the files to add to a clean project, and the line of the finding.
CASES = [
    ("unreadable-file", {"layer1/a.pbtxt": b"\xff\xfe"}, 1),
    ("syntax", layer("summary"), 3),
    ("unknown-field", layer("sumary: ''"), 3),
    ("invalid-value", layer("visibility: 9"), 3),
    ("invalid-value", layer(f'deprecation_message: "{"a" * 100_001}"'), 3),
    ("invalid-config", {"apidefgen.yaml": "ops: ops.pbtxt\nlayer: x"}, 2),
    ("newer-schema", {"ops.pbtxt": OPS + "novel: 1"}, 9),
    ("invalid-op", {"ops.pbtxt": OPS + op("b c")}, 10),
    (
        "invalid-op",
        {"ops.pbtxt": op("A", extra=f'deprecation {{ explanation: "{"a" * 100_001}" }}')},
        2,
    ),
    ("unregistrable-op", {"ops.pbtxt": op("a", extra='summary: "A."')}, 2),
    ("invalid-alias", {"apidefgen.yaml": "ops: ops.pbtxt\nstubs: {keyword_aliases: {B: {}}}"}, 2),
    ("empty-input", {"ops.pbtxt": ""}, 1),
    ("unknown-op", {"layer1/b.pbtxt": api_def("B")}, 2),
    ("file-name", {"layer1/api_def_B.pbtxt": api_def("A")}, 2),
    ("duplicate-op", {"layer1/a.pbtxt": api_def("A") * 2}, 5),
    (
        "missing-api-def",
        {"apidefgen.yaml": "{ops: ops.pbtxt, layers: layer0, lint: {complete_layers: layer0}}"},
        2,
    ),
    ("heredoc-closes-early", layer("description: <<END\nIt\nENDS here.\nEND"), 5),
    ("invalid-silence", layer("# apidefgen: ignore file-nam"), 3),
    ("invalid-silence", layer("# apidefgen: disable file-name"), 3),
    ("unknown-arg", layer('attr { name: "j" }'), 3),
    ("invalid-name", layer('endpoint { name: "1" }'), 3),
    ("invalid-default", layer('attr { name: "k" default_value { f: 1 } }'), 3),
    ("invalid-arg-order", layer('arg_order: "x"'), 3),
    ("endpoint-collision", layer('endpoint { name: "a" }', 'endpoint { name: "a.b" }'), 3),
    ("parameter-collision", layer('attr { name: "k" rename_to: "x" }'), 3),
    ("redundant-override", layer('attr { name: "k" default_value { i: 0x1 } }'), 3),
    (
        "redundant-override",
        layer("visibility: HIDDEN") | {"layer0/a.pbtxt": api_def("A", "visibility: HIDDEN")},
        3,
    ),
    ("respelt-name", layer('attr { name: "k" rename_to: "lambda" }'), 3),
    ("respelt-name", layer('endpoint { name: "If" }'), 3),
    ("windows-reserved-name", layer('endpoint { name: "aux.a" }'), 3),
    ("windows-reserved-name", {"ops.pbtxt": op("Con", extra='summary: "A."')}, 2),
    ("unused-endpoint", layer("visibility: SKIP", 'endpoint { name: "b" }'), 4),
    (
        "deprecated-canonical",
        layer('endpoint { name: "a" deprecated: true }', 'endpoint { name: "b" }'),
        3,
    ),
    ("deprecated-without-message", layer('endpoint { name: "a" deprecation_version: 2 }'), 3),
    ("version-without-message", layer("deprecation_version: 2"), 3),
    ("negative-version", layer("deprecation_version: -1"), 3),
    ("missing-summary", {"ops.pbtxt": op("A")}, 2),
    ("multiline-summary", layer("summary: <<END\nOne\ntwo.\nEND"), 3),
    ("unclosed-fence", layer("description: <<END\nText\n\n```python\nx\nEND"), 6),
    ("unclosed-formula", layer('in_arg { name: "x" description: "So $$x" }'), 3),
    ("malformed-link", layer('description_suffix: "(text)[https://example.org]"'), 3),
    ("relative-link", layer('description: "[The guide](../guide.md)"'), 3),
    ("stray-backtick", layer('description: "Like `x."'), 3),
    ("lost-backslash", layer(r'description: "$\beta$"'), 3),
    ("doubled-backslash", layer(r'description: "$\\\\beta$"'), 3),
    ("invalid-formula", layer('description: "$x^{2$"'), 3),
    ("long-summary", layer(f'summary: "{"Very " * 50}long."'), 3),
    ("circular-advice", layer('deprecation_message: "Use A instead."'), 3),
    ("python-in-shared-layer", {"layer0/a.pbtxt": api_def("A", 'description: ">>> 1"')}, 3),
]


@pytest.mark.parametrize(("rule", "files", "line"), CASES, ids=[case[0] for case in CASES])
def test_each_rule_finds_its_problem_and_no_other(workspace, rule, files, line):
    workspace.project(OPS, "", "")
    for name, content in files.items():
        workspace.write(name, content)
    severity = RULES[rule].severity.value
    found = workspace.findings("lint", code=1 if severity == "error" else 0)
    assert [(each["rule"], each["severity"], each["line"]) for each in found] == [
        (rule, severity, line)
    ]
    workspace.run("lint", "--strict", code=0 if severity == "note" else 1)


def test_a_default_for_an_inferred_attr_changes_nothing(workspace):
    layer = api_def("Sub", 'summary: "S."', 'attr { name: "T" default_value { type: DT_INT64 } }')
    (found,) = workspace.project(SUB, layer).findings("lint")
    assert (found["rule"], found["line"]) == ("redundant-override", 4)


def test_every_rule_has_a_case():
    # Lint runs no code. Templates, modules and kernels have tests of their own.
    elsewhere = {"invalid-template", "example-failed", "stale-op-list", "no-kernel"}
    elsewhere |= {"invalid-module", "unknown-name", "invalid-call", "unknown-gradient-op"}
    elsewhere |= {"unknown-parameter", "unreadable-registration"}
    assert {case[0] for case in CASES} == set(RULES) - elsewhere


@pytest.mark.parametrize(
    "files",
    [
        layer('endpoint { name: "if_" }', 'summary: "Does A."'),
        layer("visibility: VISIBLE")
        | {"layer0/a.pbtxt": api_def("A", "visibility: SKIP", 'endpoint { name: "b" }')},
        layer("visibility: HIDDEN")
        | {"layer0/a.pbtxt": api_def("A", 'endpoint { name: "ForJava" }')},
        layer('description_suffix: "Again."')
        | {"layer0/a.pbtxt": api_def("A", 'description_suffix: "Again."')},
        {"layer1/api_def_IO_B.pbtxt": api_def("IO>B", 'summary: "B."'), "ops.pbtxt": op("IO>B")},
    ],
)
def test_what_only_looks_wrong(workspace, files):
    workspace.project(OPS, "", "")
    for name, content in files.items():
        workspace.write(name, content)
    assert workspace.findings("lint") == []


def test_the_example_is_clean_and_formatted(workspace):
    config = ["--config", ROOT / "apidefgen.yaml"]
    assert workspace.findings("lint", "--strict", *config, code=0) == []
    workspace.run("fmt", "--check", *config)


def test_the_known_defects_of_the_corpus(workspace, corpus):
    def found_in(language):
        findings = workspace.findings("lint", *corpus.flags(language), code=1)
        return [(each["rule"], each["op"]) for each in findings]

    assert set(found_in("python_api")) >= {
        ("duplicate-op", "TensorListGetItem"),
        ("duplicate-op", "TensorListSetItem"),
        ("file-name", "ResourceGatherNd"),
        ("unclosed-fence", "QuantizedReshape"),
        ("malformed-link", "AsString"),
        ("malformed-link", "UnicodeScript"),
    }
    java = found_in("java_api")
    assert [rule for rule, _ in java].count("unknown-op") == 12
    assert ("file-name", "QuantizeAndDequantizeV4Grad") in java
    assert ("endpoint-collision", "MatrixInverse") in java
