"""Save small models with the installed TensorFlow, or try to load and run saved ones.

`record_runtime_verdicts.py` runs it in each release's environment, so it must work on Python 3.6.

    runtime_models.py save FOLDER          writes the models in the folder
    runtime_models.py try FOLDER RESULTS   tries each FOLDER/*/*, and writes the results as JSON
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as tf

v1.enable_v2_behavior()
INPUT = np.ones([4, 4], np.float32)


def loop(x):
    def step(index, rows):
        row = tf.cond(index > 1, lambda: tf.tanh(x[index]), lambda: -x[index])
        return index + 1, rows.write(index, row)

    start = 0, tf.TensorArray(tf.float32, 4)
    return tf.while_loop(lambda index, _: index < 4, step, start)[1].stack()


def dataset(x):
    doubled = tf.data.Dataset.from_tensor_slices(x).map(lambda row: row * 2)
    return doubled.reduce(0.0, lambda total, row: total + tf.reduce_sum(row))


def image(x):
    resized = tf.image.resize(x[None, :, :, None], [8, 8])
    return tf.nn.max_pool2d(tf.nn.conv2d(resized, tf.ones([2, 2, 1, 1]), 1, "SAME"), 2, 2, "VALID")


def python_callback(x):
    return tf.py_function(lambda value: value, [x], tf.float32)


def in_dtype(dtype, function):
    return lambda x: tf.cast(function(tf.cast(x, dtype)), tf.float32)


#: Functions of `INPUT`. Each is saved as a TensorFlow 2 SavedModel, and as a frozen graph.
FUNCTIONS = {
    "matmul": lambda x: tf.nn.softmax(tf.matmul(x, x)),
    "loop": loop,
    "dataset": dataset,
    "image": image,
    "strings": lambda x: tf.strings.length(tf.strings.upper(tf.strings.as_string(x))),
    "top_k": lambda x: tf.math.top_k(x, 2).indices,
    "python_callback": python_callback,
    "cholesky_in_float16": in_dtype(tf.float16, tf.linalg.cholesky),
    "softmax_in_bfloat16": in_dtype(tf.bfloat16, tf.nn.softmax),
    "tanh_in_bfloat16": in_dtype(tf.bfloat16, tf.tanh),
    "floor_mod_in_int16": in_dtype(tf.int16, lambda x: x % x),
    "maximum_in_uint8": in_dtype(tf.uint8, lambda x: tf.maximum(x, x)),
}


def save_module(folder, function, **tracked):
    module = tf.Module()
    for name, value in tracked.items():
        setattr(module, name, value)
    module.serve = tf.function(function, input_signature=[tf.TensorSpec(INPUT.shape, name="x")])
    tf.saved_model.save(module, str(folder), signatures=module.serve)


def save_graph(file, function):
    with tf.Graph().as_default() as graph:
        tf.identity(function(v1.placeholder(tf.float32, INPUT.shape, "x")), "out")
    file.write_bytes(graph.as_graph_def().SerializeToString())


def save_stateful_modules(folder):
    weights = tf.Variable(INPUT)
    save_module(folder / "variable", lambda x: tf.matmul(x, weights), weights=weights)
    unused = tf.function(python_callback, input_signature=[tf.TensorSpec(None)])
    save_module(folder / "unused_callback", tf.negative, unused=unused)
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary, "words.txt").write_text("a\nb\n")
        words = tf.lookup.TextFileInitializer(f"{temporary}/words.txt", tf.string, -2, tf.int64, -1)
        table = tf.lookup.StaticHashTable(words, -1)
        save_module(folder / "table", lambda x: table.lookup(tf.strings.as_string(x)), table=table)


def save_keras_model(folder, *layers):
    model = tf.keras.Sequential(list(layers))
    model(INPUT[None])
    # Keras 3 wraps its variables, and only the wrapped ones can be saved.
    weights = [it if isinstance(it, tf.Variable) else it.value for it in model.variables]
    save_module(folder, lambda x: model(x[None]), weights=weights)


def save_session_models(folder):
    """Save one graph in TensorFlow 1's formats, with and without its default attrs."""
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, INPUT.shape, "x")
        out = tf.identity(image(tf.matmul(x, v1.Variable(INPUT, use_resource=False))), "out")
        session.run(v1.global_variables_initializer())
        signature = v1.saved_model.predict_signature_def({"x": x}, {"out": out})
        for name, strip in ("session", False), ("session_stripped", True):
            builder = v1.saved_model.Builder(str(folder / name))
            builder.add_meta_graph_and_variables(
                session, ["serve"], {"serving_default": signature}, strip_default_attrs=strip
            )
            builder.save()
    with tf.Graph().as_default():
        tf.identity(image(v1.placeholder(tf.float32, INPUT.shape, "x")), "out")
        v1.train.export_meta_graph(str(folder / "image.meta"))


def save_all(folder):
    folder.mkdir(parents=True)
    for name, function in FUNCTIONS.items():
        try:
            save_module(folder / name, function)
            save_graph(folder / f"{name}.pb", function)
        except TypeError as error:  # This release's op does not allow the dtype.
            print(f"Skipped {name}: {error}")
    save_stateful_modules(folder)
    layers = tf.keras.layers
    convolution = layers.Conv1D(2, 2), layers.BatchNormalization(), layers.MaxPool1D()
    save_keras_model(folder / "keras_conv", *convolution)
    save_keras_model(folder / "keras_lstm", layers.LSTM(2), layers.Dense(1))
    save_session_models(folder)


def load(path):
    """Load a model, and return a function that runs it."""
    if path.is_dir():
        model = tf.saved_model.load(str(path))
        return lambda: model.signatures["serving_default"](x=tf.constant(INPUT))
    with tf.Graph().as_default() as graph:
        if path.suffix == ".meta":
            v1.train.import_meta_graph(str(path))
        else:
            tf.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
    return lambda: v1.Session(graph=graph).run("out:0", {"x:0": INPUT})


def try_model(path):
    result = {"loads": False, "runs": False}
    try:
        run = load(path)
        result["loads"] = True
        run()
        result["runs"] = True
    except Exception as error:
        result["error"] = type(error).__name__
        print(f"{path}: {str(error)[:400]!r}")
    return result


if __name__ == "__main__":
    models = Path(sys.argv[2])
    if sys.argv[1] == "save":
        save_all(models)
    else:
        paths = sorted(models.glob("*/*"))
        results = {path.relative_to(models).as_posix(): try_model(path) for path in paths}
        Path(sys.argv[3]).write_text(json.dumps(results))
