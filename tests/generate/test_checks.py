"""Lint and review report everything that `generate` rejects."""

from pathlib import Path

import pytest

from tests.support import ROOT, SUB

MODULES, TEMPLATES = "stubs: {modules: mine}", "templates: mine"
CASES = {
    "module": (MODULES, {"mine/sub.py": ""}, "invalid-module", "mine/sub.py"),
    "no modules": (MODULES, {}, "invalid-config", "apidefgen.yaml"),
    "out in modules": ("stubs: {modules: .}", {}, "invalid-config", "apidefgen.yaml"),
    "no templates": (TEMPLATES, {"mine/a": ""}, "invalid-config", "apidefgen.yaml"),
    "syntax": (TEMPLATES, {"mine/python/module.py.jinja": "{%"}, "invalid-template", "mine/"),
    "encoding": (TEMPLATES, {"mine/python/module.py.jinja": b"\xff"}, "invalid-template", "mine/"),
    "page": (TEMPLATES, {"mine/docs/op.html.jinja": "{{ op.nope }}"}, "invalid-template", "mine/"),
    "version": ("stubs: {distribution: {version: x}}", {}, "invalid-config", "apidefgen.yaml"),
    "readme": (
        "stubs: {distribution: {version: 1, readme: a.md}}",
        {},
        "invalid-config",
        "apidefgen.yaml",
    ),
    "libraries": (
        "libraries: [a, b]",
        {"a/x.so": "", "b/x.so": ""},
        "invalid-config",
        "apidefgen.yaml",
    ),
    "folders": ("stubs: {out: o}\ndocs: {out: o/tfops}", {}, "invalid-config", "apidefgen.yaml"),
}


@pytest.mark.parametrize(("config", "files", "rule", "path"), CASES.values(), ids=CASES)
def test_lint_and_review_report_what_generate_rejects(workspace, config, files, rule, path):
    base = workspace.project(SUB).commit()
    workspace.project(SUB, config=config)
    for name, content in files.items():
        workspace.write(name, content)
    assert workspace.run("generate", code=None).exit_code != 0
    (error,) = (each for each in workspace.findings("lint", code=1) if each["severity"] == "error")
    assert (error["rule"], error["path"][: len(path)]) == (rule, path)
    assert rule in {each["rule"] for each in workspace.findings("review", "--base", base, code=1)}
    # Once the base has the error too, the change did not cause it.
    workspace.run("review", "--base", workspace.commit())


def test_our_own_templates_pass_in_the_sandbox(workspace):
    workspace.project(SUB, config=f"templates: {ROOT / 'templates'}")
    assert "invalid-template" not in workspace.run("lint").output


def test_lint_and_review_run_no_code_of_a_template(workspace):
    template = "{{ cycler.__init__.__globals__.os.mkdir('made') }}"
    base = workspace.project(SUB).commit()
    workspace.project(SUB, config=TEMPLATES).write("mine/python/module.py.jinja", template)
    for command in ["lint"], ["review", "--base", base]:
        assert "only 'generate' can check this template" in workspace.run(*command).output
    assert not Path("made").exists()
