import html
import json
import re

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from apidefgen.cli import main
from apidefgen.rules import RULES
from tests.support import api_def, op, quote

HOSTILE = (
    "@team #12 <img src=x> **bold** _em_ `code` [a](https://example.org) ~~s~~ $x$ :tada: &amp; \\"
    " \x1b[2J \u202e\n::error::forged\r##[error]forged\n```\n</details>"
)
NO_LINT = (
    f"lint: {{rules: {json.dumps({id: 'off' for id, rule in RULES.items() if rule.adjustable})}}}"
)


@pytest.fixture
def report(workspace):
    workspace.project(op("A", "", "", "s: string = s: 'x'"), "", config=NO_LINT).commit()
    lines = [f"summary: {quote(HOSTILE)}", f"deprecation_message: {quote(HOSTILE)}"]
    lines += [f'attr {{ name: "s" default_value {{ s: {quote(HOSTILE)} }} }}']
    workspace.write("layer0/a,b:`c` @d\n::error::.pbtxt", api_def("A", *lines))

    def in_format(name):
        # As on a terminal. Elsewhere click strips escape sequences, the users' along with ours.
        result = CliRunner().invoke(
            main, ["review", "--base", "HEAD", "--format", name], color=True
        )
        assert result.exit_code == 1
        return result.stdout_bytes.decode()

    return in_format


@pytest.mark.parametrize("name", ["text", "markdown", "json", "github"])
def test_no_format_drives_a_terminal_or_a_runner(report, name):
    text = report(name)
    text = re.sub(r"\x1b\[(?:[0-4]|3[1236])m", "", text) if name == "text" else text  # Our colours.
    assert not re.search(r"[\x1b\r\u202e]|##\[", text)
    commands = re.findall(r"^\s*::(\w+)", text, re.MULTILINE)
    assert commands == (["error", "warning", "notice"] if name == "github" else [])


def test_annotations_escape_their_properties(report):
    assert report("github").startswith(
        "::error file=layer0/a%2Cb%3A`c` @d%0A%3A%3Aerror%3A%3A.pbtxt,"
    )


def test_markdown_shows_text_as_text(report):
    page = MarkdownIt("commonmark").enable("strikethrough").render(report("markdown"))
    assert set(re.findall(r"<(\w+)", page)) <= {
        *("h2", "h3", "p", "ul", "li", "strong", "code", "pre", "details", "summary", "ins")
    }
    assert page.count("<strong>") == 3
    assert page.count("</details>") == page.count("<details>") == 2
    prose = html.unescape(re.sub(r"<code.*?</code>", "", page, flags=re.DOTALL))
    assert not re.search(r"@\w|#\d|://|:tada:", prose)
    assert HOSTILE.partition(" \x1b")[0] in prose.replace("\u200b", "")


def test_markdown_leads_with_the_verdict_and_leaves_breaks_open(report):
    assert report("markdown").startswith(
        "## This change breaks the API\n\n1 silent break, 1 notice, 1 safe change.\n\n"
        "### Breaking, silently (1)\n"
    )


def test_a_large_change_is_cut_cleanly_and_worst_first(workspace):
    names = [f"Op{number}" for number in range(600)]
    workspace.project("".join(map(op, names)), "").commit()
    layer = [api_def(name, 'summary: "Ü."') for name in names[:-12]]
    layer += [api_def(name, "visibility: SKIP") for name in names[-12:]]
    workspace.write("layer0/defs.pbtxt", "".join(layer))
    text = workspace.run("review", "--base", "HEAD", "--format", "markdown", code=1).stdout
    assert 60_000 < len(text.encode()) <= 65_000
    assert text.count("`op-skipped`") == 12
    left_out = int(re.search(r"</details>\n\n(\d+) more did not fit", text)[1])
    assert text.count("\n- **") + left_out == 600
    annotations = workspace.run("review", "--base", "HEAD", "--format", "github", code=1).stdout
    assert (annotations.count("::error "), annotations.count("::notice ")) == (10, 10)
    assert "2 more errors not annotated" in annotations
