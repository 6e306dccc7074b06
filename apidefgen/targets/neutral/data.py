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
    """A name at which a visible op stands."""

    #: As it is written, such as `linalg.MatMul`.
    name: str
    #: Whether it is deprecated in its own right, and not just through its op.
    deprecated: bool
    #: The first API version that leaves it out.
    deprecation_version: int | None


@dataclass(frozen=True)
class ModelDeprecation:
    """Why a whole op is deprecated."""

    #: The ApiDef's message, or else the OpDef's explanation. It may be empty.
    message: str
    #: TensorFlow refuses the op in graphs that were produced at this version or later.
    graph_version: int | None
    #: Whether TensorFlow 2.21 has reached `graph_version`, and so runs it only in old graphs.
    removed: bool


@dataclass(frozen=True)
class ModelArg:
    """An input or an output. Exactly one of `dtype`, `type_attr` and `type_list_attr` is set."""

    #: With the layers' renames.
    name: str
    #: The name in the OpDef.
    graph_name: str
    #: The position in the OpDef, which is the order in which TensorFlow takes or gives them.
    index: int
    description: str
    #: The dtype, if it is fixed.
    dtype: str | None
    #: The graph name of the attr that is its dtype.
    type_attr: str | None
    #: The graph name of the attr that is its length, for a list of one dtype.
    number_attr: str | None
    #: The graph name of the attr that is its dtypes, for a list of several.
    type_list_attr: str | None
    #: The dtypes that it can have. Empty when it can have any.
    allowed: tuple[str, ...]
    is_list: bool
    #: Whether it is a reference tensor. Those exist only in graphs.
    is_ref: bool


@dataclass(frozen=True)
class ModelAttr:
    """An attr. It is a parameter unless it is `inferred`."""

    #: With the layers' renames.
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
    #: With the layers' overrides.
    default: ModelValue
    #: Whether `default` differs from the OpDef's. Only the OpDef's may be left to TensorFlow.
    default_is_overridden: bool
    #: The values that it, or each item, can have. Empty when it can have any.
    allowed: tuple[ModelValue, ...]
    #: The least value of an int, or the least length of a list.
    minimum: int | None


@dataclass(frozen=True)
class ModelOp:
    """One op, with all layers applied."""

    #: The graph name, such as `MatMul`.
    name: str
    visibility: Literal["VISIBLE", "HIDDEN", "SKIP"]
    #: The canonical one first. They count only if the op is visible.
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
    """The ops as a generator for any language needs them."""

    format: Literal[1]
    #: In name order, skipped ops included.
    ops: tuple[ModelOp, ...]
