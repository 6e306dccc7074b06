"""Loads a SavedModel with each of TensorFlow's loaders, and calls all its signatures.

The C++ loader is reached through the C API, as it is from Java, Go and our C++ bindings.
"""

import ctypes
import os
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.meta_graph_pb2 import MetaGraphDef
from tensorflow.python.saved_model.loader_impl import parse_saved_model

_STRING_SIZE, _REF_OFFSET = 24, 100
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")


class Outcome(NamedTuple):
    loads: bool
    runs: bool
    error: str = ""


class _Port(ctypes.Structure):
    _fields_ = [("node", c_void_p), ("index", c_int)]


class _Buffer(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("length", c_size_t)]


class _StatusError(Exception):
    pass


def with_python(folder):
    try:
        model = tf.saved_model.load(str(folder), ["serve"])
    except Exception as error:
        return Outcome(False, False, f"{error!r}: {error}")
    try:
        for signature in model.signatures.values():
            specs = signature.structured_input_signature[1]
            signature(**{name: _tensor_like(spec) for name, spec in specs.items()})
    except Exception as error:
        return Outcome(True, False, f"{error!r}: {error}")
    return Outcome(True, True)


def _sizes(shape):
    return [1] if shape.rank is None else [1 if size is None else size for size in shape]


def _tensor_like(spec):
    return tf.zeros(_sizes(spec.shape), spec.dtype)


def save_zeros(folder):
    """Give a SavedModel a checkpoint in which every variable is zero, if its graph imports."""
    config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
    with tf.Graph().as_default() as graph, tf.compat.v1.Session(config=config) as session:
        meta = parse_saved_model(str(folder)).meta_graphs[0]
        try:
            tf.import_graph_def(meta.graph_def, name="")
        except (ValueError, tf.errors.OpError):
            return
        assignments = [_assign_zeros(op) for op in graph.get_operations() if op.type in _VARIABLES]
        if saver := meta.saver_def.save_tensor_name:
            session.run(assignments)
            prefix = str(Path(folder, "variables/variables"))
            Path(prefix).parent.mkdir()
            session.run(saver, {meta.saver_def.filename_tensor_name: prefix})


def _assign_zeros(variable):
    (output,) = variable.outputs
    zeros = tf.zeros(_sizes(tf.TensorShape(variable.get_attr("shape"))), variable.get_attr("dtype"))
    if variable.type == "VarHandleOp":
        return tf.raw_ops.AssignVariableOp(resource=output, value=zeros)
    return tf.raw_ops.Assign(ref=output, value=zeros, validate_shape=False)


def with_cpp(folder, *, allow_soft_placement=False):
    graph, options, buffer = _c("NewGraph"), _c("NewSessionOptions"), _c("NewBuffer")
    tags, path = (c_char_p * 1)(b"serve"), os.fsencode(folder)
    config = tf.compat.v1.ConfigProto(allow_soft_placement=allow_soft_placement).SerializeToString()
    _checked("SetConfig", options, config, c_size_t(len(config)))
    try:
        session = _checked("LoadSessionFromSavedModel", options, None, path, tags, 1, graph, buffer)
    except _StatusError as error:
        return Outcome(False, False, str(error))
    content = ctypes.cast(buffer, ctypes.POINTER(_Buffer)).contents
    signatures = MetaGraphDef.FromString(ctypes.string_at(content.data, content.length))
    try:
        for name, signature in sorted(signatures.signature_def.items()):
            if not name.startswith("__saved_model"):
                _call(session, graph, signature)
    except _StatusError as error:
        return Outcome(True, False, str(error))
    finally:
        _checked("DeleteSession", session)
        _c("DeleteGraph", graph)
    return Outcome(True, True)


def _call(session, graph, signature):
    inputs = list(signature.inputs.values())
    feeds = [_port(graph, info.name) for info in inputs]
    fed = [_c_tensor(port, info) for port, info in zip(feeds, inputs, strict=True)]
    fetches = [_port(graph, info.name) for info in signature.outputs.values()]
    _checked(
        "SessionRun", session, None,
        (_Port * len(feeds))(*feeds), (c_void_p * len(fed))(*fed), len(fed),
        (_Port * len(fetches))(*fetches), (c_void_p * len(fetches))(), len(fetches),
        None, 0, None,
    )  # fmt: skip


def _port(graph, tensor):
    name, _, index = tensor.partition(":")
    node = _c("GraphOperationByName", graph, name.encode())
    if not node or int(index or 0) >= _c("OperationNumOutputs", node, returns=c_int):
        raise _StatusError(f"the graph has no tensor {tensor}")
    return _Port(node, int(index or 0))


def _c_tensor(port, info):
    """Return a tensor of zeros, or of empty strings, whose bytes are zeros too."""
    dtype = tf.as_dtype(_c("OperationOutputType", port, returns=c_int) % _REF_OFFSET)
    sizes = _sizes(tf.TensorShape(info.tensor_shape))
    length = int(np.prod(sizes)) * (_STRING_SIZE if dtype == tf.string else dtype.size)
    dims = (c_int64 * len(sizes))(*sizes)
    tensor = _c("AllocateTensor", dtype.as_datatype_enum, dims, len(sizes), c_size_t(length))
    ctypes.memset(_c("TensorData", tensor), 0, length)
    return tensor


def _checked(name, *arguments):
    status = _c("NewStatus")
    result = _c(name, *arguments, status)
    if _c("GetCode", status, returns=c_int):
        raise _StatusError(_c("Message", status, returns=c_char_p).decode(errors="replace"))
    return result


def _c(name, *arguments, returns=c_void_p):
    function = getattr(_library(), f"TF_{name}")
    function.restype = returns
    result = function(*arguments)
    return c_void_p(result) if returns is c_void_p else result


@cache
def _library():
    return ctypes.CDLL(str(next(Path(tf.sysconfig.get_lib()).glob("libtensorflow_cc.*"))))
