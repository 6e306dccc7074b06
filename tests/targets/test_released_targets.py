"""A target folder, its output and the neutral model, as apidefgen 5aa4082 read and wrote them."""

import json
import shutil

import jsonschema
import pytest
import yaml

from tests.support import ROOT, read_tree

RELEASED = ROOT / "tests/released/targets"


@pytest.fixture
def project(workspace):
    shutil.copytree(RELEASED, workspace.path, dirs_exist_ok=True)
    return workspace


def without_new_fields(value, released):
    """Drop the fields that were added since the release, which format 1 allows."""
    if isinstance(released, dict):
        return {name: without_new_fields(value[name], each) for name, each in released.items()}
    if isinstance(released, list):
        return [without_new_fields(*pair) for pair in zip(value, released, strict=True)]
    return value


def test_a_released_target_gives_the_same_files(project):
    project.run("generate", "target", "lang", "--out", "fresh")
    fresh, released = read_tree("fresh"), read_tree("output")
    del fresh[".apidefgen.json"], released[".apidefgen.json"]
    assert fresh == released


def test_released_output_is_updated_in_place(project):
    project.run("generate", "--exclude", "Old")
    assert set(read_tree(RELEASED / "output")) - set(read_tree("output")) == {"ops/Old.txt"}


def test_the_model_keeps_every_released_field_and_value(project):
    released = json.loads((RELEASED / "model.json").read_bytes())
    model = json.loads(project.run("resolve", "--format", "model", "--target", "lang").stdout)
    assert without_new_fields(model, released) == released


@pytest.mark.parametrize(
    ("schema", "name"), [("model", "model.json"), ("target", "lang/target.yaml")]
)
def test_released_files_fit_the_schemas(workspace, schema, name):
    content = yaml.safe_load((RELEASED / name).read_bytes())
    jsonschema.validate(content, json.loads(workspace.run("schema", schema).stdout))
