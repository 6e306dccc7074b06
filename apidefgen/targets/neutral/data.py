"""The classes of the neutral model. Their fields are those of the JSON, and of `schema.json`."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

#: The value of an attr, by the attr's `kind`. A list is a tuple of these.
#:
#: - `string`: a str, or bytes if it is not UTF-8.
#: - `int`, `float`, `bool`: as they are.
#: - `type`: a dtype, such as "DT_FLOAT". One from a newer TensorFlow is its number, such as "99".
#: - `shape`: a tuple of sizes, with -1 for an unknown size. None is an unknown rank.
#: - `tensor`: the bytes of a `TensorProto`.
#: - `func`: the function's name or, if it has attrs, the bytes of a `NameAttrList`.
ModelValue: TypeAlias = "bool | int | float | str | bytes | tuple[ModelValue, ...] | None"


@dataclass(frozen=True)
class ModelEndpoint:
    """One public name of an op."""

    #: As it is written, such as `linalg.MatMul`.
    name: str
    #: Whether the endpoint itself is deprecated. Its op may be deprecated too.
    deprecated: bool
    #: The first API version that leaves it out.
    deprecation_version: int | None


@dataclass(frozen=True)
class ModelDeprecation:
    """Why a whole op is deprecated."""

    #: The ApiDef's message, or else the OpDef's explanation. It may be empty.
    message: str
    #: TensorFlow rejects the op in graphs that were produced at this version or later.
    graph_version: int | None
    #: Whether TensorFlow 2.21 has reached `graph_version`, and so runs it only in old graphs.
    removed: bool


@dataclass(frozen=True)
class ModelArg:
    """An input or an output. Exactly one of `dtype`, `type_attr` and `type_list_attr` is set."""

    #: The name after the layers' renames.
    name: str
    #: The name in the OpDef.
    graph_name: str
    #: The position in the OpDef, which is the order in which TensorFlow takes or returns them.
    index: int
    description: str
    #: The dtype, if it is fixed.
    dtype: str | None
    #: The graph name of the attr that holds its dtype.
    type_attr: str | None
    #: The graph name of the attr that holds its length, for a list of one dtype.
    number_attr: str | None
    #: The graph name of the attr that holds its dtypes, for a list of mixed dtypes.
    type_list_attr: str | None
    #: The dtypes that it can have. Empty when it can have any.
    allowed: tuple[str, ...]
    is_list: bool
    #: Whether it is a reference tensor. Those exist only in graphs.
    is_ref: bool


@dataclass(frozen=True)
class ModelAttr:
    """An attr. It is a parameter unless it is `inferred`."""

    #: The name after the layers' renames.
    name: str
    #: The name in the OpDef, under which TensorFlow takes it.
    graph_name: str
    description: str
    #: As in the OpDef, such as `int` or `list(int)`.
    type: str
    #: The type of the value, or of each item of a list.
    kind: Literal["string", "int", "float", "bool", "type", "shape", "tensor", "func"]
    is_list: bool
    #: Whether the inputs determine it, as they do most attrs called `T` or `N`.
    inferred: bool
    has_default: bool
    #: The default after the layers' overrides.
    default: ModelValue
    #: Whether `default` differs from the OpDef's. If so, bindings must always pass the value.
    default_is_overridden: bool
    #: The values that it, or each item, can have. Empty when it can have any.
    allowed: tuple[ModelValue, ...]
    #: The minimum value of an int, or the minimum length of a list.
    minimum: int | None


@dataclass(frozen=True)
class ModelOp:
    """One op, with all layers applied."""

    #: The graph name, such as `MatMul`.
    name: str
    visibility: Literal["VISIBLE", "HIDDEN", "SKIP"]
    #: The public names, with the canonical one first. Most languages ignore a hidden op's.
    endpoints: tuple[ModelEndpoint, ...]
    #: Markdown, as are all descriptions. Names in backticks follow the renames.
    summary: str
    description: str
    deprecation: ModelDeprecation | None
    #: The first API version that leaves the whole op out.
    deprecation_version: int | None
    is_stateful: bool
    #: In call order, which `arg_order` gives.
    inputs: tuple[ModelArg, ...]
    attrs: tuple[ModelAttr, ...]
    outputs: tuple[ModelArg, ...]


@dataclass(frozen=True)
class Model:
    """All the ops, in a form that does not depend on a language."""

    format: Literal[1]
    #: Sorted by name. Skipped ops are included.
    ops: tuple[ModelOp, ...]
