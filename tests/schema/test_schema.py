import shutil
import sys

import pytest
from google.protobuf import descriptor_pb2

from apidefgen.schema import new_message
from scripts.schema_fields import SCHEMA, fields_json
from tests.support import ROOT, run_process


def assert_agrees(ours, theirs, seen):
    """Assert that each of our fields has the same number, type and enum values as theirs."""

    def facts(field):
        repeated = field.is_repeated if hasattr(field, "is_repeated") else field.label == 3
        return field.number, field.type, repeated

    def enum_values(field):
        return {(each.name, each.number) for each in getattr(field.enum_type, "values", ())}

    seen.add((ours.full_name, theirs.full_name))
    for field in ours.fields:
        if field.name.startswith("apidefgen_"):
            continue
        other = theirs.fields_by_name[field.name]
        assert facts(field) == facts(other), field.full_name
        assert enum_values(field) <= enum_values(other), field.full_name
        inner, other_inner = field.message_type, other.message_type
        if inner and (inner.full_name, other_inner.full_name) not in seen:
            assert_agrees(inner, other_inner, seen)


def test_our_schema_agrees_with_tensorflows(tf):
    from tensorflow.core.framework import api_def_pb2, op_def_pb2
    from tensorflow.core.protobuf import config_pb2, saved_model_pb2
    from tensorflow.core.util import event_pb2
    from tensorflow.python.framework import cpp_shape_inference_pb2
    from tensorflow.tsl.profiler.protobuf import xplane_pb2

    for theirs in (
        api_def_pb2.ApiDefs,
        op_def_pb2.OpList,
        saved_model_pb2.SavedModel,
        config_pb2.RunMetadata,
        event_pb2.Event,
        xplane_pb2.XSpace,
        cpp_shape_inference_pb2.CppShapeInferenceResult,
    ):
        assert_agrees(new_message(theirs.DESCRIPTOR.name).DESCRIPTOR, theirs.DESCRIPTOR, set())


def test_ops_load_without_the_schema_of_models():
    script = (
        "from apidefgen import schema\n"
        "for name in 'OpList', 'GraphDef':\n"
        "    schema.new_message(name)\n"
        "    print(schema._add_to_pool.cache_info().currsize)\n"
    )
    assert run_process(sys.executable, "-c", script, cwd=ROOT).stdout.split() == ["1", "2"]


@pytest.mark.skipif(not shutil.which("protoc"), reason="protoc is not installed")
@pytest.mark.parametrize(
    ("compiled", "sources"),
    [
        ("descriptors.binpb", ["values.proto", "op_def.proto", "api_def.proto"]),
        ("models.binpb", ["graph.proto", "run.proto"]),
        ("kernels.binpb", ["kernel_def.proto", "runtimes.proto"]),
    ],
)
def test_the_compiled_schema_is_up_to_date(compiled, sources, tmp_path):
    folder, fresh = ROOT / "apidefgen/schema", tmp_path / "fresh"
    run_process("protoc", f"--descriptor_set_out={fresh}", *sources, cwd=folder)
    parse = descriptor_pb2.FileDescriptorSet.FromString
    assert parse(fresh.read_bytes()) == parse((folder / compiled).read_bytes())


@pytest.mark.parametrize("order", ["tensorflow(); ours()", "ours(); tensorflow()"])
def test_imports_beside_tensorflow_in_either_order(order):
    script = (
        "def tensorflow(): import tensorflow\n"
        "def ours(): import apidefgen as a; print(a.load_config('apidefgen.yaml').op_names[0])\n"
    )
    assert run_process(sys.executable, "-c", script + order, cwd=ROOT).stdout == "Abs\n"


def test_the_readers_table_of_fields_matches_the_compiled_schema():
    assert (SCHEMA / "fields.json").read_text("utf-8") == fields_json(), "run `make schema`"
