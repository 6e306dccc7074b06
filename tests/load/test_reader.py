"""The reader, held to protobuf's own `text_format` wherever that has an opinion."""

import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.diagnostics import Diagnostics
from apidefgen.load.reader import MAX_NESTING, read_text
from apidefgen.load.tree import fields_of, to_message
from apidefgen.schema import new_message
from apidefgen.source import Source


def read(text, name="ApiDefs"):
    diagnostics = Diagnostics()
    block = read_text(Source("file", text), name, diagnostics)
    return to_message(block, name), diagnostics


def assert_reads_like_protobuf(text, name="ApiDefs"):
    ours, diagnostics = read(text, name)
    theirs = text_format.Parse(text, new_message(name))
    assert diagnostics == []
    assert ours.SerializeToString(deterministic=True) == theirs.SerializeToString(
        deterministic=True
    )


gaps = st.sampled_from([" ", "\n", "\t", "  # a comment { with: 'quotes\n", "\n\n"])


@st.composite
def string_tokens(draw):
    pieces = []
    for text in draw(st.lists(st.text(max_size=6), min_size=1, max_size=3)):
        mark, piece = draw(st.sampled_from("'\"")), ""
        for character in text:
            encoded = character.encode()
            forms = [
                "".join(f"\\{b:03o}" for b in encoded),
                "".join(f"\\x{b:02x}" for b in encoded),
            ]
            forms += [character] * 3 if character.isprintable() and character not in "'\"\\" else []
            forms += [f"\\{character}"] if character in "'\"\\" else []
            forms += [repr(character)[1:-1]] if character in "\n\r\t" else []
            piece += draw(st.sampled_from(forms))
        pieces.append(f"{mark}{piece}{mark}")
    return draw(gaps).join(pieces)


def scalar_tokens(field):
    if field.type in ("string", "bytes"):
        return string_tokens()
    if field.type == "bool":
        return st.sampled_from(["true", "True", "t", "1", "false", "False", "f", "0"])
    if field.type == "enum":
        return st.sampled_from([*field.enum, *map(str, field.enum.values())])
    if field.type in ("float", "double"):
        special = st.sampled_from(["inf", "-inf", "Infinity", "1.5f", ".5", "5.", "1E3", "-0"])
        return special | st.floats(width=32, allow_nan=False).map(repr)
    numbers = st.integers(0 if field.type.startswith("u") else -(2**31), 2**31 - 1)
    return numbers.flatmap(lambda n: st.sampled_from([str(n), hex(n), oct(n).replace("o", "")]))


@st.composite
def messages(draw, fields, depth=0):
    parts, taken = [], set()
    for field in draw(st.lists(st.sampled_from(list(fields.values())), max_size=5 - depth)):
        if (field.name in taken and not field.repeated) or (field.oneof & taken):
            continue
        taken.add(field.name)

        def value(field=field):
            if field.type != "message":
                return draw(scalar_tokens(field))
            opener, closer = draw(st.sampled_from(["{}", "<>"]))
            return f"{opener}{draw(gaps)}{draw(messages(field.fields, depth + 1))}{closer}"

        colon = draw(st.sampled_from([":", ""])) if field.type == "message" else ":"
        if field.repeated and draw(st.booleans()):
            written = f":[{', '.join(value() for _ in range(draw(st.integers(1, 2))))}]"
        else:
            written = f"{colon}{draw(gaps)}{value()}"
        parts.append(f"{field.name}{written}{draw(st.sampled_from(['', ',', ';']))}{draw(gaps)}")
    return "".join(parts)


@pytest.mark.parametrize("name", ["ApiDefs", "ApiDef", "OpDef", "AttrValue"])
@settings(max_examples=250)
@given(data=st.data())
def test_any_spelling_reads_like_protobuf(name, data):
    assert_reads_like_protobuf(data.draw(messages(fields_of(name))), name)


@settings(max_examples=500)
@given(messages(fields_of("ApiDef")), st.data())
def test_damage_is_reported_or_reads_like_protobuf(text, data):
    at = data.draw(st.integers(0, len(text)))
    damaged = text[:at] + data.draw(st.sampled_from(["", *"{}<>[]:,\"'#-"])) + text[at + 1 :]
    ours, diagnostics = read(damaged, "ApiDef")
    try:
        theirs = text_format.Parse(damaged, new_message("ApiDef"))
    except (text_format.ParseError, ValueError):
        assert diagnostics or "<<" in damaged
    else:
        assert diagnostics or ours == theirs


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
    message, diagnostics = read(f"op {{ description: {written}\n}}")
    assert (message.op[0].description, diagnostics) == (value, [])


def test_the_rest_of_a_closing_line_is_text_format():
    message, _ = read('op { description: <<END\ntext\nEND summary: "s" }')
    assert message.op[0].summary == "s"


@pytest.mark.parametrize(
    ("text", "rule", "place", "words"),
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
        ("op {\n  endpoint {\n}", "syntax", (1, 4), "no closing"),
        ("op { deprecation_version: 9999999999 }", "invalid-value", (1, 27), "range"),
        ("op {\n description: <<END\na\nb\nEND\n bad: 1\n}", "unknown-field", (6, 2), "bad"),
    ],
)
def test_a_mistake_has_its_place_and_its_cause(text, rule, place, words):
    _, (found,) = read(text)
    assert (found.rule, (found.place.line, found.place.column)) == (rule, place)
    assert words in f"{found.message} {found.suggestion}"


def test_reading_goes_on_after_a_syntax_error():
    message, diagnostics = read('op { summary "a" }\nop { nope: 1 }\nop { summary: "c" }\n')
    assert [found.place.line for found in diagnostics] == [1, 2]
    assert message.op[-1].summary == "c"


def test_deep_nesting_is_refused():
    _, diagnostics = read("op { x " + "{ x " * 100_000)
    assert f"more than {MAX_NESTING} deep" in diagnostics[-1].message
