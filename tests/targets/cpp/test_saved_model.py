"""Saves models in Python, and runs them from C++ under the address and thread sanitizers."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import ROOT, run_cli, run_process
from tests.targets.cpp.compiling import build_program, needs
from tests.targets.support import code_blocks

pytestmark = [pytest.mark.slow, needs("g++")]

IMAGE = (np.arange(32, dtype=np.float32) / 32).reshape(2, 4, 4, 1)
TAKES = "The signature 'serving_default' takes (image: TF_FLOAT [-1, 4, 4, 1])"


def save_keras_model(folder):
    import keras

    keras.utils.set_random_seed(1)
    image = keras.Input((4, 4, 1), name="image")
    features = keras.layers.Flatten()(keras.layers.Conv2D(3, 2, activation="tanh")(image))
    model = keras.Model(image, {"scores": keras.layers.Dense(3, activation="softmax")(features)})
    model.export(folder, verbose=False)
    return model(IMAGE)["scores"].numpy()


def save_module(tf, folder):
    """Save a model with several signatures, an asset, a default and state."""
    words = folder.with_name("words.txt")
    words.write_text("a\nb\n")
    module = tf.Module()
    initializer = tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1)
    module.table = tf.lookup.StaticHashTable(initializer, -1)
    module.total = tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def lookup(words):
        return {"ids": module.table.lookup(words), "upper": tf.strings.upper(words)}

    @tf.function(input_signature=[tf.TensorSpec(None), tf.TensorSpec([])], autograph=False)
    def scale(x, by=tf.constant(3.0)):  # noqa: B008
        tf.debugging.assert_positive(x, message="x must be positive")
        return {"y": x * by}

    @tf.function(input_signature=[], autograph=False)
    def count():
        return {"n": module.total.assign_add(1)}

    tf.saved_model.save(module, str(folder), {"lookup": lookup, "scale": scale, "count": count})
    words.unlink()


def save_version1_model(tf, folder):
    """Save a model as TensorFlow 1 did, with a reference variable and unusual signatures."""
    from tensorflow.core.protobuf import saved_model_pb2

    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        weights = v1.Variable([1.5], use_resource=False)
        sparse = v1.sparse_placeholder(tf.float32)
        session.run(weights.initializer)
        info, define = v1.saved_model.build_tensor_info, v1.saved_model.build_signature_def
        x = v1.placeholder(tf.float32)
        signatures = {
            "untyped": define({"x": info(x)}, {"y": info(-x)}),
            "dangling": define({}, {"y": v1.TensorInfo(name="absent:0", dtype="DT_FLOAT")}),
            "weights": define({}, {"w": info(weights)}),
            "sparse": define({"s": info(sparse)}, {"y": info(sparse.values)}),
        }
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, ["train", "gpu"], signatures)
        path = Path(builder.save().decode())
    # The oldest models have no dtypes in their signatures. Today's builder rejects that.
    model = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    model.meta_graphs[0].signature_def["untyped"].inputs["x"].ClearField("dtype")
    path.write_bytes(model.SerializeToString())


@pytest.fixture(scope="module")
def saved(tmp_path_factory, tf):
    from tests.usage.exports import output_on_a_gpu

    folder = tmp_path_factory.mktemp("models")
    run_cli("generate", "cpp", "--config", ROOT / "apidefgen.yaml", "--out", folder)
    save_module(tf, folder / "module")
    save_version1_model(tf, folder / "version1")
    output_on_a_gpu(folder / "pinned")
    # TensorFlow's libraries are not instrumented, so the thread sanitizer cannot see their locks.
    (folder / "suppressions").write_text(code_blocks("cpp.md", "text")[-1])
    return SimpleNamespace(folder=folder, scores=save_keras_model(folder / "keras"))


@pytest.fixture(scope="module", params=["address", "thread"])
def ran(request, saved):
    source = Path(__file__).with_name("model_driver.cc")
    flags = [f"-fsanitize={request.param}"]
    if request.param == "thread":
        # Otherwise TensorFlow would call our instrumented copies of `std::string`'s methods.
        (saved.folder / "export_nothing").write_text("{ local: *; };")
        flags.append(f"-Wl,--version-script={saved.folder}/export_nothing")
    program = build_program(source, saved.folder, *flags)
    environment = os.environ | {"TSAN_OPTIONS": "suppressions=suppressions"}

    def run(*arguments):
        # Older sanitizers crash where the kernel randomizes more bits of an address.
        command = "setarch", "--addr-no-randomize", program, *arguments
        return run_process(*command, cwd=saved.folder, env=environment, code=None, timeout=300)

    done = run()
    printed = dict(line.split(": ", 1) for line in done.stdout.splitlines())
    return SimpleNamespace(sanitizer=request.param, done=done, printed=printed, run=run)


def test_the_sanitizer_finds_nothing(ran):
    assert (ran.done.returncode, "Sanitizer" in ran.done.stderr) == (0, False), ran.done.stderr
    if ran.sanitizer == "thread":
        assert "data race" in ran.run("--race").stderr


def test_a_keras_model_gives_what_it_gives_in_python(ran, saved):
    scores = json.loads(ran.printed["scores"].removeprefix("TF_FLOAT [2, 3] "))
    np.testing.assert_allclose(scores, saved.scores, rtol=1e-6)
    assert ran.printed["best"] == f"TF_INT32 [2] {saved.scores.argmax(1).tolist()}"


def test_the_runtime_gets_its_settings(ran, saved, tf):
    config = tf.compat.v1.ConfigProto.FromString((saved.folder / "config.pb").read_bytes())
    assert config.gpu_options.allow_growth
    assert (config.intra_op_parallelism_threads, config.inter_op_parallelism_threads) == (5, 3)
    # Models share one pool of inter-op threads, and ops have another.
    assert (ran.printed["threads with a model"], ran.printed["threads with ops"]) == ("3", "6")


RESULTS = {
    "signature": "(image: TF_FLOAT [-1, 4, 4, 1]) -> (scores: TF_FLOAT [-1, 3])",
    "equal in threads": "100",
    "calls": "TF_INT32 [] 100",
    "lookup": "TF_INT64 [2] [1, -1]",
    "text": 'TF_STRING [2] ["B", "?"]',
    "any shape": "(by: TF_FLOAT [], x: TF_FLOAT of any shape) -> (y: TF_FLOAT of any shape)",
    "default": "TF_FLOAT [] 6",
    "no default": "TF_FLOAT [] 10",
    "state": "TF_INT32 [] 2",
    "outlives": "TF_INT32 [] 1",
    "reference": "TF_FLOAT [1] [1.5]",
    "untyped": "TF_FLOAT [] -2",
    "soft placement": "TF_FLOAT [1] [-2]",
}
ERRORS = {
    "wrong input": f"there is no input 'imag'. {TAKES}",
    "no input": f"the input 'image' is missing. {TAKES}",
    "wrong dtype": f"the input 'image' is TF_DOUBLE [2, 4, 4, 1]. {TAKES}",
    "wrong shape": f"the input 'image' is TF_FLOAT [1]. {TAKES}",
    "wrong output": "there is no output 'score'. The outputs are: 'scores'",
    "wrong signature": "no signature 'predict'. Its signatures are: 'serve', 'serving_default'",
    "failure": "x must be positive",
    "moved": "Its signatures are: none",
    "absent": "absent",
    "wrong tags": "tags: { serve }",
    "sparse": "'s' is not a dense tensor",
    "dangling": "the model's graph has no tensor 'absent:0' for 'y'",
    "pinned": "Cannot assign a device",
    "too late": "Call Runtime::configure once, before the first op",
}


def test_results(ran):
    assert {name: ran.printed[name] for name in RESULTS} == RESULTS


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_names_its_cause(ran, name):
    assert ran.printed[name].startswith("Error: ")
    assert ERRORS[name] in ran.printed[name]
