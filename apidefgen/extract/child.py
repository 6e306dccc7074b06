"""The script that `extract` runs in the environment that has TensorFlow.

It imports nothing from apidefgen, and must work on Python 3.6 and TensorFlow 1.12.

Its arguments are a folder for the results, `text` or `binary`, and the libraries. It writes the
files `ops`, `kernels` and `status` there. The status is written before each step, so that it shows
which step crashed.
"""

import json
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any


class Status:
    """A JSON file that holds the current step and the facts found so far."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._process = os.getpid()
        self._facts: "dict[str, object]" = {}  # noqa: UP037

    def update(self, **facts: object) -> None:
        if os.getpid() != self._process:
            os._exit(0)  # A library has forked. Only the original process may write results.
        self._facts.update(facts)
        # The process may be killed at any moment, and must not leave half a file.
        draft = self._path.with_suffix(".new")
        draft.write_text(json.dumps(self._facts), "utf-8")
        draft.replace(self._path)


def main(folder: str, encoding: str, *libraries: str) -> None:
    status = Status(Path(folder, "status"))
    if find_spec("tensorflow") is None:
        status.update(step="missing")
        return
    try:
        status.update(step="import")
        tensorflow = import_module("tensorflow")
        status.update(version=tensorflow.__version__, has_gpu=_has_gpu(tensorflow), step="list")
        ops = _load_libraries(libraries, status) if libraries else _installed_ops(status)
        Path(folder, "ops").write_bytes(_encode_ops(ops, encoding))
        Path(folder, "kernels").write_bytes(_kernels_of(ops))
        status.update(step="done", op_names=sorted(op.name for op in ops))
    except Exception as error:
        status.update(error=str(error))


def _module(name: str) -> Any:
    return import_module("tensorflow." + name)


def _c_api() -> Any:
    """Return the module that wraps TensorFlow's C API. It moved in release 2.2."""
    try:
        return _module("python.client.pywrap_tf_session")
    except ImportError:
        return _module("python.pywrap_tensorflow")


def _has_gpu(tensorflow: Any) -> bool:
    test = tensorflow.test
    return bool(getattr(test, "is_built_with_gpu_support", test.is_built_with_cuda)())


def _load_libraries(libraries: "tuple[str, ...]", status: Status) -> "list[Any]":
    ops, names_by_library = [], {}
    for library in libraries:
        status.update(step="load", library=library)
        serialized = _c_api().TF_GetOpList(_c_api().TF_LoadLibrary(library))
        found = _module("core.framework.op_def_pb2").OpList.FromString(serialized).op
        names_by_library[library] = sorted(op.name for op in found)
        ops += list(found)
    status.update(step="list", names_by_library=names_by_library)
    return ops


def _installed_ops(status: Status) -> "list[Any]":
    """Return TensorFlow's public ops, and record what else decides which graphs it loads."""
    serialized = _c_api().TF_GetBuffer(_c_api().TF_GetAllOpList())
    ops = _module("core.framework.op_def_pb2").OpList.FromString(serialized).op
    dtypes = _module("core.framework.types_pb2").DataType.items()
    runtime = {
        "tensorflow": import_module("tensorflow").__version__,
        "graph_version": _module("python.framework.versions").GRAPH_DEF_VERSION,
        "ignores_unknown_attrs": _ignores_unknown_attrs(),
        "last_dtype": max(number for name, number in dtypes if not name.endswith("_REF")),
        "xla_call_module_version": _xla_call_module_version(),
        # Only TensorFlow's own graph rewrites create these, so they are no part of any API.
        "internal_ops": sorted(op.name for op in ops if op.name.startswith("_")),
    }
    status.update(runtime=runtime)
    return [op for op in ops if not op.name.startswith("_")]


def _ignores_unknown_attrs() -> bool:
    """Return whether TensorFlow imports a node that has an attr which its op does not define."""
    graph_def = _module("core.framework.graph_pb2").GraphDef()
    graph_def.node.add(name="probe", op="NoOp").attr["unknown"].b = True
    try:
        with _module("python.framework.ops").Graph().as_default():
            _module("python.framework.importer").import_graph_def(graph_def)
    except ValueError:
        return False
    return True


def _xla_call_module_version() -> int:
    """Return the newest version of `XlaCallModule` that TensorFlow runs, or 0 if unknown."""
    try:
        return int(_module("compiler.tf2xla.python.xla").call_module_maximum_supported_version())
    except (ImportError, AttributeError):
        return 0


def _encode_ops(ops: "list[Any]", encoding: str) -> bytes:
    """Return an OpList file. TensorFlow encodes it, because its schema may be newer than ours."""
    op_list = _module("core.framework.op_def_pb2").OpList(op=sorted(ops, key=lambda op: op.name))
    if encoding == "binary":
        return bytes(op_list.SerializeToString())
    text_format = import_module("google.protobuf.text_format")
    return str(text_format.MessageToString(op_list, as_utf8=True)).encode()


def _kernels_of(ops: "list[Any]") -> bytes:
    """Return the ops' serialized KernelList, sorted because the registry's order varies."""
    registry = _module("python.framework.kernels").get_all_registered_kernels()
    names = {op.name for op in ops}
    kernels = [kernel for kernel in registry.kernel if kernel.op in names]
    kernels.sort(key=lambda kernel: (kernel.op, kernel.device_type, kernel.SerializeToString()))
    return bytes(type(registry)(kernel=kernels).SerializeToString())


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # A library's threads and destructors could delay a normal exit for ever.
