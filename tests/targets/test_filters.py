"""The filters for case, wrapping, comments and literals. The C++ tests compile their output."""

import pytest

from apidefgen.targets.templated.cases import STYLES
from apidefgen.targets.templated.comments import (
    block_comment,
    enclose,
    escape_prose,
    line_comment,
    wrap,
)
from apidefgen.targets.templated.literals import c_literal, json_literal


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("LRNGrad", "LRNGrad lrn_grad lrnGrad LrnGrad LRN_GRAD lRNGrad"),
        ("Conv2D", "Conv2D conv2d conv2d Conv2d CONV2D conv2D"),
        ("Acme>Foo", "Acme_Foo acme_foo acmeFoo AcmeFoo ACME_FOO acme_Foo"),
        ("keep_dims", "keep_dims keep_dims keepDims KeepDims KEEP_DIMS keep_dims"),
        ("lambda_", "lambda_ lambda_ lambda_ Lambda_ LAMBDA_ lambda_"),
    ],
)
def test_styles(name, spellings):
    assert [style(name) for style in STYLES.values()] == spellings.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n", ""),
        ("a */ b /* c", r"/** a *\/ b /\* c */"),
        ("/*/", r"/** /\*\/ */"),
        ("*\x00/", r"/** *\/ */"),
        (r"\u002a\u002f \underline \\u \u00e9", r"/** \\u002a\\u002f \\underline \\u \u00e9 */"),
        ("a\u202e\r\n\n/b\u2028c", "/**\n * a\n *\n * /b\n * c\n */"),
    ],
)
def test_block_comments(text, expected):
    assert block_comment(text) == expected


def test_no_line_escapes_a_line_comment():
    assert (
        line_comment("a\\ \rb??/\x85c\n\nd", "///")
        == "/// a\\ ///\n/// b??/ ///\n/// c\n///\n/// d"
    )


def test_wrapping_breaks_only_prose():
    kept = "```\none two three\n```\n\n    one two three\n\n| one two | three |\n|-|-|"
    assert wrap(f"one two three\n\n{kept}", 8) == f"one two\nthree\n\n{kept}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"@a `@b` \c", r"\@a `@b` \\c"),
        ("```\n@a\n```\n@b", "```\n@a\n```\n\\@b"),
        ("~~~~\n@a", "~~~~\n@a\n~~~~"),
        ("```a``` and ```", r"`a` and \`\`\`"),
    ],
)
def test_escaping_prose(text, expected):
    assert escape_prose(text, "@\\") == expected


def test_enclosing():
    assert enclose(["a", "b"], "(", ")", 6) == "(a, b)"
    assert enclose(["a", "b"], "(", ")", 5) == "(\n    a,\n    b)"


@pytest.mark.parametrize(
    ("value", "in_c", "in_json"),
    [
        (
            'é"\\\x001???/\u2028',
            r'"é\"\\\0001?\?\?/\342\200\250"',
            r'"\u00e9\"\\\u00001???/\u2028"',
        ),
        (b"\xff", r'"\377"', '{"base64": "/w=="}'),
        ((True, -1, 2.0, 1e-07), "{true, -1, 2.0f, 1e-07f}", "[true, -1, 2.0, 1e-07]"),
        (float("-inf"), "-INFINITY", '"-inf"'),
    ],
)
def test_literals(value, in_c, in_json):
    assert (c_literal(value), json_literal(value)) == (in_c, in_json)
