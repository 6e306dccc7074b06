"""Lint and review of the endpoints that hidden ops keep, and review of the manifest's paths."""

from pathlib import Path

import pytest

from tests.support import SUB, api_def, op
from tests.targets.support import ONE_FILE, with_target

KEEP = ONE_FILE + "names: {hidden_keep_endpoints: true}\n"
HIDDEN, OLD, NEW = "visibility: HIDDEN", 'endpoint { name: "Old" }', 'endpoint { name: "New" }'


def sub(*fields):
    return api_def("Sub", 'summary: "Subtracts."', *fields)


def rules_of(findings):
    return sorted(each["rule"] for each in findings)


@pytest.mark.parametrize(
    ("manifest", "layer", "expected"),
    [
        (KEEP, sub(HIDDEN, OLD), []),
        (ONE_FILE, sub(HIDDEN, OLD), ["unused-endpoint"]),
        (KEEP, sub("visibility: SKIP", OLD), ["unused-endpoint"]),
        (KEEP + "typo: 1", sub(HIDDEN, OLD), ["invalid-config"]),
        (KEEP, sub(HIDDEN, OLD.replace("}", "deprecated: true }"), NEW), ["deprecated-canonical"]),
        (KEEP, sub(HIDDEN, 'endpoint { name: "Aux" }'), ["windows-reserved-name"]),
    ],
)
def test_lint_treats_kept_endpoints_as_api(workspace, manifest, layer, expected):
    with_target(workspace, SUB, layer, manifest=manifest)
    assert rules_of(workspace.findings("lint")) == expected


@pytest.mark.parametrize(
    ("lang_layers", "is_kept"),
    [
        ("[layer0, layer1, layer2]", True),  # The op is hidden, and keeps its endpoints.
        ("[layer0, layer1]", True),  # The op is visible.
        ("[layer0, link, layer2]", True),
        ("[layer0, layer2]", False),
    ],
)
def test_a_fix_for_python_keeps_the_endpoints_of_another_language(workspace, lang_layers, is_kept):
    config = f"stubs:\ntargets: {{lang: {{templates: lang, layers: {lang_layers}}}}}"
    workspace.project(SUB, sub(), api_def("Sub", OLD), api_def("Sub", HIDDEN), config=config)
    workspace.write("lang/target.yaml", KEEP)
    workspace.write("lang/main.jinja", "")
    Path("link").symlink_to("layer1")
    workspace.run("lint", "--fix", "--unsafe-fixes")
    assert any("Old" in file.read_text() for file in Path("layer1").iterdir()) == is_kept


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ((HIDDEN, OLD), (HIDDEN, NEW), ["endpoint-added safe", "endpoint-removed breaking"]),
        ((HIDDEN, OLD), (HIDDEN, OLD, 'arg_order: ["y", "x"]'), ["parameter-moved silent"]),
        ((HIDDEN, OLD), ("visibility: SKIP", OLD), ["op-skipped breaking"]),
        ((HIDDEN, OLD), (OLD,), ["op-made-visible safe"]),
        (
            (HIDDEN, OLD),
            (NEW,),
            ["endpoint-added safe", "endpoint-removed breaking", "op-made-visible safe"],
        ),
        ((OLD,), (HIDDEN, OLD), ["op-hidden notice"]),
        ((OLD,), (HIDDEN, NEW), ["endpoint-added safe", "op-hidden breaking"]),
    ],
)
def test_review_treats_kept_endpoints_as_api(workspace, before, after, expected):
    with_target(workspace, SUB, sub(*before), manifest=KEEP, at="before")
    with_target(workspace, SUB, sub(*after), manifest=KEEP)
    findings = workspace.findings("review", "--base-dir", "before")
    assert sorted(f"{each['rule']} {each['level']}" for each in findings) == expected


def test_no_longer_keeping_endpoints_is_a_break(workspace):
    with_target(workspace, SUB, sub(HIDDEN, OLD), manifest=KEEP, at="before")
    with_target(workspace, SUB, sub(HIDDEN, OLD))
    findings = workspace.findings("review", "--base-dir", "before", code=1)
    assert rules_of(findings) == ["endpoint-removed"]


def files(path, each="function", template="main.jinja"):
    return f"files:\n  - {{template: {template}, each: {each}, path: '{path}'}}"


@pytest.mark.parametrize(
    ("after", "is_moved"),
    [
        (files("src/{{ function.name }}.h"), True),
        (files("all.h", each="once"), True),
        (files("src/{{ op.name }}.h", each="op"), True),
        ("files: []", True),
        (files("{{ function.written_name }}.h"), False),
        (files("{{ op.name }}.h", each="op"), False),
    ],
)
def test_review_reports_a_changed_path(workspace, after, is_moved):
    ops = SUB + op("Neg")
    with_target(workspace, ops, manifest=files("{{ function.name }}.h"), at="before")
    with_target(workspace, ops, manifest=after)
    findings = workspace.findings("review", "--base-dir", "before", code=int(is_moved))
    moved = [each for each in findings if each["rule"] == "file-moved"]
    assert len(moved) == is_moved
    assert all("Neg.h" in each["message"] and "Sub.h" in each["message"] for each in moved)


def test_review_reports_a_changed_path_of_a_template_that_is_used_twice(workspace):
    manifest = "files: [{template: main.jinja, path: a.h}, {template: main.jinja, path: b.h}]"
    with_target(workspace, SUB, manifest=manifest, at="before")
    with_target(workspace, SUB, manifest=manifest.replace("b.h", "c.h"))
    (found,) = workspace.findings("review", "--base-dir", "before", code=1)
    assert found["rule"] == "file-moved"
    assert "b.h" in found["message"]
    assert "c.h" in found["message"]
