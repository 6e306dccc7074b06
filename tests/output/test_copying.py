"""Copies to a new path: nothing is replaced, modes are kept, and every copy ends."""

import os
import stat
from pathlib import Path

import pytest

from apidefgen.errors import RunError
from apidefgen.output import copying, create_copy
from tests.support import read_tree


@pytest.fixture
def model(workspace):
    for name in ("graph", "checksum", "weights/part"):
        workspace.write(f"models/one/{name}", name)
    return Path("models/one")


def modes(path):
    paths = [path, *path.rglob("*")]
    return {each.relative_to(path): stat.S_IMODE(each.stat().st_mode) for each in paths}


def test_content_is_replaced_or_left_out_and_links_are_followed(model):
    os.symlink("weights", model / "link")
    create_copy(model, Path("new/out"), {"graph": b"new"}, ["checksum"])
    part = b"weights/part"
    assert read_tree("new") == {
        "out/graph": b"new",
        "out/weights/part": part,
        "out/link/part": part,
    }
    assert not Path("new/out/link").is_symlink()


@pytest.mark.parametrize(("name", "replaced"), [("", "graph"), ("graph", "")])
def test_modes_are_kept(model, name, replaced):
    for each, mode in [("graph", 0o600), ("weights/part", 0o444), ("weights", 0o500), ("", 0o550)]:
        (model / each).chmod(mode)
    create_copy(model / name, Path("out"), {replaced: b"new"})
    assert modes(Path("out")) == modes(model / name)


@pytest.mark.parametrize("out", ["file", "new/../file", "empty", "dangling", "."])
def test_an_existing_path_is_never_replaced(workspace, model, out):
    workspace.write("file", "mine")
    os.mkdir("empty")
    os.symlink("nowhere", "dangling")
    before = sorted(workspace.path.rglob("*"))
    with pytest.raises(RunError, match="already exists"):
        create_copy(model / "graph", Path(out), {})
    assert sorted(workspace.path.rglob("*")) == before
    assert Path("file").read_text() == "mine"


@pytest.mark.parametrize(("name", "create"), [("", Path.mkdir), ("graph", Path.touch)])
def test_a_path_that_appears_during_the_copy_is_not_replaced(model, monkeypatch, name, create):
    copy, before = copying._copy, read_tree(".")
    monkeypatch.setattr(copying, "_copy", lambda *given: (copy(*given), create(Path("out"))))
    with pytest.raises(RunError, match="already exists"):
        create_copy(model / name, Path("out"), {})
    assert {"out": b""} | read_tree(".") == {"out": b""} | before


@pytest.mark.parametrize("target", ["..", ".", "link", "nowhere", "../../other", "../../outs"])
def test_a_link_that_cannot_be_copied_is_named(model, target):
    os.mkdir("other")
    os.mkdir("outs")
    os.symlink("../models/one", "other/link")
    os.symlink(target, model / "link")
    with pytest.raises(RunError, match="cannot copy models/one/link"):
        create_copy(model, Path("outs/out"), {})
    assert os.listdir("outs") == []


def test_the_copy_cannot_be_inside_the_source(model):
    with pytest.raises(RunError, match="is inside"):
        create_copy(model, model / "out", {})
