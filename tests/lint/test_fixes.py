"""`lint --fix`, `--diff` and `--unsafe-fixes`."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from apidefgen.lint.run import lint_project
from apidefgen.project.loading import read_settings
from apidefgen.project.workspace import Workspace
from tests.support import api_def, op, read_tree, run_process

OPS = op(
    "Scale",
    "input: float, factor: float",
    "output: float",
    "axis: int = i: 1",
    extra='summary: "S."',
) + op("Shift", extra='summary: "S."')
BASE = api_def("Scale", "visibility: HIDDEN", 'in_arg { name: "input" rename_to: "x" }')
LAYER = Path("layer1/defs.pbtxt")
RENAME = 'in_arg { name: "factor" rename_to: "by" }'


def scale(*lines):
    return api_def("Scale", *lines)


def shift(*lines):
    return api_def("Shift", *lines)


SAFE = {
    "a line": (scale("visibility: HIDDEN", RENAME), scale(RENAME)),
    "a block": (shift('endpoint {\n    name: "Shift"\n  }'), shift()),
    "a list": (scale('arg_order: [\n    "input", "factor"\n  ]', RENAME), scale(RENAME)),
    "a list of blocks": (shift('endpoint: [{ name: "Shift" }]'), shift()),
    "repeats": (scale('arg_order: "input"', RENAME, 'arg_order: "factor"'), scale(RENAME)),
    "neighbours": (scale('arg_order: "input", arg_order: "factor"; visibility: HIDDEN'), scale()),
    "within a line": (
        'op { visibility: HIDDEN, graph_op_name: "Scale" in_arg { name: "input" rename_to: "x" } }',
        'op { graph_op_name: "Scale" in_arg { name: "input" } }',
    ),
    "comments": (
        shift("# Above.", 'endpoint {  # Opening.\n    name: "Shift"  # Name.\n  }  # Closing.'),
        shift("# Above.", "# Opening.", "  # Name.", "# Closing."),
    ),
    "a marker": (
        shift("description: <<END\nENDS\nEND"),
        shift("description: <<EOF\nENDS\nEOF"),
    ),
}


@pytest.mark.parametrize(("before", "after"), SAFE.values(), ids=SAFE)
def test_a_safe_fix_changes_its_span_and_not_the_api(workspace, before, after):
    workspace.project(OPS, BASE, before)
    resolved = workspace.run("resolve").stdout
    assert workspace.findings("lint", "--fix", code=0) == []
    assert LAYER.read_text() == after
    assert workspace.run("resolve").stdout == resolved


GUESSES = [
    ('in_arg { name: "facter" }', 'in_arg { name: "factor" }'),
    ('in_arg { name: "x" }', 'in_arg { name: "input" }'),
    ('in_arg { name: "axis" }', 'attr { name: "axis" }'),
    ('arg_order: ["facto", "x"]', 'arg_order: ["factor", "input"]'),
    ('sumary: "A."', 'summary: "A."'),
    ("visibility: VISIBL", "visibility: VISIBLE"),
    ('visibility: "SKIP"', "visibility: SKIP"),
    ("visibility SKIP", "visibility: SKIP"),
    ("visibility= SKIP", "visibility: SKIP"),
    ("summary: \u201cA.\u201d", 'summary: "A."'),
    (
        "// One.\n  // Two.\n  in_arg { name: factor }",
        '# One.\n  # Two.\n  in_arg { name: "factor" }',
    ),
    ("# apidefgen: ignore file-nam", "# apidefgen: ignore file-name"),
    ('endpoint { name: "unused" }', ""),
    (
        'visibility: VISIBLE endpoint { name: "a" deprecated: true } endpoint { name: "b" }',
        'visibility: VISIBLE endpoint { name: "b" } endpoint { name: "a" deprecated: true }',
    ),
]


@pytest.mark.parametrize(("before", "after"), GUESSES)
def test_a_guess_needs_unsafe_fixes(workspace, before, after):
    workspace.project(OPS, BASE, scale(before))
    assert "with --fix --unsafe-fixes" in workspace.run("lint", "--fix", code=None).stderr
    assert LAYER.read_text("utf-8") == scale(before)
    assert workspace.findings("lint", "--fix", "--unsafe-fixes", code=0) == []
    assert LAYER.read_text("utf-8") == (scale(after) if after else scale())


def test_an_op_name_is_not_guessed_into_a_duplicate(workspace):
    workspace.project(OPS, "", api_def("Scal") + api_def("Scle") + api_def("Shif") + shift())
    workspace.run("lint", "--fix", "--unsafe-fixes")
    assert LAYER.read_text() == scale() + api_def("Scle") + api_def("Shif") + shift()


def test_a_copied_file_gets_the_op_that_it_is_named_for(workspace):
    copy = workspace.project(OPS, BASE).write("layer0/api_def_Shift.pbtxt", scale())
    workspace.run("lint", "--fix", "--unsafe-fixes", "--strict")
    assert copy.read_text() == shift()


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_and_the_byte_order_mark_stay(workspace, line_end):
    def saved(text):
        return f"\ufeff# \U0001f600 \xe9\n{text}".replace("\n", line_end).encode() + b"# LF\n"

    workspace.project(OPS, BASE, saved(scale("visibility: HIDDEN", RENAME))).run("lint", "--fix")
    assert LAYER.read_bytes() == saved(scale(RENAME))


def test_diff_writes_nothing(workspace):
    before = read_tree(workspace.project(OPS, BASE, scale("visibility: HIDDEN")).path)
    shown = workspace.run("lint", "--diff", code=1).stdout
    assert "\n-  visibility: HIDDEN\n" in shown
    assert read_tree(workspace.path) == before
    workspace.run("lint", "--fix")
    assert workspace.run("lint", "--diff").stdout == ""


def test_what_is_not_reported_is_not_fixed(workspace):
    silenced = scale("visibility: HIDDEN  # apidefgen: ignore redundant-override")
    known = shift('endpoint { name: "Shift" }')
    workspace.project(OPS, BASE, silenced + known)
    workspace.run("lint", "--fix", "--only", "Scale")
    workspace.run("lint", "--fix", "layer0")
    workspace.run("lint", "--baseline", "known.json", "--write-baseline")
    workspace.run("lint", "--fix", "--baseline", "known.json")
    assert LAYER.read_text() == silenced + known


def test_an_override_that_undoes_a_misspelt_one_stays(workspace):
    undoing = scale('attr { name: "axis" default_value { i: 1 } }')
    workspace.project(OPS, scale('attr { name: "axis" default_valu { i: 2 } }'), undoing)
    workspace.run("lint", "--fix", code=1)
    workspace.run("lint", "--fix", "--unsafe-fixes")
    assert LAYER.read_text() == undoing


@pytest.mark.parametrize("base", ["", shift("visibility: VISIBLE")])
@pytest.mark.parametrize("flag", ["--visibility=visible", "--namespace="])
def test_what_new_writes_to_classify_an_op_is_not_redundant(workspace, base, flag):
    workspace.project(OPS, base, "").run("new", "Shift", flag)
    written = read_tree("layer1")
    assert b"visibility: VISIBLE" in written["api_def_Shift.pbtxt"]
    assert workspace.findings("lint", "--fix", "--unsafe-fixes") == []
    assert read_tree("layer1") == written


def test_an_override_that_another_language_needs_stays(workspace):
    config = "targets: {cpp: {layers: [layer1]}}"
    workspace.project(OPS, BASE, scale("visibility: HIDDEN"), config=config)
    assert [each["rule"] for each in workspace.findings("lint", "--fix")] == ["redundant-override"]
    assert LAYER.read_text() == scale("visibility: HIDDEN")


def test_an_override_stays_if_what_it_undoes_is_out_of_sight(workspace):
    undoing = scale('in_arg { name: "input" rename_to: "input" }')
    workspace.write("layer0/kept.pbtxt", shift("visibility: HIDDEN"))
    workspace.project(OPS, BASE, undoing).commit()
    assert "[redundant-override]" in workspace.run("lint", "--fix", "--layer=layer1").stdout
    workspace.git("sparse-checkout", "set", "--no-cone", "/*", "!/layer0/defs.pbtxt")
    assert "[redundant-override]" in workspace.run("lint", "--fix").stdout
    assert LAYER.read_text() == undoing


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("flags", [[], ["--layer=layer0", "--layer=layer1"]])
def test_an_override_stays_if_a_target_links_to_its_file(workspace, link, flags):
    workspace.project(
        OPS, BASE, scale("visibility: HIDDEN"), config="targets: {cpp: {layers: [cc]}}"
    )
    Path("cc").mkdir()
    link(LAYER.resolve(), "cc/other_name.pbtxt")
    assert "[redundant-override]" in workspace.run("lint", "--fix", *flags).stdout
    assert LAYER.read_text() == scale("visibility: HIDDEN")


def test_an_override_goes_if_it_is_redundant_for_every_target(workspace):
    config = "targets: {cpp: {layers: [layer0, layer1, cc]}}"
    workspace.write("cc/defs.pbtxt", shift("visibility: HIDDEN"))
    workspace.project(OPS, BASE, scale("visibility: HIDDEN", RENAME), config=config)
    assert workspace.findings("lint", "--fix") == []
    assert LAYER.read_text() == scale(RENAME)


def test_an_edit_runs_no_git_and_a_sparse_checkout_withholds_the_fix(workspace, monkeypatch):
    workspace.write("layer0/more.pbtxt", shift("visibility: HIDDEN"))
    workspace.project(OPS, BASE, scale("visibility: HIDDEN")).commit()
    live = Workspace(read_settings(Path("apidefgen.yaml")))
    assert [bool(found.fix) for found in lint_project(live.project)] == [True]
    with monkeypatch.context() as patched:
        patched.delattr(subprocess, "run")
        workspace.write(LAYER, scale("visibility: HIDDEN", RENAME))
        assert [bool(found.fix) for found in lint_project(live.reread([LAYER]))] == [True]
    workspace.git("sparse-checkout", "set", "--no-cone", "/*", "!/layer0/more.pbtxt")
    project = live.reread([Path("layer0/more.pbtxt")])
    assert [bool(found.fix) for found in lint_project(project)] == [False]


def test_cached_findings_follow_a_layers_name(workspace):
    workspace.project(OPS, BASE, scale("visibility: HIDDEN"))
    live = Workspace(read_settings(Path("apidefgen.yaml")))
    assert lint_project(live.project)[0].message.endswith("from layer0")
    as_file = replace(live.project.settings, layers=(Path("layer0/defs.pbtxt"), Path("layer1")))
    assert lint_project(live.configure(as_file))[0].message.endswith("from defs.pbtxt")


@pytest.mark.parametrize("command", ["lint", "fmt"])
def test_a_diff_applies_to_a_file_from_windows(workspace, command):
    workspace.project(OPS, BASE, "")
    before = 'op { graph_op_name: "Scale" visibility: HIDDEN\n}\n'
    workspace.write(LAYER, before.replace("\n", "\r\n").encode("utf-8-sig"))
    run_process(
        "sh",
        "-c",
        f"'{sys.executable}' -m apidefgen {command} --diff | git apply -p0",
    )
    assert workspace.run(command, "--diff").stdout == ""


def test_a_file_in_two_layers_does_not_make_itself_redundant(workspace):
    workspace.project(OPS, BASE, "")
    Path("layer1/link.pbtxt").symlink_to("../layer0/defs.pbtxt")
    workspace.run("lint", "--fix")
    assert Path("layer0/defs.pbtxt").read_text() == BASE


def test_on_the_corpus_resolve_prints_the_same_and_a_second_run_changes_nothing(workspace, corpus):
    flags = ["--ops", corpus.ops]
    for name in ("base_api", "python_api"):
        shutil.copytree(corpus.layer(name), name, copy_function=shutil.copyfile)
        Path(name).chmod(0o755)
        flags += ["--layer", name]
    original, resolved = read_tree("."), workspace.run("resolve", *flags).stdout_bytes
    left = workspace.findings("lint", "--fix", *flags)
    assert "redundant-override" not in {each["rule"] for each in left}
    fixed = read_tree(".")
    assert sum(original[name] != fixed[name] for name in original) > 50
    assert workspace.run("resolve", *flags).stdout_bytes == resolved
    assert "Fixed nothing" in workspace.run("lint", "--fix", *flags, code=None).stderr
    assert read_tree(".") == fixed
