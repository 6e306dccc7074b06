"""The pages of changes, and the notes on since when an op or a parameter exists."""

import re
import sys
from pathlib import Path

import pytest

from tests.docsite.pages import Page, broken_links, read_site, words
from tests.support import api_def, op, run_process

SITE = Path("build/site")
RELEASES = """
releases: [{name: "1.0", ops: first.pbtxt}, {name: "../<b>2", tag: v2}]
review: {accept: [{rule: op-removed, op: Old, reason: "It was [a_b] (slow)."}]}
"""


@pytest.fixture
def released(workspace):
    """`Scale` gained `gain` in the second release, which swapped `Old` for `New`."""
    scale = op("Scale", "x: float", "y: float", "gain: float = f: 1")
    layer = api_def("Scale", 'summary: "Scales."')
    workspace.write("first.pbtxt", op("Scale", "x: float", "y: float") + op("Old"))
    workspace.project(scale + op("New"), layer, config=RELEASES).commit()
    workspace.git("tag", "v2")
    workspace.write("ops.pbtxt", scale + op("New") + op("Newest"))
    return workspace


def test_each_release_has_a_page_and_newer_things_say_since_when(released):
    released.run("generate", "docs")
    assert broken_links(read_site(SITE)) == []
    index = words(SITE / "changes/index.html")
    assert "Unreleased 1 added. ../<b>2 1 breaking, 1 added, 1 changed. 1.0 The earliest" in index

    second = SITE / "changes/b-2/index.html"
    assert "Before: tfops.scale(x, name=None) After: tfops.scale(x, gain=1.0," in words(second)
    assert "Reason: It was [a_b] (slow)." in words(second)
    assert "../../ops/new/index.html" in Page.at(second).links

    assert "New in ../<b>2." in words(SITE / "ops/new/index.html")
    assert "New in the next release." in words(SITE / "ops/newest/index.html")
    assert words(SITE / "ops/scale/index.html").count("New in") == 1
    assert "The default is 1.0. New in ../<b>2." in words(SITE / "ops/scale/index.html")


@pytest.mark.parametrize("key", ["package: renamed", "exclude: [New]", "api_version: 2"])
def test_a_change_of_the_config_gets_the_notes_of_changelog(workspace, key):
    layer = api_def("New", 'endpoint { name: "a" } endpoint { name: "b" deprecation_version: 2 }')
    config = "releases: [{name: one, tag: v1}]\n"
    workspace.project(op("Old") + op("New"), layer, config=config).commit()
    workspace.git("tag", "v1")
    workspace.project(op("Old") + op("New"), layer, config=config + key).run("generate", "docs")
    notes = workspace.run("changelog", "--base", "v1").stdout
    # Each entry is a list item that starts with its title in bold.
    entries = re.findall(r"^- \*\*(.*?)\*\*: (.*)", notes.replace("`", ""), re.MULTILINE)
    assert entries
    page = words(SITE / "changes/unreleased/index.html")
    assert [entry for entry in entries if " ".join(entry) not in page] == []


def test_the_plugin_shows_them_too(released):
    released.write("mkdocs.yml", "site_name: Mine\nplugins: [apidefgen]")
    released.write("docs/index.md", "[News](changes/1.0/index.md)")
    run_process(sys.executable, "-m", "mkdocs", "build", "--strict")
    assert "New in the next release." in words("site/ops/newest/index.html")
