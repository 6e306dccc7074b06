import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.oracle import comparable, layer_texts, parse_op_list, tensorflow_merge
from tests.strategies import MIXED, overrides
from tests.support import ROOT, run_cli


@pytest.mark.parametrize("language", ["python_api", "java_api"])
def test_the_corpus_merges_as_in_tensorflow(corpus, language):
    ours = comparable(
        run_cli("resolve", "--format", "binary", *corpus.flags(language)).stdout_bytes
    )
    op_list = parse_op_list(corpus.ops.read_text("utf-8"))
    theirs = tensorflow_merge(
        op_list, layer_texts(corpus.layer("base_api"), corpus.layer(language))
    )
    assert len(ours) == len(op_list.op) > 1500
    assert [name for name in theirs if ours[name] != theirs[name]] == []


def test_the_example_merges_as_in_tensorflow():
    example = ROOT / "api_defs"
    ours = run_cli("resolve", "--format", "binary", "--config", ROOT / "apidefgen.yaml")
    op_list = parse_op_list((example / "ops.pbtxt").read_text("utf-8"))
    texts = layer_texts(example / "base_api", example / "python_api")
    assert comparable(ours.stdout_bytes) == tensorflow_merge(op_list, texts)


@settings(max_examples=300)
@given(layers=st.lists(overrides(), max_size=3))
def test_random_layers_merge_as_in_tensorflow(workspace, layers):
    ours = workspace.project(MIXED, *layers).run("resolve", "--format", "binary").stdout_bytes
    theirs = tensorflow_merge(parse_op_list(MIXED), [layer.encode() for layer in layers])
    assert comparable(ours) == theirs
