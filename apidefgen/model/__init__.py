"""The contents of the input files as immutable data with locations, for any language."""

from apidefgen.model.api_defs import (
    ApiDef,
    Assignment,
    Endpoint,
    Field,
    FieldKey,
    FieldValue,
    Visibility,
)
from apidefgen.model.op_defs import (
    GRAPH_VERSION,
    ArgDef,
    AttrDef,
    Deprecation,
    Group,
    Member,
    OpDef,
)
from apidefgen.model.values import (
    AttrKind,
    AttrType,
    AttrValue,
    DType,
    Function,
    Item,
    Placeholder,
    Shape,
    Tensor,
    kind_of,
)

__all__ = [
    "GRAPH_VERSION",
    "ApiDef",
    "ArgDef",
    "Assignment",
    "AttrDef",
    "AttrKind",
    "AttrType",
    "AttrValue",
    "DType",
    "Deprecation",
    "Endpoint",
    "Field",
    "FieldKey",
    "FieldValue",
    "Function",
    "Group",
    "Item",
    "Member",
    "OpDef",
    "Placeholder",
    "Shape",
    "Tensor",
    "Visibility",
    "kind_of",
]
