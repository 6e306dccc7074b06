"""Review and release notes treat every target alike, whether or not Python is one of them."""

import json
import re

import pytest

from apidefgen.diagnostics import Diagnostics
from tests.changes.cases import CASES, COMPARISON, ONE_FILE, endpoints, rename, tree, write_both
from tests.extract.kernel_lists import ROOT_OP, kernel
from tests.support import SUB, api_def, op

CPP = "targets: {cpp: {}}"
TARGETS = {"python": "stubs:", "cpp": CPP, "both": f"stubs:\n{CPP}"}
OWN_LAYER = "stubs:\ntargets: {cpp: {layers: cpp.pbtxt}}"


def for_targets(side, name):
    """Replace the targets of a case's project. Python keeps the settings that the case gave it."""
    lines = [line for line in side.config.splitlines() if not line.startswith("targets:")]
    python = [line for line in lines if line.startswith("stubs:")] or ["stubs:"]
    lines = [line for line in lines if not line.startswith(("stubs:", "docs:"))]
    lines += {"python": python, "cpp": [CPP], "both": [*python, CPP]}[name]
    return side._replace(config="\n".join(lines))


def summary(finding):
    return finding["rule"], finding["op"], finding["severity"]


def breaks_of(findings, whom):
    return sorted(summary(each) for each in findings if whom in each["hurts"])


def rules(workspace, code):
    return [each["rule"] for each in workspace.findings("review", "--base", "HEAD", code=code)]


@pytest.mark.parametrize(("before", "after", "found"), CASES, ids=[", ".join(c[2]) for c in CASES])
def test_no_target_changes_the_findings_about_graphs_or_another_target(
    workspace, monkeypatch, before, after, found
):
    # Review also renders each target to look for errors, which would take most of this test's time.
    monkeypatch.setattr("apidefgen.review.run.generate_problems", lambda _: Diagnostics())
    findings = {}
    for name in TARGETS:
        write_both(workspace, for_targets(before, name), for_targets(after, name))
        findings[name] = workspace.findings("review", *COMPARISON)
    python, cpp, both = findings.values()
    assert breaks_of(python, "graphs") == breaks_of(cpp, "graphs") == breaks_of(both, "graphs")
    assert len(breaks_of(cpp, "graphs")) == sum("graphs" in each for each in found)
    assert breaks_of(both, "python") == breaks_of(python, "python")
    assert breaks_of(both, "cpp") == breaks_of(cpp, "cpp")
    assert breaks_of(cpp, "python") == breaks_of(python, "cpp") == []


@pytest.mark.parametrize("targets", TARGETS.values(), ids=TARGETS)
def test_a_removed_kernel_is_a_break(workspace, targets):
    workspace.project(ROOT_OP, config=f"kernels: k.pbtxt\n{targets}")
    workspace.write("k.pbtxt", kernel("Root", "CPU") + kernel("Root", "GPU"))
    workspace.commit()
    workspace.write("k.pbtxt", kernel("Root", "CPU"))
    (found,) = workspace.findings("review", "--base", "HEAD", code=1)
    assert found["rule"] == "kernel-removed"
    assert found["message"].startswith("GPU no longer runs it")


@pytest.mark.parametrize("targets", TARGETS.values(), ids=TARGETS)
def test_an_earlier_removal_is_a_notice(workspace, targets):
    before, after = (
        tree(layers=[endpoints("a", f"b deprecation_version: {version}")], config=targets)
        for version in (9, 2)
    )
    write_both(workspace, before, after)
    found = workspace.findings("review", *COMPARISON, code=0)
    assert {each["rule"] for each in found} == {"removal-brought-forward"}


def test_the_changelog_has_a_section_for_each_target_in_its_own_spelling(workspace):
    workspace.project(SUB, config=OWN_LAYER).write("cpp.pbtxt", api_def("Sub", endpoints("m.Sub")))
    workspace.commit()
    workspace.write("cpp.pbtxt", api_def("Sub", endpoints("m.Minus")))
    python, cpp = workspace.run("changelog", "--base", "HEAD").stdout.split("## C++\n")
    assert python.startswith("## Python\n\nThe API is unchanged")
    assert re.search(r"### Breaking\n\n- \*\*`tfops::m::minus`\*\*: .*`tfops::m::sub`", cpp)
    alone = workspace.run("changelog", "--base", "HEAD", "--target", "cpp").stdout
    assert alone == cpp.lstrip().replace("###", "##")
    assert "'cpp'" in workspace.run("changelog", "--base=HEAD", "--target=cp", code=2).stderr


def test_dropping_the_python_package_is_a_break(workspace):
    workspace.project(SUB, config=TARGETS["both"]).commit()
    workspace.project(SUB, config=CPP)
    assert rules(workspace, code=1) == ["target-removed"]


def test_an_error_in_one_targets_layer_waives_no_break_of_another(workspace):
    workspace.project(SUB, "", config=OWN_LAYER)
    workspace.write("cpp.pbtxt", api_def("Sub", rename("in_arg", "nothing", "w")))
    workspace.commit()
    workspace.write("cpp.pbtxt", api_def("Sub"))
    workspace.write("layer0/defs.pbtxt", api_def("Sub", rename("in_arg", "x", "w")))
    assert "parameter-renamed" in rules(workspace, code=1)


def test_only_takes_a_name_in_the_targets_spelling(workspace):
    workspace.project(SUB + op("Other"), config=OWN_LAYER)
    workspace.write("cpp.pbtxt", api_def("Sub", endpoints("m.Minus")))
    for name in ("m.minus", "m::minus", "tfops::m::minus"):
        workspace.run("generate", "cpp", "--only", name, "--out", "out")
        headers = "".join(path.read_text() for path in workspace.path.glob("out/**/*.h"))
        assert (" minus(" in headers, " other(" in headers) == (True, False)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("mine/python/module.py.jinja", "# {{ module.name }}"),
        ("lang/main.jinja", "edited"),
        ("lang/target.yaml", ONE_FILE + "types: {input: Value}"),
    ],
)
def test_an_edited_template_is_a_notice_that_names_the_file(workspace, path, text):
    workspace.project(SUB, config="stubs:\ntemplates: mine\ntargets: {lang: {templates: lang}}")
    workspace.write("mine/python/module.py.jinja", "")
    workspace.write("lang/target.yaml", ONE_FILE)
    workspace.write("lang/main.jinja", "")
    workspace.commit()
    workspace.write(path, text)
    report = workspace.run("review", "--base", "HEAD", "--format", "json").stdout
    (found,) = json.loads(report)["findings"]
    assert (found["rule"], found["level"], found["path"]) == ("template-changed", "notice", path)
    assert "not compared" in found["message"]
    assert "No changes" not in workspace.run("review", "--base", "HEAD").stdout
