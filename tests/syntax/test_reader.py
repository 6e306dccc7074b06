"""The reader, held to protobuf's own `text_format` wherever that has an opinion."""

import itertools

import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.schema import new_message
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.reader import MAX_NESTING
from tests.strategies import messages
from tests.support import read_text_format

# It has no escape, since Python's parser lets an unknown one pass, and the C++ parser does not.
EVERY_CONSTRUCT = """graph_op_name: "A" 'b',  # A comment.
visibility: SKIP; deprecation_version: -12
endpoint: [{ name: "c" }, < deprecated: true >]
arg_order: ["x", 'y']
attr { default_value: < list { f: [1.5, -2e3] i: 0x1F } > }
"""


def read_by_protobuf(text):
    """None if it rejects the text. Only its C++ parser takes a space after a minus sign."""
    try:
        return text_format.Parse(text.replace("- ", "-"), new_message("ApiDef"))
    except (text_format.ParseError, ValueError):
        return None


def assert_reads_like_protobuf(text, name="ApiDefs"):
    ours, diagnostics = read_text_format(text, name)
    theirs = text_format.Parse(text, new_message(name))
    assert diagnostics == []
    assert ours.SerializeToString(deterministic=True) == theirs.SerializeToString(
        deterministic=True
    )


@pytest.mark.parametrize("name", ["ApiDefs", "ApiDef", "OpDef", "AttrValue"])
@settings(max_examples=250)
@given(data=st.data())
def test_any_spelling_reads_like_protobuf(name, data):
    assert_reads_like_protobuf(data.draw(messages(fields_of(name))), name)


@pytest.mark.parametrize("damage", ["", *"{}<>[]:,;\"'#- 0"])
def test_damaged_text_is_rejected_exactly_when_protobuf_rejects_it(damage):
    verdicts = set()
    for at in range(len(EVERY_CONSTRUCT)):
        for rest in (EVERY_CONSTRUCT[at:], EVERY_CONSTRUCT[at + 1 :]):
            text = EVERY_CONSTRUCT[:at] + damage + rest
            ours, diagnostics = read_text_format(text, "ApiDef")
            theirs = read_by_protobuf(text)
            assert (None if diagnostics else ours) == theirs, text
            verdicts.add(theirs is None)
    assert verdicts == {True, False}


def test_the_corpus_op_list_reads_like_protobuf(corpus):
    assert_reads_like_protobuf(corpus.ops.read_text("utf-8"), "OpList")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ('<<END\none\n  two \\n "\nEND', 'one\n  two \\n "'),
        ("<<END\nEND", ""),
        ("<<END\n\ntext\n\nEND", "\ntext\n"),
        ("<<EOT  \n# no comment\nEOT  # a comment", "# no comment"),
        ("<<END\nENDS here\n END\nEND", "ENDS here\n END"),
        ("<<END\n<<END\nEND", "<<END"),
    ],
)
def test_heredocs(written, value):
    message, diagnostics = read_text_format(f"op {{ description: {written}\n}}")
    assert (message.op[0].description, diagnostics) == (value, [])


def test_the_rest_of_a_closing_line_is_text_format():
    message, _ = read_text_format('op { description: <<END\ntext\nEND summary: "s" }')
    assert message.op[0].summary == "s"


@pytest.mark.parametrize(
    ("text", "rule", "location", "words"),
    [
        ('op {\n  sumary: "x"\n}', "unknown-field", (2, 3), "did you mean 'summary'"),
        ("op {\n  visibility: HIDEN\n}", "invalid-value", (2, 15), "HIDDEN"),
        ('op {\n  summary: "x\n}', "syntax", (2, 12), "never closed"),
        ("op {\n  summary: “x”\n}", "syntax", (2, 12), "typographic"),
        ('op {\n  summary "x"\n}', "syntax", (2, 10), "expected ':'"),
        ('op {\n  summary: "a" summary: "b"\n}', "invalid-value", (2, 25), "twice"),
        ('op {\n  summary: "\\d"\n}', "invalid-value", (2, 12), "not an escape"),
        ("op {\n  description: <<END\n  END\n}", "syntax", (2, 16), "without indentation"),
        ("op {\n  // comment\n}", "syntax", (2, 3), "start with '#'"),
        ("op {\n  endpoint < }\n  >\n}", "syntax", (2, 14), "found '}'"),
        ("op {\n  endpoint {\n}", "syntax", (1, 4), "no closing"),
        ("op { deprecation_version: 9999999999 }", "invalid-value", (1, 27), "range"),
        ("op {\n description: <<END\na\nb\nEND\n bad: 1\n}", "unknown-field", (6, 2), "bad"),
    ],
)
def test_an_error_has_its_location_and_its_cause(text, rule, location, words):
    _, (found,) = read_text_format(text)
    assert (found.rule, (found.location.line, found.location.column)) == (rule, location)
    assert words in f"{found.message} {found.suggestion}"


def test_reading_goes_on_after_a_syntax_error():
    message, diagnostics = read_text_format(
        'op { summary "a" }\nop { nope: 1 }\nop { summary: "c" }\n'
    )
    assert [found.location.line for found in diagnostics] == [1, 2]
    assert message.op[-1].summary == "c"


def test_deep_nesting_is_rejected():
    _, diagnostics = read_text_format("op { x " + "{ x " * 100_000)
    assert f"more than {MAX_NESTING} deep" in diagnostics[-1].message


def test_reading_ends_after_any_few_tokens():
    tokens = ["op", "endpoint", *'{}<>[]:,"\n']
    for length in range(5):
        for chosen in itertools.product(tokens, repeat=length):
            _, diagnostics = read_text_format(f"op < {' '.join(chosen)} /")
            assert diagnostics, chosen
