import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apidefgen.authoring.formatting import format_file
from apidefgen.diagnostics import Diagnostics
from apidefgen.syntax.fields import fields_of
from apidefgen.syntax.tokens import find_comments
from tests.oracle import layer_texts, parse_op_list, tensorflow_merge
from tests.strategies import messages
from tests.support import SUB, api_def, op, quote, read_text_format, read_tree

UNTIDY = """\
# A heading.

op: < summary: 'It\\'s ' "é"  # beside
  # above
  endpoint: [{name: "b"}, {deprecated: t, name: "a"}];
  graph_op_name: "Sub" visibility: 3
  description: "one\\nEND"
  attr { name: "k" default_value { list { f: [0.10, 1e3] } } }
  # last
>
op { graph_op_name: "B" }
"""
TIDY = """\
# A heading.

op {
  graph_op_name: "Sub"
  visibility: HIDDEN
  # above
  endpoint {
    name: "b"
  }
  endpoint {
    name: "a"
    deprecated: true
  }
  attr {
    name: "k"
    default_value {
      list {
        f: 0.1
        f: 1000.0
      }
    }
  }
  summary: "It\\'s é"  # beside
  description: <<EOF
one
END
EOF
  # last
}

op {
  graph_op_name: "B"
}
"""
CONFIG_WITH_A_TARGET = "{ops: api/ops.pbtxt, layers: api/base, targets: {cpp: {layers: api/cpp}}}"


def formatted(text):
    return format_file("file", text.encode(), Diagnostics()).decode()


def test_the_canonical_form():
    assert formatted(UNTIDY) == TIDY


@settings(max_examples=400)
@given(st.lists(messages(fields_of("ApiDef")), max_size=2))
def test_keeps_meaning_and_comments_and_is_idempotent(bodies):
    text = "".join(f"op {{ {body} }} # after\n" for body in bodies)
    once = formatted(text)
    assert read_text_format(once) == read_text_format(text)
    assert sorted(each.text for each in find_comments(once)) == sorted(
        each.text for each in find_comments(text)
    )
    assert formatted(once) == once


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            ["END", "EOF", "\n", "\r", " ", "<<<<<<< ", "x: <<A", "#", "\\", "é", "\x85"]
        )
    ).map("".join)
)
def test_tensorflow_reads_any_text_back(text):
    once = formatted(api_def("A", f"description: {quote(text)}"))
    assert tensorflow_merge(parse_op_list(op("A")), [once.encode()])["A"].description == text
    assert formatted(once) == once


def test_the_corpus_mostly_stays_and_means_the_same(workspace, corpus):
    layers = ["base_api", "python_api", "java_api"]
    for name in layers:
        shutil.copytree(corpus.layer(name), name, copy_function=shutil.copyfile)
        os.chmod(name, 0o755)
    before = read_tree(".")
    workspace.run("fmt", *layers)
    after = read_tree(".")
    assert 0 < sum(before[name] != after[name] for name in before) < len(before) / 10
    workspace.run("fmt", "--check", *layers)
    op_list = parse_op_list(corpus.ops.read_text("utf-8"))
    for language in layers[1:]:
        original = layer_texts(corpus.layer("base_api"), corpus.layer(language))
        ours = layer_texts("base_api", language)
        assert tensorflow_merge(op_list, ours) == tensorflow_merge(op_list, original)


@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_a_dry_run_writes_nothing(workspace, flag):
    result = workspace.project(SUB, UNTIDY).run("fmt", flag, code=1)
    assert ("+  visibility: HIDDEN\n" in result.stdout) == (flag == "--diff")
    assert Path("layer0/defs.pbtxt").read_text("utf-8") == UNTIDY


def test_a_file_with_errors_is_left_alone_and_the_rest_are_formatted(workspace):
    workspace.project(SUB, UNTIDY).write("layer0/bad.pbtxt", "op {oops: 1}")
    assert "bad.pbtxt:1:5: error" in workspace.run("fmt", code=1).stderr
    assert read_tree("layer0") == {"bad.pbtxt": b"op {oops: 1}", "defs.pbtxt": TIDY.encode()}


def test_line_ends_modes_and_links_are_kept(workspace):
    target = workspace.write("real.pbtxt", UNTIDY.replace("\n", "\r\n"))
    target.chmod(0o640)
    os.symlink("real.pbtxt", "link.pbtxt")
    workspace.run("fmt", "link.pbtxt")
    assert target.read_bytes() == TIDY.replace("\n", "\r\n").encode()
    assert (target.stat().st_mode & 0o777, Path("link.pbtxt").is_symlink()) == (0o640, True)


@pytest.mark.parametrize("paths", [[], ["."], ["api"]])
def test_the_layers_of_the_project_and_its_targets_are_found(workspace, paths):
    workspace.write("apidefgen.yaml", CONFIG_WITH_A_TARGET)
    workspace.write("api/ops.pbtxt", SUB)
    workspace.write("api/base/defs.pbtxt", TIDY)
    workspace.write("api/cpp/defs.pbtxt", TIDY)
    assert "2 unchanged" in workspace.run("fmt", "--check", *paths).stderr
    workspace.write("api/cpp/defs.pbtxt", "op {")
    assert "api/cpp/defs.pbtxt:1" in workspace.run("fmt", "--check", *paths, code=1).stderr


def test_a_folder_without_api_defs_does_not_pass(workspace):
    workspace.write("not_a_layer/defs.pbtxt", UNTIDY)
    assert "has no ApiDef files" in workspace.run("fmt", "--check", ".", code=2).stderr
