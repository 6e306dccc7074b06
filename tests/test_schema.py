import shutil
import sys

import pytest
from google.protobuf import descriptor_pb2

from apidefgen.schema import new_message
from tests.support import ROOT, run_process


def outline(descriptor, seen):
    """Every field by its path, with all that the wire and the text depend on."""
    if descriptor.full_name in seen:
        return {}
    fields = {}
    for field in descriptor.fields:
        values = field.enum_type.values if field.enum_type else ()
        repeated = field.is_repeated if hasattr(field, "is_repeated") else field.label == 3
        fields[field.name,] = field.number, field.type, repeated
        fields |= {(field.name, value.name): value.number for value in values}
        if field.message_type:
            inner = outline(field.message_type, {*seen, descriptor.full_name})
            fields |= {(field.name, *path): facts for path, facts in inner.items()}
    return fields


def test_our_schema_agrees_with_tensorflows(tf):
    from tensorflow.core.framework import api_def_pb2, op_def_pb2

    for theirs in (api_def_pb2.ApiDefs, op_def_pb2.OpList):
        ours = outline(new_message(theirs.DESCRIPTOR.name).DESCRIPTOR, set())
        assert ours.items() <= outline(theirs.DESCRIPTOR, set()).items()


@pytest.mark.skipif(not shutil.which("protoc"), reason="protoc is not installed")
def test_the_compiled_schema_is_up_to_date(tmp_path):
    folder, fresh = ROOT / "apidefgen/schema", tmp_path / "fresh"
    sources = ["values.proto", "op_def.proto", "api_def.proto"]
    run_process("protoc", f"--descriptor_set_out={fresh}", *sources, cwd=folder)
    parse = descriptor_pb2.FileDescriptorSet.FromString
    assert parse(fresh.read_bytes()) == parse((folder / "descriptors.binpb").read_bytes())


@pytest.mark.parametrize("order", ["tensorflow(); ours()", "ours(); tensorflow()"])
def test_imports_beside_tensorflow_in_either_order(order):
    script = (
        "def tensorflow(): import tensorflow\n"
        "def ours(): import apidefgen as a; print(a.load_config('apidefgen.yaml').op_names[0])\n"
    )
    assert run_process(sys.executable, "-c", script + order, cwd=ROOT).stdout == "Abs\n"
