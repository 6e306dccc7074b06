"""What users stored with a release still opens whole.

The release at 80e3083 wrote `apidefgen.yaml` and `baseline.json`, and accepts `every_key.yaml`.
"""

import json
import shutil
from pathlib import Path

import pytest

from apidefgen.project.loading import read_settings
from tests.support import ROOT


@pytest.fixture
def released(workspace):
    shutil.copytree(ROOT / "tests/released/project", workspace.path, dirs_exist_ok=True)
    return workspace


def test_each_entry_of_a_baseline_still_covers_its_finding(released):
    entries = json.loads(Path("baseline.json").read_text())["findings"]
    found = [
        {"rule": each["rule"], "op": each["op"] or "", "subject": each["subject"]}
        for each in released.findings("lint")
    ]
    assert [entry for entry in entries if entry not in found] == []
    assert released.findings("lint", "--baseline", "baseline.json", "--strict", code=0) == []


def test_the_config_that_init_wrote(released):
    settings = read_settings(Path("apidefgen.yaml"))
    assert (settings.package, settings.api_version, settings.prefixes) == ("acme", 1, {"IO": "io"})
    assert settings.layers == (Path("base_api"), Path("python_api"))
    assert settings.products == ("stubs", "docs")


def test_every_key_keeps_its_meaning(released):
    settings = read_settings(Path("every_key.yaml"))
    stubs, docs, lint, review = settings.stubs, settings.docs, settings.lint, settings.review
    assert (settings.ops, settings.templates) == ((Path("ops.pbtxt"),), Path("../templates"))
    assert (settings.only, settings.exclude) == (("Respelt*",), ("*Too",))
    assert settings.prefixes == {"IO": "io", "Acme": ""}
    assert (stubs.out, stubs.raw_ops, stubs.copy_libraries) == (Path("out/package"), True, False)
    assert (docs.out, docs.title, docs.hidden) == (Path("out/site"), "Acme", False)
    assert docs.repo_url == "https://example.org/ops/blob/main"
    assert lint.rules == {"respelt-name": "error", "file-name": "off"}
    assert (lint.complete_layers, lint.baseline) == ((Path("python_api"),), Path("baseline.json"))
    assert (review.fail_on, review.hidden_is_public) == ("warning", True)
    assert [(each.rule, each.op, each.subject, each.reason) for each in review.accept] == [
        ("parameter-renamed", "RespeltName", "attr k", "It is clearer.")
    ]
