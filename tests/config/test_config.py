import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.support import ROOT, SUB, api_def


@pytest.mark.parametrize(
    ("config", "location", "words"),
    [
        ("pakage: x", "3:1", "did you mean 'package'?"),
        ("stubs.raw_ops: true", "3:1", "indent 'raw_ops:' on a line of its own, below 'stubs:'"),
        ("stubs:\n  output: x", "4:3", "choose from out,"),
        ("api_version: two", "3:1", "takes a whole number"),
        ('templates: "a\\0"', "3:12", "not a usable character"),
        ("package: typing", "3:1", "clash"),
        ("package: my-ops", "3:1", "Python identifiers"),
        ("package: a\npackage: b", "4:1", "given twice"),
        ("package:\xa0a\nonly: b", "3:9", "no-break space"),
        ("stubs:\n\xa0\xa0out: x", "4:1", "no-break space"),
        ("lint:\n  rules:\n\tfile-name: off", "5:1", "indented with a tab"),
        ("only: *Grad", "3:7", "in quotes"),
        ("prefixes: {IO: ../io}", "3:12", "not a namespace"),
        ("docs: {repo_url: 'javascript:x'}", "3:8", "https://"),
        ("lint: {rules: {file-nam: off}}", "3:16", "did you mean 'file-name'?"),
        ("lint: {rules: {syntax: off}}", "3:16", "is fixed"),
        ("review: {accept: [{rule: a, op: b}]}", "3:19", "needs the key 'reason'"),
    ],
)
def test_an_error_has_its_location_and_a_suggestion(workspace, config, location, words):
    stderr = workspace.project(SUB, config=config).run("generate", code=1).stderr
    assert stderr.startswith(f"apidefgen.yaml:{location}: error:")
    assert words in stderr


def test_it_is_found_upwards_and_its_paths_are_relative_to_it(workspace, monkeypatch):
    workspace.project(SUB, "", config="package: mine\nstubs:")
    monkeypatch.chdir("layer0")
    workspace.run("generate")
    assert [path.name for path in (workspace.path / "build").iterdir()] == ["python"]
    assert (workspace.path / "build/python/mine/__init__.py").is_file()


def test_flags_replace_its_inputs(workspace):
    workspace.project(SUB, api_def("Sub", "visibility: SKIP")).write("other.pbtxt", "")
    assert "SKIP" in workspace.run("resolve").stdout
    assert "SKIP" not in workspace.run("resolve", "--layer", "other.pbtxt").stdout
    assert "SKIP" not in workspace.run("resolve", "--ops", "ops.pbtxt").stdout


def test_without_one_the_error_says_what_to_do(workspace):
    assert "apidefgen init" in workspace.run("generate", code=2).stderr


def test_the_printed_schema_accepts_the_example(workspace):
    schema = json.loads(workspace.run("schema").stdout)
    jsonschema.validate(yaml.safe_load(Path(ROOT, "apidefgen.yaml").read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"opps": []}, schema)
