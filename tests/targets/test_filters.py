"""The filters for case, comments and literals. The C++ and Java tests compile their output."""

import shutil

import pytest

import apidefgen
from apidefgen.targets.templated.cases import STYLES
from apidefgen.targets.templated.comments import (
    block_comment,
    enclose,
    escape_prose,
    line_comment,
    tag_fences,
    wrap,
)
from apidefgen.targets.templated.javadoc import to_javadoc
from apidefgen.targets.templated.literals import c_literal, json_literal
from tests.support import run_process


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
        ("``a`@b`` @c ` `` @d", r"``a`@b`` \@c ` `` \@d"),
        ("```a``` and ```", r"`a` and \`\`\`"),
    ],
)
def test_escaping_prose(text, expected):
    assert escape_prose(text, "@\\") == expected


def test_a_huge_text_with_no_code_span_is_escaped():
    runs = ["`" * length for length in range(3, 1300)]
    assert escape_prose(" a ".join(runs), "@") == " a ".join(runs).replace("`", "\\`")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```\na\n```\n```python\nb\n```", "```text\na\n```\n```python\nb\n```"),
        ("- a\n  ~~~~\n  ```\n  ~~~~", "- a\n  ~~~~text\n  ```\n  ~~~~"),
        ("a\n\n    b\n\n      ```\n\nc", "a\n\n````text\nb\n\n  ```\n````\n\nc"),
        ("> -     a", "> - ```text\n>   a\n>   ```"),
        ("a\n    b", "a\n    b"),
    ],
)
def test_tagging_code_blocks(text, expected):
    assert tag_fences(text) == expected


@pytest.mark.skipif(not shutil.which("rustdoc"), reason="rustdoc is not installed")
def test_rustdoc_finds_no_test_in_the_corpus_s_tagged_docs(corpus, tmp_path):
    ops = apidefgen.load_api(corpus.ops, [corpus.layer("base_api")]).model().ops
    texts = [
        each.description for each in ops if "```" in each.description or "    " in each.description
    ]

    def count_tests(texts):
        items = (
            f"{line_comment(text, '///')}\npub fn f{n}() {{}}\n" for n, text in enumerate(texts)
        )
        (tmp_path / "ops.rs").write_text("".join(items), "utf-8")
        listed = run_process("rustdoc", "--test", tmp_path / "ops.rs", "--test-args=--list")
        return listed.stdout.count(": test")

    assert count_tests(texts) > 200
    assert count_tests(map(tag_fences, texts)) == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        ("One `a<b`.\n\nTwo *x*.", "One <code>a&lt;b</code>.\n<p>Two <em>x</em>.</p>"),
        ("`*/` @a \\u0041 é", "<code>*&#47;</code> &#64;a &#92;u0041 \\u00e9"),
        ("```python\na > {@b}\n```", "<pre>\na &gt; {&#64;b}\n</pre>"),
        ("- $$x_i$$\n- b", "<ul>\n<li>\n<pre>\nx_i\n</pre>\n</li>\n<li>\nb\n</li>\n</ul>"),
        (
            "[a](https://example.org/?b&c) [d](e.md)",
            '<a href="https://example.org/?b&amp;c">a</a> d',
        ),
        ("<script>a</script> x<sup>2</sup>", "&lt;script&gt;a&lt;/script&gt; x<sup>2</sup>"),
        ("a\n# **B** c", "a\n<p><strong>B c</strong></p>"),
    ],
)
def test_javadoc(text, expected):
    assert to_javadoc(text) == expected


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
