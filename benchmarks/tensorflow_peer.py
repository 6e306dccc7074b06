"""The TensorFlow wheel's way to do the job of `generate stubs`, for the project around it."""

from pathlib import Path

from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session as session
from tensorflow.python.framework import _pywrap_python_op_gen

op_list = text_format.Parse(Path("ops.pbtxt").read_text("utf-8"), op_def_pb2.OpList())
serialized = op_list.SerializeToString()
api_def_map = session.TF_NewApiDefMap(session.TF_NewBufferFromString(serialized))
for path in sorted(Path().glob("*_api/*.pbtxt")):
    text = path.read_bytes()
    session.TF_ApiDefMapPut(api_def_map, text, len(text))
for op in op_list.op:
    session.TF_ApiDefMapGet(api_def_map, op.name, len(op.name))
print(len(_pywrap_python_op_gen.GetPythonWrappers(serialized)))
