"""Our verdict for each loader of SavedModels, against what that loader really does."""

import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

import apidefgen
from tests.usage.damage import SHAPE_ERROR, damage_saved_model
from tests.usage.graphs import usage

pytestmark = pytest.mark.usefixtures("workspace")

RUNS, LOADS, FAILS = (True, True), (True, False), (False, False)
MAY_RUN, MAY_LOAD = (True, None), (None, None)

SOUND = [
    "module",
    "module_without_state",
    "module_with_tables",
    "module_with_control_flow",
    "keras_export",
    "keras_with_tracked_weights",
    "session",
    "session_with_resources",
    "session_with_partitions",
    "session_with_init_op",
    "session_with_a_default",
    "session_with_an_unused_placeholder",
    "signature_that_fills_its_table",
    "damaged_fingerprint",
    "module_in_several_shards",
    "estimator",
]
#: The function of `exports`, our verdicts for Python and C++, and words of the finding.
FAULTY = [
    ("keras_saved_as_a_module", RUNS, LOADS, r"kernel'.*bias'.*model\.export"),
    ("unfed_placeholder", FAILS, LOADS, "'serving_default' needs a placeholder.*'keep'"),
    ("init_op_needs_a_placeholder", FAILS, FAILS, "init op needs a placeholder"),
    ("table_without_init_op", RUNS, LOADS, "lookup table.*tables_initializer"),
    ("table_that_the_init_op_skips", LOADS, LOADS, "lookup table"),
    ("table_in_a_loop", LOADS, LOADS, "lookup table"),
    ("anonymous_table", RUNS, LOADS, "lookup table.*experimental_is_anonymous"),
    ("local_variable", RUNS, LOADS, "'mean/total'.*local_variables_initializer"),
    ("variable_that_the_saver_skips", LOADS, LOADS, r"1 node \('Variable_1'\)"),
    ("init_op_that_tests_an_unrestored_variable", (None, False), (None, False), "a variable"),
    ("iterator_without_init_op", LOADS, LOADS, "an iterator"),
    ("signatures_that_depend_on_their_order", MAY_RUN, MAY_RUN, "may read a variable before"),
    ("vocabulary_that_is_no_asset", MAY_LOAD, MAY_LOAD, "'/gone/words.txt'.*an asset"),
    ("signature_that_reads_a_path", MAY_RUN, MAY_RUN, "'/gone/labels.txt'"),
    ("signature_that_computes_a_path", MAY_RUN, MAY_RUN, "reads a file, which is not in the"),
    ("empty_vocabulary", MAY_LOAD, MAY_LOAD, "assets are empty"),
    ("module_that_reads_an_asset", RUNS, RUNS, "^op 'ReadFile' reads files[^\n]*$"),
    ("unused_asset_is_missing", RUNS, RUNS, "assets are missing"),
    ("missing_vocabulary", FAILS, FAILS, "assets are missing"),
    ("missing_asset_of_a_signature", LOADS, LOADS, "assets are missing"),
    ("module_with_other_keys", FAILS, FAILS, "lacks what the graph restores: 'w'"),
    ("module_with_other_dtypes", FAILS, FAILS, "'w' is int32 and not float32"),
    ("module_with_other_shapes", FAILS, MAY_RUN, r"'w' is \[1\] and not \[2\]"),
    ("session_with_other_keys", FAILS, FAILS, "lacks what the graph restores: 'w'"),
    ("session_with_other_shapes", FAILS, FAILS, r"'w' is \[1\] and not \[2\]"),
    ("partitions_with_other_shapes", FAILS, FAILS, r"'w' is \[2\] and not \[4, 2\]"),
    ("empty_shard", FAILS, FAILS, "00001' has 0 of"),
    ("truncated_partitions", FAILS, FAILS, "has 31 of 32 bytes"),
    ("missing_shard_of_a_slice", FAILS, FAILS, "missing.*data-00001-of"),
    ("damaged_index", FAILS, FAILS, "index': a checksum is wrong"),
    ("missing_variables", FAILS, LOADS, "variables are missing"),
    ("missing_variables_that_nothing_reads", FAILS, RUNS, "but Python does not"),
    ("v1_checkpoint", MAY_LOAD, LOADS, "V1 checkpoint"),
    ("saver_is_removed", MAY_LOAD, LOADS, "no saver"),
    ("gzipped", FAILS, FAILS, "is gzipped"),
    ("text_with_a_byte_order_mark", FAILS, FAILS, "byte order mark"),
    ("text_with_an_unknown_field", MAY_LOAD, MAY_LOAD, "unknown field 'author'"),
    ("damaged_debug_info", FAILS, FAILS, "saved_model_debug_info.pb"),
    ("unused_node_on_a_gpu", RUNS, FAILS, "'train'.*TensorFlow Serving.*allow_soft_placement"),
    ("output_on_a_gpu", RUNS, FAILS, "of type 'GPU'"),
    ("output_on_a_worker", MAY_RUN, FAILS, "the job 'worker'.*clear_devices=True$"),
    ("output_on_a_second_task", MAY_RUN, FAILS, "another task"),
    ("output_on_a_device_without_a_slash", RUNS, FAILS, "'cpu:0' is malformed"),
    ("function_on_a_gpu", RUNS, MAY_RUN, "without tf.device"),
    ("function_on_a_worker", MAY_RUN, MAY_RUN, "the job 'worker'"),
    ("unused_node_without_a_kernel", RUNS, FAILS, "no CPU kernel.*no signature needs it"),
    ("function_without_a_kernel", LOADS, LOADS, "no CPU kernel"),
    ("unknown_op_in_an_unused_function", FAILS, RUNS, "unknown op"),
    ("unknown_op_in_an_unused_branch", FAILS, FAILS, "unknown op"),
    ("unknown_op_in_the_main_graph_of_a_module", RUNS, FAILS, "unknown op"),
    ("attr_without_a_value", RUNS, FAILS, "has no value"),
    ("recursive_function", FAILS, FAILS, "in a cycle"),
    ("two_init_ops", FAILS, FAILS, "exactly one init op"),
    ("signature_names_nothing", FAILS, LOADS, "'gone:0', which does not exist"),
    ("signature_feeds_a_tensor_twice", FAILS, LOADS, "one tensor from two inputs"),
    ("signature_without_outputs", RUNS, LOADS, "has no outputs"),
    ("signature_returns_its_input", RUNS, LOADS, "its own input 'x:0'.*tf.identity"),
    ("signature_returns_a_reference", FAILS, RUNS, "a reference to a variable"),
    ("asset_names_nothing", RUNS, FAILS, "must feed the tensor 'gone:0'"),
]


@pytest.fixture(scope="module")
def exported(tf, tmp_path_factory):
    """A function that returns the folder of a model in `exports`, by its name."""
    from tests.usage import exports

    root = tmp_path_factory.mktemp("exported")

    def folder(name):
        if not (root / name).exists():
            getattr(exports, name)(root / name)
        return root / name

    return folder


def contradictions(folder, report):
    """Return how the real loaders contradict a report. Shapes are not checked, and so excused."""
    from tests.usage.real_loaders import with_cpp, with_python

    found = []
    reals = with_python(folder), with_cpp(folder)
    for ours, real in zip(report.models[0].loaders, reals, strict=True):
        if SHAPE_ERROR.search(real.error):
            continue
        # Python gives an unrestored resource variable an empty value, and computes with that.
        is_unrestored = "Could not find variable" in reals[1].error and ours.runs is False
        if ours.name == "python" and real.loads and is_unrestored:
            continue
        if ours.loads not in (None, real.loads) or ours.runs not in (None, real.runs):
            found.append(f"{ours}, but really {real}: {words_of(report)}")
    return found


def words_of(report):
    return "\n".join(f"{found.message} {found.suggestion}" for found in report.findings)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_runs_and_gets_no_finding(name, exported, release):
    from tests.usage.real_loaders import with_cpp, with_python

    assert with_cpp(exported(name)) == with_python(exported(name)) == (True, True, "")
    report = apidefgen.model_usage(exported(name), runtime=release)
    assert (report.models[0].runs, report.findings) == (True, ())


@pytest.mark.parametrize(("name", "python", "cpp", "words"), FAULTY, ids=[it[0] for it in FAULTY])
def test_each_loader_gets_its_own_verdict(name, python, cpp, words, exported, release):
    report = apidefgen.model_usage(exported(name), runtime=release)
    assert [(each.loads, each.runs) for each in report.models[0].loaders] == [python, cpp]
    assert re.search(words, words_of(report), re.MULTILINE)
    has_error = any(found.severity == "error" for found in report.findings)
    assert has_error is (False in (python[1], cpp[1]))
    assert contradictions(exported(name), report) == []


def test_soft_placement_helps_where_it_is_advised(exported):
    from tests.usage.real_loaders import with_cpp

    assert with_cpp(exported("output_on_a_gpu"), allow_soft_placement=True).runs
    assert not with_cpp(exported("output_on_a_worker"), allow_soft_placement=True).loads


def test_the_report_says_which_loader_fails_and_a_flag_asks_about_one(exported, release, workspace):
    arguments = "usage", exported("keras_saved_as_a_module"), "--runtime", release
    text = workspace.run(*arguments, code=1).stdout
    assert f"It would load on TensorFlow {release}, but would not run." in text
    assert "With Python, it loads and runs. With C++ (as in TensorFlow Serving), it loads," in text
    report = usage(*arguments[1:], "--loader", "python")
    assert report["models"][0]["loaders"] == [{"name": "python", "loads": True, "runs": True}]
    assert (report["models"][0]["runs"], report["findings"]) == (True, [])
    assert usage(*arguments[1:], "--loader", "cpp", code=1)["models"][0]["runs"] is False


def test_the_python_api_asks_about_one_loader(exported, release):
    def runs(loader):
        folder = exported("table_without_init_op")
        return apidefgen.model_usage(folder, runtime=release, loader=loader).models[0].runs

    assert [runs("python"), runs("cpp"), runs(None)] == [True, False, False]
    with pytest.raises(apidefgen.RunError, match="unknown loader 'java'"):
        runs("java")


@pytest.mark.parametrize("name", ["session_with_other_keys", "vocabulary_that_is_no_asset"])
def test_text_gives_the_same_findings(name, exported, release):
    from google.protobuf import text_format
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    file = Path(shutil.copytree(exported(name), "model"), "saved_model.pb")
    binary = apidefgen.model_usage("model", runtime=release).findings
    text = text_format.MessageToString(SavedModel.FromString(file.read_bytes()))
    file.with_suffix(".pbtxt").write_text(text)
    file.unlink()
    assert apidefgen.model_usage("model", runtime=release).findings == binary != ()


@pytest.mark.parametrize("keeps_initializer", [True, False])
def test_a_frozen_graph_needs_the_initializer_of_its_table(keeps_initializer, tf, release):
    v1 = tf.compat.v1
    with tf.Graph().as_default() as graph:
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), -1)
        tf.identity(table.lookup(v1.placeholder(tf.string)), "y")
        outputs = ["y"] + [v1.tables_initializer().name] * keeps_initializer
    frozen = v1.graph_util.extract_sub_graph(graph.as_graph_def(), outputs)
    Path("frozen.pb").write_bytes(frozen.SerializeToString())
    report = apidefgen.model_usage("frozen.pb", runtime=release)
    assert report.models[0].runs is keeps_initializer
    assert ("init_all_tables" in words_of(report)) is not keeps_initializer


def test_a_frozen_function_has_lost_its_table(tf, release):
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), -1)
    function = tf.function(table.lookup).get_concrete_function(tf.TensorSpec([], tf.string))
    frozen = convert_variables_to_constants_v2(function).graph.as_graph_def()
    Path("frozen.pb").write_bytes(frozen.SerializeToString())
    report = apidefgen.model_usage("frozen.pb", runtime=release)
    assert report.models[0].runs is None
    assert "expects its caller to feed a table" in words_of(report)


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 400), marks=pytest.mark.slow)])
def test_random_damage(seeds, exported, release):
    outcomes = Counter()
    for seed in seeds:
        choices = random.Random(seed)
        folder = Path(shutil.copytree(exported(choices.choice(SOUND[:10])), str(seed)))
        change = damage_saved_model(folder, choices)
        report = apidefgen.model_usage(folder, runtime=release)
        assert contradictions(folder, report) == [], change
        outcomes[report.models[0].runs] += 1
    assert outcomes[True] > len(seeds) / 5 < outcomes[False]


@pytest.mark.slow
@pytest.mark.parametrize("with_variables", [False, True])
def test_real_saved_models(with_variables, models, tf, release):
    """They come without their variables, so the second round saves zeros for them."""
    from tests.usage.real_loaders import save_zeros, with_cpp

    verdicts = {}
    for original in sorted(file.parent for file in models.rglob("saved_model.pb*")):
        folder = Path(shutil.copytree(original, original.name))
        if with_variables:
            save_zeros(folder)
        report = apidefgen.model_usage(folder, runtime=release)
        ours, real = report.models[0].loaders[1], with_cpp(folder)
        if "it is in tensorflow-text" in words_of(report):
            continue  # Another test may have loaded that package's ops.
        assert ours.loads in (None, real.loads), (folder, real, report.findings)
        # The inputs are zeros and empty strings, which are no serialized examples.
        if "ParseExample" not in real.error:
            assert ours.runs in (None, real.runs), (folder, real, report.findings)
        verdicts[folder.name] = ours.runs
    assert len(verdicts) == 15
    assert verdicts["tfnet_keras_lstm"] is with_variables
