"""A short way to write kernel lists."""

import json

from tests.support import op

FLOATS = "type: [DT_DOUBLE, DT_FLOAT, DT_HALF]"
ROOT_OP = op("Root", "x: T", "y: T", f"T: type in {FLOATS}")


def note(**facts):
    build = {"tensorflow": "2.21.0", "has_gpu": False, "libraries": [], "ops_without_kernels": []}
    return f"# apidefgen build: {json.dumps(build | facts)}\n"


def kernel(name, device, **dtypes):
    constraints = "".join(
        f' constraint {{ name: "{attr}" allowed_values {{ list {{ type: [{names}] }} }} }}'
        for attr, names in dtypes.items()
    )
    return f'kernel {{ op: "{name}" device_type: "{device}"{constraints} }}\n'
