"""TensorFlow's own merge, to hold ours to."""

from pathlib import Path

from google.protobuf import text_format


def parse_op_list(text):
    from tensorflow.core.framework import op_def_pb2

    return text_format.Parse(text, op_def_pb2.OpList(), allow_unknown_field=True)


def layer_texts(*folders):
    return [path.read_bytes() for each in folders for path in sorted(Path(each).glob("*.pbtxt"))]


def tensorflow_merge(op_list, texts):
    from tensorflow.core.framework import api_def_pb2
    from tensorflow.python.client import pywrap_tf_session as session

    buffer = session.TF_NewBufferFromString(op_list.SerializeToString())
    api_def_map = session.TF_NewApiDefMap(buffer)
    for text in texts:
        session.TF_ApiDefMapPut(api_def_map, text, len(text))
    merged = {}
    for op in op_list.op:
        found = session.TF_ApiDefMapGet(api_def_map, op.name, len(op.name))
        merged[op.name] = api_def_pb2.ApiDef.FromString(session.TF_GetBuffer(found))
    return merged


def comparable(binary_api_defs):
    """Our result, without the two fields that TensorFlow's merge loses."""
    from tensorflow.core.framework import api_def_pb2

    api_defs = api_def_pb2.ApiDefs.FromString(binary_api_defs).op
    for api_def in api_defs:
        api_def.ClearField("deprecation_message")
        api_def.ClearField("deprecation_version")
    return {api_def.graph_op_name: api_def for api_def in api_defs}
