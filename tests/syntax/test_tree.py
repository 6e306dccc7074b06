"""The syntax tree: what it keeps of broken text, its spans, and edits of the bytes behind them."""

import pytest

from apidefgen.diagnostics import Diagnostics, Edit
from apidefgen.syntax.edits import apply_edits, remove_fields
from apidefgen.syntax.reader import read_document
from apidefgen.syntax.text_files import decode
from tests.oracle import parse_op_list, tensorflow_merge
from tests.support import api_def, op, read_text_format

TEXT = (
    "# \U0001f600 \xe9\n"
    'op { summary: "\U0001f600" graph_op_name: "A"\n'
    "  description: <<END\n\xe9\nEND\n"
    "  visibility: SKIP  # Why.\n"
    "}\n"
)


def read(content):
    found = Diagnostics()
    return read_document(decode("file", content, found), "ApiDefs", found), found


def field(document, name):
    return next(node for node in document.root.walk() if node.name == name)


@pytest.fixture(params=[("", "\n"), ("\ufeff", "\r\n"), ("", "\r")], ids=["LF", "BOM CRLF", "CR"])
def saved(request):
    mark, line_end = request.param
    return lambda text: (mark + text.replace("\n", line_end)).encode()


@pytest.mark.parametrize("half", ["summ", "summary", "summary:", 'summary: "Hal', "summary: Hal"])
def test_a_half_typed_field_is_kept_and_so_are_its_neighbours(half):
    text = api_def("A", half, "visibility: SKIP") + api_def("B")
    document, found = read(text.encode())
    first, second = (each.block for each in document.root.block.each("op"))
    assert [each.location.line for each in found] == [3]
    assert (first.text("graph_op_name"), first.text("visibility")) == ("A", "SKIP")
    assert (second.text("graph_op_name"), second.is_whole) == ("B", True)
    typed = document.nodes_at(text.index(half) + len(half))[-1]
    assert (typed.name, typed.value) == (half.partition(":")[0], None)
    assert first.unread == [typed]


def test_spans_lead_to_the_bytes_on_disk(saved):
    document, found = read(saved(TEXT))
    source = document.source
    assert found == []
    for written in ('graph_op_name: "A"', "description: <<END\n\xe9\nEND", "visibility: SKIP"):
        node, start = field(document, written.partition(":")[0]), TEXT.index(written)
        assert (node.start, node.end) == (start, start + len(written))
        assert source.byte_offset(node.start) == len(saved(TEXT[:start]))
        assert source.byte_offset(node.end) == len(saved(TEXT[:start] + written))
    assert str(field(document, "graph_op_name").value_location(source)) == "file:2:34"


def test_edits_leave_every_other_byte(saved):
    document, _ = read(saved(TEXT))
    renaming = Edit(field(document, "graph_op_name").value_location(document.source), '\n  "B"')
    removals = remove_fields(document, [field(document, "visibility")])
    expected = TEXT.replace('"A"', '\n  "B"').replace("visibility: SKIP  ", "")
    assert apply_edits(document.source, [*removals, renaming]) == saved(expected)


def test_edits_that_overlap_are_rejected():
    document, _ = read(TEXT.encode())
    edits = [
        Edit(field(document, name).location(document.source), "") for name in ("op", "summary")
    ]
    with pytest.raises(ValueError, match="overlap"):
        apply_edits(document.source, edits)


def test_values_that_only_the_cpp_parser_takes_are_read_as_it_reads_them(tf):
    default = 'attr { name: "flag" default_value { b: 0x1 } }'
    text = api_def("A", r'summary: "\ud83d\ude00"', default)
    message, found = read_text_format(text)
    (ours,) = message.op
    theirs = tensorflow_merge(parse_op_list(op("A", "", "", "flag: bool")), [text.encode()])["A"]
    assert found == []
    assert ours.summary == theirs.summary == "\U0001f600"
    assert ours.attr[0].default_value.b is theirs.attr[0].default_value.b is True
