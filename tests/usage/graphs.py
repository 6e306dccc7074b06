"""A short way to write graphs, and to run `usage` on them."""

import json
import struct
from pathlib import Path

import google_crc32c
from google.protobuf import text_format

from apidefgen.schema import new_message
from tests.support import op, run_cli

FLOAT = "type: DT_FLOAT"
OPS = (
    op("Input", "", "x: dtype", "dtype: type")
    + op("Relu", "x: T", "y: T", "T: type in type: [DT_FLOAT, DT_INT32]")
    + op("Pad", "x: float", "y: float", 'mode: string in s: ["a", "b"] = s: "a"')
    + op("AddN", "xs: N * T", "y: T", "N: int >= 1", "T: type = type: DT_FLOAT")
    + op("Assign", "x: ref float", "")
    + op("Call", "", "", "f: func")
    + op("Old", extra='deprecation { version: 7 explanation: "Use New." }')
)


def node(name, op, *inputs, field="node", **attrs):
    lines = [f'name: "{name}"', f'op: "{op}"', *(f'input: "{each}"' for each in inputs)]
    lines += [f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items()]
    return f"{field} {{ {' '.join(lines)} }}\n"


def function(name, *nodes):
    """A function of one float, `a`."""
    body = "".join(each.replace("node {", "node_def {", 1) for each in nodes)
    signature = f'signature {{ name: "{name}" input_arg {{ name: "a" {FLOAT} }} }}'
    return f"function {{ {signature} {body} }}\n"


def library(*functions):
    return f"library {{ {''.join(functions)} }}\n"


def call(name, function):
    return node(name, "Call", f=f'func {{ name: "{function}" }}')


INPUT = node("x", "Input", dtype=FLOAT)
GRAPH = INPUT + node("y", "Relu", "x", T=FLOAT)
#: An input for the graphs that are checked against TensorFlow's real ops.
X = node("x", "Placeholder", dtype=FLOAT)


def matmul(**attrs):
    return node("m", "MatMul", "x", "x", T=FLOAT, **attrs)


def binary(text, message="GraphDef"):
    return text_format.Parse(text, new_message(message)).SerializeToString()


def records(*events):
    def checksum(data):
        crc = google_crc32c.value(data)
        return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)

    parts = (part for event in events for part in (struct.pack("<Q", len(event)), event))
    return b"".join(part + checksum(part) for part in parts)


def usage(*arguments, code=0):
    return json.loads(run_cli("usage", *arguments, "--format", "json", code=code).stdout)


def check(graph, runtime, *flags, code=0):
    """Return the report on one graph on a built-in runtime, and the findings."""
    Path("model").write_text(graph)
    report = usage("model", "--runtime", runtime, *flags, code=code)
    return report["models"][0], report["findings"]


def by_op(model, field="count"):
    return {op["name"]: op[field] for op in model["ops"]}
