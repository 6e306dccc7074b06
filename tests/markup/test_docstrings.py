"""Hand-written docstrings in Google, NumPy and Sphinx style."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.markup.docstrings import Docstring, Entry, parse_docstring
from apidefgen.markup.findings import docstring_findings
from apidefgen.markup.renderer import Context, render_docstring, render_docstring_line
from tests.docsite.pages import Page
from tests.markup.rendering import whole_html

GOOGLE = """Split a text
    into words.

    It keeps `<unk>`.

    Args:
      text (str): The text, which may
        be long.
      **options: The rest.

    Returns:
      list: The words.

    Raises:
      ValueError: If it is empty.

    Attributes:
      size (int): How many.
    """
NUMPY = """
    Split a text into words.

    It keeps `<unk>`.

    Parameters
    ----------
    text : str
        The text, which may
        be long.
    **options
        The rest.

    Returns
    -------
    list
        The words.

    Raises
    ------
    ValueError
        If it is empty.

    Attributes
    ----------
    size : int
        How many.
    """
SPHINX = """Split a text into words.

    :param str text: The text, which may
        be long.
    :param **options: The rest.

    :returns: The words.
    :rtype: list
    :raises ValueError: If it is empty.
    :ivar size: How many.
    :vartype size: int

    It keeps `<unk>`.
    """


@pytest.mark.parametrize("text", [GOOGLE, NUMPY, SPHINX, GOOGLE.replace("\n", "\r\n")])
def test_every_style_gives_the_same_parts(text):
    assert parse_docstring(text) == Docstring(
        "Split a text into words.",
        "It keeps `<unk>`.",
        parameters=(
            Entry("text", "str", "The text, which may\nbe long."),
            Entry("**options", "", "The rest."),
        ),
        returns=(Entry("", "list", "The words."),),
        raises=(Entry("", "ValueError", "If it is empty."),),
        attributes=(Entry("size", "int", "How many."),),
    )


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("Splits text.\nIt is fast.", "Splits text."),
        ("Splits at signs, e.g.\n`,` and `;`.\nMore.", "Splits at signs, e.g. `,` and `;`."),
        ("From Lin et al.\n(2017), i.e.\nfocal loss.", "From Lin et al. (2017), i.e. focal loss."),
        ("Pads (see the guide.\nIt is long).", "Pads (see the guide. It is long)."),
        ("Has one mode:\nfast.", "Has one mode: fast."),
        ("Has modes:\n- fast", "Has modes:"),
        ("Adds\n>>> add(1)", "Adds"),
        ("Adds\nArgs:\n  x: One.", "Adds"),
        ("Computes::\n\n  a + b", "Computes:"),
        ("\n  Parameters\n  ----------\n  x\n    One.\n  ", ""),
    ],
)
def test_the_summary(text, summary):
    assert parse_docstring(text).summary == summary


@pytest.mark.parametrize(
    ("section", "returns"),
    [
        ("Returns:\n  A pair.\n  Shape: [2].", [("", "", "A pair.\nShape: [2].")]),
        ("Returns:\n  a: One.\n  b (int): Two.", [("a", "", "One."), ("b", "int", "Two.")]),
        (
            "Returns:\n  A pair where:\n\n  a[i, j]: One\n    more.\n  b: Two.",
            [("", "", "A pair where:"), ("a[i, j]", "", "One\nmore."), ("b", "", "Two.")],
        ),
        ("Returns:\n  tokens: The words.", [("tokens", "", "The words.")]),
        ("Returns:\n  list of str: The words.", [("", "list of str", "The words.")]),
        ("Returns: The sum,\n  rounded.", [("", "", "The sum,\nrounded.")]),
        ("Returns:\n\n  The sum.", [("", "", "The sum.")]),
        ("Returns\n---\nThe sum of both.", [("", "", "The sum of both.")]),
        ("Returns\n---\na : int\n  One.\nfloat", [("a", "int", "One."), ("", "float", "")]),
        ("```\nReturns:\n  The sum.\n```", []),
        ("```\nx = 1\n\nReturns:\n  The sum.", [("", "", "The sum.")]),
    ],
)
def test_results(section, returns):
    assert list(parse_docstring(f"Add.\n{section}").returns) == returns


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n  x: It has\n  `rank > 1`.\n  y: Two.",
        "Args:\n- x: It has\n  `rank > 1`.\n- `y`: Two.",
        "Arguments\n    x : It has\n        `rank > 1`.\n\n    y:\n      Two.",
        "# Arguments\n  x: It has\n    `rank > 1`.\n  y: Two.\n  See the guide for\n    more.",
        "Parameters\n---\nx\n  It has\n  `rank > 1`.\ny:\n  Two.\n\nSee the guide.",
    ],
)
def test_parameters_as_people_write_them(section):
    parameters = parse_docstring(f"Add.\n\n{section}").parameters
    assert parameters == (("x", "", "It has\n`rank > 1`."), ("y", "", "Two."))


def test_one_entry_may_name_several_parameters():
    parsed = parse_docstring("Add.\n\nParameters\n---\nx, y : int, optional\n  Terms.")
    assert parsed.parameters == tuple((name, "int, optional", "Terms.") for name in "xy")


def test_a_generator_yields():
    for section in (
        "Yields:\n  int: One.",
        "Yields\n---\nint\n  One.",
        ":yields: One.\n:ytype: int",
    ):
        assert parse_docstring(f"Count.\n\n{section}").yields == (("", "int", "One."),)


ROWS = "<tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr>"


def outline(text):
    """Return the HTML of a description, without colors, classes, ids or line ends between tags."""
    html = render_docstring(parse_docstring(f"Add.\n\n{text}").description, Context())
    html = re.sub(r'</?span[^>]*>| (?:class|id)="[^"]*"|</code>(?=</pre>)', "", html)
    html = html.replace("<pre><code>", "<pre>").replace("&gt;&gt;&gt;", ">>>")
    return re.sub(r"(?<=>)\n|\n(?=<)", "", html)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "Example:\n\nimport hub\nx = hub.load(1)\n\n# Twice.\nf(x)\n[1,\n 2]\n\nThat is all.",
            "<p>Example</p><pre>import hub\nx = hub.load(1)\n\n# Twice.\nf(x)\n[1,\n 2]</pre>"
            "<p>That is all.</p>",
        ),
        (
            "Usage:\n    for x in xs:\n        f(x)\n\n        g(x)\n\n    It is fast.",
            "<p>Usage</p><pre>for x in xs:\n    f(x)\n\n    g(x)</pre><p>It is fast.</p>",
        ),
        (
            "It goes through the steps\n  # Cut one.\n  [3, 3]\n  # Cut two.\n  [2, 3]",
            "<p>It goes through the steps</p><pre># Cut one.\n[3, 3]\n# Cut two.\n[2, 3]</pre>",
        ),
        (
            "### Example 1, on\n### two lines:\n>>> 1\n1\n\n# Then:\n>>> 2\n\nEnd.",
            "<h3>Example 1, on two lines</h3><pre>>>> 1\n1\n\n# Then:\n>>> 2</pre><p>End.</p>",
        ),
        ("    Indented by\n    mistake.", "<p>Indented by\nmistake.</p>"),
        ("Its shape is\n  [batch, n].", "<p>Its shape is\n[batch, n].</p>"),
        (
            "If a:\n  `x`\nElse:\n- One, which\n    wraps.\nIf b:\n  - Two.\n      - Three.\nEnd.",
            "<p>If a:</p><blockquote><p><code>x</code></p></blockquote><p>Else:</p>"
            "<ul><li>One, which\nwraps.</li></ul><p>If b:</p>"
            "<ul><li>Two.<ul><li>Three.</li></ul></li></ul><p>End.</p>",
        ),
        ("* One, which\nwraps.\n\n* Two.", "<ul><li>One, which\nwraps.</li><li>Two.</li></ul>"),
        ("Its rank is\n2. Or more.", "<p>Its rank is\n2. Or more.</p>"),
        ("2) a\n3) b", '<ol start="2"><li>a</li><li>b</li></ol>'),
        (
            "Call arguments:\n  x: One\n    more.\n  y: Two.",
            "<p>Call arguments</p><ul><li>x: One\nmore.</li><li>y: Two.</li></ul>",
        ),
        ("Like this::\n\n  a *b*\n\nDone.", "<p>Like this:</p><pre>a *b*</pre><p>Done.</p>"),
        (".. code-block:: python\n   :linenos:\n\n   1", "<pre>1</pre>"),
        (".. note:: It is\n   slow.", "<aside><p>Note</p><p>It is\nslow.</p></aside>"),
        (".. deprecated:: 2.0\n   Old.", "<aside><p>Deprecated since 2.0</p><p>Old.</p></aside>"),
        (
            "@compatibility(numpy)\nSame.\n@end_compatibility",
            "<aside><p>NumPy compatibility</p><p>Same.</p></aside>",
        ),
        ("Notes\n-----\nSlow.", "<h3>Notes</h3><p>Slow.</p>"),
        ("> A<br />\n> Bo", "<blockquote><p>A<br>Bo</p></blockquote>"),
        ("- a: One.\n\n  b: Two.", "<ul><li>a: One.<p>b: Two.</p></li></ul>"),
        *(
            (table, f"<table><tbody>{ROWS}</tbody></table>")
            for table in (
                "a | b\n--|--\n1 | 2",
                "+---+---+\n| a | b |\n+===+===+\n| 1 | 2 |\n+---+---+",
                "== ==\na  b\n== ==\n1  2\n== ==",
            )
        ),
        (
            "```py\nx = 1\n\nThis is prose after a fence.\n\n```py\ny\n```",
            "<pre>x = 1</pre><p>This is prose after a fence.</p><pre>y</pre>",
        ),
    ],
)
def test_the_authors_structure_is_kept(text, html):
    assert outline(text) == html


@pytest.mark.parametrize(
    "text",
    [
        r'Like "\\[unused\\d+\\]", "\[a_b\]" or "\(\w+\)\*".',
        r"In C:\Users\me, a\_ b",
        "Calls __call__ on _a_b_ and x_, with *args and **kwargs, for a*b*c.",
        "Both is_$NAME and $NAME are <int32>[n] or <script>alert(1)</script>.",
    ],
)
def test_signs_stay_as_written(text):
    assert Page(outline(text)).text == text.replace(r"a\_", "a_")


@pytest.mark.parametrize(
    "text",
    ["$x^2$", r"\\(x^2\\)", r"\(x^2\)", ":math:`x^2`", "$$\nx^2\n- 1\n$$", ".. math::\n\n  x^2"],
)
def test_formulas(text):
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in outline(text)


@pytest.mark.parametrize(
    "text",
    [
        "See `the guide <https://example.org/a-b/c_d>`_.",
        "See `the\nguide\n<https://example.org/a-b/\n  c_d>`__.",
        "See [the guide]\n(https://example.org/a-b/c_d).",
        "See [the guide\n](\n  https://example.org/a-b/c_d).",
        "See `the guide`_.\n\n.. _The guide: https://example.org/a-b/c_d",
        "See [the guide][1].\n\n[1]: https://example.org/a-b/c_d",
    ],
)
def test_a_link_is_whole(text):
    page = Page(outline(text))
    assert (page.links, page.text.split()) == (
        ["https://example.org/a-b/c_d"],
        ["See", "the", "guide."],
    )


def test_an_address_may_wrap():
    assert Page(outline("At https://example.org/a/\n  b-c/")).links == [
        "https://example.org/a/b-c/"
    ]
    assert Page(outline("At https://example.org/a/\nonly.")).links == ["https://example.org/a/"]


def test_citations_link_to_their_own_docstring():
    context = Context()
    texts = [
        f"Adds [1]_, not `[1]_`.\n\nReferences\n---\n.. [1] {name},\n   2020." for name in "ABA"
    ]
    page = Page("".join(whole_html(text, context) for text in texts))
    first, second = (f"#{each}" for each in page.ids if "citation" in each)
    assert page.links == [first, second, first]
    assert "Adds [1], not [1]_." in page.text


def test_names_link_by_their_whole_target():
    context = Context(link_for={"pkg.split": "split/", "A": "a/"}.get)
    html = render_docstring_line(":func:`~pkg.split`, :py:class:`it <A>`, ``A``, `B`", context)
    assert (Page(html).links, Page(html).text) == (["split/", "a/", "a/"], "split, it, A, B")


def test_headings_nest_under_the_pages_own():
    html = render_docstring("## One\n\n### Two", Context(top_heading=4))
    assert Page(html).tags == ["h4", "h5"]


LINES = ["", "Args:", "Returns:", "Raises:", "Parameters", "Returns", "---", "Note:", "```", "$$"]
LINES += ["{}", "  {}", "    {}", "  {}: {}", "{} : {}", ":param {}: {}", ":rtype: {}", "{}::"]
LINES += ["- {}", "  1. {}", "# {}", ">>> {}", "{} = {}", ".. note:: {}", ".. [1] {}", "> {}"]
LINES += ["Example:", "{} | {}", "--|--", "== ==", "<script>{}", "`{} <javascript:x>`_", " {}."]


@settings(max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=8))
def test_no_word_is_lost_and_nothing_can_run(lines):
    text = "\n".join(lines).format(*(f"w{number}d" for number in range(16)))
    page = Page(whole_html(text, Context()))
    assert set(re.findall(r"w\d+d", page.text)) == set(re.findall(r"w\d+d", text))
    assert "script" not in page.tags
    assert page.links == []
    assert all(0 <= each.start <= each.end <= len(text) for each in docstring_findings(text))
