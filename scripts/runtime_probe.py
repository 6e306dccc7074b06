"""Record what the table of runtimes needs beyond the output of `extract --installed`.

It runs in a released TensorFlow's environment, so it must work on Python 3.6.

    runtime_probe.py FOLDER             writes `all_ops` and `xla_kernels` in the folder
    runtime_probe.py FILE PACKAGE_DIR   writes the ops of each library in the package, as JSON
"""

import ctypes
import json
import multiprocessing
import sys
from pathlib import Path

from tensorflow.core.framework.op_def_pb2 import OpList
from tensorflow.python.client import device_lib
from tensorflow.python.framework import kernels

try:
    from tensorflow.python.client import pywrap_tf_session as c_api
except ImportError:
    from tensorflow.python import pywrap_tensorflow as c_api


def record_release(folder):
    """Write every OpDef, and the kernels of the `XLA_CPU` device if sessions have one."""
    (folder / "all_ops").write_bytes(c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))
    devices = {device.device_type for device in device_lib.list_local_devices()}
    registry = kernels.get_all_registered_kernels()  # Creating the device registered its kernels.
    usable = [each for each in registry.kernel if each.device_type in devices & {"XLA_CPU"}]
    (folder / "xla_kernels").write_bytes(type(registry)(kernel=usable).SerializeToString())


def load_library(path):
    """Return the names of a library's ops, or the error that prevented loading it."""
    try:
        serialized = c_api.TF_GetOpList(c_api.TF_LoadLibrary(str(path)))
    except Exception as error:
        return str(error)
    return [op.name for op in OpList.FromString(serialized).op]


def record_package(out, package):
    # Libraries with GPU kernels need CUDA's symbols to load, which a CPU build lacks.
    for cuda in package.parent.glob("nvidia/cuda_runtime/lib/libcudart.so*"):
        ctypes.CDLL(str(cuda), ctypes.RTLD_GLOBAL)
    paths = [path for path in sorted(package.rglob("*.so")) if b"OpDefBuilder" in path.read_bytes()]
    # Each library gets a new process, because some libraries register the same ops.
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        results = pool.map(load_library, paths, chunksize=1)
    out.write_text(json.dumps({path.name: results[index] for index, path in enumerate(paths)}))


if __name__ == "__main__":
    (record_package if len(sys.argv) > 2 else record_release)(*map(Path, sys.argv[1:]))
