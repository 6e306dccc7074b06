"""What review says about each kind of change."""

import re

import pytest
from markdown_it import MarkdownIt

from apidefgen.changes.kinds import KINDS
from tests.changes.cases import (
    A_AND_B,
    CASES,
    COMPARISON,
    KEYWORDS,
    PLAIN,
    SKIP,
    Tree,
    default,
    layered,
    rename,
    tree,
    write_both,
)
from tests.support import api_def, op

ARGUMENTS = "review", *COMPARISON


def review(workspace, before, after):
    write_both(workspace, before, after)
    return workspace.findings(*ARGUMENTS)


@pytest.mark.parametrize(
    ("before", "after", "expected"), CASES, ids=[", ".join(c[2]) for c in CASES]
)
def test_findings(workspace, before, after, expected):
    found = review(workspace, before, after)
    summaries = [" ".join([each["rule"], each["severity"], *each["hurts"]]) for each in found]
    assert sorted(summaries) == sorted(expected)
    for each in found:
        assert each["path"].startswith("before/" if each["side"] == "base" else "after/")
        if each["severity"] == "error":
            assert each["suggestion"]
            assert not each["call"] or "python" in each["hurts"]
            assert each["call"] or "python" not in each["hurts"] or not each["before"]


def test_every_kind_has_a_case():
    covered = {finding.split()[0] for *_, expected in CASES for finding in expected}
    # Those are in test_kernels.py and test_op_sources.py.
    assert covered == set(KINDS) - {"kernel-added", "kernel-removed", "unreviewed-registration"}


@pytest.fixture
def without_the_short_cut(monkeypatch):
    monkeypatch.setattr("apidefgen.changes.pairs.SymbolPair.is_edited", True)


def test_every_comparer_finds_nothing_between_two_copies(workspace, without_the_short_cut):
    for each in {side for before, after, _ in CASES for side in (before, after)}:
        assert review(workspace, each, each) == []


def test_a_finding_gives_signatures_location_call_and_advice(workspace):
    (found,) = review(workspace, layered(), layered("", rename("attr", "j", "jay")))
    assert found["before"] == "tfops.a(x, y, j, k, n=1, name=None)"
    assert found["after"] == "tfops.a(x, y, jay, k, n=1, name=None)"
    assert found["call"] == "tfops.a(x, y, j=..., k=...)"
    assert (found["path"], found["line"]) == ("after/layer1/defs.pbtxt", 3)


def test_a_deletion_has_its_location_in_the_base(workspace):
    (found,) = review(workspace, layered("", rename("attr", "j", "jay")), layered())
    assert (found["side"], found["path"], found["line"]) == ("base", "before/layer1/defs.pbtxt", 3)


def test_a_masked_edit_names_the_layer_that_masks_it(workspace):
    (found,) = review(
        workspace, tree(layers=["", 'summary: "B"']), tree(layers=['summary: "A"', 'summary: "B"'])
    )
    assert "layer1 masks it" in found["message"]
    assert found["other_place"]["path"] == "after/layer1/defs.pbtxt"


def test_a_doc_edit_is_a_word_diff_of_the_resolved_text(workspace):
    common = 'description: "1 2 3 4 5 6 7 8 9"'
    before, after = (tree(layers=[common, f'description_suffix: "a {word} c"']) for word in "bB")
    (found,) = review(workspace, before, after)
    assert [tuple(span.values()) for span in found["word_diff"]] == [
        ("same", "... 5 6 7 8 9 a"),
        ("removed", "b"),
        ("added", "B"),
        ("same", "c"),
    ]
    assert found["path"] == "after/layer1/defs.pbtxt"


def test_a_text_of_several_lines_is_shown_by_lines_as_they_are(workspace):
    before, after = (
        tree(layers=[f"description: <<END\nSo:\n\n```\nif x:\n{indent}y()\n```\nEND"])
        for indent in ("    ", "")
    )
    (found,) = review(workspace, before, after)
    assert found["line_diff"] == [" ```", " if x:", "-    y()", "+y()", " ```"]
    assert "  -    y()\n  +y()\n" in workspace.run(*ARGUMENTS).stdout
    page = MarkdownIt().render(workspace.run(*ARGUMENTS, "--format", "markdown").stdout)
    assert '<code class="language-diff"> ```\n if x:\n-    y()\n+y()\n ```\n</code>' in page


def test_the_help_for_a_rename_is_an_entry_that_works(workspace):
    renamed = rename("in_arg", "x", "w")
    (found,) = review(workspace, PLAIN, tree(layers=[renamed]))
    entry = re.search(r"'stubs\.(.*)'", found["suggestion"])[1]
    (found,) = review(workspace, PLAIN, tree(layers=[renamed], config=f"stubs: {{{entry}}}"))
    assert found["level"] == "notice"


@pytest.mark.parametrize(
    ("before", "after", "would_help"),
    [
        (["n: int = i: 1"], ["m: int = i: 0", "n: int = i: 1"], True),
        ([], ["n: int = i: 1"], True),
        (["m: int = i: 0", "n: int = i: 1"], ["n: int = i: 1", "m: int = i: 0"], True),
        (["j: int", "k: int"], ["k: int", "j: int"], False),
    ],
)
def test_keyword_only_is_recommended_where_it_would_have_helped(
    workspace, before, after, would_help
):
    (found,) = review(workspace, tree(*before), tree(*after))
    assert ("keyword_only" in found["suggestion"]) == would_help
    found = review(workspace, tree(*before, config=KEYWORDS), tree(*after, config=KEYWORDS))
    assert all(each["severity"] == "note" for each in found) == would_help


def test_unclassified_ops_have_a_section_of_their_own(workspace):
    review(workspace, Tree(op("A"), ("",)), Tree(A_AND_B + op("C"), (api_def("C", SKIP),)))
    text = workspace.run(*ARGUMENTS).stdout
    unclassified, safe = text.split("Safe (1)")
    assert unclassified.startswith("New ops that nobody has classified (1)")
    assert (" B: " in unclassified, " C: " in safe, " B: " in safe) == (True, True, False)


def test_silent_breaks_come_first(workspace):
    after = layered(" ".join([rename("in_arg", "x", "w"), 'summary: "S"', default("n", "i: 2")]))
    levels = [each["level"] for each in review(workspace, layered(), after)]
    assert levels == ["silent", "breaking", "safe"]
