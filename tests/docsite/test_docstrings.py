"""Hand-written docstrings in Google, NumPy and Sphinx style."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.markup.docstrings import Docstring, Entry, parse_docstring
from apidefgen.markup.renderer import Context, render_block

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
    text : str, optional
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
    ("section", "returns"),
    [
        ("Returns:\n  A pair where:\n  a: One.", [("", "", "A pair where:\na: One.")]),
        ("Returns:\n  a: One.\n  b (int): Two.", [("a", "", "One."), ("b", "int", "Two.")]),
        ("Returns: The sum,\n  rounded.", [("", "", "The sum,\nrounded.")]),
        ("Returns:\n\n  The sum.", [("", "", "The sum.")]),
        ("```\nReturns:\n  The sum.\n```", []),
    ],
)
def test_results(section, returns):
    assert list(parse_docstring(f"Add.\n{section}").returns) == returns


def test_an_entry_may_continue_without_indentation():
    (entry,) = parse_docstring("Add.\n\nArgs:\n  x: It has\n  `rank > 1`.").parameters
    assert entry == ("x", "", "It has\n`rank > 1`.")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("See :func:`~pkg.split` and :py:class:`A`.", "<code>split</code> and <code>A</code>"),
        ("See `the guide <https://example.org>`_.", '<a href="https://example.org">the guide</a>'),
        ("Like this::\n\n  a *b*\n\nDone.", 'this:</p>\n<pre class="adg-code"><code>a *b*</code>'),
        (".. code-block:: python\n   :linenos:\n\n   1", '<code><span class="mi">1</span></code>'),
        (".. note:: It is\n   slow.", "<strong>Note:</strong> It is\nslow."),
        ("Examples:\n    >>> 1\n    1", '<span class="gp">&gt;&gt;&gt; </span>'),
        ("Notes\n-----\nSlow.", '<h3 id="doc-notes">Notes</h3>'),
        (">>> x[::\n...   2]  # :func:`f`", ":func:`f`"),
        ("Args:\n  A line with no name.\n  x: One.", "A line with no name."),
        ("<script>alert(1)</script>", "&lt;script&gt;"),
    ],
)
def test_the_description(text, html):
    assert html in render_block(parse_docstring(f"Add.\n\n{text}\n\nEnd.").description, Context())


LINES = ["", "Args:", "Returns:", "Raises:", "Parameters", "Returns", "---", "Note:", "```"]
LINES += ["{}", "  {}", "    {}", "  {}: {}", "{} : {}", ":param {}: {}", ":rtype: {}", "{}::"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=8))
def test_no_word_is_lost(lines):
    text = "\n".join(lines).format(*(f"word{number}" for number in range(16)))
    assert set(re.findall(r"word\d+", repr(parse_docstring(text)))) == set(
        re.findall(r"word\d+", text)
    )


def test_griffe_is_imported_only_for_entries():
    code = (
        "import sys; from apidefgen.markup.docstrings import parse_docstring;"
        "parse_docstring('Add.'); sys.exit('griffe' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
