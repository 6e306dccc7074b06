"""Eight real changes to TensorFlow. The verdicts are model-labelled."""

import shutil

import pytest

FLAGS = ["--ops", "ops.pbtxt", "--layer", "base_api", "--layer", "python_api"]


@pytest.mark.parametrize(
    ("name", "broken_ops", "rules"),
    [
        ("reshape-hidden", 1, {"op-hidden"}),
        ("image-ops-hidden", 7, {"op-hidden"}),
        ("equal-hidden", 2, {"op-hidden"}),
        ("fft-moved-to-signal", 0, {"canonical-changed", "deprecated", "endpoint-added"}),
        # Its deprecation message recommends the name that it deprecates.
        (
            "scatter-renamed",
            0,
            {"canonical-changed", "deprecated", "endpoint-added", "lint-finding"},
        ),
        ("visibility-moved-to-base", 0, {"no-effect"}),
        ("file-renamed", 0, {"no-effect"}),
        ("nextafter-added", 0, {"api-def-without-op"}),
    ],
)
def test_verdicts(workspace, test_data, name, broken_ops, rules):
    change = test_data / "history" / name
    shutil.copytree(change / "before", ".", dirs_exist_ok=True)
    workspace.commit()
    workspace.git("rm", "-r", "--quiet", ".")
    shutil.copytree(change / "after", ".", dirs_exist_ok=True)
    for base in (["--base", "HEAD"], ["--base-dir", change / "before"]):
        found = workspace.findings("review", *base, *FLAGS, code=1 if broken_ops else 0)
        assert {each["rule"] for each in found} == rules
        assert len({each["op"] for each in found if each["severity"] == "error"}) == broken_ops


def test_every_comparer_finds_nothing_between_two_copies_of_the_corpus(
    workspace, corpus, monkeypatch
):
    monkeypatch.setattr("apidefgen.changes.pairs.SymbolPair.is_edited", True)
    shutil.copytree(corpus.layer("python_api"), "python_api")
    workspace.commit()
    flags = ["--ops", corpus.ops, "--layer", corpus.layer("base_api"), "--layer", "python_api"]
    assert workspace.findings("review", "--base", "HEAD", *flags, code=0) == []
