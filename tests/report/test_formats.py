"""Findings in the formats that other programs read."""

import json

from tests.support import api_def, op

KEYWORD = 'endpoint { name: "for" }'
TWO_LINES = "summary: <<END\nOne.\nTwo.\nEND"


def sarif_results(workspace):
    log = json.loads(workspace.run("lint", "--format=sarif", code=None).stdout)
    return log["runs"][0]["results"]


def test_every_format_has_the_whole_range(workspace):
    workspace.project(op("A"), api_def("A", KEYWORD, TWO_LINES))
    ranges = [(3, 14, 3, 25), (4, 3, 7, 4)]
    fields = "line", "column", "end_line", "end_column"
    assert [tuple(map(each.get, fields)) for each in workspace.findings("lint")] == ranges
    locations = (each["locations"][0]["physicalLocation"] for each in sarif_results(workspace))
    fields = "startLine", "startColumn", "endLine", "endColumn"
    assert [tuple(map(each["region"].get, fields)) for each in locations] == ranges
    first, second = workspace.run("lint", "--format=github").stdout.splitlines()
    assert ",line=3,col=14,endColumn=25," in first
    assert ",line=4,col=3,endLine=7," in second


def test_a_users_text_is_no_placeholder_or_link_in_sarif(workspace):
    workspace.project(op("A", extra='summary: "Is."'), api_def("A", 'attr { name: "{0}[a](1)" }'))
    (result,) = sarif_results(workspace)
    assert result["message"]["text"] == r"A has no attr '{{0}}\[a\](1)'"


def test_fingerprints_differ_and_outlast_moved_lines(workspace):
    def fingerprints(layer):
        results = sarif_results(workspace.project(op("A") + op("B"), layer))
        return [each["partialFingerprints"]["apidefgen/v1"] for each in results]

    layer = api_def("A", KEYWORD, "oops: 1", "oops: 2")
    before = fingerprints(layer)
    assert len(set(before)) == len(before) >= 3
    assert fingerprints("# A comment.\n\n" + layer) == before


def test_sarif_points_at_both_parties_to_a_conflict(workspace):
    results = sarif_results(workspace.project(op("A"), api_def("A") + api_def("A")))
    (conflict,) = (each for each in results if each["ruleId"] == "duplicate-op")
    locations = *conflict["locations"], *conflict["relatedLocations"]
    assert [each["physicalLocation"]["region"]["startLine"] for each in locations] == [5, 2]
