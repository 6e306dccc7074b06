import os
from pathlib import Path

import pytest

from tests.strategies import MIXED
from tests.support import SUB, api_def, op, read_tree


def test_a_starter_has_the_real_names_and_docs_and_changes_nothing(workspace):
    before = workspace.project(MIXED, "").run("resolve").stdout
    assert workspace.run("new", "Mixed").stdout == "layer0/api_def_Mixed.pbtxt\n"
    starter = Path("layer0/api_def_Mixed.pbtxt").read_text()
    assert '  out_arg {\n    name: "second"\n    description: ""\n  }\n' in starter
    assert '  summary: "Mixes `a`."\n' in starter
    assert workspace.run("resolve").stdout == before
    assert workspace.findings("lint") == []
    workspace.run("fmt", "--check")


def test_a_starter_does_not_displace_an_earlier_layers_docs(workspace):
    earlier = api_def("Mixed", 'summary: "Better."', 'description_suffix: "More."')
    before = workspace.project(MIXED, earlier, "").run("resolve").stdout
    workspace.run("new", "mixed")
    assert workspace.run("resolve").stdout == before


def test_a_later_layer_hides_no_edit_of_the_op_defs_docs(workspace):
    workspace.project(MIXED, "", "").run("new", "Mixed")
    workspace.write("ops.pbtxt", MIXED.replace("Mixes", "Blends"))
    assert "Blends" in workspace.run("resolve").stdout


def test_new_ops_are_classified_by_glob_until_review_lists_none(workspace):
    def unclassified():
        found = workspace.findings("review", "--base", "HEAD")
        return [each["op"] for each in found if each["rule"] == "op-uncovered"]

    old = SUB + op("OldGrad")
    workspace.project(old, "", "").commit()
    workspace.write("ops.pbtxt", old + op("IO>Read") + op("AGrad") + op("BGrad") + op("Plain"))
    workspace.run("new", "Plain", "--into", "layer0")
    assert unclassified() == ["AGrad", "BGrad", "IO>Read", "Plain"]
    workspace.run("new", "*Grad", "--since", "HEAD", "--visibility", "hidden")
    assert sorted(read_tree("layer1")) == [
        "api_def_AGrad.pbtxt",
        "api_def_BGrad.pbtxt",
        "defs.pbtxt",
    ]
    workspace.run("new", "IO>*", "--namespace", "io")
    assert (
        workspace.run("new", "--since", "HEAD", "--visibility", "SKIP").stderr
        == "1 ApiDef written.\n"
    )
    assert unclassified() == []
    assert "tfops.io.read(" in workspace.run("explain", "IO>Read").stdout
    assert Path("layer1/api_def_AGrad.pbtxt").read_text() == api_def("AGrad", "visibility: HIDDEN")


def test_a_namespace_makes_a_hidden_op_visible(workspace):
    workspace.project(SUB, api_def("Sub", "visibility: HIDDEN"), "")
    workspace.run("new", "Sub", "--namespace", "math")
    assert "tfops.math.sub(" in workspace.run("explain", "Sub").stdout


@pytest.mark.parametrize(
    "flags",
    [["Nope*"], ["Sub", "--namespace", "a b"], ["Sub", "--namespace=a", "--visibility=skip"]],
)
def test_a_mistaken_new_writes_nothing(workspace, flags):
    workspace.project(SUB, "").run("new", *flags, code=2)
    assert list(read_tree("layer0")) == ["defs.pbtxt"]


def test_missing_fills_the_chosen_layer(workspace):
    workspace.project(SUB + MIXED + op("IO>Read"), api_def("Sub"), "")
    workspace.run("new", "--missing", "--into", "layer0")
    assert sorted(read_tree("layer0")) == [
        "api_def_IO_Read.pbtxt",
        "api_def_Mixed.pbtxt",
        "defs.pbtxt",
    ]


def test_new_creates_its_layer(workspace):
    workspace.project(SUB).run("new", "Sub", "--layer", "fresh")
    assert list(read_tree("fresh")) == ["api_def_Sub.pbtxt"]


def test_new_never_overwrites(workspace):
    workspace.project(SUB + MIXED, api_def("Sub")).write("layer0/api_def_Mixed.pbtxt", "# Mine.")
    before = read_tree(".")
    assert workspace.run("new", "Sub", "Mixed").stderr.count("already exists") == 2
    assert "did you mean 'Mixed'?" in workspace.run("new", "Mixd", code=2).stderr
    assert read_tree(".") == before


@pytest.mark.parametrize("name", ["ops.pbtxt", "my: ops #1/é.pbtxt", "null", "1.5"])
def test_init_from_an_op_list(workspace, name):
    workspace.write(name, op("IO>Read", extra='summary: "Reads."'))
    result = workspace.run("init", "--ops", name, "--package", "on", "--prefix", "IO=io")
    assert "apidefgen generate" in result.stdout
    assert "warning" not in workspace.run("generate").stderr
    assert Path("build/python/on/io.py").is_file()
    assert Path("build/site/ops/io_read/index.html").is_file()


def test_init_from_a_checkout(workspace, corpus):
    workspace.run("init", "--tensorflow", corpus.root)
    assert list(read_tree(".")) == ["apidefgen.yaml"]
    assert "tfops.linalg.inv(" in workspace.run("explain", "MatrixInverse").stdout


@pytest.mark.parametrize(
    ("flags", "code"),
    [(["--ops", "nope"], 2), (["--ops", "bad.pbtxt"], 1), (["--tensorflow", "."], 2), ([], 2)],
)
def test_a_failed_init_writes_nothing(workspace, flags, code):
    workspace.write("bad.pbtxt", "op {")
    workspace.run("init", *flags, code=code)
    assert list(read_tree(".")) == ["bad.pbtxt"]


def test_init_rejects_a_name_that_the_config_cannot_hold(workspace):
    name = os.fsdecode(b"caf\xe9.pbtxt")
    workspace.write(name, SUB)
    assert "is not UTF-8" in workspace.run("init", "--ops", name, code=2).stderr


def test_init_never_overwrites(workspace):
    before = read_tree(workspace.project(SUB).path)
    assert "already exists" in workspace.run("init", "--ops", "ops.pbtxt", code=2).stderr
    assert read_tree(".") == before
