"""Release notes, as the package's users would read them."""

import re
import warnings

import pytest
from markdown_it import MarkdownIt

from tests.changes.cases import (
    CASES,
    COMPARISON,
    HIDDEN,
    PLAIN,
    Tree,
    aliased,
    endpoints,
    rename,
    tree,
    write_both,
)
from tests.support import api_def, op, quote


def notes(workspace, before, after, *flags):
    write_both(workspace, before, after)
    return workspace.run("changelog", *COMPARISON, *flags).stdout


def headings(text):
    return re.findall(r"^## (.*)", text, re.MULTILINE)


@pytest.mark.parametrize(("before", "after", "found"), CASES, ids=[", ".join(c[2]) for c in CASES])
def test_every_break_is_told_and_nothing_is_meant_for_the_author(workspace, before, after, found):
    text = notes(workspace, before, after)
    is_breaking = any(" error" in each for each in found)
    assert ("reaking\n" in text) == ("major version" in text) == is_breaking
    for_authors = r"pbtxt|layer|yaml|ApiDef|OpDef|rename_to|stubs\.|apidefgen(?! migrate)"
    assert not re.search(for_authors, text)


@pytest.mark.parametrize("reason", ["As in *NumPy*.", "As in *NumPy*"])
def test_an_op_has_one_entry_with_its_calls_and_the_reason(workspace, reason):
    accept = f"review: {{accept: [{{rule: parameter-renamed, op: A, reason: '{reason}'}}]}}"
    after = tree(
        "m: int = i: 0", "n: int = i: 1", layers=[rename("in_arg", "x", "w")], config=accept
    )
    assert notes(workspace, PLAIN, after) == (
        "Some existing code or models stop working, so the major version has to rise.\n\n"
        "## Breaking\n\n"
        "- **`tfops.a`**: The parameter `x` is now `w`. "
        "It has the new optional parameters `m` and `n`. Pass `name` by keyword. "
        "Reason: As in \\*NumPy\\*.\n"
        "  - Before: `tfops.a(x, y, name=None)`\n"
        "  - After: `tfops.a(w, y, m=0, n=1, name=None)`\n"
        "  - `apidefgen migrate` can update existing calls.\n"
    )


@pytest.mark.parametrize(
    ("after", "heading", "part"),
    [
        (tree(layers=['deprecation_message: "Use B."']), "Deprecated", "minor"),
        (aliased("{x: w}", rename("in_arg", "x", "w")), "Deprecated", "minor"),
        (tree(layers=[endpoints("A", "nn.A")]), "Added", "minor"),
        (Tree(PLAIN.ops + op("B"), PLAIN.layers), "Added", "minor"),
        (tree("n: int = i: 1"), "Changed", "minor"),
        (tree(layers=['summary: "Adds."']), "Changed", "patch"),
    ],
)
def test_heading_and_version_part(workspace, after, heading, part):
    text = notes(workspace, PLAIN, after)
    assert (headings(text), f"the {part} version has to rise" in text) == ([heading], True)


def test_hidden_functions_are_told_of_only_if_they_are_public(workspace):
    sides = tree(layers=[HIDDEN]), tree(layers=[HIDDEN, rename("in_arg", "x", "w")])
    assert notes(workspace, *sides).startswith("The API is unchanged")
    assert "**`tfops._internal.a`**" in notes(workspace, *sides, "--hidden-is-public")


def test_a_deprecation_names_its_replacement_in_python(workspace):
    ops = PLAIN.ops + op("NewWay")
    placed = api_def("NewWay", endpoints("nn.NewWay"))
    after = Tree(ops, (placed, api_def("A", 'deprecation_message: "Use NewWay instead."')))
    assert "Use `tfops.nn.new_way` instead." in notes(workspace, Tree(ops, (placed, "")), after)


def test_a_long_call_shows_only_what_differs(workspace):
    attrs = [f"a_rather_long_option_{letter}: int = i: 0" for letter in "abcdef"]
    text = notes(workspace, tree(*attrs), tree(*attrs[:4], "new: int = i: 1", *attrs[4:]))
    assert "`tfops.a(..., a_rather_long_option_d=0, a_rather_long_option_e=0, ...)`" in text
    assert "`tfops.a(..., a_rather_long_option_d=0, new=1, a_rather_long_option_e=0, ...)`" in text


def test_a_wider_input_is_told_in_dtypes(workspace):
    after = tree("T: type in type: [DT_FLOAT, DT_INT32] = type: DT_FLOAT", inputs="x: T, y: float")
    assert "`x` is now a tensor of type `float32` or `int32`." in notes(workspace, PLAIN, after)


def test_a_summary_stays_text(workspace):
    summary = "<script>x</script> [a](b) @all ![c](d)"
    after = Tree(PLAIN.ops + op("B", extra=f"summary: {quote(summary)}"), PLAIN.layers)
    page = MarkdownIt().render(notes(workspace, PLAIN, after))
    assert "&lt;script&gt;x&lt;/script&gt; [a](b)" in page
    assert not re.search(r"<(script|a|img)|@all", page)


def test_a_side_that_cannot_be_read_gives_no_notes(workspace):
    write_both(workspace, Tree("op {", ("",)), PLAIN)
    result = workspace.run("changelog", *COMPARISON, code=2)
    assert (result.stdout, "cannot read the base" in result.stderr) == ("", True)


def test_a_program_with_the_old_names_runs_on_the_new_package(workspace, tf):
    ops = op("Sub", "x: T, y: T", "z: T", "T: type")
    workspace.project(ops, "").commit()
    renames = endpoints("math.Subtract", "Sub deprecated: true"), rename("in_arg", "y", "amount")
    config = "stubs: {keyword_aliases: {Sub: {y: amount}}}"
    workspace.project(ops, api_def("Sub", *renames), config=config)
    assert headings(workspace.run("changelog", "--base", "main").stdout) == ["Deprecated"]

    package = workspace.package()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert package.sub(x=5, y=3).numpy() == 2
    ours = [each for each in caught if package.__name__ in str(each.message)]
    assert [(each.category, each.filename) for each in ours] == [(DeprecationWarning, __file__)] * 2


def test_a_removed_function_keeps_its_deprecation_message(workspace):
    ops, layer = (
        PLAIN.ops + op("B"),
        api_def("A", 'deprecation_message: "Use B." deprecation_version: 2'),
    )
    text = notes(workspace, Tree(ops, (layer,)), Tree(ops, (layer,), "api_version: 2"))
    assert "The name `tfops.a` is removed. Use `tfops.b`.\n" in text


def test_a_renamed_function_gives_its_new_name_once(workspace):
    text = notes(workspace, PLAIN, tree(layers=[endpoints("B")]))
    assert "The name `tfops.a` is removed. Use `tfops.b` instead.\n" in text
