import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.markup.parser import MARKDOWN, parse_blocks, parse_inline
from apidefgen.markup.renderer import Context, render_block, render_inline, render_tokens
from tests.docsite.pages import Page


def render(text):
    link_for = {"MatMul": "../mat_mul/"}.get
    return render_block(text, Context(link_for, link_for))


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
        r"Of shape `[\\(d_0, ..., d_{n-1}\\)]`.",
        r"\\\\(a_1\\\\)",
        "So :math:`a_1 * b_2 * c`.",
        ".. math:: a_1",
        "So:\n.. math::\n   :label: x\n\n   a_1 &= b \\\\\n   &= c\n\n   d_2\n\nDone.",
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
        "Calls ops._make([1], types.float_) from __init__().",
        "Gives branches[0](self.x), or [a, b](c).",
        "Removes <div> and </b>",
        "An open \\\\( stays",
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
        ("Waits.\nNote: not yet.", "Waits.<br>\nNote"),
        ("A scalar\nThe width of it.", "scalar<br>\nThe width"),
        ("A product is written ab\nSums are a+b", "ab<br>\nSums"),
        ("It is sent to the\nReader.", "the\nReader"),
        ("natural shape: [4]\noutput shape: [3]", "[4]<br>\noutput"),
        ("If it is set:\n  rows are sorted.", "set:<br>\nrows"),
        ("Expect `a !=\nThe b`.", "<code>a != The b</code>"),
        ("Like MatMul, but fast.", '<a href="../mat_mul/">MatMul</a>'),
        ("*Like* MatMul.", '<a href="../mat_mul/">MatMul</a>'),
        ("See [the *guide*](../guide/rows.md).", "<p>See the <em>guide</em>.</p>"),
        ('One of:\n  "A": first\n  "B": second', 'first<br>\n"B": second'),
        ("`begin, `end` and `strides`", "`begin, <code>end</code> and <code>strides</code>"),
        (r"Matches `\\([a-z_]+\\)`.", r"<code>\\([a-z_]+\\)</code>"),
        (r"$\nosuch{x}$", r"<code>\nosuch{x}</code>"),
    ],
)
def test_the_dialect(text, html):
    assert html in render(text)


@pytest.mark.parametrize(
    "text", ["Done.\n</div>", "Done.\n\n</p>", '<div style="width: 70%">\nDone.']
)
def test_a_leftover_tag_is_not_shown(text):
    assert Page(render(text)).text.strip() == "Done."


@pytest.mark.parametrize(
    "tex", [r"\beta x", r"\frac{\pi}{2} \, \{x\}", r"\begin{cases} a \\ \pi \end{cases}"]
)
def test_doubled_backslashes_give_the_same_formula(tex):
    expected = render(f"$${tex}$$")
    assert "<math" in expected
    for count in (2, 4):
        assert render("$$" + tex.replace("\\", "\\" * count) + "$$") == expected


@pytest.mark.parametrize(
    ("tex", "signs"),
    [
        ("$ x < 0 $", ["<"]),
        ("$ x >= 0 $", ["≥"]),
        ("$$ms <- rho$$", ["←"]),
        ("$$a += b$$", ["+="]),
        ("$$a -= b$$", ["\N{MINUS SIGN}="]),
        ("$x<-1$", ["<", "\N{MINUS SIGN}"]),
        ("$$max{a, b}$$", ["max", "{", ",", "}"]),
    ],
)
def test_a_programmers_operator_is_one_sign(tex, signs):
    assert [unescape(sign) for sign in re.findall("<mo[^>]*>([^<]*)", render(tex))] == signs


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("a = a * m + g\nv -= lr * a", ["a = a * m + g\nv -= lr * a"]),
        ("As follows:\nm_t <- b * m_{t-1} +\n    g\nThen stop.", ["m_t <- b * m_{t-1} +\n    g"]),
        ("If the inputs are\n    x = [[1]\n         [2]]", ["x = [[1]\n     [2]]"]),
        ("  E.g.\n      v = ops._make(t.float_)", ["v = ops._make(t.float_)"]),
        ("* In the order of:\n      [batch, height].", ["[batch, height]."]),
        ("Of shape\n  [a,\n\n   b]\n\nDone.", ["[a,\n\n b]"]),
        ("It is returned if\nmerge = False.", []),
        ("N = 2, and the output\nwill be empty.", []),
        ("Set use_nesterov = True for it.", []),
        ("[batch, 4]", []),
        ("[min, max] are scalars.", []),
        ("Computes `this:\nx = 1\n` and stops.", []),
    ],
)
def test_code_without_a_fence_keeps_its_lines(text, blocks):
    html = render(text)
    assert [
        unescape(code) for code in re.findall("(?s)<pre[^>]*><code>(.*?)</code>", html)
    ] == blocks
    assert re.sub(r"[`*\s]", "", Page(html).text) == re.sub(r"[`*\s]", "", text)


WORDS = [*"ab AB The 1 1-D x_y é f(x) `a` `MatMul` `` ://".split(), *"_*`:.()-=<&[]\\$'"]  # noqa: SIM905


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*WORDS, " ", " ", "\n"]), max_size=7).map("".join))
def test_the_shortcut_for_plain_text_agrees_with_the_parser(text):
    for whole in (text, f"A{text}", f"A b.\n{text} c"):
        assert render_block(whole, Context()) == render_tokens(parse_blocks(whole), Context())
        assert render_inline(whole, Context()) == render_tokens(parse_inline(whole), Context())


LINES = [
    *("", "  ", "Text.", "a = [1,", "  2]", "Args:", "Other results:", "  x: y", "a | b", "--|--"),
    *("===", "```", "`a` b", "* c", "> d", "    e", ">>> f", "$$", "(g)", "1. h", "# i", "@"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(LINES), max_size=6).map("\n".join))
def test_the_shortcut_for_simple_paragraphs_changes_nothing(text):
    def html():
        return render_tokens(parse_blocks.__wrapped__(text), Context())

    with MARKDOWN.reset_rules():
        MARKDOWN.disable("simple_paragraph")
        expected = html()
    assert html() == expected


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
