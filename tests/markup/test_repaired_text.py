"""Docstrings and pages come from the same repaired text."""

import inspect

import pytest

from apidefgen.markup.repair import repair
from apidefgen.markup.sections import extract_entries
from tests.docsite.pages import words
from tests.support import SUB, api_def, op, quote


@pytest.mark.parametrize(
    ("text", "repaired"),
    [
        ("Try:\n```python\nx", "Try:\n```python\nx\n```"),
        ("* ~~~\n  x", "* ~~~\n  x\n  ~~~"),
        ("All.\n```", "All."),
        ("[https://example.org](the\nguide)", "[the\nguide](https://example.org)"),
        ("(`a`)[https://example.org]", "[`a`](https://example.org)"),
        ("[a]\n(https://example.org).", "[a](https://example.org)."),
        ("[a](https://example.org and", "[a](https://example.org) and"),
        ("`(a)[https://example.org]`", "`(a)[https://example.org]`"),
    ],
)
def test_repairs(text, repaired):
    assert repair(text) == repaired
    assert repair(repaired) == repaired


@pytest.mark.parametrize(
    ("description", "left", "texts"),
    [
        ("A.\n\nArgs:\n  x: One\n    two.\n  name: Ours.\n\nB.", "A.\n\nB.", {"x": "One\ntwo."}),
        ("Args:\n  * `x` (int): One.\n\n  * splits: Two.", "", {"x": "One.", "row_splits": "Two."}),
        ("Args:\n  x: One.\n  gone: Two.", "Other arguments:\n  gone: Two.", {"x": "One."}),
        ("Returns:\n  old: One.\n  w: Two.", "", {"z": "One.", "w": "Two."}),
        ("Args\n  x: One.\n\nReturns\n  z: Two.", "", {"x": "One.", "z": "Two."}),
        ("Returns\nthe sum.", "Returns\nthe sum.", {}),
        ("Returns:\n  Both of them.", "Other results:\n  Both of them.", {}),
        ("A.\n\nx: One.\nz: Two\n  more.", "A.", {"x": "One.", "z": "Two\nmore."}),
        ("x: is all that this says.", "x: is all that this says.", {}),
        ("```\nArgs:\n  x: One.\n```", "```\nArgs:\n  x: One.\n```", {}),
    ],
)
def test_entries(description, left, texts):
    parameters, results = ({n: n for n in names} for names in (["x", "row_splits"], ["z", "w"]))
    assert extract_entries(description, parameters, results) == (left, texts)


def docstring_and_page(workspace):
    workspace.run("generate", "docs")
    docstring = inspect.getdoc(workspace.package().sub)
    return docstring, words("build/site/ops/sub/index.html").partition("Which layer")[0]


def test_a_docstrings_sections_go_to_the_parameters(workspace):
    text = "  Takes away.\n\n  Args:\n    x: The whole.\n    y: Stale.\n\n  Returns:\n    The rest."
    ops = op("Sub", "x: float, y: float", "z: float", extra=f"description: {quote(text)}")
    layer = api_def(
        "Sub", 'in_arg { name: "x" rename_to: "a" } in_arg { name: "y" description: "A part." }'
    )
    docstring, page = docstring_and_page(workspace.project(ops, layer))
    assert (docstring.count("Args:"), docstring.count("Returns:")) == (1, 1)
    assert "a: A tensor of type `float32`. The whole.\n" in docstring
    assert "y: A tensor of type `float32`. A part.\n" in docstring
    assert docstring.endswith("The rest.")
    assert "Description Takes away. Inputs a TensorLike The whole." in page
    assert "z Tensor The rest." in page


def test_a_mistake_stays_within_its_field_in_both(workspace):
    fields = 'description: "```\\nx - y"', 'in_arg { name: "x" description: "~~~\\nopen" }'
    docstring, page = docstring_and_page(workspace.project(SUB, api_def("Sub", *fields)))
    assert "```\nx - y\n```\n\nArgs:" in docstring
    assert docstring.partition("y: ")[0].count("~~~") == 2
    assert "Description x - y Inputs" in page


def test_of_an_essay_only_the_first_sentence_stays_the_summary(workspace):
    layer = api_def("Sub", 'summary: "Subtracts, e.g. so.\\n\\n* A list"', 'description: "More."')
    docstring, page = docstring_and_page(workspace.project(SUB, layer))
    assert docstring.startswith("Subtracts, e.g. so.\n\n* A list\n\nMore.")
    assert "Description A list More." in page


@pytest.mark.parametrize(
    ("summary", "description", "opening"),
    [
        ("Takes (x, y)", "from a list. More.", "Takes (x, y) from a list.\n\nMore."),
        ("Subtracts,", "in place.", "Subtracts, in place.\n\nArgs"),
        ("Subtracts `y`", "z = x - y", "Subtracts `y`\n\nz = x - y"),
        ("Subtracts", "sub(x, y) is fast.", "Subtracts\n\nsub(x, y)"),
    ],
)
def test_a_summary_cut_in_mid_sentence_is_finished(workspace, summary, description, opening):
    layer = api_def("Sub", f"summary: {quote(summary)}", f"description: {quote(description)}")
    docstring, page = docstring_and_page(workspace.project(SUB, layer))
    assert docstring.startswith(opening)
    assert opening.partition("\n")[0].replace("`", "") in page
