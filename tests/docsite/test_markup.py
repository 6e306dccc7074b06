import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.markup.renderer import Context, render_block
from tests.docsite.pages import Page


def render(text):
    return render_block(text, Context(lambda name: "../mat_mul/" if name == "MatMul" else None))


@pytest.mark.parametrize(
    "text",
    [
        r"\\(a_1 * b_2 * c\\)",
        r"\(a_1\)",
        "$a_1$",
        "$ e ^ a_1 $",
        "$$a_1$$",
        r"\\[a_1\\]",
        "$$\n- a_1\n$$",
        r"    \\(a_1\\)",
    ],
)
def test_every_spelling_of_math(text):
    page = Page(render(text))
    assert {"math", "msub"} & set(page.tags)
    assert "em" not in page.tags
    assert not set("\\$") & set(page.text)


@pytest.mark.parametrize(
    "text",
    [
        "convert $src.gif -coalesce $dst.gif",
        '".*lib$" or ".*TF$"',
        "from $5 to $6",
        "a <bytes> of List<T>",
        "a*b*c and x**2 + y**2",
        "[i]: the index",
        "if a<b and c>d",
        "| a |\n|---|\n| |x| is absolute |",
    ],
)
def test_no_character_is_lost(text):
    assert Page(render(text)).text.strip() == text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Try:\n>>> 1 + 1\n2", '<span class="gp">&gt;&gt;&gt; </span>'),
        ("@compatibility(numpy)\nSame.\n@end_compatibility", '<aside class="adg-call-out">'),
        ("  ```python\n  x = 1\n  ```", '<span class="mi">1</span>'),
        ("Cases:\n* one\n* two", "<li>one</li>"),
        ("# Top\n## Next", '<h4 id="doc-next">'),
        ("Args:\n  x: The value.", "<li><code>x</code>: The value.</li>"),
        ("See `MatMul`.", '<a href="../mat_mul/"><code>MatMul</code></a>'),
        (
            '<div>\n<img src="https://example.org/a.png">\n</div>',
            'href="https://example.org/a.png"',
        ),
        ("(See https://example.org/a_(b)?c&d.)", 'href="https://example.org/a_(b)?c&amp;d">'),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "</mtr><mtr>"),
        ("| a |\n|---|\n| b |", "<td>b</td>"),
    ],
)
def test_the_dialect(text, html):
    assert html in render(text)


PIECES = [
    *("<script>", "</script>", "<img src=x onerror=alert(1)>", '<a href="javascript:x">', "</a>"),
    *(
        "[a](javascript:x)",
        "![a](https://example.org/a)",
        "<https://example.org>",
        "<svg onload=x>",
    ),
    *(
        "$$",
        "$",
        r"\\(",
        r"\\)",
        r"\text{",
        "}",
        r"\href{javascript:x}{a}",
        r"\style{x}{a}",
        "</math>",
    ),
    *(
        "```",
        "`",
        "\n",
        "\n\n",
        ">>> ",
        "@compatibility(<b>)",
        "<p onclick=x>",
        "</p>",
        "</div>",
        "&lt;",
    ),
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_text_can_run_a_script_or_load_anything(text):
    page = Page(render(text))
    assert not {"script", "img", "svg", "style", "iframe", "div"} & set(page.tags)
    assert page.resources == []
    assert all(link.startswith("https://") for link in page.links)
    assert not [name for name, _ in page.attributes if name.startswith(("on", "style"))]
