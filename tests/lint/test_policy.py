"""Regrading, silencing, the baseline and the formats."""

import json
import os
from pathlib import Path

import jsonschema
import pytest

from apidefgen.rules import RULES
from tests.support import api_def, op

OPS = op("A", extra='summary: "A."') + op("B", extra='summary: "B."')
IGNORE = "# apidefgen: ignore respelt-name"
IF, FOR = 'endpoint {\n name: "If"\n }', 'endpoint { name: "For" }'


@pytest.fixture
def sarif_schema():
    if not os.environ.get("SARIF_SCHEMA"):
        pytest.skip("set SARIF_SCHEMA to a copy of the SARIF 2.1.0 JSON Schema")
    return json.loads(Path(os.environ["SARIF_SCHEMA"]).read_bytes())


def subjects(workspace, *flags):
    return [each["subject"] for each in workspace.findings("lint", *flags)]


@pytest.mark.parametrize(("level", "severities", "code"), [("error", ["error"], 1), ("off", [], 0)])
def test_the_config_regrades_and_switches(workspace, level, severities, code):
    workspace.project(OPS, api_def("A", IF), config=f"lint:\n  rules:\n    respelt-name: {level}")
    assert [each["severity"] for each in workspace.findings("lint", code=code)] == severities


@pytest.mark.parametrize(
    ("layer", "left"),
    [
        (api_def("A", IGNORE, IF, FOR), ["for_"]),
        (api_def("A", IF, f"{FOR}  {IGNORE}, file-name -- it is meant"), ["if_"]),
        (f"{IGNORE}\n{api_def('A', IF)}{api_def('B', FOR)}", ["for_"]),
        (api_def("A", IF) + api_def("B", FOR) + IGNORE.replace("ignore", "ignore-file"), []),
        (api_def("A", "# apidefgen: ignore file-name", IF), ["if_"]),
        (api_def("A", f"description: <<END\n{IGNORE}\nEND", IF), ["if_"]),
    ],
)
def test_a_comment_silences_its_field_before_and_after_fmt(workspace, layer, left):
    assert subjects(workspace.project(OPS, layer)) == left
    workspace.run("fmt")
    assert subjects(workspace) == left


def test_a_file_that_cannot_be_read_cannot_be_silenced(workspace):
    workspace.project(OPS, api_def("A", "# apidefgen: ignore-file unknown-field", "oops: 1"))
    workspace.run("lint", "--baseline", "known.json", "--write-baseline", code=1)


def test_a_baseline_covers_known_findings_wherever_they_move(workspace):
    workspace.project(OPS, api_def("A", IF), config="lint: {baseline: known.json}")
    assert "--write-baseline" in workspace.run("lint", code=2).stderr
    workspace.run("lint", "--write-baseline", "--strict")
    assert json.loads(Path("known.json").read_text()) == {
        "format": 1,
        "findings": [{"rule": "respelt-name", "op": "A", "subject": "if_"}],
    }
    workspace.write("layer0/defs.pbtxt", "\n\n" + api_def("A", FOR, IF))
    assert subjects(workspace) == ["for_"]
    workspace.write("layer0/defs.pbtxt", "")
    assert "1 more, now fixed" in workspace.run("lint").stderr


@pytest.mark.parametrize(
    ("content", "cause"), [("{", "not JSON"), ("[]", "not a baseline"), ('{"format": 2}', "newer")]
)
def test_a_damaged_baseline_is_named(workspace, content, cause):
    workspace.project(OPS).write("known.json", content)
    assert cause in workspace.run("lint", "--baseline", "known.json", code=2).stderr


def test_a_baseline_is_not_written_over_another_file(workspace):
    workspace.project(OPS).run("lint", "--baseline", "ops.pbtxt", "--write-baseline", code=2)
    assert Path("ops.pbtxt").read_text() == OPS


def test_text_and_annotations(workspace):
    workspace.project(OPS, api_def("A", FOR))
    assert workspace.run("lint").stdout.startswith("layer0/defs.pbtxt:3:14: warning: 'for' is")
    annotation = workspace.run("lint", "--format", "github").stdout
    assert annotation.startswith(
        "::warning file=layer0/defs.pbtxt,line=3,col=14,endColumn=25,title=A%3A respelt-name::"
    )


def test_sarif_is_valid_and_relative_to_the_repository(workspace, monkeypatch, sarif_schema):
    workspace.project(OPS, api_def("A", FOR, "oops: 1"), at="my ops").commit()
    monkeypatch.chdir("my ops")
    sarif = json.loads(workspace.run("lint", "--format", "sarif", code=1).stdout)
    jsonschema.validate(sarif, sarif_schema)
    (run,) = sarif["runs"]
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == list(RULES)
    locations = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [
        (each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in locations
    ] == [
        ("my%20ops/layer0/defs.pbtxt", 3),
        ("my%20ops/layer0/defs.pbtxt", 4),
    ]


def test_rules_are_listed_without_a_project(workspace):
    listed = [line.split()[0] for line in workspace.run("lint", "--rules").stdout.splitlines()]
    assert listed == list(RULES)


@pytest.mark.parametrize(
    ("format", "cause"),
    [("2", "from a newer"), ('"1"', "not a baseline"), ("null", "not a baseline")],
)
def test_only_a_higher_format_is_blamed_on_a_newer_release(workspace, format, cause):
    workspace.project(op("A"), "").write("known.json", f'{{"format": {format}, "findings": []}}')
    assert cause in workspace.run("lint", "--baseline", "known.json", code=2).stderr
