"""The neutral model: everything that a generator for any language needs to know about the ops.

`resolve --format model`, a target's templates and the Python API share it, so it is public. Within
one `format`, fields may be added, but never removed or changed.
"""

from apidefgen.targets.neutral.build import build_model, model_value, op_fields
from apidefgen.targets.neutral.data import (
    Model,
    ModelArg,
    ModelAttr,
    ModelDeprecation,
    ModelEndpoint,
    ModelOp,
    ModelValue,
)
from apidefgen.targets.neutral.export import SCHEMA_FILE, to_json

__all__ = [
    "SCHEMA_FILE",
    "Model",
    "ModelArg",
    "ModelAttr",
    "ModelDeprecation",
    "ModelEndpoint",
    "ModelOp",
    "ModelValue",
    "build_model",
    "model_value",
    "op_fields",
    "to_json",
]
