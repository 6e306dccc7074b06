"""Runs in the environment that has TensorFlow, so it imports nothing of ours.

Its arguments are a folder for the results, `text` or `binary`, and the libraries. It writes the
files `ops`, `kernels` and `status` there. The status is written before each step, so that it says
where a crash happened.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any


class Status:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._facts: dict[str, object] = {}

    def note(self, **facts: object) -> None:
        self._facts.update(facts)
        self._path.write_text(json.dumps(self._facts), "utf-8")


def main(folder: str, encoding: str, *libraries: str) -> None:
    status = Status(Path(folder, "status"))
    if find_spec("tensorflow") is None:
        status.note(step="missing")
        return
    try:
        status.note(step="import")
        tensorflow = import_module("tensorflow")
        status.note(
            version=tensorflow.__version__, has_gpu=tensorflow.test.is_built_with_gpu_support()
        )
        ops = _load_libraries(libraries, status) if libraries else _installed_ops()
        status.note(step="list")
        Path(folder, "ops").write_bytes(_encode_ops(ops, encoding))
        Path(folder, "kernels").write_bytes(_kernels_of(ops))
        status.note(step="done", op_names=sorted(op.name for op in ops))
    except Exception as error:
        status.note(error=str(error))


def _session() -> Any:
    return import_module("tensorflow.python.client.pywrap_tf_session")


def _op_list_class() -> Any:
    return import_module("tensorflow.core.framework.op_def_pb2").OpList


def _load_libraries(libraries: tuple[str, ...], status: Status) -> list[Any]:
    ops, names_by_library = [], {}
    for library in libraries:
        status.note(step="load", library=library)
        serialized = _session().TF_GetOpList(_session().TF_LoadLibrary(library))
        found = _op_list_class().FromString(serialized).op
        names_by_library[library] = sorted(op.name for op in found)
        ops += list(found)
    status.note(names_by_library=names_by_library)
    return ops


def _installed_ops() -> list[Any]:
    serialized = _session().TF_GetBuffer(_session().TF_GetAllOpList())
    # Ops with a leading underscore are private to TensorFlow's own graph rewrites.
    return [op for op in _op_list_class().FromString(serialized).op if not op.name.startswith("_")]


def _encode_ops(ops: list[Any], encoding: str) -> bytes:
    """Encoded here, by the schema of this TensorFlow, which may know more fields than ours."""
    op_list = _op_list_class()(op=sorted(ops, key=lambda op: op.name))
    if encoding == "binary":
        return bytes(op_list.SerializeToString())
    text_format = import_module("google.protobuf.text_format")
    return str(text_format.MessageToString(op_list, as_utf8=True)).encode()


def _kernels_of(ops: list[Any]) -> bytes:
    """A serialized KernelList. The registry's own order differs from one run to the next."""
    registry = import_module("tensorflow.python.framework.kernels").get_all_registered_kernels()
    names = {op.name for op in ops}
    kernels = [kernel for kernel in registry.kernel if kernel.op in names]
    kernels.sort(key=lambda kernel: (kernel.op, kernel.device_type, kernel.SerializeToString()))
    return bytes(type(registry)(kernel=kernels).SerializeToString())


if __name__ == "__main__":
    main(*sys.argv[1:])
