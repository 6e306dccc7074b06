"""Runs in the environment that has TensorFlow, so it imports nothing of ours.

Arguments: a status file, a result file, `text` or `binary`, and the libraries. The status is
written before each step, so that it says where a crash happened.
"""

import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path


def main(status_file: str, result_file: str, encoding: str, *libraries: str) -> None:
    status = {}

    def note(**facts: str) -> None:
        status.update(facts)
        Path(status_file).write_text(json.dumps(status), "utf-8")

    if find_spec("tensorflow") is None:
        return note(step="missing")
    try:
        note(step="import")
        note(version=import_module("tensorflow").__version__)
        session = import_module("tensorflow.python.client.pywrap_tf_session")
        op_list = import_module("tensorflow.core.framework.op_def_pb2").OpList
        ops = []
        for library in libraries:
            note(step="load", library=library)
            found = op_list.FromString(session.TF_GetOpList(session.TF_LoadLibrary(library))).op
            if not found:
                return note(step="empty")
            ops += list(found)
        if not libraries:
            everything = op_list.FromString(session.TF_GetBuffer(session.TF_GetAllOpList())).op
            # Ops with a leading underscore are private to TensorFlow's own graph rewrites.
            ops = [op for op in everything if not op.name.startswith("_")]
    except Exception as error:
        return note(error=str(error))
    result = op_list(op=sorted(ops, key=lambda op: op.name))
    text = import_module("google.protobuf.text_format").MessageToString(result, as_utf8=True)
    Path(result_file).write_bytes(
        text.encode() if encoding == "text" else result.SerializeToString()
    )
    return note(step="done")


if __name__ == "__main__":
    main(*sys.argv[1:])
