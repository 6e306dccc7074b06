"""Lint's findings in the docstrings of a library's own Python."""

import re

from tests.support import op

# Each line with a finding ends with its rule, and has the finding's start after `@`.
MODULE = r'''
"""A module, with @(a link)[https://example.org]. malformed-link
"""
import other


def split(text, *, limit=0):
    """Splits at "\t" or at "\\[a\\]", as in [1]_ and ``a`b``.

    See @`the guide <https://example.org>`. malformed-link
    And [the notes](@../notes.md). relative-link
    With $@\beta$. lost-backslash
    And @`text. stray-backtick

    @```python unclosed-fence
    split("a")

    Args:
      text: The text.
      limit.size: A part.
      @limt: A typo. unknown-parameter

    .. [1] A paper.
    """


def flexible(learning_rate, x1, **options):
    """Takes more.

    Args:
      @learning_rat: A typo. unknown-parameter
      x2: An option.
      **options: The rest.
    """


@other.decorator
def changed(x):
    """:param y: The decorator may add it."""


def _private(x):
    """:param y: Nobody reads `this."""


class Base:
    """A class.

    Parameters
    ----------
    size, @color : int unknown-parameter
        Two.
    """

    def __init__(self, size):
        """:param int @width: Gone. unknown-parameter
        """

    def call(self, inputs):
        """Calls.

        Args:
          self: Itself.
          inputs: Some.
          @mask: Gone. unknown-parameter
        """


class Child(Base):
    def call(self, x):
        pass


alias = split
'''


def test_each_mistake_is_reported_once_where_it_is(workspace):
    rule = re.compile(r" ([a-z]+-[a-z]+)$")
    expected, lines = [], []
    for number, line in enumerate(MODULE.split("\n"), 1):
        if found := rule.search(line):
            expected.append((found[1], number, line.index("@") + 1))
            line = line[: found.start()].replace("@", "")
        lines.append(line)
    workspace.write("acme/__init__.py", "\n".join(lines))
    workspace.project(
        op("A", extra='summary: "Does A."'), config="package: acme\npython: {source: acme}"
    )
    findings = workspace.findings("lint")
    assert [(each["rule"], each["line"], each["column"]) for each in findings] == expected
    assert "split has no parameter 'limt'" in [each["message"] for each in findings]
