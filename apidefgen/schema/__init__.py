"""Our protobuf schema, compiled from the .proto files beside this one.

It is split into parts, so that only commands that read models or kernels load those messages.
protobuf is imported on first use, because text inputs do not need it.
"""

from functools import cache
from pathlib import Path
from typing import Any

_OPS_AND_API_DEFS, _MODELS, _KERNELS = "descriptors.binpb", "models.binpb", "kernels.binpb"


def new_message(name: str) -> Any:
    """Return an empty message of the named type, such as `ApiDefs` or `GraphDef`."""
    return _message_class(f"apidefgen.{name}")()


@cache
def _message_class(full_name: str) -> Any:
    from google.protobuf import message_factory

    _add_to_pool(_OPS_AND_API_DEFS)
    try:
        descriptor = _pool().FindMessageTypeByName(full_name)
    except KeyError:
        is_about_kernels = full_name.startswith(("apidefgen.Kernel", "apidefgen.Runtime"))
        _add_to_pool(_KERNELS if is_about_kernels else _MODELS)
        descriptor = _pool().FindMessageTypeByName(full_name)
    return message_factory.GetMessageClass(descriptor)


@cache
def _add_to_pool(compiled_file: str) -> None:
    from google.protobuf import descriptor_pb2

    compiled = Path(__file__).with_name(compiled_file).read_bytes()
    for file in descriptor_pb2.FileDescriptorSet.FromString(compiled).file:
        _pool().AddSerializedFile(file.SerializeToString())


@cache
def _pool() -> Any:
    """Return a private pool, which cannot clash with TensorFlow's and needs no generated code."""
    from google.protobuf import descriptor_pool

    return descriptor_pool.DescriptorPool()
