"""Ragged and sparse arguments, which no op takes."""

import pytest
import tensorflow as tf

from tests.support import ROOT

RAGGED = tf.ragged.constant([[1], [2, 3]])


@pytest.mark.parametrize("mode", [lambda function: function, tf.function], ids=["eager", "graph"])
@pytest.mark.parametrize(
    ("value", "advice"),
    [(RAGGED, "tf.ragged.map_flat_values"), (tf.sparse.from_dense([1, 0]), r"\.values")],
)
def test_the_error_names_the_parameter_and_says_what_to_do(workspace, mode, value, advice):
    package = workspace.package("--config", ROOT / "apidefgen.yaml")
    for _ in ("the first call", "the usual call"):
        # An override renames the input `limit` to `stop`.
        with pytest.raises(TypeError, match=rf"range\(\) takes only dense .* 'stop'.*{advice}"):
            mode(lambda: package.range(0, value, 1))()
        with pytest.raises(TypeError, match=f"for 'inputs'.*{advice}"):
            mode(lambda: package.add_n([[1], value]))()


def test_the_advice_works_and_other_errors_are_unchanged(workspace):
    package = workspace.package("--config", ROOT / "apidefgen.yaml")
    assert tf.ragged.map_flat_values(package.subtract, RAGGED, 1).to_list() == [[0], [1, 2]]
    with pytest.raises(ValueError, match="unsupported type"):
        package.subtract(object(), 1)
