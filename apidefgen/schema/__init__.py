"""The protobuf schema of OpLists and ApiDefs, compiled from the .proto files beside this one."""

from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory


@cache
def _compiled_files() -> list[descriptor_pb2.FileDescriptorProto]:
    compiled = Path(__file__).with_name("descriptors.binpb").read_bytes()
    return list(descriptor_pb2.FileDescriptorSet.FromString(compiled).file)


@cache
def _pool() -> descriptor_pool.DescriptorPool:
    # A private pool cannot clash with TensorFlow's, and needs no version-bound generated code.
    pool = descriptor_pool.DescriptorPool()
    for file in _compiled_files():
        pool.AddSerializedFile(file.SerializeToString())
    return pool


def new_message(name: str) -> Any:
    """An empty message of the named type, such as `ApiDefs`."""
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(f"apidefgen.{name}"))()
