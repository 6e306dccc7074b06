"""Lint's rules about docs, which ask the site's own parser."""

import sys

import pytest

from apidefgen.config.settings import Settings
from apidefgen.lint.run import lint_project
from apidefgen.markup.findings import markup_findings
from apidefgen.project.loading import load_project
from tests.support import SUB, api_def, op, run_process


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```\n$$ \\\\(\n```", []),
        ("* ```\n  code\n  ```", []),
        ("```one line```", []),
        ("````\n```\n````", []),
        ("`$$` and `\\\\(`, at $5", []),
        (">>> print('$$')\n$$ $$", []),
        ("Code:\n\n    a `b [c](d/e.md)", []),
        ("\\\\(a\\\\) $$b$$ \\\\[c\\\\] \\[not math", []),
        ('[a](https://example.org/a_(b)) [b](https://example.org "title")', []),
        ("[https://example.org](https://example.org)", []),
        ("Calls branches[0](self.x), or [a, b](c).", []),
        ("A \\` sign, ``a ` b``, and `a\nb`.", []),
        ("Columns:\n\tname\ttext\nequal", []),
        ("~~~\n```", [("unclosed-fence", "~~~")]),
        ("\\\\(a and \\\\(b\\\\)", [("unclosed-formula", "\\\\(")]),
        ("[a]\n(https://example.org)", [("malformed-link", "[a]\n(https://example.org)")]),
        ("[https://example.org](a)", [("malformed-link", "[https://example.org](a)")]),
        ("[a](https://example.org and more", [("malformed-link", "[a](https://example.org")]),
        ("See [the guide](../guide/rows.md).", [("relative-link", "../guide/rows.md")]),
        ("![A plot](plot.png)", [("relative-link", "plot.png")]),
        ("Same as `tags.", [("stray-backtick", "`")]),
        ("@compatibility(numpy)\nLike `sum.\n@end_compatibility", [("stray-backtick", "`")]),
        ("$\\fract{1}{2}$", [("invalid-formula", "$\\fract{1}{2}$")]),
        ("So\n\n$$\n\\frac{1}{2\n$$", [("invalid-formula", "\\frac{1}{2")]),
        ("$\frac12 \times x$", [("lost-backslash", "\frac"), ("lost-backslash", "\times")]),
        (r"So \\(\\\\beta x\\).", [("doubled-backslash", r"\\(\\\\beta x\\)")]),
        (r"So \\\\(x\\\\).", [("doubled-backslash", r"\\\\(x\\\\)")]),
        ("$$\n\\\\frac{1}{2}\n$$", [("doubled-backslash", "$$\n\\\\frac{1}{2}\n$$")]),
        (r"$\\fract{1}{2}$", [("invalid-formula", r"$\\fract{1}{2}$")]),
        (r"$$a \\ b \\rho_x \begin{matrix}1\end{matrix}$$ $$a = 1 \\foo = 2$$", []),
        ("$\beta$ [x](y.md)", [("lost-backslash", "\beta"), ("relative-link", "y.md")]),
    ],
)
def test_findings_and_their_ranges(text, expected):
    assert [(f.rule.id, text[f.start : f.end]) for f in markup_findings(text)] == expected


def test_the_backtick_that_lacks_its_partner_is_the_one_reported():
    text = "First.\n\n`begin, `end` and `strides` work as ever."
    assert [found.start for found in markup_findings(text)] == [text.index("`begin")]


def findings_of(workspace, *fields):
    workspace.project(SUB, api_def("Sub", 'summary: "S."', *fields))
    settings = Settings(ops=(workspace.path / "ops.pbtxt",), layers=(workspace.path / "layer0",))
    return lint_project(load_project(settings))


@pytest.mark.parametrize(
    ("written", "fixed"),
    [
        (r'"$\frac{x}{2} \times \beta$ \frac"', r'"$\\frac{x}{2} \\times \\beta$ \\frac"'),
        ("<<END\n$\\\\pi$ or $\\\\pi$\nEND", "<<END\n$\\pi$ or $\\pi$\nEND"),
        (r'"So $\\\\pi$."', r'"So $\\pi$."'),
        (r'"One.\n(it)[https://example.org]"', r'"One.\n[it](https://example.org)"'),
        ("<<END\n[it]\n(https://example.org)\nEND", "<<END\n[it](https://example.org)\nEND"),
    ],
)
def test_fixes(workspace, written, fixed):
    found = findings_of(workspace, f"description: {written}")
    text = found[0].location.source.text
    for location, new in reversed([edit for each in found for edit in each.fix.edits]):
        text = text[: location.offset] + new + text[location.end.offset :]
    assert f"description: {fixed}\n" in text
    assert not any(each.fix.is_safe for each in found)
    assert findings_of(workspace, f"description: {fixed}") == []


@pytest.mark.parametrize(
    ("message", "is_circular"),
    [
        ("Use minus instead", True),
        ("Replaced by `tf.minus`.", True),
        ("Please use Sub.", True),
        ("Do not use Sub: use SubV2.", False),
        ("Sub is slow with minus signs.", False),
    ],
)
def test_advice_to_use_the_deprecated_name(workspace, message, is_circular):
    found = findings_of(
        workspace, 'endpoint { name: "minus" }', f'deprecation_message: "{message}"'
    )
    assert [each.rule for each in found] == ["circular-advice"] * is_circular


def test_a_python_example_is_at_home_in_a_later_layer_or_the_only_one(workspace):
    example = api_def("Sub", 'summary: "S."', 'description: ">>> 1\\n1"')
    summary = api_def("Sub", 'summary: "Another."')
    assert workspace.project(SUB, example).findings("lint") == []
    assert workspace.project(SUB, summary, example).findings("lint") == []
    (found,) = workspace.project(SUB, example, summary).findings("lint")
    assert found["rule"] == "python-in-shared-layer"


def test_the_fixes_of_many_ops_survive_the_process_that_parses_their_docs(workspace):
    names = [f"Op{number}" for number in range(250)]
    layer = "".join(api_def(name, r'summary: "Uses \\(\frac{1}{2}\\)."') for name in names)
    workspace.project("".join(map(op, names)), layer)
    done = run_process(sys.executable, "-m", "apidefgen", "lint", code=None)
    assert "250 with --fix --unsafe-fixes" in done.stdout + done.stderr
