"""Every docstring of the installed tensorflow-text, which nobody wrote for this parser."""

import ast
import html
import inspect
import re
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

from apidefgen import rules
from apidefgen.markup.docstrings import parse_docstring
from apidefgen.markup.findings import docstring_findings
from apidefgen.markup.renderer import Context
from tests.docsite.pages import Page
from tests.markup.rendering import whole_html

#: Words that are syntax: a section's heading, a fence's language, and the number of a list item.
SYNTAX = re.compile(r"^ *(?:(?:Args|Returns|Raises|Attributes):$|```.*|\d\. )", re.MULTILINE)
MARKUP = re.compile(
    r"\]\(|>`_|>>>|```|::$|^ *(?:#+|[-*]|\.\.) |^ *(?:Args|Returns|Raises):$|\*\*\w+\*\*",
    re.MULTILINE,
)


class Rendered(NamedTuple):
    raw: str
    html: str


@pytest.fixture(scope="module")
def docstrings():
    """Return each docstring and its HTML, by the name of its file and of what it documents."""
    spec = find_spec("tensorflow_text") or pytest.skip("tensorflow-text is not installed")
    found = {}

    def visit(node, name):
        if raw := ast.get_docstring(node, clean=False):
            found[name] = Rendered(raw, whole_html(raw, Context()))
        for child in node.body:
            if isinstance(child, ast.ClassDef | ast.FunctionDef):
                visit(child, f"{name}.{child.name}")

    for file in Path(spec.origin).parent.rglob("*.py"):
        visit(ast.parse(file.read_bytes()), file.stem)
    assert len(found) > 200
    return found


def code_blocks(markup):
    blocks = re.findall(r"<pre.*?</pre>", markup, re.DOTALL)
    return [[line.strip() for line in Page(block).text.split("\n")] for block in blocks]


def is_python(line):
    try:
        return isinstance(ast.parse(line).body[0], ast.Import | ast.ImportFrom | ast.Assign)
    except (SyntaxError, IndexError):
        return False


def examples(raw):
    """Yield the lines of each fence, each run of `>>>`, and each run of statements."""
    parts = re.split(r"(?m)^ *```.*", inspect.cleandoc(raw))
    for number, part in enumerate(parts):
        for chunk in [part] if number % 2 else re.split(r"\n\s*\n(?!\s*>>>)", part):
            lines = [line.strip() for line in chunk.strip().split("\n")]
            prompts = [at for at, line in enumerate(lines) if line.startswith(">>>")]
            if number % 2 or (len(lines) > 1 and all(map(is_python, lines[:2]))):
                yield lines
            elif prompts:
                yield lines[prompts[0] :]


def test_no_word_is_lost(docstrings):
    def words(text):
        return Counter(re.findall(r"[^\W_]+", text))

    lost = {}
    for name, (raw, markup) in docstrings.items():
        page = Page(re.sub(r"<(?!/?span)", " <", markup))
        shown = words(" ".join([page.text, *page.links]))
        lost[name] = words(SYNTAX.sub("", raw)) - shown
    assert {name: words for name, words in lost.items() if words} == {}


def test_no_markup_is_left_over(docstrings):
    left = {}
    for name, (raw, markup) in docstrings.items():
        prose = Page(markup).prose
        # A backtick that its author never closed is shown, and lint reports it.
        stray = sum(each.rule is rules.STRAY_BACKTICK for each in docstring_findings(raw))
        left[name] = MARKUP.findall(prose) + ["`"] * (prose.count("`") - stray)
    assert {name: signs for name, signs in left.items() if signs} == {}


def test_each_example_is_one_code_block(docstrings):
    broken, count = [], 0
    for name, (raw, markup) in docstrings.items():
        blocks = ["\n".join(block) for block in code_blocks(markup)]
        for lines in examples(raw):
            count += 1
            if not any("\n".join(lines) in block for block in blocks):
                broken.append((name, lines[0]))
    assert broken == []
    assert count > 80


def test_the_docstrings_that_markdown_misreads(docstrings):
    regex = docstrings["bert_tokenizer.BasicTokenizer"]
    assert re.search(r'"\\+\[unused.*\]"', regex.raw)[0] in html.unescape(regex.html)

    splitter = docstrings["hub_module_splitter.HubModuleSplitter"].html
    assert [block[0] for block in code_blocks(splitter)] == ["import tensorflow_hub as hub"] * 2
    assert "https://www.tensorflow.org/hub/api_docs/python/hub/load" in Page(splitter).links

    trimmer = docstrings["trimmer_ops.ShrinkLongestTrimmer.generate_mask"].html
    assert [block[0] for block in code_blocks(trimmer)] == ["# Truncate the second segment."]

    tokenizer = docstrings["wordpiece_tokenizer.WordpieceTokenizer.tokenize_with_offsets"].raw
    names = [entry.name.partition("[")[0] for entry in parse_docstring(tokenizer).returns]
    assert names == ["", "tokens", "start_offsets", "end_offsets"]

    greedy = docstrings["greedy_constrained_sequence_op.greedy_constrained_sequence"].html
    assert (greedy.count("<ul>"), greedy.count("<li>"), code_blocks(greedy)) == (4, 8, [])

    overlaps = docstrings["pointer_ops.span_overlaps"].html
    assert (overlaps.count("<ul>"), overlaps.count("<li>"), len(code_blocks(overlaps))) == (
        3,
        12,
        1,
    )
