"""Export a small Estimator as test data. It needs TensorFlow 2.15, the last that has Estimators.

Usage: python scripts/runtime_estimator.py
"""

import os
import tarfile
import tempfile
from pathlib import Path

import tensorflow as tf

ARCHIVE = Path(__file__).resolve().parents[1] / "tests/usage/recorded/estimator.tar.xz"


def export():
    """Export a model with an asset, a table and partitioned variables, and return its folder."""
    Path("words.txt").write_text("a\nb\nc\n")
    words = tf.feature_column.categorical_column_with_vocabulary_file("word", "words.txt")
    columns = [tf.feature_column.embedding_column(words, 2)]
    estimator = tf.compat.v1.estimator.DNNClassifier(
        [2], columns, "training", input_layer_partitioner=tf.compat.v1.fixed_size_partitioner(2)
    )
    estimator.train(lambda: ({"word": tf.constant([["a"]])}, tf.constant([[1]])), steps=1)
    features = tf.feature_column.make_parse_example_spec(columns)
    receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(features)
    return estimator.export_saved_model("exported", receiver).decode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tarfile.open(ARCHIVE, "w:xz") as archive:
        os.chdir(folder)
        archive.add(export(), ".")
