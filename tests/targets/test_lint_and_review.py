"""Lint and review judge a target's layers by the target's names, and never by Python's."""

import json
import re

import pytest

from tests.support import SUB, api_def, op
from tests.targets.support import CAMEL_CASE, ONE_FILE, with_target

TWO_OPS = op("MatrixInverse") + op("Inv")
#: Two names that differ only in case, and so are one in Python.
NOT_FOR_PYTHON = api_def("MatrixInverse", 'endpoint { name: "linalg.Inv" }') + api_def(
    "Inv", 'endpoint { name: "linalg.inv" } endpoint { name: "lambda" }'
)


def problems(findings):
    return sorted(each["rule"] for each in findings if each["rule"] != "missing-summary")


@pytest.mark.parametrize("python", ["", "stubs:"])
def test_python_s_names_do_not_judge_another_language_s_layer(workspace, python):
    with_target(workspace, TWO_OPS, config=python).commit()
    workspace.write("lang.pbtxt", NOT_FOR_PYTHON)
    assert problems(workspace.findings("lint", code=0)) == []
    findings = workspace.findings("review", "--base", "HEAD")
    assert {(each["rule"], each["target"]) for each in findings} == {
        ("endpoint-removed", "lang"),
        ("endpoint-added", "lang"),
    }
    workspace.run("resolve", "--target", "lang")
    workspace.run("generate")


def test_the_top_level_layers_are_python_s_only_if_it_is_generated(workspace):
    workspace.write("lang/target.yaml", "files: []")
    workspace.project(TWO_OPS, "", config="targets: {lang: {templates: lang}}").commit()
    workspace.write("layer0/defs.pbtxt", NOT_FOR_PYTHON)
    assert problems(workspace.findings("lint", code=0)) == []
    assert all(each["target"] for each in workspace.findings("review", "--base", "HEAD"))
    workspace.project(TWO_OPS, NOT_FOR_PYTHON, config="stubs:\ntargets: {lang: {templates: lang}}")
    assert problems(workspace.findings("lint", code=1)) == ["endpoint-collision", "respelt-name"]


def test_java_api_is_linted_as_java(workspace, corpus):
    layers = json.dumps([str(corpus.layer(name)) for name in ("base_api", "java_api")])
    workspace.write("java/target.yaml", "files: []")
    target = f"targets: {{java: {{templates: java, layers: {layers}}}}}"
    workspace.write("apidefgen.yaml", f"ops: {corpus.ops}\n{target}")
    findings = workspace.findings("lint")
    assert {"duplicate-op", "redundant-override"} <= set(problems(findings))
    assert "respelt-name" not in problems(findings)
    # This one is an error in any language.
    assert [each["message"] for each in findings if each["rule"] == "endpoint-collision"] == [
        "MatrixInverse and Inv are both at linalg.Inv in java"
    ]


@pytest.mark.parametrize(
    ("layer", "rule", "message"),
    [
        (
            api_def("Sub", 'endpoint { name: "mat_mul" }'),
            "endpoint-collision",
            "Sub and MatMul are both at matMul in lang",
        ),
        (
            api_def("Sub", 'endpoint { name: "a" } endpoint { name: "a.b" }'),
            "endpoint-collision",
            "in lang, a is a function for Sub, and a namespace for Sub at a.b",
        ),
        (
            api_def("Sub", 'in_arg { name: "y" rename_to: "X" }'),
            "parameter-collision",
            "two parameters of Sub are called 'x' in lang: in_arg x and in_arg y",
        ),
        (api_def("Sub", 'in_arg { name: "w" }'), "unknown-arg", "Sub has no input 'w'"),
    ],
)
def test_every_command_finds_the_same_error(workspace, layer, rule, message):
    with_target(workspace, SUB + op("MatMul"), manifest=ONE_FILE + CAMEL_CASE).commit()
    workspace.write("lang.pbtxt", layer)
    for command in (["lint"], ["review", "--base", "HEAD"]):
        found = next(each for each in workspace.findings(*command, code=1) if each["rule"] == rule)
        assert (found["message"], found["path"], found["line"]) == (message, "lang.pbtxt", 3)
    assert message in workspace.run("generate", "target", "lang", code=1).stderr


@pytest.mark.parametrize(
    ("file", "text", "rule"),
    [
        ("lang/main.jinja", "{{ ops.__class__ }}", "invalid-template"),
        ("lang/target.yaml", "file: []", "invalid-config"),
    ],
)
def test_an_invalid_target_fails_lint_and_review(workspace, file, text, rule):
    with_target(workspace, SUB).commit()
    workspace.write(file, text)
    assert problems(workspace.findings("lint", code=1)) == [rule]
    reviewed = workspace.findings("review", "--base", "HEAD", code=1)
    assert [each["rule"] for each in reviewed if each["severity"] == "error"] == [rule]


def test_a_base_whose_manifest_cannot_be_read_passes_only_on_request(workspace):
    with_target(workspace, SUB, manifest="file: []").commit()
    workspace.write("lang/target.yaml", ONE_FILE)
    assert "cannot read the base" in workspace.run("review", "--base", "HEAD", code=2).stderr
    report = workspace.run("review", "--base", "HEAD", "--allow-unreadable-base").stdout
    assert "A target of the base is not compared" in report


def test_the_change_that_adopts_a_target_passes(workspace):
    workspace.write("ops.pbtxt", SUB)
    workspace.commit()
    with_target(workspace, SUB, api_def("Sub", 'endpoint { name: "Minus" }'))
    assert workspace.findings("review", "--base", "HEAD", code=0) == []


def side(*attrs, layer="", inputs="x: float, y: float", outputs="u: float, v: float", more=""):
    """One op, `A`, and further lines for the manifest."""
    return op("A", inputs, outputs, *attrs) + op("B"), layer and api_def("A", layer), more


def rename(group, name, to):
    return f'{group} {{ name: "{name}" rename_to: "{to}" }}'


J, K, OPTIONAL_K, OPTIONAL_N = "j: int", "k: int", "k: int = i: 1", "n: int = i: 1"
HIDDEN, OLD = "visibility: HIDDEN", 'endpoint { name: "A" deprecated: true }'
SWAPPED = 'arg_order: ["y", "x"]'
DEFAULT_K = 'attr { name: "k" default_value { i: 2 } }'

#: Each change, and its findings where callers pass arguments either way, and as in C++.
CHANGES = [
    (
        side(),
        side(layer=rename("in_arg", "x", "w")),
        "parameter-renamed breaking",
        "parameter-renamed safe",
    ),
    (
        side(OPTIONAL_K),
        side(OPTIONAL_K, layer=rename("attr", "k", "w")),
        "parameter-renamed breaking",
        ...,
    ),
    (side(), side(layer=rename("in_arg", "x", "X")), "", ...),
    (side(), side(layer=SWAPPED), "parameter-moved silent", ...),
    (
        side(OPTIONAL_K, OPTIONAL_N),
        side(OPTIONAL_N, OPTIONAL_K),
        "parameter-moved silent",
        "parameter-moved breaking",
    ),
    (side(OPTIONAL_K), side(OPTIONAL_K, layer=DEFAULT_K), "default-changed silent", ...),
    (side(K), side(K, layer=DEFAULT_K), "default-added safe", "default-reorders breaking"),
    (
        side(K, J),
        side(K, J, layer=DEFAULT_K),
        "parameter-moved silent",
        "default-reorders breaking",
    ),
    (side(K, layer=DEFAULT_K), side(K), "default-removed breaking", ...),
    (side(OPTIONAL_K), side(OPTIONAL_K, OPTIONAL_N), "optional-parameter-added safe", ...),
    (
        side(OPTIONAL_K),
        side(OPTIONAL_N, OPTIONAL_K),
        "optional-parameter-inserted silent",
        "optional-parameter-added safe",
    ),
    (side(), side(K), "required-parameter-added breaking", ...),
    (side(K), side(), "parameter-removed breaking", ...),
    (
        side(),
        side("N: int >= 1 = i: 1", inputs="x: N * float, y: float"),
        "list-changed breaking",
        ...,
    ),
    (side(), side(layer=rename("out_arg", "u", "w")), "output-renamed breaking", ...),
    (side(), side(outputs="u: float, v: float, w: float"), "output-added breaking", ...),
    (side(), side(layer="visibility: SKIP"), "op-skipped breaking", ...),
    (side(), side(more="leave_out: [{when: op.inputs, reason: r}]"), "op-skipped breaking", ...),
    (side(), side(layer=HIDDEN), "op-hidden breaking", ...),
    (side(layer=HIDDEN), side(), "op-made-visible safe", ...),
    (side(layer=HIDDEN), side(layer=f"{HIDDEN} {SWAPPED}"), "parameter-moved notice", ...),
    (side(), side(layer=OLD), "deprecated notice", ...),
    (side(), side(layer='endpoint { name: "a" }'), "", ...),
    (
        side(),
        side(more="reserved: {words: a}"),
        "endpoint-added safe, endpoint-removed breaking",
        ...,
    ),
    (side(), side(layer='summary: "New."'), "docs-edited safe", ...),
]


@pytest.mark.parametrize("like_cpp", [False, True], ids=["either", "cpp"])
@pytest.mark.parametrize(("before", "after", "either", "cpp"), CHANGES, ids=range(len(CHANGES)))
def test_changes(workspace, before, after, either, cpp, like_cpp):
    manifest = ONE_FILE + CAMEL_CASE.replace("}", ", hidden_namespace: impl}")
    manifest += "calls: {required: by_position, optional: by_name_in_order}\n" * like_cpp
    for at, (ops, layer, more) in {"before": before, ".": after}.items():
        with_target(workspace, ops, layer, manifest=manifest + more, at=at)
    findings = workspace.findings("review", "--base-dir", "before")
    own = sorted(f"{each['rule']} {each['level']}" for each in findings if each["target"])
    assert ", ".join(own) == (cpp if like_cpp and cpp is not ... else either)


def test_a_name_that_calls_another_op(workspace):
    with_target(workspace, op("A") + op("B")).commit()
    layer = api_def("A", "visibility: SKIP")
    workspace.write(
        "lang.pbtxt", layer + api_def("B", 'endpoint { name: "B" } endpoint { name: "A" }')
    )
    found = workspace.findings("review", "--base", "HEAD", code=1)[0]
    assert found["level"] == "silent"
    assert found["message"] == "in lang, tfops.A now calls B instead of A"


def test_without_python_the_op_lists_are_still_reviewed(workspace):
    with_target(workspace, op("A") + op("B", "x: float")).commit()
    workspace.write("ops.pbtxt", op("B", "x: int32") + op("C"))
    findings = workspace.findings("review", "--base", "HEAD", code=1)
    assert [(each["op"], each["rule"], each["hurts"], each["before"]) for each in findings] == [
        ("A", "op-removed", ["lang", "graphs"], "tfops.A()"),
        ("B", "parameter-retyped", ["lang", "graphs"], "tfops.B(x)"),
        ("C", "op-uncovered", [], None),
        ("C", "op-added", [], None),
    ]


def test_an_edit_that_python_masks_still_breaks_cpp_and_can_be_accepted(workspace):
    mask = api_def("Sub", 'endpoint { name: "subtract" }')
    config = "stubs:\ntargets: {cpp: {layers: layer0}}\n"
    workspace.project(SUB, "", mask, config=config).commit()
    edit = api_def("Sub", 'endpoint { name: "Minus" }')
    workspace.project(SUB, edit, mask, config=config)
    report = workspace.run("review", "--base", "HEAD", code=1).stdout
    assert "layer0/defs.pbtxt:3:3: error: Sub: in cpp, tfops::sub is gone" in report
    assert re.search(r"- .*sub\(.*\n  \+ .*minus\(.*\n  hurts: cpp callers", report)
    assert "no effect" not in report
    entry = "{rule: endpoint-removed, op: Sub, subject: 'cpp: sub', reason: Clearer.}"
    workspace.project(SUB, edit, mask, config=f"{config}review: {{accept: [{entry}]}}")
    workspace.run("review", "--base", "HEAD")
