"""Small SavedModels, sound and faulty. Each function exports one into the folder that it gets."""

import gzip
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

v1 = tf.compat.v1
FLOATS, WORDS = tf.TensorSpec([None]), tf.TensorSpec([None], tf.string)
SHARD, INDEX = "variables/variables.data-00000-of-00001", "variables/variables.index"


@contextmanager
def edited(folder):
    """Yield the MetaGraphDef of a SavedModel, and write it back afterwards."""
    file = folder / "saved_model.pb"
    model = SavedModel.FromString(file.read_bytes())
    yield model.meta_graphs[0]
    file.write_bytes(model.SerializeToString())


def _save_module(folder, function, spec=FLOATS, **tracked):
    module = tf.Module()
    for name, value in tracked.items():
        setattr(module, name, value)
    signature = tf.function(lambda x: function(x), autograph=False).get_concrete_function(spec)
    tf.saved_model.save(module, str(folder), signature)


def _save_session(folder, build, dtype=tf.float32, saver=None, **options):
    """Export a graph of TensorFlow 1. `build` returns the output, and perhaps an init op."""
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(dtype, [None], "x")
        built = build(x)
        y, init_op = built if isinstance(built, tuple) else (built, None)
        session.run(v1.global_variables_initializer())
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {"serving_default": v1.saved_model.predict_signature_def({"x": x}, {"y": y})},
            v1.get_collection(v1.GraphKeys.ASSET_FILEPATHS),
            main_op=init_op,
            saver=saver and saver(),
            **options,
        )
        builder.save()


def _vocabulary(folder):
    file = folder.with_suffix(".txt")
    file.write_text("a\nb\n")
    return str(file)


def _table(**options):
    return tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["a"], [1.0]), -1.0, **options
    )


def _table_from_file(folder):
    words = tf.lookup.TextFileInitializer(_vocabulary(folder), tf.string, -2, tf.int64, -1)
    return tf.lookup.StaticHashTable(words, -1)


def _keras_model():
    layers = tf.keras.layers
    return tf.keras.Sequential([tf.keras.Input((2,)), layers.Dense(2), layers.Dropout(0.5)])


def _replace_variables(folder, export):
    export(other := folder.with_name(f"{folder.name}_other"))
    shutil.copytree(other / "variables", folder / "variables", dirs_exist_ok=True)
    shutil.rmtree(other)


# Sound models


def module(folder, name="w", value=(2.0, 3.0)):
    w = tf.Variable(value)
    _save_module(folder, lambda x: x * tf.cast(tf.reduce_sum(w), tf.float32), **{name: w})


def module_without_state(folder):
    _save_module(folder, tf.negative)


def module_with_tables(folder):
    static, from_file = _table(), _table_from_file(folder)
    mutable = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0)
    tables = [static, from_file, mutable]
    _save_module(folder, lambda x: [it.lookup(x) for it in tables], WORDS, tables=tables)


def module_with_control_flow(folder):
    w, steps = tf.Variable(2.0), tf.Variable(0)

    def serve(x):
        steps.assign_add(1)
        (x,) = tf.while_loop(lambda x: tf.reduce_sum(x) < 4, lambda x: [x + w], [x])
        x = tf.cond(steps > 0, lambda: x * w, lambda: x)
        return tf.data.Dataset.from_tensor_slices(x).map(lambda it: it * w).reduce(0.0, tf.add)

    _save_module(folder, serve, w=w, steps=steps)


def module_that_reads_an_asset(folder):
    asset = tf.saved_model.Asset(_vocabulary(folder))
    _save_module(folder, lambda x: [x, tf.io.read_file(asset)], asset=asset)


def module_in_several_shards(folder):
    module = tf.Module()
    module.w = tf.Variable(tf.ones([40, 10]))
    signature = tf.function(lambda: tf.reduce_sum(module.w), autograph=False)
    policy = tf.train.experimental.MaxShardSizePolicy(500)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(module, str(folder), signature.get_concrete_function(), options)


def estimator(folder):
    """TensorFlow no longer has Estimators, so `scripts/runtime_estimator.py` recorded this one."""
    with tarfile.open(Path(__file__).with_name("recorded") / "estimator.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def keras_export(folder):
    _keras_model().export(str(folder), verbose=False)


def keras_with_tracked_weights(folder):
    model = _keras_model()
    weights = [each.value for each in model.variables]
    _save_module(folder, model, tf.TensorSpec([None, 2]), weights=weights)


def session(folder, name="w", value=(2.0, 3.0), use_resource=False, **options):
    def build(x):
        w = v1.Variable(value, name=name, use_resource=use_resource)
        return x * tf.cast(tf.reduce_sum(w), tf.float32)

    _save_session(folder, build, **options)


def session_with_resources(folder):
    session(folder, use_resource=True)


def session_with_partitions(folder):
    def build(x):
        w = v1.get_variable("w", [4, 2], partitioner=v1.fixed_size_partitioner(2))
        return x * tf.reduce_sum(w)

    _save_session(folder, build)


def session_with_init_op(folder):
    def build(x):
        y = tf.cast(_table_from_file(folder).lookup(x), tf.float32) * v1.Variable(2.0)
        y += v1.metrics.mean(y)[1]
        return y, tf.group(v1.tables_initializer(), v1.local_variables_initializer())

    _save_session(folder, build, tf.string)


def session_with_a_default(folder):
    _save_session(folder, lambda x: x * v1.placeholder_with_default(1.0, []))


def session_with_an_unused_placeholder(folder):
    _save_session(folder, lambda x: [x * v1.placeholder(tf.float32), -x][1])


def signature_that_fills_its_table(folder):
    def build(x):
        table = _table()
        with tf.control_dependencies([v1.tables_initializer()]):
            return table.lookup(x)

    _save_session(folder, build, tf.string)


def unused_asset_is_missing(folder):
    _save_module(folder, tf.negative, asset=tf.saved_model.Asset(_vocabulary(folder)))
    shutil.rmtree(folder / "assets")


def damaged_fingerprint(folder):
    module(folder)
    (folder / "fingerprint.pb").write_text("nonsense")


# Whatever a signature reads must be fed, restored or initialized


def keras_saved_as_a_module(folder):
    tf.saved_model.save(_keras_model(), str(folder))


def unfed_placeholder(folder):
    _save_session(folder, lambda x: x * v1.placeholder(tf.float32, [], "keep"))


def init_op_needs_a_placeholder(folder):
    _save_session(folder, lambda x: (-x, v1.Variable(0.0).assign(v1.placeholder(tf.float32)).op))


def table_without_init_op(folder):
    _save_session(folder, lambda x: _table().lookup(x), tf.string)


def table_that_the_init_op_skips(folder):
    _save_session(folder, lambda x: (_table().lookup(x), tf.no_op()), tf.string)


def table_in_a_loop(folder):
    def build(x):
        table = _table()
        return tf.map_fn(table.lookup, x, fn_output_signature=tf.float32), tf.no_op()

    _save_session(folder, build, tf.string)


def anonymous_table(folder):
    table = _table(experimental_is_anonymous=True)
    _save_module(folder, table.lookup, WORDS, table=table)


def local_variable(folder):
    _save_session(folder, lambda x: v1.metrics.mean(x)[1])


def variable_that_the_saver_skips(folder):
    def saver():
        return v1.train.Saver(v1.global_variables()[:1])

    _save_session(folder, lambda x: x * v1.Variable(1.0) * v1.Variable(2.0), saver=saver)


def init_op_that_tests_an_unrestored_variable(folder):
    def build(x):
        w = v1.Variable(1.0, use_resource=False, collections=[])
        tested = v1.is_variable_initialized(w)
        return x * w, tested.op

    _save_session(folder, build)


def iterator_without_init_op(folder):
    def build(x):
        return v1.data.make_initializable_iterator(tf.data.Dataset.from_tensors(x)).get_next()

    _save_session(folder, build)


def signatures_that_depend_on_their_order(folder):
    with tf.Graph().as_default(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32), v1.Variable(0.0, collections=[], use_resource=False)
        define = v1.saved_model.predict_signature_def
        signatures = {
            "get": define({"x": x}, {"y": x * w}),
            "set": define({"x": x}, {"y": -w.assign(x)}),
        }
        builder = v1.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.save()


# Files


def vocabulary_that_is_no_asset(folder):
    def build(x):
        table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64, shared_name="t")
        init_op = tf.raw_ops.InitializeTableFromTextFileV2(
            table_handle=table, filename="/gone/words.txt", key_index=-2, value_index=-1
        )
        default = tf.constant(-1, tf.int64)
        y = tf.raw_ops.LookupTableFindV2(table_handle=table, keys=x, default_value=default)
        return y, init_op

    _save_session(folder, build, tf.string)


def signature_that_reads_a_path(folder):
    _save_module(folder, lambda x: [x, tf.io.read_file("/gone/labels.txt")])


def signature_that_computes_a_path(folder):
    _save_module(folder, lambda x: tf.io.read_file("/gone/" + tf.strings.as_string(x[0])))


def empty_vocabulary(folder):
    module_with_tables(folder)
    next(folder.glob("assets/*")).write_text("")


def missing_vocabulary(folder):
    module_with_tables(folder)
    shutil.rmtree(folder / "assets")


def missing_asset_of_a_signature(folder):
    module_that_reads_an_asset(folder)
    shutil.rmtree(folder / "assets")


def module_with_other_keys(folder):
    module(folder)
    _replace_variables(folder, lambda other: module(other, name="v"))


def module_with_other_dtypes(folder):
    module(folder)
    _replace_variables(folder, lambda other: module(other, value=[2, 3]))


def module_with_other_shapes(folder):
    module(folder)
    _replace_variables(folder, lambda other: module(other, value=[2.0]))


def session_with_other_keys(folder):
    session(folder)
    _replace_variables(folder, lambda other: session(other, name="v"))


def session_with_other_shapes(folder):
    session(folder)
    _replace_variables(folder, lambda other: session(other, value=[2.0]))


def partitions_with_other_shapes(folder):
    session_with_partitions(folder)
    _replace_variables(folder, session)


def empty_shard(folder):
    module(folder)
    (folder / SHARD).write_bytes(b"")


def truncated_partitions(folder):
    session_with_partitions(folder)
    (folder / SHARD).write_bytes((folder / SHARD).read_bytes()[:-1])


def missing_shard_of_a_slice(folder):
    module_in_several_shards(folder)
    sorted(folder.glob("variables/*.data-*"))[1].unlink()


def damaged_index(folder):
    module(folder)
    (folder / INDEX).write_bytes(b"?" + (folder / INDEX).read_bytes()[1:])


def missing_variables(folder):
    module(folder)
    shutil.rmtree(folder / "variables")


def missing_variables_that_nothing_reads(folder):
    module_without_state(folder)
    shutil.rmtree(folder / "variables")


def v1_checkpoint(folder):
    session(folder, saver=lambda: v1.train.Saver(write_version=v1.train.SaverDef.V1))


def gzipped(folder):
    module_without_state(folder)
    file = folder / "saved_model.pb"
    file.write_bytes(gzip.compress(file.read_bytes()))


def _save_as_text(folder, start):
    session(folder)
    file = folder / "saved_model.pb"
    text = text_format.MessageToString(SavedModel.FromString(file.read_bytes()))
    file.with_suffix(".pbtxt").write_text(start + text, "utf-8")
    file.unlink()


def text_with_a_byte_order_mark(folder):
    _save_as_text(folder, "\ufeff")


def text_with_an_unknown_field(folder):
    _save_as_text(folder, "saved_model_schema_version: 1 author: 2 #")


def damaged_debug_info(folder):
    module_without_state(folder)
    Path(folder, "debug").mkdir()
    Path(folder, "debug/saved_model_debug_info.pb").write_text("version https://git-lfs")


# The graph


def _pinned(device, build):
    with tf.device(device):
        return build()


def unused_node_on_a_gpu(folder):
    session(folder)
    with edited(folder) as meta:
        meta.graph_def.node.add(name="train", op="NoOp", device="/device:GPU:0")


def _pin_output(folder, device):
    _save_session(folder, lambda x: tf.negative(x, "y"))
    with edited(folder) as meta:
        next(node for node in meta.graph_def.node if node.name == "y").device = device


def output_on_a_gpu(folder):
    _pin_output(folder, "/device:GPU:0")


def output_on_a_worker(folder):
    _pin_output(folder, "/job:worker")


def output_on_a_second_task(folder):
    _pin_output(folder, "/task:1")


def output_on_a_device_without_a_slash(folder):
    _pin_output(folder, "cpu:0")


def function_on_a_gpu(folder):
    _save_module(folder, lambda x: _pinned("/device:GPU:0", lambda: -x))


def function_on_a_worker(folder):
    _save_module(folder, lambda x: _pinned("/job:worker", lambda: -x))


def unused_node_without_a_kernel(folder):
    session(folder)
    with edited(folder) as meta:
        meta.graph_def.node.add(name="train", op="TPUOrdinalSelector")


def function_without_a_kernel(folder):
    _save_module(folder, lambda x: tf.linalg.cholesky(tf.cast(x, tf.float16)[None]))


def unknown_op_in_an_unused_function(folder):
    unused = tf.function(tf.math.sin, input_signature=[FLOATS], autograph=False)
    _save_module(folder, tf.negative, unused=unused)
    _replace_sin(folder)


def _replace_sin(folder):
    with edited(folder) as meta:
        nodes = (node for each in meta.graph_def.library.function for node in each.node_def)
        next(node for node in nodes if node.op == "Sin").op = "NoSuchOp"


def unknown_op_in_an_unused_branch(folder):
    _save_session(folder, lambda x: [tf.cond(x[0] > 0, lambda: tf.sin(x), lambda: x), -x][1])
    _replace_sin(folder)


def unknown_op_in_the_main_graph_of_a_module(folder):
    module_without_state(folder)
    with edited(folder) as meta:
        meta.graph_def.node.add(name="extra", op="NoSuchOp")


def attr_without_a_value(folder):
    session(folder)
    with edited(folder) as meta:
        next(node for node in meta.graph_def.node if node.op == "Sum").attr["keep_dims"].Clear()


def recursive_function(folder):
    module_without_state(folder)
    with edited(folder) as meta:
        function = meta.graph_def.library.function.add()
        function.signature.name = "again"
        function.node_def.add(name="call", op="again")


def two_init_ops(folder):
    session_with_init_op(folder)
    with edited(folder) as meta:
        meta.collection_def["saved_model_main_op"].node_list.value.append("x")


def signature_names_nothing(folder):
    session(folder)
    with edited(folder) as meta:
        meta.signature_def["serving_default"].outputs["y"].name = "gone:0"


def signature_feeds_a_tensor_twice(folder):
    session(folder)
    with edited(folder) as meta:
        inputs = meta.signature_def["serving_default"].inputs
        inputs["again"].CopyFrom(inputs["x"])


def signature_without_outputs(folder):
    _save_module(folder, lambda x: {})


def signature_returns_its_input(folder):
    _save_session(folder, lambda x: x)


def signature_returns_a_reference(folder):
    _save_session(folder, lambda x: v1.Variable(1.0, use_resource=False))


def asset_names_nothing(folder):
    module_with_tables(folder)
    with edited(folder) as meta:
        meta.asset_file_def[0].tensor_info.name = "gone:0"


def saver_is_removed(folder):
    session(folder)
    with edited(folder) as meta:
        meta.ClearField("saver_def")
